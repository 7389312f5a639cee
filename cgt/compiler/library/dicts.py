"""Dicts, as runs of pairs in the order of their insertion, and their kin in `collections`."""

from collections import Counter, defaultdict
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping
from dataclasses import dataclass
from typing import Any

from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.primitives import (
    NOTHING,
    at,
    copied,
    expect,
    fields,
    give_up,
    index_of_key,
    new,
    push,
    put,
    setting_of,
    shorten,
    size,
    spend,
)
from cgt.compiler.library.sequences import popped, refilled, remove_at


def new_dict(given: Any = NOTHING, /, **named: Any) -> Any:
    result = new(dict)
    Dict.update(result, given, **named)
    return result


def new_defaultdict(factory: Any = None, given: Any = NOTHING, /) -> Any:
    result = new(defaultdict, factory)
    Dict.update(result, given)
    return result


def new_counter(given: Any = NOTHING, /) -> Any:
    result = new(Counter)
    Counts.update(result, given)
    return result


def from_keys(keys: Iterable[Any], value: Any = None, /) -> Any:
    result = new(dict)
    for key in keys:
        result[key] = value
    return result


def _pairs(mapping: Any) -> Iterator[Any]:
    count = size(mapping)
    for index in range(count):
        yield at(mapping, index)
        if size(mapping) != count:
            give_up()


@dataclass(frozen=True, eq=False)
class Values:
    mapping: Any

    def __iter__(self) -> Iterator[Any]:
        for pair in _pairs(self.mapping):
            yield pair[1]

    def __len__(self) -> int:
        return size(self.mapping)


@dataclass(frozen=True, eq=False)
class Keys(Values):
    def __iter__(self) -> Iterator[Any]:
        yield from self.mapping

    def __contains__(self, key: Any) -> bool:
        return key in self.mapping

    def __eq__(self, other: Any) -> Any:
        return set(self) == set(other) if _is_set_like(other) else False

    def __le__(self, other: Any) -> Any:
        return set(self) <= set(other) if _is_set_like(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return set(self) >= set(other) if _is_set_like(other) else NotImplemented

    def __and__(self, other: Any) -> set[Any]:
        return set(self) & set(other)

    def __or__(self, other: Any) -> set[Any]:
        return set(self) | set(other)

    def __sub__(self, other: Any) -> set[Any]:
        return set(self) - set(other)

    def __rsub__(self, other: Any) -> set[Any]:
        return set(other) - set(self)

    __rand__, __ror__ = __and__, __or__


def _is_set_like(value: Any) -> bool:
    return isinstance(value, (set, frozenset, Keys, KeysView, ItemsView))


@dataclass(frozen=True, eq=False)
class Items(Keys):
    def __iter__(self) -> Iterator[Any]:
        return _pairs(self.mapping)

    def __contains__(self, pair: Any) -> bool:
        return any(each == pair for each in self)


class Dict:
    def __contains__(self: Any, key: Any) -> bool:
        return index_of_key(self, key) != ABSENT

    def __getitem__(self: Any, key: Any) -> Any:
        index = index_of_key(self, key)
        if index != ABSENT:
            return at(self, index)[1]
        if isinstance(self, Counter):
            return 0
        if isinstance(self, defaultdict) and setting_of(self) is not None:
            return Dict.setdefault(self, key, setting_of(self)())
        raise KeyError

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        expect(self, (key, value))
        index = index_of_key(self, key)
        spend(size(self) >> 2)
        if index == ABSENT:
            push(self, (key, value))
        else:
            put(self, index, (at(self, index)[0], value))

    def __delitem__(self: Any, key: Any) -> None:
        Dict.pop(self, key, None if isinstance(self, Counter) else NOTHING)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        if isinstance(self, Counter) and isinstance(other, Counter):
            return all(self[key] == other[key] for key in (*self, *other))
        if size(self) != size(other):
            return False
        return all(key in other and other[key] == value for key, value in _pairs(self))

    def __ne__(self: Any, other: Any) -> Any:
        return not Dict.__eq__(self, other) if isinstance(other, dict) else NotImplemented

    def __or__(self: Any, other: Any) -> Any:
        return Dict.__ior__(Dict.copy(self), other) if isinstance(other, dict) else NotImplemented

    def __ior__(self: Any, other: Any) -> Any:
        Dict.update(self, other)
        return self

    def get(self: Any, key: Any, default: Any = None, /) -> Any:
        index = index_of_key(self, key)
        return default if index == ABSENT else at(self, index)[1]

    def setdefault(self: Any, key: Any, default: Any = None, /) -> Any:
        index = index_of_key(self, key)
        if index != ABSENT:
            return at(self, index)[1]
        push(self, (key, default))
        return default

    def pop(self: Any, key: Any, default: Any = NOTHING, /) -> Any:
        index = index_of_key(self, key)
        if index != ABSENT:
            value = at(self, index)[1]
            remove_at(self, index)
            return value
        if default is NOTHING:
            raise KeyError
        return default

    def popitem(self: Any) -> Any:
        return popped(self, KeyError)

    def update(self: Any, given: Any = NOTHING, /, **named: Any) -> None:
        if given is not NOTHING:
            for key, value in given.items() if isinstance(given, Mapping) else given:
                self[key] = value
        for key, value in fields(named):
            self[key] = value

    def clear(self: Any) -> None:
        shorten(self, 0)

    def copy(self: Any) -> Any:
        if isinstance(self, defaultdict):
            return new_defaultdict(setting_of(self), self)
        return copied(self, Counter if isinstance(self, Counter) else dict)

    def keys(self: Any) -> Keys:
        return Keys(self)

    def values(self: Any) -> Values:
        return Values(self)

    def items(self: Any) -> Items:
        return Items(self)


def _count(counter: Any, given: Any, sign: int) -> None:
    if isinstance(given, Mapping):
        for key, count in given.items():
            counter[key] += sign * count
    elif given is not NOTHING:
        for key in given:
            counter[key] += sign


def _combined(ones: Any, others: Any, combine: Any) -> Any:
    """The positive counts that come of each key's two."""
    if not isinstance(others, Counter):
        return NotImplemented
    result = new(Counter)
    for key in (*ones, *(key for key in others if key not in ones)):
        count = combine(ones[key], others[key])
        if count > 0:
            push(result, (key, count))
    return result


class Counts(Dict):
    def update(self: Any, given: Any = NOTHING, /) -> None:  # type: ignore[override]
        _count(self, given, 1)

    def subtract(self: Any, given: Any = NOTHING, /) -> None:
        _count(self, given, -1)

    def total(self: Any) -> Any:
        return sum(self.values())

    def elements(self: Any) -> Iterator[Any]:
        for key, count in _pairs(self):
            for _ in range(count):
                spend(1)
                yield key

    def most_common(self: Any, n: int | None = None) -> Any:
        pairs = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return pairs if n is None else pairs[: max(n, 0)]

    def __add__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda a, b: a + b)

    def __sub__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda a, b: a - b)

    def __or__(self: Any, other: Any) -> Any:
        return _combined(self, other, max)

    def __and__(self: Any, other: Any) -> Any:
        return _combined(self, other, min)

    def __pos__(self: Any) -> Any:
        return _combined(self, self, max)

    def __iadd__(self: Any, other: Any) -> Any:
        return refilled(self, (self + other).items())

    def __isub__(self: Any, other: Any) -> Any:
        return refilled(self, (self - other).items())

    def __ior__(self: Any, other: Any) -> Any:
        return refilled(self, (self | other).items())

    def __le__(self: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] <= other[key] for key in (*self, *other))

    def __ge__(self: Any, other: Any) -> Any:
        return Counts.__le__(other, self) if isinstance(other, Counter) else NotImplemented
