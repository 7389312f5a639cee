"""Connect Four on two bitboards, as a user would first write it: no hints and no symmetry."""

from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class PlainFour(cgt.Game):
    """A position is the discs of the player to move, and those of the other."""

    columns: int = 5
    rows: int = 4

    def start(self):
        return (0, 0)

    def options(self, position):
        mine, theirs = position
        if self.has_four(theirs):
            return
        for column in range(self.columns):
            for row in range(self.rows):
                cell = 1 << (column * (self.rows + 1) + row)
                if not (mine | theirs) & cell:
                    yield (theirs, mine | cell)
                    break

    def result(self, position):
        return cgt.Outcome.LOSS if self.has_four(position[1]) else cgt.Outcome.DRAW

    def has_four(self, discs):
        for step in (1, self.rows, self.rows + 1, self.rows + 2):
            pairs = discs & (discs >> step)
            if pairs & (pairs >> (2 * step)):
                return True
        return False
