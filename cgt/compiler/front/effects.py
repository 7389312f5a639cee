"""Watch what a folded call could change, and put it back if it does."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from cgt.compiler.front import classes
from cgt.compiler.front.frames import is_foreign
from cgt.compiler.front.types import SIMPLE
from cgt.model.job import Job
from cgt.runtime.codes import with_nested

INERT = SIMPLE | {float, bytes, range}
CONTAINERS = (list, set, dict, deque, bytearray)


def attributes_of(value: object) -> dict[str, object]:
    names = [name for cls in type(value).__mro__ for name in _slots(cls)]
    slotted = {name: getattr(value, name) for name in names if hasattr(value, name)}
    own = getattr(value, "__dict__", None)  # a `__getattr__` may answer with anything
    return {**slotted, **own} if isinstance(own, Mapping) else slotted


def _slots(cls: type) -> list[str]:
    if "__slots__" not in vars(cls):  # a builtin class has members too, which cannot change
        return []
    return [name for name, each in vars(cls).items() if type(each).__name__ == "member_descriptor"]


def _content(value: object) -> Any:
    """A shallow copy, if it can change."""
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, CONTAINERS):
        return list(value)
    if type(value) is np.ndarray:
        return value.copy()
    if isinstance(value, tuple | frozenset | type | ModuleType | FunctionType | MethodType):
        return None
    if isinstance(value, Job):  # which the rules cannot reach, and which holds all that is solved
        return None
    return attributes_of(value)


def _within(value: object, content: object) -> Iterable[object]:
    """What a call that is handed this value can reach."""
    if isinstance(value, MethodType):
        return value.__self__, value.__func__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, FunctionType):
        return () if is_foreign(value) else _named_by(value)
    if isinstance(content, dict):
        own = [] if isinstance(value, dict) else vars(type(value)).values()
        return [*content.values(), *own]
    return value if isinstance(value, (tuple, frozenset, *CONTAINERS)) else ()


def _named_by(function: FunctionType) -> list[object]:
    codes = with_nested(function.__code__)
    named = [function.__globals__.get(name) for code in codes for name in code.co_names]
    for cell in function.__closure__ or ():
        try:
            named.append(cell.cell_contents)
        except ValueError:  # it is still empty
            continue
    return [*named, *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]


class Watch:
    def __init__(self, roots: Iterable[object]) -> None:
        self._before: list[tuple[object, object]] = []
        waiting, seen = list(roots), set()
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen.add(id(value))
                if (content := _content(value)) is not None:
                    self._before.append((value, content))
                waiting += [each for each in _within(value, content) if type(each) not in INERT]

    def undo(self, may_grow: Callable[[object], bool]) -> list[object]:
        """What has changed. A memo may gain keys, if `may_grow` says that a dict is one."""
        changed = [pair for pair in self._before if _has_changed(*pair, may_grow)]
        for value, content in changed:
            _restore(value, content)
        return [value for value, _ in changed]


def _has_changed(value: Any, before: Any, may_grow: Callable[[object], bool]) -> bool:
    now = _content(value)
    if classes.is_array(type(value)):
        return bool(now.tobytes() != before.tobytes())
    if isinstance(before, dict):
        if len(now) > len(before) and isinstance(value, dict) and not may_grow(value):
            return True
        if isinstance(value, dict) and list(now)[: len(before)] != list(before):
            return True  # its keys are in another order
        return any(now.get(key, now) is not was for key, was in before.items())
    return len(now) != len(before) or any(a is not b for a, b in zip(now, before, strict=True))


def _restore(value: Any, content: Any) -> None:
    if isinstance(value, CONTAINERS):
        value.clear()
        if isinstance(value, dict):
            set_item = (
                OrderedDict.__setitem__ if isinstance(value, OrderedDict) else dict.__setitem__
            )
            for key, was in content.items():
                set_item(value, key, was)
        else:
            (value.update if isinstance(value, set) else value.extend)(content)
    elif classes.is_array(type(value)):
        value[...] = content
    else:
        for name, was in content.items():
            object.__setattr__(value, name, was)
