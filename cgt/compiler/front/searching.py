"""Find an item, or a dict's key. What is made at run time is small, and is searched."""

from cgt.compiler import ir
from cgt.compiler.front import classes, comparisons, memory, numbers
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.state import State
from cgt.compiler.front.types import CHAR, INT, Value, known
from cgt.compiler.ir import WORD, Operand
from cgt.compiler.library import lookups, ordered_sets
from cgt.compiler.library.lookups import ABSENT, Directory


def index_of(state: State, container: Value, key: Value) -> Value:
    finder = state.sets.finders.get(container.registers[0]) if container.registers else None
    if finder and container.cls is frozenset and (index := finder(key)):
        return index
    if _has_hash_table_for(state, container, key):
        return state.call(ordered_sets.index_by_hash, container, key)
    if not container.is_known:
        return _searched(state, container, key)
    directories, constant = state.facts.directories, container.constant
    if id(constant) not in directories:
        directories[id(constant)] = Directory(constant)
    directory = directories[id(constant)]
    return state.split(key, lambda each: _looked_up(state, container, directory, each))


def _has_hash_table_for(state: State, container: Value, key: Value) -> bool:
    """Whether it is a set of ints that keeps its order, and the key is an int."""
    if container.cls not in classes.SETS or not state.sets.is_known_to_keep_order(container):
        return False
    return widen(key.type) is INT and memory.in_any_order(state, container).type.parts == (INT,)


def _searched(state: State, container: Value, key: Value) -> Value:
    end, items = state.label(), memory.in_any_order(state, container)

    def look_at(index: Operand) -> None:
        item = memory.item_at(state, items, index)
        item = item.pieces()[0] if container.cls in classes.DICTS else item
        state.leave_if(comparisons.equal(state, item, key), end, state.integer(index))

    def look_at_all() -> Value:
        state.count(memory.length_of(state, container), look_at)
        return known(ABSENT)

    state.attempt(end, look_at_all)
    return state.land(end)


def _looked_up(state: State, container: Value, directory: Directory, key: Value) -> Value:
    code = state.code
    if directory.by is int and numbers.is_whole(key):
        number = numbers.whole(state, key)
    elif directory.by is str and widen(key.type) is CHAR:
        number = code.resize(state.convert(key, CHAR).registers[0], WORD)
    elif directory.by is hash:
        return state.call(lookups.index_by_hash, container, known(directory.slots), key)
    else:
        return _searched(state, container, key)
    # The last slot is ABSENT, and stands for every number that is out of range.
    offset, last = code.binary("sub", number, directory.least), len(directory.slots) - 1
    slot = code.select(code.compare("ult", offset, last), code.resize(offset, WORD), ir.word(last))
    return memory.item_at(state, known(directory.slots), slot)
