"""The `Pieces` that a built-in game shows, though its positions are of a quicker type."""

from collections.abc import Sequence

from cgt.protocol.boards import Pieces
from cgt.protocol.boards.layouts import MOST_CELLS, Grid


def on_grid(rows: Sequence[str], sides: str, mover: str) -> Pieces | None:
    """Return None for rows that are too large, or that a subclass has written in its own way."""
    symbols = "".join(rows)
    is_rectangle = len(set(map(len, rows))) == 1
    if not (is_rectangle and 0 < len(symbols) <= MOST_CELLS and set(symbols) <= {".", *sides}):
        return None
    return Grid(len(rows), len(rows[0])).pieces(f"{symbols}:{mover}", sides)


def in_line(pieces: Pieces | None, length: int) -> list[int]:
    """List the cells of each run of so many pieces that the last mover has."""
    if pieces is None:
        return []
    assert isinstance(pieces.layout, Grid)
    own = pieces.cells(pieces.opponent)
    return [cell for run in pieces.layout.runs(length) if run <= own for cell in run]
