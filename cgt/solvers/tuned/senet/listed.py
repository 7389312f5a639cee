"""List Senet's positions from their places in the layout, in NumPy."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from math import comb

import numpy as np

from cgt.model.arrays import Ints
from cgt.solvers.tuned.senet.layout import HAVEN, TRACK, Group, Layout, Position


def positions_between(group: Group, first: int, last: int) -> Ints:
    """Return a row of two masks for each of a range of places in a group."""
    width = group.shape[1]
    blocks = np.arange(first // width, (last - 1) // width + 1)
    squares = 1 << _subsets(blocks, group.on_track)  # a row of single bits for each block
    mine = squares[:, _subsets(np.arange(width), group.mine)].sum(axis=2)
    rows = _with_havens(group, mine, squares.sum(axis=1, keepdims=True) - mine)
    return rows[first % width :][: last - first]


def positions_at(group: Group, places: Ints) -> Ints:
    """Return a row of two masks for each of some scattered places in a group."""
    blocks, colourings = np.divmod(places, group.shape[1])
    squares = 1 << _subsets(blocks, group.on_track)
    mine = np.take_along_axis(squares, _subsets(colourings, group.mine), axis=1).sum(axis=1)
    return _with_havens(group, mine, squares.sum(axis=1) - mine)


def _with_havens(group: Group, mine: Ints, theirs: Ints) -> Ints:
    sides = mine | group.my_haven << HAVEN, theirs | group.their_haven << HAVEN
    return np.stack(sides, axis=-1).reshape(-1, 2)


def _subsets(ranks: Ints, count: int) -> Ints:
    """Return a row for each rank: the set bits, rising, of that mask among those with so many."""
    bits = np.empty((len(ranks), count), np.int64)
    for size in range(count, 0, -1):
        firsts = np.array([comb(bit, size) for bit in range(TRACK + 1)])  # rank, by highest bit
        bits[:, size - 1] = highest = firsts.searchsorted(ranks, side="right") - 1
        ranks = ranks - firsts[highest]
    return bits


class ByPlace:
    """The positions of a layout, numbered through one group after another."""

    def __init__(self, layout: Layout) -> None:
        self.size, self._groups = layout.size, list(layout.shards)
        self._firsts = list(accumulate((group.size for group in self._groups), initial=0))

    def at(self, numbers: Sequence[int]) -> Iterator[Position]:
        for index, some in groupby(numbers, lambda each: bisect_right(self._firsts, each) - 1):
            places = np.array(list(some)) - self._firsts[index]
            yield from map(tuple, positions_at(self._groups[index], places).tolist())
