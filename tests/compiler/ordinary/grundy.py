"""Grundy's game. Style: a sorted variable-length tuple of heaps."""

from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Grundy(cgt.Game[tuple[int, ...]]):
    """Split a heap into two unequal heaps."""

    n: int = 20

    def start(self):
        return (self.n,)

    def options(self, heaps):
        for i, heap in enumerate(heaps):
            rest = heaps[:i] + heaps[i + 1 :]
            for small in range(1, (heap + 1) // 2):
                yield tuple(sorted(rest + (small, heap - small)))
