"""Dicts, Counters and defaultdicts, each stored as its pairs in the order of insertion."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Generic, TypeAlias, TypeGuard

from cgt.compiler.library.intrinsics import (
    NOTHING,
    admit_type,
    as_count,
    at,
    copied,
    dispatch,
    fields,
    index_of_key,
    is_equal_item,
    keeps_order,
    new,
    push,
    put,
    setting_of,
    shorten,
    size,
    spend_fuel,
    stamp_of,
    trap,
)
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.protocols import K, Pairs, T, V
from cgt.compiler.library.sequences import remove_at

MAPPINGS = (dict, Counter, defaultdict, OrderedDict, MappingProxyType)  # laid out as their pairs
CONSTANT_VIEWS = (type({0: 0}.keys()), type({0: 0}.items()))

Entries: TypeAlias = Pairs[K, V] | Mapping[K, V] | Iterable[tuple[K, V]]
"""What a dict can be made or updated from."""


def new_dict(given: Entries[K, V] = NOTHING, /, **named: V) -> dict[K, V]:
    result: dict[K, V] = new(dict)
    Dict.update(result, given, **named)
    return result


def new_defaultdict(
    factory: Callable[[], V] | None = None, given: Entries[K, V] = NOTHING, /
) -> defaultdict[K, V]:
    if factory is not None and not callable(factory):
        trap()
    result: defaultdict[K, V] = new(defaultdict) if factory is None else new(defaultdict, factory)
    Dict.update(result, given)
    return result


def new_counter(given: Mapping[K, int] | Iterable[K] | None = None, /) -> Counter[K]:
    result: Counter[K] = new(Counter)
    Counts.update(result, given)
    return result


def from_keys(keys: Iterable[K], value: V | None = None, /) -> dict[K, V | None]:
    result: dict[K, V | None] = new(dict)
    for key in keys:
        result[key] = value
    return result


def _pairs(mapping: Pairs[K, V]) -> Iterator[tuple[K, V]]:
    return _unchanged_pairs(mapping, stamp_of(mapping))


def _unchanged_pairs(mapping: Pairs[K, V], stamp: int) -> Iterator[tuple[K, V]]:
    """Yield the pairs of a dict, and trap if its keys change meanwhile."""
    if stamp_of(mapping) != stamp:
        trap()
    for index in range(size(mapping)):
        yield at(mapping, index)
        if stamp_of(mapping) != stamp:
            trap()


@dataclass(frozen=True, eq=False)
class View(Generic[K, V]):
    """The result of a dict's `keys`, `values` or `items`."""

    _mapping: Pairs[K, V]

    def __len__(self) -> int:
        return size(self._mapping)


class ValuesView(View[K, V]):
    def __iter__(self) -> Iterator[V]:
        return (pair[1] for pair in _pairs(self._mapping))


class SetView(View[K, V]):
    """A view that takes part in the operations of sets."""

    def __eq__(self: Collection[T], other: object) -> bool:
        return set(self) == set(other) if _is_set_like(other) else NotImplemented

    def __le__(self: Collection[T], other: object) -> bool:
        return set(self) <= set(other) if _is_set_like(other) else NotImplemented

    def __ge__(self: Collection[T], other: object) -> bool:
        return set(self) >= set(other) if _is_set_like(other) else NotImplemented

    # These take CPython's own steps, which decide the order of the result.

    def __and__(self: Collection[T], other: Collection[T]) -> set[T]:
        return dispatch(_intersection, other, self)

    def __rand__(self: Collection[T], other: Collection[T]) -> set[T]:
        if isinstance(other, CONSTANT_VIEWS) and len(other) >= len(self):
            return {item for item in self if item in other}
        return dispatch(_intersection, other, self)

    def __or__(self: Collection[T], other: Collection[T]) -> set[T]:
        result = _as_set(self)
        result.update(other)
        return result

    def __ror__(self: Collection[T], other: Collection[T]) -> set[T]:
        result = _as_set(other)
        result.update(self)
        return result

    def __sub__(self: Collection[T], other: Collection[T]) -> set[T]:
        result = _as_set(self)
        result.difference_update(other)
        return result

    def __rsub__(self: Collection[T], other: Collection[T]) -> set[T]:
        result = _as_set(other)
        result.difference_update(self)
        return result


def _as_set(items: Iterable[T]) -> set[T]:
    """Make a set. For the keys of a plain dict, Python makes room for all of them at once."""
    if isinstance(items, KeysView) and type(fields(items)[0]) is dict:
        return set(fields(items)[0])
    result = set(items)
    if isinstance(items, CONSTANT_VIEWS) and keeps_order(result):
        trap()  # a constant view does not reveal the class of its dict, which affects the order
    return result


def _intersection(other: Collection[T], view: Collection[T]) -> set[T]:
    """Intersect a view with an iterable, by the steps that CPython takes."""
    if type(other) is set and len(view) <= len(other):
        return other.intersection(view)
    if _is_view(other) and len(other) > len(view):
        return {item for item in view if item in other}
    return {item for item in other if item in view}


def _is_view(value: object) -> bool:
    return isinstance(value, (SetView, CONSTANT_VIEWS))


def _is_set_like(value: object) -> TypeGuard[Collection[object]]:
    return isinstance(value, (set, frozenset, SetView, CONSTANT_VIEWS))


class KeysView(SetView[K, V]):
    def __iter__(self) -> Iterator[K]:
        return (pair[0] for pair in _pairs(self._mapping))

    def __contains__(self, key: object) -> bool:
        return key in self._mapping


class ItemsView(SetView[K, V]):
    def __iter__(self) -> Iterator[tuple[K, V]]:
        return _pairs(self._mapping)

    def __contains__(self, pair: object) -> bool:
        if not isinstance(pair, tuple) or size(pair) != 2:
            return False
        return _has_pair(self._mapping, at(pair, 0), at(pair, 1))


def _has_pair(mapping: Pairs[K, V], key: object, value: object) -> bool:
    index = index_of_key(mapping, key)
    return index != ABSENT and is_equal_item(at(mapping, index)[1], value)


class Readable:
    """The methods that a dict shares with a read-only proxy of one."""

    def __contains__(self: Pairs[K, V], key: object) -> bool:
        return index_of_key(self, key) != ABSENT

    def get(self: Pairs[K, V | None], key: K, default: V | None = None, /) -> V | None:
        index = index_of_key(self, key)
        return default if index == ABSENT else at(self, index)[1]

    def keys(self: Pairs[K, V]) -> KeysView[K, V]:
        return KeysView(self)

    def values(self: Pairs[K, V]) -> ValuesView[K, V]:
        return ValuesView(self)

    def items(self: Pairs[K, V]) -> ItemsView[K, V]:
        return ItemsView(self)


class Proxy(Readable):
    def __getitem__(self: Pairs[K, V], key: K) -> V:
        index = index_of_key(self, key)
        if index == ABSENT:
            trap()  # it may be the proxy of a Counter or a defaultdict
        return at(self, index)[1]


def _add_pairs(given: Any, target: Pairs[K, V]) -> None:
    if not hasattr(type(given), "keys"):
        pairs = given
    elif type(given) in MAPPINGS:
        pairs = given.items()
    elif isinstance(given, dict):
        trap()  # Python passes over some of the methods that a subclass may have replaced
    else:
        pairs = ((key, given[key]) for key in list(given.keys()))
    for key, value in pairs:
        target[key] = value


class Dict(Readable):
    def __getitem__(self: Pairs[K, V], key: K) -> V:
        index = index_of_key(self, key)
        if index != ABSENT:
            return at(self, index)[1]
        if isinstance(self, Counter):
            return 0
        if isinstance(self, defaultdict) and setting_of(self) is not None:
            made: V = setting_of(self)()
            self[key] = made
            return made
        raise KeyError

    def __setitem__(self: Pairs[K, V], key: K, value: V) -> None:
        admit_type(self, (key, value))
        index = index_of_key(self, key)
        spend_fuel(size(self) >> 2)
        if index == ABSENT:
            push(self, (key, value))
        else:
            put(self, index, (at(self, index)[0], value))

    def __delitem__(self: Pairs[K, V], key: K) -> None:
        Dict.pop(self, key)

    def __eq__(self: Pairs[K, V], other: object) -> bool:
        if not isinstance(other, dict):
            return NotImplemented
        if size(self) != size(other):
            return False
        return all(_has_pair(other, key, value) for key, value in _pairs(self))

    def __or__(self: Any, other: Any) -> object:
        return Dict.__ior__(Dict.copy(self), other) if isinstance(other, dict) else NotImplemented

    def __ior__(self: Any, other: Any) -> object:
        Dict.update(self, other)
        return self

    def setdefault(self: Pairs[K, V | None], key: K, default: V | None = None, /) -> V | None:
        index = index_of_key(self, key)
        if index != ABSENT:
            return at(self, index)[1]
        push(self, (key, default))
        return default

    def pop(self: Pairs[K, V], key: K, default: V = NOTHING, /) -> V:
        index = index_of_key(self, key)
        if index != ABSENT:
            value = at(self, index)[1]
            remove_at(self, index)
            return value
        if default is NOTHING:
            raise KeyError
        return default

    def popitem(self: Pairs[K, V]) -> tuple[K, V]:
        if not size(self):
            raise KeyError
        pair = at(self, size(self) - 1)
        shorten(self, size(self) - 1)
        return pair

    def update(self: Pairs[K, V], given: Entries[K, V] = NOTHING, /, **named: V) -> None:
        if given is not NOTHING:
            dispatch(_add_pairs, given, self)
        for key, value in fields(named):
            self[key] = value

    def clear(self: Pairs[K, V]) -> None:
        shorten(self, 0)

    def copy(self: Pairs[K, V]) -> Pairs[K, V]:
        return copied(self, dict)


class Defaultdict(Dict):
    def copy(self: Pairs[K, V]) -> Pairs[K, V]:
        return new_defaultdict(setting_of(self), self)

    def __or__(self: Pairs[K, V], other: object) -> object:
        return Dict.__ior__(self.copy(), other) if isinstance(other, dict) else NotImplemented


def _combined(
    ones: Pairs[K, int],
    others: object,
    combine: Callable[[int, int], int],
    alone: Callable[[int], int],
) -> object:
    """Combine two Counters into a new one, which keeps only the positive counts.

    `combine` gives the count for a key of the first, and `alone` for a key only of the second.
    """
    if not isinstance(others, Counter):
        return NotImplemented
    result: Pairs[K, int] = new(Counter)
    for key, count in _pairs(ones):
        _keep_if_positive(result, key, combine(count, others[key]))
    for key, count in _pairs(others):
        if key not in ones:
            _keep_if_positive(result, key, alone(count))
    return result


def _keep_if_positive(counter: Pairs[K, int], key: K, count: int) -> None:
    if count > 0:
        push(counter, (key, count))


def _keep_positive(counter: Pairs[K, int]) -> Pairs[K, int]:
    """Keep only the positive counts."""
    kept = [pair for pair in _pairs(counter) if pair[1] > 0]
    shorten(counter, 0)
    for pair in kept:
        push(counter, pair)
    return counter


class Counts(Dict):
    """A Counter. Its counts may be any numbers, and each keeps the class that Python gives it."""

    def update(  # type: ignore[override]
        self: Pairs[K, int], given: Mapping[K, int] | Iterable[K] | None = None, /
    ) -> None:
        if not isinstance(given, Mapping):
            for key in () if given is None else given:
                self[key] += 1
        elif not size(self):
            Dict.update(self, given)
        else:
            for key, count in given.items():
                self[key] = count + self[key]

    def subtract(
        self: Pairs[K, int], given: Mapping[K, int] | Iterable[K] | None = None, /
    ) -> None:
        if isinstance(given, Mapping):
            for key, count in given.items():
                self[key] = self[key] - count
        elif given is not None:
            for key in given:
                self[key] -= 1

    def copy(self: Pairs[K, V]) -> Any:
        return copied(self, Counter)

    def total(self: Pairs[K, int]) -> int:
        return sum(self.values())

    def elements(self: Pairs[K, int]) -> Iterator[K]:
        return (key for key, count in _pairs(self) for _ in _times(count))

    def most_common(self: Pairs[K, int], n: int | None = None) -> list[tuple[K, int]]:
        pairs = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return pairs if n is None else pairs[: max(as_count(n), 0)]

    def __delitem__(self: Pairs[K, object], key: K) -> None:
        Dict.pop(self, key, None)

    def __add__(self: Any, other: Any) -> object:
        return _combined(self, other, lambda a, b: a + b, lambda b: b)

    def __sub__(self: Any, other: Any) -> object:
        return _combined(self, other, lambda a, b: a - b, lambda b: 0 - b)

    def __or__(self: Any, other: Any) -> Any:
        return _combined(self, other, max, lambda b: b)

    def __and__(self: Pairs[K, int], other: object) -> object:
        return _combined(self, other, lambda a, b: min(b, a), lambda _: 0)

    def __pos__(self: Pairs[K, int]) -> Pairs[K, int]:
        return _keep_positive(self.copy())

    def __iadd__(self: Any, other: Any) -> object:
        for key, count in other.items():
            self[key] += count
        return _keep_positive(self)

    def __isub__(self: Any, other: Any) -> object:
        for key, count in other.items():
            self[key] -= count
        return _keep_positive(self)

    def __ior__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return _keep_positive(self)

    def __eq__(self: Any, other: object) -> bool:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] == other[key] for key in (*self, *other))

    def __ne__(self: Pairs[K, int], other: object) -> bool:
        return not Counts.__eq__(self, other) if isinstance(other, Counter) else NotImplemented

    def __le__(self: Any, other: object) -> bool:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] <= other[key] for key in (*self, *other))

    def __ge__(self: Pairs[K, int], other: object) -> bool:
        return Counts.__le__(other, self) if isinstance(other, Counter) else NotImplemented


def _times(count: int) -> range:
    spend_fuel(max(as_count(count), 0))
    return range(count)
