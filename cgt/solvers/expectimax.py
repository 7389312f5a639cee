"""Search a game of chance as deeply as the time allows, and estimate the rest."""

import math
from contextlib import suppress
from numbers import Real
from time import monotonic

from cgt.errors import RulesError
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Estimates
from cgt.protocol import P
from cgt.solvers.solver import Abilities, Solver

SECONDS = 1.0  # for one position, unless there is a time limit
SHARE_OF_LIMIT = 0.7
DEEPEST = 100
MOST_KEPT = 2_000_000  # positions


class Expectimax(Solver):
    name = "expectimax"
    abilities = Abilities((Estimates,))

    def refusal(self, job: Job[P]) -> str | None:
        return "it only estimates, and --all is exact" if job.all else None

    def cost(self, job: Job[P]) -> float:
        return SECONDS

    def solve(self, job: Job[P]) -> "Estimated[P]":
        return Estimated(job)


class OutOfTime(Exception):
    pass


class Estimated(Answers[P, float]):
    """Knows one position and its options. Any other gets a search, or a solve, of its own."""

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job, Estimates(job.rules, job.tolerance))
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

    def get(self, position: P) -> float | None:
        if position != self.job.position:
            return None
        return self.theory.expected(position, self._after.__getitem__)

    def after_move(self, option: P) -> float | None:
        return self._after.get(option)

    def _value(self, position: P, depth: int) -> float:
        if (value := self._values.get((position, depth))) is None:
            if monotonic() > self._deadline or len(self._values) > MOST_KEPT:
                raise OutOfTime
            value = self._values[position, depth] = self._evaluate(position, depth)
        return value

    def _evaluate(self, position: P, depth: int) -> float:
        for known in self.job.history.exact_answers:
            if (value := known.get(position)) is not None:
                return float(value)
        if depth == 0 and self.job.rules.cases_at(position):
            self._guessed = True
            return self._guess(position)
        return self.theory.expected(position, lambda option: self._value(option, depth - 1))

    def _guess(self, position: P) -> float:
        rules = self.job.rules
        guess = rules.call("estimate", position)
        if not (isinstance(guess, Real) and 0 <= float(guess) <= 1):
            raise RulesError(f"{rules.name}.estimate() returns {guess!r}, not a probability.")
        return 1 - float(guess) if rules.game.misere else float(guess)
