"""Expectimax with iterative deepening: search a game of chance as deeply as a budget allows."""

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
    """Estimates a win probability, taking the game's `estimate` at the depth limit."""

    name = "expectimax"
    declared_traits = Traits((Estimates,))

    def refusal(self, job: Job[P]) -> str | None:
        return "it only estimates, and --all is exact" if job.all else None

    def cost(self, job: Job[P]) -> float:
        return SECONDS

    def solve(self, job: Job[P]) -> "EstimatedSolution[P]":
        return EstimatedSolution(job)


class BudgetSpent(Exception):
    """The budget, or the share of a time limit, is used up."""


class EstimatedSolution(Solution[P]):
    """Holds estimates of one position and its options. Any other needs a search of its own."""

    stored_theory: Estimates

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job, Estimates(job.rules, job.tolerance))
        limits = job.limits
        deadline = monotonic() + SHARE_OF_LIMIT * limits.seconds_left()
        self._left = BUDGET if limits.time_limit is None else math.inf
        with suppress(BudgetSpent):
            for depth in range(1, DEEPEST):
                self._deadline = deadline if depth > 1 else None  # one move is always seen
                self._values: dict[tuple[P, int], float] = {}  # by position and depth
                self._hit_depth_limit = False
                options = job.rules.options(job.position)
                self._option_values = {to: self._value(to, depth - 1) for to in options}
                if not self._hit_depth_limit:  # it has seen to the end
                    break
        self._values = {}

    def stored_value(self, position: P) -> float | None:
        if position != self.job.position:
            return None
        return self.stored_theory.expected(position, self._option_values.__getitem__)

    def stored_option_value(self, option: P) -> float | None:
        return self._option_values.get(option)

    def _value(self, position: P, depth: int) -> float:
        """Return the value of a search `depth` moves deep, from the memo if it is there."""
        if (value := self._values.get((position, depth))) is None:
            self._left -= 1
            is_spent = self._left < 0 or len(self._values) > MOST_KEPT
            if self._deadline is not None and (is_spent or monotonic() > self._deadline):
                raise BudgetSpent
            value = self._values[position, depth] = self._evaluate(position, depth)
        return value

    def _evaluate(self, position: P, depth: int) -> float:
        """Search one node, unless an earlier exact solution holds it."""
        for known in self.job.history.exact_solutions:
            if (value := known.stored_value(position)) is not None:
                return float(value)
        if depth == 0 and self.job.rules.cases_at(position):
            self._hit_depth_limit = True
            return self._estimate(position)
        return self.stored_theory.expected(position, lambda option: self._value(option, depth - 1))

    def _estimate(self, position: P) -> float:
        rules = self.job.rules
        estimate = rules.call("estimate", position)
        if not (isinstance(estimate, Real) and 0 <= float(estimate) <= 1):
            raise RulesError(f"{rules.name}.estimate() returns {estimate!r}, not a probability.")
        return 1 - float(estimate) if rules.game.misere else float(estimate)
