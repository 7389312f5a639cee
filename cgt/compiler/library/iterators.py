"""The builtins that make iterators, and those that use one up."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import GeneratorType
from typing import Any

from cgt.compiler.library.primitives import (
    NOTHING,
    at,
    frozen,
    give_up,
    is_flat,
    is_known,
    new,
    push,
    size,
)

NO_DEFAULT: Any = object()  # since the library itself gives `next` NOTHING


def iterate(items: Iterable[Any]) -> Iterator[Any]:
    yield from items


def iterator_of(items: Any, /) -> Any:
    return items if isinstance(items, GeneratorType) else iterate(items)


def following(iterator: Any, default: Any = NO_DEFAULT, /) -> Any:
    if not isinstance(iterator, GeneratorType):
        give_up()
    for item in iterator:
        return item
    if default is NO_DEFAULT:
        raise StopIteration
    return default


def numbered(iterable: Iterable[Any], start: int = 0) -> Iterator[tuple[int, Any]]:
    number = start | 0
    for item in iterable:
        yield number, item
        number += 1


def _is_indexed(items: Any) -> bool:
    return is_flat(items) and not isinstance(items, set)


def zipped(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    if not is_known(size(iterables)) or size(iterables) not in (2, 3):
        return _zip_any(iterables, strict)
    if size(iterables) == 2:
        return _zip_two(iterables[0], iterables[1], strict)
    pairs = _zip_two(iterables[0], iterables[1], strict)
    return ((a, b, c) for (a, b), c in _zip_two(pairs, iterables[2], strict))


def _zip_two(ones: Any, others: Any, strict: bool) -> Iterator[tuple[Any, Any]]:
    """The first is run through, and the second is asked for each item."""
    if _is_indexed(others) or isinstance(others, range):
        index = 0
        for one in ones:
            if index >= len(others):
                if strict:
                    raise ValueError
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
            if strict:
                raise ValueError
            return
        yield one, other
    if strict and next(waiting, NOTHING) is not NOTHING:
        raise ValueError


def _zip_any(iterables: Any, strict: bool) -> Iterator[Any]:
    rows = new(list)
    for each in iterables:
        push(rows, each if _is_indexed(each) else iter(each))
    index = 0
    while size(rows):
        column = new(list)
        for row in rows:
            if isinstance(row, GeneratorType):
                item = next(row, NOTHING)
            else:
                item = at(row, index) if index < size(row) else NOTHING
            if item is NOTHING:
                if strict and (size(column) or not all(_ends(each, index) for each in rows)):
                    raise ValueError
                return
            push(column, item)
        yield frozen(column, tuple)
        index += 1


def _ends(row: Any, index: int) -> bool:
    if isinstance(row, GeneratorType):
        return next(row, NOTHING) is NOTHING
    return index >= size(row)


def mapped(function: Callable[..., Any], /, *iterables: Any) -> Iterator[Any]:
    if size(iterables) == 1:
        for item in iterables[0]:
            yield function(item)
    else:
        for items in zip(*iterables):  # noqa: B905
            yield function(*items)


def filtered(test: Callable[[Any], Any] | None, items: Iterable[Any], /) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


def backwards(items: Any, /) -> Any:
    if isinstance(items, Mapping):
        return (pair[0] for pair in _from_the_end(items, size(items)))
    if is_flat(items) and not isinstance(items, set | frozenset):
        return _from_the_end(items, size(items))
    return items.__reversed__()


def _from_the_end(items: Any, count: int) -> Iterator[Any]:
    while 0 < count <= size(items):
        count -= 1
        yield at(items, count)


def is_any(items: Iterable[Any], /) -> bool:
    for item in items:
        if item:
            return True
    return False


def are_all(items: Iterable[Any], /) -> bool:
    for item in items:
        if not item:
            return False
    return True


def least(*given: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return _extreme(False, given, key, default)


def greatest(*given: Any, key: Any = None, default: Any = NOTHING) -> Any:
    return _extreme(True, given, key, default)


def _extreme(is_greatest: bool, given: Any, key: Any, default: Any) -> Any:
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
