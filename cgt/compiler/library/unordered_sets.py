"""Sets whose order the rules cannot observe: bit masks where possible, and else unsorted arrays.

Each operation first tries the masks. Whether they apply is settled at compile time.
"""

from collections.abc import Collection, Iterable, Iterator

from cgt.compiler.library.intrinsics import (
    add_to_mask,
    any_order,
    at,
    copied,
    discard_from_mask,
    dispatch,
    holds_alike,
    index_of,
    index_of_key,
    is_same_object,
    may_hold,
    new,
    new_from_masks,
    push,
    push_all,
    put,
    require_hash,
    shorten,
    size,
    spend_fuel,
    update_by_mask,
)
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import recursive
from cgt.compiler.library.protocols import Buffer, T

SETS = (set, frozenset)

# Searches, which serve ordered sets too


def find(items: Collection[T], item: object) -> int:
    """Give the index of an item, or ABSENT."""
    require_hash(item)
    return index_of(items, item)


@recursive
def is_within(ones: Collection[T], others: Collection[T]) -> bool:
    if (beyond := new_from_masks("sub", ones, others)) is not None:
        return not size(beyond)
    listed = any_order(ones)
    for index in range(size(ones)):
        if index_of(others, at(listed, index)) == ABSENT:
            return False
    return True


def are_disjoint(ones: Collection[T], items: Iterable[T]) -> bool:
    if (common := new_from_masks("and", ones, items)) is not None:
        return not size(common)
    return all(find(ones, item) == ABSENT for item in items)


def among(items: Iterable[T], wanted: Collection[T]) -> Iterator[T]:
    """Yield the items that are in a set. Like Python, stop reading once all of it has been met."""
    met: list[int] = new(list)
    for item in items:
        index = find(wanted, item)
        if index != ABSENT and index not in met:
            push(met, index)
            yield item
            if size(met) == size(wanted):
                return


# Changes in place


def add(target: Buffer[T], item: T) -> None:
    if add_to_mask(target, item):
        return
    spend_fuel(size(target) >> 2)
    if find(target, item) == ABSENT:
        push(target, item)


def discard(target: Buffer[T], item: T) -> None:
    if not discard_from_mask(target, item):
        _remove(target, index_of_key(target, item))


def _remove(target: Buffer[T], index: int) -> None:
    if index != ABSENT:
        put(target, index, at(any_order(target), size(target) - 1))
        shorten(target, size(target) - 1)


def clear(target: Buffer[T]) -> None:
    if not update_by_mask("sub", target, target):
        shorten(target, 0)


def refill(target: Buffer[T], source: Collection[T]) -> None:
    clear(target)
    if not update_by_mask("or", target, source):
        push_all(target, any_order(source))


def update(target: Buffer[T], items: Iterable[T]) -> None:
    if not update_by_mask("or", target, items):
        for item in any_order(items) if isinstance(items, SETS) else items:
            add(target, item)


def fill(result: Buffer[T], items: Iterable[T]) -> None:
    """Update a set that the rules cannot see yet, so that the items may come in any order."""
    update(result, items)


def difference_update(target: Buffer[T], items: Iterable[T]) -> None:
    if update_by_mask("sub", target, items):
        return
    if isinstance(items, SETS) and is_same_object(target, items):
        clear(target)
        return
    for item in any_order(items) if isinstance(items, SETS) else items:
        if not discard_from_mask(target, item):
            spend_fuel(size(target) >> 2)
            _remove(target, find(target, item))


# New sets


def new_set(items: Iterable[T]) -> set[T]:
    return dispatch(_new_set, items)


def _new_set(items: Iterable[T]) -> set[T]:
    if (masked := new_from_masks("or", items, items)) is not None:
        return masked
    if isinstance(items, SETS):
        return copied(any_order(items), set)
    result: set[T] = new(set)
    fill(result, items)
    return result


def union(ones: Collection[T], others: tuple[Iterable[T], ...]) -> set[T]:
    if size(others) == 1 and (masked := new_from_masks("or", ones, others[0])) is not None:
        return masked
    result = new_set(ones)
    for items in others:
        if update_by_mask("or", result, items):
            continue
        if size(others) == 1 and isinstance(items, SETS):  # whose items differ from one another
            spend_fuel(size(ones) * size(items) >> 2)
            for item in any_order(items):
                if index_of(ones, item) == ABSENT:
                    push(result, item)
        else:
            fill(result, items)
    return result


def intersection(ones: Collection[T], items: Iterable[T]) -> set[T]:
    if (masked := new_from_masks("and", ones, items)) is not None:
        return masked
    if not isinstance(items, SETS):
        return new_set(among(items, ones))
    # Of two equal items, such as 1 and 1.0, Python keeps the smaller set's, or the second.
    are_alike = holds_alike(ones, items) and not may_hold(any_order(ones)[:0], frozenset)
    if are_alike or size(ones) < size(items):
        return _kept(ones, items, True)
    return _kept(items, ones, True)


def difference(ones: Collection[T], items: Iterable[T]) -> set[T]:
    if (masked := new_from_masks("sub", ones, items)) is not None:
        return masked
    if isinstance(items, SETS):
        return _kept(ones, items, False)
    result = new_set(ones)
    difference_update(result, items)
    return result


def symmetric_difference(ones: Collection[T], items: Iterable[T]) -> set[T]:
    others = new_set(items)
    if (masked := new_from_masks("xor", ones, others)) is not None:
        return masked
    result = _kept(ones, others, False)
    push_all(result, any_order(_kept(others, ones, False)))
    return result


def _kept(items: Collection[T], others: Collection[T], if_among: bool) -> set[T]:
    """Make a set of the items that are among the others, or of those that are not."""
    listed = any_order(items)
    result, count = copied(listed, set), 0
    spend_fuel(size(items) * size(others) >> 2)
    for index in range(size(items)):
        if (index_of(others, at(listed, index)) != ABSENT) == if_among:
            put(result, count, at(listed, index))
            count += 1
    shorten(result, count)
    return result
