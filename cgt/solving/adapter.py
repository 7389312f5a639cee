"""A plugin's solver returns its own subclass of `cgt.Solution`. Here that becomes `Answers`.

It does so twice. The methods that it inherits look in a book of its `OwnAnswers`. The commands look
in a book of the whole of it, `Adopted`, and so get the benefit of any method that it overrides.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic

from cgt.errors import RulesError
from cgt.model.answers import Answers, Candidates
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import GrundyValues, Outcomes
from cgt.protocol import Outcome, P
from cgt.runtime.faults import fault


class Adoptable(Generic[P]):
    """What `Solution` is to the planner, which lies under it."""

    def __answers__(self, job: Job[P]) -> "Adopted[P] | None":
        """Itself as answers to a job, if it has any. No member of a plugin's has such a name."""
        raise NotImplementedError


def answers_from(returned: object, job: Job[P], solver: str) -> Answers[P, Any]:
    if isinstance(returned, Answers):
        return returned
    if isinstance(returned, Adoptable) and (adopted := returned.__answers__(job)):
        return adopted
    raise RulesError(f"The solver {solver} must return a cgt.Solution that defines outcome().")


class OwnAnswers(Answers[P, Any]):
    """A plugin's own `outcome`, guarded; or its own `grundy`, if that is asked for."""

    whole = True

    def __init__(
        self,
        job: Job[P],
        solution: Any,
        outcome: Callable[[P], object],
        grundy: Callable[[P], int] | None,
    ) -> None:
        self.grundy = grundy if job.grundy else None
        super().__init__(job, GrundyValues(job.rules) if self.grundy else Outcomes(job.rules))
        self.solution, self.unguarded = solution, outcome
        self._is_asking = False

    def get(self, position: P) -> object:
        if self.grundy is None:
            return self.outcome(position, is_stored=True)
        if self._is_asking:  # it has passed the question back, through super()
            return None
        self._is_asking = True
        try:
            return self.grundy(position)
        finally:
            self._is_asking = False

    def outcome(self, position: P | None = None, *, is_stored: bool = False) -> Outcome:
        """As users call it: with a default, and with the position validated."""
        if position is None:
            position = self.job.position
        elif not is_stored:
            position = self.job.rules.admit(position)
        try:
            outcome = self.unguarded(position)
            if isinstance(outcome, bool):
                raise TypeError(f"outcome() returns {outcome}, not a cgt.Outcome")
            return outcome if type(outcome) is Outcome else Outcome(outcome)  # type: ignore[arg-type]
        except Exception as error:
            where = f"at position {self.job.rules.show(position)}"
            raise fault(error, f"in the solver {self.solution.solver} {where}") from error


class Adopted(OwnAnswers[P]):
    """The whole solution, which may have its own way to the best moves and the counts too."""

    def solved_by(self, solver: str, seconds: float) -> None:
        super().solved_by(solver, seconds)
        solution = self.solution
        solution.solver, solution.seconds = solver, seconds
        self.whole, self.compiled, self.exact = self.job.all, solution.compiled, solution.exact

    def candidates(self, position: P, case: Case) -> Candidates[P]:
        return Candidates([move.to for move in self.solution.best_moves(position)])

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        yield from self.solution.positions(outcome)

    def counts(self) -> Mapping[str, int]:
        return dict(self.solution.counts)
