"""Read a file of positions, as people type it and as spreadsheets save it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

from cgt.cli.cells import QUOTED, delimiter_in, folded, records, split_cells
from cgt.errors import InputError
from cgt.model.rules import Rules, shorten
from cgt.protocol import P
from cgt.protocol.boards.equipment import RESERVED
from cgt.protocol.game import form_of
from cgt.protocol.notation import GROUPED, ambiguous_thousands
from cgt.runtime.notes import note
from cgt.runtime.text_files import read_text
from cgt.views.spreadsheet import unguarded

COMMENT = "# "
TITLE = re.compile(r"[^\W\d][\w\s()\[\]#:'-]*")
NUMBER = re.compile(r"[-+]?\d[\d\s.,']*")
MOST_LISTED = 20  # of a header's columns, in an error


@dataclass(frozen=True)
class Header:
    """A line that may head the columns of a batch, split into its headings."""

    headings: list[str]
    delimiter: str

    @classmethod
    def of(cls, line: str) -> "Header":
        """Split a line into headings. If it has no delimiter, spaces part them: `Nr heap 1`."""
        try:
            if delimiter := delimiter_in(line):
                headings = split_cells(line, delimiter)
                while headings and not headings[-1]:
                    headings.pop()
                return cls(headings, delimiter)
            if '"' in line:
                return cls(split_cells(line.strip(), " "), " ")
        except InputError:  # the line is named later, when it is read as a position
            return cls([line], ",")
        return cls(re.split(r" (?!\d)", " ".join(line.split())), " ")

    def named(self, names: Sequence[str]) -> list[int] | None:
        """Find the columns of these names, in that order, or None if one is missing."""
        headings, wanted = list(map(folded, self.headings)), list(map(folded, names))
        if not set(wanted) <= set(headings):
            return None
        for name in wanted:
            if headings.count(name) > 1:
                raise InputError(f"The header has more than one column {shorten(name)!r}.")
        return list(map(headings.index, wanted))

    def series(self) -> list[int] | None:
        """Find the columns of the one numbered series, such as `heap 1,heap 2`, in its order."""
        if self.is_numbered and not self.headings[0]:  # as pandas heads columns without names
            return list(range(1, len(self.headings)))
        headings = list(map(folded, self.headings))
        numbered: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for column, heading in enumerate(headings):
            found = re.fullmatch(r"([^\W\d]\D*)(\d{1,6})(\D*)", heading)
            # pandas numbers the repeats of a heading, and the columns that have none.
            if found and found[1] not in (*headings, "unnamed:"):
                numbered[f"{found[1]} {found[3]}"].append((int(found[2]), column))
        series = [sorted(members) for members in numbered.values() if len(members) > 1]
        if len(series) != 1:
            return None
        numbers, columns = zip(*series[0], strict=True)
        is_whole = numbers[0] <= 1 and numbers == tuple(
            range(numbers[0], numbers[0] + len(numbers))
        )
        return list(columns) if is_whole else None

    @property
    def is_numbered(self) -> bool:
        """Whether the headings after the first are 0, 1... or, after a word, 1, 2..."""
        first, *others = self.headings or [""]
        numbers = [str(number) for number in range(len(others) + 1)]
        return bool(others) and (others == numbers[:-1] or (first != "" and others == numbers[1:]))

    def listed(self, columns: Sequence[int] | None = None) -> str:
        """List some headings, by default all, for a message."""
        headings = self.headings if columns is None else [self.headings[n] for n in columns]
        shown = [repr(shorten(heading)) for heading in headings if heading]
        return ", ".join(shown[:MOST_LISTED]) + (", ..." if shown[MOST_LISTED:] else "")


class Batch(Generic[P]):
    """The positions of a file by line number, and a message for each line that holds none.

    `columns` names the columns that hold the position, where the header is not to decide.
    """

    def __init__(self, name: str, rules: Rules[P], columns: Sequence[str] = ()) -> None:
        self.name, self.rules = "standard input" if name == "-" else name, rules
        self.positions: dict[int, P] = {}
        self.errors: list[str] = []
        lines = records(read_text(name))
        rows = {number: line for number, line in lines.items() if not line.startswith(COMMENT)}
        if found := self._find_header(rows, columns):
            top, header, chosen = found
            self._leave_out_titles({n: line for n, line in rows.items() if n < top})
            self._read_columns({n: line for n, line in rows.items() if n > top}, header, chosen)
        elif columns and rows:
            raise self._missing_columns(rows, columns)
        else:
            self._read_lines(lines, self._titles(rows))
        if not (self.positions or self.errors):
            note(f"{self.name} holds no position.")

    def where(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def size_of_space(self, position: P) -> int:
        space = self.rules.space(position)
        return 0 if space is None else space.size

    # A file with a header

    def _find_header(
        self, rows: dict[int, str], names: Sequence[str]
    ) -> tuple[int, Header, list[int]] | None:
        """Find the first line that says which columns hold the position, and those columns."""
        lines = list(rows.values())
        for place, (number, line) in enumerate(rows.items()):
            if not (names or re.search(r'[^\W\d]|^"*[,;\t]', line)):
                continue  # spares splitting a million rows of numbers
            header, below = Header.of(line), lines[place + 1 : place + 2]
            if names:
                header, columns = _named_columns(header, line, names, below)
            else:
                columns = self._default_columns(header, line, below)
            if columns:
                return number, header, columns
        return None

    def _default_columns(self, header: Header, line: str, below: list[str]) -> list[int] | None:
        if len(header.headings) < 2:
            return None
        if header.delimiter != " " and (column := header.named(["position"])):
            return column
        if not (series := header.series()):
            return None
        if not header.headings[0] and header.is_numbered:
            # `,0,1` is also a position beside an empty column, unless that column has an index.
            is_indexed = any(Header.of(row).headings[:1] != [""] for row in below)
            return series if is_indexed else None
        return series if self._refusal(line) else None  # a1,a2 may be two squares of a board

    def _named_rows(self, number: int) -> InputError:
        return InputError(
            f"{self.where(number)}: This may be a header with no heading above the names of the "
            "rows, as R and pandas print one. Save the file as CSV. "
            f"If the line is a title, put {COMMENT!r} before it."
        )

    def _missing_columns(self, rows: dict[int, str], names: Sequence[str]) -> InputError:
        lines = list(rows.values())
        if _heads_named_rows(lines[0], lines[1:2]):
            return self._named_rows(min(rows))
        headers = [Header.of(line) for line in list(rows.values())[:10]]
        header = max(headers, key=lambda each: (each.delimiter != " ", len(each.headings)))
        return InputError(
            f"No line of {self.name} has the headings {', '.join(map(repr, names))}. "
            f"Its columns are {header.listed()}."
        )

    def _leave_out_titles(self, above: dict[int, str]) -> None:
        for number, line in above.items():
            has_words = any(map(str.isalpha, line))
            if self._is_as_formatted(line.strip()) or not (has_words or self._refusal(line)):
                self.errors.append(
                    f"{self.where(number)}: It is a position, but above the header. "
                    f"If it is a title, put {COMMENT!r} before it."
                )
            else:
                note(f"{self.where(number)} is taken as a heading.")

    def _read_columns(self, rows: dict[int, str], header: Header, columns: list[int]) -> None:
        others = sorted(set(range(len(header.headings))).difference(columns))
        if len(columns) > 1 and (listed := header.listed(others)):
            note(f"These columns of {self.name} are left out: {listed}.")
        for number, line in rows.items():
            try:
                self.positions[number] = self._from_columns(line, header, columns)
            except InputError as error:
                self.errors.append(f"{self.where(number)}: {error}")

    def _from_columns(self, line: str, header: Header, columns: list[int]) -> P:
        width = len(header.headings)
        if width == 1:
            return self._from_line(line)
        is_spaced = header.delimiter == " "
        cells = split_cells(line.strip() if is_spaced else line, header.delimiter)
        # Among spaces, nothing shows which cell is missing.
        if any(cells[width:]) or len(cells) < (width if is_spaced else columns[0] + 1):
            raise InputError(
                f"It has {len(cells)} cells, and the header has {width}. "
                "Give each column a heading, that of the rows' names too, and put a position that "
                "contains commas in quotes."
            )
        if 0 not in columns and cells[0].casefold() in ("total", "sum"):
            raise InputError(f"It is a row of totals. To leave it out, put {COMMENT!r} before it.")
        chosen = [cells[column] if column < len(cells) else "" for column in columns]
        while chosen and not chosen[-1]:
            chosen.pop()
        if not chosen:
            raise InputError(f"It has no position under {header.listed(columns)}.")
        _require_one_line("".join(chosen))
        if len(chosen) > 1:
            return self._read_cells(chosen)
        return self._read_cell(chosen[0], alone=False)

    # A file of whole lines

    def _titles(self, rows: dict[int, str]) -> dict[int, str]:
        """Find the titles above the first position, each with the reason that it is no position.

        Raise an error for a header, which here does not say where the position is.
        """
        titles = {}
        lines = list(rows.values())
        for place, (number, line) in enumerate(rows.items()):
            header = Header.of(line)
            if self._begins_with_a_board(line):
                break
            if not (reason := self._refusal(line)):
                if header.named(["position"]) == [0] and len(header.headings) == 1:
                    titles[number] = "It is a heading."  # though this game reads any word
                    continue
                break
            below = lines[place + 1 : place + 2]
            if _heads_named_rows(line, below):
                raise self._named_rows(number)
            if _could_head(header, below):
                raise InputError(
                    f"{self.where(number)}: The header has the columns {header.listed()}, and "
                    "neither 'position' nor one numbered series such as 'heap 1', 'heap 2'.\n"
                    "Name each column of the position with --column NAME. "
                    f"If the line is a title, put {COMMENT!r} before it. "
                    f"If it is a position: {reason}"
                )
            if not _is_title(header):
                break
            titles[number] = reason
        return titles

    def _begins_with_a_board(self, line: str) -> bool:
        """Tell whether a line is meant as a position of a board game, whatever its mistakes."""
        if (form := form_of(self.rules.game)) is None:
            return False
        first = re.split(r"[\s,;:]", line.strip(" \t\"'"))[0]
        return len(first) > 1 and set(first) <= set(form.equipment.symbols + RESERVED)

    def _read_lines(self, lines: dict[int, str], titles: dict[int, str]) -> None:
        for number, line in lines.items():
            try:
                if number not in titles:
                    self.positions[number] = self._from_line(line)
            except InputError as error:
                if not line.startswith(COMMENT):
                    self.errors.append(f"{self.where(number)}: {error}")
        for number, reason in titles.items():
            if Header.of(lines[number]).named(["position"]) == [0]:
                continue
            if self.positions:
                note(f"{self.where(number)} is taken as a heading.")
            else:
                self.errors.insert(0, f"{self.where(number)}: {reason}")

    def _refusal(self, line: str) -> str | None:
        try:
            self._from_line(line)
        except InputError as error:
            return str(error)
        return None

    def _from_line(self, line: str) -> P:
        _require_one_line(line)
        if re.match(rf"{QUOTED} +[^\s,;]", line):
            raise InputError(
                f"{shorten(line)!r} may start with a row's name, as R writes it. "
                "Save the file with row.names = FALSE and quote = FALSE, or with write.csv."
            )
        cells = split_cells(line)
        alone = len(cells) == 1
        filled = [index for index, cell in enumerate(cells) if cell]
        cells = cells[filled[0] : filled[-1] + 1] if filled else [line]
        if len(cells) == 1:
            return self._read_cell(cells[0], alone)
        if "" not in cells:
            try:
                return self.rules.read(line)
            except InputError:
                if any("," in cell for cell in cells):  # a decimal comma, or thousands
                    raise
        return self._read_cells(cells)

    # Cells

    def _read_cells(self, cells: list[str]) -> P:
        for cell in cells:
            if re.fullmatch(r"[+-]?\d+(,\d+)+", cell):
                raise InputError(
                    f"The cell {cell!r} is ambiguous beside other cells. Leave out thousands "
                    "separators or, if it is the whole position, head its column 'position'."
                )
        return self.rules.read(",".join(cells))

    def _read_cell(self, cell: str, alone: bool) -> P:
        """Read the position that fills one cell, which may be `alone` on its line."""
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


def _require_one_line(text: str) -> None:
    if "\n" in text:
        raise InputError("A quotation mark is not closed on this line.")


def _named_columns(
    header: Header, line: str, names: Sequence[str], below: list[str]
) -> tuple[Header, list[int] | None]:
    """Look for the names among a line's headings, or as the line's only heading."""
    if header.delimiter != " ":
        return header, header.named(names)
    whole = Header([line.strip(' "')], ",")
    if whole.named(names):
        return whole, [0]
    return header, header.named(names) if _is_as_wide(header, below) else None


def _is_as_wide(header: Header, below: list[str]) -> bool:
    """Tell whether spaces part the next line into as many cells as the header has."""
    rows = [re.sub(QUOTED, "x", row).rstrip(",;") for row in below]
    return any(
        len(row.split()) == len(header.headings) and not re.search("[,;]", row) for row in rows
    )


def _heads_named_rows(line: str, below: list[str]) -> bool:
    """Tell whether an indented or quoted line has one heading fewer than the next has cells."""
    is_short = any(len(row.split()) == len(line.split()) + 1 for row in below)
    return is_short and line.startswith((" ", '"')) and not re.search("[,;]", "".join(below))


def _could_head(header: Header, below: list[str]) -> bool:
    """Tell whether a line that is no position could name the columns of the line below."""
    filled = [heading for heading in header.headings if heading]
    if len(filled) == 1 and header.delimiter != " ":
        # One heading is a title, unless it stands beside an index: `,heap`.
        column = header.headings.index(filled[0])
        if any(any(Header.of(row).headings[:column]) for row in below):
            return not NUMBER.fullmatch(filled[0])
        words = Header.of(filled[0])
        return words.delimiter == " " and _could_head(words, below)
    numbers = sum(bool(NUMBER.fullmatch(heading)) for heading in filled)
    if len(filled) < 2 or not (2 * numbers < len(filled) or header.is_numbered):
        return False
    if header.is_numbered and NUMBER.fullmatch(filled[0]):
        return False
    if header.delimiter == " ":
        return _is_as_wide(header, below) and not any(_is_title(Header.of(row)) for row in below)
    return True


def _is_title(header: Header) -> bool:
    """Tell whether a line is one cell of words, as opposed to a position with a mistake in it."""
    filled = [heading for heading in header.headings if heading]
    if header.delimiter != " " and len(filled) != 1:
        return False
    text = " ".join(filled)
    words = text.split()
    lettered = [word for word in words if re.search(r"[^\W\d]{3}", word)]
    numbers = [word for word in words if NUMBER.fullmatch(word)]
    return bool(TITLE.fullmatch(text)) or (len(words) > 1 and len(lettered) >= max(1, len(numbers)))
