"""Remember which plugins this user has made tables with, and which tables have passed a check.

Each fact is an empty file in the user's cache folder. It is not kept in the table, which may come
from anyone, and must never make us run a stranger's file or skip a check.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from cgt.runtime.machine import cache_folder
from cgt.solving.catalogue import GAMES
from cgt.tables.identity import file_of


def source_of(kind: type) -> str:
    """Return what names a game class on the command line, or else an empty text."""
    for name, point in GAMES.installed().items():
        if point.value == f"{kind.__module__}:{kind.__qualname__}":
            return name
    path = file_of(kind)
    return f"{path}:{kind.__name__}" if path and kind.__module__ != "__main__" else ""


def remember_source(kind: type) -> None:
    """Note that this user has made a table with this file."""
    if (source := source_of(kind)) and source not in GAMES.installed():
        mark("sources", source)


def is_trusted(source: str) -> bool:
    """Return whether a source that a manifest names may be run."""
    return source in GAMES.installed() or is_marked("sources", source)


def mark(topic: str, subject: str) -> None:
    with suppress(OSError, RuntimeError):  # the second is for no home folder
        path = _path(topic, subject)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def is_marked(topic: str, subject: str) -> bool:
    with suppress(OSError, RuntimeError):
        return _path(topic, subject).exists()
    return False


def _path(topic: str, subject: str) -> Path:
    return cache_folder() / topic / hashlib.sha256(subject.encode()).hexdigest()
