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

    def __post_init__(self) -> None:
        try:
            cells = tuple(tuple(map(str, row)) for row in self.cells)
        except TypeError:
            raise TypeError("the cells of a Board are rows, each a sequence of symbols") from None
        object.__setattr__(self, "cells", cells)
        for labels in ("row_labels", "column_labels"):
            object.__setattr__(self, labels, tuple(map(str, getattr(self, labels))))
