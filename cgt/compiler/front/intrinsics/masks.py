"""The intrinsics that work on sets as bit masks. Each declines a set that has no mask."""

from cgt.compiler import ir
from cgt.compiler.front import containers, masks
from cgt.compiler.front.intrinsics.registry import emits
from cgt.compiler.front.state import State
from cgt.compiler.front.types import NEVER, NONE, Reference, TypedValue, known
from cgt.compiler.ir import Operand
from cgt.compiler.library import intrinsics as own
from cgt.compiler.library.lookups import ABSENT


@emits(own.new_from_masks, splits=3)
def _new_from_masks(
    state: State, operation: TypedValue, left: TypedValue, right: TypedValue
) -> TypedValue:
    item = masks.shared_item_type(left, right)
    if item is None:
        return NONE
    operands = masks.bits_of(state, left), masks.bits_of(state, right)
    return containers.set_of_mask(state, item, masks.combine(state, operation.constant, *operands))


@emits(own.update_by_mask, splits=3)
def _update_by_mask(
    state: State, operation: TypedValue, target: TypedValue, other: TypedValue
) -> TypedValue:
    if not isinstance(target.type, Reference):
        containers.refuse_change(state, target)
    item = masks.shared_item_type(target, other)
    if item is None or item is NEVER:
        return known(item is NEVER)  # and nothing comes of two empty sets
    target.type.cell.admit(item)
    if not masks.is_masked(target):
        return known(False)
    operand = masks.bits_of(state, other)
    containers.note_change(state, target, item, is_addition=operation.constant == "or")
    mask = masks.combine(state, operation.constant, masks.load(state, target), operand)
    masks.store(state, target, mask)
    return known(True)


@emits(own.add_to_mask, splits=2)
def _add(state: State, target: TypedValue, item: TypedValue) -> TypedValue:
    if not isinstance(target.type, Reference):
        containers.refuse_change(state, target)
    target.type.cell.admit(state.stored_type(item.type))
    if target.type.cell.read() not in masks.ITEMS:
        return known(False)
    masks.prepare_to_add(state, target, item)
    if not masks.is_masked(target):
        return known(False)
    bit = masks.bit_of_item(state, item)
    containers.note_change(state, target, item.type, is_addition=True)
    masks.store(state, target, masks.combine(state, "or", masks.load(state, target), bit))
    return known(True)


@emits(own.discard_from_mask, splits=2)
def _discard(state: State, target: TypedValue, key: TypedValue) -> TypedValue:
    if not isinstance(target.type, Reference):
        containers.refuse_change(state, target)
    if masks.item_type(target) is NEVER:  # perhaps only so far, which must not make it an array
        state.call(own.require_hash, key)  # which traps if the key is unhashable
        return known(True)
    if not masks.is_masked(target) or (bit := _bit_of(state, target, key)) is None:
        return known(False)
    containers.note_change(state, target, NEVER)
    masks.store(state, target, masks.combine(state, "sub", masks.load(state, target), bit))
    return known(True)


def _bit_of(state: State, container: TypedValue, key: TypedValue) -> Operand | None:
    """Return a key's bit, which is 0 if it can be no item; or None if only a search can tell."""
    item = masks.item_type(container)
    assert item
    if key.cls in (type(None), str):
        return ir.constant(state.mask_kind, 0)
    fields = masks.coordinates(item, key)
    return masks.bit_of_key(state, fields) if fields else None


def index_in_mask(state: State, container: TypedValue, key: TypedValue) -> TypedValue | None:
    """Find a key's index among a mask's items, or return None if only a search can tell."""
    if (bit := _bit_of(state, container, key)) is None:
        return None
    code, mask = state.code, masks.bits_of(state, container)
    is_held = code.compare("ne", code.binary("and", mask, bit), 0)
    index = masks.count(state, code.binary("and", mask, code.binary("sub", bit, 1)))
    return state.integer(code.select(is_held, index, ir.word(ABSENT)))
