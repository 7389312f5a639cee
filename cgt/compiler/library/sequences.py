"""Tuples, lists and deques, with sorting, and the lookups of NumPy arrays and enums."""

import enum
from collections import deque
from collections.abc import Callable, Collection, Iterable
from typing import Any, Protocol, TypeAlias, TypeGuard, TypeVar

from cgt.compiler.library import numpy_scalars
from cgt.compiler.library.intrinsics import (
    NOTHING,
    as_count,
    at,
    copied,
    dispatch,
    drop_first,
    freeze,
    has_custom_order,
    index_of,
    is_equal_item,
    is_indexable,
    is_known,
    may_hold,
    new,
    push,
    push_all,
    put,
    refuse,
    setting_of,
    shorten,
    size,
    slice_view,
    spend_fuel,
    trap,
)
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import recursive
from cgt.compiler.library.protocols import Buffer, Comparable, T, U

LONGEST = 1 << 24  # more items than the arena holds

C = TypeVar("C", bound=Collection[object])
B = TypeVar("B", bound=Buffer[Any])
SortKey: TypeAlias = Callable[[T], Comparable]


class _Mutable(Buffer[T], Protocol[T]):
    """A list, a deque or a bytearray."""

    def __getitem__(self, index: int, /) -> T: ...
    def __mul__(self, times: int, /) -> Iterable[T]: ...
    def extend(self, items: Iterable[T], /) -> None: ...


def _is_copied_whole(items: Iterable[T]) -> TypeGuard[Collection[T]]:
    """Say whether to copy some items at once. A loop over a set may not need its order."""
    return is_indexable(items) and not isinstance(items, (set, frozenset))


def collected(items: Iterable[object], cls: type[B]) -> B:
    if _is_copied_whole(items):
        return copied(items, cls)
    result = new(cls)
    for item in items:
        push(result, item)
    return result


def new_list(items: Iterable[T] = NOTHING, /) -> list[T]:
    return new(list) if items is NOTHING else collected(items, list)


def new_tuple(items: Iterable[T] = (), /) -> tuple[T, ...]:
    return dispatch(_as_tuple, items)


def _as_tuple(items: Iterable[T]) -> tuple[T, ...]:
    if type(items) is tuple:
        return items
    return copied(items, tuple) if is_indexable(items) else freeze(collected(items, list), tuple)


def new_deque(iterable: Iterable[T] = NOTHING, maxlen: int | None = None) -> deque[T]:
    if maxlen is None:
        return new(deque) if iterable is NOTHING else collected(iterable, deque)
    if not is_known(maxlen):
        refuse("a deque compiles only if its `maxlen` is a constant")
    if as_count(maxlen) < 0:
        raise ValueError
    result: deque[T] = new(deque, as_count(maxlen))
    if iterable is not NOTHING:
        result.extend(iterable)
    return result


def replaced(position: Iterable[T], index: int, value: T) -> tuple[T, ...]:
    entries = collected(position, list)
    entries[index] = value
    return freeze(entries, tuple)


@recursive
def are_equal(ones: Collection[T], others: Collection[T]) -> bool:
    if size(ones) != size(others):
        return False
    for index in range(size(ones)):
        if not is_equal_item(at(ones, index), at(others, index)):
            return False
    return True


@recursive
def compare_lexicographically(
    relation: Callable[..., U], ones: Collection[T], others: Collection[T]
) -> U:
    for index in range(min(size(ones), size(others))):
        one, other = at(ones, index), at(others, index)
        if not is_equal_item(one, other):
            return relation(one, other)
    return relation(size(ones), size(others))


def extended_slice(sequence: Collection[T], bounds: slice, cls: type[C]) -> C:
    result, count = copied(sequence, list), 0
    for index in range(*bounds.indices(size(sequence))):
        put(result, count, at(sequence, index))
        count += 1
    shorten(result, count)
    return freeze(result, cls)


def set_slice(target: Buffer[T], bounds: slice, items: Iterable[T]) -> None:
    count = size(target)
    start, stop, step = bounds.indices(count)
    given = collected(items, list)
    if size(target) != count:  # versions of Python differ on which length the bounds refer to
        trap()
    if step == 1:
        push_all(given, slice_view(target, max(start, stop), size(target)))
        shorten(target, start)
        push_all(target, given)
    elif size(given) != len(range(start, stop, step)):
        raise ValueError
    else:
        for index in range(size(given)):
            put(target, start + index * step, at(given, index))


def remove_at(container: Any, index: int) -> None:
    if index >= size(container):  # some `__eq__` has shortened it
        trap()
    for later in range(index + 1, size(container)):
        put(container, later - 1, at(container, later))
    shorten(container, size(container) - 1)


def popped(container: Buffer[T], if_empty: type[Exception]) -> T:
    if not size(container):
        raise if_empty
    item = at(container, size(container) - 1)
    shorten(container, size(container) - 1)
    return item


def repeated(sequence: Collection[T], times: object, cls: type[C]) -> Any:
    if not isinstance(times, int):
        return NotImplemented
    if as_count(times) > LONGEST:
        trap()
    result: list[T] = new(list)
    for _ in range(times):
        push_all(result, sequence)
    return freeze(result, cls)


def sorted_(
    items: Iterable[T], /, *, key: SortKey[T] | None = None, reverse: bool = False
) -> list[T]:
    result = collected(items, list)
    is_reversed = _as_flag(reverse)
    if key is None:
        _sort(result, None, is_reversed)
    else:
        _sort(_keys_of(result, key), result, is_reversed)
    return result


def _as_flag(flag: object) -> bool:
    """Check `reverse`, of which only 0 and 1 mean the same in every version of Python."""
    if not 0 <= as_count(flag) <= 1:
        trap()
    return bool(flag)


def _keys_of(items: Iterable[T], key: SortKey[T]) -> list[Comparable]:
    keys: list[Comparable] = new(list)
    for item in items:
        push(keys, key(item))
    return keys


def _sort(keys: Any, items: Buffer[T] | None, reverse: bool) -> None:
    """Sort the keys in place, and move the items, if there are any, along with them."""
    if may_hold(keys, (set, frozenset)):
        refuse("sets have no order to be sorted by. Sort by a `key`, such as `sorted`")
    try:
        _insertion_sort(keys, items, reverse)
        if has_custom_order(keys):
            _require_weak_order(keys[::-1] if reverse else keys)
    except BaseException:  # Python compares other pairs, so it might not raise
        trap()


def _require_weak_order(keys: list[Comparable]) -> None:
    """Give up unless `<` is a strict weak order of these ascending keys.

    All stable sorts agree under such an order. Under any other, Python's has a result of its own.
    """
    spend_fuel(size(keys) * size(keys))
    ranks: list[int] = new(list)
    rank = 0
    for index in range(size(keys)):
        if index and at(keys, index - 1) < at(keys, index):
            rank += 1
        push(ranks, rank)
    for one in range(size(keys)):
        for other in range(size(keys)):
            if bool(at(keys, one) < at(keys, other)) != (at(ranks, one) < at(ranks, other)):
                trap()


def _insertion_sort(keys: list[Comparable], items: Any, reverse: bool) -> None:
    """Sort stably, in the way that is quickest for the few items of a game."""
    spend_fuel(size(keys) * size(keys) >> 2)
    for start in range(1, size(keys)):
        key, hole = at(keys, start), start
        item = None if items is None else at(items, start)
        while hole and (at(keys, hole - 1) < key if reverse else key < at(keys, hole - 1)):
            put(keys, hole, at(keys, hole - 1))
            if items is not None:
                put(items, hole, at(items, hole - 1))
            hole -= 1
        put(keys, hole, key)
        if items is not None:
            put(items, hole, item)


def array_item(array: Any, index: object) -> object:
    """Index a NumPy array that is a constant."""
    if isinstance(index, tuple):
        if size(index) != 2:
            refuse("a NumPy array compiles with one or two whole numbers as its index")
        return array[index[0]][index[1]]
    if type(index) is not int and not isinstance(index, numpy_scalars.INTEGERS):
        refuse("a NumPy array compiles with one or two whole numbers as its index")
    return freeze(array, tuple)[index]


def enum_by_value(cls: type[enum.Enum], value: object) -> enum.Enum:
    for member in cls:
        if member._value_ == value or member is value:
            return member
    return trap()


def enum_by_name(cls: type[enum.Enum], name: str) -> enum.Enum:
    if name not in cls.__members__:
        raise KeyError
    return cls.__members__[name]


class Sequence:
    """The searches that tuples, lists and deques share with bytes."""

    def __contains__(self: Collection[T], item: object) -> bool:
        return index_of(self, item) != ABSENT

    def count(self: Collection[T], item: object, /) -> int:
        count = 0
        for index in range(size(self)):
            count += 1 if is_equal_item(at(self, index), item) else 0
        return count

    def index(
        self: Collection[T], item: object, start: int | None = None, stop: int | None = None, /
    ) -> int:
        if start is None and stop is None:
            first, found = 0, index_of(self, item)
        else:
            first, last, _ = slice(start, stop).indices(size(self))
            found = index_of(slice_view(self, first, max(first, last)), item)
        if found == ABSENT:
            raise ValueError
        return first + found


class Objects(Sequence):
    """A sequence of any objects. Unlike bytes, it takes no None for a bound."""

    def index(
        self: Collection[T],
        item: object,
        start: int | None = NOTHING,
        stop: int | None = NOTHING,
        /,
    ) -> int:
        first = None if start is NOTHING else as_count(start)
        last = None if stop is NOTHING else as_count(stop)
        return Sequence.index(self, item, first, last)


class Tuple(Objects):
    def __mul__(self: Collection[T], times: object) -> object:
        return repeated(self, times, tuple)

    __rmul__ = __mul__


class ListOrDeque(Objects):
    """The methods that lists and deques share. A bytearray borrows some of them."""

    def append(self: _Mutable[T], item: T, /) -> None:
        push(self, item)

    def extend(self: _Mutable[T], items: Iterable[T], /) -> None:
        if _is_copied_whole(items):
            push_all(self, items)
        else:
            for item in items:
                push(self, item)

    def __iadd__(self: _Mutable[T], items: Iterable[T]) -> _Mutable[T]:
        if isinstance(self, list) and hasattr(type(items), "__radd__"):
            trap()  # Python tries that method first
        self.extend(items)
        return self

    def insert(self: _Mutable[T], index: int, item: T, /) -> None:
        place, _, _ = slice(as_count(index), None).indices(size(self))
        push(self, item)
        for later in range(size(self) - 1, place, -1):
            put(self, later, at(self, later - 1))
        put(self, place, item)

    def pop(self: _Mutable[T], index: object = NOTHING, /) -> T:
        if index is not NOTHING:
            index = as_count(index)
            item = self[index]
            remove_at(self, index + size(self) if index < 0 else index)
            return item
        return popped(self, IndexError)

    def remove(self: _Mutable[T], item: T, /) -> None:
        remove_at(self, Sequence.index(self, item))

    def reverse(self: _Mutable[T]) -> None:
        for low in range(size(self) // 2):
            high, item = size(self) - 1 - low, at(self, low)
            put(self, low, at(self, high))
            put(self, high, item)

    def clear(self: _Mutable[T]) -> None:
        shorten(self, 0)

    def copy(self: _Mutable[T]) -> _Mutable[T]:
        return copied(self, type(self))

    def __delitem__(self: _Mutable[T], index: int | slice) -> None:
        if not isinstance(index, slice):
            ListOrDeque.pop(self, index)
        elif index.step is None:
            set_slice(self, index, ())
        else:
            for place in sorted(range(*index.indices(size(self))), reverse=True):
                remove_at(self, place)


class List(ListOrDeque):
    def __mul__(self: Any, times: object) -> object:
        return repeated(self, times, list)

    __rmul__ = __mul__

    def __imul__(self: Any, times: object) -> object:
        set_slice(self, slice(None), self * times)
        return self

    def sort(self: _Mutable[T], *, key: SortKey[T] | None = None, reverse: bool = False) -> None:
        is_reversed = _as_flag(reverse)
        if key is None:
            _sort(self, None, is_reversed)
            return
        items = copied(self, tuple)
        shorten(self, 0)  # as Python does meanwhile, which the key may see
        try:
            keys = _keys_of(items, key)
        except BaseException:  # a handler of the rules would find the list empty
            trap()
        if size(self):
            trap()
        push_all(self, items)
        _sort(keys, self, is_reversed)


def _is_overfull(queue: Buffer[T]) -> bool:
    return setting_of(queue) is not None and size(queue) > setting_of(queue)


def _snapshot(items: Iterable[T]) -> Iterable[T]:
    """Copy a sequence, which may be the very deque that it is to extend."""
    return tuple(items) if is_indexable(items) else items


class Deque(ListOrDeque):
    def append(self: _Mutable[T], item: T, /) -> None:
        push(self, item)
        if _is_overfull(self):
            drop_first(self)

    def extend(self: _Mutable[T], items: Iterable[T], /) -> None:
        for item in _snapshot(items):
            Deque.append(self, item)

    def insert(self: _Mutable[T], index: int, item: T, /) -> None:
        ListOrDeque.insert(self, index, item)
        if _is_overfull(self):
            trap()

    def copy(self: _Mutable[T]) -> deque[T]:
        return new_deque(self, setting_of(self))

    def pop(self: _Mutable[T]) -> T:  # type: ignore[override]
        return popped(self, IndexError)

    def popleft(self: _Mutable[T]) -> T:
        if not size(self):
            raise IndexError
        item = at(self, 0)
        drop_first(self)
        return item

    def appendleft(self: _Mutable[T], item: T, /) -> None:
        ListOrDeque.insert(self, 0, item)
        if _is_overfull(self):
            popped(self, IndexError)

    def extendleft(self: _Mutable[T], items: Iterable[T], /) -> None:
        for item in _snapshot(items):
            Deque.appendleft(self, item)

    def rotate(self: _Mutable[T], steps: int = 1, /) -> None:
        steps = as_count(steps)
        if size(self):
            for _ in range(-steps % size(self)):
                push(self, Deque.popleft(self))

    def __getitem__(self: _Mutable[T], index: int) -> T:
        return slice_view(self, 0, size(self))[as_count(index)]

    def __setitem__(self: _Mutable[T], index: int, item: T) -> None:
        index = as_count(index)
        if not -size(self) <= index < size(self):
            raise IndexError
        put(self, index % size(self), item)

    def __delitem__(self: _Mutable[T], index: int | slice) -> None:
        ListOrDeque.pop(self, index)

    def __eq__(self: _Mutable[T], other: object) -> bool:
        return are_equal(self, other) if isinstance(other, deque) else NotImplemented
