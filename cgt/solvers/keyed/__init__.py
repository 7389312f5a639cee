"""The table of a search: its records, sorted. `dfs` and `graph` save one when they finish.

Flat tuples of ints are laid out in `columns`, and all other positions as `codes`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.errors import TableError
from cgt.model.answers import Answers
from cgt.model.codecs import Misfit
from cgt.model.fitting import Unpackable, fit
from cgt.model.grades import DRAWN, ENDING, LOST
from cgt.model.job import Job
from cgt.model.keys import Ints, Packing
from cgt.model.theories import Remoteness
from cgt.model.walk import lines_of_play
from cgt.protocol import Outcome, P
from cgt.runtime.units import format_count
from cgt.solvers.graded import Graded, endings_of, position_in
from cgt.solvers.keyed.codes import Codes, described
from cgt.solvers.keyed.columns import Columns, NotFlat
from cgt.solvers.keyed.found import CHUNK, Found, found_by
from cgt.tables.table import Table

SHARD_RECORDS = 1 << 22
MOST_TAG_BITS = 62

Layout: TypeAlias = Columns | Codes
Records: TypeAlias = NDArray[np.uint64]


def require_storable(job: Job[P]) -> None:
    """Refuse, before a solve and going by a sample, positions that no record can hold."""
    try:
        described(Packing.fitting(lines_of_play(job, job.position), 0).codec)
    except Unpackable as error:
        raise _unstorable(job, error) from None


def _unstorable(job: Job[P], error: Unpackable) -> TableError:
    return TableError(f"The positions of {job.rules.name} cannot be stored, as {error}")


def _laid_out(found: Found, table: Table) -> tuple[Layout, Iterator[Records]]:
    """A table that is being mended keeps the layout that it has."""
    job, tag_bits = found.job, max(found.highest_grade(), ENDING).bit_length()
    if tag_bits > MOST_TAG_BITS:
        raise TableError(f"The scores of {job.rules.name} are too large for a table to hold.")
    stored = table.manifest.layout if table.exists else None
    if stored and stored["kind"] == "codes":
        codes = Codes.read(job, stored)
        if codes.tag_bits != tag_bits:
            raise Misfit
        return codes, found.coded(codes)
    with suppress(NotFlat):
        columns = Columns.fitting(found.extremes(), tag_bits, job.position)
        return columns, (columns.pack_all(*run) for run in found.entries())
    try:
        codes = Codes(Packing(found.codec() or fit(found.positions()), tag_bits))
    except Unpackable as error:
        raise _unstorable(job, error) from None
    return codes, found.coded(codes)


def save(answers: Answers[P, Any], table: Table) -> None:
    job, found = answers.job, found_by(answers)
    count = sum(answers.counts().values())
    try:
        layout, runs = _laid_out(found, table)
        needed = 8 * layout.words * count * (1 if layout.words == 1 else 4)
        job.limits.require(needed, f"Sorting {format_count(count)} positions")
        records, at = np.empty((count, layout.words), np.uint64), 0
        for run in runs:
            records[at : at + len(run)] = run
            at += len(run)
            job.limits.check_time()
    except Misfit:
        table.require_layout({})
        raise
    if layout.words == 1:
        records.ravel().sort()
    else:
        records = records[np.lexsort([*records.T[:0:-1], records[:, 0] >> layout.tag_bits])]

    shards = [records[at : at + SHARD_RECORDS] for at in range(0, count, SHARD_RECORDS)]
    firsts = [[f"{word:016x}" for word in shard[0].tolist()] for shard in shards]
    sizes, is_timed = [shard.size for shard in shards], isinstance(answers.theory, Remoteness)
    table.begin(
        answers.solver, count, {**layout.describe(), "first_records": firsts}, sizes, is_timed
    )
    for index in table.manifest.missing:
        endings = shards[index][:, 0] & np.uint64(ENDING)
        tally = int((endings == LOST).sum()), int((endings >= DRAWN).sum())
        table.write(index, shards[index].ravel(), tally)
        job.limits.check_time()


class Keyed(Graded[P]):
    whole = True

    def __init__(self, job: Job[P], table: Table) -> None:
        super().__init__(job, table.manifest.remoteness)
        self.by_twins, self._counts = job.merges_twins, table.manifest.counts or {}
        layout, self._files = table.manifest.layout, table.files
        self._layout: Layout = (Codes if layout["kind"] == "codes" else Columns).read(job, layout)
        self._tag = (1 << self._layout.tag_bits) - 1
        self._firsts = [self._key([int(w, 16) for w in each]) for each in layout["first_records"]]

    def _key(self, record: list[int]) -> list[int]:
        return [record[0] & ~self._tag, *record[1:]]

    def grade(self, position: P) -> int | None:
        if (key := self._layout.record(self.job.key(position))) is None:
            return None
        shard, words = self._files.probe(max(bisect_right(self._firsts, key) - 1, 0)), len(key)

        def key_at(at: int) -> list[int]:
            return self._key([shard[word] for word in range(at, at + words)])

        starts = range(0, len(shard), words)
        at = words * bisect_left(starts, key, key=key_at)
        return shard[at] & self._tag if at < len(shard) and key_at(at) == key else None

    def counts(self) -> Mapping[str, int]:
        return self._counts

    def _chunks(self) -> Iterator[Records]:
        for index in range(len(self._firsts)):
            records = self._files.read(index).reshape(-1, self._layout.words)
            for at in range(0, len(records), CHUNK):
                yield records[at : at + CHUNK]

    def grade_runs(self) -> Iterator[tuple[Ints, Callable[[int], P]]]:
        for chunk in self._chunks():
            grades = chunk[:, 0].view(np.int64) & self._tag
            yield grades, partial(position_in, self._layout.positions, chunk)

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        endings = list(endings_of(outcome))
        for chunk in self._chunks():
            is_wanted = np.isin(chunk[:, 0] & np.uint64(ENDING), endings)
            yield from self._layout.positions(chunk[is_wanted])
