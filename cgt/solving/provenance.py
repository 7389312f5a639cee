"""Where a table's game came from. A table is data: it never makes us run a stranger's file."""

import hashlib
from contextlib import suppress
from pathlib import Path

from cgt.runtime.machine import cache_folder
from cgt.solving.catalogue import GAMES
from cgt.tables.identity import file_of


def source_of(kind: type) -> str:
    """What finds this class on the command line, or nothing."""
    for name, point in GAMES.installed().items():
        if point.value == f"{kind.__module__}:{kind.__qualname__}":
            return name
    path = file_of(kind)
    return f"{path}:{kind.__name__}" if path and kind.__module__ != "__main__" else ""


def _mark(source: str) -> Path:
    return cache_folder() / "sources" / hashlib.sha256(source.encode()).hexdigest()


def remember_source(kind: type) -> None:
    """Note that this user has made a table with this file."""
    if (source := source_of(kind)) and source not in GAMES.installed():
        with suppress(OSError, RuntimeError):
            _mark(source).parent.mkdir(parents=True, exist_ok=True)
            _mark(source).touch()


def is_trusted(source: str) -> bool:
    with suppress(OSError, RuntimeError):
        return source in GAMES.installed() or _mark(source).exists()
    return False
