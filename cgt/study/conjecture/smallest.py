"""Choose the smallest of a claim's counterexamples.

If positions are numbers, it is the one with the least sum. Otherwise it is the one of least rank in
a space or, without one, the one from which the fewest positions can be reached.
"""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Generic, TypeAlias

from cgt.model.coordinates import coordinates, has_coordinates
from cgt.model.job import Job
from cgt.model.walk import breadth_first
from cgt.protocol import P
from cgt.protocol.notation import is_flat
from cgt.runtime.progress import Meter

MOST_KEPT = 10_000  # counterexamples, where their sizes take a walk each
MOST_WALKED = 300_000  # positions, in all those walks

Size: TypeAlias = tuple[float, ...]  # the lesser belongs to the smaller position


class Smallest(Generic[P]):
    """Takes counterexamples one by one, and keeps those that may be the smallest."""

    def __init__(self, job: Job[P]) -> None:
        self.is_certain = True  # until some counterexample is left out of the comparison
        self._job = job
        self._kept: list[P] = []
        self._least_size: Size | None = None
        self._size: Callable[[P], Size] | None = None  # None if a size takes a walk
        if has_coordinates(job):
            self._size = _size_by_sum
        elif (space := job.space) is not None:
            self._size = lambda position: (space.rank(position),)

    @property
    def _is_full(self) -> bool:
        return len(self._kept) >= MOST_KEPT

    def add(self, position: P) -> None:
        if self._size is None:
            if not self._is_full:
                self._kept.append(position)
            return
        size = self._size(position)
        if self._least_size is None or size < self._least_size:
            self._kept, self._least_size = [position], size

    def choose(self, is_counterexample: Callable[[P], bool]) -> P:
        """Return the smallest. At least one must have been added."""
        if len(self._kept) == 1:
            return self._kept[0]
        self.is_certain = not self._is_full
        position, reached = self._reaching_fewest(self._kept)
        if self._is_full and (below := list(filter(is_counterexample, reached))):
            position, _ = self._reaching_fewest(below)  # one of these may have been dropped
        return position

    def _reaching_fewest(self, positions: Sequence[P]) -> tuple[P, list[P]]:
        """Return the position that reaches the fewest others, and all that it reaches.

        The walks are bounded, and the bound doubles until one of them ends within it. If all reach
        very many, this returns the first position and an empty list.
        """
        rules = self._job.rules
        bound, walked = 1, 0
        while walked <= MOST_WALKED:
            finished = []
            for position in positions:
                walk = breadth_first([position], rules.options, Meter(self._job.limits))
                reached = list(islice(walk, bound + 1))
                if len(reached) <= bound:
                    finished.append(reached)
                walked += len(reached)
                if walked > MOST_WALKED:
                    self.is_certain = False
                    break
            if finished:
                fewest = min(finished, key=lambda each: (len(each), rules.format(each[0])))
                return fewest[0], fewest
            bound *= 2
        return positions[0], []


def _size_by_sum(position: object) -> Size:
    """Order by sum, then by length, then entry by entry. What is not all ints comes last."""
    entries = coordinates(position)
    if not is_flat(entries):
        return (math.inf,)
    return (sum(map(abs, entries)), len(entries), *entries)
