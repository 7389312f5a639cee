"""Answers that are held as grades."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from cgt.model.job import Job
from cgt.model.packed_values import OUTCOMES
from cgt.model.theories import Outcomes, PackedFold, Remoteness, Theory
from cgt.protocol import Outcome, P
from cgt.solving.solution import Solution

if TYPE_CHECKING:
    from cgt.model.keys import Ints, Packing


class Graded(Solution[P]):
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

    def stored_histogram(self) -> Mapping[object, int]:
        import numpy as np

        found: Counter[object] = Counter()
        for grades, _ in self.grade_runs():
            self.job.limits.check_time()
            distinct, counts = np.unique(grades, return_counts=True)
            for grade, count in zip(distinct.tolist(), counts.tolist(), strict=True):
                found[self.stored_theory.unpack(grade)] += count
        return found

    def stored_positions_of_value(self, value: object) -> Iterator[P]:
        for grades, position_at in self.grade_runs():
            (indexes,) = (grades == self.stored_theory.pack(value)).nonzero()
            yield from map(position_at, indexes.tolist())

    def stored_value(self, position: P) -> object:
        if (grade := self.grade(position)) is None:
            return None
        return self.stored_theory.unpack(grade)


def fold_of(job: Job[P]) -> PackedFold:
    """Return the fold for a job's kernels. Its solver has made sure that the values pack."""
    fold = job.theory.packed_fold
    assert fold is not None
    return fold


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
