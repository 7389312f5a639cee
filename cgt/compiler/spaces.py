"""The built-in spaces as plain loops, which compile well. In Python their own are faster."""

from math import comb
from typing import Generic

from cgt.compiler.library.intrinsics import at
from cgt.protocol import P
from cgt.spaces import Box, Partitions, Space


def compilable(space: Space[P]) -> "Ranking[P] | IntLoops | BoxLoops | PartitionLoops":
    """Return a space's `rank` and `unrank` in the form that compiles best."""
    if type(space) is Box:
        if type(space.root) is tuple:
            return BoxLoops(space)
        return IntLoops() if type(space.root) is int else Ranking(space)
    return PartitionLoops(space) if type(space) is Partitions else Ranking(space)


class Ranking(Generic[P]):
    """Wraps any space, so that `rank` gives -1 for a position outside it."""

    def __init__(self, space: Space[P]) -> None:
        self.space = space

    def rank(self, position: P) -> int:
        return self.space.rank(position) if position in self.space else -1

    def unrank(self, rank: int) -> P:
        return self.space.unrank(rank)


class IntLoops:
    def rank(self, position: int) -> int:
        return position | 0

    def unrank(self, rank: int) -> int:
        return rank


class BoxLoops:
    def __init__(self, box: Box) -> None:
        self.tops, self.weights = box.tops, box.weights

    def rank(self, position: object) -> int:
        if not isinstance(position, tuple) or len(position) != len(self.tops):
            return -1
        rank = 0
        for index in range(len(self.tops)):
            if not 0 <= position[index] <= self.tops[index]:
                return -1
            rank += (position[index] | 0) * self.weights[index]
        return rank

    def unrank(self, rank: int) -> tuple[int, ...]:
        entries = list(self.tops)
        for index in range(len(self.tops)):
            entries[index], rank = divmod(rank, self.weights[index])
        return tuple(entries)


class PartitionLoops:
    def __init__(self, space: Partitions) -> None:
        self.rows, self.width, self.length = space.rows, space.width, space.length
        # At row * (width + 1) + x, how many shapes from that row down start shorter than x.
        heights, lengths = range(self.rows, 0, -1), range(self.width + 1)
        self.before = tuple(comb(x + height - 1, height) for height in heights for x in lengths)

    def rank(self, position: object) -> int:
        if not isinstance(position, tuple) or len(position) != self.length:
            return -1
        rank, above = 0, self.width
        for row in range(self.rows):
            length = position[row]
            if not 0 <= length <= above:
                return -1
            rank, above = rank + at(self.before, row * (self.width + 1) + length), length
        return -1 if any(position[self.rows :]) else rank

    def unrank(self, rank: int) -> tuple[int, ...]:
        position, length = [0] * self.length, self.width
        for row in range(self.rows):
            while at(self.before, row * (self.width + 1) + length) > rank:
                length -= 1
            rank -= at(self.before, row * (self.width + 1) + length)
            position[row] = length
        return tuple(position)
