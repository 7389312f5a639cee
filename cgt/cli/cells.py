"""The cells of a spreadsheet: splitting a line into them, and keeping formulas out of them."""

import csv
import re

from cgt.errors import InputError

DELIMITERS = "\t;,"
GUARD = "'"

# A spreadsheet runs a cell that starts like a formula. Plain negative numbers are safe.
FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d,-]+$)")


def guarded(text: str) -> str:
    """The text as a cell that no spreadsheet runs."""
    # Text that only looks guarded gets a guard too, to keep its own apostrophe when read back.
    # The repr of a str needs none: its closing quote tells it apart.
    looks_guarded = unguarded(text) != text and not text.endswith(GUARD)
    return GUARD + text if FORMULA.match(text) or looks_guarded else text


def unguarded(cell: str) -> str:
    """The cell without what may be a guard. Only the game can tell if `'=a'` has one."""
    return cell.removeprefix(GUARD) if FORMULA.match(cell.lstrip(GUARD)) else cell


def split_cells(line: str, delimiter: str | None = None) -> list[str]:
    unquoted = re.sub(r'"[^"]*"', "", line)
    delimiter = delimiter or next((mark for mark in DELIMITERS if mark in unquoted), ",")
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"Cannot split the line into cells: {error}.") from error
    # Beside padding, data frames write 3 as 3.0.
    return [re.sub(r"^(\d+)\.00?$", r"\1", cell.strip()) for cell in cells]
