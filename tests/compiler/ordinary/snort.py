from dataclasses import dataclass

import networkx as nx

import cgt


@dataclass(frozen=True)
class Snort(cgt.PartizanGame):
    """Snort on a graph given in graph6. A position is (nodes open to Left, nodes open to Right)."""

    g6: str = "DhC"

    def __post_init__(self):
        G = nx.from_graph6_bytes(self.g6.encode())
        object.__setattr__(self, "adj", tuple(sum(1 << u for u in G[v]) for v in G))

    def start(self):
        full = (1 << len(self.adj)) - 1
        return (full, full)

    def left_options(self, p):
        L, R = p
        for v, near in enumerate(self.adj):
            if L >> v & 1:
                yield (L & ~(1 << v), R & ~(1 << v) & ~near)

    def right_options(self, p):
        for R, L in self.left_options(p[::-1]):
            yield (L, R)

    def parts(self, p):
        L, R = p
        rest = L | R
        while rest:
            part, todo = 0, rest & -rest
            while todo:
                low = todo & -todo
                part |= low
                near = self.adj[low.bit_length() - 1]
                todo = (todo | (near & R if L & low else 0) | (near & L if R & low else 0)) & ~part
            yield (L & part, R & part)
            rest &= ~part


def of(G):
    return Snort(
        nx.to_graph6_bytes(nx.convert_node_labels_to_integers(G), header=False).decode().strip()
    )
