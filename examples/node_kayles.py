from dataclasses import dataclass, field

import networkx as nx

import cgt


@dataclass(frozen=True)
class NodeKayles(cgt.Game[frozenset]):
    """Take a node of a graph, and its neighbours with it. The last move wins.

    A position is the set of nodes left. From Python, any undirected networkx graph will do.
    """

    graph: nx.Graph = field(default_factory=nx.petersen_graph)

    def start(self):
        return frozenset(self.graph)

    def moves(self, position):
        for node in position:
            yield str(node), position - {node, *self.graph[node]}

    def parts(self, position):
        return cgt.components(position, self.graph)

    def validate(self, position):
        if strays := set(position) - set(self.graph):
            raise ValueError(f"{strays.pop()!r} is not a node of the graph")
        return frozenset(position)
