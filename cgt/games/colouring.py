"""Snort, by Simon Norton, and Col, by Colin Vout: two games of colouring a graph's nodes."""

from collections.abc import Iterator
from typing import TypeAlias

from cgt.games._graph import GraphGame, nodes_in
from cgt.protocol import PartizanGame
from cgt.protocol.kinds import names_of_move

Open: TypeAlias = tuple[int, int]  # the nodes that Left may still colour, and those that Right may

# By whether a node is open to Left, and to Right.
MARKS = {(0, 0): "#", (1, 0): "l", (0, 1): "r", (1, 1): "."}


class Colouring(GraphGame[Open], PartizanGame[Open]):
    """A game of colouring nodes. A position records only who may still colour each node."""

    def colour(self, mine: int, theirs: int, node: int) -> Open:
        """Return the nodes open to the mover and to the other, after the mover colours a node."""
        raise NotImplementedError

    def start(self) -> Open:
        return (self.all_nodes, self.all_nodes)

    def left_options(self, position: Open) -> Iterator[Open]:
        left, right = position
        for node in nodes_in(left):
            yield self.colour(left, right, node)

    def right_options(self, position: Open) -> Iterator[Open]:
        left, right = position
        for node in nodes_in(right):
            mine, theirs = self.colour(right, left, node)
            yield (theirs, mine)

    def parts(self, position: Open) -> Iterator[Open]:
        left, right = position
        for region in self.regions(left | right):
            yield (left & region, right & region)

    def validate(self, position: Open) -> Open:
        if not isinstance(position, tuple) or len(position) != 2:
            raise ValueError("a position is the nodes open to Left, and those open to Right")
        return (self.checked_nodes(position[0]), self.checked_nodes(position[1]))

    def parse(self, text: str) -> Open:
        marks = "".join(text.lower().split()).removeprefix("{}")
        if len(marks) != len(self.graph) or set(marks) - set(MARKS.values()):
            raise ValueError(
                f"write a mark for each of the {len(self.graph)} nodes: . if both may colour it, "
                "l or r if only Left or Right may, and # if neither may"
            )
        left = sum(1 << node for node, mark in enumerate(marks) if mark in "l.")
        right = sum(1 << node for node, mark in enumerate(marks) if mark in "r.")
        return (left, right)

    def format(self, position: Open) -> str:
        left, right = position
        nodes = range(len(self.graph))
        return "".join(MARKS[(left >> n) & 1, (right >> n) & 1] for n in nodes) or "{}"

    def name_move(self, position: Open, option: Open) -> str:
        player = "left" if option in self.left_options(position) else "right"
        return _nodes_coloured(self, position, option, player)[0]


@names_of_move.register
def _nodes_coloured(game: Colouring, position: Open, option: Open, player: object) -> list[str]:
    """Name every node by which a player can reach an option."""
    (mine, theirs), wanted = position, option
    if player == "right":
        (theirs, mine), wanted = position, (option[1], option[0])
    nodes = [node for node in nodes_in(mine) if game.colour(mine, theirs, node) == wanted]
    return [game.names[node] for node in nodes] or [game.format(option)]


class Snort(Colouring):
    """Colour a node of a graph, but never beside the other player's; the last move wins.

    A move is called by its node. A position has a mark for each node: . if both may colour it,
    l or r if only Left or Right may, and # if neither may.
    """

    _rules_version = 1

    def colour(self, mine: int, theirs: int, node: int) -> Open:
        return (mine & ~(1 << node), theirs & ~((1 << node) | self.neighbours[node]))


class Col(Colouring):
    """Colour a node of a graph, but never beside one of your own; the last move wins.

    A move is called by its node. A position has a mark for each node: . if both may colour it,
    l or r if only Left or Right may, and # if neither may.
    """

    _rules_version = 1

    def colour(self, mine: int, theirs: int, node: int) -> Open:
        return (mine & ~((1 << node) | self.neighbours[node]), theirs & ~(1 << node))
