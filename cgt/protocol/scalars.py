"""Turn NumPy's scalars into Python's. They print otherwise, and wrap round at an overflow."""

import copy
import dataclasses
import functools
import operator
from typing import TypeVar, cast

T = TypeVar("T")

PYTHONS_OWN = frozenset({int, bool, float, str, bytes, type(None)})
CONTAINERS = (tuple, frozenset)


def plain_numbers(value: T) -> T:
    """Return an equal value with Python's scalars for NumPy's; itself, if it has none."""
    if type(value) in PYTHONS_OWN:
        return value
    if isinstance(value, CONTAINERS):
        if PYTHONS_OWN.issuperset(map(type, value)):  # a search asks this of every position
            return value
        return cast(T, _plain_items(value))
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return cast(T, value.item())  # type: ignore[attr-defined]
    return _plain_fields(value)


def _plain_items(items: tuple[object, ...] | frozenset[object]) -> object:
    plain = list(map(plain_numbers, items))
    if all(map(operator.is_, plain, items)):
        return items
    if type(items) in CONTAINERS:
        return type(items)(plain)
    make = getattr(items, "_make", None)  # which a named tuple has
    return make(plain) if make else items


def _plain_fields(record: T) -> T:
    result = record
    for name in _compared_fields(type(record)):  # type: ignore[arg-type]
        old = getattr(record, name)
        if type(old) not in PYTHONS_OWN and (new := plain_numbers(old)) is not old:
            if result is record:
                result = copy.copy(record)
            object.__setattr__(result, name, new)
    return result


@functools.lru_cache(256)
def _compared_fields(cls: type) -> tuple[str, ...]:
    """Name the fields that a dataclass compares. Others may refer back to their owner."""
    if not dataclasses.is_dataclass(cls) or not cls.__dataclass_params__.eq:  # type: ignore[attr-defined]
        return ()
    return tuple(field.name for field in dataclasses.fields(cls) if field.compare)
