"""Choose the positions to list, and their order."""

import re
from collections.abc import Iterable
from typing import Generic

from cgt.model.coordinates import coordinates, has_coordinates
from cgt.model.job import Job
from cgt.protocol import P
from cgt.protocol.notation import is_flat
from cgt.solving.bulk.listing import positions_labelled
from cgt.solving.solution import Solution


class Selection(Generic[P]):
    """The positions of a solution with one outcome or, given None, with any; or a sample of those.

    They are streamed, unless they must be `held` in a list to be drawn or sorted.
    """

    def __init__(
        self, solution: Solution[P], outcome: str | None, sample: int | None, seed: int, sort: bool
    ) -> None:
        self.solution, self.outcome = solution, outcome
        self.held: list[P] | None = None
        if sample is not None:
            from cgt.solving.bulk import sampling

            self.held = sampling.sample(solution, sample, seed, outcome)
        if sort:
            self.held = _in_order(solution.job, self.positions())

    def positions(self) -> Iterable[P]:
        """Return the positions, from the first again at each call."""
        return positions_labelled(self.solution, self.outcome) if self.held is None else self.held


def _in_order(job: Job[P], positions: Iterable[P]) -> list[P]:
    """Sort positions by their coordinates, or else by their text, in which 9 comes before 10."""
    with job.limits.meter() as meter:
        listed = meter.listed(positions)
    if has_coordinates(job) and all(is_flat(coordinates(each)) for each in listed):
        return sorted(listed, key=coordinates)
    return sorted(listed, key=lambda position: _natural(job.rules.format(position)))


def _natural(text: str) -> list[int | str]:
    pieces = re.split(r"([0-9]+)", text)  # the numbers are at the odd indexes
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
