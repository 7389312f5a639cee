"""Clobber, a partizan game: cgt solve examples/clobber.py xox/ox."""

from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Clobber(cgt.PartizanGame[cgt.Pieces]):
    """Move a stone onto an enemy stone next to it, which is removed. Left is x, Right is o."""

    rows: int = cgt.start_parameter(2)
    columns: int = cgt.start_parameter(4)

    def start(self):
        marks = ["xo"[(r + c) % 2] for r in range(self.rows) for c in range(self.columns)]
        return cgt.Grid(self.rows, self.columns).pieces("".join(marks))

    def left_options(self, stones):
        return captures(stones, "x", "o")

    def right_options(self, stones):
        return captures(stones, "o", "x")

    def parts(self, stones):
        """Yield each connected group that has stones of both colours, alone on the board."""
        for group in cgt.components(stones.cells("xo"), stones.layout.neighbours):
            if group & stones.cells("x") and group & stones.cells("o"):
                part = stones
                for cell in stones.cells("xo") - group:
                    part = part.remove(cell)
                yield part

    # A position may be of any size, so these read the board from it and not from the game.

    @cgt.symmetric
    def normalize(self, stones):
        return min(symmetry(stones) for symmetry in stones.layout.symmetries)

    def parse(self, text):
        rows = text.lower().replace("/", " ").split() or [""]
        return cgt.Grid(len(rows), len(rows[0])).pieces("/".join(rows))

    def fitted_to(self, stones):
        return Clobber(stones.layout.rows, stones.layout.columns)

    # A cell is named by its row, from the top, and its column, in place of the default a1.

    def name_move(self, stones, option):
        grid, (origin,) = stones.layout, option.empty - stones.empty
        (target,) = (cell for cell in grid.neighbours[origin] if option[cell] != stones[cell])
        return "-".join(f"{grid.row(n) + 1},{grid.column(n) + 1}" for n in (origin, target))

    def board(self, stones):
        rows, columns = range(1, stones.layout.rows + 1), range(1, stones.layout.columns + 1)
        return cgt.Board(stones, row_labels=rows, column_labels=columns)


def captures(stones, mine, theirs):
    for cell in stones.cells(mine):
        for to in stones.layout.neighbours[cell] & stones.cells(theirs):
            yield stones.move(cell, to)
