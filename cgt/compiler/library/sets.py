"""Sets and frozensets, as unsorted runs of items. Their order is not Python's."""

from collections.abc import Iterable
from typing import Any

from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import recursive
from cgt.compiler.library.primitives import (
    NOTHING,
    at,
    copied,
    expect,
    frozen,
    give_up,
    holds_alike,
    index_of,
    index_of_key,
    is_flat,
    new,
    push,
    put,
    shorten,
    size,
    spend,
)
from cgt.compiler.library.sequences import popped, refilled

SETS = (set, frozenset)


def new_set(items: Any = NOTHING, /) -> Any:
    if isinstance(items, SETS):
        return copied(items, set)
    result = new(set)
    if items is not NOTHING:
        _add_all(result, items)
    return result


def new_frozenset(items: Any = (), /) -> Any:
    if isinstance(items, frozenset):
        return items
    return frozen(new_set(items), frozenset)


def _add_all(target: Any, items: Iterable[Any]) -> None:
    for item in items:
        Set.add(target, item)


def _as_set(items: Any) -> Any:
    return items if isinstance(items, SETS) else new_set(items)


def _searchable(items: Any) -> Any:
    return items if is_flat(items) and not isinstance(items, str) else new_set(items)


def _kept(items: Any, others: Any, if_among: bool) -> Any:
    """A new set of the items that are among the others, or of those that are not."""
    result, count = copied(items, set), 0
    spend(size(items) * size(others) >> 2)
    for index in range(size(items)):
        if (index_of(others, at(items, index)) != ABSENT) == if_among:
            put(result, count, at(items, index))
            count += 1
    shorten(result, count)
    return result


def _shared(ones: Any, others: Any) -> Any:
    """Of two equal items, such as 1 and 1.0, Python keeps the smaller set's, or the second."""
    if holds_alike(ones, others) or size(ones) < size(others):
        return _kept(ones, others, True)
    return _kept(others, ones, True)


def _met(ones: Any, items: Iterable[Any]) -> Any:
    return new_set(item for item in items if item in ones)


def _joined(ones: Any, others: Any) -> Any:
    result = copied(ones, set)
    spend(size(ones) * size(others) >> 2)
    for index in range(size(others)):
        if index_of(ones, at(others, index)) == ABSENT:
            push(result, at(others, index))
    return result


@recursive
def _is_within(ones: Any, others: Any) -> bool:
    for index in range(size(ones)):
        if index_of(others, at(ones, index)) == ABSENT:
            return False
    return True


class Frozenset:
    def __contains__(self: Any, item: Any) -> bool:
        return index_of_key(self, item) != ABSENT

    def copy(self: Any) -> Any:
        return copied(self, type(self))

    def union(self: Any, *others: Iterable[Any]) -> Any:
        result = copied(self, set)
        for items in others:
            _add_all(result, items)
        return frozen(result, type(self))

    def intersection(self: Any, *others: Iterable[Any]) -> Any:
        result = copied(self, set)
        for items in others:
            result = _shared(result, items) if isinstance(items, SETS) else _met(result, items)
        return frozen(result, type(self))

    def difference(self: Any, *others: Iterable[Any]) -> Any:
        result = copied(self, set)
        for items in others:
            result = _kept(result, _searchable(items), False)
        return frozen(result, type(self))

    def symmetric_difference(self: Any, other: Iterable[Any], /) -> Any:
        others = _as_set(other)
        result = _joined(_kept(self, others, False), _kept(others, self, False))
        return frozen(result, type(self))

    def issubset(self: Any, other: Iterable[Any], /) -> bool:
        return _is_within(self, _searchable(other))

    def issuperset(self: Any, other: Iterable[Any], /) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self: Any, other: Iterable[Any], /) -> bool:
        return not any(item in self for item in other)

    def __or__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        return frozen(_joined(self, other), type(self))

    def __and__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        return frozen(_shared(self, other), type(self))

    def __sub__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        return frozen(_kept(self, other, False), type(self))

    def __xor__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        return Frozenset.symmetric_difference(self, other)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        return size(self) == size(other) and _is_within(self, other)

    def __le__(self: Any, other: Any) -> Any:
        return _is_within(self, other) if isinstance(other, SETS) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        return size(self) < size(other) and _is_within(self, other)

    def __ge__(self: Any, other: Any) -> Any:
        return Frozenset.__le__(other, self) if isinstance(other, SETS) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return Frozenset.__lt__(other, self) if isinstance(other, SETS) else NotImplemented


class Set(Frozenset):
    def add(self: Any, item: Any, /) -> None:
        if isinstance(item, set):
            give_up()
        expect(self, item)
        spend(size(self) >> 2)
        if index_of_key(self, item) == ABSENT:
            push(self, item)

    def discard(self: Any, item: Any, /) -> None:
        index = index_of_key(self, item)
        if index != ABSENT:
            put(self, index, at(self, size(self) - 1))
            shorten(self, size(self) - 1)

    def remove(self: Any, item: Any, /) -> None:
        before = size(self)
        Set.discard(self, item)
        if size(self) == before:
            raise KeyError

    def pop(self: Any) -> Any:
        return popped(self, KeyError)

    def clear(self: Any) -> None:
        shorten(self, 0)

    def update(self: Any, *others: Iterable[Any]) -> None:
        for items in others:
            _add_all(self, items)

    def intersection_update(self: Any, *others: Iterable[Any]) -> None:
        refilled(self, Frozenset.intersection(self, *others))

    def difference_update(self: Any, *others: Iterable[Any]) -> None:
        refilled(self, Frozenset.difference(self, *others))

    def symmetric_difference_update(self: Any, other: Iterable[Any], /) -> None:
        refilled(self, Frozenset.symmetric_difference(self, other))

    def __ior__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        _add_all(self, other)
        return self

    def __iand__(self: Any, other: Any) -> Any:
        return refilled(self, self & other) if isinstance(other, SETS) else NotImplemented

    def __isub__(self: Any, other: Any) -> Any:
        return refilled(self, self - other) if isinstance(other, SETS) else NotImplemented

    def __ixor__(self: Any, other: Any) -> Any:
        return refilled(self, self ^ other) if isinstance(other, SETS) else NotImplemented
