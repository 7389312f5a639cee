"""The built-in spaces as plain loops, which compile. In Python their own methods are faster."""

from math import comb
from typing import Any

from cgt.compiler.primitives import entries_of, from_entries, item
from cgt.protocol import replace
from cgt.spaces import Box, Partitions, Space


def compilable(space: Space[Any]) -> Any:
    if type(space) is Box:
        return BoxLoops(space)
    return PartitionLoops(space) if type(space) is Partitions else space


def order_of(space: Any) -> Any:
    """What steps through a compilable space in rank order."""
    return space if isinstance(space, PartitionLoops) else Unranking(space)


class Unranking:
    def __init__(self, space: Any) -> None:
        self.space = space

    def after(self, position: Any, rank: int) -> Any:
        """The position that follows this one, and has this rank."""
        return self.space.unrank(rank)


class BoxLoops:
    def __init__(self, box: Box) -> None:
        self.root, self.tops, self.weights = box.root, box.tops, box.weights

    def __contains__(self, position: Any) -> bool:
        inside = True
        for index, entry in enumerate(entries_of(position)):
            inside &= (entry >= 0) & (entry <= self.tops[index])
        return inside

    def rank(self, position: Any) -> int:
        rank = 0
        for index, entry in enumerate(entries_of(position)):
            rank += entry * self.weights[index]
        return rank

    def unrank(self, rank: int) -> Any:
        entries = self.tops
        for index, weight in enumerate(self.weights):
            entries = replace(entries, index, rank // weight)
            rank %= weight
        return from_entries(self.root, entries)


class PartitionLoops:
    def __init__(self, space: Partitions) -> None:
        self.rows, self.width, self.empty = space.rows, space.width, (0,) * space.length

    @property
    def before(self) -> list[int]:
        """At row * (width + 1) + x, how many shapes from that row down start shorter than x."""
        heights, lengths = range(self.rows, 0, -1), range(self.width + 1)
        # Padded until it is stored as an array, which is read faster than a tuple.
        return [comb(x + height - 1, height) for height in heights for x in lengths] + [0] * 128

    def __contains__(self, position: Any) -> bool:
        inside, above = True, self.width
        for row, length in enumerate(position):
            inside &= length <= (above if row < self.rows else 0)
            above = length
        return inside & (above >= 0)

    def rank(self, position: Any) -> int:
        before, rank = self.before, 0
        for row in range(self.rows):
            rank += before[row * (self.width + 1) + position[row]]
        return rank

    def unrank(self, rank: int) -> Any:
        before, position, length = self.before, self.empty, self.width
        for row in range(self.rows):
            while before[row * (self.width + 1) + length] > rank:
                length -= 1
            rank -= before[row * (self.width + 1) + length]
            position = replace(position, row, length)
        return position

    def after(self, position: Any, rank: int) -> Any:
        row = self.rows - 1
        while row > 0 and item(position, row) == item(position, row - 1):
            position = replace(position, row, 0)
            row -= 1
        return replace(position, row, item(position, row) + 1)
