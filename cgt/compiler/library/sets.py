"""Sets and frozensets.

Each operation is written twice: in `ordered_sets.py` for a set whose order the rules can observe,
and in `unordered_sets.py` for any other. `front/set_order.py` decides which form each set takes.
"""

from collections.abc import Collection, Iterable
from typing import Any

from cgt.compiler.library import ordered_sets as ordered
from cgt.compiler.library import unordered_sets as unordered
from cgt.compiler.library.intrinsics import (
    build_set,
    freeze,
    index_of_key,
    keeps_order,
    require_order,
    size,
)
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import compile_time
from cgt.compiler.library.protocols import Buffer, T
from cgt.compiler.library.unordered_sets import SETS, find, is_within


def new_set(items: Iterable[T] = (), /) -> set[T]:
    return build_set(unordered.new_set, ordered.new_set, items)


def new_frozenset(items: Iterable[T] = (), /) -> frozenset[T]:
    return items if type(items) is frozenset else freeze(new_set(items), frozenset)


@compile_time
def displayed(*parts: tuple[bool, Any]) -> set[object]:
    """Build a set display of constants. Each part is a pair: whether it is starred, its value."""
    result: set[object] = set()
    for is_starred, part in parts:
        if is_starred:
            result.update(part)
        else:
            result.add(part)
    return result


def _intersection(ones: Collection[T], items: Iterable[T]) -> set[T]:
    return build_set(unordered.intersection, ordered.intersection, ones, items)


def _intersection_of_all(ones: Collection[T], others: tuple[Iterable[T], ...]) -> set[T]:
    if not size(others):
        return new_set(ones)
    result = _intersection(ones, others[0])
    for items in others[1:]:
        result = _intersection(result, items)
    return result


def _refill(target: Buffer[T], source: Collection[T]) -> None:
    (ordered.refill if keeps_order(target) else unordered.refill)(target, source)


class Frozenset:
    def __contains__(self: Collection[T], item: object) -> bool:
        return index_of_key(self, item) != ABSENT

    def copy(self: Collection[T]) -> Collection[T]:
        return self if type(self) is frozenset else new_set(self)

    def union(self: Collection[T], *others: Iterable[T]) -> Collection[T]:
        return freeze(build_set(unordered.union, ordered.union, self, others), type(self))

    def intersection(self: Collection[T], *others: Iterable[T]) -> Collection[T]:
        return freeze(_intersection_of_all(self, others), type(self))

    def difference(self: Collection[T], *others: Iterable[T]) -> Collection[T]:
        if not size(others):
            return freeze(new_set(self), type(self))
        result = build_set(unordered.difference, ordered.difference, self, others[0])
        Set.difference_update(result, *others[1:])
        return freeze(result, type(self))

    def symmetric_difference(self: Collection[T], other: Iterable[T], /) -> Collection[T]:
        result = build_set(
            unordered.symmetric_difference, ordered.symmetric_difference, self, other
        )
        return freeze(result, type(self))

    def issubset(self: Collection[T], other: Iterable[T], /) -> bool:
        return is_within(self, other if isinstance(other, SETS) else new_set(other))

    def issuperset(self: Collection[T], other: Iterable[T], /) -> bool:
        if isinstance(other, SETS):
            return is_within(other, self)
        return all(find(self, item) != ABSENT for item in other)

    def isdisjoint(self: Collection[T], other: Iterable[T], /) -> bool:
        return unordered.are_disjoint(self, other)

    def __or__(self: Any, other: object) -> object:
        if not isinstance(other, SETS):
            return NotImplemented
        return freeze(build_set(unordered.union, ordered.union, self, (other,)), type(self))

    def __and__(self: Any, other: object) -> object:
        if not isinstance(other, SETS):
            return NotImplemented
        return freeze(_intersection(self, other), type(self))

    def __sub__(self: Any, other: object) -> object:
        if not isinstance(other, SETS):
            return NotImplemented
        return freeze(build_set(unordered.difference, ordered.difference, self, other), type(self))

    def __xor__(self: Any, other: object) -> object:
        if not isinstance(other, SETS):
            return NotImplemented
        return Frozenset.symmetric_difference(self, other)

    def __eq__(self: Collection[T], other: object) -> bool:
        if not isinstance(other, SETS):
            return NotImplemented
        return size(self) == size(other) and is_within(self, other)

    def __le__(self: Collection[T], other: object) -> bool:
        return is_within(self, other) if isinstance(other, SETS) else NotImplemented

    def __lt__(self: Collection[T], other: object) -> bool:
        if not isinstance(other, SETS):
            return NotImplemented
        return size(self) < size(other) and is_within(self, other)

    def __ge__(self: Collection[T], other: object) -> bool:
        return Frozenset.__le__(other, self) if isinstance(other, SETS) else NotImplemented

    def __gt__(self: Collection[T], other: object) -> bool:
        return Frozenset.__lt__(other, self) if isinstance(other, SETS) else NotImplemented


class Set(Frozenset):
    def add(self: Buffer[T], item: T, /) -> None:
        (ordered.add if keeps_order(self) else unordered.add)(self, item)

    def discard(self: Buffer[T], item: T, /) -> None:
        if not keeps_order(self):
            unordered.discard(self, item)
        elif (index := index_of_key(self, item)) != ABSENT:
            ordered.remove(self, index)

    def remove(self: Buffer[T], item: T, /) -> None:
        before = size(self)
        Set.discard(self, item)
        if size(self) == before:
            raise KeyError

    def pop(self: Buffer[T]) -> T:
        require_order(self)
        if not size(self):
            raise KeyError
        return ordered.pop(self)

    def clear(self: Buffer[T]) -> None:
        (ordered.clear if keeps_order(self) else unordered.clear)(self)

    def update(self: Buffer[T], *others: Iterable[T]) -> None:
        for items in others:
            (ordered.update if keeps_order(self) else unordered.update)(self, items)

    def intersection_update(self: Buffer[T], *others: Iterable[T]) -> None:
        _refill(self, _intersection_of_all(self, others))

    def difference_update(self: Buffer[T], *others: Iterable[T]) -> None:
        for items in others:
            if keeps_order(self):
                ordered.difference_update(self, items)
            else:
                unordered.difference_update(self, items)

    def symmetric_difference_update(self: Buffer[T], other: Iterable[T], /) -> None:
        if keeps_order(self):
            ordered.symmetric_difference_update(self, other)
        else:
            unordered.refill(self, unordered.symmetric_difference(self, other))

    def __ior__(self: Buffer[T], other: object) -> Buffer[T]:
        if not isinstance(other, SETS):
            return NotImplemented
        Set.update(self, other)
        return self

    def __iand__(self: Buffer[T], other: object) -> Buffer[T]:
        if not isinstance(other, SETS):
            return NotImplemented
        _refill(self, _intersection(self, other))
        return self

    def __isub__(self: Buffer[T], other: object) -> Buffer[T]:
        if not isinstance(other, SETS):
            return NotImplemented
        Set.difference_update(self, other)
        return self

    def __ixor__(self: Buffer[T], other: object) -> Buffer[T]:
        if not isinstance(other, SETS):
            return NotImplemented
        Set.symmetric_difference_update(self, other)
        return self
