from dataclasses import dataclass
from itertools import product

import cgt


@dataclass(frozen=True)
class CircularNim(cgt.Game):
    """CN(n,k): take at least one token from k consecutive stacks on a circle."""

    n: int = 5
    k: int = 2
    height: int = 6

    def start(self):
        return (self.height,) * self.n

    def options(self, p):
        for i in range(self.n):
            window = [(i + j) % self.n for j in range(self.k)]
            for new in product(*(range(p[w] + 1) for w in window)):
                q = list(p)
                for w, x in zip(window, new):
                    q[w] = x
                if tuple(q) != p:
                    yield tuple(q)

    def space(self, root):
        return cgt.spaces.Box(root)
