"""The table of a search: its records, sorted. `dfs` and `graph` save one when they finish."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from cgt.compiler.primitives import entries_of, from_entries
from cgt.compiler.rules import shape_fault
from cgt.errors import TableError
from cgt.model.job import Job
from cgt.model.keys import Field, Ints, Packing
from cgt.model.solution import Solution
from cgt.model.walk import wander
from cgt.protocol import HeapGame, Outcome, P
from cgt.runtime.units import format_count
from cgt.solvers.dfs.compiled import CompiledSearch
from cgt.solvers.dfs.kernel import SCORED
from cgt.solvers.scores import DRAWN, KIND, LOST, OUTCOMES, MemoSolution, ScoredSolution
from cgt.tables.table import Table

SHARD_RECORDS = 1 << 22
CHUNK = 1 << 16


def require_storable(job: Job[P], positions: Iterator[P] | None = None) -> None:
    """Refuse positions that no record can hold. Before a solve, go by a sample."""
    if isinstance(job.game, HeapGame):
        raise TableError("The positions of a heap game cannot be stored: they vary in length.")
    for position in positions or [job.position, *wander(job, None)]:
        if fault := shape_fault(position, job.position):
            raise TableError(f"The positions of {job.rules.name} cannot be stored: {fault}")


def _scored_entries(solution: Solution[Any]) -> Iterator[tuple[Ints, Ints]]:
    if isinstance(solution, CompiledSearch):
        for records, scores in solution.table.records(SCORED):
            yield solution.table.packing.unpack(records.view(np.uint64)), scores
        return
    assert isinstance(solution, MemoSolution)
    items = iter(solution.scores.items())
    while chunk := dict(islice(items, CHUNK)):
        require_storable(solution.job, iter(chunk))
        yield np.array([*map(entries_of, chunk)], np.int64), np.array([*chunk.values()], np.int64)


def save(solution: Solution[Any], table: Table) -> None:
    """The files depend on the positions alone, not on the order or the way they were found."""
    count, extremes, highest = 0, [], KIND
    for entries, scores in _scored_entries(solution):
        solution.job.limits.check_time()
        if len(scores):
            count, highest = count + len(scores), max(highest, int(scores.max()))
            extremes += [entries.min(axis=0).tolist(), entries.max(axis=0).tolist()]
    packing = Packing.fitting(extremes, tag_bits=highest.bit_length())
    words = packing.words
    needed = 8 * words * count * (1 if words == 1 else 4)
    solution.job.limits.require(needed, f"Sorting {format_count(count)} positions")

    records, at = np.empty((count, words), np.uint64), 0
    for entries, scores in _scored_entries(solution):
        records[at : at + len(scores)] = packing.pack_all(entries, scores)
        at += len(scores)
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
    table.begin(solution.solver, count, layout, sizes, solution._knows_remoteness())
    for index in table.manifest.missing:
        kinds = shards[index][:, 0] & np.uint64(KIND)
        tally = int((kinds == LOST).sum()), int((kinds >= DRAWN).sum())
        table.write(index, shards[index].ravel(), tally)
        solution.job.limits.check_time()


class Keyed(ScoredSolution[P]):
    _settled_all = True

    def __init__(self, job: Job[P], table: Table) -> None:
        super().__init__(job)
        layout, self._files = table.manifest.layout, table.files
        self._packing = Packing(layout["tag_bits"], tuple(Field(**f) for f in layout["fields"]))
        self._tag = (1 << self._packing.tag_bits) - 1
        self._firsts = [self._key([int(w, 16) for w in each]) for each in layout["first_records"]]
        self._last: tuple[P | None, int] = (None, -1)  # `_covers` and `_score` ask in turn

    def _key(self, record: list[int]) -> list[int]:
        return [record[0] & ~self._tag, *record[1:]]

    def _covers(self, position: P) -> bool:
        return self._score(position) >= 0

    def _score(self, position: P) -> int:
        if (last := self._last)[0] != position:
            last = self._last = position, self._find(self.job.key(position))
        return last[1]

    def _find(self, position: P) -> int:
        key = not shape_fault(position, self.position) and self._packing.pack(entries_of(position))
        if not key:
            return -1
        shard, words = self._files.probe(max(bisect_right(self._firsts, key) - 1, 0)), len(key)

        def key_at(at: int) -> list[int]:
            return self._key([shard[word] for word in range(at, at + words)])

        starts = range(0, len(shard), words)
        at = words * bisect_left(starts, key, key=key_at)
        return shard[at] & self._tag if at < len(shard) and key_at(at) == key else -1

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        wanted = np.array([outcome in (None, each) for each in OUTCOMES])
        for index in range(len(self._firsts)):
            records = self._files.read(index).reshape(-1, self._packing.words)
            for at in range(0, len(records), CHUNK):
                chunk = records[at : at + CHUNK]
                found = self._packing.unpack(chunk[wanted[chunk[:, 0] & np.uint64(KIND)]])
                yield from (from_entries(self.position, entries) for entries in found.tolist())
