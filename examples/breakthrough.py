"""Breakthrough, a race of pawns. Try: cgt solve examples/breakthrough.py --columns 2"""

from dataclasses import dataclass
from functools import cached_property

import cgt


@dataclass(frozen=True)
class Breakthrough(cgt.Game[cgt.Pieces]):
    """Step ahead or diagonally, and take only diagonally. Reaching the far row wins."""

    rows: int = 5
    columns: int = 3

    def __post_init__(self):
        if self.rows < 4:
            raise ValueError("rows must be at least 4, as each side fills two")

    @cached_property
    def grid(self):
        return cgt.Grid(self.rows, self.columns)

    @property
    def symmetries(self):
        # Upside down, each side would move the other's way, so the sides change too.
        return (self.grid.mirror, self.grid.flip @ cgt.SWAP)

    def start(self):
        rows = "oo" + "." * (self.rows - 4) + "xx"
        return self.grid.pieces("/".join(symbol * self.columns for symbol in rows))

    def options(self, pieces):
        ahead, home = (-1, self.rows - 1) if pieces.mover == "x" else (1, 0)
        if any(self.grid.row(cell) == home for cell in pieces.cells(pieces.opponent)):
            return
        for cell in pieces.cells(pieces.mover):
            for aside in (-1, 0, 1):
                to = self.grid.step(cell, (ahead, aside))
                if to is None:
                    continue
                if pieces[to] == "." or (aside and pieces[to] == pieces.opponent):
                    yield pieces.move(cell, to).next()
