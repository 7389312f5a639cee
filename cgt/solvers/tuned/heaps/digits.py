"""Octal and subtraction games, read from their digits instead of move by move."""

from operator import xor

from cgt.compiler.source import NotCompiled
from cgt.games.octal import LEAVE_NONE, LEAVE_ONE, LEAVE_TWO
from cgt.runtime import compilers
from cgt.solvers.tuned.heaps.method import Method, Settle
from cgt.solvers.tuned.heaps.periods import Values


class Digits(Method):
    compile_seconds = 0.3  # as its kernel is the same for every game, and so is cached

    def __init__(self, digits: dict[int, int]) -> None:
        self.digits = digits
        self.clearing, self.shrinking, self.breaking = (
            [take for take, digit in self.digits.items() if digit & bit]
            for bit in (LEAVE_NONE, LEAVE_ONE, LEAVE_TWO)
        )

    def options(self, values: Values, heap: int) -> set[int]:
        found = {values[heap - take] for take in self.shrinking if take < heap}
        if self.digits.get(heap, 0) & LEAVE_NONE:
            found.add(0)
        for take in self.breaking:
            if (rest := heap - take) > 1:
                found.update(map(xor, values[1 : rest // 2 + 1], values[rest - 1 : 0 : -1]))
        return found

    def compile(self, values: Values, known: int) -> Settle:
        if reason := compilers.obstacle(compilers.NUMBA):
            raise NotCompiled(f"{reason}.")
        from cgt.solvers.tuned.heaps.rare import RareValues

        settle = RareValues(self.clearing, self.shrinking, self.breaking).settle
        settle(values, known, known)  # the first call compiles
        return settle
