"""Answers that are held as grades."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from cgt.model.answers import Answers
from cgt.model.grades import ENDING, OUTCOMES, score_of, timed_of
from cgt.model.job import Job
from cgt.model.theories import Outcomes, Remoteness, Scores, Theory, Timed
from cgt.protocol import Outcome, P

if TYPE_CHECKING:
    from cgt.model.keys import Ints, Packing

Worth: TypeAlias = Outcome | Timed | int

DECODERS: dict[type, Callable[[int], Worth]] = {
    Outcomes: lambda grade: OUTCOMES[grade & ENDING],
    Remoteness: timed_of,
    Scores: score_of,
}


class Graded(Answers[P, Worth]):
    packing: "Packing | None" = None  # if it holds its positions as records

    def __init__(self, job: Job[P], with_remoteness: bool) -> None:
        theory: Theory[Any] = job.require(Remoteness) if with_remoteness else job.outcome_theory
        super().__init__(job, theory)
        self.with_remoteness = with_remoteness

    def grade(self, position: P) -> int | None:
        raise NotImplementedError

    def runs(self) -> Iterator[tuple["Ints", "Ints"]]:
        """With a packing: its records, some at a time, and their grades."""
        raise NotImplementedError

    def get(self, position: P) -> Worth | None:
        if (grade := self.grade(position)) is None:
            return None
        return DECODERS[type(self.theory)](grade)


def counts_of(by_ending: Iterable[int]) -> Mapping[str, int]:
    """Counts by outcome, from how many grades have each ending."""
    counts = dict.fromkeys(Outcomes.labels, 0)
    for outcome, count in zip(OUTCOMES, by_ending, strict=False):
        counts[str(outcome)] += count
    return counts


def endings_of(outcome: Outcome | None) -> Iterator[int]:
    """Those that have an outcome, or all."""
    return (ending for ending, each in enumerate(OUTCOMES) if outcome in (None, each))
