"""Dodgem. Style: a NamedTuple of frozensets of coordinates. Cycles."""

from dataclasses import dataclass
from typing import NamedTuple

import cgt


class Cars(NamedTuple):
    east: frozenset
    north: frozenset
    east_moves: bool


@dataclass(frozen=True)
class Dodgem(cgt.Game[Cars]):
    """Drive all your cars off the far side. A player who blocks the other completely loses."""

    n: int = 3

    def start(self):
        lanes = range(1, self.n)
        return Cars(frozenset((0, y) for y in lanes), frozenset((x, 0) for x in lanes), True)

    def drive(self, cars, others, forward):
        fx, fy = forward
        for x, y in cars:
            for dx, dy in (forward, (fy, fx), (-fy, -fx)):
                to = (x + dx, y + dy)
                if all(0 <= k < self.n for k in to):
                    if to not in cars | others:
                        yield cars - {(x, y)} | {to}
                elif (dx, dy) == forward:
                    yield cars - {(x, y)}

    def options(self, position):
        if not position.east or not position.north:
            return
        if position.east_moves:
            for cars in self.drive(position.east, position.north, (1, 0)):
                yield position._replace(east=cars, east_moves=False)
        else:
            for cars in self.drive(position.north, position.east, (0, 1)):
                yield position._replace(north=cars, east_moves=True)

    def result(self, position):
        theirs = position.north if position.east_moves else position.east
        return cgt.Outcome.WIN if theirs else cgt.Outcome.LOSS
