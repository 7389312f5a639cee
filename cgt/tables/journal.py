"""What a long solve has done so far, as a file that only grows.

A line is a checksum, a space, and the JSON of a name and a value. A crash may tear the last line.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from cgt.runtime import system
from cgt.tables.files import write_error, write_whole

FIRST_ENTRY = "opening"  # its name


def is_journal(path: Path) -> bool:
    """Tell whether a file begins as a journal does."""
    with suppress(OSError), path.open("rb") as file:
        beginning = file.read(64).decode("latin-1")
        return bool(re.match(rf'[0-9a-f]{{16}} \["{FIRST_ENTRY}",', beginning))
    return False


class Journal:
    """The named entries of a journal, up to any damaged line. With no path, it keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._size = path, 0
        self.entries: dict[str, Any] = {}  # that earlier runs have left
        if path is None or not path.is_file():
            return
        with path.open("rb") as file:
            for line in file:
                checksum, _, text = line.partition(b" ")
                if checksum != xxh3_64_hexdigest(text).encode():
                    break
                name, value = json.loads(text)
                self.entries[name] = value
                self._size += len(line)

    @property
    def is_kept(self) -> bool:
        return self._path is not None

    def record(self, name: str, value: object, is_durable: bool = False) -> None:
        """Add an entry to the file. If it `is_durable`, it will outlast a loss of power."""
        if self._path is None:
            return
        text = json.dumps([name, value], separators=(",", ":")).encode() + b"\n"
        line = xxh3_64_hexdigest(text).encode() + b" " + text
        if self._size:
            self._append(self._path, line, is_durable)
        else:
            write_whole(self._path, [line])  # so that `is_journal` knows it, whatever happens
        self._size += len(line)

    def _append(self, path: Path, line: bytes, is_durable: bool) -> None:
        try:
            with path.open("ab") as file:
                if file.tell() != self._size:
                    file.truncate(self._size)
                file.write(line)
                if is_durable:
                    system.sync_file(file)
        except OSError as error:
            raise write_error(path, error) from error
