"""Games whose groups have just 8 and 16 symmetries."""

from pathlib import Path

import cgt
from cgt.solving.catalogue import GAMES

GRID = cgt.Grid(4, 4)
NineMensMorris = GAMES.find(str(Path(__file__).parents[2] / "tests" / "boards" / "morris.py"))


class FourInARow(cgt.Game):
    """Tic-tac-toe on a board of 4 by 4."""

    symmetries = GRID.symmetries

    def start(self):
        return GRID.pieces()

    def options(self, marks):
        if self.result(marks) == cgt.Outcome.DRAW:
            for cell in marks.empty:
                yield marks.put(cell, marks.mover).next()

    def result(self, marks):
        has_lost = any(run <= marks.cells(marks.opponent) for run in GRID.runs(4))
        return cgt.Outcome.LOSS if has_lost else cgt.Outcome.DRAW


class Morris(NineMensMorris):
    men = 3
    symmetries = tuple(each for each in NineMensMorris.symmetries if each != cgt.SWAP)
