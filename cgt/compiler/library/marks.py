"""Decorators by which cgt's own functions tell the compiler how to treat them."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

EARLY: set[Callable[..., Any]] = set()
RECURSIVE: set[Callable[..., Any]] = set()
APART: set[Callable[..., Any]] = set()


def early(function: F) -> F:
    """Run this function of the library in Python, while compiling. It is given only constants."""
    EARLY.add(function)
    return function


def apart(function: F) -> F:
    """Do not inline this function: compile it once for each list of types that it is given."""
    APART.add(function)
    return function


def recursive(function: F) -> F:
    """This function follows a value down, so keep it apart where that may have no bottom."""
    RECURSIVE.add(function)
    return function
