"""What a search for components does, whether the rules are compiled or not."""

from concurrent.futures import ThreadPoolExecutor
from typing import Generic

import numpy as np

from cgt.compiler.source import NotCompiled
from cgt.errors import LimitError, RulesError
from cgt.model.arrays import Ints
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.iteration.arrays import Arrays
from cgt.solvers.iteration.component import POSITIONS
from cgt.solvers.iteration.narrowing import Endless, Narrowing
from cgt.solvers.iteration.solution import IterationSolution
from cgt.solvers.iteration.tarjan import FOUND_STOP, ROWS_TOP
from cgt.solvers.numbered import Numbering

CHUNK, SEEDS = 1 << 16, 1 << 10  # positions at a time: to check their bounds, and to number them


class Checkpoints(Generic[P]):
    """Where a search keeps its work. This base class, for a job with no table, keeps none."""

    def restore(self, search: "Search[P]", meter: Meter) -> None:
        """Give a new search all that has been kept."""

    def save_if_due(self, search: "Search[P]") -> None:
        """Keep what is new, if it is time to. No sweep may be under way."""

    def save_last(self, search: "Search[P]") -> None:
        """Keep the end of a solve that has been long, in case its shards cannot be written."""

    def distrust_compiled_rules(self, reason: NotCompiled) -> None:
        """Drop any work that they may have spoilt, and keep later runs from trying them again."""

    def require_trust(self) -> None:
        """Raise NotCompiled if an earlier run has come to distrust the compiled rules."""


class Search(Generic[P]):
    """Solves a job. A subclass numbers the positions, and runs the rules."""

    compiled: bool

    def __init__(self, job: Job[P], checkpoints: Checkpoints[P]) -> None:
        self.job, self.arrays, self._checkpoints = job, Arrays(job.limits), checkpoints

    def add_keys(self, keys: list[P], meter: Meter) -> None:
        """Number some keys, unless they have been met."""
        raise NotImplementedError

    def add_records(self, packing: Packing, records: Ints, meter: Meter) -> Ints:
        """Do the same for some that are packed, and return their numbers."""
        raise NotImplementedError

    def records_of(self, numbers: Ints) -> tuple[Packing, Ints]:
        """Return some positions as records, with their packing."""
        raise NotImplementedError

    def numbering(self) -> Numbering[P]:
        raise NotImplementedError

    def explore(self, narrowing: Narrowing[P], meter: Meter) -> None:
        """Visit all that the numbered positions reach, with calls of `settle_found` and `pause`."""
        raise NotImplementedError

    def settle_found(self, narrowing: Narrowing[P]) -> None:
        state = self.arrays.state
        try:
            narrowing.settle(int(state[ROWS_TOP]), int(state[FOUND_STOP]))
        except Endless as endless:
            rules, (position,) = self.job.rules, self.numbering().positions(endless.args)
            raise RulesError(
                f"Play of {rules.name} need never end: from {rules.show(position)}, the players "
                "can keep it going whatever is thrown."
            ) from None

    def pause(self, narrowing: Narrowing[P]) -> None:
        self._save_if_due()
        narrowing.check_limits()

    def _save_if_due(self) -> None:
        self._checkpoints.save_if_due(self)

    def solve(self) -> IterationSolution[P]:
        job, arrays = self.job, self.arrays
        pool = ThreadPoolExecutor(job.threads)
        try:
            with job.limits.meter() as meter:
                narrowing = Narrowing(job, arrays, self.compiled, pool, meter, self._save_if_due)
                self._checkpoints.restore(self, meter)
                starts = job.starts
                for at in range(0, len(starts), SEEDS):
                    self.add_keys(list(map(job.key, starts[at : at + SEEDS])), meter)
                    job.limits.check_time()
                self.explore(narrowing, meter)
                narrowing.check_limits()
                meter.describe = None  # or it would keep the rows from being freed
        finally:
            pool.shutdown(cancel_futures=True)
        bounds = arrays.bounds.array[: 2 * arrays.count].reshape(-1, 2)
        for chunk in np.split(bounds, range(CHUNK, len(bounds), CHUNK)):
            if 1 - (chunk[:, 0] + chunk[:, 1]).min() > 2 * job.tolerance:
                raise LimitError(f"Floats cannot reach a tolerance of {job.tolerance}. Raise it.")
        self._checkpoints.save_last(self)
        unfinished = int(arrays.tally[POSITIONS])
        return IterationSolution(job, self.numbering(), bounds, unfinished, self.compiled)
