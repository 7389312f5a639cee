"""Primitives that ask how an object behaves. `front/primitives/python.py` writes their code."""

from collections.abc import Callable
from typing import Any

from cgt.compiler.library.primitives import declared

# Whether two items are equal as a container sees it, for which an object always equals itself.
is_equal_item: Callable[[Any, Any], bool] = declared("is_equal_item")

# Whether a value may hold, at any depth, an object whose comparisons are written in Python.
has_custom_order: Callable[[Any], bool] = declared("has_custom_order")

# Whether the generator that asks may be resumed after its end. An inlined one never is.
is_resumable: Callable[[], bool] = declared("is_resumable")

# A number that stays the same for as long as a dict or a deque neither gains nor loses an item.
stamp_of: Callable[[Any], int] = declared("stamp_of")


def classes_where(test: Callable[[type], bool]) -> type:
    """Make a virtual base of every class that passes a test, for `may_hold` to look for."""

    class Tester(type):
        def __subclasscheck__(cls, other: type) -> bool:
            return test(other)

    return Tester("Passing", (), {})
