"""What a plugin's rules read beside their arguments: helpers, globals, attributes and closures."""

import functools
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

from cgt.runtime.faults import is_users_file

RULES = (
    *("options", "left_options", "right_options", "throws", "splits"),
    *("result", "turn", "normalize", "parts", "space"),
)


class Reads:
    """Goes by the names in the code, and runs none of it. So it may list more than is read."""

    def __init__(self, game_class: type) -> None:
        self.functions: list[FunctionType] = []  # the plugin's own that the rules may call
        self.names = set(RULES)  # every global and attribute that those mention
        self.values: list[tuple[str, object]] = []  # what those names stand for
        self._owners: list[object] = [game_class]  # where an attribute may be looked up
        self._seen: set[tuple[str, int]] = set()
        before = -1
        while before < len(self._seen):
            before = len(self._seen)
            for owner in self._owners:
                for name, value in _members(owner):
                    if name in self.names:
                        self._meet(name, value)

    def _meet(self, name: str, value: object) -> None:
        if (name, id(value)) in self._seen:
            return
        self._seen.add((name, id(value)))
        self.values.append((name, value))
        if isinstance(value, type | ModuleType):
            self._owners.append(value)
        elif (function := function_in(value)) is None:
            self._owners.append(type(value))
        elif is_users_file(function.__code__.co_filename) and function not in self.functions:
            self._read(function)

    def _read(self, function: FunctionType) -> None:
        self.functions.append(function)
        names = {name for code in codes_of(function) for name in code.co_names}
        self.names |= names | {"__init__", "__post_init__", "rank", "unrank", "__contains__"}
        for name in sorted(names & function.__globals__.keys()):
            self._meet(name, function.__globals__[name])
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in cells:
            try:
                self._meet(name, cell.cell_contents)
            except ValueError:  # it has not been assigned
                continue
        for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
            if parameter.default is not parameter.empty:
                self._meet(name, parameter.default)


def function_in(value: object) -> FunctionType | None:
    """The function behind a method, a property or a cache."""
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
    """Whether `functools.cache` or `lru_cache` keeps its results."""
    return callable(value) and hasattr(type(value), "cache_info")


def codes_of(function: FunctionType) -> list[CodeType]:
    """A function's code, and that of all that is nested in it."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    return codes


def _members(owner: object) -> Iterator[tuple[str, object]]:
    """Those of a plugin's own module, or of its class and that class's bases."""
    for each in owner.__mro__ if isinstance(owner, type) else [owner]:
        if is_users(each):
            yield from list(vars(each).items())


def is_users(owner: object) -> bool:
    """Whether a class or a module belongs to a plugin, and not to cgt, Python or a library."""
    module = owner if isinstance(owner, ModuleType) else inspect.getmodule(owner)
    if file := getattr(module, "__file__", None):
        return is_users_file(file)
    return module is None or module.__name__ == "__main__"


def cached_generator(game_class: type) -> str | None:
    """The name of a generator that the rules call through a cache, which keeps it used up."""
    for name, value in Reads(game_class).values:
        if isinstance(value, staticmethod | classmethod):
            value = value.__func__
        keeps = is_cached(value) or isinstance(value, functools.cached_property)
        if keeps and inspect.isgeneratorfunction(function_in(value)):
            return name
    return None
