"""Which of several counterexamples is the smallest.

If positions are numbers, it is the one with the least sum. Otherwise it is the one of least rank in
a space or, without one, the one from which the fewest positions can be reached.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, Generic

from cgt.model.coordinates import coordinates, has_coordinates
from cgt.model.job import Job
from cgt.model.walk import breadth_first
from cgt.protocol import P
from cgt.protocol.notation import is_flat
from cgt.runtime.progress import Meter

MOST_KEPT = 10_000  # counterexamples, where their sizes take a walk each
MOST_WALKED = 300_000  # positions, in all those walks


class Smallest(Generic[P]):
    def __init__(self, job: Job[P]) -> None:
        self._job = job
        self.by_sum = has_coordinates(job)
        self.by_walk = not (self.by_sum or job.spaced)
        self.is_certain = True  # until some counterexample is left out of the comparison
        self._kept: list[P] = []

    @property
    def is_full(self) -> bool:
        """Whether further counterexamples would be dropped."""
        return len(self._kept) >= MOST_KEPT

    def add(self, position: P) -> None:
        if not self.by_walk:
            self._kept = [min(*self._kept, position, key=self._size) if self._kept else position]
        elif not self.is_full:
            self._kept.append(position)

    def _size(self, position: P) -> tuple[Any, ...]:
        if not self.by_sum:
            assert self._job.space is not None
            return (self._job.space.rank(position),)
        entries = coordinates(position)
        return (0, sum(map(abs, entries)), len(entries), entries) if is_flat(entries) else (1,)

    def choose(self, is_counterexample: Callable[[P], bool]) -> P | None:
        if len(self._kept) < 2:
            return next(iter(self._kept), None)
        self.is_certain = not self.is_full
        position, reached = self._reaching_least(self._kept)
        if self.is_full and (below := list(filter(is_counterexample, reached))):
            position, _ = self._reaching_least(below)  # one of these may have been dropped
        return position

    def _reaching_least(self, positions: Sequence[P]) -> tuple[P, list[P]]:
        """One of them, and what it reaches. If all reach very many, it is just the first."""
        rules, most, walked = self._job.rules, 1, 0
        while walked <= MOST_WALKED:
            whole = []
            for position in positions:
                walk = breadth_first([position], rules.options, Meter(self._job.limits))
                reached = list(islice(walk, most + 1))
                if len(reached) <= most:
                    whole.append(reached)
                if (walked := walked + len(reached)) > MOST_WALKED:
                    self.is_certain = False
                    break
            if whole:
                least = min(whole, key=lambda each: (len(each), rules.format(each[0])))
                return least[0], least
            most *= 2
        return positions[0], []
