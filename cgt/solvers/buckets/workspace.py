"""What one task works with: it reads pieces, runs kernels and writes pieces."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from cgt.compiler.program import Argument, run_kernel
from cgt.compiler.source import VALUE_TOO_LARGE, NotCompiled
from cgt.model.arrays import Ints
from cgt.protocol import P
from cgt.solvers.buckets.context import WorkerContext
from cgt.solvers.buckets.routes import BUCKETS
from cgt.tables.pieces import Array, Column, Piece, bounds_of, items_before, within
from cgt.tables.tasks import Advance

NARROW_DTYPES = (np.uint8, np.uint16, np.uint32)


class Output:
    """The pieces that some tasks have written, by column, and the figures that they report."""

    def __init__(self) -> None:
        self.columns: defaultdict[str, Column] = defaultdict(list)
        self.figures: defaultdict[str, list[Any]] = defaultdict(list)  # anything that suits JSON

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
    def from_json(cls, entry: list[Any]) -> Self:
        columns, figures = entry
        output = cls()
        output.columns.update({name: list(map(Piece.from_json, columns[name])) for name in columns})
        output.figures.update(figures)
        return output


class Segments(NamedTuple):
    """Some buckets of a column, for a kernel to read where their pieces are, with no copy.

    Counting buckets from the first of them, bucket b of piece p has the entries from
    `starts[b * pieces + p]` up to `starts[(b + 1) * pieces + p]`. These are distances from `base`,
    which is only the first of the pieces: a kernel does not check its indices.
    """

    base: Array
    starts: Ints
    pieces: int
    bounds: Ints  # of the buckets' items, were the pieces joined
    arrays: list[Array]  # which must outlive any use of the rest

    @property
    def arguments(self) -> tuple[Array, Ints, int]:
        """The fields that a kernel takes."""
        return self.base, self.starts, self.pieces


def dtype_for(highest: int) -> type[np.integer]:
    """Return the narrowest dtype that holds the numbers from 0 to `highest`."""
    for dtype in NARROW_DTYPES:
        if highest >> (8 * dtype().itemsize) == 0:
            return dtype
    return np.int64


def narrowed(numbers: Array) -> Array:
    """Copy some numbers, none negative, into the narrowest dtype that holds them."""
    return numbers.astype(dtype_for(int(numbers.max(initial=0))))


def undivided(count: int) -> Ints:
    """Return the bounds of a piece that is not divided into buckets."""
    return bounds_of([count])


class Workspace:
    """One task's access to pieces and kernels. It collects the task's `output`."""

    def __init__(
        self, context: WorkerContext[Any], advance: Advance, room: int, is_durable: bool
    ) -> None:
        self.context = context
        self.advance = advance
        self.output = Output()
        self.room = room  # bytes that the task may hold at once
        self._is_durable = is_durable

    def run(self, kernel: Callable[..., int], fixed: object, *arguments: Argument) -> int:
        """Call a kernel, compiled for the constant `fixed`, and then look at the limits."""
        result = run_kernel(self.context.job.limits, kernel, fixed, *arguments)
        self.advance(0)
        return result

    def run_fold(self, kernel: Callable[..., int], fixed: object, *arguments: Argument) -> int:
        """Run a kernel that applies a theory's fold, which traps at a value that is too large."""
        try:
            return self.run(kernel, fixed, *arguments)
        except AssertionError:
            raise NotCompiled(VALUE_TOO_LARGE) from None

    def report(self, name: str, *figures: object) -> None:
        self.output.figures[name] += figures

    # Reading

    def read(self, piece: Piece, dtype: DTypeLike | None = None) -> Array:
        """Return a piece's entries, which must not be changed."""
        stored = self.context.pieces.read(piece)
        if piece.least:
            return np.add(stored, piece.least, dtype=dtype or np.int64, casting="unsafe")
        return stored.astype(dtype or stored.dtype, copy=False)

    def segments(self, column: Column, buckets: range, dtype: DTypeLike | None = None) -> Segments:
        column = within(column, buckets)
        dtype = np.dtype(dtype or np.result_type(np.uint8, *{piece.dtype for piece in column}))
        if not column:
            bounds = np.zeros(len(buckets) + 1, np.int64)
            return Segments(np.empty(0, dtype), np.empty(0, np.int64), 0, bounds, [])
        arrays = [self.read(piece, dtype) for piece in column]
        addresses = np.array([array.ctypes.data for array in arrays])
        before = items_before(column, buckets)
        starts = before * column[0].width + (addresses - addresses[0]) // dtype.itemsize
        return Segments(arrays[0], starts.ravel(), len(column), before.sum(axis=1), arrays)

    def gather(
        self, column: Column, buckets: range, dtype: DTypeLike | None = None
    ) -> tuple[Array, Ints]:
        """Return the entries of some buckets as one array, which may be no copy, and its bounds."""
        segments = self.segments(column, buckets, dtype)
        if segments.pieces <= 1:
            return segments.base, segments.bounds
        joined = np.empty(sum(map(len, segments.arrays)), segments.base.dtype)
        self.run(join, None, *segments.arguments, joined)
        return joined, segments.bounds

    # Writing

    def write(
        self, column: str, entries: Array, first: int, bounds: Ints, width: int = 1, least: int = 0
    ) -> None:
        """Add a piece to a column. The array is kept, so a view would keep all of its base."""
        name = self.context.pieces.write(entries, self._is_durable)
        words = (entries.nbytes + 7) // 8
        piece = Piece(name, words, entries.dtype.str, width, least, first, bounds)
        self.output.columns[column].append(piece)

    def write_narrowly(self, column: str, numbers: Array, first: int, bounds: Ints) -> None:
        """Write numbers as their distances from the least, in as few bytes as that allows."""
        least, most = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
        entries = np.empty(len(numbers), dtype_for(most - least))
        np.subtract(numbers, least, out=entries, casting="unsafe")
        self.write(column, entries, first, bounds, least=least)

    def scatter(
        self,
        items: Array,
        routes: Array,
        width: int = 1,
        dtype: DTypeLike | None = None,
        buckets: int = BUCKETS,
    ) -> tuple[Array, Ints]:
        """Sort items, stably, by the buckets that their routes name. Return them and the bounds."""
        grouped = np.empty(len(items), dtype or items.dtype)
        bounds = np.zeros(buckets + 1, np.int64)
        self.run(scatter, width, items, routes, grouped, bounds)
        return grouped, bounds


TaskBody: TypeAlias = Callable[[Workspace], None]


def perform(
    body: TaskBody, room: int, is_durable: bool, context: WorkerContext[P], advance: Advance
) -> Output:
    """Run a task's body in a new workspace, on whichever thread or machine calls this."""
    workspace = Workspace(context, advance, room, is_durable)
    body(workspace)
    return workspace.output


def join(_: None, base: Array, starts: Ints, pieces: int, joined: Array) -> int:
    """Copy some `Segments` into one array."""
    size = 0
    for segment in range(len(starts) - pieces):
        for at in range(starts[segment], starts[segment + pieces]):
            joined[size] = base[at]
            size += 1
    return size


def scatter(width: int, items: Array, routes: Array, grouped: Array, bounds: Ints) -> int:
    """Do a counting sort into a power of two of buckets. Higher bits of a route are ignored."""
    buckets = len(bounds) - 1
    mask = buckets - 1
    for route in routes:
        bounds[(route & mask) + 1] += 1
    start = 0
    for bucket in range(1, buckets + 1):  # each bound is its bucket's start, and moves to its end
        size = bounds[bucket]
        bounds[bucket] = start
        start += size
    for index in range(len(routes)):
        bucket = (routes[index] & mask) + 1
        place = bounds[bucket]
        bounds[bucket] = place + 1
        for word in range(width):
            grouped[place * width + word] = items[index * width + word]
    return 0
