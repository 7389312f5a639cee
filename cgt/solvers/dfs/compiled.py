"""Drive the compiled search: own its memory, watch the limits, and read its table."""

import mmap
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from cgt.game import Outcome, P
from cgt.jit.primitives import entries_of, from_entries
from cgt.jit.rules import Compiler, shape_fault, stopped
from cgt.jit.source import NotCompiled
from cgt.job import Job
from cgt.limits import NEGLIGIBLE, Meter
from cgt.solvers.dfs import kernel
from cgt.solvers.dfs.interpreted import NEVER, cycle_error
from cgt.solvers.dfs.kernel import AT, COUNT, DEPTH, SCORED
from cgt.solvers.scores import KIND, MOVE, NO_MOVE, OUTCOMES, WON, ScoredSolution
from cgt.tables.records import Ints, Packing
from cgt.units import format_count

LOAD = 0.68  # of the table, at which it doubles
SMALL, SMALL_LOAD = 1 << 27, 0.3  # up to so many bytes, spend memory on speed
FIRST_SLOT_BITS = 12
CHUNK = 1 << 18  # records at a time, where a whole table is gone through
SEEDS = 1 << 10


class Misfit(Exception):
    """A position has outgrown the packing."""


def search(job: Job[P]) -> "CompiledSearch[P]":
    compiler = Compiler(job)
    known = [entries_of(job.key(position)) for position in compiler.sample]
    if job.all and job.space is not None:
        size = job.space.size
        job.limits.require(size * 8 * 3 // 2, f"A search of {format_count(size)} positions")
    while True:
        try:
            return CompiledSearch(
                job, compiler, Packing.fitting(known, 28 if job.remoteness else 3)
            )
        except Misfit as misfit:
            # Leave room, so that a number that keeps growing costs few new starts.
            columns = zip(misfit.args[0], *known, strict=True)
            known.append([e if min(c) <= e <= max(c) else _beyond(e) for e, *c in columns])


def _beyond(entry: int) -> int:
    return max(-(2**63), min(4 * entry, 2**63 - 1))


def _zeros(words: int) -> tuple[Ints, mmap.mmap]:
    """An array whose pages can be given back one by one."""
    flags = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        pages = mmap.mmap(-1, 8 * words, **flags)
    except OSError:
        raise MemoryError from None
    with suppress(AttributeError, OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, np.int64), pages


class CompiledSearch(ScoredSolution[P]):
    compiled = True

    def __init__(self, job: Job[P], compiler: Compiler[P], packing: Packing) -> None:
        super().__init__(job)
        self.packing, self._tag = packing, (1 << packing.tag_bits) - 1
        self._slot_bits = FIRST_SLOT_BITS
        self._table, self._pages = _zeros(packing.words << self._slot_bits)
        self._fields = packing.for_kernels()
        self._pending = np.zeros(4 * SEEDS * packing.words, np.int64)
        self._frames = np.zeros((SEEDS, 4), np.int64)
        self._state = np.zeros(5, np.int64)
        self._misfit = np.zeros(len(packing.fields), np.int64)
        self._allowed: int | None = None
        self._usable = True  # until a search is cut short, and leaves its marks in the table

        shape, table = {"shape": kernel.Shape(packing.words, len(packing.fields))}, self._table
        self._search, self._rehash, self._find = compiler.compile(
            (kernel.search, {"rules": compiler.rules, **shape}, (*self._arguments(), 0)),
            (kernel.rehash, shape, (table, table, 0, 0)),
            (kernel.find, shape, (table, table, 0, 0, 0)),
        )
        del table
        if job.all and job.space is not None:
            self._settle(map(job.space.unrank, range(job.space.size)), job.space.size)
        else:
            self._settle([job.key(job.position)])

    def _arguments(self) -> tuple[Any, Any]:
        job = self.job
        arrays = self._fields, self._table, self._pending, self._frames, self._state, self._misfit
        step, enough = MOVE * job.remoteness, NEVER if job.all or job.remoteness else WON
        capacity = int((SMALL_LOAD if self._is_small(2) else LOAD) * 2**self._slot_bits)
        return arrays, (self._tag, self._slot_bits, capacity, step, enough)

    def _record(self, key: P) -> Ints | None:
        if shape_fault(key, self.job.position):
            return None
        words = self.packing.pack(entries_of(key))
        return None if words is None else np.array(words, np.uint64).view(np.int64)

    def _settle(self, keys: Iterable[P], total: int | None = None) -> None:
        self._usable, keys = False, iter(keys)
        with self.job.limits.meter(total) as meter:
            while seeds := list(islice(keys, SEEDS)):
                for index, seed in enumerate(seeds):
                    if fault := shape_fault(seed, self.job.position):
                        raise NotCompiled(fault)
                    if (record := self._record(seed)) is None:
                        raise Misfit(entries_of(seed))
                    self._pending[index * len(record) :][: len(record)] = record
                self._state[:COUNT] = 0, 0, len(seeds) * self.packing.words, NO_MOVE
                self._run(meter)
        self._usable = True

    def _run(self, meter: Meter) -> None:
        status = kernel.PAUSED
        while status != kernel.DONE:
            before = int(self._state[COUNT])
            try:
                status = self._search(*self._arguments(), meter.stride)
            except Exception as error:
                raise stopped(error) from error
            meter.advance(int(self._state[COUNT]) - before)
            if status == kernel.TABLE_FULL:
                self._grow_table(meter)
            elif status == kernel.STACK_FULL:
                self._grow_stack(meter)
            elif status == kernel.NO_FIT:
                raise Misfit(self._misfit.tolist())
            elif status == kernel.CYCLE:
                places = [*self._frames[: self._state[DEPTH], 0], self._state[AT]]
                records = self._pending.reshape(-1, self.packing.words)
                *path, repeated = self._unpack(records[np.array(places) // self.packing.words])
                raise cycle_error(self.job, path, repeated)

    def _require(self, more: int, meter: Meter) -> None:
        size = self._table.nbytes + self._pending.nbytes + self._frames.nbytes + more
        if size > min(NEGLIGIBLE, self.job.limits.memory or NEGLIGIBLE):
            self._allowed = self._allowed or self.job.limits.allowance()
            if size > self._allowed:
                raise meter.out_of_memory(self._allowed)

    def _is_small(self, times: int = 1) -> bool:
        return times * self._table.nbytes <= min(SMALL, (self.job.limits.memory or SMALL * 8) // 8)

    def _grow_table(self, meter: Meter) -> None:
        """The new table fills from the front as the old one empties, so both never stand whole."""
        doublings = 2 if self._is_small(4) else 1
        self._require(self._table.nbytes * (2**doublings - 1), meter)
        old, pages = self._table, self._pages
        self._slot_bits += doublings
        self._table, self._pages = _zeros(len(old) << doublings)
        self._frames[: self._state[DEPTH], 3] = kernel.MOVED
        step = CHUNK * self.packing.words
        for at in range(0, len(old), step):
            self._rehash(old[at : at + step], self._table, self._tag, self._slot_bits)
            with suppress(AttributeError):
                pages.madvise(mmap.MADV_DONTNEED, 8 * at, 8 * step)
            self.job.limits.check_time()

    def _grow_stack(self, meter: Meter) -> None:
        if self._state[DEPTH] == len(self._frames):
            self._require(2 * self._frames.nbytes, meter)
            self._frames = np.pad(self._frames, ((0, len(self._frames)), (0, 0)))
        else:
            self._require(2 * self._pending.nbytes, meter)
            self._pending = np.pad(self._pending, (0, len(self._pending)))

    def _stored(self, key: P) -> int:
        """The score of a key; negative if it has none."""
        if (record := self._record(key)) is None:
            return -1
        slot = self._find(self._table, record, 0, self._tag, self._slot_bits)
        return (int(self._table[slot]) & self._tag) - SCORED

    def _covers(self, position: P) -> bool:
        key = self.job.key(position)
        if self._stored(key) < 0 and self._usable and not self.job.all:
            with suppress(Misfit, NotCompiled):  # then another solution takes over
                self._settle([key])
        return self._stored(key) >= 0

    def _score(self, position: P) -> int:
        return self._stored(self.job.key(position))

    def records(self) -> Iterator[tuple[Ints, Ints]]:
        """Runs of the settled records, with their scores."""
        rows = self._table.reshape(-1, self.packing.words)
        for at in range(0, len(rows), CHUNK):
            scores = (rows[at : at + CHUNK, 0] & self._tag) - SCORED
            settled = np.flatnonzero(scores >= 0)
            yield rows[at : at + CHUNK][settled], scores[settled]

    def _unpack(self, records: Ints) -> list[P]:
        rows = self.packing.unpack(records.view(np.uint64)).tolist()
        return [from_entries(self.job.position, entries) for entries in rows]

    def _count(self) -> Counter[Outcome]:
        counts = sum(np.bincount(scores & KIND, minlength=3) for _, scores in self.records())
        return Counter(dict(zip(OUTCOMES[:3], np.asarray(counts).tolist(), strict=True)))

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        for records, scores in self.records():
            wanted = (
                records if outcome is None else records[scores & KIND == OUTCOMES.index(outcome)]
            )
            yield from self._unpack(wanted)
