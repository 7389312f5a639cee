"""What the headings of a batch say about its first column: part of the position, or an index.

An *index* is a column that only numbers the rows.
"""

import re
import unicodedata
from enum import Enum, auto
from itertools import pairwise

HEADING = re.compile(r"(#\s*)?[^\W\d][\w\s()\[\]#:'-]*")

NUMBER = r"(?:#|id|idx|index|no|n°|nr|nro|num|number|nummer|numero|número|numéro)"
COUNTED = "row|line|case|testcase|test|item|entry|example|problem|puzzle|serial"
SURE_NAME = re.compile(
    rf"|#|id|idx|index|no|n°|nr|nro|sn|unnamed0|(?:{COUNTED}|game|record|seq|position|pos|lfd|s|sl|sr){NUMBER}"
)
# These may also name a part of a position: a row of beans, or a number to take from.
LIKELY_NAME = re.compile(rf"{COUNTED}|{NUMBER}|zeile|ligne|fila|riga")
COORDINATES = re.compile("x|y|file|rank|col|column|spalte|colonne|columna|colonna")

LEAST_COUNTED = 3  # rows: fewer may well count 1, 2 by chance


class FirstColumn(Enum):
    INDEX = auto()
    POSITION = auto()
    DOUBTFUL = auto()  # it is read as part of the position, but the user should know


def are_headings(cells: list[str]) -> bool:
    """Words, as opposed to a position with a mistake in it."""
    words = [cell for cell in cells if cell]
    if len(words) > 1:
        words[0] = words[0].removesuffix(".")  # an abbreviation
    return all(HEADING.fullmatch(word) for word in words)


def names_index(heading: str) -> bool:
    """Whether an index may be headed so."""
    name = _bare(heading)
    return bool(SURE_NAME.fullmatch(name) or LIKELY_NAME.fullmatch(name))


def misplaced_index(headings: list[str]) -> str | None:
    """A heading after the first that can only be an index's."""
    return next((name for name in headings[1:] if name and SURE_NAME.fullmatch(_bare(name))), None)


def counts_up(values: list[str]) -> bool:
    """Whether these are 0, 1, 2... or 1, 2, 3..."""
    counts = [str(number) for number in range(len(values) + 1)]
    return len(values) > 1 and values in (counts[:-1], counts[1:])


def first_column(headings: list[str], values: list[str]) -> FirstColumn:
    """What the first column is, by all the headings and by its own values."""
    first, *others = headings
    stems = [_stem(heading) for heading in others if heading]
    if not stems:
        return FirstColumn.POSITION
    if SURE_NAME.fullmatch(_bare(first)):
        return FirstColumn.INDEX
    if _is_one_of(first, others):
        return FirstColumn.POSITION
    # As `Task` is in `Task,heap 1,heap 2`.
    odd_one_out = len(stems) > 1 and len(set(stems)) == 1 and _stem(first) != stems[0]
    if LIKELY_NAME.fullmatch(_bare(first)):
        if COORDINATES.fullmatch(_bare(others[0])):
            return FirstColumn.DOUBTFUL if counts_up(values) else FirstColumn.POSITION
        return FirstColumn.INDEX if odd_one_out or _rises(values) else FirstColumn.DOUBTFUL
    if not counts_up(values):
        return FirstColumn.POSITION
    # But in `first,heap 2,heap 3` and in `a,b1,b2`, it is one of the heaps.
    if odd_one_out and len(values) >= LEAST_COUNTED and _starts_series(others[0]):
        return FirstColumn.INDEX
    return FirstColumn.DOUBTFUL


def is_header(words: list[str]) -> bool:
    """Whether words with only spaces between head an index and more columns, or are a title."""
    first, *others = words
    if not (others and names_index(first) and are_headings(others)):
        return False
    is_sure = SURE_NAME.fullmatch(_bare(first)) and first.casefold() != "no"
    return bool(is_sure) or all(re.fullmatch(r"\w|.*\d", word) for word in others)


def _starts_series(heading: str) -> bool:
    """As `heap 1` and `Heap A` do."""
    return bool(re.fullmatch(r"[^\W\d]{3,}([ ._-]?[01]|[ ._-][aA])", heading))


def _rises(values: list[str]) -> bool:
    """Whether these may be row numbers, of which a filter has hidden some."""
    keys = [(len(value), value) for value in values]  # in this order, 9 comes before 10
    return all(before < after for before, after in pairwise(keys))


def _is_one_of(first: str, others: list[str]) -> bool:
    """Whether the headings are a series: `row 1,row 2`, `heap,heap` or `row,row.1`."""
    # But in `row,row 1,row 2` the series starts at the second heading.
    if _bare(others[0]) == _bare(first) + "1" and "." not in others[0]:
        return False
    return bool(_stem(first)) and _stem(first) in map(_stem, others)


def _bare(heading: str) -> str:
    """`Nr.` as `nr`, `№` as `no`, and `Row ID` as `rowid`. Marks alone stay: `-` is not blank."""
    return re.sub(r"[\s._:/-]", "", unicodedata.normalize("NFKC", heading).casefold()) or heading


def _stem(heading: str) -> str:
    """What the headings of a series share: `heap` for `heap 2` or `Heap B`, nothing for `b`."""
    return _bare(re.sub(r"\d+$|(?<![^\W_])\w$", "", heading).strip(" ._-"))
