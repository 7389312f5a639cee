"""Packed values that are too many for memory, in a file that the system pages in and out."""

import mmap
import tempfile
from pathlib import Path

import numpy as np

from cgt.runtime import machine, system
from cgt.tables.files import UNFINISHED, write_error
from cgt.tables.shards import Words


class Paged:
    """So many words, all zero, of which about `most` bytes are kept in this process."""

    def __init__(self, folder: Path, words: int, most: int) -> None:
        try:
            # It has no name, so it goes however the process ends.
            with tempfile.TemporaryFile(dir=folder, suffix=UNFINISHED) as file:
                system.reserve(file, 8 * words)
                self._mapped = mmap.mmap(file.fileno(), 8 * words)
        except OSError as error:
            raise write_error(folder, error) from error
        self.words: Words = np.frombuffer(self._mapped, np.uint64)
        self._ceiling = machine.resident_memory() + most

    def trim(self) -> None:
        if machine.resident_memory() > self._ceiling:
            system.give_back(self._mapped, 0, len(self._mapped))
