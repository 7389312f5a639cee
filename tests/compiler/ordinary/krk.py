"""King and rook against king. Style: a frozen dataclass of ints, None for a captured rook. Cycles."""

from dataclasses import dataclass, replace
from itertools import product

import cgt


@dataclass(frozen=True)
class Position:
    king: int
    rook: int | None
    enemy: int
    white: bool


@dataclass(frozen=True)
class KRK(cgt.Game[Position]):
    """White (Ka1, Rb1) is to mate the bare king (in the far corner)."""

    n: int = 8

    def start(self):
        return Position(king=0, rook=1, enemy=self.n**2 - 1, white=True)

    def around(self, square):
        r, c = divmod(square, self.n)
        return {
            (r + dr) * self.n + c + dc
            for dr, dc in product((-1, 0, 1), repeat=2)
            if (dr or dc) and 0 <= r + dr < self.n and 0 <= c + dc < self.n
        }

    def rays(self, square, blocker):
        for dr, dc in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            r, c = divmod(square, self.n)
            while 0 <= (r := r + dr) < self.n and 0 <= (c := c + dc) < self.n:
                if r * self.n + c == blocker:
                    break
                yield r * self.n + c

    def options(self, p):
        if p.rook is None:
            return
        if p.white:
            for to in self.around(p.king) - self.around(p.enemy) - {p.rook}:
                yield replace(p, king=to, white=False)
            for to in self.rays(p.rook, p.king):
                yield replace(p, rook=to, white=False)
        else:
            for to in self.around(p.enemy) - self.around(p.king) - set(self.rays(p.rook, p.king)):
                yield replace(p, enemy=to, rook=None if to == p.rook else p.rook, white=True)

    def result(self, p):
        if p.rook is not None and p.enemy in self.rays(p.rook, p.king):
            return cgt.Outcome.LOSS
        return cgt.Outcome.DRAW
