"""Introspection of classes: their fields, and where their methods come from."""

import dataclasses
import dis
import functools
from collections import Counter, OrderedDict, defaultdict, deque
from enum import Enum
from fractions import Fraction
from types import FunctionType, MappingProxyType
from typing import Any

import numpy as np

from cgt.protocol import Game

MISSING = object()

DICTS = frozenset({dict, Counter, defaultdict, OrderedDict, MappingProxyType})
SETS = frozenset({set, frozenset})
VIEWS = frozenset({type({0: 0}.keys()), type({0: 0}.values()), type({0: 0}.items())})
CONTAINERS = frozenset({str, bytes, bytearray, tuple, list, deque, *SETS, *DICTS, *VIEWS})
BUILTIN_FIELDS: dict[type, tuple[str, ...]] = {
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
    complex: ("real", "imag"),
    Fraction: ("numerator", "denominator"),
}
MUTABLE = frozenset({bytearray, list, set, deque, *DICTS})
# The methods of a number that comparisons, lookups and builtins use. Operators are checked singly.
NUMBER_PROTOCOL = (
    *("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__"),
    *("__index__", "__int__", "__float__", "__abs__", "__round__", "__floor__", "__ceil__"),
    *("__divmod__", "__rdivmod__", "__pow__", "__rpow__", "__rmul__"),
)


def is_named_tuple(cls: object) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")


def is_frozen(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) and member(cls, "__dataclass_params__").frozen


def field_names(cls: Any) -> tuple[str, ...] | None:
    """Return the fields of a class whose instances are immutable structs, or else None."""
    if is_named_tuple(cls):
        return tuple(member(cls, "_fields"))
    if cls in BUILTIN_FIELDS:
        return BUILTIN_FIELDS[cls]
    # A game is never split into fields, so whatever it derives from its parameters stays constant.
    if is_frozen(cls) and not issubclass(cls, Game | Enum):
        return tuple(field.name for field in dataclasses.fields(cls))
    return None


def is_struct(value: object) -> bool:
    """Say whether a constant can be held as a struct, having no state beyond its fields."""
    cls = type(value)
    names = field_names(cls)
    if names is None or has_method_of(cls, "__eq__", object):
        return False
    others = set(getattr(value, "__dict__", ())) - set(names)
    return all(isinstance(member(cls, name), functools.cached_property) for name in others)


def member(cls: type, name: str) -> Any:
    """Look a name up along a class's MRO, without binding it. Return MISSING if it is absent."""
    for base in cls.__mro__:
        if name in vars(base):
            return vars(base)[name]
    return MISSING


def has_method_of(cls: type, name: str, base: type) -> bool:
    """Say whether a class inherits a method from `base` unchanged."""
    return member(cls, name) is vars(base)[name]


@functools.lru_cache(1024)
def acts_as(cls: type, base: type) -> bool:
    """Say whether a class is `base`, or a subclass that compares and converts as that does."""
    return issubclass(cls, base) and all(
        member(cls, name) is member(base, name) for name in NUMBER_PROTOCOL
    )


def is_generated(function: object) -> bool:
    """Say whether `dataclass` or `namedtuple` generated this method."""
    function = getattr(function, "__wrapped__", function)
    code = getattr(function, "__code__", None)
    return (
        code is not None
        and code.co_filename == "<string>"
        and ("__create_fn__" in code.co_qualname or code.co_name == "<lambda>")
    )


def is_array(cls: object) -> bool:
    return cls is np.ndarray


def items_of(container: Any) -> list[object]:
    """List the items of a constant container as compiled code stores them: a dict's are pairs."""
    return list(container.items() if type(container) in DICTS else container)


def attribute_names(cls: type) -> tuple[str, ...]:
    """Return a struct's fields, or every attribute that a mutable class's methods assign."""
    if (names := field_names(cls)) is not None:
        return names
    return _assigned_attributes(cls)


@functools.lru_cache(256)
def _assigned_attributes(cls: type) -> tuple[str, ...]:
    found = (
        [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    )
    for base in cls.__mro__:
        for method in vars(base).values():
            if isinstance(method, FunctionType):
                steps = dis.get_instructions(method)
                found += [step.argval for step in steps if step.opname == "STORE_ATTR"]
    return tuple(name for name in dict.fromkeys(found) if type(member(cls, name)) is not property)
