"""The intrinsics that make, read, search and change containers."""

from collections import deque

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, classes, comparisons, containers, masks, memory, numbers
from cgt.compiler.front.inference import Need
from cgt.compiler.front.intrinsics.masks import index_in_mask
from cgt.compiler.front.intrinsics.registry import as_word, emits
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.state import State
from cgt.compiler.front.types import CHAR, INT, NEVER, NONE, Mask, Reference, TypedValue, known
from cgt.compiler.ir import WORD, Operand
from cgt.compiler.library import intrinsics as own
from cgt.compiler.library import lookups, ordered_sets
from cgt.compiler.library.lookups import ABSENT, ConstantIndex


def _items(state: State, container: TypedValue) -> TypedValue:
    if not memory.has_items(container):
        state.trap_on_error(f"a {container.cls.__name__} is no sequence")
    return container


@emits(own.size, splits=1)
def _size(state: State, container: TypedValue) -> TypedValue:
    return state.integer(memory.length_of(state, _items(state, container)))


@emits(own.at, splits=1)
def _at(state: State, container: TypedValue, index: TypedValue) -> TypedValue:
    if container.is_known and index.is_known and memory.has_items(container):
        items = classes.items_of(container.constant)
        if 0 <= index.constant < len(items):
            return known(items[index.constant])
    return memory.item_at(state, _items(state, container), as_word(state, index))


@emits(own.put, splits=1)
def _put(state: State, container: TypedValue, index: TypedValue, value: TypedValue) -> None:
    containers.put(state, container, as_word(state, index), value)


@emits(own.push, splits=1)
def _push(state: State, container: TypedValue, value: TypedValue) -> None:
    containers.push(state, container, value)


@emits(own.push_all, splits=2)
def _push_all(state: State, container: TypedValue, sequence: TypedValue) -> None:
    if not isinstance(container.type, Reference):
        containers.refuse_change(state, container)
    for piece in containers.pieces_of(state, _items(state, sequence)):
        if isinstance(piece, TypedValue):
            containers.push(state, container, piece)
        else:
            containers.push_all(state, container, piece)


@emits(own.shorten, splits=1)
def _shorten(state: State, container: TypedValue, length: TypedValue) -> None:
    containers.set_length(state, container, as_word(state, length))


@emits(own.drop_first, splits=1)
def _drop_first(state: State, container: TypedValue) -> None:
    containers.drop_first(state, container)


@emits(own.new)
def _new(state: State, cls: TypedValue, setting: TypedValue | None = None) -> TypedValue:
    if setting and setting.type.layout:
        raise Obstacle("a defaultdict compiles only if its factory is a constant")
    return containers.empty(state, cls.constant, setting.type if setting else None)


@emits(own.setting_of, splits=1)
def _setting_of(state: State, container: TypedValue) -> TypedValue:
    if container.is_known and container.cls is deque:
        return known(container.constant.maxlen)
    if not isinstance(container.type, Reference):
        state.trap(ir.INEXACT)  # a constant's type does not say
    return TypedValue(container.type.setting) if container.type.setting else NONE


@emits(own.copied, splits=2)
def _copied(state: State, container: TypedValue, cls: TypedValue) -> TypedValue:
    pieces = containers.pieces_of(state, _items(state, container))
    return containers.assembled(state, cls.constant, pieces)


@emits(own.freeze, splits=2)
def _freeze(state: State, container: TypedValue, cls: TypedValue) -> TypedValue:
    if cls.constant is container.cls:
        return container
    is_set = cls.constant in classes.SETS
    if is_set and isinstance(container.type, Reference) and masks.is_masked(container):
        pointer, cell = masks.no_items(state), container.type.cell
        state.sets.origins[pointer] = cell
        return TypedValue(Mask(frozenset, cell.read()), (pointer, masks.bits_of(state, container)))
    items = (memory.items_of if is_set else memory.listed)(state, _items(state, container))
    if cls.constant is str and items.type is not CHAR:
        if items.type is not NEVER:
            raise Obstacle("a string is made of what may be no characters")
        items = items._replace(type=CHAR)
    return memory.vector(cls.constant, items)


@emits(own.slice_view, splits=1)
def _slice_view(
    state: State, container: TypedValue, start: TypedValue, stop: TypedValue
) -> TypedValue:
    items, first = memory.listed(state, _items(state, container)), as_word(state, start)
    length = state.code.binary("sub", as_word(state, stop), first)
    part = memory.Items(items.type, memory.address(state, items, first), length)
    return memory.vector(str if container.cls is str else tuple, part)


@emits(own.admit_type, splits=1)
def _admit_type(state: State, container: TypedValue, item: TypedValue) -> None:
    if isinstance(container.type, Reference):
        container.type.cell.admit(state.stored_type(item.type))


@emits(own.index_of, splits=1)
def _index_of(state: State, container: TypedValue, key: TypedValue) -> TypedValue:
    return find(state, _items(state, container), key)


@emits(own.address_of, splits=1)
def _address_of(state: State, container: TypedValue) -> TypedValue:
    if not isinstance(container.type, Reference):
        state.trap(ir.INEXACT)
    container.type.cell.require(Need.ARENA)
    return state.integer(
        state.code.compute("cast", ir.WORD, *container.registers, detail="ptrtoint")
    )


# Searching: by an index in a constant, and item by item in any other container


def find(state: State, container: TypedValue, key: TypedValue) -> TypedValue:
    if masks.is_masked(container):
        return state.split(
            key,
            lambda each: index_in_mask(state, container, each) or _searched(state, container, each),
        )
    if _has_hash_table_for(state, container, key):
        return state.call(ordered_sets.index_by_hash, container, key)
    if not container.is_known:
        return _searched(state, container, key)
    indexes, constant = state.inference.indexes, container.constant
    if id(constant) not in indexes:
        indexes[id(constant)] = ConstantIndex(constant)
    return state.split(key, lambda each: _looked_up(state, container, indexes[id(constant)], each))


def _has_hash_table_for(state: State, container: TypedValue, key: TypedValue) -> bool:
    """Say whether an int is being looked up in an ordered set of ints, which has a hash table."""
    if container.cls not in classes.SETS or not state.sets.is_known_to_keep_order(container):
        return False
    return widen(key.type) is INT and memory.in_any_order(state, container).type.parts == (INT,)


def _searched(state: State, container: TypedValue, key: TypedValue) -> TypedValue:
    end, items = state.label(), memory.in_any_order(state, container)

    def look_at(index: Operand) -> None:
        item = memory.item_at(state, items, index)
        item = item.pieces()[0] if container.cls in classes.DICTS else item
        state.leave_if(comparisons.equal(state, item, key), end, state.integer(index))

    def look_at_all() -> TypedValue:
        state.count(memory.length_of(state, container), look_at)
        return known(ABSENT)

    state.attempt(end, look_at_all)
    return state.land(end)


def _looked_up(
    state: State, container: TypedValue, index: ConstantIndex, key: TypedValue
) -> TypedValue:
    code = state.code
    if index.by is int and numbers.is_integer(key):
        number = numbers.as_integer(state, key)
    elif index.by is str and widen(key.type) is CHAR:
        number = code.resize(state.convert(key, CHAR).registers[0], WORD)
    elif index.by is hash:
        return state.call(lookups.index_by_hash, container, known(index.slots), key)
    else:
        return _searched(state, container, key)
    # The last slot is ABSENT, and stands for every number that is out of range.
    offset, last = code.binary("sub", number, index.least), len(index.slots) - 1
    slot = code.select(code.compare("ult", offset, last), code.resize(offset, WORD), ir.word(last))
    return memory.item_at(state, known(index.slots), slot)
