"""What a search for components does, whether the rules are compiled or not."""

from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Generic

from cgt.compiler.source import NotCompiled
from cgt.errors import RulesError
from cgt.model.arrays import Ints
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.iteration.arrays import Arrays
from cgt.solvers.iteration.component import POSITIONS
from cgt.solvers.iteration.narrowing import Endless, Narrowing
from cgt.solvers.iteration.solution import IterationSolution
from cgt.solvers.iteration.tarjan import ROOTS, Batch
from cgt.solvers.numbered import Numbering

SEEDS = 1 << 10  # starts that are numbered at a time


class Checkpoints(Generic[P]):
    """Where a search keeps its work. This base class, for a job with no table, keeps none."""

    def restore(self, search: "Search[P]", meter: Meter) -> None:
        """Give all that has been kept to a search that has only its roots."""

    def is_due(self) -> bool:
        return False

    def save(self, search: "Search[P]") -> None:
        """Keep what is new. No kernel may be running."""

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
        self.job = job
        self.arrays = Arrays(job.limits)
        self._checkpoints = checkpoints

    def add_keys(self, keys: list[P], meter: Meter) -> None:
        """Number some keys, unless they have been met."""
        raise NotImplementedError

    def add_records(self, packing: Packing, records: Ints, meter: Meter) -> Ints:
        """Number some packed keys, unless they have been met, and return their numbers."""
        raise NotImplementedError

    def records_of(self, numbers: Ints) -> tuple[Packing, Ints]:
        """Return some positions as records, with their packing."""
        raise NotImplementedError

    def numbering(self) -> Numbering[P]:
        raise NotImplementedError

    def fill_batch(self, narrowing: Narrowing[P], meter: Meter) -> bool:
        """Search until a component does not fit in the batch. Return False if none is left."""
        raise NotImplementedError

    def pop(self) -> None:
        """Call `Stack.pop`."""
        raise NotImplementedError

    def run_ahead(self, pool: Executor, meter: Meter) -> None:
        """Start to fill the batch on another thread, if that can be done."""

    def halt(self) -> None:
        """Wait until that thread has stopped."""

    def _settle_as_found(self, narrowing: Narrowing[P], pool: Executor, meter: Meter) -> None:
        arrays = self.arrays
        while self.fill_batch(narrowing, meter):
            batch = arrays.take_batch(narrowing.kernels.sizes.batch, meter)
            top = arrays.top_component()
            if top.words <= len(arrays.stack.batch.rows):
                self.run_ahead(pool, meter)
                self._settle(narrowing, batch)
                self.halt()
            else:  # it is settled where it is, so that its moves are not held twice
                self.pop()
                self._settle(narrowing, batch)
                self._settle(narrowing, top)
        self._settle(narrowing, arrays.take_batch(0, meter))

    def _list_then_settle(self, narrowing: Narrowing[P], meter: Meter) -> None:
        """Keep every batch until the search ends, so that no sweep is lost if a budget stops it."""
        arrays, batches = self.arrays, []
        while self.fill_batch(narrowing, meter):
            most_words, least_words = narrowing.kernels.sizes.batch, arrays.top_component().words
            batches.append(arrays.take_batch(most_words, meter, least_words))
        for batch in (*batches, arrays.take_batch(0, meter)):
            self._settle(narrowing, batch)

    def _settle(self, narrowing: Narrowing[P], batch: Batch) -> None:
        try:
            narrowing.settle(batch)
        except Endless as endless:
            self.halt()
            rules, (position,) = self.job.rules, self.numbering().positions(endless.args)
            raise RulesError(
                f"Play of {rules.name} need never end: from {rules.show(position)}, the players "
                "can keep it going whatever is thrown."
            ) from None

    def _save_if_due(self) -> None:
        if self._checkpoints.is_due():
            self.halt()
            self._checkpoints.save(self)

    def _add_roots(self, meter: Meter) -> None:
        """Number the job's starts. No other position is visited until a move has led to it.

        So the rules never get a key from a checkpoint, where True may have become 1.
        """
        job, starts = self.job, self.job.starts
        for at in range(0, len(starts), SEEDS):
            self.add_keys(list(map(job.key, starts[at : at + SEEDS])), meter)
            job.limits.check_time()
        self.arrays.state[ROOTS] = self.arrays.count

    def solve(self) -> IterationSolution[P]:
        job, arrays = self.job, self.arrays
        pool = ThreadPoolExecutor(job.threads)
        try:
            with job.limits.meter() as meter:
                narrowing = Narrowing(job, arrays, self.compiled, pool, meter, self._save_if_due)
                self._add_roots(meter)
                self._checkpoints.restore(self, meter)
                # A budget may stop the search, and waste every sweep so far. Listing first spares
                # those, but holds all the moves at once, which a limit on memory may not allow.
                if job.limits.has_budget and not job.limits.memory:
                    self._list_then_settle(narrowing, meter)
                else:
                    self._settle_as_found(narrowing, pool, meter)
                meter.describe = None  # or it would keep the rows from being freed
        finally:
            self.halt()
            pool.shutdown(cancel_futures=True)
        bounds = arrays.bounds.array[: 2 * arrays.count].reshape(-1, 2)
        self._checkpoints.save_last(self)
        unfinished = int(arrays.tally[POSITIONS])
        return IterationSolution(job, self.numbering(), bounds, unfinished, self.compiled)
