"""The primitives that make, read and change containers."""

from collections import deque

from cgt.compiler import ir
from cgt.compiler.front import (
    classes,
    memory,
    searching,
)
from cgt.compiler.front.primitives.registry import as_word, writes
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    CHAR,
    NEVER,
    NONE,
    Reference,
    Value,
    known,
)
from cgt.compiler.library import primitives as own


def _items(state: State, container: Value) -> Value:
    if not memory.has_items(container):
        state.mistake(f"a {container.cls.__name__} is no sequence")
    return container


@writes(own.size, splits=1)
def _size(state: State, container: Value) -> Value:
    return state.integer(memory.length_of(state, _items(state, container)))


@writes(own.at, splits=1)
def _at(state: State, container: Value, index: Value) -> Value:
    if container.is_known and index.is_known and memory.has_items(container):
        items = classes.items_of(container.constant)
        if 0 <= index.constant < len(items):
            return known(items[index.constant])
    return memory.item_at(state, _items(state, container), as_word(state, index))


@writes(own.put, splits=1)
def _put(state: State, container: Value, index: Value, value: Value) -> None:
    memory.put(state, container, as_word(state, index), value)


@writes(own.push, splits=1)
def _push(state: State, container: Value, value: Value) -> None:
    memory.push(state, container, value)


@writes(own.push_all, splits=2)
def _push_all(state: State, container: Value, sequence: Value) -> None:
    if not isinstance(container.type, Reference):
        memory.refuse_change(state, container)
    for piece in memory.pieces_of(state, _items(state, sequence)):
        if isinstance(piece, Value):
            memory.push(state, container, piece)
        else:
            memory.push_all(state, container, piece)


@writes(own.shorten, splits=1)
def _shorten(state: State, container: Value, length: Value) -> None:
    memory.set_length(state, container, as_word(state, length))


@writes(own.drop_first, splits=1)
def _drop_first(state: State, container: Value) -> None:
    memory.drop_first(state, container)


@writes(own.new)
def _new(state: State, cls: Value, setting: Value | None = None) -> Value:
    if setting and setting.type.layout:
        raise Obstacle("a defaultdict compiles only if its factory is a constant")
    return memory.empty(state, cls.constant, setting.type if setting else None)


@writes(own.setting_of, splits=1)
def _setting_of(state: State, container: Value) -> Value:
    if container.is_known and container.cls is deque:
        return known(container.constant.maxlen)
    if not isinstance(container.type, Reference):
        state.trap(ir.INEXACT)  # a constant's type does not say
    return Value(container.type.setting) if container.type.setting else NONE


@writes(own.copied, splits=2)
def _copied(state: State, container: Value, cls: Value) -> Value:
    return memory.assembled(state, cls.constant, memory.pieces_of(state, _items(state, container)))


@writes(own.frozen, splits=2)
def _frozen(state: State, container: Value, cls: Value) -> Value:
    if cls.constant is container.cls:
        return container
    is_set = cls.constant in classes.SETS
    items = (memory.items_of if is_set else memory.listed)(state, _items(state, container))
    if cls.constant is str and items.type is not CHAR:
        if items.type is not NEVER:
            raise Obstacle("a string is made of what may be no characters")
        items = items._replace(type=CHAR)
    return memory.vector(cls.constant, items)


@writes(own.section, splits=1)
def _section(state: State, container: Value, start: Value, stop: Value) -> Value:
    items, first = memory.listed(state, _items(state, container)), as_word(state, start)
    length = state.code.binary("sub", as_word(state, stop), first)
    part = memory.Items(items.type, memory.address(state, items, first), length)
    return memory.vector(str if container.cls is str else tuple, part)


@writes(own.expect, splits=1)
def _expect(state: State, container: Value, item: Value) -> None:
    if isinstance(container.type, Reference):
        container.type.cell.admit(state.lasting(item.type))


@writes(own.index_of, splits=1)
def _index_of(state: State, container: Value, key: Value) -> Value:
    return searching.index_of(state, _items(state, container), key)


@writes(own.address_of, splits=1)
def _address_of(state: State, container: Value) -> Value:
    if not isinstance(container.type, Reference):
        state.trap(ir.INEXACT)
    container.type.cell.escape()
    return state.integer(
        state.code.compute("cast", ir.WORD, *container.registers, detail="ptrtoint")
    )
