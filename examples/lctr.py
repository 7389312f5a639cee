from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class LCTR(cgt.Game[tuple[int, ...]]):
    """Left column, top row: remove one of the two from a partition. The last move wins."""

    shape: tuple[int, ...] = cgt.start_parameter((5, 3, 3, 2, 1, 1))

    def start(self):
        return self.shape

    def options(self, position):
        if position[0] > 0:
            narrower, shorter = position, position
            for row, length in enumerate(position):
                narrower = cgt.replace(narrower, row, max(length - 1, 0))
                shorter = cgt.replace(shorter, row - 1, length if row else 0)
            yield narrower
            yield shorter

    def space(self, root):
        return cgt.spaces.Partitions(len(root), root[0])

    def validate(self, position):
        if not position or min(position) < 0:
            raise ValueError("a partition has rows, and none is negative")
        return tuple(sorted(position, reverse=True))

    def board(self, position):
        return cgt.Board(["#" * length for length in position if length])
