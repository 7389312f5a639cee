"""Search a game of chance as deeply as a budget allows, and estimate the rest."""

import math
from contextlib import suppress
from numbers import Real
from time import monotonic

from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.theories import Estimates
from cgt.protocol import P
from cgt.solving.solution import Solution
from cgt.solving.solver import Solver, Traits

BUDGET = 60_000  # positions for one estimate, unless there is a time limit
SECONDS = 1.0  # that those take, roughly
SHARE_OF_LIMIT = 0.7
DEEPEST = 100
MOST_KEPT = 2_000_000  # positions


class Expectimax(Solver):
    name = "expectimax"
    declared_traits = Traits((Estimates,))

    def refusal(self, job: Job[P]) -> str | None:
        return "it only estimates, and --all is exact" if job.all else None

    def cost(self, job: Job[P]) -> float:
        return SECONDS

    def solve(self, job: Job[P]) -> "Estimated[P]":
        return Estimated(job)


class Spent(Exception):
    """The budget, or the share of a time limit, is used up."""


class Estimated(Solution[P]):
    """Knows one position and its options. Any other gets a search, or a solve, of its own."""

    stored_theory: Estimates

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job, Estimates(job.rules, job.tolerance))
        limits = job.limits
        deadline = monotonic() + SHARE_OF_LIMIT * limits.seconds_left()
        self._left = BUDGET if limits.time_limit is None else math.inf
        with suppress(Spent):
            for depth in range(1, DEEPEST):
                self._deadline = deadline if depth > 1 else None  # one move is always seen
                self._values: dict[tuple[P, int], float] = {}  # by position and depth
                self._guessed = False
                after = {to: self._value(to, depth - 1) for to in job.rules.options(job.position)}
                self._after = after
                if not self._guessed:  # it has seen to the end
                    break
        self._values = {}

    def stored_value(self, position: P) -> float | None:
        if position != self.job.position:
            return None
        return self.stored_theory.expected(position, self._after.__getitem__)

    def stored_option_value(self, option: P) -> float | None:
        return self._after.get(option)

    def _value(self, position: P, depth: int) -> float:
        if (value := self._values.get((position, depth))) is None:
            self._left -= 1
            is_spent = self._left < 0 or len(self._values) > MOST_KEPT
            if self._deadline is not None and (is_spent or monotonic() > self._deadline):
                raise Spent
            value = self._values[position, depth] = self._evaluate(position, depth)
        return value

    def _evaluate(self, position: P, depth: int) -> float:
        for known in self.job.history.exact_solutions:
            if (value := known.stored_value(position)) is not None:
                return float(value)
        if depth == 0 and self.job.rules.cases_at(position):
            self._guessed = True
            return self._guess(position)
        return self.stored_theory.expected(position, lambda option: self._value(option, depth - 1))

    def _guess(self, position: P) -> float:
        rules = self.job.rules
        guess = rules.call("estimate", position)
        if not (isinstance(guess, Real) and 0 <= float(guess) <= 1):
            raise RulesError(f"{rules.name}.estimate() returns {guess!r}, not a probability.")
        return 1 - float(guess) if rules.game.misere else float(guess)
