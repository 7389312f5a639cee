"""A picture of a position, described once for every view."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Board:
    """Rows of cells from the top, each holding the symbol of its piece, or "." for none.

    Rows may differ in length, and a string serves as a row of one-letter cells.
    """

    cells: Sequence[Sequence[str]]
    _: KW_ONLY
    row_labels: Sequence[object] = ()
    column_labels: Sequence[object] = ()
    caption: str = ""
