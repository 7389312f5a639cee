"""Sort the buckets into a table.

This is a sample sort. Each key is recoded, with its value, and sent to one of some *slices* of
records, whose limits come from a sample. The size of each slice then shows which of them a shard
has to sort.
"""

from functools import partial
from pathlib import Path

import numpy as np

from cgt.compiler.recoding import CodecSample, Misfits
from cgt.model.arrays import Ints
from cgt.solvers.buckets.forward import Listing
from cgt.solvers.buckets.scheduler import Scheduler
from cgt.solvers.buckets.workspace import Workspace
from cgt.solvers.keyed import layout_for
from cgt.solvers.keyed.codes import Description, described, read_codec
from cgt.solvers.keyed.gaps import Gaps, StoredShard, tag_bits_for
from cgt.tables.manifest import Receipt
from cgt.tables.pieces import Array, Column, bounds_of, bytes_of, sizes_of, within
from cgt.tables.table import Table

SLICES_EACH, MOST_SLICES = 16, 1 << 12  # for each shard, and in all
SAMPLED_EACH = 16  # positions for each slice
LEAST_SAMPLE = 4096
SECONDS_TO_RECODE = 50e-9
SEARCHED = 512  # records at a time
SIGN = -1 << 63  # flipped, it makes a signed comparison an unsigned one


class Saving:
    """Writes a table of the listed keys, with their packed values, which go up to `highest`."""

    def __init__(
        self, scheduler: Scheduler, listing: Listing, values: Column, highest: int
    ) -> None:
        self._scheduler, self._listing, self._packed_values = scheduler, listing, values
        self._highest, self._tag_bits = highest, tag_bits_for(highest)
        shards = Gaps.fitting(scheduler.context.packing.codec, highest, scheduler.positions).shards
        self._slices = min(MOST_SLICES, 1 << (SLICES_EACH * shards - 1).bit_length())

    def into(self, table: Table) -> None:
        scheduler, job = self._scheduler, self._scheduler.job
        scheduler.begin("sorting")
        codec, records = self._sliced()
        scheduler.free(self._listing.keys, self._packed_values)
        scheduler.begin("writing the table")
        scheduler.foreseen = 0
        layout = layout_for(job, table, read_codec(job, codec), self._highest, scheduler.positions)
        ends = bounds_of(sizes_of(records, self._slices))
        wanted = scheduler.decide(lambda: layout.wanted(table))
        write = partial(_write, layout.describe(), layout.positions, self._tag_bits, table.folder)
        bodies = []
        for shard in wanted:
            places = layout.places(shard)
            first = int(np.searchsorted(ends, places.start, side="right")) - 1
            slices = range(first, int(np.searchsorted(ends, places.stop)))
            skipped = places.start - int(ends[first])
            bodies.append(partial(write, shard, slices, within(records, slices), skipped))
        written = scheduler.run(bodies, writes=scheduler.positions).figures["shards"]
        stored = [StoredShard(first_code, Receipt(*receipt)) for first_code, receipt in written]
        layout.record(table, dict(zip(wanted, stored, strict=True)))

    def _sliced(self) -> tuple[Description, Column]:
        """Return the table's codec, and the records in that, by slice."""
        scheduler, keys = self._scheduler, self._listing.keys
        misfits: list[int] = []
        sizes = 8 * (4 * scheduler.context.packing.words + 2) * self._listing.counts
        while True:
            codec, limits = scheduler.decide(partial(self._fit, misfits))
            firsts = np.array(limits, np.int64)
            recode = partial(_recode, codec, self._tag_bits, scheduler.positions, firsts)
            bodies = [
                partial(
                    recode, buckets, within(keys, buckets), within(self._packed_values, buckets)
                )
                for buckets in scheduler.cut(sizes, SECONDS_TO_RECODE * scheduler.positions)
            ]
            made = scheduler.run(bodies, writes=bytes_of(keys) // 2)
            if not made.figures["misfits"]:
                return codec, made.columns["records"]
            scheduler.free(made.pieces)
            misfits += made.figures["misfits"]

    def _fit(self, misfits: list[int]) -> tuple[Description, list[list[int]]]:
        """Fit a codec to a sample and the misfits so far. Return it, and each slice's start."""
        context, workspace = self._scheduler.context, self._scheduler.workspace()
        size = max(LEAST_SAMPLE, SAMPLED_EACH * self._slices)
        buckets = range(int(np.searchsorted(np.cumsum(self._listing.counts)[:-1], size)) + 1)
        runs = [
            workspace.read(piece).reshape(-1, piece.width)
            for piece in within(self._listing.keys, buckets)
        ]
        sample = np.concatenate(runs, dtype=np.int64)[:: max(1, sum(map(len, runs)) // size)]
        fitting = CodecSample(context.packing, sample)
        fitting.add(misfits)
        while True:
            codec = described(fitting.codec())
            recoder = context.recoder(codec, self._tag_bits, self._scheduler.positions)
            try:
                records = recoder.untagged(sample, self._scheduler.job.limits.check_time)
            except Misfits as more:
                fitting.add(*more.args)
            else:
                records = records[np.lexsort(records.view(np.uint64).T)]
                firsts = np.arange(self._slices) * len(records) // self._slices
                return codec, records[firsts].tolist()


def _recode(
    codec: Description,
    tag_bits: int,
    positions: int,
    limits: Ints,
    buckets: range,
    keys: Column,
    values: Column,
    workspace: Workspace,
) -> None:
    """Write some buckets' records by slice, or else report those that the codec does not hold."""
    recoder = workspace.context.recoder(codec, tag_bits, positions)
    run = (
        workspace.gather(keys, buckets, np.int64)[0].reshape(-1, recoder.source.words),
        workspace.gather(values, buckets)[0],
    )
    try:
        (records,) = recoder.each([run], partial(workspace.advance, 0))
    except Misfits as misfits:
        workspace.report("misfits", *misfits.args[0])
        return
    words, slices = recoder.target.words, np.zeros(len(records), np.uint16)
    workspace.run(find_slices, words, records, limits, slices)
    grouped, bounds = workspace.scatter(records.ravel(), slices, words, buckets=len(limits))
    workspace.write("records", grouped, 0, bounds, words)


def _write(
    description: Description,
    positions: int,
    tag_bits: int,
    folder: Path,
    shard: int,
    slices: range,
    records: Column,
    skipped: int,
    workspace: Workspace,
) -> None:
    """Sort some slices, and write the shard that starts `skipped` records into the first."""
    job, words = workspace.context.job, records[0].width
    entries, bounds = workspace.gather(records, slices)
    if words == 1:
        for first, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
            entries[first:stop].view(np.uint64).sort()
    else:
        spare = np.empty(int(np.diff(bounds).max()) * words, np.int64)
        workspace.run(sort_slices, words, entries, bounds, spare)
    layout = Gaps.read(job, description, positions)
    own = entries.view(np.uint64).reshape(-1, words)[skipped:][: len(layout.places(shard))]
    workspace.report("shards", layout.write(job, folder, shard, own, tag_bits))


def _is_less(words: int, these: Ints, this: int, those: Ints, that: int) -> bool:
    """Compare two records, given their indices. Their words are unsigned, the lowest first."""
    is_less = False
    for word in range(words):
        one, other = these[this * words + word] ^ SIGN, those[that * words + word] ^ SIGN
        is_less = (one < other) | ((one == other) & is_less)
    return is_less


def find_slices(words: int, records: Ints, limits: Ints, slices: Array) -> int:
    """Find each record's slice by binary search. Many go in step, so their loads overlap."""
    for first in range(0, len(slices), SEARCHED):
        stop, stride = min(first + SEARCHED, len(slices)), len(limits) // words >> 1
        while stride:
            for index in range(first, stop):
                is_less = _is_less(words, records, index, limits, slices[index] + stride)
                slices[index] += 0 if is_less else stride
            stride >>= 1
    return 0


def sort_slices(words: int, records: Ints, bounds: Ints, spare: Ints) -> int:
    """Sort each slice by merging, to `spare` and back."""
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
    """Merge `count` records, which are in sorted runs of a length, into runs of twice that."""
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
            left += not takes_right
            right += takes_right
            place += 1
