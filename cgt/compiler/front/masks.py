"""Sets as bit masks. An int is its own *place* in the mask, and a pair has one in a square:

    {0, 2, 3}             0b1101
    {(0, 1), (1, 0)}      0b1_00000010      where masks have 64 bits, so that a row has 8

A mask forgets Python's order. So a set whose order can be observed has its items in memory too, if
it is immutable, or in their place (see `set_order.py`).
"""

import math
from collections.abc import Callable, Sequence

from cgt.compiler import ir
from cgt.compiler.front import MaskTooNarrow, classes, numbers
from cgt.compiler.front.frames import VariableKey
from cgt.compiler.front.inference import Need
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    INT,
    NEVER,
    PAIR,
    WIDEST_MASK,
    Mask,
    Reference,
    Struct,
    Type,
    TypedValue,
    Union,
    Vector,
    known,
    mask_of_constant,
    place_of_constant,
    struct_of,
)
from cgt.compiler.ir import POINTER, WORD, Operand, Region

ITEMS = (INT, PAIR)  # the types of those that have places
HEADER_OFFSET = 32  # of the mask of a mutable set, in its header


def is_masked(value: TypedValue) -> bool:
    """Say whether a set is held as a mask at run time."""
    type_ = value.type
    if not (isinstance(type_, Reference) and type_.cls is set):
        return isinstance(type_, Mask)
    cell = type_.cell
    return not cell.needs(Need.ORDER) and cell.read() in ITEMS and not cell.needs(Need.ARRAY)


def item_type(value: TypedValue) -> Type | None:
    """Return INT or PAIR if a set has a mask, NEVER if it is always empty, and otherwise None."""
    if value.type.cls not in classes.SETS:
        return None
    type_ = widen(value.type)
    if isinstance(type_, Reference):
        item = type_.cell.read()
        return item if item is NEVER or is_masked(value) else None
    assert isinstance(type_, Mask | Vector)
    return type_.item if isinstance(type_, Mask) or type_.item is NEVER else None


def shared_item_type(one: TypedValue, other: TypedValue) -> Type | None:
    """Return the `item_type` of two sets whose masks can be combined, and otherwise None."""
    first, second = item_type(one), item_type(other)
    if first is NEVER or second is NEVER:
        return second if first is NEVER else first
    return first if first == second else None


def bits_of(state: State, value: TypedValue) -> Operand:
    """Return the mask of a set that has an `item_type`."""
    if item_type(value) is NEVER:
        return ir.constant(state.mask_kind, 0)
    if value.is_known:
        return ir.constant(state.mask_kind, mask_of_constant(value.constant, state.mask_bits))
    if isinstance(value.type, Mask):
        return value.registers[1]
    state.sets.note_inspection(value)
    return load(state, value)


def load(state: State, target: TypedValue) -> Operand:
    return state.code.load(state.mask_kind, target.registers[0], HEADER_OFFSET, Region.HEADER)


def store(state: State, target: TypedValue, mask: Operand) -> None:
    state.code.store(mask, target.registers[0], HEADER_OFFSET, Region.HEADER)


def no_items(state: State) -> Operand:
    """Make the pointer of a set whose order is not needed: a register by which to trace it."""
    return state.code.compute("offset", POINTER, ir.constant(POINTER, 0), ir.word(0))


def require_bits(state: State, count: int) -> None:
    if count > state.mask_bits:
        raise MaskTooNarrow


def count(state: State, mask: Operand) -> Operand:
    return state.code.resize(state.code.compute("math", mask.kind, mask, detail="ctpop"), WORD)


def combine(state: State, operation: str, left: Operand, right: Operand) -> Operand:
    """Apply "or", "and", "xor" or "sub", which is the difference of two sets."""
    if operation == "sub":
        return state.code.binary("and", left, state.code.binary("xor", right, -1))
    return state.code.binary(operation, left, right)


def bit_at(state: State, place: Operand, kind: ir.MachineType) -> Operand:
    return state.code.binary("shl", ir.constant(kind, 1), state.code.resize(place, kind, False))


# Items and their places


def coordinates(item: Type, key: TypedValue) -> list[TypedValue] | None:
    """Return a key's one or two ints, if it has the shape of a set's items."""
    if item is INT:
        return [key] if _is_int(key) else None
    is_plain_tuple = issubclass(key.cls, tuple) and all(
        classes.has_method_of(key.cls, name, tuple) for name in ("__eq__", "__hash__")
    )
    if not is_plain_tuple:
        return None
    if key.is_known:
        fields = list(map(known, key.constant))
    else:
        fields = key.pieces() if isinstance(key.type, Struct) else []
    return fields if len(fields) == 2 and all(map(_is_int, fields)) else None


def _is_int(value: TypedValue) -> bool:
    return not isinstance(value.type, Union) and numbers.is_integer(value)


def _side(bits: int, dimensions: int) -> int:
    return bits if dimensions == 1 else math.isqrt(bits)


def _are_within(state: State, fields: list[TypedValue], bits: int) -> Operand:
    fits, side = ir.TRUE, _side(bits, len(fields))
    for field in fields:
        is_below = state.code.compare("ult", numbers.as_integer(state, field), side)
        fits = state.code.both(fits, is_below)
    return fits


def _place_of(state: State, fields: list[TypedValue]) -> Operand:
    code = state.code
    place = ir.word(0)
    side = _side(state.mask_bits, len(fields))
    for field in fields:
        digit = code.resize(numbers.as_integer(state, field), WORD)
        place = code.binary("add", code.binary("mul", place, side), digit)
    return place


def bit_of_key(state: State, fields: list[TypedValue]) -> Operand:
    """Return the bit for some `coordinates`, or 0 if they have no place in a mask."""
    code, fits = state.code, _are_within(state, fields, state.mask_bits)
    place = code.select(fits, _place_of(state, fields), ir.word(0))
    none = ir.constant(state.mask_kind, 0)
    return code.select(fits, bit_at(state, place, state.mask_kind), none)


def prepare_to_add(state: State, target: TypedValue, item: TypedValue) -> None:
    """Make a mutable set an array if this item may have no place, and a trap is not wanted."""
    assert isinstance(target.type, Reference)
    if not item.is_known:
        if not state.assumes_small_items:
            target.type.cell.require(Need.ARRAY)
    elif place_of_constant(item.constant, WIDEST_MASK) is not None:
        mask_of_constant([item.constant], state.mask_bits)  # which widens the masks if need be
    else:
        target.type.cell.require(Need.ARRAY)


def bit_of_item(state: State, item: TypedValue) -> Operand:
    """Return the bit for an item that is being added to a set. Trap if it has no place."""
    fields = coordinates(widen(item.type), item)
    assert fields
    state.guard(_are_within(state, fields, WIDEST_MASK), ir.NO_PLACE)
    state.guard(_are_within(state, fields, state.mask_bits), ir.MASK_OVERFLOW)
    return bit_at(state, _place_of(state, fields), state.mask_kind)


def _item_at(state: State, item: Type, place: Operand) -> TypedValue:
    if item is INT:
        return state.integer(place)
    side = ir.word(_side(state.mask_bits, 2))
    row, column = (state.code.binary(each, place, side) for each in ("udiv", "urem"))
    return struct_of(tuple, [state.integer(row), state.integer(column)])


def each_item(
    state: State,
    item: Type,
    mask: Operand,
    body: Callable[[Operand, TypedValue], None],
    assigned: Sequence[VariableKey] = (),
) -> None:
    """Emit a loop that runs `body` on the index and the value of each item, in rising order."""
    code, end = state.code, state.label()

    def step(index: Operand, rest: Operand) -> list[Operand]:
        state.leave_if(code.compare("eq", rest, 0), end)
        place = code.resize(code.compute("math", rest.kind, rest, ir.TRUE, detail="cttz"), WORD)
        body(index, _item_at(state, item, place))
        others = code.binary("and", rest, code.binary("sub", rest, 1))
        return [code.compute("step", WORD, index, ir.word(1)), others]

    state.loop(assigned, [ir.word(0), mask], step)
    state.land(end)
