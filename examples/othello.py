"""Othello, scored by the discs at the end. Try: cgt solve examples/othello.py"""

from dataclasses import dataclass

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
        if self.rows < 2 or self.columns < 2:
            raise ValueError("rows and columns must be at least 2")

    def start(self):
        grid, top, left = cgt.Grid(self.rows, self.columns), self.rows // 2, self.columns // 2
        discs = grid.pieces()
        for row in (top - 1, top):
            for column in (left - 1, left):
                discs = discs.put(grid.at(row, column), "o" if row - top == column - left else "x")
        return discs

    def options(self, discs):
        can_move = False
        for after in placements(discs):
            can_move = True
            yield after.next()
        if not can_move and any(True for _ in placements(discs.next())):
            yield discs.next()

    def score(self, discs):
        return len(discs.cells(discs.mover)) - len(discs.cells(discs.opponent))


def placements(discs):
    for square in discs.empty:
        if turned := [cell for way in WAYS for cell in enclosed(discs, square, way)]:
            after = discs.put(square, discs.mover)
            for cell in turned:
                after = after.put(cell, discs.mover)
            yield after


def enclosed(discs, square, way):
    """List the opponent's discs between a square and the mover's next disc that way."""
    passed = []
    for cell in discs.layout.ray(square, way):
        if discs[cell] != discs.opponent:
            return passed if discs[cell] == discs.mover else []
        passed.append(cell)
    return []
