"""Emit IR that makes containers, and that changes mutable ones. `memory.py` has their layout."""

from collections import deque
from collections.abc import Sequence
from typing import NoReturn

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, Unreachable, classes, masks, memory
from cgt.compiler.front.inference import Fallback, Need
from cgt.compiler.front.lattice import join_all, widen
from cgt.compiler.front.memory import CAPACITY, COUNT, DATA, HEADER, HEADER_BYTES, TABLE, Items
from cgt.compiler.front.state import State
from cgt.compiler.front.types import CHAR, NEVER, Array, Reference, Type, TypedValue
from cgt.compiler.ir import POINTER, WORD, Operand, Region
from cgt.runtime import recipes

REMOVALS = TABLE  # a dict or a deque counts them in the word where a set has its table
COUNTING_REMOVALS = frozenset({deque, *classes.DICTS})
FIRST_CAPACITY = 256


def assembled(state: State, cls: type, pieces: Sequence[TypedValue | Items]) -> TypedValue:
    """Make a container by concatenating single values and arrays of items, in one allocation."""
    code = state.code
    types = [
        each.type if isinstance(each, Items) else state.stored_type(each.type) for each in pieces
    ]
    type_ = join_all(types)
    if cls in classes.MUTABLE:
        container = new_header(state, cls)
        type_ = admitted(state, container, type_)
    lengths = [each.length if isinstance(each, Items) else ir.word(1) for each in pieces]
    starts = [ir.word(0)]
    for length in lengths:
        starts.append(code.binary("add", starts[-1], length))
    room = code.binary("add", memory.bytes_for(state, type_, starts[-1]), ir.SLACK)
    items = Items(type_, code.allocate(room), starts[-1])
    for piece, start in zip(pieces, starts, strict=False):
        if isinstance(piece, Items):
            memory.copy_into(state, items, start, piece)
        else:
            memory.store(state, state.convert(piece, type_), memory.address(state, items, start))
    if cls not in classes.MUTABLE:
        return memory.vector(cls, items._replace(type=CHAR) if cls is str else items)
    fill_header(state, container, items.pointer, items.length, room)
    return container


def pieces_of(state: State, sequence: TypedValue) -> list[TypedValue | Items]:
    """Return a sequence's contents in the form that `assembled` takes, without copying them."""
    if sequence.type is CHAR or (sequence.is_known and widen(sequence.type) is CHAR):
        return [sequence]
    if memory.is_tuple_struct(sequence):
        return [*sequence.pieces()]
    return [memory.listed(state, sequence)]


# Mutable containers


def new_header(state: State, cls: type, setting: Type | None = None) -> TypedValue:
    cell = state.inference.cell(state.site(cls))
    operation = "allocate" if cell.needs(Need.ARENA) else "local"
    size = HEADER_BYTES + (ir.bytes_of(state.mask_kind) if cls is set else 0)
    header = state.code.compute(operation, POINTER, ir.word(size))
    for loop in state.sets.loops:
        loop.made.add(header)
    if cls in COUNTING_REMOVALS:
        state.code.store(ir.word(0), header, REMOVALS, HEADER)
    return TypedValue(Reference(cls, cell, setting), (header,))


def fill_header(state: State, container: TypedValue, *words: Operand) -> None:
    for at, content in zip((DATA, COUNT, CAPACITY), words, strict=True):
        state.code.store(content, container.registers[0], at, HEADER)


def empty(state: State, cls: type, setting: Type | None = None) -> TypedValue:
    container, room = new_header(state, cls, setting), ir.word(FIRST_CAPACITY)
    assert isinstance(container.type, Reference)
    if cls is set:
        masks.store(state, container, ir.constant(state.mask_kind, 0))
    # Until its items are known, a set is made ready for either form, which may save a pass.
    if container.type.cell.is_blank or not masks.is_masked(container):
        fill_header(state, container, state.code.allocate(room), ir.word(0), room)
    return container


def set_of_mask(state: State, item: Type, mask: Operand) -> TypedValue:
    """Make a mutable set that has the items of a mask."""
    if item is NEVER:
        return empty(state, set)
    container = new_header(state, set)
    assert isinstance(container.type, Reference)
    container.type.cell.admit(item)
    if masks.is_masked(container):
        masks.store(state, container, mask)
        return container
    listed = assembled(state, set, [memory.items_of_mask(state, item, mask)])
    assert isinstance(listed.type, Reference)
    listed.type.cell.unite(container.type.cell)
    return listed


def admitted(state: State, container: TypedValue, type_: Type, is_addition: bool = False) -> Type:
    """Prepare to store a value of some type in a container, and return the widened item type."""
    if not isinstance(container.type, Reference):
        refuse_change(state, container)
    note_change(state, container, type_, is_addition and container.cls is list)
    if container.cls is set:
        container.type.cell.require(Need.ARRAY)
    container.type.cell.admit(type_)
    return container.type.cell.read()


def note_change(state: State, container: TypedValue, item: Type, is_addition: bool = False) -> None:
    state.sets.note_change(container, item, state.frame, state.variables, is_addition)


def refuse_change(state: State, container: TypedValue) -> NoReturn:
    """Handle a change to a constant: unfold the call that made it, or else raise an obstacle."""
    inference = state.inference
    if container.is_known:
        origin = inference.origins.get(id(container.constant))
        sites = [origin[0]] if origin else []
    else:
        sites = [site for cls, site in inference.handed_out if cls is container.cls]
    sites = [site for site in sites if not inference.uses_fallback(Fallback.UNFOLD, site)]
    for site in sites:
        inference.fall_back(Fallback.UNFOLD, site)
    if sites:
        raise Unreachable
    raise Obstacle(
        f"this changes a {container.cls.__name__} that outlasts the call. Change a copy of it",
        recipe=recipes.for_object(container.cls) or recipes.Recipe.ENGINE,
    )


def stamp_of(state: State, container: TypedValue) -> Operand:
    """Return a number that changes with the length, and at each removal from a dict or deque."""
    code, length = state.code, memory.length_of(state, container)
    if not isinstance(container.type, Reference) or container.cls not in COUNTING_REMOVALS:
        return length
    removals = code.load(WORD, container.registers[0], REMOVALS, HEADER)
    return code.binary("add", code.binary("shl", removals, 32), length)


def _count_removal(state: State, container: TypedValue) -> None:
    if container.cls in COUNTING_REMOVALS:
        code, header = state.code, container.registers[0]
        removals = code.binary("add", code.load(WORD, header, REMOVALS, HEADER), 1)
        code.store(removals, header, REMOVALS, HEADER)


def set_length(state: State, container: TypedValue, length: Operand) -> None:
    admitted(state, container, NEVER)
    if container.cls is list:
        state.sets.require_order(container)
    _count_removal(state, container)
    state.code.store(length, container.registers[0], COUNT, HEADER)


def make_room(state: State, container: TypedValue, type_: Type, more: Operand) -> Items:
    """Lengthen a container, and return the new part, which is still to be written."""
    code, header = state.code, container.registers[0]
    before = code.load(WORD, header, COUNT, HEADER)
    after = code.compute("step", WORD, before, more)
    needed = code.binary("add", memory.bytes_for(state, type_, after), ir.SLACK)
    moving, ready = code.new_block(), code.new_block()
    staying = code.new_block()
    fits = code.compare("sle", needed, code.load(WORD, header, CAPACITY, HEADER))
    code.do("branch", fits, detail=(staying, moving))
    code.block = staying
    code.jump(ready)

    code.block = moving
    room, used = code.binary("mul", needed, 2), memory.bytes_for(state, type_, before)
    moved = code.compute("move", POINTER, code.load(POINTER, header, DATA, HEADER), used, room)
    code.store(moved, header, DATA, HEADER)
    code.store(room, header, CAPACITY, HEADER)
    code.jump(ready)

    code.block = ready
    code.store(after, header, COUNT, HEADER)
    items = Items(type_, code.load(POINTER, header, DATA, HEADER), after)
    return Items(type_, memory.address(state, items, before), more)


def push(state: State, container: TypedValue, value: TypedValue) -> None:
    type_ = admitted(state, container, state.stored_type(value.type), is_addition=True)
    value = state.convert(value, type_)
    memory.store(state, value, make_room(state, container, type_, ir.word(1)).pointer)


def push_all(state: State, container: TypedValue, source: Items) -> None:
    type_ = admitted(state, container, source.type, is_addition=True)
    memory.copy_into(state, make_room(state, container, type_, source.length), ir.word(0), source)


def put(state: State, container: TypedValue, index: Operand, value: TypedValue) -> None:
    """Overwrite the item at an index, with no bounds check."""
    if isinstance(array := container.type, Array):
        number = state.code.resize(state.convert(value, array.item).registers[0], array.stored)
        state.code.store(number, memory.place_in(state, container, index), 0, Region.ARRAY)
        return
    value = state.convert(value, admitted(state, container, state.stored_type(value.type)))
    # A set's own functions move its items, and know whether it has an order.
    read = memory.unordered_items if container.cls is set else memory.ordered_items
    memory.store(state, value, memory.address(state, read(state, container), index))


def drop_first(state: State, container: TypedValue) -> None:
    code, size = state.code, memory.size_of(state, admitted(state, container, NEVER))
    _count_removal(state, container)
    items = memory.items_of(state, container)
    room = code.binary("sub", code.load(WORD, container.registers[0], CAPACITY, HEADER), size)
    length = code.binary("sub", items.length, 1)
    fill_header(state, container, code.offset(items.pointer, size), length, room)
