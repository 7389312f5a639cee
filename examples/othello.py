"""Othello, scored by the discs at the end. Try: cgt solve examples/othello.py"""

from dataclasses import dataclass
from functools import cached_property

import cgt

WAYS = cgt.Grid.STRAIGHT + cgt.Grid.DIAGONAL


@dataclass(frozen=True)
class Othello(cgt.ScoringGame[cgt.Pieces]):
    """Place a disc so as to enclose some of the other's, which turn over; x starts.

    A player who cannot must pass. The score is the lead in discs, not counting empty squares.
    """

    rows: int = 4
    columns: int = 4

    def __post_init__(self):
        if not (2 <= self.rows <= 26 and 2 <= self.columns <= 26):
            raise ValueError("rows and columns must be from 2 to 26")

    @cached_property
    def grid(self):
        return cgt.Grid(self.rows, self.columns)

    @cached_property
    def rays(self):
        """For each square, the rays from it that are long enough to enclose a disc."""
        return [
            [ray for way in WAYS if len(ray := self.grid.ray(square, way)) > 1]
            for square in sorted(self.grid.cells)
        ]

    @property
    def symmetries(self):
        return (*self.grid.symmetries, cgt.SWAP)

    def start(self):
        discs, top, left = self.grid.pieces(), self.rows // 2 - 1, self.columns // 2 - 1
        for down, right, disc in ((0, 0, "o"), (0, 1, "x"), (1, 0, "x"), (1, 1, "o")):
            discs = discs.put(self.grid.at(top + down, left + right), disc)
        return discs

    def options(self, discs):
        placements = list(self.placements(discs))
        if not placements and any(self.placements(discs.next())):
            return [discs.next()]
        return placements

    def placements(self, discs):
        mine, theirs = discs.cells(discs.mover), discs.cells(discs.opponent)
        for square in discs.empty:
            if turned := self.enclosed(square, mine, theirs):
                after = discs.put(square, discs.mover)
                for cell in turned:
                    after = after.put(cell, discs.mover)
                yield after.next()

    def enclosed(self, square, mine, theirs):
        """List the opponent's discs that lie between a square and one of the mover's."""
        found = []
        for ray in self.rays[square]:
            for distance, cell in enumerate(ray):
                if cell not in theirs:
                    if distance and cell in mine:
                        found += ray[:distance]
                    break
        return found

    def score(self, discs):
        return len(discs.cells(discs.mover)) - len(discs.cells(discs.opponent))
