"""Hex. Style: two frozensets of cells, a recursive flood fill in a closure."""

from dataclasses import dataclass
from itertools import product

import cgt

NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


@dataclass(frozen=True)
class Hex(cgt.Game):
    """Black, who starts, joins top to bottom; White joins left to right."""

    rows: int = 3
    cols: int = 3

    def start(self):
        return frozenset(), frozenset()

    def connected(self, stones, axis):
        goal = (self.rows, self.cols)[axis] - 1
        seen = set()

        def reaches(cell):
            if cell in seen or cell not in stones:
                return False
            seen.add(cell)
            r, c = cell
            return cell[axis] == goal or any(reaches((r + dr, c + dc)) for dr, dc in NEIGHBOURS)

        return any(reaches(cell) for cell in stones if cell[axis] == 0)

    def options(self, position):
        black, white = position
        black_moves = len(black) == len(white)
        if self.connected(white, 1) if black_moves else self.connected(black, 0):
            return
        for cell in product(range(self.rows), range(self.cols)):
            if cell not in black and cell not in white:
                yield (black | {cell}, white) if black_moves else (black, white | {cell})
