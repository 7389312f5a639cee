"""Solutions that hold packed values (model/packed_values.py), in memory or in a table."""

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
    from numpy.typing import NDArray

    from cgt.model.arrays import Ints
    from cgt.model.keys import Packing


class PackedSolution(Solution[P]):
    """A solution that stores packed values, and has its theory unpack them."""

    packing: "Packing | None" = None  # if it holds its positions as records

    def __init__(self, job: Job[P], with_remoteness: bool) -> None:
        theory: Theory[Any] = job.require(Remoteness) if with_remoteness else job.outcome_theory
        super().__init__(job, theory)
        self.with_remoteness = with_remoteness

    def packed_value(self, position: P) -> int | None:
        """Return a position's packed value, or None if it is not held."""
        raise NotImplementedError

    def runs(self) -> Iterator[tuple["Ints", "Ints"]]:
        """Yield its records, some at a time, with their packed values. It must have a `packing`."""
        raise NotImplementedError

    def value_runs(self) -> Iterator[tuple["Ints", Callable[[int], P]]]:
        """Yield its packed values, some at a time, with a function from index to position."""
        packing = self.packing
        assert packing is not None
        for records, values in self.runs():
            yield values, partial(position_in, packing.unpack, records)

    def stored_histogram(self) -> Mapping[object, int]:
        import numpy as np

        found: Counter[object] = Counter()
        for values, _ in self.value_runs():
            self.job.limits.check_time()
            distinct, counts = np.unique(values, return_counts=True)
            for packed, count in zip(distinct.tolist(), counts.tolist(), strict=True):
                found[self.stored_theory.unpack(packed)] += count
        return found

    def stored_positions_of_value(self, value: object) -> Iterator[P]:
        for values, position_at in self.value_runs():
            (indexes,) = (values == self.stored_theory.pack(value)).nonzero()
            yield from map(position_at, indexes.tolist())

    def stored_value(self, position: P) -> object:
        if (packed := self.packed_value(position)) is None:
            return None
        return self.stored_theory.unpack(packed)


def fold_of(job: Job[P]) -> PackedFold:
    """Return the fold for a job's kernels. Its solver has made sure that the values pack."""
    fold = job.theory.packed_fold
    assert fold is not None
    return fold


def position_in(
    unpack: Callable[[Any], Iterable[P]], records: "NDArray[Any] | range", index: int
) -> P:
    (position,) = unpack(records[index : index + 1])
    return position


def counts_of(by_ending: Iterable[int]) -> Mapping[str, int]:
    """Return counts by outcome, given how many packed values have each ending."""
    counts = dict.fromkeys(Outcomes.labels, 0)
    for outcome, count in zip(OUTCOMES, by_ending, strict=False):
        counts[str(outcome)] += count
    return counts


def endings_of(outcome: Outcome | None) -> Iterator[int]:
    """Yield the endings that stand for an outcome, or all of them for None."""
    return (ending for ending, each in enumerate(OUTCOMES) if outcome in (None, each))
