"""Translate a loop over any iterable: by a counter, by unrolling, or by inlining a generator."""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from types import GeneratorType

from cgt.compiler import ir
from cgt.compiler.front import (
    Obstacle,
    classes,
    containers,
    members,
    memory,
    numbers,
    outlines,
    set_loops,
)
from cgt.compiler.front.classes import MISSING
from cgt.compiler.front.folding import fold
from cgt.compiler.front.frames import Consumer
from cgt.compiler.front.functions import inline
from cgt.compiler.front.lattice import join_all, widen
from cgt.compiler.front.state import Arguments, PendingGenerator, State
from cgt.compiler.front.types import CHAR, INT, Reference, TypedValue, Union, known
from cgt.compiler.ir import WORD, Operand
from cgt.compiler.library import ranges

FEW_FIELDS, MOST_UNROLLED = 3, 8


def iterate(state: State, iterable: TypedValue, consumer: Consumer) -> None:
    """Emit a loop that runs the consumer on each item."""
    state.split(iterable, lambda each: _iterate(state, each, consumer))


def _iterate(state: State, iterable: TypedValue, consumer: Consumer) -> None:
    if isinstance(iterable.type.cls, PendingGenerator):
        _over_pending_generator(state, iterable, consumer)
    elif iterable.type.cls is GeneratorType and not iterable.is_known:
        _over_generator(state, iterable, consumer)
    elif iterable.cls is range:
        _over_range(state, iterable, consumer)
    elif fields := _worth_unrolling(iterable):
        for field in fields:
            consumer.take(field)
    elif iterable.cls in classes.SETS:
        set_loops.over_set(state, iterable, consumer)
    elif isinstance(iterable.type, Reference) and iterable.cls is list:
        _over_list(state, iterable, consumer)
    elif isinstance(iterable.type, Reference):
        _over_mutable(state, iterable, consumer)
    elif memory.has_items(iterable):
        _over_fixed(state, iterable, consumer)
    else:
        _over_object(state, iterable, consumer)


def _over_pending_generator(state: State, generator: TypedValue, consumer: Consumer) -> None:
    state.consume(generator.type.cls)
    frame = state.frame

    def take(item: TypedValue) -> None:
        inner, state.frame = state.frame, frame
        try:
            consumer.take(item)
        finally:
            state.frame = inner

    function, *parameters = generator.pieces()
    inline(state, function, parameters, Consumer(take, consumer.assigns))


def _repeat(state: State, consumer: Consumer, item_at: Callable[[Operand], TypedValue]) -> None:
    def step(index: Operand) -> list[Operand]:
        consumer.take(item_at(index))
        return [state.code.compute("step", WORD, index, ir.word(1))]

    state.loop(consumer.assigns, [ir.word(0)], step)


def _over_generator(state: State, generator: TypedValue, consumer: Consumer) -> None:
    end = state.label()

    def following(_: Operand) -> TypedValue:
        state.leave_if(state.code.negate(outlines.resume(state, generator)), end)
        return outlines.yielded(state, generator)

    _repeat(state, consumer, following)
    state.land(end)


def _is_written_here(state: State) -> bool:
    """Say whether the current loop is `for ... in range(...)`, not over a range passed in."""
    return isinstance(getattr(state.frame.node, "iter", None), ast.Call)


def _over_range(state: State, numbered: TypedValue, consumer: Consumer) -> None:
    code = state.code
    start, stop, step = (
        numbers.as_integer(state, each) for each in members.fields_of(state, numbered)
    )
    if step.value == 1:
        length = state.word(numbers.checked(state, "sub", stop, start))
    else:
        length = state.word(numbers.as_integer(state, state.call(ranges.length, numbered)))
    if state.takes_fuel(length, is_bounded=_is_written_here(state)):
        code.do("spend", code.select(code.compare("slt", length, 0), ir.word(0), length))

    def body(index: Operand) -> None:
        distance = code.binary("mul", code.resize(index, state.int_kind), step)
        consumer.take(TypedValue(INT, (code.binary("add", start, distance),)))

    state.count(length, body, consumer.assigns)


def _worth_unrolling(iterable: TypedValue) -> list[TypedValue]:
    """Return the items if the loop should be unrolled: they are few, or of mixed types."""
    if iterable.type is CHAR:
        return [iterable]
    if memory.is_tuple_struct(iterable):
        fields = iterable.pieces()
        if len(fields) <= FEW_FIELDS:
            return fields
    elif iterable.is_known and iterable.cls in (tuple, list):
        fields = list(map(known, iterable.constant[: MOST_UNROLLED + 1]))
    else:
        return []
    if len(fields) > MOST_UNROLLED:
        return []
    item = join_all(widen(field.type) for field in fields)
    is_mixed = any(isinstance(part, Union) for part in item.walk())
    return fields if is_mixed or len(fields) == 1 else []


def _key_or_item(container: TypedValue, item: TypedValue) -> TypedValue:
    return item.pieces()[0] if container.cls in classes.DICTS else item


def _over_fixed(state: State, container: TypedValue, consumer: Consumer) -> None:
    length = memory.length_of(state, container)
    state.spend(length)

    def body(index: Operand) -> None:
        consumer.take(_key_or_item(container, memory.item_at(state, container, index)))

    state.count(length, body, consumer.assigns)


def _over_mutable(state: State, container: TypedValue, consumer: Consumer) -> None:
    end, at_first = state.label(), containers.stamp_of(state, container)
    state.spend(memory.length_of(state, container))

    def following(index: Operand) -> TypedValue:
        length, stamp = memory.length_of(state, container), containers.stamp_of(state, container)
        state.guard(state.code.compare("eq", stamp, at_first), ir.RAISED)
        state.leave_if(state.code.compare("sge", index, length), end)
        return _key_or_item(container, memory.item_at(state, container, index))

    _repeat(state, consumer, following)
    state.land(end)


def _over_list(state: State, container: TypedValue, consumer: Consumer) -> None:
    def following(index: Operand) -> TypedValue:
        items = memory.unordered_items(state, container)
        state.leave_if(state.code.compare("sge", index, items.length), end)
        return memory.load(state, items.type, memory.address(state, items, index))

    state.spend(memory.length_of(state, container))
    with set_loops.watched(state, consumer, partial(state.sets.require_order, container)):
        end = state.label()
        _repeat(state, consumer, following)
        state.land(end)


def _over_object(state: State, iterable: TypedValue, consumer: Consumer) -> None:
    name = iterable.cls.__name__
    if issubclass(iterable.cls, Iterator):
        raise Obstacle(f"an iterator that is no generator, as this {name} is, does not compile")
    if iterable.is_known and (listed := fold(state, known(tuple), Arguments([iterable]))):
        iterate(state, listed, consumer)
    elif (method := members.special(iterable, "__iter__")) is not MISSING:
        iterate(state, state.call(method, iterable), consumer)
    elif members.special(iterable, "__getitem__") is not MISSING:
        raise Obstacle(f"a loop over a {name} compiles only if that has `__iter__`")
    else:
        state.trap_on_error(f"a {name} is not iterable")


def as_sequence(state: State, iterable: TypedValue) -> TypedValue:
    """Return an iterable that can be indexed as it is, and convert any other to a tuple."""

    def listed(value: TypedValue) -> TypedValue:
        is_flat = memory.has_items(value) and value.cls not in classes.DICTS
        if value.cls in classes.SETS:
            state.sets.require_order(value)
        return value if is_flat else state.call(tuple, value)

    return state.split(iterable, listed)


def fixed_items(state: State, sequence: TypedValue) -> list[TypedValue] | None:
    """List the items of a sequence if its length is a constant, and otherwise return None."""
    if sequence.is_known:
        return list(map(known, sequence.constant))
    length = memory.length_of(state, sequence).value
    if length is None:
        return None
    return [memory.item_at(state, sequence, ir.word(index)) for index in range(length)]
