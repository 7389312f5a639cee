"""The intrinsics that answer questions about types at compile time, and those that trap."""

from cgt.compiler import ir
from cgt.compiler.front import (
    classes,
    members,
    memory,
)
from cgt.compiler.front.lattice import may_hold, widen
from cgt.compiler.front.primitives.registry import as_word, writes
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import (
    CHAR,
    NEVER,
    Reference,
    Type,
    Union,
    Value,
    Vector,
    known,
    record,
)
from cgt.compiler.library import primitives as own


@writes(own.is_indexable, splits=1)
def _is_indexable(_: State, value: Value) -> Value:
    return known(memory.has_items(value) and value.cls not in classes.DICTS)


@writes(own.is_known)
def _is_known(_: State, value: Value) -> Value:
    return known(value.is_known)


@writes(own.is_char)
def _is_char(_: State, value: Value) -> Value:
    return known(value.cls is str and widen(value.type) is CHAR)


@writes(own.holds_chars)
def _holds_chars(state: State, value: Value) -> Value:
    is_flat = value.cls is not None and memory.has_items(value)
    return known(is_flat and _item_types(value.type) == {CHAR})


def _item_types(type_: Type) -> set[Type]:
    if isinstance(type_, Reference):
        return {type_.cell.read()}
    if isinstance(type_, Vector):
        return {type_.item}
    return {CHAR} if widen(type_) is CHAR else set(widen(type_).parts)


@writes(own.may_hold)
def _may_hold(_: State, value: Value, wanted: Value) -> Value:
    return known(may_hold(value.type, wanted.constant))


@writes(own.holds_alike, splits=2)
def _holds_alike(_: State, one: Value, other: Value) -> Value:
    types = {*_item_types(one.type), *_item_types(other.type)} - {NEVER}
    parts = [part for each in types for part in each.walk()]
    # As 1 and True do, or 0.0 and -0.0.
    may_differ = any(isinstance(part, Union) or ir.REAL in part.layout for part in parts)
    return known(len(types) < 2 and not may_differ)


@writes(own.fields, splits=1)
def _fields(state: State, value: Value) -> Value:
    return record(tuple, members.fields_of(state, value))


@writes(own.dispatch, splits=2)
def _dispatch(state: State, function: Value, value: Value, *others: Value) -> Value:
    return state.apply(function, Arguments([value, *others]))


@writes(own.trap)
def _trap(state: State) -> None:
    state.trap(ir.INEXACT)


@writes(own.refuse)
def _refuse(_: State, message: Value) -> None:
    raise Obstacle(message.constant)


@writes(own.spend_fuel)
def _spend(state: State, steps: Value) -> None:
    state.code.do("spend", as_word(state, steps))
