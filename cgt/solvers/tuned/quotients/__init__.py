"""Misère heap games, answered from their quotients."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import Outcomes
from cgt.protocol import Outcome, P
from cgt.solvers.tuned.heaps.rules import (
    CodedRules,
    Split,
    heap_rules,
    no_single_heaps,
    options_after,
)
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution
from cgt.solving.solver import SpeculativeSolver

if TYPE_CHECKING:
    from cgt.solvers.tuned.quotients.quotient import Quotient

# A quotient may be infinite, so its budget grows with the work that a search would have instead.
BUDGETS = (0, 30_000, 150_000, 3_000_000)  # in positions, as `candidate.Work` counts them
# The sizes of position that divide those: in counters, or, if no move breaks a heap, in positions.
COUNTERS = (30, 80, 200)
POSITIONS = (20_000, 10**6, 10**8)
REACHABLE = 2000  # heaps, where no period can be proven


class Quotients(SpeculativeSolver):
    """The solver `quotient`: builds the misère quotient up to the position's largest heap."""

    name = "quotient"

    def refusal(self, job: Job[P]) -> str | None:
        if reason := no_single_heaps(job):
            return reason
        if not job.game.misere:
            return "it is for misère play"
        return "it does not count positions" if job.all else None

    def budget(self, job: Job[Split]) -> int:
        rules, heaps = heap_rules(job), job.position
        if not isinstance(rules, CodedRules):  # then every heap must be reached, with no period
            if max(heaps, default=0) > REACHABLE:
                return 0
            return BUDGETS[bisect_left(COUNTERS[:-1], sum(heaps))]
        if rules.most_left < 2:
            return BUDGETS[bisect_left(POSITIONS, math.prod(heap + 1 for heap in heaps))]
        return BUDGETS[bisect_left(COUNTERS, sum(heaps))]

    def solve(self, job: Job[Split]) -> "QuotientSolution":
        from cgt.solvers.tuned.quotients.quotient import Quotient  # which needs NumPy

        quotient = Quotient(job)
        quotient.reach(max(job.position, default=0))
        return QuotientSolution(job, quotient)


class QuotientSolution(Solution[Split]):
    """Answers for every sum of the heaps that a quotient covers."""

    search_would_be_long = True

    def __init__(self, job: Job[Split], quotient: "Quotient") -> None:
        super().__init__(job, job.require(Outcomes))
        self._quotient = quotient

    def stored_value(self, position: Split) -> Outcome | None:
        if not self._quotient.knows(max(position, default=0)):
            return None
        is_loss = self._quotient.is_loss(self._quotient.element(position))
        return Outcome.LOSS if is_loss else Outcome.WIN

    def candidate_options(self, position: Split, case: Case) -> Candidates[Split]:
        if self.stored_value(position) is Outcome.LOSS:
            return Candidates(())
        return options_after(position, self._winning_moves(position))

    def _winning_moves(self, position: Split) -> Iterator[tuple[int, Split]]:
        quotient = self._quotient
        for index, heap in enumerate(position):
            rest = quotient.element(position[:index] + position[index + 1 :])

            def wins(split: Split, rest: int = rest) -> bool:
                return quotient.is_loss(quotient.monoid.product([rest, quotient.element(split)]))

            for split in quotient.rules.splits_where(heap, wins, quotient.period):
                yield index, split
