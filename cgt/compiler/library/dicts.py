"""Dicts, as runs of pairs in the order of their insertion, and their kin in `collections`."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.object_primitives import is_equal_item, stamp_of
from cgt.compiler.library.primitives import (
    NOTHING,
    as_count,
    at,
    copied,
    each_case,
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
from cgt.compiler.library.set_primitives import keeps_order

MAPPINGS = (dict, Counter, defaultdict, OrderedDict, MappingProxyType)  # laid out as their pairs
CONSTANT_VIEWS = (type({0: 0}.keys()), type({0: 0}.items()))


def new_dict(given: Any = NOTHING, /, **named: Any) -> Any:
    result = new(dict)
    Dict.update(result, given, **named)
    return result


def new_defaultdict(factory: Any = None, given: Any = NOTHING, /) -> Any:
    if factory is not None and not callable(factory):
        give_up()
    result = new(defaultdict) if factory is None else new(defaultdict, factory)
    Dict.update(result, given)
    return result


def new_counter(given: Any = None, /) -> Any:
    result = new(Counter)
    Counts.update(result, given)
    return result


def from_keys(keys: Iterable[Any], value: Any = None, /) -> Any:
    result = new(dict)
    for key in keys:
        result[key] = value
    return result


def _pairs(mapping: Any) -> Iterator[Any]:
    return _unchanged_pairs(mapping, stamp_of(mapping))


def _unchanged_pairs(mapping: Any, stamp: int) -> Iterator[Any]:
    """Yield the pairs of a dict, which must keep the keys that it had when they were asked for."""
    if stamp_of(mapping) != stamp:
        give_up()
    for index in range(size(mapping)):
        yield at(mapping, index)
        if stamp_of(mapping) != stamp:
            give_up()


@dataclass(frozen=True, eq=False)
class View:
    """What `keys`, `values` and `items` give."""

    _mapping: Any

    def __len__(self) -> int:
        return size(self._mapping)


class Values(View):
    def __iter__(self) -> Iterator[Any]:
        return (pair[1] for pair in _pairs(self._mapping))


class SetView(View):
    """A view that takes part in the operations of sets."""

    def __eq__(self: Any, other: Any) -> Any:
        return set(self) == set(other) if _is_set_like(other) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return set(self) <= set(other) if _is_set_like(other) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return set(self) >= set(other) if _is_set_like(other) else NotImplemented

    # These take CPython's own steps, which decide the order of the result.

    def __and__(self: Any, other: Any) -> Any:
        return each_case(_shared, other, self)

    def __rand__(self: Any, other: Any) -> Any:
        if isinstance(other, CONSTANT_VIEWS) and len(other) >= len(self):
            return {item for item in self if item in other}
        return each_case(_shared, other, self)

    def __or__(self: Any, other: Any) -> set[Any]:
        result = _as_set(self)
        result.update(other)
        return result

    def __ror__(self: Any, other: Any) -> set[Any]:
        result = _as_set(other)
        result.update(self)
        return result

    def __sub__(self: Any, other: Any) -> set[Any]:
        result = _as_set(self)
        result.difference_update(other)
        return result

    def __rsub__(self: Any, other: Any) -> set[Any]:
        result = _as_set(other)
        result.difference_update(self)
        return result


def _as_set(items: Any) -> set[Any]:
    """Make a set. For the keys of a plain dict, Python makes room for all of them at once."""
    if isinstance(items, Keys) and type(fields(items)[0]) is dict:
        return set(fields(items)[0])
    result = set(items)
    if isinstance(items, CONSTANT_VIEWS) and keeps_order(result):
        give_up()  # which does not say what class of dict it is of
    return result


def _shared(other: Any, view: Any) -> Any:
    if type(other) is set and len(view) <= len(other):
        return other.intersection(view)
    if _is_view(other) and len(other) > len(view):
        return {item for item in view if item in other}
    return {item for item in other if item in view}


def _is_view(value: Any) -> bool:
    return isinstance(value, (SetView, CONSTANT_VIEWS))


def _is_set_like(value: Any) -> bool:
    return isinstance(value, (set, frozenset, SetView, CONSTANT_VIEWS))


class Keys(SetView):
    def __iter__(self) -> Iterator[Any]:
        return (pair[0] for pair in _pairs(self._mapping))

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping


class Items(SetView):
    def __iter__(self) -> Iterator[Any]:
        return _pairs(self._mapping)

    def __contains__(self, pair: Any) -> bool:
        if not isinstance(pair, tuple) or size(pair) != 2:
            return False
        return _has_pair(self._mapping, at(pair, 0), at(pair, 1))


def _has_pair(mapping: Any, key: Any, value: Any) -> bool:
    index = index_of_key(mapping, key)
    return index != ABSENT and is_equal_item(at(mapping, index)[1], value)


class Readable:
    """The methods that a dict shares with a read-only proxy of one."""

    def __contains__(self: Any, key: Any) -> bool:
        return index_of_key(self, key) != ABSENT

    def get(self: Any, key: Any, default: Any = None, /) -> Any:
        index = index_of_key(self, key)
        return default if index == ABSENT else at(self, index)[1]

    def keys(self: Any) -> Keys:
        return Keys(self)

    def values(self: Any) -> Values:
        return Values(self)

    def items(self: Any) -> Items:
        return Items(self)


class Proxy(Readable):
    def __getitem__(self: Any, key: Any) -> Any:
        index = index_of_key(self, key)
        if index == ABSENT:
            give_up()  # it may be the proxy of a Counter or a defaultdict
        return at(self, index)[1]


def _add_pairs(given: Any, target: Any) -> None:
    if not hasattr(type(given), "keys"):
        pairs = given
    elif type(given) in MAPPINGS:
        pairs = given.items()
    elif isinstance(given, dict):
        give_up()  # Python passes over some of the methods that a subclass may have replaced
    else:
        pairs = ((key, given[key]) for key in list(given.keys()))
    for key, value in pairs:
        target[key] = value


class Dict(Readable):
    def __getitem__(self: Any, key: Any) -> Any:
        index = index_of_key(self, key)
        if index != ABSENT:
            return at(self, index)[1]
        if isinstance(self, Counter):
            return 0
        if isinstance(self, defaultdict) and setting_of(self) is not None:
            made = self[key] = setting_of(self)()
            return made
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
        Dict.pop(self, key)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        if size(self) != size(other):
            return False
        return all(_has_pair(other, key, value) for key, value in _pairs(self))

    def __or__(self: Any, other: Any) -> Any:
        return Dict.__ior__(Dict.copy(self), other) if isinstance(other, dict) else NotImplemented

    def __ior__(self: Any, other: Any) -> Any:
        Dict.update(self, other)
        return self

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
            each_case(_add_pairs, given, self)
        for key, value in fields(named):
            self[key] = value

    def clear(self: Any) -> None:
        shorten(self, 0)

    def copy(self: Any) -> Any:
        return copied(self, dict)


class Defaultdict(Dict):
    def copy(self: Any) -> Any:
        return new_defaultdict(setting_of(self), self)

    def __or__(self: Any, other: Any) -> Any:
        return Dict.__ior__(self.copy(), other) if isinstance(other, dict) else NotImplemented


def _combined(ones: Any, others: Any, combine: Callable[[Any, Any], Any], alone: Any) -> Any:
    """Make a Counter of the positive counts that two give.

    `combine` gives the count for a key of the first, and `alone` for a key only of the second.
    """
    if not isinstance(others, Counter):
        return NotImplemented
    result = new(Counter)
    for key, count in _pairs(ones):
        _keep_if_positive(result, key, combine(count, others[key]))
    for key, count in _pairs(others):
        if key not in ones:
            _keep_if_positive(result, key, alone(count))
    return result


def _keep_if_positive(counter: Any, key: Any, count: Any) -> None:
    if count > 0:
        push(counter, (key, count))


def _drop_the_rest(counter: Any) -> Any:
    """Keep only the positive counts."""
    return refilled(counter, [pair for pair in _pairs(counter) if pair[1] > 0])


class Counts(Dict):
    """A Counter. Its counts may be any numbers, and each keeps the class that Python gives it."""

    def update(self: Any, given: Any = None, /) -> None:  # type: ignore[override]
        if not isinstance(given, Mapping):
            for key in () if given is None else given:
                self[key] += 1
        elif not size(self):
            Dict.update(self, given)
        else:
            for key, count in given.items():
                self[key] = count + self[key]

    def subtract(self: Any, given: Any = None, /) -> None:
        if isinstance(given, Mapping):
            for key, count in given.items():
                self[key] = self[key] - count
        elif given is not None:
            for key in given:
                self[key] -= 1

    def copy(self: Any) -> Any:
        return copied(self, Counter)

    def total(self: Any) -> Any:
        return sum(self.values())

    def elements(self: Any) -> Iterator[Any]:
        return (key for key, count in _pairs(self) for _ in _times(count))

    def most_common(self: Any, n: int | None = None) -> Any:
        pairs = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return pairs if n is None else pairs[: max(as_count(n), 0)]

    def __delitem__(self: Any, key: Any) -> None:
        Dict.pop(self, key, None)

    def __add__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda a, b: a + b, lambda b: b)

    def __sub__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda a, b: a - b, lambda b: 0 - b)

    def __or__(self: Any, other: Any) -> Any:
        return _combined(self, other, max, lambda b: b)

    def __and__(self: Any, other: Any) -> Any:
        return _combined(self, other, lambda a, b: min(b, a), lambda _: 0)

    def __pos__(self: Any) -> Any:
        return _drop_the_rest(self.copy())

    def __iadd__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            self[key] += count
        return _drop_the_rest(self)

    def __isub__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            self[key] -= count
        return _drop_the_rest(self)

    def __ior__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return _drop_the_rest(self)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] == other[key] for key in (*self, *other))

    def __ne__(self: Any, other: Any) -> Any:
        return not Counts.__eq__(self, other) if isinstance(other, Counter) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] <= other[key] for key in (*self, *other))

    def __ge__(self: Any, other: Any) -> Any:
        return Counts.__le__(other, self) if isinstance(other, Counter) else NotImplemented


def _times(count: int) -> range:
    spend(max(as_count(count), 0))
    return range(count)
