"""Games whose groups have just 8 and 16 symmetries."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cgt
from cgt.solving.catalogue import GAMES

NineMensMorris = GAMES.find(str(Path(__file__).parents[2] / "tests" / "boards" / "morris.py"))


@dataclass(frozen=True)
class FourInARow(cgt.Game):
    """Tic-tac-toe on a larger board, drawn once so many marks have been made."""

    size: int = 4
    marks: int = 16

    @cached_property
    def grid(self):
        return cgt.Grid(self.size, self.size)

    @property
    def symmetries(self):
        return self.grid.symmetries

    def start(self):
        return self.grid.pieces()

    def options(self, board):
        if self.result(board) == cgt.Outcome.DRAW and len(board.cells("xo")) < self.marks:
            for cell in board.empty:
                yield board.put(cell, board.mover).next()

    def result(self, board):
        has_lost = any(run <= board.cells(board.opponent) for run in self.grid.runs(4))
        return cgt.Outcome.LOSS if has_lost else cgt.Outcome.DRAW


class Morris(NineMensMorris):
    men = 3
    symmetries = tuple(each for each in NineMensMorris.symmetries if each != cgt.SWAP)
