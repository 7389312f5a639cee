"""The solver `sum`, which solves each game of a partizan sum by itself, and adds their values."""

from dataclasses import replace
from typing import Any

from cgt.errors import CycleError, LimitError, ValueTooLarge
from cgt.games.negatives import Negative
from cgt.games.sums import PartizanSum
from cgt.games.value_games import OnValues, stars_of
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms
from cgt.protocol import Game, P, PartizanGame, has_rules_of
from cgt.solvers.search import BY_PARTS
from cgt.solving import runner
from cgt.solving.cache import confirm
from cgt.solving.solution import Solution
from cgt.solving.solver import SpeculativeSolver, Traits
from cgt.values import Value
from cgt.values.forms import MOST_UNFOLDED
from cgt.values.loopy.values import AnyValue
from cgt.values.value import form_of

BEFORE_A_PROOF = 300_000  # positions of any one game, where only the winner is wanted


class Addition(SpeculativeSolver):
    """Takes a sum, or the negative of one game. For who wins, it has a try before a proof."""

    name = "sum"
    declared_traits = Traits((CanonicalForms,))

    def refusal(self, job: Job[P]) -> str | None:
        if not (has_rules_of(job.game, PartizanSum) or has_rules_of(job.game, Negative)):
            return "it takes only a sum or a negative"
        if reason := job.lacks(CanonicalForms):
            return f"it gives canonical forms, and {reason}"
        if job.has_no_value:
            return "no value can be had"
        return "it does not count positions" if job.all else None

    def cost(self, job: Job[P]) -> float:
        return BY_PARTS / 2

    def budget(self, job: Job[P]) -> int:
        return BEFORE_A_PROOF

    def solve(self, job: Job[P]) -> Solution[P]:
        try:
            return AddedValues(job)
        except ValueTooLarge as error:
            if _has_huge_nimber(job):  # a search for who wins would never end
                raise LimitError(str(error)) from error
            raise


def _has_huge_nimber(job: Job[Any]) -> bool:
    if not isinstance(job.game, PartizanSum):
        return False
    terms = zip(job.game.games, job.position, strict=True)
    return any(
        isinstance(game, OnValues) and stars_of(term) > MOST_UNFOLDED for game, term in terms
    )


class AddedValues(Solution[P]):
    """One solution for each game, by whichever solver suits that. G and -G share theirs."""

    stored_theory: CanonicalForms

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job, job.require(CanonicalForms))
        self._is_sum = isinstance(job.game, PartizanSum)
        self._games = job.game.games if isinstance(job.game, PartizanSum) else (job.game,)
        self._solutions: list[Solution[Any]] = []
        self._forms: list[dict[Any, AnyValue]] = [{} for _ in self._games]  # by position
        self._add_up(job.position)
        self.compiled = any(solution.compiled for solution in self._solutions)

    def stored_value(self, position: P) -> AnyValue | None:
        try:
            return self._add_up(position)
        except (CycleError, ValueTooLarge):  # a search of the whole may yet say who wins
            return None

    def _add_up(self, position: Any) -> AnyValue:
        terms = position if self._is_sum else (position,)
        forms = [self._form(index, term) for index, term in enumerate(terms)]
        return self.stored_theory.total(forms, self.job.limits)

    def _form(self, index: int, term: Any) -> AnyValue:
        known = self._forms[index]
        if term not in known:
            known[term] = form_of(self._value(self._games[index], term))
        return known[term]

    def _value(self, game: Game[Any], term: Any) -> Value:
        if isinstance(game, OnValues):
            value: Value = term
            return value
        if isinstance(game, Negative) and has_rules_of(game, Negative):
            return -self._value(game.original, term)
        solution = next((each for each in self._solutions if each.game is game), None)
        solution = solution or self._solve(game, term)
        return solution.value(term)

    def _solve(self, game: Game[Any], term: Any) -> Solution[Any]:
        job = self.job.about_term(game, term, self.stored_theory)
        job = replace(job, grundy=not isinstance(game, PartizanGame))
        solution = runner.solve(job, may_fall_back=False)
        confirm(solution, term)
        self._solutions.append(solution)
        return solution
