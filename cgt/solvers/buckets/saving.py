"""Sort the buckets into a table.

Each key is recoded, with its value, and dealt out to one of some *slices* of records, whose limits
come from a sample. The size of each slice then shows which of them a shard has to sort.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cgt.model.keys import Ints
from cgt.solvers.buckets.foreman import Foreman
from cgt.solvers.buckets.listing import Listing
from cgt.solvers.buckets.step import Step
from cgt.solvers.keyed import layout_for
from cgt.solvers.keyed.codes import described, read_codec
from cgt.solvers.keyed.gaps import Gaps, Stored, tag_bits_for
from cgt.solvers.keyed.recoding import Misfits, Witnesses
from cgt.tables.manifest import Receipt
from cgt.tables.pieces import Array, Column, bounds_of, bytes_of, sizes_of, within
from cgt.tables.table import Table

SLICES_EACH, MOST_SLICES = 16, 1 << 12  # for each shard, and in all
SAMPLED_EACH = 16  # positions for each slice
LEAST_SAMPLE = 4096
SECONDS_TO_RECODE = 50e-9
SEARCHED = 512  # records at a time
SIGN = -1 << 63


class Saving:
    def __init__(self, foreman: Foreman, listing: Listing, values: Column, highest: int) -> None:
        self._foreman, self._listing, self._packed_values = foreman, listing, values
        self._highest, self._tag_bits = highest, tag_bits_for(highest)
        shards = Gaps.fitting(foreman.bench.packing.codec, highest, foreman.positions).shards
        self._slices = min(MOST_SLICES, 1 << (SLICES_EACH * shards - 1).bit_length())

    def into(self, table: Table) -> None:
        foreman, job = self._foreman, self._foreman.job
        foreman.stage = "sorting"
        codec, records = self._dealt_out()
        foreman.free(self._listing.keys, self._packed_values)
        foreman.stage, foreman.foreseen = "writing the table", 0
        layout = layout_for(job, table, read_codec(job, codec), self._highest, foreman.positions)
        ends = bounds_of(sizes_of(records, self._slices))
        wanted = foreman.decide(lambda: layout.wanted(table))
        write = partial(_write, layout.describe(), layout.positions, self._tag_bits, table.folder)
        steps = []
        for shard in wanted:
            places = layout.places(shard)
            first = int(np.searchsorted(ends, places.start, side="right")) - 1
            slices = range(first, int(np.searchsorted(ends, places.stop)))
            skipped = places.start - int(ends[first])
            steps.append(partial(write, shard, slices, within(records, slices), skipped))
        written = foreman.run(steps, makes=foreman.positions).figures["shards"]
        stored = [Stored(first_code, Receipt(*receipt)) for first_code, receipt in written]
        layout.record(table, dict(zip(wanted, stored, strict=True)))

    def _dealt_out(self) -> tuple[dict[str, Any], Column]:
        """The table's codec, and the records in that."""
        foreman, keys = self._foreman, self._listing.keys
        misfits: list[int] = []
        sizes = 8 * (4 * foreman.bench.packing.words + 2) * self._listing.counts
        while True:
            codec, limits = foreman.decide(partial(self._survey, misfits))
            firsts = np.array(limits, np.int64)
            recode = partial(_recode, codec, self._tag_bits, foreman.positions, firsts)
            steps = [
                partial(
                    recode, buckets, within(keys, buckets), within(self._packed_values, buckets)
                )
                for buckets in foreman.cut(sizes, SECONDS_TO_RECODE * foreman.positions)
            ]
            made = foreman.run(steps, makes=bytes_of(keys) // 2)
            if not made.figures["misfits"]:
                return codec, made.columns["records"]
            foreman.free(made.pieces)
            misfits += made.figures["misfits"]

    def _survey(self, misfits: list[int]) -> tuple[dict[str, Any], list[list[int]]]:
        """A codec that holds a sample and the misfits so far, and where each slice starts."""
        bench, step = self._foreman.bench, self._foreman.own_step()
        size = max(LEAST_SAMPLE, SAMPLED_EACH * self._slices)
        buckets = range(int(np.searchsorted(np.cumsum(self._listing.counts)[:-1], size)) + 1)
        runs = [
            step.read(piece).reshape(-1, piece.width)
            for piece in within(self._listing.keys, buckets)
        ]
        sample = np.concatenate(runs)[:: max(1, sum(map(len, runs)) // size)]
        witnesses = Witnesses(bench.packing, sample)
        witnesses.add(misfits)
        while True:
            codec = described(witnesses.codec())
            recoder = bench.recoder(codec, self._tag_bits, self._foreman.positions)
            try:
                (records,) = recoder.each(
                    [(sample, np.zeros(len(sample), np.int64))], self._foreman.job.limits.check_time
                )
            except Misfits as more:
                witnesses.add(*more.args)
            else:
                records = records[np.lexsort(records.view(np.uint64).T)]
                firsts = np.arange(self._slices) * len(records) // self._slices
                return codec, records[firsts].tolist()


def _recode(
    codec: dict[str, Any],
    tag_bits: int,
    positions: int,
    limits: Ints,
    buckets: range,
    keys: Column,
    values: Column,
    step: Step,
) -> None:
    recoder = step.bench.recoder(codec, tag_bits, positions)
    run = (
        step.gather(keys, buckets, np.int64)[0].reshape(-1, recoder.source.words),
        step.gather(values, buckets)[0],
    )
    try:
        (records,) = recoder.each([run], partial(step.advance, 0))
    except Misfits as misfits:
        step.report("misfits", *misfits.args[0])
        return
    words, slices = recoder.target.words, np.zeros(len(records), np.uint16)
    step.run(find_slices, words, records, limits, slices)
    dealt, bounds = step.deal(records.ravel(), slices, words, buckets=len(limits))
    step.write("records", dealt, 0, bounds, words)


def _write(
    described: dict[str, Any],
    positions: int,
    tag_bits: int,
    folder: Path,
    shard: int,
    slices: range,
    records: Column,
    skipped: int,
    step: Step,
) -> None:
    """The shard starts so many records into its first slice."""
    job, words = step.bench.job, records[0].width
    entries, bounds = step.gather(records, slices)
    if words == 1:
        for first, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
            entries[first:stop].view(np.uint64).sort()
    else:
        spare = np.empty(int(np.diff(bounds).max()) * words, np.int64)
        step.run(sort_slices, words, entries, bounds, spare)
    layout = Gaps.read(job, described, positions)
    own = entries.view(np.uint64).reshape(-1, words)[skipped:][: len(layout.places(shard))]
    step.report("shards", layout.write(job, folder, shard, own, tag_bits))


def _is_less(words: int, these: Ints, this: int, those: Ints, that: int) -> bool:
    """Of two records, given their indices. Their words have no sign, and run from the lowest."""
    is_less = False
    for word in range(words):
        one, other = these[this * words + word] ^ SIGN, those[that * words + word] ^ SIGN
        is_less = (one < other) | ((one == other) & is_less)
    return is_less


def find_slices(words: int, records: Ints, limits: Ints, slices: Array) -> int:
    """A binary search. Each halving is made for many records, so that none waits for the last."""
    for first in range(0, len(slices), SEARCHED):
        stop, stride = min(first + SEARCHED, len(slices)), len(limits) // words >> 1
        while stride:
            for index in range(first, stop):
                is_less = _is_less(words, records, index, limits, slices[index] + stride)
                slices[index] += 0 if is_less else stride
            stride >>= 1
    return 0


def sort_slices(words: int, records: Ints, bounds: Ints, spare: Ints) -> int:
    """A merge sort of each, which goes to `spare` and back."""
    for index in range(len(bounds) - 1):
        start, count, length = bounds[index], bounds[index + 1] - bounds[index], 1
        while length < count:
            _merge(words, records, start, spare, 0, count, length)
            _merge(words, spare, 0, records, start, count, 2 * length)
            length *= 4
    return 0


def _merge(
    words: int, source: Ints, start: int, target: Ints, place: int, count: int, length: int
) -> None:
    """So many records, which are sorted in runs of a length, into runs of twice that."""
    for first in range(start, start + count, 2 * length):
        middle, stop = min(first + length, start + count), min(first + 2 * length, start + count)
        left, right = first, middle
        for _ in range(first, stop):
            takes_right = left == middle or (
                right < stop and _is_less(words, source, right, source, left)
            )
            taken = right if takes_right else left
            for word in range(words):
                target[place * words + word] = source[taken * words + word]
            left, right, place = left + (not takes_right), right + takes_right, place + 1
