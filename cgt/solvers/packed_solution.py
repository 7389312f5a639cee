"""Solutions that hold packed values (model/packed_values.py), in memory or in a table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from cgt.model.job import Job
from cgt.model.packed_values import OUTCOMES
from cgt.model.theories import Outcomes, PackedFold, Remoteness, Theory
from cgt.protocol import Outcome, P
from cgt.solving.solution import Solution

if TYPE_CHECKING:
    from cgt.model.arrays import Ints
    from cgt.model.keys import Packing
    from cgt.solving.bulk.chunks import Chunk


class PackedSolution(Solution[P]):
    """A solution that stores packed values, and has its theory unpack them."""

    packing: "Packing | None" = None  # if it holds its positions as records

    def __init__(self, job: Job[P], with_remoteness: bool) -> None:
        theory: Theory[Any] = job.require(Remoteness) if with_remoteness else job.outcome_theory
        super().__init__(job, theory)

    def packed_value(self, position: P) -> int | None:
        """Return a position's packed value, or None if it is not held."""
        raise NotImplementedError

    def stored_chunks(self) -> "Iterator[Chunk[P]]":
        raise NotImplementedError

    def tagged_records(self) -> Iterator[tuple["Ints", "Ints"]]:
        """Yield the words of each chunk, with its packed values."""
        for chunk in self.stored_chunks():
            assert chunk.values is not None
            yield chunk.words, chunk.values

    def stored_histogram(self) -> Mapping[object, int]:
        import numpy as np

        found: Counter[object] = Counter()
        for _, values in self.tagged_records():
            self.job.limits.check_time()
            distinct, counts = np.unique(values, return_counts=True)
            for packed, count in zip(distinct.tolist(), counts.tolist(), strict=True):
                found[self.stored_theory.unpack(packed)] += count
        return found

    def stored_positions_of_value(self, value: object) -> Iterator[P]:
        for chunk in self.stored_chunks():
            assert chunk.values is not None
            yield from chunk[chunk.values == self.stored_theory.pack(value)]

    def stored_value(self, position: P) -> object:
        if (packed := self.packed_value(position)) is None:
            return None
        return self.stored_theory.unpack(packed)


def fold_of(job: Job[P]) -> PackedFold:
    """Return the fold for a job's kernels. Its solver has made sure that the values pack."""
    fold = job.theory.packed_fold
    assert fold is not None
    return fold


def counts_of(by_ending: Iterable[int]) -> Mapping[str, int]:
    """Return counts by outcome, given how many packed values have each ending."""
    counts = dict.fromkeys(Outcomes.labels, 0)
    for outcome, count in zip(OUTCOMES, by_ending, strict=False):
        counts[str(outcome)] += count
    return counts


def endings_of(outcome: Outcome | None) -> Iterator[int]:
    """Yield the endings that stand for an outcome, or all of them for None."""
    return (ending for ending, each in enumerate(OUTCOMES) if outcome in (None, each))
