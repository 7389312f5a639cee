"""A game of chance with no cycles, in which every position is a component of its own."""

from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Race(cgt.ChanceGame):
    """Throw a die, and take that many from your heap, or one from each. Empty yours to win."""

    heap: int = 2000

    def start(self):
        return (self.heap, self.heap)

    def throws(self, position):
        if all(position):
            for face in range(1, 7):
                yield face, 1 / 6

    def options(self, position, throw):
        mine, theirs = position
        yield (theirs, max(0, mine - throw))
        if theirs > 1:
            yield (theirs - 1, mine - 1)
