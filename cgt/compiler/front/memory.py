"""The layout of containers in memory, and the code that reads and writes their items.

A vector is a pointer and a length. A mutable container is a pointer to a header: the address of its
items, their count and their capacity. The items move when they outgrow that. Memory comes from the
arena, so nothing is ever freed.

A set that keeps Python's order has a hash table too (see `library/hash_tables.py`). A fourth word
of its header points to that; or, once it is a vector, the word after its items. A mutable set that
is held as a mask (see `masks.py`) has that after its header's four words, and no items.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, classes, masks
from cgt.compiler.front.constants import static_data_of
from cgt.compiler.front.inference import Need
from cgt.compiler.front.lattice import join_all, type_of, widen
from cgt.compiler.front.set_order import ignores_order
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    CHAR,
    INT,
    NEVER,
    Array,
    Known,
    Mask,
    Reference,
    Struct,
    Type,
    TypedValue,
    Vector,
)
from cgt.compiler.ir import BIT, POINTER, WORD, Operand, Region

DATA, COUNT, CAPACITY, TABLE = 0, 8, 16, 24  # offsets in a header; the capacity is in bytes
HEADER_BYTES = 32
HEADER, ITEMS = Region.HEADER, Region.ITEMS


class Items(NamedTuple):
    """A contiguous array of items in memory."""

    type: Type
    pointer: Operand
    length: Operand


def is_tuple_struct(value: TypedValue) -> bool:
    _refuse_own_iteration(value)
    return isinstance(value.type, Struct) and issubclass(value.cls, tuple)


def _refuse_own_iteration(value: TypedValue) -> None:
    """Refuse a named tuple whose items, as a loop gives them, may not be its fields."""
    cls = value.type.cls
    if classes.is_named_tuple(cls) and not classes.has_method_of(cls, "__iter__", tuple):
        raise Obstacle(f"a {cls.__name__}, which has its own `__iter__`, does not compile")


def has_items(value: TypedValue) -> bool:
    """Say whether a value is a container that `items_of` accepts."""
    _refuse_own_iteration(value)
    if value.is_known and classes.is_array(value.cls):
        return bool(value.constant.ndim)
    return (
        isinstance(value.type, Vector)
        or value.cls in classes.CONTAINERS
        or classes.is_named_tuple(value.cls)
    )


def ordered_items(state: State, container: TypedValue) -> Items:
    """Return a container's items in Python's order, which a set or a list must then keep."""
    type_ = container.type
    if type_.cls in classes.SETS or (type_.cls is list and isinstance(type_, Reference)):
        state.sets.require_order(container)
    if isinstance(type_, Mask):
        return Items(type_.item, container.registers[0], length_of(state, container))
    return unordered_items(state, container)


def unordered_items(state: State, container: TypedValue) -> Items:
    """Return a container's items. Those of a set or a list may be in any order."""
    type_, registers = container.type, container.registers
    if isinstance(type_, Vector):
        return Items(type_.item, *registers)
    if masks.is_masked(container) and (item := masks.item_type(container)):
        return items_of_mask(state, item, masks.bits_of(state, container))
    if isinstance(type_, Reference):
        pointer = state.code.load(POINTER, registers[0], DATA, HEADER)
        return Items(type_.cell.read(), pointer, length_of(state, container))
    if isinstance(type_, Known):
        wide = widen(type_)
        item = CHAR if wide is CHAR else join_all(wide.parts)
        if isinstance(wide, Known):  # a named tuple with more to it than its fields
            item = join_all(map(type_of, type_.value))
        table = static_data_of(state, type_.value, item)
        return Items(item, table.pointer(state), ir.word(table.count))
    assert type_ is CHAR or isinstance(type_, Struct), type_
    values = [container] if type_ is CHAR else container.pieces()
    return written(state, values, join_all([state.stored_type(value.type) for value in values]))


def items_of(state: State, container: TypedValue) -> Items:
    """Return the items from which to make a vector. A set's keep an order only if that needs it."""
    if container.type.cls not in classes.SETS:
        return ordered_items(state, container)
    items = unordered_items(state, container)
    if isinstance(container.type, Reference):
        state.sets.origins[items.pointer] = container.type.cell
        if container.type.cell.needs(Need.ORDER):
            table = hash_table_of(state, container)
            state.code.store(table, address(state, items, items.length), 0, ITEMS)
    return items


def listed(state: State, container: TypedValue) -> Items:
    """Return `ordered_items`, unless they are a set's, read for a function such as `sorted`."""
    if container.type.cls in classes.SETS:
        item = _item_type(container)
        if ignores_order(item, state.frame, state.variables):
            return unordered_items(state, container)
    return ordered_items(state, container)


def _item_type(container: TypedValue) -> Type:
    type_ = widen(container.type)
    if isinstance(type_, Reference):
        return type_.cell.read()
    assert isinstance(type_, Vector | Mask)
    return type_.item


def in_any_order(state: State, container: TypedValue) -> TypedValue:
    """View a set as a tuple, without requiring its order. Return any other value as it is."""
    is_set = container.type.cls in classes.SETS
    return vector(tuple, unordered_items(state, container)) if is_set else container


def hash_table_of(state: State, container: TypedValue) -> Operand:
    if isinstance(container.type, Reference):
        return state.code.load(POINTER, container.registers[0], TABLE, HEADER)
    items = ordered_items(state, container)
    return state.code.load(POINTER, address(state, items, items.length), 0, ITEMS)


def items_of_mask(state: State, item: Type, mask: Operand) -> Items:
    """Write the items of a mask to new memory, in rising order."""
    items = allocated(state, item, masks.count(state, mask))
    masks.each_item(
        state, item, mask, lambda at, each: store(state, each, address(state, items, at))
    )
    return items


def length_of(state: State, container: TypedValue) -> Operand:
    type_ = container.type
    if isinstance(type_, Vector):
        return container.registers[1]
    if masks.is_masked(container):
        return masks.count(state, masks.bits_of(state, container))
    if isinstance(type_, Reference):
        state.sets.note_inspection(container)
        return state.code.load(WORD, container.registers[0], COUNT, HEADER)
    if isinstance(type_, Known):
        return ir.word(len(type_.value))
    assert type_ is CHAR or isinstance(type_, Struct), type_
    return ir.word(1 if type_ is CHAR else len(type_.parts))


def vector(cls: type, items: Items) -> TypedValue:
    return TypedValue(Vector(cls, items.type), (items.pointer, items.length))


# Single items


def size_of(state: State, type_: Type) -> int:
    return sum(map(ir.bytes_of, state.kinds(type_)))


def bytes_for(state: State, type_: Type, length: Operand) -> Operand:
    return state.code.binary("mul", length, size_of(state, type_))


def address(state: State, items: Items, index: Operand) -> Operand:
    return state.code.offset(items.pointer, bytes_for(state, items.type, index))


def load(state: State, type_: Type, pointer: Operand) -> TypedValue:
    if type_ is NEVER:  # nothing is ever put there
        state.trap(ir.RAISED)
    code, registers, at = state.code, [], 0
    for kind in state.kinds(type_):
        if kind == BIT:
            registers.append(code.compare("ne", code.load("i8", pointer, at, ITEMS), 0))
        else:
            registers.append(code.load(kind, pointer, at, ITEMS))
        at += ir.bytes_of(kind)
    return TypedValue(type_, tuple(registers))


def store(state: State, value: TypedValue, pointer: Operand) -> None:
    for part in value.type.walk():
        if isinstance(part, Reference):
            part.cell.require(Need.ARENA)
    at = 0
    for register in value.registers:
        stored = state.code.resize(register, "i8") if register.kind == BIT else register
        state.code.store(stored, pointer, at, ITEMS)
        at += ir.bytes_of(register.kind)


def item_at(state: State, container: TypedValue, index: Operand) -> TypedValue:
    """Load the item at an index, with no bounds check."""
    code, type_ = state.code, container.type
    if type_ is CHAR:
        return container
    if isinstance(type_, Array):
        number = code.load(type_.stored, place_in(state, container, index), 0, Region.ARRAY)
        if type_.item is INT:
            number = code.resize(number, state.int_kind, signed=type_.stored == WORD)
        return TypedValue(type_.item, (number,))
    if is_tuple_struct(container):
        return _field_at(state, container.pieces(), index)
    items = listed(state, container)
    return load(state, items.type, address(state, items, index))


def place_in(state: State, array: TypedValue, index: Operand) -> Operand:
    """Return the address of an entry in an array that the caller has lent."""
    assert isinstance(array.type, Array)
    distance = state.code.binary("mul", index, ir.bytes_of(array.type.stored))
    return state.code.offset(array.registers[0], distance)


def _field_at(state: State, fields: list[TypedValue], index: Operand) -> TypedValue:
    if index.value is not None and 0 <= index.value < len(fields):
        return fields[int(index.value)]
    if not fields or index.value is not None:
        state.trap(ir.RAISED)
    end = state.label()
    for number, field in enumerate(fields[:-1]):
        state.leave_if(state.code.compare("eq", index, number), end, field)
    state.arrive(end, fields[-1])
    return state.land(end)


# Arrays of items


def allocated(state: State, type_: Type, length: Operand) -> Items:
    """Allocate uninitialised memory for `length` items."""
    code, size = state.code, bytes_for(state, type_, length)
    if not state.sets.every_frozenset.needs(Need.ORDER):
        return Items(type_, code.allocate(size), length)
    # It may be a frozenset that is converted to a wider type, and whose hash table is then lost.
    pointer = code.allocate(code.binary("add", size, ir.bytes_of(POINTER)))
    code.store(ir.constant(POINTER, 0), code.offset(pointer, size), 0, ITEMS)
    return Items(type_, pointer, length)


def written(state: State, values: Sequence[TypedValue], type_: Type) -> Items:
    """Allocate memory for some values, and store them there as items of the given type."""
    converted = [state.convert(value, type_) for value in values]
    items = allocated(state, type_, ir.word(len(values)))
    for index, value in enumerate(converted):
        store(state, value, address(state, items, ir.word(index)))
    return items


def copy_into(state: State, target: Items, start: Operand, source: Items) -> None:
    if source.type is NEVER or source.length.value == 0:
        return
    place = Items(target.type, address(state, target, start), source.length)
    if source.type == target.type:
        size = bytes_for(state, source.type, source.length)
        state.code.do("copy", place.pointer, source.pointer, size)
        return

    def copy_one(index: Operand) -> None:
        item = load(state, source.type, address(state, source, index))
        store(state, state.convert(item, target.type), address(state, place, index))

    state.count(source.length, copy_one)
