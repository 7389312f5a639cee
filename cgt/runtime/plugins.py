"""Find the class of a game or a solver: by entry point, by `file.py` or by `file.py:Class`."""

import difflib
import functools
import importlib
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from cgt.errors import InputError, RulesError
from cgt.runtime.faults import fault

T = TypeVar("T")

# The modules that each loaded file brought in from its own folder.
_neighbours: dict[Path, set[str]] = {}


@functools.cache
def _entry_points() -> Any:
    return metadata.entry_points()


def suggestion(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1, cutoff=0.7)
    return f" Did you mean {close[0]}?" if close else ""


class Catalogue(Generic[T]):
    """The plugins of one kind. Each is imported only when asked for."""

    def __init__(self, noun: str, base: type[T]) -> None:
        self.noun, self.base = noun, base

    def installed(self) -> dict[str, metadata.EntryPoint]:
        points = _entry_points().select(group=f"cgt.{self.noun}s")
        # No other package can take a built-in name.
        ordered = sorted(points, key=lambda point: (point.name, point.value.startswith("cgt.")))
        return {point.name: point for point in ordered}

    def find(self, name: str) -> type[T]:
        if file := re.fullmatch(r"(.*\.py)(?::(\w+))?", name, re.IGNORECASE):
            return self._from_file(Path(file[1]).expanduser(), file[2])
        installed = self.installed()
        point = installed.get(name) or installed.get(name.lower().replace("_", "-"))
        if point is None:
            choices = [*installed, *([f"{name}.py"] if Path(f"{name}.py").is_file() else [])]
            raise InputError(
                f"There is no {self.noun} named {name!r}.{suggestion(name, choices)}\n"
                f"Give a .py file, or one of: {', '.join(installed)}."
            )
        with _loading(f"the {self.noun} {name} ({point.value})"):
            return self._require_subclass(point.load(), point.value)

    def _from_file(self, path: Path, name: str | None) -> type[T]:
        module = load_file(path)
        classes = {
            key: value
            for key, value in vars(module).items()
            if isinstance(value, type) and issubclass(value, self.base)
        }
        if name:
            if not hasattr(module, name):
                raise InputError(f"{path} has no class {name}.{suggestion(name, classes)}")
            return self._require_subclass(getattr(module, name), f"{path}:{name}")
        own = {found for found in classes.values() if found.__module__ == module.__name__}
        if len(own) == 1:
            return own.pop()
        if not own:
            raise RulesError(f"{path} defines no subclass of cgt.{self.base.__name__}.")
        choices = " or ".join(sorted(f"{path}:{found.__name__}" for found in own))
        raise InputError(f"{path} defines several {self.noun}s. Name one: {choices}.")

    def _require_subclass(self, found: Any, source: str) -> type[T]:
        if not (isinstance(found, type) and issubclass(found, self.base)):
            raise RulesError(f"{source} is not a subclass of cgt.{self.base.__name__}.")
        return found


def read_source(path: Path) -> bytes:
    source = path.read_bytes()
    if source[:2] in (b"\xff\xfe", b"\xfe\xff"):  # as PowerShell saves text
        return source.decode("utf-16", "replace").encode()
    return source


def load_file(path: Path) -> ModuleType:
    """Run a plugin's file as a module that can import its neighbours."""
    try:
        source = read_source(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    path = path.resolve()
    stem = re.sub(r"\W", "_", path.stem)
    module = ModuleType(f"cgt_plugin_{stem}_{zlib.crc32(bytes(path)):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with _beside(path.parent), _loading(path.name):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def _loading(what: str) -> Iterator[None]:
    try:
        yield
    except SystemExit:
        raise RulesError(f"Cannot load {what}: it calls exit() when imported.") from None
    except Exception as error:
        raise fault(error, f"while loading {what}") from error


@contextmanager
def _beside(folder: Path) -> Iterator[None]:
    """Import from a folder afresh: two plugins may each have their own `helpers.py`."""
    for names in _neighbours.values():
        for name in names:
            sys.modules.pop(name, None)
    _neighbours.clear()
    importlib.invalidate_caches()
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # bytecode misses an edit made within the same second
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        # Last on the path, the folder still serves late imports and shadows no library.
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        _neighbours[folder] = {
            name for name in set(sys.modules) - before if _lives_in(name, folder)
        }


def _lives_in(name: str, folder: Path) -> bool:
    top = name.partition(".")[0]
    file = Path(getattr(sys.modules[name], "__file__", None) or "")
    return top != "cgt" and (file == folder / f"{top}.py" or file.is_relative_to(folder / top))
