"""`bytes` and `bytearray`, as runs of ints."""

import operator
from collections import deque
from types import GeneratorType
from typing import Any

from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.primitives import (
    as_count,
    as_whole,
    at,
    copied,
    frozen,
    give_up,
    index_of,
    is_whole,
    new,
    push,
    push_all,
    put,
    section,
    size,
)
from cgt.compiler.library.sequences import Changing, Sequence, are_equal, are_in_order, repeated

BUFFERS = (bytes, bytearray)
# Python reads these item by item. Of a NumPy array, say, it would take the bytes in memory.
LISTS = (tuple, list, range, deque, set, frozenset, GeneratorType)


def _byte(number: Any) -> int:
    byte = as_whole(number)
    if not 0 <= byte < 256:
        give_up()
    return byte


def new_bytearray(source: Any = b"", /) -> Any:
    if isinstance(source, BUFFERS):
        return copied(source, bytearray)
    if is_whole(source):
        if as_count(source) < 0:
            raise ValueError
        return copied((0,) * as_count(source), bytearray)
    if type(source) not in LISTS:
        give_up()
    result = new(bytearray)
    for number in source:
        push(result, _byte(number))
    return result


def new_bytes(source: Any = b"", /) -> Any:
    return frozen(new_bytearray(source), bytes)


def _as_tuple(buffer: Any) -> Any:
    return section(buffer, 0, size(buffer))


def _order(relation: Any, one: Any, other: Any) -> Any:
    return are_in_order(relation, one, other) if isinstance(other, BUFFERS) else NotImplemented


def _one_byte(part: Any) -> int:
    if isinstance(part, int):
        return _byte(part)
    if not isinstance(part, BUFFERS) or size(part) != 1:
        give_up()
    return int(part[0])


class Bytes:
    def __getitem__(self: Any, index: Any) -> Any:
        found = _as_tuple(self)[index]
        return copied(found, type(self)) if isinstance(index, slice) else found

    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, BUFFERS):
            return NotImplemented
        result = copied(self, bytearray)
        push_all(result, other)
        return frozen(result, type(self))

    def __mul__(self: Any, times: Any) -> Any:
        return copied(repeated(self, as_count(times), tuple), type(self))

    __rmul__ = __mul__

    def __eq__(self: Any, other: Any) -> Any:
        return are_equal(self, other) if isinstance(other, BUFFERS) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return _order(operator.lt, self, other)

    def __le__(self: Any, other: Any) -> Any:
        return _order(operator.le, self, other)

    def __gt__(self: Any, other: Any) -> Any:
        return _order(operator.gt, self, other)

    def __ge__(self: Any, other: Any) -> Any:
        return _order(operator.ge, self, other)

    def __contains__(self: Any, part: Any) -> bool:
        return index_of(self, _one_byte(part)) != ABSENT

    def count(self: Any, part: Any, /) -> int:
        return Sequence.count(self, _one_byte(part))

    def index(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        if (index := Bytes.find(self, part, start, stop)) == ABSENT:
            raise ValueError
        return index

    def find(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        if start is None and stop is None:
            return index_of(self, _one_byte(part))
        first, last, _ = slice(start, stop).indices(size(self))
        index = index_of(section(self, first, max(first, last)), _one_byte(part))
        return ABSENT if index == ABSENT else first + index

    def translate(self: Any, table: bytes, /) -> Any:
        if not isinstance(table, BUFFERS):
            give_up()
        if size(table) != 256:
            raise ValueError
        return copied([at(table, number) for number in _as_tuple(self)], type(self))


class ByteArray(Bytes):
    def __setitem__(self: Any, index: Any, number: Any) -> None:
        place, byte = as_count(index), _byte(number)
        if not -size(self) <= place < size(self):
            raise IndexError
        put(self, place + size(self) if place < 0 else place, byte)

    def append(self: Any, number: int, /) -> None:
        push(self, _byte(number))

    pop, copy, reverse = Changing.pop, Changing.copy, Changing.reverse
