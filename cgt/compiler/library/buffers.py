"""`bytes` and `bytearray`, which are stored as sequences of ints."""

import operator
from collections import abc, deque
from collections.abc import Callable, Collection, Iterable, MutableSequence
from types import GeneratorType
from typing import Any

from cgt.compiler.library.intrinsics import (
    as_count,
    as_index,
    at,
    copied,
    freeze,
    index_of,
    is_integer,
    new,
    push,
    push_all,
    put,
    size,
    slice_view,
    trap,
)
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.protocols import Buffer
from cgt.compiler.library.sequences import (
    ListOrDeque,
    Sequence,
    are_equal,
    compare_lexicographically,
    repeated,
)

BUFFERS = (bytes, bytearray)
# Python reads these item by item. Of a NumPy array, say, it would take the bytes in memory.
LISTS = (tuple, list, range, deque, set, frozenset, GeneratorType)


def _byte(number: object) -> int:
    byte = as_index(number)
    if not 0 <= byte < 256:
        trap()
    return byte


def new_bytearray(source: Any = b"", /) -> MutableSequence[int]:
    if isinstance(source, BUFFERS):
        return copied(source, bytearray)
    if is_integer(source):
        if as_count(source) < 0:
            raise ValueError
        return copied((0,) * as_count(source), bytearray)
    if type(source) not in LISTS:
        trap()
    result: MutableSequence[int] = new(bytearray)
    for number in source:
        push(result, _byte(number))
    return result


def new_bytes(source: Iterable[int] | int = b"", /) -> bytes:
    return freeze(new_bytearray(source), bytes)


def _as_tuple(buffer: Collection[int]) -> abc.Sequence[int]:
    return slice_view(buffer, 0, size(buffer))


def _order(relation: Callable[[int, int], bool], one: Collection[int], other: object) -> object:
    return (
        compare_lexicographically(relation, one, other)
        if isinstance(other, BUFFERS)
        else NotImplemented
    )


def _one_byte(part: object) -> int:
    if isinstance(part, int):
        return _byte(part)
    if not isinstance(part, BUFFERS) or size(part) != 1:
        trap()
    return int(part[0])


class Bytes:
    def __getitem__(self: Collection[int], index: Any) -> object:
        found = _as_tuple(self)[index]
        return copied(found, type(self)) if isinstance(index, slice) else found

    def __add__(self: Collection[int], other: object) -> Collection[int]:
        if not isinstance(other, BUFFERS):
            return NotImplemented
        result: MutableSequence[int] = copied(self, bytearray)
        push_all(result, other)
        return freeze(result, type(self))

    def __mul__(self: Collection[int], times: object) -> object:
        return copied(repeated(self, as_count(times), tuple), type(self))

    __rmul__ = __mul__

    def __eq__(self: Collection[int], other: object) -> bool:
        return are_equal(self, other) if isinstance(other, BUFFERS) else NotImplemented

    def __lt__(self: Collection[int], other: object) -> object:
        return _order(operator.lt, self, other)

    def __le__(self: Collection[int], other: object) -> object:
        return _order(operator.le, self, other)

    def __gt__(self: Collection[int], other: object) -> object:
        return _order(operator.gt, self, other)

    def __ge__(self: Collection[int], other: object) -> object:
        return _order(operator.ge, self, other)

    def __contains__(self: Collection[int], part: object) -> bool:
        return index_of(self, _one_byte(part)) != ABSENT

    def count(self: Collection[int], part: object, /) -> int:
        return Sequence.count(self, _one_byte(part))

    def index(
        self: Collection[int], part: object, start: int | None = None, stop: int | None = None, /
    ) -> int:
        if (index := Bytes.find(self, part, start, stop)) == ABSENT:
            raise ValueError
        return index

    def find(
        self: Collection[int], part: object, start: int | None = None, stop: int | None = None, /
    ) -> int:
        if start is None and stop is None:
            return index_of(self, _one_byte(part))
        first, last, _ = slice(start, stop).indices(size(self))
        index = index_of(slice_view(self, first, max(first, last)), _one_byte(part))
        return ABSENT if index == ABSENT else first + index

    def translate(self: Collection[int], table: bytes, /) -> Collection[int]:
        if not isinstance(table, BUFFERS):
            trap()
        if size(table) != 256:
            raise ValueError
        return copied([at(table, number) for number in _as_tuple(self)], type(self))


class ByteArray(Bytes):
    def __setitem__(self: Buffer[int], index: object, number: object) -> None:
        place, byte = as_count(index), _byte(number)
        if not -size(self) <= place < size(self):
            raise IndexError
        put(self, place + size(self) if place < 0 else place, byte)

    def append(self: Buffer[int], number: int, /) -> None:
        push(self, _byte(number))

    pop, copy, reverse = ListOrDeque.pop, ListOrDeque.copy, ListOrDeque.reverse
