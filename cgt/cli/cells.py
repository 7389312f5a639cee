"""Split text into the rows and cells of a spreadsheet."""

import csv
import re

from cgt.errors import InputError

DELIMITERS = "\t;,"
QUOTED = r'"[^"]*(?:""[^"]*)*"'

# A line, which goes on while a cell in quotes does.
RECORD = re.compile(rf"(?:(?<![^,;\t\n]){QUOTED}(?![^,;\t\n])|[^,;\t\n]+|[,;\t])+")


def records(text: str) -> dict[int, str]:
    """Split text into its filled rows, by the number of the line on which each starts."""
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").replace("\x1a", "")
    rows, number, counted = {}, 1, 0
    for row in RECORD.finditer(text):
        number += text.count("\n", counted, row.start())
        counted = row.start()
        if not re.fullmatch(r'[\s,;"]*|"?sep=."?', row[0]):
            rows[number] = row[0]
    return rows


def folded(heading: str) -> str:
    """Reduce `Heap 1`, `heap_1` and R's `heap.1` to one spelling."""
    return re.sub(r"[\s_.]", "", heading).casefold()


def delimiter_in(line: str) -> str | None:
    unquoted = re.sub(r'"[^"]*"', "", line)
    return next((mark for mark in DELIMITERS if mark in unquoted), None)


def split_cells(line: str, delimiter: str | None = None) -> list[str]:
    delimiter = delimiter or delimiter_in(line) or ","
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"Cannot split the line into cells: {error}.") from error
    # Beside padding, data frames write 3 as 3.0.
    return [re.sub(r"^(\d+)\.00?$", r"\1", cell.strip()) for cell in cells]
