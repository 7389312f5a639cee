"""The scratch of a long solve: arrays that are written once, in memory or in files.

A *piece* is one array, whose items are grouped by bucket. A *column* is a list of pieces. It holds,
for each bucket, the items of all its pieces in their order.
"""

import mmap
import os
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_hexdigest

from cgt.errors import TableError
from cgt.tables.files import write_error

Array: TypeAlias = NDArray[Any]

SUFFIX = ".piece"
READ_BYTES = 1 << 20  # at a time, for a checksum


class Piece(NamedTuple):
    """Bucket `first + i` has the items from `bounds[i]` up to `bounds[i + 1]`."""

    name: str
    checksum: str
    kind: str  # of an entry, as NumPy spells it
    width: int  # entries to an item
    least: int  # that has been taken off each entry
    first: int
    bounds: Array

    @property
    def last(self) -> int:
        """The bucket after its own."""
        return self.first + len(self.bounds) - 1

    @property
    def items(self) -> int:
        return int(self.bounds[-1] - self.bounds[0])

    @property
    def item_bytes(self) -> int:
        return np.dtype(self.kind).itemsize * self.width

    def to_json(self) -> list[object]:
        return [*self[:-1], np.diff(self.bounds).tolist()]

    @classmethod
    def from_json(cls, entry: list[Any]) -> Self:
        name, checksum, kind, width, least, first, sizes = entry
        return cls(name, checksum, kind, width, least, first, bounds_of(sizes))


Column: TypeAlias = list[Piece]


def bounds_of(sizes: Array | list[int]) -> Array:
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def within(column: Column, buckets: range) -> Column:
    """The parts of its pieces that hold items of some buckets."""
    parts = []
    for piece in column:
        first, last = max(piece.first, buckets.start), min(piece.last, buckets.stop)
        if first < last:
            bounds = piece.bounds[first - piece.first : last - piece.first + 1]
            if bounds[0] < bounds[-1]:
                parts.append(Piece(*piece[:-2], first, bounds))
    return parts


def sizes_of(column: Column, buckets: int) -> Array:
    """How many items each of so many buckets has."""
    sizes = np.zeros(buckets, np.int64)
    for piece in column:
        sizes[piece.first : piece.last] += piece.bounds[1:] - piece.bounds[:-1]
    return sizes


def bytes_of(column: Iterable[Piece]) -> int:
    return sum(piece.items * piece.item_bytes for piece in column)


def _new_name() -> str:
    """No name is used twice, so a worker that was given up for dead can spoil nothing."""
    return secrets.token_hex(8) + SUFFIX


class HeldPieces:
    """Pieces in memory. An array that is written is kept, not copied."""

    def __init__(self) -> None:
        self._arrays: dict[str, Array] = {}

    def write(self, array: Array, is_durable: bool) -> tuple[str, str]:
        """Its name and its checksum."""
        self._arrays[name := _new_name()] = array
        return name, ""

    def read(self, piece: Piece) -> Array:
        """Its entries as they are stored."""
        start, stop = piece.bounds[0] * piece.width, piece.bounds[-1] * piece.width
        return self._arrays[piece.name][start:stop]

    def probe(self, piece: Piece) -> Array:
        """A whole piece, of which little may be read."""
        return self._arrays[piece.name]

    def edit(self, piece: Piece) -> Array:
        """A whole piece to be changed. Here that uses it up."""
        return self._arrays.pop(piece.name)

    def drop(self, piece: Piece) -> None:
        self._arrays.pop(piece.name, None)


class PieceFiles:
    """The same, with a file for each."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, array: Array, is_durable: bool) -> tuple[str, str]:
        """Only if it `is_durable` is the file sure to outlast a loss of power."""
        path = self.folder / _new_name()
        try:
            with path.open("xb") as file:
                file.write(array.data)
                if is_durable:
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise write_error(path, error) from error
        return path.name, xxh3_64_hexdigest(array.data)

    def read(self, piece: Piece) -> Array:
        array = np.empty(piece.items * piece.width, piece.kind)
        try:
            with open(os.path.join(self.folder, piece.name), "rb") as file:
                file.seek(int(piece.bounds[0]) * piece.item_bytes)
                size = file.readinto(array.data)
        except OSError as error:
            raise self._lost(piece, error.strerror) from error
        if size != array.nbytes:
            raise self._lost(piece, "it is too short")
        return array

    edit = read

    def probe(self, piece: Piece) -> Array:
        if not piece.items:
            return self.read(piece)
        try:
            with open(os.path.join(self.folder, piece.name), "rb") as file:
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise self._lost(piece, error.strerror) from error
        return np.frombuffer(mapped, piece.kind, piece.items * piece.width)

    def _lost(self, piece: Piece, reason: object) -> TableError:
        return TableError(f"Cannot read {self.folder / piece.name}: {reason}. Run this again.")

    def drop(self, piece: Piece) -> None:
        (self.folder / piece.name).unlink(missing_ok=True)

    def is_intact(self, piece: Piece) -> bool:
        digest = xxh3_64()
        try:
            with (self.folder / piece.name).open("rb") as file:
                while data := file.read(READ_BYTES):
                    digest.update(data)
        except FileNotFoundError:
            return False
        return digest.hexdigest() == piece.checksum

    def keep_only(self, names: Iterable[str]) -> None:
        """Remove what steps that were cut short have left."""
        for name in {path.name for path in self.folder.glob(f"*{SUFFIX}")}.difference(names):
            (self.folder / name).unlink(missing_ok=True)
