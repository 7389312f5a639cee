"""Write CSV that a spreadsheet shows as it was meant. Every writer of CSV goes through this."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

from cgt.views.text import words

GUARD = "'"

NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[+-][0-9]+)?")  # as Python prints one
MISREAD = re.compile(
    r"""[\t\r] | \s*[-+=@\uff0d\uff0b\uff1d\uff20]  # a formula, in full-width signs too
      | [0-9]+ ([-/:][0-9]+){1,2} $                 # a date or a time: 1/2, 2-3, 1:30
    """,
    re.VERBOSE,
)


class CsvWriter:
    """Writes a header at once, and then rows of facts, parameters or positions."""

    def __init__(self, file: TextIO, header: Iterable[str]) -> None:
        self._writer = csv.writer(file, lineterminator="\n")
        self.write(header)

    def write(self, row: Iterable[object]) -> None:
        self._writer.writerow([guarded(words(cell)) for cell in row])

    def write_numbers(self, rows: Iterable[Iterable[int]]) -> None:
        """Write many rows of ints quickly. They need no guard."""
        self._writer.writerows(rows)


def guarded(text: str) -> str:
    """Return the text, after an apostrophe if a spreadsheet would run it or change it.

    >>> [guarded(text) for text in ("+-1", "1/2", "-1", "3,5")]
    ["'+-1", "'1/2", '-1', '3,5']
    """
    # Text that only looks guarded gets a guard too, to keep its own apostrophe when read back.
    # The repr of a str needs none: its closing quote tells it apart.
    looks_guarded = text.startswith(GUARD) and unguarded(text) != text and not text.endswith(GUARD)
    return GUARD + text if looks_guarded or _is_misread(text) else text


def unguarded(cell: str) -> str:
    """Return the cell without what may be a guard. Only the game can tell if `'=a'` has one."""
    return cell.removeprefix(GUARD) if _is_misread(cell.lstrip(GUARD)) else cell


def _is_misread(text: str) -> bool:
    return bool(MISREAD.match(text)) and not NUMBER.fullmatch(text)
