"""Breakthrough, against the board types of design.md."""

from dataclasses import dataclass
from functools import cached_property

import cgt


@dataclass(frozen=True)
class Breakthrough(cgt.Game[cgt.Pieces]):
    """Step ahead or aslant, and take only aslant. The far row wins."""

    rows: int = 5
    columns: int = 3

    @cached_property
    def grid(self):
        return cgt.Grid(self.rows, self.columns)

    @property
    def symmetries(self):
        return (self.grid.mirror, self.grid.flip @ cgt.SWAP)

    def start(self):
        rows = ["o", "o", *"." * (self.rows - 4), "x", "x"]
        return self.grid.pieces("/".join(row * self.columns for row in rows))

    def options(self, pieces):
        ahead, home = (-1, self.rows - 1) if pieces.mover == "x" else (1, 0)
        if any(self.grid.row(cell) == home for cell in pieces.cells(pieces.opponent)):
            return
        for cell in pieces.cells(pieces.mover):
            for aside in (-1, 0, 1):
                to = self.grid.step(cell, (ahead, aside))
                if to is not None and (
                    pieces[to] == "." or (aside and pieces[to] == pieces.opponent)
                ):
                    yield pieces.move(cell, to).next()
