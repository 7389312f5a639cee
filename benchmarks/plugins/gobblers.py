"""Gobblet Gobblers on `Pieces`: three rows of the grid for each size, the smallest at the top."""

from dataclasses import dataclass
from functools import cached_property

import cgt

SQUARE = cgt.Grid(3, 3)
SIDES = "SML", "sml"


@dataclass(frozen=True)
class Gobblers(cgt.Game[cgt.Pieces]):
    """Three in a row, where large pieces cover small ones, and pieces may move.

    A move that leaves the other player a line loses, even if it makes one too.
    """

    sizes: int = 3
    copies: int = 2

    @cached_property
    def symmetries(self):
        cells = range(9 * self.sizes)
        turned = [[at - at % 9 + each(at % 9) for at in cells] for each in SQUARE.symmetries]
        return (*map(cgt.Symmetry, turned), cgt.SWAP)

    def start(self):
        sides = [side[: self.sizes] for side in SIDES]
        only = {each: range(9 * n, 9 * n + 9) for side in sides for n, each in enumerate(side)}
        return cgt.Grid(3 * self.sizes, 3).pieces(sides=sides, only=only)

    def has_line(self, pieces, side):
        """Whether a side shows three in a row."""
        own, empty = pieces.cells(side), pieces.empty
        shown = frozenset(at % 9 for at in own if self.above[at] <= empty)
        return any(line <= shown for line in SQUARE.runs(3))

    @cached_property
    def above(self):
        return [frozenset(range(at + 9, 9 * self.sizes, 9)) for at in range(9 * self.sizes)]

    @cached_property
    def layers(self):
        return [frozenset(range(9 * size, 9 * size + 9)) for size in range(self.sizes)]

    def options(self, pieces):
        if self.has_line(pieces, pieces.mover) or self.has_line(pieces, pieces.opponent):
            return
        empty = pieces.empty
        for size in range(self.sizes):
            symbol = pieces.mover[size]
            own = pieces.cells(symbol)
            for to in self.layers[size] & empty:
                if self.above[to] <= empty:
                    if len(own) < self.copies:
                        yield pieces.put(to, symbol).next()
                    for at in own:
                        if self.above[at] <= empty:
                            yield pieces.move(at, to).next()

    def result(self, pieces):
        return cgt.Outcome.WIN if self.has_line(pieces, pieces.mover) else cgt.Outcome.LOSS
