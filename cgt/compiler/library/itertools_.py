"""`itertools`.

Each public function does at once what Python's does, such as checking its arguments and calling
`iter`. It then returns a generator that does the rest.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction

from cgt.compiler.library.intrinsics import (
    NOTHING,
    as_count,
    at,
    freeze,
    is_equal_item,
    is_known,
    new,
    push,
    put,
    size,
    spend_fuel,
    trap,
)
from cgt.compiler.library.iterators import begin_iteration, map_rows
from cgt.compiler.library.protocols import N, T, U


def chain(*iterables: Iterable[T]) -> Iterator[T]:
    return _chained(iterables)


def chain_from(iterables: Iterable[Iterable[T]], /) -> Iterator[T]:
    return _chained(begin_iteration(iterables))


def _chained(iterables: Iterable[Iterable[T]]) -> Iterator[T]:
    for items in iterables:
        yield from items


def count(start: float = 0, step: float = 1) -> Iterator[float]:
    # Python turns a bool or an enum's member into an int for some steps, and not for others.
    if type(start) not in (int, float, Fraction) or not isinstance(step, (int, float, Fraction)):
        trap()
    return _counted(start, step)


def _counted(start: float, step: float) -> Iterator[float]:
    while True:
        spend_fuel(1)
        yield start
        start += step


def repeat(object: T, times: int = NOTHING) -> Iterator[T]:
    return _repeated(object, None if times is NOTHING else as_count(times))


def _repeated(item: T, times: int | None) -> Iterator[T]:
    for done in _counted(0, 1):
        if times is not None and done >= times:
            return
        yield item


def cycle(items: Iterable[T], /) -> Iterator[T]:
    return _cycled(begin_iteration(items))


def _cycled(items: Iterable[T]) -> Iterator[T]:
    seen: list[T] = new(list)
    for item in items:
        push(seen, item)
        yield item
    while size(seen):
        spend_fuel(size(seen))
        yield from seen


def _pool(items: Iterable[object]) -> Sequence[object]:
    return items if isinstance(items, range | str) else tuple(items)


def _not_negative(number: int) -> int:
    checked = as_count(number)
    if checked < 0:
        raise ValueError
    return checked


def product(*iterables: Iterable[object], repeat: int = 1) -> Iterator[tuple[object, ...]]:
    repeat = _not_negative(repeat)
    if is_known(size(iterables)) and is_known(repeat) and size(iterables) * repeat in (2, 3):
        first = _pool(iterables[0])
        second = first if size(iterables) == 1 else _pool(iterables[1])
        if size(iterables) * repeat == 2:
            return _product_of_two(first, second)
        third = first if size(iterables) == 1 else _pool(iterables[2])
        return ((a, b, c) for (a, b), c in _product_of_two(_product_of_two(first, second), third))
    pools: list[tuple[object, ...]] = new(list)
    if repeat:  # or else Python reads none of them
        for items in iterables:
            push(pools, tuple(items))
    return _product(pools * repeat)


def _product_of_two(ones: Iterable[T], others: Collection[U]) -> Iterator[tuple[T, U]]:
    for one in ones:
        spend_fuel(len(others))
        for other in others:
            yield one, other


def _product(pools: list[tuple[T, ...]]) -> Iterator[tuple[T, ...]]:
    if not all(pools):
        return
    places = [0 for _ in pools]
    while True:
        items: list[T] = new(list)
        for wheel in range(size(pools)):
            push(items, at(at(pools, wheel), at(places, wheel)))
        yield freeze(items, tuple)
        wheel = size(pools) - 1
        while wheel >= 0 and at(places, wheel) == size(at(pools, wheel)) - 1:
            put(places, wheel, 0)
            wheel -= 1
        if wheel < 0:
            return
        put(places, wheel, at(places, wheel) + 1)


def _picked(pool: Sequence[T], places: list[int], count: int) -> tuple[T, ...]:
    if is_known(count) and count == 2:
        return at(pool, at(places, 0)), at(pool, at(places, 1))
    if is_known(count) and count == 3:
        return at(pool, at(places, 0)), at(pool, at(places, 1)), at(pool, at(places, 2))
    items: list[T] = new(list)
    for index in range(count):
        push(items, at(pool, at(places, index)))
    return freeze(items, tuple)


def _combinations(pool: Sequence[T], count: int, gap: int) -> Iterator[tuple[T, ...]]:
    """Yield the selections in which each index exceeds the one before by at least `gap`."""
    places: list[int] = new(list)
    for index in range(count):
        push(places, index * gap)
    if count and at(places, count - 1) >= size(pool):
        return
    while True:
        spend_fuel(1)
        yield _picked(pool, places, count)
        index = count - 1
        while index >= 0 and at(places, index) == size(pool) - 1 - (count - 1 - index) * gap:
            index -= 1
        if index < 0:
            return
        put(places, index, at(places, index) + 1)
        for later in range(index + 1, count):
            put(places, later, at(places, later - 1) + gap)


def combinations(iterable: Iterable[T], r: int) -> Iterator[tuple[T, ...]]:
    return _combinations(tuple(iterable), _not_negative(r), 1)


def combinations_with_replacement(iterable: Iterable[T], r: int) -> Iterator[tuple[T, ...]]:
    return _combinations(tuple(iterable), _not_negative(r), 0)


def permutations(iterable: Iterable[T], r: int | None = None) -> Iterator[tuple[T, ...]]:
    pool = tuple(iterable)
    return _permutations(pool, size(pool) if r is None else _not_negative(r))


def _permutations(pool: Sequence[T], count: int) -> Iterator[tuple[T, ...]]:
    """Yield the permutations of `count` items, in lexicographic order of their indices.

    The indices past `count` are reversed at each step, which skips their own permutations.
    """
    places: list[int] = new(list)
    last = size(pool) - 1
    for index in range(size(pool)):
        push(places, index)
    while count <= size(pool):
        spend_fuel(size(pool))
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


def _swap(items: list[int], one: int, other: int) -> None:
    item = at(items, one)
    put(items, one, at(items, other))
    put(items, other, item)


def _reverse(items: list[int], first: int, last: int) -> None:
    while first < last:
        _swap(items, first, last)
        first, last = first + 1, last - 1


def accumulate(
    iterable: Iterable[N], func: Callable[[N, N], N] | None = None, *, initial: N | None = None
) -> Iterator[N]:
    return _accumulated(begin_iteration(iterable), func, initial)


def _accumulated(
    items: Iterable[N], func: Callable[[N, N], N] | None, initial: N | None
) -> Iterator[N]:
    total: N = NOTHING
    if initial is not None:
        total = initial
        yield initial
    for item in items:
        if total is not NOTHING:
            item = total + item if func is None else func(total, item)
        total = item
        yield item


def pairwise(items: Iterable[T], /) -> Iterator[tuple[T, T]]:
    return _paired(begin_iteration(items))


def _paired(items: Iterable[T]) -> Iterator[tuple[T, T]]:
    before: T = NOTHING
    for item in items:
        if before is not NOTHING:
            yield before, item
        before = item


def islice(items: Iterable[T], /, *bounds: int | None) -> Iterator[T]:
    given = slice(*bounds)
    start = 0 if given.start is None else given.start
    step = 1 if given.step is None else given.step
    if start < 0 or step < 1 or (given.stop is not None and given.stop < 0):
        raise ValueError
    stop = None if given.stop is None else as_count(given.stop)
    return _sliced(begin_iteration(items), as_count(start), stop, as_count(step))


def _sliced(items: Iterable[T], start: int, stop: int | None, step: int) -> Iterator[T]:
    taken = 0
    if stop is not None and max(start, stop) == 0:
        return
    for item in items:
        if taken >= start and (taken - start) % step == 0:
            yield item
        taken += 1
        if stop is not None and taken >= max(start, stop):
            return


def takewhile(test: Callable[[T], object], items: Iterable[T], /) -> Iterator[T]:
    return _taken(test, begin_iteration(items))


def _taken(test: Callable[[T], object], items: Iterable[T]) -> Iterator[T]:
    for item in items:
        if not test(item):
            return
        yield item


def dropwhile(test: Callable[[T], object], items: Iterable[T], /) -> Iterator[T]:
    return _dropped(test, begin_iteration(items))


def _dropped(test: Callable[[T], object], items: Iterable[T]) -> Iterator[T]:
    is_dropping = True
    for item in items:
        if not (is_dropping and test(item)):
            is_dropping = False
            yield item


def filterfalse(test: Callable[[T], object] | None, items: Iterable[T], /) -> Iterator[T]:
    return (item for item in begin_iteration(items) if not (item if test is None else test(item)))


def compress(data: Iterable[T], selectors: Iterable[object]) -> Iterator[T]:
    return (item for item, is_chosen in zip(data, selectors) if is_chosen)  # noqa: B905


def starmap(function: Callable[..., T], items: Iterable[Iterable[object]], /) -> Iterator[T]:
    return map_rows(function, begin_iteration(items))


def zip_longest(
    *iterables: Iterable[T], fillvalue: T | None = None
) -> Iterator[tuple[T | None, ...]]:
    return _zip_longest([iter(items) for items in iterables], fillvalue)


def _zip_longest(rows: list[Iterator[T]], fillvalue: T | None) -> Iterator[tuple[T | None, ...]]:
    while True:
        column: list[T | None] = new(list)
        is_over = True
        for row in rows:
            item = next(row, NOTHING)
            is_over = is_over and item is NOTHING
            push(column, fillvalue if item is NOTHING else item)
        if is_over:
            return
        yield freeze(column, tuple)


def groupby(
    iterable: Iterable[T], key: Callable[[T], object] | None = None
) -> Iterator[tuple[object, Iterator[T]]]:
    return _grouped(iter(iterable), key)


def _grouped(
    source: Iterator[T], key: Callable[[T], object] | None
) -> Iterator[tuple[object, Iterator[T]]]:
    number = 0  # of the one group that can still be read
    ahead: list[tuple[object, T]] = new(list)  # the item read but not yet yielded, after its key

    def read() -> bool:
        if not size(ahead):
            for item in source:
                push(ahead, (item if key is None else key(item), item))
                break
        return size(ahead) > 0

    def group(own_key: object, own_number: int) -> Iterator[T]:
        while number == own_number and read() and is_equal_item(own_key, at(ahead, 0)[0]):
            yield ahead.pop()[1]

    while read():
        own_key = at(ahead, 0)[0]
        yield own_key, group(own_key, number)
        number += 1
        while read() and is_equal_item(own_key, at(ahead, 0)[0]):
            ahead.pop()
