"""One step at work: it reads pieces, runs kernels and writes pieces."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from cgt.compiler.program import run_kernel
from cgt.compiler.source import NotCompiled
from cgt.model.keys import Ints
from cgt.solvers.buckets.bench import Bench
from cgt.solvers.buckets.routes import BUCKETS
from cgt.tables.pieces import Array, Column, Piece, bounds_of, items_before, within
from cgt.tables.tasks import Advance

KINDS = (np.uint8, np.uint16, np.uint32)  # and then int64


class Output:
    """The pieces that some steps have written, by column, and the figures that they report."""

    def __init__(self) -> None:
        self.columns: defaultdict[str, Column] = defaultdict(list)
        self.figures: defaultdict[str, list[Any]] = defaultdict(list)

    @property
    def pieces(self) -> Column:
        return [piece for column in self.columns.values() for piece in column]

    def extend(self, other: "Output") -> None:
        for name, column in other.columns.items():
            self.columns[name] += column
        for name, figures in other.figures.items():
            self.figures[name] += figures

    def to_json(self) -> object:
        columns = {name: list(map(Piece.to_json, each)) for name, each in self.columns.items()}
        return [columns, self.figures]

    @classmethod
    def from_json(cls, entry: Any) -> Self:
        output, (columns, figures) = cls(), entry
        output.columns.update({name: list(map(Piece.from_json, columns[name])) for name in columns})
        output.figures.update(figures)
        return output


class Runs(NamedTuple):
    """Some buckets of a column, left where their pieces are.

    Counting buckets from the first of them, bucket b of piece p has the entries from
    `starts[b * pieces + p]` up to `starts[(b + 1) * pieces + p]`. These are distances from `base`,
    which is only one of the pieces: a kernel does not check its indices.
    """

    base: Array
    starts: Ints
    pieces: int
    bounds: Ints  # of the buckets' items, were the pieces joined
    arrays: list[Array]  # which must outlive any use of the rest

    @property
    def arguments(self) -> tuple[Array, Ints, int]:
        """For a kernel, which will reach all the pieces by indexing far outside the first."""
        return self.base, self.starts, self.pieces


def kind_for(highest: int) -> type[np.integer[Any]]:
    """The narrowest that holds the numbers from 0 up to one."""
    return next((kind for kind in KINDS if highest >> 8 * kind().itemsize == 0), np.int64)


def narrowed(numbers: Array) -> Array:
    return numbers.astype(kind_for(int(numbers.max(initial=0))))


class Step:
    def __init__(self, bench: Bench[Any], advance: Advance, room: int, is_durable: bool) -> None:
        self.bench, self.advance, self.output = bench, advance, Output()
        self.room = room  # bytes that it may hold at once
        self._is_durable = is_durable

    def run(self, kernel: Callable[..., int], fixed: object, *arguments: Any) -> int:
        result = run_kernel(self.bench.job.limits, kernel, fixed, *arguments)
        self.advance(0)
        return result

    def run_fold(self, kernel: Callable[..., int], fixed: object, *arguments: Any) -> int:
        """Run a kernel that applies a theory's fold, which traps at a value that is too large."""
        try:
            return self.run(kernel, fixed, *arguments)
        except AssertionError:
            raise NotCompiled("a position's value is too large for a compiled search.") from None

    def report(self, name: str, *figures: object) -> None:
        self.output.figures[name] += figures

    # Reading

    def read(self, piece: Piece, kind: DTypeLike | None = None) -> Array:
        """Its entries, not to be changed."""
        stored = self.bench.pieces.read(piece)
        if piece.least:
            return np.add(stored, piece.least, dtype=kind or np.int64, casting="unsafe")
        return stored.astype(kind or stored.dtype, copy=False)

    def runs(self, column: Column, buckets: range, kind: DTypeLike | None = None) -> Runs:
        column = within(column, buckets)
        kind = np.dtype(kind or np.result_type(np.uint8, *{piece.kind for piece in column}))
        if not column:
            return Runs(
                np.empty(0, kind),
                np.empty(0, np.int64),
                0,
                np.zeros(len(buckets) + 1, np.int64),
                [],
            )
        arrays = [self.read(piece, kind) for piece in column]
        addresses = np.array([array.ctypes.data for array in arrays])
        before = items_before(column, buckets)
        starts = before * column[0].width + (addresses - addresses[0]) // kind.itemsize
        return Runs(arrays[0], starts.ravel(), len(column), before.sum(axis=1), arrays)

    def gather(
        self, column: Column, buckets: range, kind: DTypeLike | None = None
    ) -> tuple[Array, Ints]:
        """The entries of some buckets, and their bounds. Only from files is the array a copy."""
        runs = self.runs(column, buckets, kind)
        if runs.pieces <= 1:
            return runs.base, runs.bounds
        joined = np.empty(sum(map(len, runs.arrays)), runs.base.dtype)
        self.run(join, None, *runs.arguments, joined)
        return joined, runs.bounds

    # Writing

    def write(
        self, column: str, entries: Array, first: int, bounds: Ints, width: int = 1, least: int = 0
    ) -> None:
        """The array is given away. A view would keep all of its base in memory."""
        name = self.bench.pieces.write(entries, self._is_durable)
        piece = Piece(name, -(-entries.nbytes // 8), entries.dtype.str, width, least, first, bounds)
        self.output.columns[column].append(piece)

    def write_narrowly(self, column: str, numbers: Array, first: int, bounds: Ints) -> None:
        """Numbers that lie close together, in as few bytes as that allows."""
        least, most = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
        entries = np.empty(len(numbers), kind_for(most - least))
        np.subtract(numbers, least, out=entries, casting="unsafe")
        self.write(column, entries, first, bounds, least=least)

    def deal(
        self,
        items: Array,
        routes: Array,
        width: int = 1,
        kind: DTypeLike | None = None,
        buckets: int = BUCKETS,
    ) -> tuple[Array, Ints]:
        """Items in the order of the buckets that their routes name, and otherwise as they were."""
        dealt, bounds = np.empty(len(items), kind or items.dtype), np.zeros(buckets + 1, np.int64)
        self.run(deal, width, items, routes, dealt, bounds)
        return dealt, bounds


Run: TypeAlias = Callable[[Step], None]


def perform(work: Run, room: int, is_durable: bool, bench: Bench[Any], advance: Advance) -> Output:
    step = Step(bench, advance, room, is_durable)
    work(step)
    return step.output


def whole(count: int) -> Ints:
    """The bounds of a piece that is not divided into buckets."""
    return bounds_of([count])


def join(_: None, base: Array, starts: Ints, pieces: int, joined: Array) -> int:
    size = 0
    for run in range(len(starts) - pieces):
        for at in range(starts[run], starts[run + pieces]):
            joined[size] = base[at]
            size += 1
    return size


def deal(width: int, items: Array, routes: Array, dealt: Array, bounds: Ints) -> int:
    """A counting sort. The buckets are a power of two, and higher bits of a route are ignored."""
    buckets = len(bounds) - 1
    for route in routes:
        bounds[(route & buckets - 1) + 1] += 1
    start = 0
    for bucket in range(1, buckets + 1):  # each bound is its bucket's start, and moves to its end
        bounds[bucket], start = start, start + bounds[bucket]
    for index in range(len(routes)):
        bucket = (routes[index] & buckets - 1) + 1
        place = bounds[bucket]
        bounds[bucket] = place + 1
        for word in range(width):
            dealt[place * width + word] = items[index * width + word]
    return 0
