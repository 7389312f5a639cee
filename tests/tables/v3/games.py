"""The games of the tables beside this file. Their fingerprints hold its text: never change it."""

from typing import NamedTuple

import cgt

GRID = cgt.Grid(2, 3)
WHEEL = cgt.Layout(
    {"n": (0, 1), "e": (1, 0), "s": (0, -1), "w": (-1, 0), "hub": (0, 0), "peg": (0.5, 0.5)},
    [("n", "e", "s", "w", "n"), ("n", "hub", "s"), ("e", "hub", "w")],
)


class Apart(cgt.Game):
    """Put a piece down, but not beside one of the other side's."""

    symmetries = (*GRID.symmetries, cgt.SWAP)

    def start(self):
        return GRID.pieces()

    def options(self, pieces):
        for cell in pieces.empty:
            if not GRID.neighbours[cell] & pieces.cells(pieces.opponent):
                yield pieces.put(cell, pieces.mover).next()


class Position(NamedTuple):
    men: cgt.Pieces
    walls: int


class Walls(cgt.Game):
    """Slide a man, or build the one wall, on the hub."""

    symmetries = (cgt.Symmetry((1, 2, 3, 0, 4, 5)),)

    def start(self):
        only = {"#": [4, 5], "x": range(5), "o": range(5)}
        return Position(WHEEL.pieces("xxo..#", only=only, neutral="#"), 1)

    def options(self, position):
        men, walls = position
        for cell in men.cells(men.mover):
            for to in WHEEL.neighbours[cell] & men.empty:
                yield Position(men.move(cell, to).next(), walls)
        if walls and men[4] == ".":
            yield Position(men.put(4, "#").next(), 0)
