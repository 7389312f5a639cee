"""Equal values share a code, so `True` may come back from a key as `1`. That is a *blur*."""

import dataclasses
from typing import Any

ATOMS = frozenset({int, str, bool, type(None)})


def is_mild(given: type, decoded: type) -> bool:
    """Whether only a question about the class, such as `is True`, can tell the two apart."""
    if (given, decoded) == (bool, int):
        return True
    if given is not tuple or not issubclass(decoded, tuple):
        return False
    own = {name for cls in decoded.__mro__ if cls not in tuple.__mro__ for name in vars(cls)}
    operators = {name for name in own if callable(getattr(tuple, name, None))}
    return operators <= {"__new__", "__repr__", "__getnewargs__", "__class_getitem__"}


def blur_in(given: Any, decoded: Any, allows_mild: bool) -> tuple[Any, Any] | None:
    """A part of a value that has come back as another class, and what it has come back as."""
    cls = type(given)
    if cls is not type(decoded) and not (allows_mild and is_mild(cls, type(decoded))):
        return given, decoded
    if cls in ATOMS:
        return None
    if isinstance(given, tuple | frozenset):
        classes = {*map(type, given), *map(type, decoded)}
        if classes <= ATOMS and not {int, bool} <= classes:  # a short cut, for most positions
            return None
    if isinstance(given, tuple):
        pairs = list(zip(given, decoded, strict=True))
    elif isinstance(given, frozenset):
        twins = {item: item for item in decoded}
        pairs = [(item, twins[item]) for item in given]
    elif dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
        pairs = [(getattr(given, name), getattr(decoded, name)) for name in names]
    else:
        return None
    return next(filter(None, (blur_in(*pair, allows_mild) for pair in pairs)), None)
