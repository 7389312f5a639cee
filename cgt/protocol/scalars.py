"""Turn NumPy's scalars into Python's. They print otherwise, and wrap round at an overflow."""

import copy
import dataclasses
import operator
from typing import Any, TypeVar, cast

T = TypeVar("T")

PYTHONS_OWN = frozenset({int, bool, float, str, bytes, type(None)})


def plain_numbers(value: T) -> T:
    """An equal value with Python's scalars for NumPy's; the same object if it has none."""
    if type(value) in PYTHONS_OWN:
        return value
    if isinstance(value, tuple | frozenset):
        return cast(T, _plain_items(value))
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return cast(T, value.item())  # type: ignore[attr-defined]
    if dataclasses.is_dataclass(type(value)):
        return _plain_fields(value)
    return value


def _plain_items(items: tuple[Any, ...] | frozenset[Any]) -> object:
    if PYTHONS_OWN.issuperset(map(type, items)):
        return items
    plain = list(map(plain_numbers, items))
    if all(map(operator.is_, plain, items)):
        return items
    if type(items) in (tuple, frozenset):
        return type(items)(plain)
    make = getattr(items, "_make", None)  # which a named tuple has
    return make(plain) if make else items


def _plain_fields(record: T) -> T:
    """Only the fields that are compared, since another may refer back to the record."""
    result = record
    for field in dataclasses.fields(cast(Any, record)):
        if not field.compare or record.__class__.__eq__ is object.__eq__:
            continue
        old = getattr(record, field.name)
        if (new := plain_numbers(old)) is not old:
            if result is record:
                result = copy.copy(record)
            object.__setattr__(result, field.name, new)
    return result
