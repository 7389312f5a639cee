"""Octal and subtraction games, read from their digits instead of move by move."""

from collections.abc import Callable, Iterator
from itertools import count, takewhile
from operator import xor

from cgt.compiler.source import NotCompiled
from cgt.games.octal import LEAVE_NONE, LEAVE_ONE, LEAVE_TWO, TakeAndBreak
from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime import compilers
from cgt.runtime.progress import Meter
from cgt.solvers.tuned.heaps.method import Method, Pair, Period, Settle, Values
from cgt.solvers.tuned.heaps.periods import proven_period


class Digits(Method):
    compile_seconds = 0.3  # as its kernel is the same for every game, and so is cached
    proves_periods = True

    def __init__(self, job: Job[P]) -> None:
        assert isinstance(job.game, TakeAndBreak)
        self.limits, self.digits = job.limits, job.game.digits
        self.most_taken = max(self.digits, default=0)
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

    def fewest_heaps(self, heap: int) -> int:
        return min(heap, self.most_taken) + 1

    def period(self, values: Values, known: int) -> Period | None:
        return proven_period(values, known, self.most_taken, breaks=bool(self.breaking))

    def splits_worth(
        self, heap: int, wanted: int, value: Callable[[int], int], period: Period | None
    ) -> Iterator[Pair]:
        for take, digit in self.digits.items():
            rest = heap - take
            if rest >= 0 and digit & (LEAVE_ONE if rest else LEAVE_NONE) and value(rest) == wanted:
                yield rest, 0
            if digit & LEAVE_TWO:
                for small in self._breaks_worth(rest, wanted, value, period):
                    yield rest - small, small

    def _breaks_worth(
        self, rest: int, wanted: int, value: Callable[[int], int], period: Period | None
    ) -> Iterator[int]:
        """The smaller halves. Once both halves are past the preperiod, these repeat too."""
        half = rest // 2
        length, start = period or (half, 1)
        start = max(start, 1)
        repeating = []
        for small in Meter(self.limits).each(range(1, min(half + 1, start + length))):
            if value(small) ^ value(rest - small) == wanted:
                yield small
                if small >= start:
                    repeating.append(small)
        if repeating:
            later = (small + shift for shift in count(length, length) for small in repeating)
            yield from takewhile(lambda small: small <= half, later)
