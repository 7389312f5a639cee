"""The scratch of a long solve: arrays that are written once, in memory or in files.

A *piece* is one array, whose items are grouped by bucket. A *column* is a list of pieces. It holds,
for each bucket, the items of all its pieces in their order.

    a piece's file:   | its entries, padded to whole words | a checksum of each page of those |
"""

import mmap
import os
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.errors import TableError
from cgt.model.arrays import Ints
from cgt.runtime import system
from cgt.tables.files import own_files, remove, unique_name, write_error

Array: TypeAlias = NDArray[np.integer]

SUFFIX = ".piece"
PAGE_WORDS = 512
CHECKED_WORDS = 1 << 17  # at a time, of a whole piece


class DamagedScratch(TableError):
    """A piece is not as it was written."""


class Piece(NamedTuple):
    """The description of a stored array, or of some of its buckets.

    Bucket `first + i` has the items from `bounds[i]` up to `bounds[i + 1]`.
    """

    name: str
    words: int  # that the whole piece takes
    dtype: str  # of an entry, as NumPy spells it
    width: int  # entries to an item
    least: int  # that has been taken off each entry
    first: int
    bounds: Ints

    @property
    def last(self) -> int:
        """The first bucket that it does not have."""
        return self.first + len(self.bounds) - 1

    @property
    def items(self) -> int:
        return int(self.bounds[-1] - self.bounds[0])

    @property
    def item_bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * self.width

    def to_json(self) -> list[object]:
        return [*self[:-1], np.diff(self.bounds).tolist()]

    @classmethod
    def from_json(cls, entry: list[Any]) -> Self:
        name, words, dtype, width, least, first, sizes = entry
        return cls(name, words, dtype, width, least, first, bounds_of(sizes))


Column: TypeAlias = list[Piece]


def bounds_of(sizes: Array | list[int]) -> Ints:
    """Return where each of some runs starts, and the last ends: sizes 2, 3 give 0, 2, 5."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def within(column: Column, buckets: range) -> Column:
    """Return the parts of a column's pieces that hold items of some buckets."""
    parts, start, stop = [], buckets.start, buckets.stop
    for piece in column:  # each task looks at every piece, so this avoids calls
        name, words, dtype, width, least, first, bounds = piece
        last = first + len(bounds) - 1
        if first >= stop or last <= start:
            continue
        if first < start or last > stop:
            bounds = bounds[max(0, start - first) : stop - first + 1]
            piece = Piece(name, words, dtype, width, least, max(first, start), bounds)
        if bounds[0] < bounds[-1]:
            parts.append(piece)
    return parts


def items_before(column: Column, buckets: range) -> Ints:
    """Count, at [i, j], the items of piece j before bucket i of the range, or before its end."""
    bounds = np.concatenate([piece.bounds for piece in column])
    lengths = np.array([len(piece.bounds) for piece in column])
    firsts, origins = np.array([piece.first for piece in column]), bounds_of(lengths)[:-1]
    places = np.arange(buckets.start, buckets.stop + 1)[:, None] - firsts
    before: Ints = bounds[origins + places.clip(0, lengths - 1)] - bounds[origins]
    return before


def sizes_of(column: Column, buckets: int) -> Ints:
    """Count the items that a column has in each of the first so many buckets."""
    sizes = np.zeros(buckets, np.int64)
    for piece in column:
        sizes[piece.first : piece.last] += piece.bounds[1:] - piece.bounds[:-1]
    return sizes


def bytes_of(column: Iterable[Piece]) -> int:
    return sum(piece.items * piece.item_bytes for piece in column)


def _new_name() -> str:
    """Name a piece. No name is used twice, so a worker given up for dead can spoil nothing."""
    return unique_name(SUFFIX)


class HeldPieces:
    """Pieces in memory. An array that is written is kept, not copied."""

    def __init__(self) -> None:
        self._arrays: dict[str, Array] = {}

    def write(self, array: Array, is_durable: bool) -> str:
        """Keep an array, and return its name."""
        name = _new_name()
        self._arrays[name] = array
        return name

    def read(self, piece: Piece) -> Array:
        """Return a piece's entries as they are stored."""
        start, stop = piece.bounds[0] * piece.width, piece.bounds[-1] * piece.width
        return self._arrays[piece.name][start:stop]

    def probe(self, piece: Piece) -> Array:
        """Return a whole piece, of which little may be read."""
        return self._arrays[piece.name]

    def edit(self, piece: Piece) -> Array:
        """Hand over a whole piece to be changed. It cannot be read again."""
        return self._arrays.pop(piece.name)

    def drop(self, piece: Piece) -> None:
        self._arrays.pop(piece.name, None)


def _checksums(data: Array, first_page: int) -> Array:
    """Return a checksum for each page of some bytes: a mere sum, as every read waits for it."""
    whole = len(data) // 8
    words = data[: 8 * whole].view(np.uint64)
    starts = np.arange(0, (len(data) + 7) // 8, PAGE_WORDS)
    sums = (starts // PAGE_WORDS + first_page + 1).astype(np.uint64)  # so zeros do not pass
    starts = starts[starts < whole]
    sums[: len(starts)] += np.add.reduceat(words, starts)
    sums[-1:] += np.uint64(int.from_bytes(data[8 * whole :].tobytes(), "little"))
    return sums


class PieceFiles:
    """Pieces in files, with the methods of `HeldPieces`. Whatever is read is checked."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._probed: set[str] = set()

    def write(self, array: Array, is_durable: bool) -> str:
        """Write a file, and return its name. If it `is_durable`, it outlasts a loss of power."""
        path, data = self.folder / _new_name(), array.view(np.uint8)
        try:
            with path.open("xb") as file:
                file.writelines([data.data, bytes(-len(data) % 8), _checksums(data, 0).data])
                if is_durable:
                    system.sync_file(file)
        except OSError as error:
            raise write_error(path, error) from error
        return path.name

    def read(self, piece: Piece) -> Array:
        start, stop = (int(piece.bounds[end]) * piece.item_bytes for end in (0, -1))
        first, last = start // (8 * PAGE_WORDS), -(-stop // (8 * PAGE_WORDS))
        data = self._pages(piece, first * PAGE_WORDS, last * PAGE_WORDS)
        return data[start % (8 * PAGE_WORDS) :][: stop - start].view(piece.dtype)

    edit = read

    def _pages(self, piece: Piece, start: int, stop: int) -> Array:
        """Read and check the bytes between two words, each of which starts a page."""
        data = np.empty(8 * (min(stop, piece.words) - start), np.uint8)
        found = np.empty(-(-len(data) // (8 * PAGE_WORDS)), np.uint64)
        with self._opened(piece) as file:
            file.seek(8 * start)
            size = file.readinto(data.data)
            file.seek(8 * (piece.words + start // PAGE_WORDS))
            size += file.readinto(found.data)
        expected = _checksums(data, start // PAGE_WORDS)
        if size != data.nbytes + found.nbytes or found.tobytes() != expected.tobytes():
            raise DamagedScratch(f"{self.folder / piece.name} is not as it was written.")
        return data

    @contextmanager
    def _opened(self, piece: Piece) -> Iterator[BufferedReader]:
        try:
            with open(os.path.join(self.folder, piece.name), "rb") as file:
                yield file
        except FileNotFoundError:
            raise DamagedScratch(f"{self.folder / piece.name} is missing.") from None
        except OSError as error:
            raise TableError(
                f"Cannot read {self.folder / piece.name}: {error.strerror}. Run this again."
            ) from error

    def probe(self, piece: Piece) -> Array:
        if not piece.items:
            return self.read(piece)
        if piece.name not in self._probed:
            for start in range(0, piece.words, CHECKED_WORDS):
                self._pages(piece, start, start + CHECKED_WORDS)
            self._probed.add(piece.name)
        with self._opened(piece) as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(mapped, piece.dtype, piece.items * piece.width)

    def drop(self, piece: Piece) -> None:
        remove([self.folder / piece.name])

    def keep_only(self, names: Container[str]) -> None:
        """Remove what tasks that were cut short have left."""
        remove(path for path in own_files(self.folder, SUFFIX) if path.name not in names)
