"""Notice when a call changes anything that a plugin's rules can reach, such as a global."""

import gc
import sys
from collections.abc import Callable, Iterable
from itertools import chain
from operator import is_
from pathlib import Path
from types import FrameType, FunctionType, GeneratorType, ModuleType
from typing import NamedTuple

from cgt.protocol.overrides import is_built_in
from cgt.runtime.faults import is_users_file

# The modules of Python's own containers and wrappers, which may hold a plugin's objects.
CONTAINER_MODULES = ("builtins", "collections", "functools", "types")
ATOMS = (int, float, str, bytes, type(None), FrameType, GeneratorType)


class Snapshot(NamedTuple):
    """What some mutable objects hold at one moment."""

    objects: list[object]
    arrays: list[bytes]

    def is_same(self, other: "Snapshot") -> bool:
        return (
            len(self.objects) == len(other.objects)
            and all(map(is_, self.objects, other.objects))
            and self.arrays == other.arrays
        )


class PluginState:
    """The mutable objects that a game leads to: through its class, its modules and their closures.

    The inside of a library is left out, and so is which results a `functools.cache` has kept.
    """

    def __init__(self, game: object) -> None:
        bases = [base for base in type(game).__mro__ if not is_built_in(base)]
        self._packages = {base.__module__.partition(".")[0] for base in bases}
        self._packages -= sys.stdlib_module_names
        self._holders: list[object] = []
        self._dicts: list[dict[object, object]] = []
        self._arrays: list[Callable[[], bytes]] = []  # each returns an array's bytes
        queue, seen = [game], {id(game)}
        for value in queue:
            for inner in self._visit(value):
                if id(inner) not in seen and type(inner) not in ATOMS:
                    seen.add(id(inner))
                    queue.append(inner)

    def snapshot(self) -> Snapshot:
        # The collector lists what an object holds, whatever its type, but for the keys of a dict.
        objects = [*gc.get_referents(*self._holders), *chain.from_iterable(self._dicts)]
        return Snapshot(objects, [read() for read in self._arrays])

    def _visit(self, value: object) -> Iterable[object]:
        """Watch an object, if it can change, and return those that it leads to."""
        cls = type(value)
        if hasattr(cls, "cache_info"):
            return _held_by_cache(value)
        if type(value) is bytearray:
            self._arrays.append(lambda: bytes(value))
            return ()
        if hasattr(cls, "tobytes") and hasattr(value, "itemsize"):  # an array, or a memoryview
            self._arrays.append(lambda: bytes(cls.tobytes(value)))
            return ()
        if not self._is_followed(value):
            return ()
        if cls not in (tuple, frozenset):
            self._holders.append(value)
        if isinstance(value, dict):
            self._dicts.append(value)
        return gc.get_referents(value)

    def _is_followed(self, value: object) -> bool:
        if isinstance(value, ModuleType):
            return self._is_plugins(value.__name__)
        if isinstance(value, type | FunctionType):
            return self._is_plugins(value.__module__)
        module = type(value).__module__
        return module in CONTAINER_MODULES or self._is_plugins(module)

    def _is_plugins(self, module: str | None) -> bool:
        """Whether a module is in the game's own package, or is a user's file and not installed."""
        if module is None:
            return False
        if module.partition(".")[0] in self._packages:
            return True
        file = getattr(sys.modules.get(module), "__file__", None)
        return file is not None and is_users_file(file) and "site-packages" not in Path(file).parts


def _held_by_cache(function: object) -> list[object]:
    """Return a cached function's attributes and results, without the dict that keeps the latter."""
    held: list[object] = []
    for each in gc.get_referents(function):
        is_of_results = type(each) is dict and each is not getattr(function, "__dict__", None)
        held += each.values() if is_of_results else [each]
    return held
