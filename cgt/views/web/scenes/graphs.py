"""Games on graphs. The nodes are the cells of one row, each drawn at a place of its own."""

import re
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from functools import cached_property

from cgt.games._graph import nodes_in
from cgt.games.colouring import Open
from cgt.model.theories import Facts
from cgt.play.referee import Turn
from cgt.protocol import Board, Game, P, PartizanGame, defines, parameters
from cgt.protocol.game import has_moves
from cgt.protocol.graph_notation import Graph, is_graph
from cgt.protocol.kinds import names_of_move
from cgt.views.web.scenes.scene import EMPTY, Scene, Stage, Way

MOST_NODES = 120  # that are drawn


def graph_of(game: Game[P]) -> "Graph | None":
    """Return the game's one parameter that is a graph, if that is small enough to draw."""
    graphs = [value for value in parameters.values(game).values() if is_graph(value)]
    return graphs[0] if len(graphs) == 1 and 0 < len(graphs[0]) <= MOST_NODES else None


class GraphScene(Scene[P]):
    """Draws a game whose position is the set of nodes that are left."""

    @cached_property
    def graph(self) -> Graph:
        graph = graph_of(self.rules.game)
        assert graph is not None
        return graph

    def symbols(self, position: P) -> list[str]:
        assert isinstance(position, Container)
        return ["o" if node in position else EMPTY for node in self.graph]

    def board(self, turn: Turn[P]) -> Board:
        return Board([self.symbols(turn.position)])

    def ways(self, turn: Turn[P], board: Board, options: list[P]) -> Iterator[Way]:
        """A move that is named after a node is made by that node. It may have several names."""
        names = self._names(turn, options)
        for move, option in enumerate(options):
            change = self.change(turn, option, board)
            named = [name for name in names[option] if name in self._numbers]
            for name in named:
                yield Way(move, change, [Stage([(0, self._numbers[name])])], name)
            if not named:
                yield Way(move, change)

    def _names(self, turn: Turn[P], options: list[P]) -> dict[P, list[str]]:
        game, position, case = self.rules.game, turn.position, turn.case
        if not (has_moves(type(game)) or defines(game, "name_move")):
            return {option: [] for option in options}  # a default name is of the nodes that stay
        if isinstance(game, PartizanGame):
            return {to: names_of_move(game, position, to, case.player) for to in options}
        names = {option: [self.referee.name(turn, option)] for option in options}
        if has_moves(type(game)) and case.throw is None:
            for name, option in self.rules.call("moves", position):
                if option in names and str(name) not in names[option]:
                    names[option].append(str(name))
        return names

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """The number of each node, by its label and by its `repr`."""
        return {write(node): n for write in (repr, str) for n, node in enumerate(self.graph)}

    def extras(self, turn: Turn[P], board: Board) -> Facts:
        numbers = {node: number for number, node in enumerate(self.graph)}
        return {
            "numbers": [list(map(str, self.graph))],
            "places": self._places,
            "edges": [(numbers[a], numbers[b]) for a, b in self.graph.edges()],
        }

    @cached_property
    def _places(self) -> list[tuple[float, float]]:
        """Where each node is drawn: from 0 to 1, across and down."""
        found = _layout(self.graph)
        across, down = zip(*(map(float, found[node]) for node in self.graph), strict=True)
        return list(zip(_scaled(across), _scaled(down), strict=True))


class RemovalScene(GraphScene[int]):
    def symbols(self, position: int) -> list[str]:
        left = set(nodes_in(position))
        return ["o" if node in left else EMPTY for node in range(len(self.graph))]


class ColouringScene(GraphScene[Open]):
    def symbols(self, position: Open) -> list[str]:
        return list(self.rules.format(position))


def _layout(graph: Graph) -> Mapping[Hashable, Iterable[float]]:
    """Return each node's place: the usual one in a named graph, or else by a spring layout."""
    import networkx as nx

    name = str(graph.name).lower()
    if grid := re.fullmatch(r"grid:\d+x(\d+)", name):
        return {node: divmod(node, int(grid[1]))[::-1] for node in graph}
    if name.startswith("path:"):
        return {node: (node, 0) for node in graph}
    if name.startswith("petersen"):
        return nx.shell_layout(graph, [[5, 6, 7, 8, 9], [0, 1, 2, 3, 4]], rotate=0)
    if name.startswith(("cycle:", "complete:")):
        return nx.circular_layout(graph)
    return nx.spring_layout(graph, seed=0, iterations=200)


def _scaled(values: tuple[float, ...]) -> list[float]:
    least, span = min(values), max(values) - min(values)
    return [round((value - least) / span, 4) if span > 1e-9 else 0.5 for value in values]
