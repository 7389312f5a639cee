"""Give a table's notes as if its cells were solved in order: the first on each topic, and no other.

Cells are in fact solved in groups, and by several processes, so their notes come in any order.
"""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from cgt.runtime.notes import logger, note


class Note(NamedTuple):
    cell: int  # the number of the cell that was being solved
    topic: str
    message: str


class NoteCatcher(logging.Filter):
    """Within a `with` block, shows this thread's notes to `admit`, which may hold them back."""

    def __init__(self, admit: Callable[[Note], bool]) -> None:
        super().__init__()
        self.cell = 0
        self.noted: set[str] = set()  # for the jobs' `History`, which adds each note's topic
        self._caught: set[str] = set()
        self._admit = admit

    def __enter__(self) -> None:
        self._thread = threading.get_ident()
        logger.addFilter(self)

    def __exit__(self, *error: object) -> None:
        logger.removeFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        if threading.get_ident() != self._thread:
            return True
        message = record.getMessage()
        topic = min(self.noted - self._caught, default=message)
        self._caught |= self.noted
        return self._admit(Note(self.cell, topic, message))


class OrderedNotes:
    """Holds each note back until all the cells before its own are finished."""

    def __init__(self) -> None:
        self._due = 0  # the first cell that is unfinished
        self._given: set[str] = set()  # topics
        self._held: dict[int, list[Note]] = defaultdict(list)

    def admit(self, new: Note) -> bool:
        """Return whether a note is to be given now. Keep it if its turn is yet to come."""
        if new.topic in self._given:
            return False
        if new.cell > self._due:
            self._held[new.cell].append(new)
            return False
        self._given.add(new.topic)
        return True

    def add(self, new: Note) -> None:
        """Give a note now, later or never."""
        if self.admit(new):
            note(new.message)

    def advance_to(self, cell: int) -> None:
        self._due = cell
        for held in self._held.pop(cell, ()):
            self.add(held)
