"""Read a file of positions, as people type it and as spreadsheets save it."""

import codecs
import csv
import re
import sys
from pathlib import Path
from typing import Generic

from cgt.errors import InputError
from cgt.model.rules import Rules
from cgt.protocol import P
from cgt.runtime.notes import note

DELIMITERS = "\t;,"
INDEX_NAMES = ("", "#", "id", "index", "no", "unnamed: 0")
HEADING = re.compile(r"(#\s*)?[^\W\d][\w\s()\[\]#:'-]*")


def read_text(name: str) -> str:
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data:
        raise InputError(f"{name} is not text. Save it as CSV, with a position a line.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def split_cells(line: str, delimiter: str | None = None) -> list[str]:
    unquoted = re.sub(r'"[^"]*"', "", line)
    delimiter = delimiter or next((mark for mark in DELIMITERS if mark in unquoted), ",")
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"Cannot split the line into cells: {error}.") from error
    # Beside padding, data frames write 3 as 3.0.
    return [re.sub(r"^(\d+)\.00?$", r"\1", cell.strip()) for cell in cells]


class Batch(Generic[P]):
    """The positions of a file by line number, and a message for each line that holds none."""

    def __init__(self, name: str, rules: Rules[P]) -> None:
        self.name, self.rules = "standard input" if name == "-" else name, rules
        self.positions: dict[int, P] = {}
        self.errors: list[str] = []
        self._column: int | None = None
        self._delimiter: str | None = None
        self._indexed = False  # whether the first column only numbers the rows
        headings: dict[int, str] = {}
        for number, line in enumerate(re.split(r"\r\n?|\n", read_text(name)), start=1):
            line = line.strip("\ufeff\x1a")
            if re.fullmatch(r'[\s,;"]*|sep=.', line):
                continue
            at_top = not (self.positions or self.errors)
            try:
                if not (at_top and self._names_column(line)):
                    self.positions[number] = self._position(line)
            except InputError as error:
                if at_top and self._column is None and _is_heading(line):
                    headings[number] = str(error)
                elif not line.startswith("# "):
                    self.errors.append(f"{self.where(number)}: {error}")
        for number, reason in headings.items():
            if self.positions or self._column is not None:
                note(f"{self.where(number)} is taken as a heading.")
            else:
                self.errors.insert(0, f"{self.where(number)}: {reason}")
        if not (self.positions or self.errors):
            note(f"{self.name} holds no position.")

    def where(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def size_of_space(self, position: P) -> int:
        space = self.rules.space(position)
        return 0 if space is None else space.size

    def _names_column(self, line: str) -> bool:
        """Whether this is a header with a `position` column, as `cgt positions` writes."""
        names = [cell.lower() for cell in split_cells(line)]
        if "position" not in names:
            # A data frame's index is headed by nothing, and would pass for a first heap.
            headed = names[0] in INDEX_NAMES and len(names) > 1 and _is_heading(line)
            found = not self._indexed and (headed or names[:3] == ["", "0", "1"])
            self._indexed |= found
            return found
        if any(name not in ("", "position") for name in names):
            self._column, self._columns = names.index("position"), len(names)
            self._delimiter = next(mark for mark in DELIMITERS if mark in line)
        return True

    def _position(self, line: str) -> P:
        cells = split_cells(line, self._delimiter)
        if self._column is not None:
            if len(cells) <= self._column or any(cells[self._columns :]):
                raise InputError(
                    f"It has {len(cells)} cells, and the header has {self._columns}. "
                    "Put a position that contains commas in quotes."
                )
            return self.rules.read(cells[self._column])
        if self._indexed:
            cells = ["", *cells[1:]]
        filled = [index for index, cell in enumerate(cells) if cell]
        cells = cells[filled[0] : filled[-1] + 1] if filled else [line]
        if len(cells) == 1:
            return self.rules.read(cells[0])
        if "" not in cells and not self._indexed:
            try:
                return self.rules.read(line)
            except InputError:
                if any("," in cell for cell in cells):  # a decimal comma, or thousands
                    raise
        return self.rules.read(",".join(cells))


def _is_heading(line: str) -> bool:
    """Words, as opposed to a position with a mistake in it."""
    cells = [cell for cell in split_cells(line) if cell]
    return line.startswith("# ") or all(HEADING.fullmatch(cell) for cell in cells)
