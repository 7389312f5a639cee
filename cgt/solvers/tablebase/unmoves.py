"""Take moves back without a rule for it, by undoing the differences that moves were seen to make.

A *difference* is what stood on the cells that a move has changed, before it and after it:

    row = | route | a mask for each symbol, before | the same, after |

The first pass sees every move, so its list is complete. To undo those that fit a position gives all
the positions that move to it, and perhaps some that do not: the rules then say which.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.library.intrinsics import compare_and_swap, prefetch, xorshift_multiply
from cgt.compiler.library.protocols import IntArray
from cgt.model.arrays import Ints
from cgt.solvers.tablebase.index import Index
from cgt.solvers.tablebase.kernels import (
    WORD_BITS,
    Array8,
    Array16,
    Kernels,
    Masks,
    Shape,
    kernel,
)
from cgt.solvers.tablebase.ranking import lowest_cell
from cgt.solvers.tablebase.routes import Successors

MOST_DIFFERENCES = 1 << 13  # of one tier; with more, to undo them costs more than it saves
SLOT_BITS = 16
GOLDEN = 0x1E3779B97F4A7C15  # an odd number whose bits look random
BUFFER_BYTES = 1 << 21
AHEAD = 16  # indexes, by which memory is asked for before it is needed


class Move(NamedTuple):
    """A move from one row of `masks` to one of `options`, and its difference."""

    shape: Shape
    route: int
    masks: IntArray
    entry: int
    options: IntArray
    option: int

    def whole(self, symbol: int) -> tuple[int, int]:
        shape = self.shape
        before = shape.load(self.masks, self.entry * shape.symbols + symbol)
        return before, shape.load(self.options, self.option * shape.symbols + symbol)

    def changed_cells(self) -> int:
        changed = 0
        for symbol in range(self.shape.symbols):
            before, after = self.whole(symbol)
            changed |= before ^ after
        return changed

    def slot(self) -> int:
        changed, digest = self.changed_cells(), self.route
        for symbol in range(self.shape.symbols):
            before, after = self.whole(symbol)
            digest = 9 * digest + (before & changed) + 3 * (after & changed)
        for _ in range(1, self.shape.words):  # as only the lowest word is hashed
            digest += 5 * (digest >> WORD_BITS)
        return (xorshift_multiply(digest, 29, GOLDEN) >> (WORD_BITS - SLOT_BITS)) % (1 << SLOT_BITS)

    def is_row(self, rows: IntArray, row: int) -> bool:
        shape, changed = self.shape, self.changed_cells()
        first = row * (1 + 2 * shape.symbols)
        differs = shape.load(rows, first) ^ self.route
        for symbol in range(shape.symbols):
            before, after = self.whole(symbol)
            differs |= shape.load(rows, first + 1 + symbol) ^ (before & changed)
            differs |= shape.load(rows, first + 1 + shape.symbols + symbol) ^ (after & changed)
        return differs == 0

    def write_row(self, rows: IntArray, row: int) -> None:
        shape, changed = self.shape, self.changed_cells()
        first = row * (1 + 2 * shape.symbols)
        shape.store(rows, first, self.route)
        for symbol in range(shape.symbols):
            before, after = self.whole(symbol)
            shape.store(rows, first + 1 + symbol, before & changed)
            shape.store(rows, first + 1 + shape.symbols + symbol, after & changed)


@kernel
def record_differences(
    shape: Shape,
    masks: IntArray,
    starts: IntArray,
    routes: Array16,
    options: IntArray,
    is_wanted: Array8,
    slots: Array16,
    rows: IntArray,
    count: int,
) -> int:
    """Add to `count` rows the new differences of the wanted routes. Return how many there are.

    `slots` is a hash table of the numbers of the rows, from 1.
    """
    for entry in range(len(starts) - 1):
        for option in range(starts[entry], starts[entry + 1]):
            route = routes[option]
            if not is_wanted[route]:
                continue
            move = Move(shape, route, masks, entry, options, option)
            slot = move.slot()
            while slots[slot] and not move.is_row(rows, slots[slot] - 1):
                slot = (slot + 1) % (1 << SLOT_BITS)
            if not slots[slot]:
                move.write_row(rows, count)
                count += 1
                slots[slot] = count
                if count > MOST_DIFFERENCES:
                    return count
    return count


class Differences:
    """Records the differences that some routes make, on one thread."""

    def __init__(self, kernels: Kernels, is_wanted: NDArray[np.uint8]) -> None:
        self._kernels, self._is_wanted, self._count = kernels, is_wanted, 0
        length = (1 + 2 * kernels.shape.symbols) * kernels.shape.words
        self._slots = np.zeros(1 << SLOT_BITS, np.uint16)
        self._rows = np.empty((MOST_DIFFERENCES + 1, length), np.uint64)

    def record(self, successors: Successors) -> None:
        if self._count <= MOST_DIFFERENCES:
            arrays = *successors, self._is_wanted, self._slots, self._rows
            self._count = self._kernels.run(record_differences, *arrays, self._count)

    def rows(self) -> Masks:
        """Return the rows. If there are more than MOST_DIFFERENCES, some may be missing."""
        return self._rows[: self._count].copy()


def distinct(parts: list[Masks]) -> Masks:
    """Join some arrays of rows, and drop the repeats."""
    rows = np.concatenate(parts)
    as_bytes = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize)))
    return np.unique(as_bytes).view(np.uint64).reshape(-1, rows.shape[1])


@kernel
def undo_differences(
    shape: Shape, masks: IntArray, starts: IntArray, rows: IntArray, found: IntArray
) -> int:
    """Undo on each arrangement every difference that fits it. Return how many rows were found.

    A row is | the changed cells | before | after |. They are grouped by one piece that stands there
    after: group `symbol * cells + cell` begins at that entry of `starts`. The last group has none.
    """
    count, cells = 0, WORD_BITS * shape.words
    for entry in range(len(masks) // (shape.symbols * shape.words)):
        for symbol in range(shape.symbols):
            left = shape.load(masks, entry * shape.symbols + symbol)
            while left:
                group = symbol * cells + lowest_cell(left)
                for row in range(starts[group], starts[group + 1]):
                    count += undo(shape, masks, entry, rows, row, found, count)
                left &= left - 1
        for row in range(starts[shape.symbols * cells], starts[shape.symbols * cells + 1]):
            count += undo(shape, masks, entry, rows, row, found, count)
    return count


def undo(
    shape: Shape, masks: IntArray, entry: int, rows: IntArray, row: int, found: IntArray, to: int
) -> bool:
    """Write an arrangement as it was before a difference, and say whether that fits."""
    first = row * (1 + 2 * shape.symbols)
    changed, misfit = shape.load(rows, first), 0
    for symbol in range(shape.symbols):
        mask = shape.load(masks, entry * shape.symbols + symbol)
        before = shape.load(rows, first + 1 + symbol)
        after = shape.load(rows, first + 1 + shape.symbols + symbol)
        misfit |= (mask & changed) ^ after
        shape.store(found, to * shape.symbols + symbol, (mask & ~changed) | before)
    return misfit == 0


class Unmoves:
    """The differences of one route, laid out to be undone on the tier that it leads to."""

    def __init__(self, target: Index, pieces: int, differences: Masks, swaps: bool) -> None:
        """Take rows of | before | after |. Each arrangement of the target has so many `pieces`."""
        self._kernels = target.kernels
        shape, width = self._kernels.shape, differences.shape[1] // 2
        # An option is stored as one of its images, so it is undone by that image of the difference.
        images = target.images(differences.reshape(-1, width), swaps)
        rows = distinct([each.reshape(differences.shape) for each in images])
        changed = np.bitwise_or.reduce(rows.reshape(len(rows), -1, shape.words), axis=1)
        after = np.unpackbits(rows[:, width:].view(np.uint8), axis=1, bitorder="little")
        groups = np.where(after.any(axis=1), after.argmax(axis=1), after.shape[1])
        sizes = np.bincount(groups, minlength=after.shape[1] + 1)
        self._starts = np.concatenate([[0], sizes.cumsum()])
        self._rows = np.hstack([changed, rows]).take(groups.argsort(), axis=0)
        self._most_each = max(1, int(np.sort(sizes[:-1])[::-1][:pieces].sum() + sizes[-1]))

    def predecessors(self, masks: Masks) -> Iterator[Masks]:
        """Yield, some at a time, all the arrangements that may have moved to some others."""
        batch = min(len(masks), max(1, BUFFER_BYTES // (self._most_each * masks[0].nbytes)))
        found = self._kernels.shape.rows(batch * self._most_each + 1)
        for first in range(0, len(masks), batch):
            arrays = masks[first : first + batch], self._starts, self._rows, found
            yield found[: self._kernels.run(undo_differences, *arrays)]


# Marks: a bit for each entry of a tier, set where it is to be looked at again


@kernel
def set_marks(shape: Shape, marks: IntArray, indexes: IntArray) -> int:
    """Set some bits, while other threads set others."""
    for at in range(len(indexes)):
        prefetch(marks, indexes[min(at + AHEAD, len(indexes) - 1)] >> 6)
        word, bit = indexes[at] >> 6, 1 << (indexes[at] & 63)
        while not (old := marks[word]) & bit and not compare_and_swap(marks, word, old, old | bit):
            pass
    return 0


def marked(marks: NDArray[np.uint64], first: int, last: int) -> Ints:
    """Return the indexes of the bits that are set in a range, which starts at a whole word."""
    words = first // 64 + np.flatnonzero(marks[first // 64 : -(-last // 64)] != 0)
    bits = np.unpackbits(marks[words].view(np.uint8), bitorder="little")
    places = np.flatnonzero(bits.view(bool))
    indexes: Ints = 64 * words[places >> 6] + (places & 63)
    return indexes
