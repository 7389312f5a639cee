"""Translate a loop over a set: in any order until that proves to show, and then in Python's."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from cgt.compiler import ir
from cgt.compiler.front import Unreachable, masks, memory, numbers
from cgt.compiler.front.frames import Consumer
from cgt.compiler.front.inference import Need
from cgt.compiler.front.set_order import WatchedLoop
from cgt.compiler.front.state import State
from cgt.compiler.front.types import BOOL, Mask, Reference, Type, TypedValue, boolean, known
from cgt.compiler.ir import Operand
from cgt.compiler.library import intrinsics, ordered_sets

# Frozensets that are made by adding one item at a time, as a codec and `Pieces.cells` do


def unpacked_set(state: State, items: memory.Items) -> TypedValue:
    """Make the frozenset of some items, no two of which are equal."""
    cell = state.inference.cell(state.site("frozenset"))
    if cell.needs(Need.ORDER):
        return _in_python_order(state, items)
    # A register of its own, by which to trace it.
    pointer = state.code.compute("offset", ir.POINTER, items.pointer, ir.word(0))
    state.sets.origins[pointer] = cell
    state.sets.unpacked.add(pointer)
    return memory.vector(frozenset, items._replace(pointer=pointer))


def rising_set(state: State, item: Type, mask: Operand) -> TypedValue:
    """Make the frozenset of a mask's items, from the least."""
    cell = state.inference.cell(state.site("mask"))
    if cell.needs(Need.ORDER):
        pointer = _in_python_order(state, memory.items_of_mask(state, item, mask)).registers[0]
    else:
        pointer = masks.no_items(state)
        state.sets.origins[pointer] = cell
        state.sets.unpacked.add(pointer)
    return TypedValue(Mask(frozenset, item), (pointer, mask))


def _in_python_order(state: State, items: memory.Items) -> TypedValue:
    ordered = state.call(ordered_sets.from_distinct, memory.vector(tuple, items))
    return state.call(intrinsics.freeze, ordered, known(frozenset))


# Loops


def watched(
    state: State, consumer: Consumer, require_order: Callable[[], None]
) -> AbstractContextManager[WatchedLoop]:
    return state.sets.loop(require_order, state.frames, state.variables.keys() & consumer.assigns)


def over_set(state: State, items: TypedValue, consumer: Consumer) -> None:
    # If only this loop needs an unpacked set's order, that is worked out only when it is reached.
    if not state.loops and state.sets.unpacked.intersection(items.registers):
        if isinstance(items.type, Mask):
            items = rising_set(state, items.type.item, items.registers[1])
        else:
            items = unpacked_set(state, memory.items_of(state, items))
    cell = state.inference.cell(state.site("loop over a set"))

    def require_order() -> None:
        cell.require(Need.ORDER)
        state.sets.require_order(items)

    if cell.needs(Need.ORDER) or items.is_known or state.sets.is_known_to_keep_order(items):
        _in_order(state, items, consumer)
    else:
        with watched(state, consumer, require_order) as loop:
            found = _in_any_order(state, items, consumer, loop)
        for label, value in loop.returns.values():
            state.leave_if(found, label, value)


def _in_order(state: State, items: TypedValue, consumer: Consumer) -> None:
    state.sets.require_order(items)
    if isinstance(items.type, Reference):
        consumer = _unless_changed(state, items, consumer)
    _over_array(state, memory.ordered_items(state, items), consumer)


def _in_any_order(
    state: State, items: TypedValue, consumer: Consumer, loop: WatchedLoop
) -> Operand:
    """Emit the loop, and return a bit that says whether its body has met a `return`.

    The loop goes on past a `return`, since an item that Python would have met first may raise.
    """
    found = state.frame.number, f"found in loop {state.site('found')}"  # a hidden variable
    state.variables[found] = known(False)

    def take(item: TypedValue) -> None:
        loop.next_item = state.label()
        with suppress(Unreachable):
            consumer.take(item)
            state.arrive(loop.next_item, known(False))
        has_returned = state.land(loop.next_item)
        bits = [
            state.convert(each, BOOL).registers[0]
            for each in (state.variables[found], has_returned)
        ]
        state.variables[found] = boolean(state.code.binary("or", *bits))

    assigns = [*consumer.assigns, found]
    if masks.is_masked(items) and (item := masks.item_type(items)):
        mask = masks.bits_of(state, items)
        state.spend(masks.count(state, mask))
        masks.each_item(state, item, mask, lambda _, each: take(each), assigns)
    else:
        # The body does not change the set, since that would make it ordered.
        _over_array(state, memory.unordered_items(state, items), Consumer(take, assigns))
    return state.convert(state.variables.pop(found), BOOL).registers[0]


def _over_array(state: State, items: memory.Items, consumer: Consumer) -> None:
    def body(index: Operand) -> None:
        consumer.take(memory.load(state, items.type, memory.address(state, items, index)))

    state.spend(items.length)
    state.count(items.length, body, consumer.assigns)


def _unless_changed(state: State, items: TypedValue, consumer: Consumer) -> Consumer:
    """Leave a set that changes under its loop to Python, which raises if its size has changed."""

    def version() -> Operand:
        return numbers.as_integer(state, state.call(ordered_sets.version_of, items))

    at_first = version()

    def take(item: TypedValue) -> None:
        consumer.take(item)
        state.guard(state.code.compare("eq", version(), at_first), ir.INEXACT)

    return Consumer(take, consumer.assigns)
