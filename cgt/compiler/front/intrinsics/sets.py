"""The intrinsics of sets: whether one keeps Python's order, and where its hash table is."""

from collections import deque

from cgt.compiler import ir
from cgt.compiler.front import classes, comparisons, containers, memory
from cgt.compiler.front.inference import Need
from cgt.compiler.front.intrinsics.containers import find
from cgt.compiler.front.intrinsics.registry import as_word, emits
from cgt.compiler.front.lattice import may_hold
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import (
    ARRAYS,
    NONE,
    Known,
    Reference,
    Struct,
    TypedValue,
    boolean,
    class_of,
    known,
)
from cgt.compiler.ir import POINTER, Operand
from cgt.compiler.library import intrinsics as own


@emits(own.build_set)
def _build_set(
    state: State, unordered: TypedValue, ordered: TypedValue, *given: TypedValue
) -> TypedValue:
    cell = state.inference.cell(state.site("set"))
    result = state.apply(ordered if cell.needs(Need.ORDER) else unordered, Arguments(given))
    assert isinstance(result.type, Reference)
    cell.unite(result.type.cell)
    return result


@emits(own.keeps_order, splits=1)
def _keeps_order(state: State, items: TypedValue) -> TypedValue:
    if not isinstance(items.type, Reference):
        containers.refuse_change(state, items)
    return known(items.type.cell.needs(Need.ORDER))


@emits(own.require_order, splits=1)
def _require_order(state: State, items: TypedValue) -> None:
    state.sets.require_order(items)


@emits(own.any_order, splits=1)
def _any_order(state: State, items: TypedValue) -> TypedValue:
    return memory.in_any_order(state, items)


@emits(own.is_same_object, splits=2)
def _is_same_object(state: State, one: TypedValue, other: TypedValue) -> TypedValue:
    can_change = [isinstance(each.type, Reference) for each in (one, other)]
    if one.cls is not other.cls or can_change[0] != can_change[1]:
        return known(False)
    if all(can_change):
        return boolean(state.code.compare("eq", *one.registers, *other.registers))
    return NONE


def _lacks_fitting_hash(cls: type) -> bool:
    """Say whether a class is unhashable, or has a generated hash that ignores its `__eq__`."""
    method = classes.member(cls, "__hash__")
    is_careless = classes.is_generated(method) and comparisons.overrides(cls, ["__eq__"])
    return method is None or is_careless


@emits(own.require_hash, splits=1)
def _require_hash(state: State, key: TypedValue) -> None:
    objects = [class_of(part) for part in key.type.walk() if isinstance(part, Struct | Known)]
    is_odd = any(map(_lacks_fitting_hash, objects))
    if is_odd or may_hold(key.type, (list, set, dict, deque, bytearray)):
        state.trap(ir.INEXACT)


@emits(own.index_of_key, splits=2)
def _index_of_key(state: State, container: TypedValue, key: TypedValue) -> TypedValue:
    is_probe = key.cls is set and container.cls in classes.SETS  # which Python takes as frozen
    if not is_probe:
        state.call(own.require_hash, key)
    return find(state, container, key)


def _words(pointer: Operand) -> TypedValue:
    return TypedValue(ARRAYS["a"], (pointer, ir.word(0)))  # its length is never asked for


@emits(own.new_words)
def _new_words(state: State, count: TypedValue) -> TypedValue:
    return _words(state.code.allocate(state.code.binary("mul", as_word(state, count), 8)))


@emits(own.table_of, splits=1)
def _table_of(state: State, items: TypedValue) -> TypedValue:
    state.sets.require_order(items)
    state.sets.has_tables = True
    table = memory.hash_table_of(state, items)
    if not isinstance(items.type, Reference):
        state.guard(state.code.compare("ne", table, ir.constant(POINTER, 0)), ir.INEXACT)
    return _words(table)


@emits(own.set_table)
def _set_table(state: State, items: TypedValue, table: TypedValue) -> None:
    state.sets.has_tables = True
    state.code.store(table.registers[0], items.registers[0], memory.TABLE, memory.HEADER)


@emits(own.wrapping)
def _wrapping(
    state: State, operation: TypedValue, left: TypedValue, right: TypedValue
) -> TypedValue:
    words = as_word(state, left), as_word(state, right)
    return state.integer(state.code.compute(operation.constant, ir.WORD, *words))
