"""The win probabilities of a game that has been solved in memory."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cgt.model.counted import UNFINISHED
from cgt.model.job import Job
from cgt.protocol import P
from cgt.solvers.numbered import Numbering
from cgt.solving.solution import Solution

if TYPE_CHECKING:
    from cgt.solving.bulk.chunks import Chunk


def midpoints(bounds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the win probability for each row of two bounds, as component.py has them."""
    return ((bounds[..., 0] + (1 - bounds[..., 1])) / 2).clip(0, 1)


class IterationSolution(Solution[P]):
    """Holds two bounds on the win probability of every position, and answers with their mean."""

    stores_all = True

    def __init__(
        self,
        job: Job[P],
        numbering: Numbering[P],
        bounds: NDArray[np.float64],
        unfinished: int,
        compiled: bool,
    ) -> None:
        super().__init__(job, job.theory)
        self.merges_twins, self.compiled = job.merges_twins, compiled
        self.numbering, self.bounds, self.unfinished = numbering, bounds, unfinished

    def stored_value(self, position: P) -> float | None:
        number = self.numbering.number(self.job.key(position))
        return None if number is None else float(midpoints(self.bounds[number]))

    def stored_chunks(self) -> "Iterator[Chunk[P]]":
        for chunk in self.numbering.chunks(self.stored_theory, self.bounds):
            assert chunk.values is not None
            yield replace(chunk, values=midpoints(chunk.values))

    @cached_property
    def stored_size(self) -> int:
        return len(self.bounds)

    def stored_counts(self) -> Mapping[str, int]:
        return {UNFINISHED: self.unfinished}
