"""A claim is a user's function, which says something of each position. This judges what it says."""

import reprlib
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Generic, NamedTuple

from cgt.errors import InputError
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, GrundyValues, Probabilities, Scores
from cgt.model.theories.canonical import readable
from cgt.protocol import Outcome, P
from cgt.protocol.scalars import plain_numbers
from cgt.runtime.faults import fault
from cgt.solving.cache import value_of
from cgt.solving.solution import Solution
from cgt.values import Value
from cgt.values.value import wrap


class Judgement(NamedTuple):
    """What was claimed and what is so, in the same terms: those of JSON."""

    noun: str
    claimed: str | int
    found: str | int
    agrees: bool


def require_outcomes(job: Job[P]) -> None:
    if isinstance(job.theory, Probabilities):
        raise InputError(
            f"{job.rules.name} is a game of chance: it has no wins and losses to claim."
        )


class Claim(Generic[P]):
    def __init__(self, function: Callable[[P], object], solution: Solution[P]) -> None:
        if not callable(function):
            raise InputError(f"A claim is a function of a position, not {function!r}.")
        require_outcomes(solution.job)
        self.function, self.solution = function, solution
        self.name = getattr(function, "__name__", "the claim")
        self.is_partizan = bool(solution.job.rules.cases.players)

    def said(self, position: P) -> object:
        try:
            return plain_numbers(self.function(position))
        except Exception as error:
            where = f"in {self.name}() at position {self.solution.job.rules.show(position)}"
            raise fault(error, where) from error

    def judge(self, position: P, label: str | None = None) -> Judgement | None:
        """None if nothing is claimed. `label` is the position's outcome, if that is known."""
        said = self.said(position)
        if said is None:
            return None
        if isinstance(said, bool | Outcome | str):
            theory = self.solution.job.theory
            label = label or theory.label(value_of(self.solution, position, theory))
            return self._of_outcome(position, said, label)
        if isinstance(said, int | Fraction | Value):
            return self._of_value(position, said)
        raise self._mistake(position, said, "Return a bool, an outcome, an int, a value or None.")

    def _of_outcome(self, position: P, said: bool | Outcome | str, found: str) -> Judgement:
        if isinstance(said, bool):
            loss, other = ("second", "not second") if self.is_partizan else ("loss", "win")
            return Judgement("outcome", loss if said else other, found, said == (found == loss))
        labels = dict.fromkeys((*self.solution.job.theory.labels, "draw"))
        if str(said) not in labels:
            raise self._mistake(position, said, f"An outcome here is one of {', '.join(labels)}.")
        return Judgement("outcome", str(said), found, str(said) == found)

    def _of_value(self, position: P, said: int | Fraction | Value) -> Judgement:
        job = self.solution.job
        theory: Any = CanonicalForms if self.is_partizan else GrundyValues
        if job.rules.has_points:
            theory = Scores
        if reason := job.lacks(theory):
            advice = f"There is no {theory.noun}: {reason}. Return True for a loss."
            raise self._mistake(position, said, advice)
        found = value_of(self.solution, position, job.require(theory))
        if self.is_partizan:
            value = wrap(found)
            claimed = said if isinstance(said, Value) else Value.of(said)
            if claimed == value:  # spares writing them out
                return Judgement("value", "", "", True)
            return Judgement("value", readable(claimed), readable(value), False)
        if isinstance(said, int):
            return Judgement(theory.noun, said, found, said == found)
        if isinstance(said, Value) and theory is GrundyValues:
            nimber = Value.of(nimber=found)
            return Judgement("value", readable(said), str(nimber), said == nimber)
        raise self._mistake(position, said, f"A {theory.noun} is an int.")

    def _mistake(self, position: P, said: object, advice: str) -> InputError:
        where = self.solution.job.rules.show(position)
        return InputError(
            f"{self.name}() returns {reprlib.repr(said)} at position {where}. {advice}"
        )
