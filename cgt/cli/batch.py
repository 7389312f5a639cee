"""Read a file of positions, as people type it and as spreadsheets save it."""

import re
from typing import Generic

from cgt.cli.cells import DELIMITERS, split_cells, unguarded
from cgt.cli.files import read_text
from cgt.cli.headings import (
    FirstColumn,
    are_headings,
    counts_up,
    first_column,
    is_header,
    misplaced_index,
    names_index,
)
from cgt.errors import InputError
from cgt.model.rules import Rules
from cgt.protocol import P
from cgt.protocol.notation import GROUPED, ambiguous_thousands
from cgt.runtime.notes import note

COMMENT = "# "


def filled_lines(text: str) -> dict[int, str]:
    lines = (line.strip("\ufeff\x1a") for line in re.split(r"\r\n?|\n", text))
    numbered = enumerate(lines, start=1)
    return {number: line for number, line in numbered if not re.fullmatch(r'[\s,;"]*|sep=.', line)}


class Batch(Generic[P]):
    """The positions of a file by line number, and a message for each line that holds none."""

    def __init__(self, name: str, rules: Rules[P]) -> None:
        self.name, self.rules = "standard input" if name == "-" else name, rules
        self.positions: dict[int, P] = {}
        self.errors: list[str] = []
        self._column: int | None = None
        self._columns = 0
        self._delimiter: str | None = None
        self._indexed = False  # whether the first column only numbers the rows
        self._aligned = False  # whether spaces alone part that column from the rest
        lines = filled_lines(read_text(name))
        headers, titles = self._take_headings(lines)
        if headers and self._column is None:
            self._look_for_index(headers, lines)
        for number, line in lines.items():
            try:
                self.positions[number] = self._position(line)
            except InputError as error:
                if not line.startswith(COMMENT):
                    self.errors.append(f"{self.where(number)}: {error}")
        for number, reason in titles.items():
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

    def _take_headings(self, lines: dict[int, str]) -> tuple[list[str], dict[int, str]]:
        """Remove the lines above the first position.

        Return those that may name columns; and, of those that may be a mistyped position
        instead, why each is none.
        """
        headers: list[str] = []
        titles: dict[int, str] = {}
        for number, line in list(lines.items()):
            cells = _cells_or_line(line)
            names = [cell.lower() for cell in cells]
            if "position" in names:
                self._use_position_column(line, names)
            elif self._column is not None:
                break
            elif self._heads_index(line, cells, lines):
                headers.append(line)
            elif reason := self._refusal(line):
                if not (line.startswith(COMMENT) or are_headings(cells) or is_header(_words(line))):
                    break
                titles[number] = reason
                if not line.startswith(COMMENT):
                    headers.append(line)
            else:
                break
            del lines[number]
        return headers, titles

    def _use_position_column(self, line: str, names: list[str]) -> None:
        """Follow a header with a `position` column, as `cgt positions` writes."""
        if any(name not in ("", "position") for name in names):
            self._column, self._columns = names.index("position"), len(names)
            self._delimiter = next(mark for mark in DELIMITERS if mark in line)
        else:
            self._indexed = not names[0]

    def _heads_index(self, line: str, cells: list[str], lines: dict[int, str]) -> bool:
        """Whether this is a header that starts like `Nr.,a,b` or, from a data frame, `,0,1`."""
        if len(cells) < 2 or not names_index(cells[0]):
            return False
        if cells[0]:
            return are_headings(cells[1:]) or self._refusal(line) is not None
        if cells == ["", "0"]:
            return counts_up([_cells_or_line(row)[0] for row in lines.values() if row != line])
        return cells[:3] == ["", "0", "1"] or are_headings(cells)

    def _refusal(self, line: str) -> str | None:
        try:
            self._position(line)
        except InputError as error:
            return str(error)
        return None

    def _look_for_index(self, headers: list[str], lines: dict[int, str]) -> None:
        # A title fills fewer cells than the header does.
        header = max(reversed(headers), key=lambda line: sum(map(bool, _cells_or_line(line))))
        rows = [line for line in lines.values() if not line.startswith(COMMENT)]
        headings, values = _cells_or_line(header), [_cells_or_line(row)[0] for row in rows]
        aligned = len(headings) == 1
        if aligned:
            # Words with spaces between may be a title, so the rows must bear them out.
            headings, values = _words(header), [row.split()[0] for row in rows]
            if not (is_header(headings) and rows and len(headings) == len(rows[0].split())):
                return
        if misplaced := misplaced_index(headings):
            note(
                f"The column {misplaced!r} of {self.name} is read as part of the position. "
                "If it only numbers the rows, put it first."
            )
        column = f"The first column of {self.name}"
        if headings[0]:
            column += f", {headings[0]!r},"
        match first_column(headings, values):
            case FirstColumn.INDEX:
                self._indexed, self._aligned = True, aligned
                if any(values):
                    note(
                        f"{column} is taken as row numbers and left out. "
                        "If it is part of the position, remove the line of headings."
                    )
            case FirstColumn.DOUBTFUL:
                note(
                    f"{column} is read as part of the position. "
                    "If it only numbers the rows, head it 'id'."
                )

    def _position(self, line: str) -> P:
        if self._aligned and not line.startswith(COMMENT):
            return self._read_cell(re.sub(r"^\s*\S+", "", line).strip(), alone=True)
        cells = split_cells(line, self._delimiter)
        alone = len(cells) == 1
        if self._column is not None:
            if len(cells) <= self._column or any(cells[self._columns :]):
                raise InputError(
                    f"It has {len(cells)} cells, and the header has {self._columns}. "
                    "Put a position that contains commas in quotes."
                )
            return self._read_cell(cells[self._column], alone)
        if self._indexed:
            cells = ["", *cells[1:]]
            if not any(cells):
                raise InputError("It has no position after its first column, the row numbers.")
        filled = [index for index, cell in enumerate(cells) if cell]
        cells = cells[filled[0] : filled[-1] + 1] if filled else [line]
        if len(cells) == 1:
            return self._read_cell(cells[0], alone)
        if "" not in cells and not self._indexed:
            try:
                return self.rules.read(line)
            except InputError:
                if any("," in cell for cell in cells):  # a decimal comma, or thousands
                    raise
        return self._read_cells(cells)

    def _read_cells(self, cells: list[str]) -> P:
        for cell in cells:
            if re.fullmatch(r"[+-]?\d+(,\d+)+", cell):
                raise InputError(
                    f"The cell {cell!r} is ambiguous beside other cells. Leave out thousands "
                    "separators or, if it is the whole position, head its column 'position'."
                )
        return self.rules.read(",".join(cells))

    def _read_cell(self, cell: str, alone: bool) -> P:
        """The position that fills one cell, which may be `alone` on its line."""
        if (bare := unguarded(cell)) != cell:
            # The default notation writes the str =a as '=a', where the apostrophe is no guard.
            is_quoted = cell.endswith("'") and not self._is_as_formatted(bare)
            return self.rules.read(cell if is_quoted else bare)
        if not alone and GROUPED.fullmatch(cell) and not self._is_as_formatted(cell):
            self.rules.read(cell)  # the game may have a better reason
            raise InputError(f"The cell {ambiguous_thousands(cell)}.")
        return self.rules.read(cell)

    def _is_as_formatted(self, text: str) -> bool:
        try:
            return self.rules.format(self.rules.read(text)) == text
        except InputError:
            return False


def _cells_or_line(line: str) -> list[str]:
    """For looking ahead. A line that cannot be split is named later, when it is read."""
    try:
        return split_cells(line)
    except InputError:
        return [line]


def _words(line: str) -> list[str]:
    """The headings of `Nr heap 1 heap 2`."""
    return re.split(r"\s+(?![\d\s])", line.strip())
