"""Answers that are held as grades."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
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

    def grade_runs(self) -> Iterator[tuple["Ints", Callable[[int], P]]]:
        """All its grades, some at a time, with what gives the position at an index of those."""
        packing = self.packing
        assert packing is not None
        for records, grades in self.runs():
            yield grades, partial(position_in, packing.unpack, records)

    def spread(self) -> dict[Worth, tuple[int, P]]:
        import numpy as np

        found: dict[Worth, tuple[int, P]] = {}
        for grades, position_at in self.grade_runs():
            self.job.limits.check_time()
            distinct = np.unique(grades, return_index=True, return_counts=True)
            for grade, index, count in zip(*(each.tolist() for each in distinct), strict=True):
                worth = DECODERS[type(self.theory)](grade)
                before, example = found.get(worth) or (0, position_at(index))
                found[worth] = before + count, example
        return found

    def get(self, position: P) -> Worth | None:
        if (grade := self.grade(position)) is None:
            return None
        return DECODERS[type(self.theory)](grade)


def position_in(unpack: Callable[[Any], Iterable[P]], records: Any, index: int) -> P:
    (position,) = unpack(records[index : index + 1])
    return position


def counts_of(by_ending: Iterable[int]) -> Mapping[str, int]:
    """Counts by outcome, from how many grades have each ending."""
    counts = dict.fromkeys(Outcomes.labels, 0)
    for outcome, count in zip(OUTCOMES, by_ending, strict=False):
        counts[str(outcome)] += count
    return counts


def endings_of(outcome: Outcome | None) -> Iterator[int]:
    """Those that have an outcome, or all."""
    return (ending for ending, each in enumerate(OUTCOMES) if outcome in (None, each))
