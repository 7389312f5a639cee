"""Drive the compiled search: feed it, watch the limits, and read its table."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Generic

import numpy as np

from cgt.compiler.rules import Compiler, stopped
from cgt.compiler.source import NotCompiled
from cgt.model.job import Job
from cgt.protocol import Outcome, P
from cgt.runtime.limits import Meter
from cgt.runtime.units import format_count
from cgt.solvers.dfs import kernel
from cgt.solvers.dfs.interpreted import NEVER, cycle_error
from cgt.solvers.dfs.kernel import AT, COUNT, DEPTH, SCORED
from cgt.solvers.hashed import HashTable, Misfit, with_packing
from cgt.solvers.scores import KIND, MOVE, NO_MOVE, OUTCOMES, WON, ScoredSolution

SEEDS = 1 << 10


def search(job: Job[P]) -> "CompiledSearch[P]":
    compiler = Compiler(job)
    if job.all and job.space is not None:
        size = job.space.size
        job.limits.require(size * 8 * 3 // 2, f"A search of {format_count(size)} positions")
    tag_bits = 28 if job.remoteness else 3
    return with_packing(compiler, tag_bits, lambda fit: CompiledSearch(HashTable(compiler, fit)))


class Stack(Generic[P]):
    """Runs a depth-first kernel, whose settings are the table's and then `more`."""

    def __init__(self, table: HashTable[P], search: Callable[..., int], more: tuple[Any, ...]):
        self.job, self.table, self._words, self._more = table.job, table, table.packing.words, more
        self._pending = np.zeros(4 * SEEDS * self._words, np.int64)
        self._frames = np.zeros((SEEDS, 4), np.int64)
        self._state = np.zeros(5, np.int64)
        self.usable = True  # until a search is cut short, and leaves its marks in the table
        self._search = table.compile(search, *self._arguments(), 0)

    def _arguments(self) -> tuple[Any, Any]:
        table = self.table
        arrays = table.fields, table.slots, self._pending, self._frames, self._state, table.misfit
        return arrays, (*table.settings, *self._more)

    def settle(self, keys: Iterable[P], total: int | None = None) -> None:
        self.usable, keys = False, iter(keys)
        with self.job.limits.meter(total) as meter:
            while seeds := list(islice(keys, SEEDS)):
                end = len(seeds) * self._words
                self._pending[:end] = np.concatenate([self.table.record(seed) for seed in seeds])
                self._state[:COUNT] = 0, 0, end, NO_MOVE
                self._run(meter)
        self.usable = True

    def _run(self, meter: Meter) -> None:
        status, table = kernel.PAUSED, self.table
        while status != kernel.DONE:
            before = int(self._state[COUNT])
            try:
                status = self._search(*self._arguments(), meter.stride)
            except Exception as error:
                raise stopped(error) from error
            meter.advance(int(self._state[COUNT]) - before)
            frames = self._frames[: self._state[DEPTH]]
            if status == kernel.TABLE_FULL:
                table.grow(meter)
                frames[:, 3] = kernel.MOVED
            elif status == kernel.STACK_FULL and len(frames) == len(self._frames):
                self._frames = table.doubled(self._frames, meter)
            elif status == kernel.STACK_FULL:
                self._pending = table.doubled(self._pending, meter)
            elif status == kernel.NO_FIT:
                raise Misfit(table.misfit.tolist())
            elif status == kernel.CYCLE:
                places = np.append(frames[:, 0], self._state[AT]) // self._words
                *path, repeated = table.positions(self._pending.reshape(-1, self._words)[places])
                raise cycle_error(self.job, path, repeated)


class CompiledSearch(ScoredSolution[P]):
    compiled = True

    def __init__(self, table: HashTable[P]) -> None:
        super().__init__(job := table.job)
        enough = NEVER if job.all or job.remoteness else WON
        self.table, self._stack = (
            table,
            Stack(table, kernel.search, (MOVE * job.remoteness, enough)),
        )
        if job.all and job.space is not None:
            self._stack.settle(map(job.space.unrank, range(job.space.size)), job.space.size)
        else:
            self._stack.settle([job.key(job.position)])

    def _covers(self, position: P) -> bool:
        if self._score(position) < 0 and self._stack.usable and not self.job.all:
            with suppress(Misfit, NotCompiled):  # then another solution takes over
                self._stack.settle([self.job.key(position)])
        return self._score(position) >= 0

    def _score(self, position: P) -> int:
        return self.table.tag_of(self.job.key(position)) - SCORED

    def _count(self) -> Counter[Outcome]:
        runs = self.table.records(SCORED)
        counts = sum(np.bincount(scores & KIND, minlength=3) for _, scores in runs)
        return Counter(dict(zip(OUTCOMES[:3], np.asarray(counts).tolist(), strict=True)))

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        wanted = np.array([outcome in (None, each) for each in OUTCOMES])
        for records, scores in self.table.records(SCORED):
            yield from self.table.positions(records[wanted[scores & KIND]])
