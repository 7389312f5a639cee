"""The keys and the packed values of all the buckets, as a solution."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from cgt.compiler.rules import PackedRules
from cgt.compiler.successors import expander_for
from cgt.model.codecs import Misfit
from cgt.model.keys import Ints, Packing
from cgt.model.packed_values import ENDING
from cgt.protocol import Outcome, P
from cgt.solvers.buckets.absorbing import EMPTY, Index, slots_for
from cgt.solvers.buckets.bench import Bench
from cgt.solvers.buckets.foreman import Foreman
from cgt.solvers.buckets.routes import ALL_BUCKETS, bucket_of, hash_of
from cgt.solvers.buckets.step import Step
from cgt.solvers.packed_solution import PackedSolution, counts_of, endings_of
from cgt.tables.pieces import Array, Column

CHUNK = 1 << 12  # records that are unpacked at a time


class Tally(NamedTuple):
    endings: list[int]  # how many packed values have each
    highest: int


def tally(foreman: Foreman, values: Column) -> Tally:
    cuts = foreman.cut(np.array([2 * piece.items * piece.item_bytes for piece in values]))
    figures = foreman.run(
        [partial(_tally, values[some.start : some.stop]) for some in cuts]
    ).figures
    return Tally(np.sum(figures["endings"], axis=0).tolist(), max(figures["highest"]))


def _tally(values: Column, step: Step) -> None:
    for some in map(step.read, values):
        endings = some.astype(np.uint8) & ENDING
        step.report(
            "endings", [int(np.count_nonzero(endings == each)) for each in range(ENDING + 1)]
        )
        step.report("highest", int(some.max(initial=0)))


class Opened(NamedTuple):
    """One bucket, ready for looking up."""

    records: Ints
    values: Array
    slots: Array


class Bucketed(PackedSolution[P]):
    stores_all = True
    packing: Packing

    def __init__(
        self, bench: Bench[P], keys: Column, values: Column, endings: list[int], is_timed: bool
    ) -> None:
        super().__init__(bench.job, is_timed)
        self.packing, self.merges_twins = bench.packing, bench.job.merges_twins
        self._pieces, self._keys, self._packed_values, self._endings = (
            bench.pieces,
            keys,
            values,
            endings,
        )
        self._opened: dict[int, Opened] = {}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_step"}

    @cached_property
    def _step(self) -> Step:
        bench = Bench(self.job, PackedRules(expander_for(self.job), self.packing), self._pieces)
        return Step(bench, lambda _: None, room=0, is_durable=False)

    def _gathered(self, bucket: int) -> tuple[Ints, Array]:
        buckets = range(bucket, bucket + 1)
        records, _ = self._step.gather(self._keys, buckets, np.int64)
        values, _ = self._step.gather(self._packed_values, buckets)
        return records, values

    def packed_value(self, position: P) -> int | None:
        try:
            record = self.packing.pack([self.job.key(position)])
        except Misfit:
            return None
        run, words = self._step.run, self.packing.words
        if (bucket := run(find_bucket, words, record)) not in self._opened:
            records, values = self._gathered(bucket)
            slots = np.zeros(slots_for(len(values)), np.uint32)
            run(fill_slots, words, records, slots)
            self._opened[bucket] = Opened(records, values, slots)
        records, values, slots = self._opened[bucket]
        held = run(look_up, words, records, slots, record)
        return None if held == EMPTY else int(values[held - 1])

    def runs(self) -> Iterator[tuple[Ints, Ints]]:
        for records, values in map(self._gathered, ALL_BUCKETS):
            yield records.reshape(-1, self.packing.words), values.astype(np.int64)

    def stored_counts(self) -> Mapping[str, int]:
        return counts_of(self._endings)

    def stored_positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        endings = list(endings_of(outcome))
        for records, values in self.runs():
            wanted = records[np.isin(values & ENDING, endings)]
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
