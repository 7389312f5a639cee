"""Search a game of chance as deeply as the time allows, and estimate the rest."""

import math
from contextlib import suppress
from time import monotonic
from typing import Any

from cgt.model.chance import ChanceSolution
from cgt.model.job import Job
from cgt.protocol import P
from cgt.solvers.solver import Solver

SECONDS = 1.0  # for one position, unless there is a time limit
SHARE_OF_LIMIT = 0.7
DEEPEST = 100
MOST_KEPT = 2_000_000  # positions


class Expectimax(Solver):
    name = "expectimax"
    _chance = True
    _exact = False

    def refusal(self, job: Job[Any]) -> str | None:
        return "it only estimates, and --all is exact" if job.all else None

    def cost(self, job: Job[Any]) -> float:
        return SECONDS

    def solve(self, job: Job[P]) -> "Estimated[P]":
        return Estimated(job)


class OutOfTime(Exception):
    pass


class Estimated(ChanceSolution[P]):
    """Knows one position and its options. Any other gets a search, or a solve, of its own."""

    exact = False

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        limits = job.limits
        seconds = SECONDS if limits.time_limit is None else SHARE_OF_LIMIT * limits.seconds_left()
        deadline = monotonic() + seconds
        with suppress(OutOfTime):
            for depth in range(1, DEEPEST):
                self._deadline = deadline if depth > 1 else math.inf
                self._values: dict[tuple[P, int], float] = {}  # by position and depth
                self._guessed = False
                after = {to: self._value(to, depth - 1) for to in job.rules.options(job.position)}
                self._after = after
                if not self._guessed:  # it has seen to the end
                    break
        self._values = {}

    def _covers(self, position: P) -> bool:
        return position == self.position

    def _probability(self, position: P) -> float:
        return self._rules.expected(position, self._probability_after)

    def _probability_after(self, option: P) -> float:
        return self._after[option]

    def _value(self, position: P, depth: int) -> float:
        if (value := self._values.get((position, depth))) is None:
            if monotonic() > self._deadline or len(self._values) > MOST_KEPT:
                raise OutOfTime
            value = self._values[position, depth] = self._evaluate(position, depth)
        return value

    def _evaluate(self, position: P, depth: int) -> float:
        for known in self.job.history.exact_solutions:
            if known._covers(position):
                return float(known._probability(position))
        if depth == 0 and self._rules.throws(position):
            self._guessed = True
            return self._rules.estimate(position)
        return self._rules.expected(position, lambda option: self._value(option, depth - 1))
