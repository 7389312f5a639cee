"""The game of the tablebase beside this file. Its fingerprint holds this text: never change it."""

from typing import NamedTuple

import cgt

GRID = cgt.Grid(2, 3)


class Position(NamedTuple):
    men: cgt.Pieces
    passes: int


class Chase(cgt.Game):
    """Step, and take what stands there. One pass may be made. Two men left in the middle only draw."""

    symmetries = (*GRID.symmetries, cgt.SWAP)

    def start(self):
        return Position(GRID.pieces("xx./..o"), 1)

    def options(self, position):
        men, passes = position
        for cell in men.cells(men.mover):
            for to in GRID.neighbours[cell] - men.cells(men.mover):
                yield Position(men.move(cell, to).next(), passes)
        if passes and men.cells(men.mover):
            yield Position(men.next(), 0)

    def result(self, position):
        men = position.men
        return cgt.Outcome.DRAW if men.cells(men.opponent) == {1, 4} else cgt.Outcome.LOSS
