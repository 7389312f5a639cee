"""Settle the components that a search finds, and report the progress."""

import sys
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Generic

from cgt.errors import LimitError
from cgt.model.arrays import Numbers
from cgt.model.job import Job
from cgt.model.theories.probabilities import ROUNDING_SHARE
from cgt.protocol import P
from cgt.runtime import compilers
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.iteration.arrays import Arrays
from cgt.solvers.iteration.component import (
    LARGE,
    MOST_SWEEPS,
    NEED_NOT_END,
    NEXT,
    NO_LEVEL,
    POSITION,
    POSITIONS,
    STALLED,
    SWEEPS,
    UPDATES,
    WHOLE,
    ChanceComponent,
    narrow,
)
from cgt.solvers.iteration.kernels import ComponentKernels, Method
from cgt.solvers.iteration.large import LargeComponent
from cgt.solvers.iteration.tarjan import Batch

UPDATES_FOR_EACH_POSITION = 1000  # of bounds, which count in a budget as one position found
LEAST_SWEEP = 10_000  # updates that a sweep counts as, for the cost of starting one
MOST_IN_PYTHON = 200_000  # updates, past which the sweeps are compiled even if the rules are not


class Endless(Exception):
    """The players can keep play going from the position of this number."""


class Stalled(LimitError):
    """Rounding keeps some bounds further apart than the tolerance allows."""


class Narrowing(Generic[P]):
    """Settles the components of one search. It calls `at_rest` between sweeps."""

    def __init__(
        self,
        job: Job[P],
        arrays: Arrays,
        compiled: bool,
        pool: Executor,
        meter: Meter,
        at_rest: Callable[[], None],
    ) -> None:
        self._job = job
        self.arrays = arrays
        self.kernels = ComponentKernels(job.limits, compiled)
        self.pool = pool
        self.threads = job.threads
        self.meter = meter
        self._at_rest = at_rest
        self._batch, self.convergence = arrays.stack.batch, ""
        self._widest = max(1, int(2 * job.tolerance * (1 - ROUNDING_SHARE) * WHOLE))
        meter.describe = self._status

    def _status(self, count: int) -> str:
        settled = format_count(int(self.arrays.tally[POSITIONS]))
        return f"{format_count(count)} positions, {settled} settled{self.convergence}"

    def check_limits(self) -> None:
        """Report progress. A game that ends only rarely has its sweeps count against a budget."""
        tally = self.arrays.tally
        updates = int(tally[UPDATES])
        charged = max(updates, LEAST_SWEEP * int(tally[MOST_SWEEPS]))
        self._job.limits.check_count(charged // UPDATES_FOR_EACH_POSITION)
        self.meter.advance(self.arrays.count - self.meter.done)
        if updates > MOST_IN_PYTHON:
            self._compile()

    def _compile(self) -> None:
        may_compile = self._job.compile is not False
        if not self.kernels.compiled and may_compile and not compilers.obstacle(compilers.LLVMLITE):
            self.kernels = ComponentKernels(self._job.limits, compiled=True)

    def bound(self, method: Method, *arguments: Numbers) -> Callable[[], int]:
        """Return a call of a `ChanceComponent`'s method, on the batch at hand."""
        return self.kernels.bound(method, self.arrays.component(self._batch), *arguments)

    def rest(self) -> None:
        """Call this only where a resumed solve would go on just as this one does."""
        self._at_rest()
        self.check_limits()

    def settle(self, batch: Batch) -> None:
        """Settle the components of a batch in turn. It may raise Endless or Stalled."""
        self._batch, tally = batch, self.arrays.tally
        if batch.words > MOST_IN_PYTHON:
            self._compile()
        tally[NEXT] = 0
        while tally[NEXT] + 1 < len(batch.cuts):
            small, work = self.kernels.sizes.small, self.kernels.sizes.work
            self.arrays.reserve_component(min(batch.words, small), self.meter)
            status = self.bound(
                ChanceComponent.settle_each, tally, batch.cuts, small, self._widest, work
            )()
            if status == LARGE:
                start, stop = batch.cuts[tally[NEXT] :][:2].tolist()
                status = narrow(LargeComponent(self), tally, start, stop, self._widest, sys.maxsize)
                tally[NEXT] += 1
            if status == NEED_NOT_END:
                raise self._endless()
            if status == STALLED:
                raise Stalled(
                    f"Floats cannot reach a tolerance of {self._job.tolerance}. Raise it."
                )
            sweeps = int(tally[SWEEPS])
            self.convergence = (
                f"; a small component, sweep {format_count(sweeps)}" if sweeps else ""
            )
            self.rest()

    def _endless(self) -> Endless:
        component = self.arrays.component(self._batch)
        numbers = (component.rows[row + POSITION] for row in component.order)
        return Endless(next(int(each) for each in numbers if component.levels[each] == NO_LEVEL))
