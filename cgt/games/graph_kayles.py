"""Kayles on a graph, in the two forms that Thomas Schaefer gave it."""

from collections.abc import Iterator

from cgt.games._graph import RemovalGame, nodes_in


class NodeKayles(RemovalGame):
    """Take a node of a graph, and its neighbours with it; the last move wins.

    A move is called by its node. A position lists the nodes that are left: 0,1,4
    """

    _rules_version = 1

    def moves(self, position: int) -> Iterator[tuple[str, int]]:
        for node in nodes_in(position):
            yield self.names[node], position & ~((1 << node) | self.neighbours[node])


class ArcKayles(RemovalGame):
    """Take an edge of a graph, and the nodes at its ends; the last move wins.

    The move "0,1" takes the edge between those nodes. A position lists the nodes left: 0,1,4
    """

    _rules_version = 1

    def options(self, position: int) -> Iterator[int]:
        for node in nodes_in(position):
            rest = position ^ (1 << node)
            earlier = (1 << node) - 1
            for other in nodes_in(position & self.neighbours[node] & ~earlier):
                yield rest ^ (1 << other)

    def name_move(self, position: int, option: int) -> str:
        return self.format(position ^ option)

    def parse_move(self, position: int, text: str) -> int:
        edge = self.parse(text)
        if position ^ edge not in self.options(position):
            raise ValueError("it is not an edge between two nodes that are left")
        return position ^ edge
