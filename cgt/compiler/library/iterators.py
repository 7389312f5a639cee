"""The builtins that make iterators, such as `zip`, and those that consume one, such as `min`."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Reversible, Sequence
from types import GeneratorType
from typing import Any, TypeGuard

from cgt.compiler.library.intrinsics import (
    NOTHING,
    as_int,
    at,
    dispatch,
    freeze,
    is_indexable,
    is_known,
    is_resumable,
    may_hold,
    new,
    push,
    size,
    stamp_of,
    trap,
)
from cgt.compiler.library.marks import compile_time
from cgt.compiler.library.protocols import Comparable, T, U

NO_DEFAULT: Any = object()  # not NOTHING, which the library itself passes to `next`
FIXED_WHILE_ITERATED = (dict, set, deque)  # Python raises if one changes under its iterator


def begin_iteration(items: Iterable[T]) -> Iterable[T]:
    """Do the eager part of `iter(items)` now, and return something to loop over later.

    Every lazy builtin, such as `map`, starts with this. A sequence is returned as it is, since a
    loop over it is cheaper than one over a generator.
    """
    return dispatch(_begin_iteration, items)


def _begin_iteration(items: Iterable[T]) -> Iterable[T]:
    if isinstance(items, FIXED_WHILE_ITERATED) and not is_known(items):
        return _unless_changed(items, stamp_of(items))
    if is_indexable(items) or isinstance(items, (GeneratorType, range)):
        return items
    if not isinstance(items, Iterable):
        trap()
    if is_known(items):
        return items
    iterator = items.__iter__()
    if not isinstance(iterator, Iterator):
        trap()
    return iterator


def _unless_changed(container: Collection[T], stamp: int) -> Iterator[T]:
    if stamp_of(container) != stamp:
        trap()
    yield from container


def iterate(items: Iterable[T]) -> Iterator[T]:
    yield from items


def iter_(items: Iterable[T], /) -> Iterator[T]:
    source = begin_iteration(items)
    return source if isinstance(source, GeneratorType) else iterate(source)


def next_(iterator: Iterator[object], default: object = NO_DEFAULT, /) -> object:
    if not isinstance(iterator, GeneratorType):
        trap()
    for item in iterator:
        return item
    if default is NO_DEFAULT:
        raise StopIteration
    return default


def enumerate_(iterable: Iterable[T], start: int = 0) -> Iterator[tuple[int, T]]:
    if not isinstance(start, int):
        trap()
    return _enumerate(begin_iteration(iterable), as_int(start))


def _enumerate(items: Iterable[T], number: int) -> Iterator[tuple[int, T]]:
    for item in items:
        yield number, item
        number += 1


def _is_indexed(items: Iterable[T]) -> TypeGuard[Sequence[T]]:
    return is_indexable(items) and not isinstance(items, set)


def zip_(*iterables: Iterable[object], strict: bool = False) -> Iterator[tuple[object, ...]]:
    strict = bool(strict)
    if not is_known(size(iterables)) or size(iterables) not in (2, 3):
        return _zip_any(_rows(iterables), strict)
    ones, others = begin_iteration(iterables[0]), begin_iteration(iterables[1])
    pairs = _zip_two(ones, others, strict, _is_stateful(iterables[0]))
    if size(iterables) == 2:
        return pairs
    is_stateful = _is_stateful(iterables[0]) or _is_stateful(iterables[1])
    return (
        (a, b, c)
        for (a, b), c in _zip_two(pairs, begin_iteration(iterables[2]), strict, is_stateful)
    )


def _is_stateful(items: Iterable[T]) -> bool:
    """Say whether the rules could notice that one more item has been read from an iterable."""
    return not (is_indexable(items) or isinstance(items, (range, dict)))


def _end_early(strict: bool, has_read_stateful: bool) -> None:
    """Check that a zip may end, now that one iterable has proved shorter than those before it."""
    if strict:
        raise ValueError
    if has_read_stateful and is_resumable():
        trap()  # each time that it is asked again, Python's zip reads from those once more


def _zip_two(
    ones: Iterable[T], others: Iterable[object], strict: bool, is_stateful: bool
) -> Iterator[tuple[T, object]]:
    """Loop over the first iterable, and ask the second for each item."""
    if _is_indexed(others) or isinstance(others, range):
        index = 0
        for one in ones:
            if index >= len(others):
                _end_early(strict, is_stateful)
                return
            yield one, others[index] if isinstance(others, range) else at(others, index)
            index += 1
        if strict and index < len(others):
            raise ValueError
        return
    waiting = iter(others)
    for one in ones:
        other = next(waiting, NOTHING)
        if other is NOTHING:
            _end_early(strict, is_stateful)
            return
        yield one, other
    if strict and next(waiting, NOTHING) is not NOTHING:
        raise ValueError


def _rows(iterables: Iterable[Iterable[T]]) -> list[Sequence[T] | Iterator[T]]:
    """List the iterables, each as a sequence or else as a generator."""
    rows: list[Sequence[T] | Iterator[T]] = new(list)
    for each in iterables:
        source = begin_iteration(each)
        push(rows, source if _is_indexed(source) else iter(source))
    return rows


def _zip_any(rows: list[Any], strict: bool) -> Iterator[tuple[object, ...]]:
    index = 0
    while size(rows):
        column: list[object] = new(list)
        for row in rows:
            if isinstance(row, GeneratorType):
                item = next(row, NOTHING)
            else:
                item = at(row, index) if index < size(row) else NOTHING
            if item is NOTHING:
                if size(column):
                    _end_early(strict, may_hold(rows, GeneratorType))
                elif strict and not all(_ends(each, index) for each in rows):
                    raise ValueError
                return
            push(column, item)
        yield freeze(column, tuple)
        index += 1


def _ends(row: Any, index: int) -> bool:
    if isinstance(row, GeneratorType):
        return next(row, NOTHING) is NOTHING
    return index >= size(row)


def map_(function: Callable[..., T], /, *iterables: Iterable[object]) -> Iterator[T]:
    if size(iterables) == 0:
        trap()
    if size(iterables) == 1:
        return _map_one(function, begin_iteration(iterables[0]))
    return map_rows(function, zip(*iterables))  # noqa: B905


def _map_one(function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    for item in items:
        yield function(item)


def map_rows(function: Callable[..., T], rows: Iterable[Iterable[object]]) -> Iterator[T]:
    """Call a function with the items of each row as its arguments."""
    for row in rows:
        yield function(*row)


def filter_(test: Callable[[T], object] | None, items: Iterable[T], /) -> Iterator[T]:
    return _filter(test, begin_iteration(items))


def _filter(test: Callable[[T], object] | None, items: Iterable[T]) -> Iterator[T]:
    for item in items:
        if item if test is None else test(item):
            yield item


def reversed_(items: Reversible[T], /) -> Iterator[T]:
    if isinstance(items, Mapping):
        return (pair[0] for pair in _from_the_end(items, size(items), stamp_of(items)))
    if isinstance(items, (set, frozenset)):
        trap()
    if isinstance(items, tuple) and not _reverses_as_a_tuple(type(items)):
        trap()
    if is_indexable(items):
        return _from_the_end(items, size(items), stamp_of(items))
    return items.__reversed__()


@compile_time
def _reverses_as_a_tuple(cls: type) -> bool:
    hooks = ("__getitem__", "__len__", "__reversed__")
    return all(getattr(cls, name, None) is getattr(tuple, name, None) for name in hooks)


def _from_the_end(items: Collection[T], count: int, stamp: int) -> Iterator[T]:
    index = count - 1
    while True:
        if isinstance(items, (dict, deque)) and stamp_of(items) != stamp:
            trap()
        if not 0 <= index < size(items):
            return
        yield at(items, index)
        index -= 1


def any_(items: Iterable[T], /) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_(items: Iterable[T], /) -> bool:
    for item in items:
        if not item:
            return False
    return True


def min_(
    *given: object, key: Callable[[T], Comparable] | None = None, default: object = NOTHING
) -> object:
    return _extreme(False, given, key, default)


def max_(
    *given: object, key: Callable[[T], Comparable] | None = None, default: object = NOTHING
) -> object:
    return _extreme(True, given, key, default)


def _extreme(
    is_greatest: bool, given: Any, key: Callable[[T], Comparable] | None, default: object
) -> object:
    """Do the work of `max` or `min`. `given` holds either one iterable or the items themselves."""
    if size(given) == 0 or (size(given) > 1 and default is not NOTHING):
        trap()
    if is_known(size(given)) and size(given) == 2 and key is None:
        first, second = given
        return second if (second > first if is_greatest else second < first) else first
    best = best_key = NOTHING
    for item in given[0] if size(given) == 1 else given:
        own = item if key is None else key(item)
        if best_key is NOTHING or (own > best_key if is_greatest else own < best_key):
            best, best_key = item, own
    if best is not NOTHING:
        return best
    if default is NOTHING:
        raise ValueError
    return default
