"""Narrow a large component in many calls of its kernels, which threads share."""

import operator
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import reduce
from itertools import pairwise
from typing import Protocol

from cgt.model.arrays import Numbers
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.iteration.arrays import SHORTEST_ROW, Arrays
from cgt.solvers.iteration.component import SWEEPS, WHOLE, ChanceComponent, joined
from cgt.solvers.iteration.kernels import ComponentKernels, Method

FIRST_PRUNING, PRUNING_RATIO = 0.05, 20  # a gap, and by how much it shrinks before the next


class Owner(Protocol):
    """What a large component needs of the narrowing that it is part of."""

    arrays: Arrays
    kernels: ComponentKernels
    meter: Meter
    pool: Executor
    threads: int
    convergence: str

    def bound(self, method: Method, *arguments: Numbers) -> Callable[[], int]: ...
    def rest(self) -> None: ...


class LargeComponent:
    """A `Narrowable` that makes room as it goes, and looks at the limits between calls."""

    def __init__(self, owner: Owner) -> None:
        self._owner, self._arrays, self._meter = owner, owner.arrays, owner.meter
        self._size, self._heading, self._next_pruning = 0, "", FIRST_PRUNING
        self._ends: list[int] = []

    def gather(self, start: int, stop: int) -> int:
        self._arrays.order.reserve((stop - start) // SHORTEST_ROW, self._meter)
        self._size = self._owner.bound(ChanceComponent.gather, start, stop)()
        self._owner.convergence = self._heading = f"; a component of {format_count(self._size)}"
        return self._size

    def inherited_gap(self, first: int, last: int) -> int:
        return max(self._run(self._parts(ChanceComponent.inherited_gap, first, last)))

    def lower_levels(self, is_backward: int, first: int, last: int) -> int:
        parts = self._parts(ChanceComponent.lower_levels, first, last, is_backward)
        return max(self._run(parts[::-1] if is_backward else parts))

    def sort_by_level(self, start: int, size: int) -> int:
        arrays = self._arrays
        arrays.ends.reserve(size + 1, self._meter)
        if highest := self._owner.bound(ChanceComponent.sort_by_level, start, size)():
            ends = arrays.ends.array[: highest + 1]
            arrays.fresh.reserve(2 * int((ends[1:] - ends[:-1]).max()), self._meter)
            self._ends = ends.tolist()
        return highest

    def sweep(self, lowest: int, highest: int) -> int:
        return reduce(joined, self._reports(lowest, highest))

    def between_sweeps(self, report: int, goal: int) -> None:
        gap, sweeps = (report >> 1) / WHOLE, self._arrays.tally[SWEEPS]
        self._owner.convergence = (
            f"{self._heading}, sweep {sweeps}: gap {gap:.1e}, to reach {goal / WHOLE:.1e}"
        )
        self._owner.rest()
        if gap < self._next_pruning:
            self._run(self._parts(ChanceComponent.prune, 0, self._size))
            self._next_pruning = gap / PRUNING_RATIO

    def mark_settled(self, first: int, last: int) -> int:
        return max(self._run(self._parts(ChanceComponent.mark_settled, first, last)))

    def _reports(self, lowest: int, highest: int) -> Iterator[int]:
        """Sweep some levels, and yield the reports. Narrow levels go together in one call."""
        sizes, ends = self._owner.kernels.sizes, self._ends
        for level in range(lowest, highest + 1):
            first, last = ends[level - 1], ends[level]
            is_wide = last - first >= sizes.wide
            last_narrow = level - is_wide
            if is_wide or level == highest or last - ends[lowest - 1] >= sizes.work:
                if lowest <= last_narrow:
                    yield self._owner.bound(ChanceComponent.sweep, lowest, last_narrow)()
                    self._meter.advance(0)
                lowest = level + 1
            if is_wide:
                self._run(self._parts(ChanceComponent.update, first, last, first))
                yield from self._run(self._parts(ChanceComponent.commit, first, last, first))

    def _threads_for(self, rows: int) -> int:
        kernels = self._owner.kernels
        if not kernels.compiled:
            return 1
        return min(self._owner.threads, -(-2 * rows // kernels.sizes.wide))

    def _parts(
        self, method: Method, first: int, last: int, *before: int
    ) -> list[Callable[[], int]]:
        """Split `method(*before, first, last)` into short calls, as many for each thread."""
        rows = last - first
        threads = self._threads_for(rows)
        parts = threads * -(-rows // (threads * self._owner.kernels.sizes.work))
        cuts = [first + rows * part // parts for part in range(parts + 1)]
        return [self._owner.bound(method, *before, *part) for part in pairwise(cuts)]

    def _run(self, calls: list[Callable[[], int]]) -> list[int]:
        owner, results = self._owner, []
        is_shared = owner.kernels.compiled and min(owner.threads, len(calls)) > 1
        for result in (owner.pool.map if is_shared else map)(operator.call, calls):
            results.append(result)
            self._meter.advance(0)
        return results
