"""Plugins whose members bear names that later releases use, or may come to."""

from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Fields(cgt.Game):
    """Take from `line` up to `moves` counters, leaving at least `score`."""

    score: int = 0
    estimate: int = 20
    moves: int = 3
    line: int = 1
    winner: bool = False

    def start(self):
        return self.estimate

    def options(self, position):
        for taken in range(self.line, self.moves + 1):
            if position - taken >= self.score:
                yield position - taken

    def result(self, position):
        return cgt.Outcome.WIN if self.winner else cgt.Outcome.LOSS


class Helpers(cgt.Game):
    """Tic-tac-toe on a strip of five, where two in a line win."""

    def start(self):
        return (0, 0, 0, 0, 0)

    def line(self, cells, at):
        return cells[at] != 0 and cells[at] == cells[at + 1]

    def winner(self, cells):
        return any(self.line(cells, at) for at in range(4))

    def score(self, cells):
        return sum(cells)

    def moves(self, cells):
        return [at for at in range(5) if cells[at] == 0]

    def estimate(self):
        raise AssertionError("this is no hint")

    def options(self, position):
        if not self.winner(position):
            for at in self.moves(position):
                yield cgt.replace(position, at, -1 if self.score(position) else 1)

    def result(self, position):
        return cgt.Outcome.LOSS if self.winner(position) else cgt.Outcome.DRAW
