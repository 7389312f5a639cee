"""Stand-ins for functions of `functools`, `operator`, `bisect` and `heapq`."""

import functools
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from cgt.compiler.library.intrinsics import (
    NOTHING,
    as_count,
    at,
    is_indexable,
    may_hold,
    put,
    refuse,
    size,
    trap,
)
from cgt.compiler.library.protocols import K, N, Ordered, T, V

# The class of `functools.Placeholder`, which came with Python 3.14.
PLACEHOLDERS = (type(functools.Placeholder),) if hasattr(functools, "Placeholder") else ()
NO_PLACEHOLDER = "`functools.Placeholder` does not compile. Use a lambda"


def reduce(function: Callable[[T, T], T], items: Iterable[T], first: T = NOTHING, /) -> T:
    total = first
    for item in items:
        total = item if total is NOTHING else function(total, item)
    if total is NOTHING:
        trap()
    return total


def partial(function: Callable[..., T], /, *first: object, **named: object) -> Callable[..., T]:
    if may_hold((first, named), PLACEHOLDERS):
        refuse(NO_PLACEHOLDER)
    if not callable(function):
        trap()
    return lambda *more, **others: function(*first, *more, **named, **others)


def _gathered(function: Callable[[K], V], keys: tuple[K, ...]) -> tuple[V, ...]:
    return (function(keys[0]), *_gathered(function, keys[1:])) if size(keys) else ()


def item_getter(first: K, /, *others: K) -> Callable[[Mapping[K, V]], V | tuple[V, ...]]:
    if not size(others):
        return lambda owner: owner[first]
    return lambda owner: _gathered(lambda key: owner[key], (first, *others))


def attribute_getter(first: str, /, *others: str) -> Callable[[object], object]:
    if not size(others):
        return lambda owner: getattr(owner, first)
    return lambda owner: _gathered(lambda name: getattr(owner, name), (first, *others))


def get_item(container: Mapping[K, V], key: K, /) -> V:
    return container[key]


def contains(container: Container[object], item: object, /) -> bool:
    return item in container


def negative(number: N, /) -> N:
    return -number


def is_false(value: object, /) -> bool:
    return not value


def cast(_: object, value: T, /) -> T:
    return value


def bisect_left(a: Sequence[Ordered], x: Ordered, lo: int = 0, hi: int | None = None) -> int:
    return _bisect(a, lo, hi, lambda other: other < x)


def bisect_right(a: Sequence[Ordered], x: Ordered, lo: int = 0, hi: int | None = None) -> int:
    return _bisect(a, lo, hi, lambda other: not x < other)


def _bisect(
    items: Sequence[T], start: int, stop: int | None, is_before: Callable[[T], bool]
) -> int:
    if not (is_indexable(items) or isinstance(items, range)):
        trap()
    low, high = as_count(start), len(items) if stop is None else as_count(stop)
    if low < 0 or high < 0:
        trap()
    while low < high:
        middle = (low + high) // 2
        if is_before(items[middle]):
            low = middle + 1
        else:
            high = middle
    return low


def insort(a: list[Ordered], x: Ordered) -> None:
    a.insert(bisect_right(a, x), x)


def heap_push(heap: list[Ordered], item: Ordered, /) -> None:
    _require_list(heap)
    heap.append(item)
    _sift_up(heap, 0, size(heap) - 1)


def heap_pop(heap: list[Ordered], /) -> Ordered:
    _require_list(heap)
    last = heap.pop()
    if not size(heap):
        return last
    least = at(heap, 0)
    put(heap, 0, last)
    _sift_down(heap, 0)
    return least


def heapify(heap: list[Ordered], /) -> None:
    _require_list(heap)
    for index in range(size(heap) // 2 - 1, -1, -1):
        _sift_down(heap, index)


def _require_list(heap: object) -> None:
    if not isinstance(heap, list):
        trap()


def _is_less(one: Ordered, other: Ordered) -> bool:
    try:
        return one < other
    except BaseException:  # a handler of the rules would find the heap with an item out of it
        trap()


def _sift_up(heap: list[Ordered], top: int, hole: int) -> None:
    item = at(heap, hole)
    while hole > top and _is_less(item, at(heap, (hole - 1) // 2)):
        put(heap, hole, at(heap, (hole - 1) // 2))
        hole = (hole - 1) // 2
    put(heap, hole, item)


def _sift_down(heap: list[Ordered], top: int) -> None:
    """Sift an item down to a leaf and then back up, which leaves the heap just as Python does."""
    item, hole = at(heap, top), top
    while (child := 2 * hole + 1) < size(heap):
        if child + 1 < size(heap) and not _is_less(at(heap, child), at(heap, child + 1)):
            child += 1
        put(heap, hole, at(heap, child))
        hole = child
    put(heap, hole, item)
    _sift_up(heap, top, hole)
