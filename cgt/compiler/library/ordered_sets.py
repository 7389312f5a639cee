"""Sets that keep their items in Python's order, for rules that can see it.

That order follows from the items' hashes and from each step by which the set was made. So every
function here takes the same steps as its namesake in CPython's `Objects/setobject.c`.
"""

from collections.abc import Collection, Iterable
from typing import Any

from cgt.compiler.library import hash_tables, unordered_sets
from cgt.compiler.library.hash_tables import FILL, FINGER, LEAST_SLOTS, MASK, VERSION
from cgt.compiler.library.hashes import hash_of
from cgt.compiler.library.intrinsics import (
    admit_type,
    any_order,
    at,
    copied,
    dispatch,
    index_of,
    is_same_object,
    new,
    new_words,
    push,
    push_all,
    put,
    require_order,
    set_table,
    shorten,
    size,
    slice_view,
    spend_fuel,
    table_of,
    trap,
)
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import noinline
from cgt.compiler.library.protocols import Buffer, IntArray, T
from cgt.compiler.library.unordered_sets import SETS, find

LARGE = 50_000  # items, past which a table grows by less

# Tables


def _empty() -> set[T]:
    result = new(set)
    require_order(result)
    set_table(result, hash_tables.new_table(LEAST_SLOTS))
    return result


def _replace_table(target: Buffer[T], slots: int) -> IntArray:
    """Give a set an empty table, and return that."""
    old, table = table_of(target), hash_tables.new_table(slots)
    table[FINGER], table[VERSION] = old[FINGER], old[VERSION] + 1
    set_table(target, table)
    return table


def version_of(items: Collection[T]) -> int:
    """Return a number that rises with each change to a set."""
    return table_of(items)[VERSION]


def _arrange(items: Buffer[T], count: int, table: IntArray) -> None:
    """Insert a set's first `count` items into an empty table, and sort them by their slots."""
    listed = copied(slice_view(items, 0, count), tuple)
    ranks = _claim_slots(listed, table)
    for index in range(count):
        put(items, ranks[index], at(listed, index))


@noinline
def _claim_slots(listed: Collection[T], table: IntArray) -> IntArray:
    """Fill an empty table, and give the rank of each item's slot."""
    spend_fuel(size(listed) * table[MASK] >> 5)
    ranks = new_words(size(listed))
    for index in range(size(listed)):
        ranks[index] = hash_of(at(listed, index))
    hash_tables.claim_all(table, ranks, size(listed))
    return ranks


def _slots_beyond(count: int) -> int:
    return max(LEAST_SLOTS, 1 << count.bit_length())


def _slots_to_grow(count: int) -> int:
    return _slots_beyond(count * (2 if count > LARGE else 4))


@noinline
def _resize(target: Buffer[T], slots: int) -> None:
    _arrange(target, size(target), _replace_table(target, slots))


def _reserve(target: Buffer[T], more: int) -> None:
    if hash_tables.needs_resize(table_of(target), more):
        _resize(target, _slots_beyond((size(target) + more) * 2))


def _is_same(ones: Collection[T], others: Any) -> bool:
    """Say whether two operands are the same object, for which Python takes a short cut."""
    if is_same_object(ones, others) is not None:
        return bool(is_same_object(ones, others))
    if size(ones) > 1 and size(ones) == size(others) and unordered_sets.is_within(ones, others):
        trap()
    return False


# Single items


def index_by_hash(items: Collection[T], key: object) -> int:
    """Find an int in a set of ints. Its first slot nearly always settles it."""
    table = table_of(items)
    slot = hash_of(key) & table[MASK]
    if not hash_tables.is_used(table, slot):
        return ABSENT
    index = hash_tables.rank(table, slot)
    if index < size(items) and at(items, index) == key:
        return index
    return index_of(any_order(items), key)


@noinline
def _insert(target: Buffer[T], item: T) -> None:
    """Add an item that the set does not hold."""
    table = table_of(target)
    index = hash_tables.rank(table, hash_tables.claim(table, hash_of(item)))
    hole = size(target)
    spend_fuel(hole >> 2)
    push(target, item)
    while hole > index:
        put(target, hole, at(target, hole - 1))
        hole -= 1
    put(target, hole, item)
    if hash_tables.needs_resize(table, 0):
        _resize(target, _slots_to_grow(size(target)))


def add(target: Buffer[T], item: T) -> None:
    admit_type(target, item)
    if find(target, item) == ABSENT:
        _insert(target, item)


def remove(target: Buffer[T], index: int) -> int:
    """Remove the item at an index, and return its slot."""
    spend_fuel(size(target) >> 2)
    later = slice_view(target, index + 1, size(target))
    shorten(target, index)
    push_all(target, later)
    return hash_tables.vacate(table_of(target), index)


def pop(target: Buffer[T]) -> T:
    table = table_of(target)
    index = hash_tables.rank(table, table[FINGER] & table[MASK])
    if index == size(target):
        index = 0
    item = at(target, index)
    table[FINGER] = remove(target, index) + 1
    return item


# Changes in place


def clear(target: Buffer[T]) -> None:
    shorten(target, 0)
    _replace_table(target, LEAST_SLOTS)


def refill(target: Buffer[T], source: Collection[T]) -> None:
    """Take over the items and the table of another set."""
    shorten(target, 0)
    push_all(target, source)
    hash_tables.copy_slots(_replace_table(target, table_of(source)[MASK] + 1), table_of(source))


def update(target: Buffer[T], items: Iterable[T]) -> None:
    dispatch(_update, items, target)


def _update(items: Iterable[T], target: Buffer[T]) -> None:
    if isinstance(items, SETS):
        if size(items) and not is_same_object(target, items):
            _merge(target, items)
        return
    if type(items) is dict:
        _reserve(target, size(items))
    for item in items:
        add(target, item)


@noinline
def _merge(target: Buffer[T], source: Collection[T]) -> None:
    _reserve(target, size(source))
    table = table_of(target)
    if table[FILL]:
        for index in range(size(source)):
            if index_of(target, at(source, index)) == ABSENT:
                _insert(target, at(source, index))
        return
    push_all(target, source)
    table[VERSION] += 1
    if table_of(source)[MASK] == table[MASK] and table_of(source)[FILL] == size(source):
        hash_tables.copy_slots(table, table_of(source))
    else:
        _arrange(target, size(target), table)


def difference_update(target: Buffer[T], items: Iterable[T]) -> None:
    dispatch(_difference_update, items, target)


def _difference_update(items: Iterable[T], target: Buffer[T]) -> None:
    if is_same_object(target, items):
        clear(target)
        return
    for item in any_order(items) if isinstance(items, SETS) else items:
        index = find(target, item)
        if index != ABSENT:
            remove(target, index)
    table = table_of(target)
    if table[FILL] - size(target) > table[MASK] // 4:
        _resize(target, _slots_to_grow(size(target)))


def symmetric_difference_update(target: Buffer[T], items: Iterable[T]) -> None:
    dispatch(_symmetric_difference_update, items, target)


def _symmetric_difference_update(items: Iterable[T], target: Buffer[T]) -> None:
    if is_same_object(target, items):
        clear(target)
        return
    for item in items if isinstance(items, SETS) or type(items) is dict else new_set(items):
        admit_type(target, item)
        index = index_of(target, item)
        if index == ABSENT:
            _insert(target, item)
        else:
            remove(target, index)


# New sets


def new_set(items: Iterable[T]) -> set[T]:
    result: set[T] = _empty()
    update(result, items)
    return result


def from_distinct(listed: Collection[T]) -> set[T]:
    """Make a set as if by adding one item after another, of which no two are equal."""
    items = copied(listed, set)
    require_order(items)
    slots = LEAST_SLOTS
    while True:
        table, count = hash_tables.new_table(slots), hash_tables.resize_threshold(slots)
        is_last = size(items) < count
        slots = _slots_to_grow(count)
        # If no two items can collide in the next table, their order in this one does not matter.
        if is_last or not _are_below(items, slots):
            _arrange(items, min(count, size(items)), table)
        if is_last:
            set_table(items, table)
            return items


def _are_below(items: Collection[object], limit: int) -> bool:
    """Say whether a set holds only ints in `range(limit)`, each of which is its own slot."""
    for index in range(size(items)):
        item = at(items, index)
        if type(item) is not int or not 0 <= item < limit:
            return False
    return True


def union(ones: Collection[T], others: tuple[Iterable[T], ...]) -> set[T]:
    result = new_set(ones)
    for items in others:
        if not _is_same(ones, items):
            update(result, items)
    return result


def intersection(ones: Collection[T], items: Iterable[T]) -> set[T]:
    return dispatch(_intersection, items, ones)


def _intersection(items: Iterable[T], ones: Collection[T]) -> set[T]:
    if not isinstance(items, SETS):
        return new_set(unordered_sets.among(items, ones))
    if _is_same(ones, items):
        return new_set(ones)
    return _kept(ones, items, True) if size(items) > size(ones) else _kept(items, ones, True)


def _kept(items: Collection[T], others: Collection[T], if_among: bool) -> set[T]:
    """Make a set of the items that are among the others, or of those that are not."""
    result: set[T] = _empty()
    spend_fuel(size(items) * size(others) >> 2)
    for index in range(size(items)):
        if (index_of(others, at(items, index)) != ABSENT) == if_among:
            _insert(result, at(items, index))
    return result


def difference(ones: Collection[T], items: Iterable[T]) -> set[T]:
    return dispatch(_difference, items, ones)


def _difference(items: Any, ones: Collection[T]) -> set[T]:
    is_searched = isinstance(items, SETS) or type(items) is dict
    if is_searched and size(ones) >> 2 <= size(items):
        return _kept(ones, items, False)
    result = new_set(ones)
    difference_update(result, items)
    return result


def symmetric_difference(ones: Collection[T], items: Iterable[T]) -> set[T]:
    result = new_set(items)
    symmetric_difference_update(result, ones)
    return result
