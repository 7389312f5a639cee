"""Convert a value to a wider type of the lattice. Its Python value and class stay the same."""

from cgt.compiler import ir
from cgt.compiler.front import memory
from cgt.compiler.front.constants import materialise
from cgt.compiler.front.inference import Need
from cgt.compiler.front.lattice import family
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    NEVER,
    STR,
    TEMPLATE,
    Mask,
    Struct,
    Type,
    TypedValue,
    Union,
    Vector,
)
from cgt.compiler.library import formats


def convert(state: State, value: TypedValue, target: Type) -> TypedValue:
    source = value.type
    if source is target or source == target:
        return value
    if value.is_known:
        return materialise(state, value.constant, target)
    if isinstance(target, Union):
        return _to_union(state, value, target)
    if source.cls is TEMPLATE and target == STR:
        text = state.call(
            formats.f_string, TypedValue(Struct(tuple, source.parts), value.registers)
        )
        return convert(state, text, STR)
    if isinstance(target, Struct):
        fields = map(state.convert, value.pieces(), target.fields)
        return TypedValue(target, tuple([each for field in fields for each in field.registers]))
    if isinstance(target, Mask):  # then the source is a set that is always empty
        return TypedValue(target, (value.registers[0], ir.constant(state.mask_kind, 0)))
    assert isinstance(target, Vector), f"{source} is not within {target}"
    if isinstance(source, Mask):
        return convert(state, _as_vector(state, value), target)
    if not isinstance(source, Vector):
        values = value.pieces() if isinstance(source, Struct) else [value]
        items = memory.written(state, values, target.item)
        return TypedValue(target, (items.pointer, items.length))
    if source.item in (NEVER, target.item):
        return TypedValue(target, value.registers)
    items = memory.allocated(state, target.item, value.registers[1])
    memory.copy_into(state, items, ir.word(0), memory.items_of(state, value))
    return TypedValue(target, (items.pointer, items.length))


def _as_vector(state: State, mask: TypedValue) -> TypedValue:
    """List the items of a mask: in Python's order if the result's is needed, and else rising."""
    cell = state.inference.cell(state.site("vector"))
    if cell.needs(Need.ORDER):
        return memory.vector(mask.cls, memory.ordered_items(state, mask))
    items = memory.unordered_items(state, mask)
    state.sets.origins[items.pointer] = cell
    return memory.vector(mask.cls, items)


def _to_union(state: State, value: TypedValue, target: Union) -> TypedValue:
    members = {family(member): member for member in target.members}
    if isinstance(value.type, Union):
        tag, pieces = value.registers[0], value.pieces()
        if any(piece.type != members[family(piece.type)] for piece in pieces):
            end = state.label()
            for piece in pieces[:-1]:
                state.leave_if(state.has_member(value, piece.type), end, piece)
            state.arrive(end, pieces[-1])
            return state.land(end, target)
    else:
        tag = ir.constant(ir.SHORT, state.inference.tag(family(value.type)))
        pieces = [convert(state, value, members[family(value.type)])]
    held = {family(piece.type): piece.registers for piece in pieces}
    registers = [tag]
    for key, member in members.items():
        registers += held.get(key) or [ir.constant(kind, 0) for kind in state.kinds(member)]
    return TypedValue(target, tuple(registers))
