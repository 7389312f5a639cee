"""What a long solve has done so far, as a file that only grows.

A line is a checksum, a space, and the JSON of a name and a value. A crash may tear the last line.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from cgt.tables.files import write_error


class Journal:
    """With no path, it keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._size = path, 0
        self.entries: dict[str, Any] = {}  # that earlier runs have left
        if path is None:
            return
        with suppress(FileNotFoundError), path.open("rb") as file:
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
        if self._path is None:
            return
        text = json.dumps([name, value], separators=(",", ":")).encode() + b"\n"
        line = xxh3_64_hexdigest(text).encode() + b" " + text
        try:
            with self._path.open("ab") as file:
                if file.tell() != self._size:
                    file.truncate(self._size)
                file.write(line)
                if is_durable:
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise write_error(self._path, error) from error
        self._size += len(line)
