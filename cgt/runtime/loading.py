"""Run a plugin's file as a module."""

import importlib
import io
import linecache
import re
import sys
import tokenize
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from cgt.errors import InputError, RulesError
from cgt.runtime.faults import fault
from cgt.runtime.text_files import decoded

# The modules that each loaded file brought in from its own folder.
_neighbours: dict[Path, set[str]] = {}


def read_source(path: Path) -> bytes:
    """Read a source file as bytes, which Python decodes by its own rule when it compiles them."""
    source = path.read_bytes()
    if source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # as PowerShell saves, and Python refuses
        return decoded(source, str(path), "Save it as UTF-8.").encode()
    return source


def source_text(path: Path) -> str:
    """Read a source file as Python does: as UTF-8, unless it declares an encoding. Or as UTF-16."""
    try:
        data = path.read_bytes()
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            text = decoded(data, str(path), "Save it as UTF-8.")
            # Tracebacks and the compiler get source from linecache, which cannot read UTF-16.
            name = str(path.resolve())
            linecache.cache[name] = (len(text), None, list(io.StringIO(text, newline=None)), name)
            return text
        with tokenize.open(path) as file:
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise InputError(f"Cannot read {path} as text ({error}). Save it as UTF-8.") from error


def load_file(path: Path) -> ModuleType:
    """Run a plugin's file as a module that can import its neighbours."""
    source = source_text(path)
    path = path.resolve()
    stem = re.sub(r"\W", "_", path.stem)
    module = ModuleType(f"cgt_plugin_{stem}_{zlib.crc32(bytes(path)):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with _beside(path.parent), loading(path.name):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def loading(what: str) -> Iterator[None]:
    """Report whatever goes wrong in importing a plugin as that plugin's fault."""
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
