"""Achi (4 men) and Tapatan (3 men). Style: a bare string, dict lookups, swapcase-like translate. Cycles."""

from dataclasses import dataclass
from functools import cache

import cgt

SWAP = str.maketrans("xo", "ox")


@cache
def geometry(size):
    """The lines of three, and each point's neighbours along them."""
    lines = [
        tuple((r + k * dr) * size + c + k * dc for k in range(3))
        for r in range(size)
        for c in range(size)
        for dr, dc in ((0, 1), (1, 0), (1, 1), (1, -1))
        if 0 <= r + 2 * dr < size and 0 <= c + 2 * dc < size
    ]
    adjacent = {point: set() for point in range(size * size)}
    for a, b, c in lines:
        adjacent[a].add(b)
        adjacent[b] |= {a, c}
        adjacent[c].add(b)
    return lines, adjacent


@dataclass(frozen=True)
class Achi(cgt.Game[str]):
    """Drop your men, then slide them along the lines. Three in a row wins. The mover is x."""

    size: int = 3
    men: int = 4

    def start(self):
        return "." * self.size**2

    def options(self, board):
        lines, adjacent = geometry(self.size)
        if any(all(board[i] == "o" for i in line) for line in lines):
            return

        def put(text, i, piece):
            return text[:i] + piece + text[i + 1 :]

        empty = [i for i, cell in enumerate(board) if cell == "."]
        for to in empty:
            if board.count("x") < self.men:
                yield put(board, to, "x").translate(SWAP)
            else:
                for origin in adjacent[to]:
                    if board[origin] == "x":
                        yield put(put(board, origin, "."), to, "x").translate(SWAP)
