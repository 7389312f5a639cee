"""The solver `grundy`, extended to solve each game of a `cgt.Sum` by itself."""

from typing import Any, Generic

from cgt.games.sums import Sum, Terms
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import GrundyValues, Theory, V
from cgt.protocol import P, has_rules_of
from cgt.solvers import search
from cgt.solving.cache import find_unconfirmed, solved, value_of
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution
from cgt.solving.solver import Run


class GrundyWithSums(search.Grundy):
    """Adds the Grundy values of a sum's games, and searches any other game."""

    def cost(self, job: Job[P]) -> float:
        return search.BY_PARTS if has_rules_of(job.game, Sum) else super().cost(job)

    def begin(self, job: Job[Any]) -> Run[Any]:
        if has_rules_of(job.game, Sum):
            return lambda _: Termwise(job, job.require(GrundyValues))
        return super().begin(job)

    def lists_positions(self, job: Job[P]) -> bool:
        return not has_rules_of(job.game, Sum)

    def compiles(self, job: Job[P]) -> bool:
        return not has_rules_of(job.game, Sum)  # the runner sees to each of its games


class Termwise(Solution[Terms], Generic[V]):
    """The solution of a sum: one solution for each of its games, by whichever solver suits that."""

    stored_theory: Theory[V]

    def __init__(self, job: Job[Terms], theory: Theory[V]) -> None:
        assert isinstance(job.game, Sum)
        super().__init__(job, theory)
        self._solutions = [
            solved(job.about_term(game, term, theory))
            for game, term in zip(job.game.games, job.position, strict=True)
        ]
        self._theories = [solution.job.require(type(theory)) for solution in self._solutions]
        self.stored_value(job.position)

    def stored_value(self, position: Terms) -> V:
        terms = zip(self._solutions, self._theories, position, strict=True)
        values = (value_of(solution, term, theory) for solution, theory, term in terms)
        return self.stored_theory.total(list(values), self.job.limits)

    def stored_rank(self, position: Terms) -> list[Any]:
        terms = zip(self._solutions, self._theories, position, strict=True)
        return [
            find_unconfirmed(solution, term, theory)[0].stored_rank(term)
            for solution, theory, term in terms
        ]

    def candidate_options(self, position: Terms, case: Case) -> Candidates[Terms] | None:
        if not any(solution.job.history.cyclic for solution in self._solutions):
            return None
        with self.job.limits.meter() as meter:
            options = meter.each(self.job.rules.options(position, case))
            return Candidates(sorted(options, key=self.stored_rank))
