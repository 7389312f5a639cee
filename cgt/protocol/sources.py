"""When each game class was defined, so that a table can tell if its files have changed since."""

import time
from weakref import WeakKeyDictionary

_defined: WeakKeyDictionary[type, int] = WeakKeyDictionary()


def remember(kind: type) -> None:
    _defined[kind] = time.time_ns()


def defined_at(kind: type) -> int:
    return _defined[kind]
