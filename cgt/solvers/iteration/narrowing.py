"""Settle the components that a search finds. A large one takes many calls, shared among threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial, reduce
from typing import Generic, NamedTuple

from cgt.model.job import Job
from cgt.model.theories.probabilities import ROUNDING_SHARE
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.iteration.arrays import SHORTEST_ROW, Arrays
from cgt.solvers.iteration.component import (
    DONE,
    LARGE,
    MOST_SWEEPS,
    NEED_NOT_END,
    NEXT,
    NO_LEVEL,
    POSITION,
    POSITIONS,
    SWEEPS,
    UPDATES,
    WHOLE,
    ChanceComponent,
    count_settled,
    count_sweep,
    goal_for,
    is_last,
    joined,
)
from cgt.solvers.iteration.tarjan import Batch
from cgt.solvers.numbered import Numbers, Steps

UPDATES_FOR_EACH_POSITION = 1000  # of bounds, which count in a budget as one position found
LEAST_SWEEP = 10_000  # updates that a sweep counts as, for the cost of starting one
MOST_IN_PYTHON = 200_000  # updates, past which the sweeps are compiled even if the rules are not
FIRST_PRUNING, PRUNING_RATIO = 0.05, 20  # a gap, and by how much it shrinks before the next


class Sizes(NamedTuple):
    """How much work is done at a time."""

    batch: int  # words of rows
    small: int  # words of rows, up to which one kernel settles a component
    work: int  # updates in one call
    wide: int  # positions of a level that is worth sharing out


COMPILED = Sizes(batch=1 << 21, small=1 << 14, work=1 << 17, wide=1 << 14)
IN_PYTHON = Sizes(batch=1 << 16, small=1 << 12, work=1 << 11, wide=1 << 11)

GATHER, INHERITED_GAP, LOWER_LEVELS, SORT, UPDATE, COMMIT, SWEEP, PRUNE, MARK_SETTLED = range(9)


def perform(
    rows: Numbers,
    chances: Numbers,
    levels: Numbers,
    bounds: Numbers,
    order: Numbers,
    ends: Numbers,
    fresh: Numbers,
    task: int,
    given: int,
    first: int,
    last: int,
) -> int:
    """Call one method of a `ChanceComponent`. Those that take three ints get `given` too."""
    component = ChanceComponent(rows, chances, levels, bounds, order, ends, fresh)
    if task == GATHER:
        return component.gather(first, last)
    if task == INHERITED_GAP:
        return component.inherited_gap(first, last)
    if task == LOWER_LEVELS:
        return component.lower_levels(given, first, last)
    if task == SORT:
        return component.sort_by_level(first, last)
    if task == UPDATE:
        return component.update(given, first, last)
    if task == COMMIT:
        return component.commit(given, first, last)
    if task == SWEEP:
        return component.sweep(first, last)
    return component.prune(first, last) if task == PRUNE else component.mark_settled(first, last)


def settle_each(
    rows: Numbers,
    chances: Numbers,
    levels: Numbers,
    bounds: Numbers,
    order: Numbers,
    ends: Numbers,
    fresh: Numbers,
    tally: Numbers,
    cuts: Numbers,
    small: int,
    widest: int,
    work: int,
) -> int:
    component = ChanceComponent(rows, chances, levels, bounds, order, ends, fresh)
    return component.settle_each(tally, cuts, small, widest, work)


COMPONENT = "ufufuuf"  # the letters of its arrays
PARAMETERS = {perform: COMPONENT + "iiii", settle_each: COMPONENT + "auiii"}


class Endless(Exception):
    """The players can keep play going from the position of this number."""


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
        self._job, self._arrays, self._compiled = job, arrays, compiled
        self._pool, self._meter, self._at_rest = pool, meter, at_rest
        self._steps: dict[Callable[..., int], Steps] = {}
        self._batch, self._convergence = arrays.stack.batch, ""
        self._widest = max(1, int(2 * job.tolerance * (1 - ROUNDING_SHARE) * WHOLE))
        meter.describe = self._status

    @property
    def sizes(self) -> Sizes:
        return COMPILED if self._compiled else IN_PYTHON

    @property
    def _component(self) -> ChanceComponent:
        return self._arrays.component(self._batch)

    def _status(self, count: int) -> str:
        settled = format_count(int(self._arrays.tally[POSITIONS]))
        return f"{format_count(count)} positions, {settled} settled{self._convergence}"

    def check_limits(self) -> None:
        """Report progress. A game that ends only rarely has its sweeps count against a budget."""
        tally = self._arrays.tally
        updates = int(tally[UPDATES])
        charged = max(updates, LEAST_SWEEP * int(tally[MOST_SWEEPS]))
        self._job.limits.check_count(charged // UPDATES_FOR_EACH_POSITION)
        self._meter.advance(self._arrays.count - self._meter.done)
        if updates > MOST_IN_PYTHON:
            self._compile()

    def _compile(self) -> None:
        if not self._compiled and self._job.compile is not False:
            self._compiled, self._steps = True, {}

    def _kernel(self, function: Callable[..., int]) -> Callable[..., int]:
        """Return a kernel with the component's arrays, to be used only until those grow."""
        if function not in self._steps:
            self._steps[function] = Steps(
                self._job, self._compiled, {function: PARAMETERS[function]}
            )
        return partial(self._steps[function].run, function, *self._component)

    def settle(self, batch: Batch) -> None:
        """Settle the components of a batch in turn. It may raise Endless."""
        self._batch, tally = batch, self._arrays.tally
        if batch.words > MOST_IN_PYTHON:
            self._compile()
        tally[NEXT], status = 0, None
        while status != DONE:
            small, work = self.sizes.small, self.sizes.work
            self._arrays.reserve_component(min(batch.words, small), self._meter)
            status = self._kernel(settle_each)(tally, batch.cuts, small, self._widest, work)
            if status == NEED_NOT_END:
                raise self._endless()
            if status == LARGE:
                self._settle_large(*batch.cuts[tally[NEXT] :][:2].tolist())
                tally[NEXT] += 1
            sweeps = int(tally[SWEEPS])
            self._convergence = (
                f"; a small component, sweep {format_count(sweeps)}" if sweeps else ""
            )
            self._at_rest()
            self.check_limits()

    def _endless(self) -> Endless:
        component = self._component
        numbers = (component.rows[row + POSITION] for row in component.order)
        return Endless(next(int(each) for each in numbers if component.levels[each] == NO_LEVEL))

    def _settle_large(self, start: int, stop: int) -> None:
        arrays, tally = self._arrays, self._arrays.tally
        arrays.order.reserve((stop - start) // SHORTEST_ROW, self._meter)
        size = self._kernel(perform)(GATHER, 0, start, stop)
        heading = f"; a component of {format_count(size)}"
        self._convergence = heading
        goal = goal_for(max(self._shared(INHERITED_GAP, 0, size)), self._widest)
        ends, next_pruning = self._sort_into_levels(start, size), FIRST_PRUNING
        while True:
            found = reduce(joined, self._sweep(ends))
            count_sweep(tally, size)
            gap = (found >> 1) / WHOLE
            self._convergence = (
                f"{heading}, sweep {tally[SWEEPS]}: gap {gap:.1e}, to reach {goal / WHOLE:.1e}"
            )
            self.check_limits()
            if is_last(found, goal):
                break
            self._at_rest()
            if gap < next_pruning:
                self._shared(PRUNE, 0, size)
                next_pruning = gap / PRUNING_RATIO
        self._shared(MARK_SETTLED, 0, size)
        count_settled(tally, size)

    def _sort_into_levels(self, start: int, size: int) -> list[int]:
        """Order the rows by level, and return where each level ends."""
        arrays, is_backward = self._arrays, True
        while any(self._shared(LOWER_LEVELS, 0, size, is_backward, is_backward)):
            is_backward = not is_backward
        arrays.ends.reserve(size + 1, self._meter)
        if not (levels := self._kernel(perform)(SORT, 0, start, size)):
            raise self._endless()
        ends = arrays.ends.array[: levels + 1]
        arrays.fresh.reserve(2 * int((ends[1:] - ends[:-1]).max()), self._meter)
        return list(ends.tolist())

    def _sweep(self, ends: list[int]) -> Iterator[int]:
        """Yield the reports on one sweep. Narrow levels go together in one call."""
        sizes, lowest = self.sizes, 1
        for level in range(1, len(ends)):
            first, last = ends[level - 1], ends[level]
            is_wide = last - first >= sizes.wide
            highest = level - is_wide
            if is_wide or level == len(ends) - 1 or last - ends[lowest - 1] >= sizes.work:
                if lowest <= highest:
                    yield self._kernel(perform)(SWEEP, 0, lowest, highest)
                    self._meter.advance(0)
                lowest = level + 1
            if is_wide:
                self._shared(UPDATE, first, last, first)
                yield from self._shared(COMMIT, first, last, first)

    def _shared(
        self, task: int, first: int, last: int, given: int = 0, is_backward: bool = False
    ) -> list[int]:
        """Perform a task on some rows, in parts that the threads share. Return their results."""
        threads = self._job.threads if self._compiled else 1
        threads = min(threads, -(-2 * (last - first) // self.sizes.wide))
        parts = threads * -(-(last - first) // (threads * self.sizes.work))
        cuts = [first + (last - first) * part // parts for part in range(parts + 1)]
        firsts, lasts = (cuts[-2::-1], cuts[:0:-1]) if is_backward else (cuts[:-1], cuts[1:])
        kernel, results = partial(self._kernel(perform), task, int(given)), []
        for result in (self._pool.map if threads > 1 else map)(kernel, firsts, lasts):
            results.append(result)
            self._meter.advance(0)
        return results
