"""What rules use of `functools`, `operator`, `copy`, `bisect`, `heapq` and `dataclasses`."""

import dataclasses
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from cgt.compiler.library.marks import early
from cgt.compiler.library.primitives import (
    NOTHING,
    address_of,
    at,
    each_case,
    fields,
    give_up,
    may_hold,
    new,
    push,
    put,
    refuse,
    size,
)

CONTAINERS = (list, set, dict, deque)


def reduce(
    function: Callable[[Any, Any], Any], items: Iterable[Any], first: Any = NOTHING, /
) -> Any:
    total = first
    for item in items:
        total = item if total is NOTHING else function(total, item)
    if total is NOTHING:
        give_up()
    return total


def partial(function: Callable[..., Any], /, *first: Any, **named: Any) -> Callable[..., Any]:
    return lambda *more, **others: function(*first, *more, **named, **others)


def _gathered(function: Callable[[Any], Any], keys: Any) -> Any:
    return (function(keys[0]), *_gathered(function, keys[1:])) if size(keys) else ()


def item_getter(*keys: Any) -> Callable[[Any], Any]:
    if size(keys) == 1:
        return lambda owner: owner[keys[0]]
    return lambda owner: _gathered(lambda key: owner[key], keys)


def attribute_getter(*names: str) -> Callable[[Any], Any]:
    if size(names) == 1:
        return lambda owner: getattr(owner, names[0])
    return lambda owner: _gathered(lambda name: getattr(owner, name), names)


def get_item(container: Any, key: Any, /) -> Any:
    return container[key]


def contains(container: Any, item: Any, /) -> bool:
    return item in container


def negative(number: Any, /) -> Any:
    return -number


def is_false(value: Any, /) -> bool:
    return not value


def cast(_: Any, value: Any) -> Any:
    return value


def copy(value: Any) -> Any:
    return each_case(_copy, value)


def _copy(value: Any) -> Any:
    if isinstance(value, CONTAINERS):
        return value.copy()
    if not _is_immutable(type(value)):
        refuse("copying an object that can change does not compile")
    return value


@early
def _is_immutable(cls: type) -> bool:
    if dataclasses.is_dataclass(cls):
        return bool(vars(cls)["__dataclass_params__"].frozen)
    return issubclass(cls, int | float | str | tuple | frozenset | type(None)) or hasattr(
        cls, "__members__"
    )


def deep_copy(value: Any) -> Any:
    return each_case(_deep_copy, value, new(list))


def _deep_copy(value: Any, met: list[Any]) -> Any:
    if not may_hold(value, CONTAINERS):
        return _copy(value)
    if type(value) is tuple:
        return tuple([each_case(_deep_copy, item, met) for item in value])
    if not isinstance(value, CONTAINERS):
        refuse("a deep copy of this object does not compile")
    if address_of(value) in met:
        give_up()  # Python would keep the two as one
    push(met, address_of(value))
    if type(value) is list:
        return [each_case(_deep_copy, item, met) for item in value]
    if type(value) is dict:
        return {key: each_case(_deep_copy, item, met) for key, item in value.items()}
    return value.copy()


def as_tuple(value: Any) -> Any:
    if any(not _is_flat_field(type(field)) for field in fields(value)):
        give_up()
    return fields(value)


@early
def _is_flat_field(cls: type) -> bool:
    return _is_immutable(cls) and not dataclasses.is_dataclass(cls) and not issubclass(cls, tuple)


def bisect_left(items: Any, item: Any, lo: int = 0, hi: int | None = None) -> int:
    return _bisect(items, lo, hi, lambda other: other < item)


def bisect_right(items: Any, item: Any, lo: int = 0, hi: int | None = None) -> int:
    return _bisect(items, lo, hi, lambda other: not item < other)


def _bisect(items: Any, low: int, limit: int | None, is_before: Callable[[Any], Any]) -> int:
    high = len(items) if limit is None else limit
    if low < 0 or high < 0:
        give_up()
    while low < high:
        middle = (low + high) // 2
        if is_before(items[middle]):
            low = middle + 1
        else:
            high = middle
    return low


def insort(items: Any, item: Any) -> None:
    items.insert(bisect_right(items, item), item)


def heap_push(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, size(heap) - 1)


def heap_pop(heap: Any, /) -> Any:
    last = heap.pop()
    if not size(heap):
        return last
    least = at(heap, 0)
    put(heap, 0, last)
    _sink(heap, 0)
    return least


def heapify(heap: Any, /) -> None:
    for index in range(size(heap) // 2 - 1, -1, -1):
        _sink(heap, index)


def _rise(heap: Any, top: int, hole: int) -> None:
    item = at(heap, hole)
    while hole > top and item < at(heap, (hole - 1) // 2):
        put(heap, hole, at(heap, (hole - 1) // 2))
        hole = (hole - 1) // 2
    put(heap, hole, item)


def _sink(heap: Any, top: int) -> None:
    """To a leaf and then back up, which leaves the items in the order that Python does."""
    item, hole = at(heap, top), top
    while (child := 2 * hole + 1) < size(heap):
        if child + 1 < size(heap) and not at(heap, child) < at(heap, child + 1):
            child += 1
        put(heap, hole, at(heap, child))
        hole = child
    put(heap, hole, item)
    _rise(heap, top, hole)
