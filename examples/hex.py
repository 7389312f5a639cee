"""Hex, a game of connection. Try: cgt solve examples/hex.py --size 4 --winner"""

from dataclasses import dataclass, replace
from functools import cached_property

import cgt


@dataclass(frozen=True)
class Hex(cgt.Game[cgt.Pieces]):
    """Place a stone. x wins by joining top to bottom, and o by joining left to right."""

    size: int = 3

    @cached_property
    def grid(self):
        return cgt.HexGrid(self.size, self.size)

    @cached_property
    def edges(self):
        """For each side, the two edges that it must join."""
        grid, ends = self.grid, (0, self.size - 1)
        return {
            "x": [frozenset(cell for cell in grid.cells if grid.row(cell) == n) for n in ends],
            "o": [frozenset(cell for cell in grid.cells if grid.column(cell) == n) for n in ends],
        }

    @property
    def symmetries(self):
        # Exchanging rows with columns exchanges the players' edges, so their stones go too.
        return (self.grid.half_turn, self.grid.transpose @ cgt.SWAP)

    def start(self):
        return self.grid.pieces()

    def options(self, stones):
        near, far = self.edges[stones.opponent]
        if self.grid.flood(near, within=stones.cells(stones.opponent)) & far:
            return
        for cell in stones.empty:
            yield stones.put(cell, stones.mover).next()

    def board(self, stones):
        near, far = self.edges[stones.opponent]
        own = stones.cells(stones.opponent)
        chain = self.grid.flood(near, within=own) & self.grid.flood(far, within=own)
        return replace(super().board(stones), highlight=chain)
