"""What translated rules call, as `rt`, in place of Python's own functions."""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from cgt.compiler.bits import popcount
from cgt.compiler.checked import (
    INTS,
    absolute,
    integer,
    mul,
    primitive,
    tally,
    typed,
    unrounded,
    whole,
)
from cgt.compiler.kernel import inline

LONGEST_LIST = 1 << 24


def table(entries: list[int]) -> Any:
    return np.array(entries, np.int64)


class Rows(NamedTuple):
    """A constant table whose rows may differ in length."""

    entries: Any
    starts: Any


def rows(entries: list[list[int]]) -> Rows:
    starts = np.cumsum([0, *map(len, entries)], dtype=np.int64)
    return Rows(table([entry for row in entries for entry in row]), starts)


@inline
def _place(index: int, length: int) -> int:
    if not -length <= index < length:
        raise IndexError
    return index + length if index < 0 else index


@inline
def row(table: Rows, index: int) -> Any:
    place = _place(index, len(table.starts) - 1)
    return table.entries[table.starts[place] : table.starts[place + 1]]


@inline
def each_row(table: Rows) -> Any:
    return [list(row(table, index)) for index in range(len(table.starts) - 1)]


@primitive
def _entry(typing: Any, entries: Any, index: Any) -> Any:
    """A load from the stack. Numba would branch on the index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = cgutils.alloca_once_value(builder, arguments[0])
        return builder.load(builder.gep(stored, [ir.IntType(64)(0), arguments[1]], inbounds=True))

    return entries.dtype(entries, types.int64), emit


@primitive
def _with_entry(typing: Any, entries: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result, index, value = arguments
        for place, old in enumerate(cgutils.unpack_tuple(builder, result)):
            chosen = builder.icmp_signed("==", index, index.type(place))
            result = builder.insert_value(result, builder.select(chosen, value, old), place)
        return result

    return entries(entries, types.int64, types.int64), emit


@primitive
def _as_ints(typing: Any, entries: Any) -> Any:
    """A tuple of ints and bools, as ints."""
    ints = types.UniTuple(types.int64, len(entries))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    return ints(ints), emit


def _is_flat(kind: Any) -> bool:
    return isinstance(kind, types.BaseTuple) and all(isinstance(each, INTS) for each in kind)


@typed
def item(entries: Any, index: Any) -> Any:
    if not isinstance(index, INTS):
        return None
    if _is_flat(entries):
        return lambda entries, index: _entry(_as_ints(entries), _place(index, len(entries)))
    return lambda entries, index: entries[_place(index, len(entries))]


@typed
def replace(entries: Any, index: Any, value: Any) -> Any:
    if _is_flat(entries) and isinstance(index, INTS) and isinstance(value, INTS):
        return lambda entries, index, value: _with_entry(
            _as_ints(entries), _place(index, len(entries)), value
        )
    return None


@typed
def shaped_like(example: Any, position: Any) -> Any:
    """A position in the very type of `example`, if it has that shape."""
    if isinstance(example, INTS):
        return (lambda example, position: whole(position)) if isinstance(position, INTS) else None
    if _is_flat(position) and len(position) == len(example):
        return lambda example, position: _as_ints(position)
    return None


@typed
def to_tuple(example: Any, entries: Any) -> Any:
    """`tuple(entries)`, which must turn out as long as a position."""

    def fill(example: Any, entries: Any) -> Any:
        if len(entries) != len(example):
            raise LookupError
        for index in range(len(example)):
            example = replace(example, index, entries[index])
        return example

    return (lambda example, entries: entries) if _is_flat(entries) else fill


@typed
def entries_of(position: Any) -> Any:
    """A position as a tuple, even if it is one int."""
    if isinstance(position, INTS):
        return lambda position: (position,)
    return lambda position: position


@typed
def from_entries(example: Any, entries: Any) -> Any:
    if isinstance(example, INTS):
        return lambda example, entries: entries[0]
    return lambda example, entries: entries


@primitive
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        i32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, i32, i32, i32])
        instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(instruction, [address, i32(1), i32(3), i32(1)])
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


@inline
def total(entries: Any, start: Any = 0) -> Any:
    for entry in entries:
        start = tally(start, entry)
    return start


@inline
def any_of(entries: Any) -> bool:
    found = False
    for entry in entries:
        found |= bool(entry)
    return found


@inline
def all_of(entries: Any) -> bool:
    found = True
    for entry in entries:
        found &= bool(entry)
    return found


@typed
def backwards(entries: Any) -> Any:
    """A copy, so not of a list, which might change meanwhile."""
    if isinstance(entries, types.List | types.IteratorType):
        return None
    return lambda entries: list(entries)[::-1]


@inline
def least(a: Any, b: Any) -> Any:
    return b if b < a else a  # Numba's own min takes no tuples


@inline
def most(a: Any, b: Any) -> Any:
    return b if b > a else a


def _extreme(pick: Any) -> Any:
    def of_sequence(entries: Any) -> Any:
        found = item(unrounded(entries), 0)
        for entry in entries:
            found = pick(found, entry)
        return found

    def choose(entries: Any, default: Any = None) -> Any:
        if not isinstance(entries, types.BaseTuple | types.List | types.Array):
            return lambda entries, default=None: extreme(list(entries), default)
        if default is None or isinstance(default, types.NoneType | types.Omitted):
            return lambda entries, default=None: whole_way(entries)
        return lambda entries, default=None: whole_way(entries) if len(entries) else default

    whole_way, extreme = inline(of_sequence), typed(choose)
    return extreme


least_of, most_of = _extreme(least), _extreme(most)


@typed
def count(entries: Any, wanted: Any) -> Any:
    def of_entries(entries: Any, wanted: Any) -> int:
        found = 0
        for entry in entries:
            found += unrounded(entry) == unrounded(wanted)
        return found

    def of_letters(entries: Any, wanted: Any) -> int:
        if len(wanted) != 1:  # Python would count substrings
            raise NotImplementedError
        return int(entries.count(wanted))

    is_text = isinstance(entries, types.UnicodeType | types.StringLiteral)
    return of_letters if is_text else of_entries


@inline
def bit_count(number: int) -> int:
    return popcount(np.uint64(absolute(number)))


@inline
def bit_length(number: int) -> int:
    smeared = absolute(number)
    for shift in (1, 2, 4, 8, 16, 32):
        smeared |= smeared >> shift
    return popcount(np.uint64(smeared))


@inline
def isqrt(number: int) -> int:
    root: int = whole(math.sqrt(integer(number)))
    return root - 1 if mul(root, root) > number else root


@inline
def gcd(a: int, b: int) -> int:
    return math.gcd(absolute(integer(a)), absolute(integer(b)))
