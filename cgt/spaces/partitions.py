"""`Partitions`, the space of the staircase shapes (Young diagrams) that fit in a rectangle."""

from itertools import accumulate
from math import comb
from operator import add, index

from cgt.protocol.space import Space, require_rank


class Partitions(Space[tuple[int, ...]]):
    """The non-increasing tuples of `rows` entries from 0 to `width`, in lexicographic order.

    With `length`, each tuple is padded with further zeros to that length.

    >>> list(cgt.spaces.Partitions(2, 1))
    [(0, 0), (1, 0), (1, 1)]
    """

    def __init__(self, rows: int, width: int, *, length: int | None = None) -> None:
        rows, width = index(rows), index(width)  # NumPy's integers would overflow
        self.rows, self.width = rows, width
        self.length = rows if length is None else index(length)
        if not 0 <= rows <= self.length or width < 0:
            raise ValueError(f"{self!r} needs 0 <= rows <= length and 0 <= width")
        self.size = comb(rows + width, rows)
        self._heights = range(rows, 0, -1)  # for each row, how many there are from it down
        self._below = range(rows - 1, -1, -1)  # and how many below it

    def __repr__(self) -> str:
        padding = f", length={self.length}" if self.length != self.rows else ""
        return f"Partitions({self.rows}, {self.width}{padding})"

    def __contains__(self, position: object) -> bool:
        return (
            isinstance(position, tuple)
            and len(position) == self.length
            and sorted(position, reverse=True) == list(position)
            and (not position or 0 <= position[-1] <= position[0] <= self.width)
            and (self.rows == self.length or position[self.rows] == 0)
        )

    def rank(self, position: tuple[int, ...]) -> int:
        # Of the shapes with h rows, comb(x + h - 1, h) have a first row shorter than x.
        return sum(map(comb, map(add, position, self._below), self._heights))

    def unrank(self, rank: int) -> tuple[int, ...]:
        rank = index(rank)
        require_rank(rank, self.size)
        entries = [0] * self.length
        most = self.width
        for row, height in enumerate(self._heights):
            # Bisect for the longest row that has no more than `rank` shapes before it.
            least = 0
            while least < most:
                middle = (least + most + 1) // 2
                if comb(middle + height - 1, height) <= rank:
                    least = middle
                else:
                    most = middle - 1
            entries[row] = most
            rank -= comb(most + height - 1, height)
        return tuple(entries)


def count_within(space: Partitions, shape: tuple[int, ...]) -> int:
    """Count the shapes that fit inside one. For a huge shape, return the space's size instead."""
    if sum(shape) > 10**6:
        return space.size
    counts = [1]  # by the length of the row reached, from the last row up
    for length in reversed(shape):
        counts = list(accumulate(counts + [0] * (length + 1 - len(counts))))
    return sum(counts)
