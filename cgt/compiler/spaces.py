"""Spaces in the form that compiles best, for a kernel that visits every rank in order.

`Box` and `Partitions` are written to be quick in Python, so each has a stand-in here of plain
loops. Those do not unrank each position afresh. They keep the last one in a *cursor*, an array that
the kernel lends them, and step from it to the next, as an odometer does:

    cursor = [ rank | entry 0 | entry 1 | ... ]      all zeros at first, which is right for rank 0

A space that is swept has fewer than 2**63 positions, so sums within a rank cannot overflow.
"""

from math import comb
from typing import Any, Generic, Protocol

from cgt.compiler.library.intrinsics import as_index, at, freeze, put, wrapping
from cgt.compiler.library.protocols import IntArray
from cgt.protocol import P
from cgt.spaces import Box, Partitions, Space

OUTSIDE = -1  # in place of the rank of a position that is not in the space
RANK, ENTRIES = 0, 1  # indices in a cursor
UNKNOWN = -2  # in place of a cursor's rank; no rank follows it


class Ranking(Protocol[P]):
    """A space, as a kernel uses it."""

    cursor_words: int

    def rank(self, position: P) -> int:
        """Return the rank of a position, or a number outside the space's ranks if it has none."""

    def unrank(self, rank: int, cursor: IntArray) -> P:
        """Return the position of a rank. It may be quickest for the rank after the last."""


def compilable(space: Space[P]) -> Ranking[Any]:
    """Return the stand-in for a built-in space. Any other is compiled as it is written."""
    if type(space) is Partitions:
        return PartitionRanking(space)
    if type(space) is Box and type(space.root) is tuple:
        return BoxRanking(space)
    if type(space) is Box and type(space.root) is int:
        return IntRanking()
    return PlainRanking(space)


class PlainRanking(Generic[P]):
    """Any space, by its own methods. This one runs in Python too."""

    cursor_words = 0

    def __init__(self, space: Space[P]) -> None:
        self.space = space

    def rank(self, position: P) -> int:
        return self.space.rank(position) if position in self.space else OUTSIDE

    def unrank(self, rank: int, cursor: IntArray) -> P:
        return self.space.unrank(rank)


class IntRanking:
    """Stands in for a `Box` of ints, each of which is its own rank."""

    cursor_words = 0

    def rank(self, position: int) -> int:
        return as_index(position)

    def unrank(self, rank: int, cursor: IntArray) -> int:
        return rank


class TupleRanking:
    """Stands in for a space of tuples of `length` ints, in lexicographic order from all zeros."""

    def __init__(self, length: int) -> None:
        self.length, self.zeros = length, (0,) * length
        self.cursor_words = ENTRIES + length

    def rank(self, position: object) -> int:
        raise NotImplementedError

    def step(self, cursor: IntArray) -> None:
        """Change the cursor's entries to those of the next rank, which must exist."""
        raise NotImplementedError

    def seek(self, cursor: IntArray, rank: int) -> None:
        """Change the cursor's entries to those of any rank."""
        raise NotImplementedError

    def unrank(self, rank: int, cursor: IntArray) -> tuple[int, ...]:
        held = cursor[RANK]
        cursor[RANK] = UNKNOWN  # in case a trap leaves the entries half changed
        if rank == held + 1:
            self.step(cursor)
        elif rank != held:
            self.seek(cursor, rank)
        cursor[RANK] = rank
        entries = list(self.zeros)
        for index in range(self.length):
            put(entries, index, cursor[ENTRIES + index])
        return freeze(entries, tuple)


class BoxRanking(TupleRanking):
    """Stands in for a `Box` of tuples."""

    def __init__(self, box: Box) -> None:
        super().__init__(len(box.tops))
        self.tops, self.weights = box.tops, box.weights

    def rank(self, position: object) -> int:
        if not isinstance(position, tuple) or len(position) != self.length:
            return OUTSIDE
        rank = 0
        for index in range(self.length):
            entry = as_index(position[index])
            if not 0 <= entry <= at(self.tops, index):
                return OUTSIDE
            rank = wrapping("add", rank, wrapping("mul", entry, at(self.weights, index)))
        return rank

    def step(self, cursor: IntArray) -> None:
        index = self.length - 1
        while cursor[ENTRIES + index] == at(self.tops, index):
            cursor[ENTRIES + index] = 0
            index -= 1
        cursor[ENTRIES + index] += 1

    def seek(self, cursor: IntArray, rank: int) -> None:
        for index in range(self.length):
            cursor[ENTRIES + index], rank = divmod(rank, at(self.weights, index))


class PartitionRanking(TupleRanking):
    """Stands in for `Partitions`."""

    def __init__(self, space: Partitions) -> None:
        super().__init__(space.length)
        self.rows, self.width = space.rows, space.width
        heights, lengths = range(self.rows, 0, -1), range(self.width + 1)
        self.weights = tuple(comb(x + height - 1, height) for height in heights for x in lengths)

    def weight(self, row: int, length: int) -> int:
        """Return what a row adds to the rank: the count of shapes that start shorter there."""
        return at(self.weights, wrapping("add", row * (self.width + 1), length))

    def rank(self, position: object) -> int:
        if not isinstance(position, tuple) or len(position) != self.length:
            return OUTSIDE
        rank, above = 0, self.width
        for row in range(self.rows):
            length = as_index(position[row])
            if not 0 <= length <= above:
                return OUTSIDE
            rank = wrapping("add", rank, self.weight(row, length))
            above = length
        for row in range(self.rows, self.length):
            if position[row] != 0:
                return OUTSIDE
        return rank

    def step(self, cursor: IntArray) -> None:
        # Lengthen the lowest row that is shorter than the one above, and empty those below it.
        row = self.rows - 1
        while row > 0 and cursor[ENTRIES + row] == cursor[ENTRIES + row - 1]:
            cursor[ENTRIES + row] = 0
            row -= 1
        cursor[ENTRIES + row] += 1

    def seek(self, cursor: IntArray, rank: int) -> None:
        length = self.width
        for row in range(self.rows):
            while self.weight(row, length) > rank:
                length -= 1
            rank -= self.weight(row, length)
            cursor[ENTRIES + row] = length
