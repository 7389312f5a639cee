"""A plugin's solver returns its own subclass of `cgt.Solution`. Here that becomes `Answers`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic

from cgt.errors import RulesError
from cgt.model.answers import Answers, Candidates
from cgt.model.job import Job
from cgt.model.theories import Outcomes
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


class OwnOutcomes(Answers[P, Outcome]):
    """A solution's own `outcome` method, guarded. It answers for every position."""

    whole = True

    def __init__(self, job: Job[P], solution: Any, look_up: Callable[[P], object]) -> None:
        super().__init__(job, Outcomes(job.rules))
        self.solution, self.look_up = solution, look_up

    def get(self, position: P) -> Outcome:
        try:
            outcome = self.look_up(position)
            if isinstance(outcome, bool):
                raise TypeError(f"outcome() returns {outcome}, not a cgt.Outcome")
            return outcome if type(outcome) is Outcome else Outcome(outcome)  # type: ignore[arg-type]
        except Exception as error:
            shown = self.job.rules.show(position)
            raise fault(
                error, f"in the solver {self.solution.solver} at position {shown}"
            ) from error

    def outcome(self, position: P | None = None) -> Outcome:
        """The same as users call it: with a default, and with the position validated."""
        return self.get(self.job.position if position is None else self.job.rules.admit(position))


class Adopted(OwnOutcomes[P]):
    """The whole solution, which may have its own way to the best moves and the counts too."""

    def __init__(self, job: Job[P], solution: Any, look_up: Callable[[P], object]) -> None:
        super().__init__(job, solution, look_up)
        self.whole, self.compiled, self.exact = job.all, solution.compiled, solution.exact

    def solved_by(self, solver: str, seconds: float) -> None:
        super().solved_by(solver, seconds)
        self.solution.solver, self.solution.seconds = solver, seconds

    def candidates(self, position: P) -> Candidates[P]:
        return Candidates([move.to for move in self.solution.best_moves(position)])

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        yield from self.solution.positions(outcome)

    def counts(self) -> Mapping[str, int]:
        return dict(self.solution.counts)
