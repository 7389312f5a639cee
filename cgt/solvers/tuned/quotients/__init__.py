"""Misère heap games, answered from their quotients."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cgt.model.answers import Answers, Candidates
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import Outcomes
from cgt.protocol import Outcome, P
from cgt.solvers.solver import Gamble
from cgt.solvers.tuned.heaps.rules import CodedRules, Split, heap_rules, no_single_heaps, some_of

if TYPE_CHECKING:
    from cgt.solvers.tuned.quotients.quotient import Quotient

# What a search may manage, in a game that breaks its heaps and in one that does not.
FEW_COUNTERS, FEW_POSITIONS = 200, 10**8
REACHABLE = 2000  # heaps
BRIEF, PATIENT = 3.0, 60.0  # seconds


class Quotients(Gamble):
    name = "quotient"

    def refusal(self, job: Job[P]) -> str | None:
        if reason := no_single_heaps(job):
            return reason
        if not job.game.misere:
            return "it is for misère play"
        return "it does not count positions" if job.all else None

    def patience(self, job: Job[Split]) -> float:
        """A quotient may be infinite, so a long turn is only for where a search is hopeless."""
        rules, heaps = heap_rules(job), job.position
        if not isinstance(rules, CodedRules):  # then every heap must be reached, with no period
            return BRIEF if max(heaps, default=0) <= REACHABLE else 0.0
        if rules.most_left < 2:
            return BRIEF if math.prod(heap + 1 for heap in heaps) <= FEW_POSITIONS else PATIENT
        return BRIEF if sum(heaps) <= FEW_COUNTERS else PATIENT

    def solve(self, job: Job[Split]) -> "QuotientAnswers":
        from cgt.solvers.tuned.quotients.quotient import Quotient  # which needs NumPy

        quotient = Quotient(job)
        quotient.reach(max(job.position, default=0))
        return QuotientAnswers(job, quotient)


class QuotientAnswers(Answers[Split, Outcome]):
    is_past_search = True

    def __init__(self, job: Job[Split], quotient: "Quotient") -> None:
        super().__init__(job, job.require(Outcomes))
        self._quotient = quotient

    def get(self, position: Split) -> Outcome | None:
        if not self._quotient.knows(max(position, default=0)):
            return None
        is_loss = self._quotient.is_loss(self._quotient.element(position))
        return Outcome.LOSS if is_loss else Outcome.WIN

    def candidates(self, position: Split, case: Case) -> Candidates[Split]:
        if self.get(position) is Outcome.LOSS:
            return Candidates(())
        return some_of(position, self._winning_moves(position))

    def _winning_moves(self, position: Split) -> Iterator[tuple[int, Split]]:
        quotient = self._quotient
        for index, heap in enumerate(position):
            rest = quotient.element(position[:index] + position[index + 1 :])

            def wins(split: Split, rest: int = rest) -> bool:
                return quotient.is_loss(quotient.monoid.product([rest, quotient.element(split)]))

            for split in quotient.rules.splits_where(heap, wins, quotient.period):
                yield index, split
