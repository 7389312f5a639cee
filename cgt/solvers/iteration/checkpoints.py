"""Keep an unfinished solve in a table's scratch, so that it can go on after a crash.

A checkpoint adds the positions that have been settled since the last, with their bounds. Between
two sweeps of a component, it also has that component's bounds so far. A search that is given all
those finds the same components, and goes on to the same results.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cgt.compiler.source import NotCompiled
from cgt.model.arrays import Ints
from cgt.model.fitting import Unpackable
from cgt.model.flags import FLAG_BITS
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.runtime.notes import note
from cgt.runtime.progress import Meter, Throttle
from cgt.solvers.iteration.component import POSITIONS, SETTLED
from cgt.solvers.iteration.search import Checkpoints, Search
from cgt.solvers.iteration.tarjan import POPPED
from cgt.solvers.keyed import unstorable
from cgt.solvers.keyed.codes import described, read_codec
from cgt.tables.journal import FIRST_ENTRY, Journal
from cgt.tables.pieces import DamagedScratch, Piece, PieceFiles, bounds_of
from cgt.tables.table import Table

OPENING = "components 2"  # says whose journal it is
DISTRUST = "not compiled"
LEAST_SECONDS = 2.0  # between checkpoints
MOST_SHARE = 0.05  # of the time, that they take
CHUNK = 1 << 20  # positions to a piece, at most
RESTORED = 1 << 16  # positions at a time

Entry = dict[str, Any]


class SavedCheckpoints(Checkpoints[P]):
    """The checkpoints in a table's scratch."""

    def __init__(self, job: Job[P], table: Table) -> None:
        self._job = job
        self._table = table
        self._files = PieceFiles(table.scratch.folder)
        self._is_saved = np.zeros(0, bool)  # by number
        self._throttle = Throttle(MOST_SHARE, LEAST_SECONDS)
        self._is_open = False  # whether the scratch has a journal of ours
        self._entries: list[Entry] = []
        self._journal = Journal(None)
        if table.scratch.is_in_use:
            self._open(table)

    def _open(self, table: Table) -> None:
        journal = Journal(table.journal)
        if journal.entries.get(FIRST_ENTRY) != OPENING:
            self._start_again(f"{table.journal} cannot be read.")
            return
        self._journal, self._is_open = journal, True
        self._entries = [entry for name, entry in journal.entries.items() if name.isdigit()]

    def _clear(self) -> None:
        self._table.scratch.clear()
        self._journal, self._is_open, self._entries = Journal(None), False, []

    def _start_again(self, problem: object) -> None:
        note(f"{problem} Starting again.")
        self._clear()

    def _create(self) -> None:
        if not self._is_open:
            self._table.scratch.create()
            self._journal, self._is_open = Journal(self._table.journal), True
            self._journal.record(FIRST_ENTRY, OPENING)

    # Compiled rules that prove to differ from Python's

    def distrust_compiled_rules(self, reason: NotCompiled) -> None:
        if any(entry["compiled"] for entry in self._entries):
            self._clear()
        self._create()
        self._journal.record(DISTRUST, str(reason))

    def require_trust(self) -> None:
        if reason := self._journal.entries.get(DISTRUST):
            raise NotCompiled(reason)

    # Restoring

    def _kept(self) -> list[tuple[Entry, bool]]:
        """List the pieces in use, and whether each has settled positions."""
        settled = [(each, True) for entry in self._entries for each in entry["settled"]]
        return settled + [(each, False) for entry in self._entries[-1:] for each in entry["open"]]

    def restore(self, search: Search[P], meter: Meter) -> None:
        self._is_saved, arrays = np.zeros(0, bool), search.arrays
        try:
            for each, _ in self._kept():  # all or none, as a component's bounds belong together
                self._files.probe(Piece.from_json(each["piece"]))
                meter.advance(0)
        except DamagedScratch as damage:
            self._start_again(damage)
        if not self._entries:
            return
        self._remove_unused()
        for each, is_settled in self._kept():
            packing = Packing(read_codec(self._job, each["codec"]), FLAG_BITS)
            rows = self._files.read(Piece.from_json(each["piece"])).reshape(-1, packing.words + 2)
            for some in np.split(rows.astype(np.int64), range(RESTORED, len(rows), RESTORED)):
                numbers = search.add_records(packing, some[:, 2:], meter)
                arrays.bounds.array[2 * numbers[:, None] + (0, 1)] = some[:, :2].view(np.float64)
                if is_settled:
                    arrays.levels.array[numbers], arrays.lowlinks.array[numbers] = SETTLED, POPPED
                meter.advance(arrays.count - meter.done)
        arrays.tally[POSITIONS] = self._entries[-1]["unfinished"]
        self._is_saved = arrays.levels.array[: arrays.count] == SETTLED

    def _remove_unused(self) -> None:
        self._files.keep_only({Piece.from_json(each["piece"]).name for each, _ in self._kept()})

    # Saving

    def is_due(self) -> bool:
        return self._throttle.is_due

    def save_last(self, search: Search[P]) -> None:
        if self._entries:
            if search.arrays.levels.array[: search.arrays.count].min() != SETTLED:
                raise self._table.other_layout()  # no move has led to some restored position
            self.save(search)

    def save(self, search: Search[P]) -> None:
        with self._throttle.timing():
            self._add_entry(search)

    def _add_entry(self, search: Search[P]) -> None:
        arrays = search.arrays
        self._create()
        self._is_saved.resize(arrays.count, refcheck=False)
        entry = {
            "settled": [self._write(search, each) for each in self._chunks(search, True)],
            "open": [self._write(search, each) for each in self._chunks(search, False)],
            "compiled": search.compiled,
            "unfinished": int(arrays.tally[POSITIONS]),
        }
        if entry["settled"] or entry["open"]:
            self._journal.record(str(len(self._entries)), entry, is_durable=True)
            self._entries.append(entry)
            self._remove_unused()

    def _chunks(self, search: Search[P], are_settled: bool) -> Iterator[Ints]:
        """Yield the numbers of the positions that are newly settled, or else partly narrowed."""
        arrays = search.arrays
        for first in range(0, arrays.count, CHUNK):
            last = min(arrays.count, first + CHUNK)
            if self._is_saved[first:last].all():
                continue
            is_settled = arrays.levels.array[first:last] == SETTLED
            if are_settled:
                is_wanted = is_settled & ~self._is_saved[first:last]
                self._is_saved[first:last] = is_settled
            else:
                bounds = arrays.bounds.array[2 * first : 2 * last]
                is_wanted = ~is_settled & (bounds[::2] + bounds[1::2] > 0)
            if is_wanted.any():
                yield first + np.flatnonzero(is_wanted)
            self._job.limits.check_time()

    def _write(self, search: Search[P], numbers: Ints) -> Entry:
        """Write a piece that has two bounds and a record for each position, and describe it."""
        try:
            packing, records = search.records_of(numbers)
        except Unpackable as error:
            raise unstorable(self._job, error) from None
        bounds = search.arrays.bounds.array[: 2 * search.arrays.count].reshape(-1, 2)
        rows = np.hstack([bounds[numbers].view(np.int64), records])
        name = self._files.write(rows.ravel(), is_durable=True)
        piece = Piece(name, rows.size, "<i8", rows.shape[1], 0, 0, bounds_of([len(rows)]))
        return {"piece": piece.to_json(), "codec": described(packing.codec)}
