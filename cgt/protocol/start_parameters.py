"""Parameters that only `start` reads. Games that differ only in those have the same rules."""

import dataclasses
from typing import Any, TypeVar, overload

from cgt.protocol import parameters
from cgt.protocol.overrides import PRESENTATION, is_built_in

T = TypeVar("T")

MARK = "cgt.start_parameter"  # a key in the metadata of a field
# What a subclass may define and still have its base's rules. Some solvers call `estimate`.
NO_RULES = {*PRESENTATION, "_needs_decorator", "_rules_version"} - {"estimate"}


@overload
def start_parameter() -> Any: ...
@overload
def start_parameter(default: T) -> T: ...
def start_parameter(default: object = dataclasses.MISSING) -> Any:
    """Declare a field that only `start` reads, so that `tabulate` solves all its values at once.

    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Halve(cgt.Game):
    ...     heap: int = cgt.start_parameter(30)
    ...     def start(self):
    ...         return self.heap
    ...     def options(self, heap):
    ...         return range(heap // 2, heap)
    >>> Halve().heap
    30
    """
    return dataclasses.field(default=default, metadata={MARK: True})


def declared(cls: type) -> frozenset[str]:
    """Name the start parameters of a game class. `misere` is never one."""
    return frozenset(name for name in parameters.fields(cls) if _is_declared(cls, name))


def has_built_in_rules(cls: type) -> bool:
    """Whether a class is a built-in game, or changes only the defaults and the looks of one."""
    return _keeps_rules(cls, next(filter(is_built_in, cls.__mro__)))


def _is_declared(cls: type, name: str) -> bool:
    """Whether a field is a start parameter in a class, which may have inherited the declaration.

    A subclass inherits a plugin's declaration, unless it has both new rules and a new default.
    A built-in game's declaration is about that game's rules alone.
    """
    marking = [base for base in cls.__mro__ if _is_marked(parameters.field_of(base, name))]
    if name == "misere" or not marking:
        return False
    field = parameters.field_of(marking[0], name)
    if any(is_built_in(base) and parameters.field_of(base, name) is field for base in marking):
        return has_built_in_rules(cls)
    return _keeps_rules(cls, marking[0])


def _is_marked(field: parameters.Field | None) -> bool:
    return field is not None and MARK in field.metadata


def _keeps_rules(cls: type, base: type) -> bool:
    added = {name for each in cls.__mro__ if each not in base.__mro__ for name in vars(each)}
    return all(name.startswith("__") for name in added - NO_RULES - parameters.fields(cls).keys())
