"""The keys and the grades of all the buckets, as a solution."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from cgt.compiler.rules import PackedRules
from cgt.compiler.streams import stream_for
from cgt.model.codecs import Misfit
from cgt.model.keys import Ints, Packing
from cgt.model.packed_values import ENDING
from cgt.protocol import Outcome, P
from cgt.solvers.buckets.absorbing import EMPTY, Index, slots_for
from cgt.solvers.buckets.bench import Bench
from cgt.solvers.buckets.foreman import Foreman
from cgt.solvers.buckets.step import Step
from cgt.solvers.buckets.weighing import ALL_BUCKETS, bucket_of, hash_of
from cgt.solvers.graded import Graded, counts_of, endings_of
from cgt.tables.pieces import Array, Column

CHUNK = 1 << 12  # records that are unpacked at a time


class Tally(NamedTuple):
    endings: list[int]  # how many grades have each
    highest: int


def tally(foreman: Foreman, grades: Column) -> Tally:
    cuts = foreman.cut(np.array([2 * piece.items * piece.item_bytes for piece in grades]))
    figures = foreman.run(
        [partial(_tally, grades[some.start : some.stop]) for some in cuts]
    ).figures
    return Tally(np.sum(figures["endings"], axis=0).tolist(), max(figures["highest"]))


def _tally(grades: Column, step: Step) -> None:
    for some in map(step.read, grades):
        endings = some.astype(np.uint8) & ENDING
        step.report(
            "endings", [int(np.count_nonzero(endings == each)) for each in range(ENDING + 1)]
        )
        step.report("highest", int(some.max(initial=0)))


class Opened(NamedTuple):
    """One bucket, ready for looking up."""

    records: Ints
    grades: Array
    slots: Array


class Bucketed(Graded[P]):
    stores_all = True
    packing: Packing

    def __init__(
        self, bench: Bench[P], keys: Column, grades: Column, endings: list[int], is_timed: bool
    ) -> None:
        super().__init__(bench.job, is_timed)
        self.packing, self.merges_twins = bench.packing, bench.job.merges_twins
        self._pieces, self._keys, self._grades, self._endings = bench.pieces, keys, grades, endings
        self._opened: dict[int, Opened] = {}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_step"}

    @cached_property
    def _step(self) -> Step:
        bench = Bench(self.job, PackedRules(stream_for(self.job), self.packing), self._pieces)
        return Step(bench, lambda _: None, room=0, is_durable=False)

    def _gathered(self, bucket: int) -> tuple[Ints, Array]:
        buckets = range(bucket, bucket + 1)
        records, _ = self._step.gather(self._keys, buckets, np.int64)
        grades, _ = self._step.gather(self._grades, buckets)
        return records, grades

    def grade(self, position: P) -> int | None:
        try:
            record = self.packing.pack([self.job.key(position)])
        except Misfit:
            return None
        run, words = self._step.run, self.packing.words
        if (bucket := run(find_bucket, words, record)) not in self._opened:
            records, grades = self._gathered(bucket)
            slots = np.zeros(slots_for(len(grades)), np.uint32)
            run(fill_slots, words, records, slots)
            self._opened[bucket] = Opened(records, grades, slots)
        records, grades, slots = self._opened[bucket]
        held = run(look_up, words, records, slots, record)
        return None if held == EMPTY else int(grades[held - 1])

    def runs(self) -> Iterator[tuple[Ints, Ints]]:
        for records, grades in map(self._gathered, ALL_BUCKETS):
            yield records.reshape(-1, self.packing.words), grades.astype(np.int64)

    def stored_counts(self) -> Mapping[str, int]:
        return counts_of(self._endings)

    def stored_positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        endings = list(endings_of(outcome))
        for records, grades in self.runs():
            wanted = records[np.isin(grades & ENDING, endings)]
            for at in range(0, len(wanted), CHUNK):
                yield from self.packing.unpack(wanted[at : at + CHUNK])


def find_bucket(words: int, record: Ints) -> int:
    return bucket_of(hash_of(words, record, 0))


def fill_slots(words: int, records: Ints, slots: Array) -> int:
    index = Index(words, records, 0, slots, len(slots))
    for at in range(0, len(records), words):
        slots[index.find(hash_of(words, records, at), records, at)] = at // words + 1
    return 0


def look_up(words: int, records: Ints, slots: Array, record: Ints) -> Any:
    return slots[
        Index(words, records, 0, slots, len(slots)).find(hash_of(words, record, 0), record, 0)
    ]
