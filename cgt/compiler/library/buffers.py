"""`bytes` and `bytearray`, as runs of ints."""

import operator
from typing import Any

from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.primitives import (
    copied,
    frozen,
    give_up,
    index_of,
    new,
    push,
    push_all,
    put,
    section,
    size,
)
from cgt.compiler.library.sequences import Changing, Sequence, are_equal, are_in_order, repeated

BUFFERS = (bytes, bytearray)


def _byte(number: Any) -> int:
    if not isinstance(number, int) or not 0 <= number < 256:
        give_up()
    return int(number)


def new_bytearray(source: Any = b"", /) -> Any:
    if isinstance(source, BUFFERS):
        return copied(source, bytearray)
    if isinstance(source, int) and source < 0:
        raise ValueError
    result = new(bytearray)
    for number in (0,) * source if isinstance(source, int) else source:
        push(result, _byte(number))
    return result


def new_bytes(source: Any = b"", /) -> Any:
    return frozen(new_bytearray(source), bytes)


def _as_tuple(buffer: Any) -> Any:
    return section(buffer, 0, size(buffer))


def _order(relation: Any, one: Any, other: Any) -> Any:
    return are_in_order(relation, one, other) if isinstance(other, BUFFERS) else NotImplemented


def _one_byte(part: Any) -> int:
    if not isinstance(part, BUFFERS):
        return _byte(part)
    if size(part) != 1:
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
        return copied(repeated(self, times | 0, tuple), type(self))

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
        return Sequence.index(self, _one_byte(part), start or 0, stop)

    def find(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        try:
            return Bytes.index(self, part, start, stop)
        except ValueError:
            return ABSENT

    def translate(self: Any, table: bytes, /) -> Any:
        if len(table) != 256:
            raise ValueError
        return type(self)([table[number] for number in self])


class ByteArray(Bytes):
    def __setitem__(self: Any, index: Any, number: Any) -> None:
        if isinstance(index, slice):
            give_up()
        if not -size(self) <= index < size(self):
            raise IndexError
        put(self, index + size(self) if index < 0 else index, _byte(number))

    def append(self: Any, number: int, /) -> None:
        push(self, _byte(number))

    pop, copy, reverse = Changing.pop, Changing.copy, Changing.reverse
