"""`itertools`.

Each public function does at once what Python's does, such as checking its arguments and calling
`iter`. It then returns a generator that does the rest.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

from cgt.compiler.library.iterables import opened
from cgt.compiler.library.iterators import map_rows
from cgt.compiler.library.object_primitives import is_equal_item
from cgt.compiler.library.primitives import (
    NOTHING,
    as_count,
    at,
    frozen,
    give_up,
    is_known,
    new,
    push,
    put,
    size,
    spend,
)


def chain(*iterables: Iterable[Any]) -> Iterator[Any]:
    return _chained(iterables)


def chain_from(iterables: Iterable[Iterable[Any]], /) -> Iterator[Any]:
    return _chained(opened(iterables))


def _chained(iterables: Iterable[Iterable[Any]]) -> Iterator[Any]:
    for items in iterables:
        yield from items


def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    # Python turns a bool or an enum's member into an int for some steps, and not for others.
    if type(start) not in (int, float, Fraction) or not isinstance(step, (int, float, Fraction)):
        give_up()
    return _counted(start, step)


def _counted(start: Any, step: Any) -> Iterator[Any]:
    while True:
        spend(1)
        yield start
        start += step


def repeat(object: Any, times: int = NOTHING) -> Iterator[Any]:
    return _repeated(object, None if times is NOTHING else as_count(times))


def _repeated(item: Any, times: int | None) -> Iterator[Any]:
    for done in _counted(0, 1):
        if times is not None and done >= times:
            return
        yield item


def cycle(items: Iterable[Any], /) -> Iterator[Any]:
    return _cycled(opened(items))


def _cycled(items: Iterable[Any]) -> Iterator[Any]:
    seen = new(list)
    for item in items:
        push(seen, item)
        yield item
    while size(seen):
        spend(size(seen))
        yield from seen


def _pool(items: Any) -> Any:
    return items if isinstance(items, range | str) else tuple(items)


def _not_negative(number: int) -> int:
    checked = as_count(number)
    if checked < 0:
        raise ValueError
    return checked


def product(*iterables: Iterable[Any], repeat: int = 1) -> Iterator[Any]:
    repeat = _not_negative(repeat)
    if is_known(size(iterables)) and is_known(repeat) and size(iterables) * repeat in (2, 3):
        first = _pool(iterables[0])
        second = first if size(iterables) == 1 else _pool(iterables[1])
        if size(iterables) * repeat == 2:
            return _pairs(first, second)
        third = first if size(iterables) == 1 else _pool(iterables[2])
        return ((a, b, c) for (a, b), c in _pairs(_pairs(first, second), third))
    pools = new(list)
    if repeat:  # or else Python reads none of them
        for items in iterables:
            push(pools, tuple(items))
    return _odometer(pools * repeat)


def _pairs(ones: Any, others: Any) -> Iterator[tuple[Any, Any]]:
    for one in ones:
        spend(len(others))
        for other in others:
            yield one, other


def _odometer(pools: Any) -> Iterator[Any]:
    if not all(pools):
        return
    places = [0 for _ in pools]
    while True:
        items = new(list)
        for wheel in range(size(pools)):
            push(items, at(at(pools, wheel), at(places, wheel)))
        yield frozen(items, tuple)
        wheel = size(pools) - 1
        while wheel >= 0 and at(places, wheel) == size(at(pools, wheel)) - 1:
            put(places, wheel, 0)
            wheel -= 1
        if wheel < 0:
            return
        put(places, wheel, at(places, wheel) + 1)


def _picked(pool: Any, places: Any, count: int) -> Any:
    if is_known(count) and count == 2:
        return at(pool, at(places, 0)), at(pool, at(places, 1))
    if is_known(count) and count == 3:
        return at(pool, at(places, 0)), at(pool, at(places, 1)), at(pool, at(places, 2))
    items = new(list)
    for index in range(count):
        push(items, at(pool, at(places, index)))
    return frozen(items, tuple)


def _ascending(pool: Any, count: int, gap: int) -> Iterator[Any]:
    """Picks whose places each exceed the one before by at least the gap."""
    places = new(list)
    for index in range(count):
        push(places, index * gap)
    if count and at(places, count - 1) >= size(pool):
        return
    while True:
        spend(1)
        yield _picked(pool, places, count)
        index = count - 1
        while index >= 0 and at(places, index) == size(pool) - 1 - (count - 1 - index) * gap:
            index -= 1
        if index < 0:
            return
        put(places, index, at(places, index) + 1)
        for later in range(index + 1, count):
            put(places, later, at(places, later - 1) + gap)


def combinations(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    return _ascending(tuple(iterable), _not_negative(r), 1)


def combinations_with_replacement(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    return _ascending(tuple(iterable), _not_negative(r), 0)


def permutations(iterable: Iterable[Any], r: int | None = None) -> Iterator[Any]:
    pool = tuple(iterable)
    return _arranged(pool, size(pool) if r is None else _not_negative(r))


def _arranged(pool: Any, count: int) -> Iterator[Any]:
    """In dictionary order. The places past `count` are reversed to skip their arrangements."""
    places, last = new(list), size(pool) - 1
    for index in range(size(pool)):
        push(places, index)
    while count <= size(pool):
        spend(size(pool))
        yield _picked(pool, places, count)
        _reverse(places, count, last)
        pivot = last - 1
        while pivot >= 0 and at(places, pivot) > at(places, pivot + 1):
            pivot -= 1
        if pivot < 0:
            return
        larger = last
        while at(places, larger) < at(places, pivot):
            larger -= 1
        _swap(places, pivot, larger)
        _reverse(places, pivot + 1, last)


def _swap(items: Any, one: int, other: int) -> None:
    item = at(items, one)
    put(items, one, at(items, other))
    put(items, other, item)


def _reverse(items: Any, first: int, last: int) -> None:
    while first < last:
        _swap(items, first, last)
        first, last = first + 1, last - 1


def accumulate(iterable: Iterable[Any], func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    return _accumulated(opened(iterable), func, initial)


def _accumulated(items: Iterable[Any], func: Any, initial: Any) -> Iterator[Any]:
    total = NOTHING
    if initial is not None:
        total = initial
        yield initial
    for item in items:
        if total is not NOTHING:
            item = total + item if func is None else func(total, item)
        total = item
        yield item


def pairwise(items: Iterable[Any], /) -> Iterator[tuple[Any, Any]]:
    return _paired(opened(items))


def _paired(items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    before = NOTHING
    for item in items:
        if before is not NOTHING:
            yield before, item
        before = item


def islice(items: Iterable[Any], /, *bounds: Any) -> Iterator[Any]:
    given = slice(*bounds)
    start = 0 if given.start is None else given.start
    step = 1 if given.step is None else given.step
    if start < 0 or step < 1 or (given.stop is not None and given.stop < 0):
        raise ValueError
    stop = None if given.stop is None else as_count(given.stop)
    return _sliced(opened(items), as_count(start), stop, as_count(step))


def _sliced(items: Iterable[Any], start: int, stop: int | None, step: int) -> Iterator[Any]:
    taken = 0
    if stop is not None and max(start, stop) == 0:
        return
    for item in items:
        if taken >= start and (taken - start) % step == 0:
            yield item
        taken += 1
        if stop is not None and taken >= max(start, stop):
            return


def takewhile(test: Callable[[Any], Any], items: Iterable[Any], /) -> Iterator[Any]:
    return _taken(test, opened(items))


def _taken(test: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


def dropwhile(test: Callable[[Any], Any], items: Iterable[Any], /) -> Iterator[Any]:
    return _dropped(test, opened(items))


def _dropped(test: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    is_dropping = True
    for item in items:
        if not (is_dropping and test(item)):
            is_dropping = False
            yield item


def filterfalse(test: Callable[[Any], Any] | None, items: Iterable[Any], /) -> Iterator[Any]:
    return (item for item in opened(items) if not (item if test is None else test(item)))


def compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterator[Any]:
    return (item for item, is_chosen in zip(data, selectors) if is_chosen)  # noqa: B905


def starmap(function: Callable[..., Any], items: Iterable[Any], /) -> Iterator[Any]:
    return map_rows(function, opened(items))


def zip_longest(*iterables: Iterable[Any], fillvalue: Any = None) -> Iterator[Any]:
    return _padded([iter(items) for items in iterables], fillvalue)


def _padded(rows: list[Iterator[Any]], fillvalue: Any) -> Iterator[Any]:
    while True:
        column, is_over = new(list), True
        for row in rows:
            item = next(row, NOTHING)
            is_over = is_over and item is NOTHING
            push(column, fillvalue if item is NOTHING else item)
        if is_over:
            return
        yield frozen(column, tuple)


def groupby(iterable: Iterable[Any], key: Any = None) -> Iterator[tuple[Any, Iterator[Any]]]:
    return _grouped(iter(iterable), key)


def _grouped(source: Iterator[Any], key: Any) -> Iterator[tuple[Any, Iterator[Any]]]:
    number = 0  # of the one group that can still be read
    ahead = new(list)  # the item that has been read but not handed out, with its key

    def read() -> bool:
        if not size(ahead):
            for item in source:
                push(ahead, (item if key is None else key(item), item))
                break
        return size(ahead) > 0

    def group(own_key: Any, own_number: int) -> Iterator[Any]:
        while number == own_number and read() and is_equal_item(own_key, at(ahead, 0)[0]):
            yield ahead.pop()[1]

    while read():
        own_key = at(ahead, 0)[0]
        yield own_key, group(own_key, number)
        number += 1
        while read() and is_equal_item(own_key, at(ahead, 0)[0]):
            ahead.pop()
