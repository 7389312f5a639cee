"""What a plugin's rules read beside their arguments: helpers, globals, attributes and closures."""

import functools
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from types import FunctionType, ModuleType

from cgt.protocol import Game, P, ScoringGame
from cgt.protocol.game import has_moves
from cgt.runtime.codes import with_nested
from cgt.runtime.faults import is_users_file

RULES = (
    *("options", "left_options", "right_options", "throws", "splits"),
    *("result", "turn", "normalize", "parts", "space"),
)
# Methods that are called without being named.
IMPLICIT = ("__init__", "__post_init__", "__call__", "__getitem__", "__iter__", "__contains__")
OF_A_SPACE = ("rank", "unrank")
LOOKED_INTO = 200  # entries of a container, in search of functions and objects


def rule_methods(game_class: type[Game[P]]) -> list[str]:
    """Name the methods on which a game's answers depend."""
    names = list(RULES)
    if has_moves(game_class):  # any other `moves` is no rule, and must not change a digest
        names.append("moves")
    if issubclass(game_class, ScoringGame):
        names += ["points", "score"]
    return names


class Reads:
    """The names and values that a game's rules mention, found without running them.

    It may list more than is read, or less. So it serves only to find faults, and to compute older
    tables' digests.
    """

    def __init__(self, game_class: type[Game[P]]) -> None:
        self.names = set(rule_methods(game_class))  # every global and attribute that they mention
        self.values: list[tuple[str, object]] = []  # what those names stand for
        self._owners: list[object] = [game_class]  # where an attribute may be looked up
        self._named: set[tuple[str, int]] = set()
        self._followed: dict[int, object] = {}
        before = -1
        while before < len(self._named):
            before = len(self._named)
            for owner in self._owners:
                for name, value in _members(owner):
                    if name in self.names:
                        self._meet(name, value)

    def _meet(self, name: str, value: object) -> None:
        if (name, id(value)) not in self._named:
            self._named.add((name, id(value)))
            self.values.append((name, value))
            self._follow(value, depth=3)

    def _follow(self, value: object, depth: int) -> None:
        if isinstance(value, int | str) or id(value) in self._followed:
            return
        self._followed[id(value)] = value
        if isinstance(value, type | ModuleType):
            self._owners.append(value)
        elif function := function_in(value):
            code = function.__code__
            is_generated = code.co_qualname.startswith("__create_fn__")  # by a dataclass
            if is_users_file(code.co_filename) and not is_generated:
                self._read(function)
        elif depth:
            if is_users(type(value)):
                self._follow(type(value), depth)
            for inner in contents(value):
                self._follow(inner, depth - 1)

    def _read(self, function: FunctionType) -> None:
        codes = with_nested(function.__code__)
        names = {name for code in codes for name in code.co_names}
        self.names.update(names, IMPLICIT, OF_A_SPACE)
        for name in sorted(names & function.__globals__.keys()):
            self._meet(name, function.__globals__[name])
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in cells:
            with suppress(ValueError):  # it has not been assigned
                self._meet(name, cell.cell_contents)
        for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
            if parameter.default is not parameter.empty:
                self._meet(name, parameter.default)


def contents(value: object) -> list[object]:
    """List the first entries of a container, or the attributes of a plugin's object."""
    if isinstance(value, Mapping):
        return list(islice(value.values(), LOOKED_INTO))
    if isinstance(value, tuple | list | set | frozenset):
        return list(islice(value, LOOKED_INTO))
    return list(attributes(value).values()) if is_users(type(value)) else []


def attributes(value: object) -> dict[str, object]:
    """Return an object's own attributes, those in slots included."""
    slots = [name for cls in type(value).__mro__ for name in getattr(cls, "__slots__", ())]
    names = [name for name in (*getattr(value, "__dict__", ()), *slots) if name[:2] != "__"]
    return {name: getattr(value, name, None) for name in names}


def function_in(value: object) -> FunctionType | None:
    """Return the function behind a method, a property or a cache."""
    while not isinstance(value, FunctionType):
        if isinstance(value, property):
            value = value.fget
        elif isinstance(value, functools.cached_property | functools.partial):
            value = value.func
        elif isinstance(value, staticmethod | classmethod) or inspect.ismethod(value):
            value = value.__func__
        elif is_cached(value):
            value = inspect.unwrap(value)  # type: ignore[arg-type]
        else:
            return None
    return value


def is_cached(value: object) -> bool:
    """Return whether a value is a function under `functools.cache` or `lru_cache`."""
    return callable(value) and hasattr(type(value), "cache_info")


def _members(owner: object) -> Iterator[tuple[str, object]]:
    """Yield the members of a plugin's own module, or of its class and that class's bases."""
    for each in owner.__mro__ if isinstance(owner, type) else [owner]:
        if is_users(each):
            yield from list(vars(each).items())


def is_users(owner: object) -> bool:
    """Return whether a class or a module is a plugin's, and not of cgt, Python or a library."""
    module = owner if isinstance(owner, ModuleType) else inspect.getmodule(owner)
    if file := getattr(module, "__file__", None):
        return is_users_file(file)
    return module is None or module.__name__ == "__main__"
