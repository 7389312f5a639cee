"""Drive the compiled search: feed it, watch the limits, and read its table."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from itertools import islice
from operator import xor
from typing import Generic

import numpy as np

from cgt.compiler.front.translate import Entry
from cgt.compiler.program import kernels
from cgt.compiler.rules import CompiledRules, with_rules
from cgt.compiler.source import KeyOverflow, NotCompiled
from cgt.compiler.successors import Parts, expander_for, knowing
from cgt.model.arrays import Ints
from cgt.model.flags import UNWRITTEN, reply, top_of
from cgt.model.job import Job
from cgt.model.knowledge import knowledge_for
from cgt.model.packed_values import ENDING, NO_MOVE
from cgt.model.theories import GrundyValues, PackedFold
from cgt.model.walk import first_keys
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.packed.memory import MemoryAccount
from cgt.solvers.packed.table import LOAD, SEEDS, HashTable
from cgt.solvers.packed_solution import PackedSolution, counts_of, fold_of
from cgt.solvers.search import kernel
from cgt.solvers.search.interpreted import Search
from cgt.solvers.search.kernel import AT, COUNT, DEPTH, END, FRAME, REPLY, SLOT, SO_FAR, STORED
from cgt.solving.bulk.chunks import Chunk, Records
from cgt.solving.solution import Solution

NEVER = 1 << 62  # equal to no packed value
TAG_BITS, GRUNDY_BITS = 28, 20  # of a tag, where the theory gives no bound


def search_by_fold(job: Job[P]) -> "CompiledSearch[P]":
    """Solve a job by the compiled search, in a theory that has a packed fold."""
    if job.all and job.space is not None:
        size = job.space.size
        needed = 8 * size * 100 // round(100 * LOAD)
        job.limits.require(needed, f"A search of {format_count(size)} positions")
    packed_bits = job.theory.packed_bits
    tag_bits = packed_bits + 1 if packed_bits else TAG_BITS  # the tag is raised by STORED
    expander = knowing(expander_for(job), knowledge_for(job, job.theory))
    return with_rules(expander, tag_bits, lambda rules: CompiledSearch(job, rules))


def why_fold_fails(job: Job[P]) -> str | None:
    """Say why the fold of a job's theory does not compile, or return None if it does."""
    try:
        kernels(job.limits, Entry(_use_every_part, (fold_of(job),), "ii"))
    except NotCompiled as reason:
        return f"a table needs the fold of a {job.theory.noun} compiled, and {reason}"
    return None


def _use_every_part(fold: PackedFold, score: int, points: int) -> int:
    packed = fold.finished(score)
    return fold.better(packed, fold.after_move(packed, points, points > 0))


def search_grundy(job: Job[P]) -> "CompiledGrundy[P]":
    expander = knowing(Parts(job), knowledge_for(job, job.require(GrundyValues)))
    return with_rules(expander, GRUNDY_BITS, lambda rules: CompiledGrundy(job, rules))


class SearchDriver(Generic[P]):
    """The arrays of the compiled search, and the loop that serves its kernel."""

    def __init__(
        self, job: Job[P], rules: CompiledRules[P], evaluator: kernel.Evaluator, settings: Ints
    ) -> None:
        self.job, self.rules, self._settings = job, rules, settings
        self.table = HashTable(job, rules, Entry(kernel.search, (evaluator,), "aaaaiiii"))
        self._words = rules.packing.words
        self._pending = np.zeros(4 * SEEDS * self._words, np.int64)
        self._frames = np.zeros(SEEDS * FRAME, np.int64)
        self._state = np.array([0] * REPLY + [UNWRITTEN])
        self._usable = True  # until a search is cut short, and leaves its marks in the table

    def value(self, key: P) -> int | None:
        slot = self.table.slot_of(key)
        tag = 0 if slot is None else int(slot[0]) & self.table.shape.tag
        return tag - STORED if tag >= STORED else None

    def extend(self, keys: Iterable[P]) -> None:
        """Settle some more positions if that can be done in this table, and otherwise give up."""
        if self._usable:
            self.table.memory = MemoryAccount(self.job.limits)
            with suppress(KeyOverflow, NotCompiled):  # then a new solve takes over
                self.settle(keys)

    def settle(self, keys: Iterable[P], total: int | None = None) -> None:
        """Search from each of some keys."""
        self._usable = False
        keys, state = iter(keys), self._state
        with self.job.limits.meter(total) as meter:
            while seeds := list(islice(keys, SEEDS)):
                end = len(seeds) * self._words
                self._pending[:end] = self.rules.records(seeds).ravel()
                state[AT], state[END], state[SO_FAR], state[DEPTH] = 0, end, NO_MOVE, 0
                while self._step(meter) != kernel.DONE:
                    pass
        self._usable = True

    def _record(self, at: int) -> Ints:
        return self._pending[at : at + self._words]

    def _step(self, meter: Meter) -> int:
        """Run the kernel until it stops, deal with the cause, and return its status."""
        table = self.table
        state = self._state
        before = int(self._state[COUNT])
        status = table.run(meter, self._pending, self._frames, state, self._settings)
        at, end, _, depth, count, answer = state.tolist()
        meter.advance(count - before)
        frames = self._frames[: depth * FRAME].reshape(depth, FRAME)
        if status == kernel.PAUSED and depth:
            self.rules.watch(self._record(frames[-1, AT]), count, table.context)
        elif status == kernel.TABLE_FULL:
            table.grow(meter)
            frames[:, SLOT] = kernel.MOVED
        elif status == kernel.STACK_FULL:
            if top_of(answer) > len(self._pending):
                state[REPLY] = UNWRITTEN
            self._pending = table.memory.enlarged(self._pending, top_of(answer), meter)
            self._frames = table.memory.enlarged(self._frames, (depth + 1) * FRAME, meter)
        elif status == kernel.TRAPPED:
            records, bits = self.rules.after_trap(self._record(at), answer, count)
            top = end + len(records)
            self._pending = table.memory.enlarged(self._pending, top, meter)
            self._pending[end:top], state[REPLY] = records, reply(top, bits)
        elif status == kernel.CYCLE:
            places = np.append(frames[:, AT], at)[:, None] + np.arange(self._words)
            *path, repeated = table.packing.unpack(self._pending[places])
            raise self.job.cycle_error(path, repeated)
        return status


def _as_dict(solution: Solution[P], driver: SearchDriver[P], by_parts: bool) -> tuple[object, ...]:
    """Return a `__reduce__` that unpickles a compiled search as one in Python."""
    search = Search(solution.job, solution.stored_theory, by_parts)
    for records, _ in driver.table.records(STORED):
        for key in driver.table.packing.unpack(records):
            if (value := solution.stored_value(key)) is not None:
                search.values[key] = value
    return object.__new__, (Search,), {**vars(search), "solver": solution.solver}


class CompiledSearch(PackedSolution[P]):
    """The packed values that a compiled search has found, left in its hash table."""

    compiled = True

    def __init__(self, job: Job[P], rules: CompiledRules[P]) -> None:
        super().__init__(job, job.remoteness)
        self.packing, self.stores_all, self.merges_twins = rules.packing, job.all, job.merges_twins
        theory = job.theory
        enough = NEVER
        if theory.cutoff_value is not None and not job.all:
            enough = theory.pack(theory.cutoff_value)
        evaluator = kernel.Folding(fold_of(job), rules.packing.words)
        self._driver = SearchDriver(job, rules, evaluator, np.array([enough]))
        self._driver.settle(first_keys(job), job.size)

    def __reduce__(self) -> tuple[object, ...]:
        return _as_dict(self, self._driver, by_parts=False)

    def store_also(self, position: P) -> None:
        if not self.stores_all:
            self._driver.extend([self.job.key(position)])

    def packed_value(self, position: P) -> int | None:
        return self._driver.value(self.job.key(position))

    def stored_chunks(self) -> Iterator[Chunk[P]]:
        reader: Records[P] = Records(self._driver.rules.packing)
        for records, values in self._driver.table.records(STORED):
            yield Chunk(reader, records, self.stored_theory, values)

    def stored_counts(self) -> Mapping[str, int]:
        tallies = np.zeros(ENDING + 1, np.int64)
        for tags in self._driver.table.tags():
            tallies += np.bincount((tags[tags >= STORED] - STORED) & ENDING, minlength=ENDING + 1)
        return counts_of(tallies.tolist())


class CompiledGrundy(Solution[P]):
    """The Grundy values of the parts that a compiled search has met."""

    compiled = True

    def __init__(self, job: Job[P], rules: CompiledRules[P]) -> None:
        super().__init__(job, job.require(GrundyValues))
        self.merges_twins = job.merges_twins
        self._driver = SearchDriver(job, rules, kernel.Mex(), np.zeros(1 << GRUNDY_BITS, np.int64))
        self._driver.settle(self._keys(job.position))

    def __reduce__(self) -> tuple[object, ...]:
        return _as_dict(self, self._driver, by_parts=self.job.rules.has_parts)

    def _keys(self, position: P) -> list[P]:
        return list(map(self.job.key, self.job.rules.parts(position)))

    def stored_parts(self) -> Iterator[Chunk[P]]:
        reader: Records[P] = Records(self._driver.rules.packing)
        for records, values in self._driver.table.records(STORED):
            yield Chunk(reader, records, self.stored_theory, GrundyValues.pack(values))

    def store_also(self, position: P) -> None:
        self._driver.extend(self._keys(position))

    def stored_value(self, position: P) -> int | None:
        values = list(map(self._driver.value, self._keys(position)))
        return None if None in values else reduce(xor, values, 0)
