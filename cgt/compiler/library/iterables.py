"""The first step of every lazy builtin, such as `map`: to call `iter` on its arguments at once."""

from collections import deque
from collections.abc import Iterable, Iterator
from types import GeneratorType
from typing import Any

from cgt.compiler.library.object_primitives import stamp_of
from cgt.compiler.library.primitives import each_case, give_up, is_flat, is_known

FIXED_WHILE_ITERATED = (dict, set, deque)  # Python raises if one changes under its iterator


def opened(items: Any) -> Any:
    """Do now what `iter(items)` does at once, and return something to loop over later.

    A sequence is returned as it is, since a loop over it is cheaper than one over a generator.
    """
    return each_case(_opened, items)


def _opened(items: Any) -> Any:
    if isinstance(items, FIXED_WHILE_ITERATED) and not is_known(items):
        return _unless_changed(items, stamp_of(items))
    if is_flat(items) or isinstance(items, (GeneratorType, range)):
        return items
    if not isinstance(items, Iterable):
        give_up()
    if is_known(items):
        return items
    iterator = items.__iter__()
    if not isinstance(iterator, Iterator):
        give_up()
    return iterator


def _unless_changed(container: Any, stamp: int) -> Iterator[Any]:
    if stamp_of(container) != stamp:
        give_up()
    yield from container
