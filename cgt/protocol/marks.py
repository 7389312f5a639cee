"""Marks: the attributes that decorators such as `symmetric` set on a game's methods."""

from collections.abc import Callable
from typing import TypeVar

from cgt.errors import RulesError

Method = TypeVar("Method", bound=Callable[..., object])


def marked(method: Method, mark: str, misplaced: str) -> Method:
    """Set a mark on a method. `misplaced` is the error for anything that is no method."""
    if isinstance(method, type) or not callable(method):
        raise RulesError(misplaced)
    setattr(method, mark, True)
    return method


def has_mark(method: object, mark: str) -> bool:
    """Whether a method has a mark, above or below its other decorators."""
    inner = getattr(method, "__wrapped__", None)
    return hasattr(method, mark) or (inner is not None and has_mark(inner, mark))
