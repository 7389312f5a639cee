"""Drive the compiled search: feed it, watch the limits, and read its table."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from itertools import islice
from operator import xor
from typing import Generic

import numpy as np

from cgt.compiler.rules import Compiler, stopped
from cgt.compiler.source import NotCompiled
from cgt.model.answers import Answers
from cgt.model.grades import ENDING, MOVE, NO_MOVE, WON
from cgt.model.job import Job
from cgt.model.keys import Ints
from cgt.model.theories import GrundyValues, V
from cgt.model.walk import first_keys
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.graded import Graded, counts_of, endings_of
from cgt.solvers.hashed import LOAD, HashTable, Misfit, with_packing
from cgt.solvers.search import kernel
from cgt.solvers.search.interpreted import Search, cycle_error
from cgt.solvers.search.kernel import AT, COUNT, DEPTH, END, SLOT, SO_FAR, STORED

SEEDS = 1 << 10  # positions that the kernel is given at a time
NEVER = -2  # equal to no grade
ENDING_BITS, REMOTENESS_BITS, GRUNDY_BITS = 3, 28, 20  # of a tag


def search_grades(job: Job[P]) -> "CompiledGrades[P]":
    compiler = Compiler(job)
    if job.all and job.space is not None:
        size = job.space.size
        needed = 8 * size * 100 // round(100 * LOAD)
        job.limits.require(needed, f"A search of {format_count(size)} positions")
    tag_bits = REMOTENESS_BITS if job.remoteness else ENDING_BITS
    return with_packing(compiler, tag_bits, CompiledGrades)


def search_grundy(job: Job[P]) -> "CompiledGrundy[P]":
    return with_packing(Compiler(job, parts=True), GRUNDY_BITS, CompiledGrundy)


class Stack(Generic[P]):
    """Runs the kernel with one fold."""

    def __init__(
        self, table: HashTable[P], fold: kernel.Grades | kernel.Mex, settings: object
    ) -> None:
        self.job, self.table, self._settings = table.job, table, settings
        self._words = table.packing.words
        self._pending = np.zeros(4 * SEEDS * self._words, np.int64)
        self._frames = np.zeros((SEEDS, SLOT + 1), np.int64)
        self._state = np.zeros(COUNT + 1, np.int64)
        self._usable = True  # until a search is cut short, and leaves its marks in the table
        self._search = table.compile(kernel.search, *self._arguments(), 0, fold=fold)

    def _arguments(self) -> tuple[object, ...]:
        table = self.table
        arrays = table.fields, table.slots, self._pending, self._frames, self._state, table.misfit
        return arrays, table.geometry, table.capacity, self._settings

    def worth(self, key: P) -> int | None:
        tag = self.table.tag_of(key)
        return tag - STORED if tag >= STORED else None

    def extend(self, keys: Iterable[P]) -> None:
        if self._usable:
            self.table.count_afresh()
            with suppress(Misfit, NotCompiled):  # then a new solve takes over
                self.settle(keys)

    def settle(self, keys: Iterable[P], total: int | None = None) -> None:
        self._usable, keys, state = False, iter(keys), self._state
        with self.job.limits.meter(total) as meter:
            while seeds := list(islice(keys, SEEDS)):
                end = len(seeds) * self._words
                self._pending[:end] = np.concatenate([self.table.record(seed) for seed in seeds])
                state[AT], state[END], state[SO_FAR], state[DEPTH] = 0, end, NO_MOVE, 0
                self._run(meter)
        self._usable = True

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
                frames[:, SLOT] = kernel.MOVED
            elif status == kernel.STACK_FULL and len(frames) == len(self._frames):
                self._frames = table.enlarged(self._frames, meter)
            elif status == kernel.STACK_FULL:
                self._pending = table.enlarged(self._pending, meter)
            elif status == kernel.NO_FIT:
                raise Misfit(table.misfit.tolist())
            elif status == kernel.CYCLE:
                places = np.append(frames[:, AT], self._state[AT]) // self._words
                *path, repeated = table.positions(self._pending.reshape(-1, self._words)[places])
                raise cycle_error(self.job, path, repeated)


def _as_dict(answers: Answers[P, V], stack: Stack[P], by_parts: bool) -> tuple[object, ...]:
    """Machine code cannot be pickled, so a compiled search is unpickled as one in Python."""
    search = Search(answers.job, answers.theory, by_parts)
    for records, _ in stack.table.records(STORED):
        for key in stack.table.positions(records):
            if (worth := answers.get(key)) is not None:
                search.worths[key] = worth
    return object.__new__, (Search,), {**vars(search), "solver": answers.solver}


class CompiledGrades(Graded[P]):
    compiled = True

    def __init__(self, table: HashTable[P]) -> None:
        job = table.job
        super().__init__(job, job.remoteness)
        self.table, self.whole, self.by_twins = table, job.all, job.merges_twins
        step = MOVE if job.remoteness else 0
        enough = NEVER if job.all or job.remoteness else WON
        self._stack = Stack(table, kernel.Grades(), (step, enough))
        if job.all and job.space is not None:
            self._stack.settle(map(job.space.unrank, range(job.space.size)), job.space.size)
        else:
            self._stack.settle(first_keys(job))

    def __reduce__(self) -> tuple[object, ...]:
        return _as_dict(self, self._stack, by_parts=False)

    def extend(self, position: P) -> None:
        if not self.whole:
            self._stack.extend([self.job.key(position)])

    def grade(self, position: P) -> int | None:
        return self._stack.worth(self.job.key(position))

    def runs(self) -> Iterator[tuple[Ints, Ints]]:
        """Records, some at a time, with their grades."""
        return self.table.records(STORED)

    def counts(self) -> Mapping[str, int]:
        tallies = [np.bincount(grades & ENDING, minlength=ENDING) for _, grades in self.runs()]
        return counts_of(np.sum(tallies, axis=0).tolist())

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        endings = list(endings_of(outcome))
        for records, grades in self.runs():
            yield from self.table.positions(records[np.isin(grades & ENDING, endings)])


class CompiledGrundy(Answers[P, int]):
    compiled = True

    def __init__(self, table: HashTable[P]) -> None:
        job = table.job
        super().__init__(job, job.require(GrundyValues))
        self.by_twins = job.merges_twins
        self._stack = Stack(table, kernel.Mex(), np.zeros(1 << GRUNDY_BITS, np.int8))
        self._stack.settle(self._keys(job.position))

    def __reduce__(self) -> tuple[object, ...]:
        return _as_dict(self, self._stack, by_parts=self.job.rules.has_parts)

    def _keys(self, position: P) -> list[P]:
        return list(map(self.job.key, self.job.rules.parts(position)))

    def extend(self, position: P) -> None:
        self._stack.extend(self._keys(position))

    def get(self, position: P) -> int | None:
        values = list(map(self._stack.worth, self._keys(position)))
        return None if None in values else reduce(xor, values, 0)
