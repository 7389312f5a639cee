"""The table of a search: its records, sorted. `dfs` and `graph` save one when they finish."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from cgt.compiler.primitives import entries_of, from_entries
from cgt.compiler.rules import shape_fault
from cgt.errors import TableError
from cgt.model.answers import Answers
from cgt.model.grades import DRAWN, ENDING, LOST, grade_of
from cgt.model.job import Job
from cgt.model.keys import Field, Ints, Packing
from cgt.model.theories import Remoteness
from cgt.model.walk import wander
from cgt.protocol import Outcome, P
from cgt.runtime.units import format_count
from cgt.solvers.graded import Graded, endings_of
from cgt.solvers.search.compiled import CompiledGrades
from cgt.tables.table import Table

SHARD_RECORDS = 1 << 22
CHUNK = 1 << 16


def require_storable(job: Job[P], positions: Iterable[P] | None = None) -> None:
    """Refuse positions that no record can hold. Before a solve, go by a sample."""
    if job.rules.cases.of_heaps:
        raise TableError("The positions of a heap game cannot be stored: they vary in length.")
    for position in positions or [job.position, *wander(job, None)]:
        if fault := shape_fault(position, job.position):
            raise TableError(f"The positions of {job.rules.name} cannot be stored: {fault}")


def _graded_entries(answers: Answers[P, Any]) -> Iterator[tuple[Ints, Ints]]:
    if isinstance(answers, CompiledGrades):
        for records, grades in answers.runs():
            yield answers.table.packing.unpack(records.view(np.uint64)), grades
        return
    items = answers.items()
    while chunk := dict(islice(items, CHUNK)):
        require_storable(answers.job, chunk)
        entries = np.array([entries_of(position) for position in chunk], np.int64)
        yield entries, np.array([grade_of(worth) for worth in chunk.values()], np.int64)


def save(answers: Answers[P, Any], table: Table) -> None:
    """The files depend on the positions alone, not on the order or the way they were found."""
    count, extremes, highest = 0, [], ENDING
    for entries, grades in _graded_entries(answers):
        answers.job.limits.check_time()
        if len(grades):
            count, highest = count + len(grades), max(highest, int(grades.max()))
            extremes += [entries.min(axis=0).tolist(), entries.max(axis=0).tolist()]
    packing = Packing.fitting(extremes, tag_bits=highest.bit_length())
    words = packing.words
    needed = 8 * words * count * (1 if words == 1 else 4)
    answers.job.limits.require(needed, f"Sorting {format_count(count)} positions")

    records, at = np.empty((count, words), np.uint64), 0
    for entries, grades in _graded_entries(answers):
        records[at : at + len(grades)] = packing.pack_all(entries, grades)
        at += len(grades)
    if words == 1:
        records.ravel().sort()
    else:
        records = records[np.lexsort([*records.T[:0:-1], records[:, 0] >> packing.tag_bits])]

    shards = [records[at : at + SHARD_RECORDS] for at in range(0, count, SHARD_RECORDS)]
    layout = {
        "kind": "records",
        "tag_bits": packing.tag_bits,
        "fields": [field._asdict() for field in packing.fields],
        "first_records": [[f"{word:016x}" for word in shard[0].tolist()] for shard in shards],
    }
    sizes = [shard.size for shard in shards]
    table.begin(answers.solver, count, layout, sizes, isinstance(answers.theory, Remoteness))
    for index in table.manifest.missing:
        endings = shards[index][:, 0] & np.uint64(ENDING)
        tally = int((endings == LOST).sum()), int((endings >= DRAWN).sum())
        table.write(index, shards[index].ravel(), tally)
        answers.job.limits.check_time()


class Keyed(Graded[P]):
    whole = True

    def __init__(self, job: Job[P], table: Table) -> None:
        super().__init__(job, table.manifest.remoteness)
        self.by_twins, self._counts = job.merges_twins, table.manifest.counts or {}
        layout, self._files = table.manifest.layout, table.files
        self._packing = Packing(layout["tag_bits"], tuple(Field(**f) for f in layout["fields"]))
        self._tag = (1 << self._packing.tag_bits) - 1
        self._firsts = [self._key([int(w, 16) for w in each]) for each in layout["first_records"]]

    def _key(self, record: list[int]) -> list[int]:
        return [record[0] & ~self._tag, *record[1:]]

    def grade(self, position: P) -> int | None:
        twin = self.job.key(position)
        if shape_fault(twin, self.job.position):
            return None
        if (key := self._packing.pack(entries_of(twin))) is None:
            return None
        shard, words = self._files.probe(max(bisect_right(self._firsts, key) - 1, 0)), len(key)

        def key_at(at: int) -> list[int]:
            return self._key([shard[word] for word in range(at, at + words)])

        starts = range(0, len(shard), words)
        at = words * bisect_left(starts, key, key=key_at)
        return shard[at] & self._tag if at < len(shard) and key_at(at) == key else None

    def counts(self) -> Mapping[str, int]:
        return self._counts

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        endings = list(endings_of(outcome))
        for index in range(len(self._firsts)):
            records = self._files.read(index).reshape(-1, self._packing.words)
            for at in range(0, len(records), CHUNK):
                chunk = records[at : at + CHUNK]
                found = self._packing.unpack(
                    chunk[np.isin(chunk[:, 0] & np.uint64(ENDING), endings)]
                )
                yield from (from_entries(self.job.position, entries) for entries in found.tolist())
