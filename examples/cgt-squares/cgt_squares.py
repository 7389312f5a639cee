"""Subtract-a-square, and a solver that knows it."""

from dataclasses import dataclass
from math import isqrt

import cgt


@dataclass(frozen=True)
class SubtractASquare(cgt.Game[int]):
    """Take a square number of counters from one heap."""

    heap: int = cgt.start_parameter(100)

    def start(self):
        return self.heap

    def options(self, position):
        root = 1
        while root * root <= position:
            yield position - root * root
            root += 1

    def validate(self, position):
        if position < 0:
            raise ValueError(f"{position} is negative")
        return position


class SquareSieve(cgt.Solver):
    """Losses are rare, so walk up the heaps and cross out all that reach one."""

    name = "square-sieve"

    def refusal(self, job):
        if type(job.game) is not SubtractASquare or job.game.misere:
            return "it knows only subtract-a-square in normal play"
        return None

    def cost(self, job):
        return job.position * 1e-6

    def solve(self, job):
        return Sieved(job)


class Sieved(cgt.Solution):
    def __init__(self, job):
        super().__init__(job)
        self.won = sieve(job.position)

    def outcome(self, position):
        if position >= len(self.won):
            self.won = sieve(2 * position)
        return cgt.Outcome.WIN if self.won[position] else cgt.Outcome.LOSS


def sieve(top):
    won = bytearray(top + 1)
    for heap in range(top + 1):
        if not won[heap]:
            for root in range(1, isqrt(top - heap) + 1):
                won[heap + root * root] = True
    return won
