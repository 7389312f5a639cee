"""Detect duplicates among the options that have come to some buckets, and number the new ones.

A task writes a piece of each of these columns:

    keys      the records of the new positions
    targets   for each option as it came, its number in its bucket

A bucket's options go into a hash table, and all of the bucket's earlier keys are then looked up in
that. So only the options of one level and one bucket are ever hashed in memory.
"""

from typing import NamedTuple

import numpy as np

from cgt.compiler.library.intrinsics import prefetch
from cgt.model.arrays import Ints
from cgt.solvers.buckets.routes import hash_of
from cgt.solvers.buckets.workspace import Workspace
from cgt.tables.pieces import Array, Column

NEW = -1  # in place of a number
EMPTY = 0  # a slot; the others hold one more than the index of a record
SLOT_BITS = 32  # the low bits of a hash, which pick a slot
FILTER_BITS_EACH = 16  # of the Bloom filter, for each distinct option, at least
AHEAD = 12  # options, by which a slot is prefetched


def slots_for(records: int) -> int:
    return records + records // 4 + 1


class HashIndex(NamedTuple):
    """A hash table over some distinct records, which start at `records[start]`. It compiles."""

    words: int
    records: Ints
    start: int
    slots: Array
    size: int  # how many of the slots are used

    def home(self, hash_: int) -> int:
        fraction = hash_ & ((1 << SLOT_BITS) - 1)
        return (fraction * self.size) >> SLOT_BITS

    def place(self, index: int) -> int:
        """Return where in `records` the record of an index starts."""
        return self.start + index * self.words

    def holds(self, index: int, sought: Ints, at: int) -> bool:
        differs = 0
        for word in range(self.words):
            differs |= self.records[self.place(index) + word] ^ sought[at + word]
        return not differs

    def find(self, hash_: int, sought: Ints, at: int) -> int:
        """Return the slot of a record, or the empty one where it belongs."""
        slot = self.home(hash_)
        while self.slots[slot] != EMPTY and not self.holds(self.slots[slot] - 1, sought, at):
            slot = slot + 1 if slot + 1 < self.size else 0
        return slot


class Bucket(NamedTuple):
    """One bucket of some `Segments`. It compiles."""

    entries: Ints
    starts: Ints
    pieces: int
    bucket: int

    def first(self, piece: int) -> int:
        return int(self.starts[self.bucket * self.pieces + piece])

    def stop(self, piece: int) -> int:
        return int(self.starts[(self.bucket + 1) * self.pieces + piece])


def number(
    buckets: range, options: Column, keys: Column, counts: Ints, workspace: Workspace
) -> None:
    """Number the options of some buckets, which have `counts` positions so far, with those keys."""
    words = workspace.context.packing.words
    arrived = workspace.segments(options, buckets, np.int64)
    known = workspace.segments(keys, buckets, np.int64)
    total, most = arrived.bounds[-1], int(np.diff(arrived.bounds).max())
    fresh, bounds = np.empty(total * words, np.int64), np.zeros(len(buckets) + 1, np.int64)
    targets = np.empty(total, np.uint32)
    slots, numbers = np.empty(slots_for(most), np.uint32), np.empty(most, np.int64)
    bloom = np.empty(1 + most * FILTER_BITS_EACH // 32, np.int64)
    given = *arrived.arguments, arrived.bounds, *known.arguments, counts
    old = workspace.run(
        number_options, words, *given, fresh, bounds, targets, slots, bloom, numbers
    )
    workspace.write("keys", fresh[: bounds[-1] * words].copy(), buckets.start, bounds, words)
    workspace.write_narrowly("targets", targets, buckets.start, arrived.bounds)
    workspace.report("returns", old)


def number_options(
    words: int,
    options: Ints,
    option_starts: Ints,
    option_pieces: int,
    arrivals: Ints,
    keys: Ints,
    key_starts: Ints,
    key_pieces: int,
    counts: Ints,
    fresh: Ints,
    bounds: Ints,
    targets: Array,
    slots: Array,
    bloom: Ints,
    numbers: Ints,
) -> int:
    """Fill `fresh`, its `bounds` and `targets`. Return how many old positions were met again."""
    all_old = 0
    for bucket in range(len(counts)):
        first, stop, count = arrivals[bucket], arrivals[bucket + 1], counts[bucket]
        index = HashIndex(words, fresh, bounds[bucket] * words, slots, slots_for(stop - first))
        arrived = Bucket(options, option_starts, option_pieces, bucket)
        distinct = _collect(index, arrived, targets, first, count)
        known = Bucket(keys, key_starts, key_pieces, bucket)
        old = _recognise(index, distinct, known, bloom, numbers) if distinct else 0
        if old:
            _drop_old(index, distinct, numbers, count)
            for move in range(first, stop):
                targets[move] = numbers[targets[move] - count]
        bounds[bucket + 1] = bounds[bucket] + distinct - old
        all_old += old
    return all_old


def _collect(index: HashIndex, arrived: Bucket, targets: Array, move: int, count: int) -> int:
    """Keep the distinct options, and number them from `count` as if all were new."""
    words, options, slots = index.words, arrived.entries, index.slots
    for slot in range(index.size):
        slots[slot] = EMPTY
    distinct = 0
    for piece in range(arrived.pieces):
        stop = arrived.stop(piece)
        for at in range(arrived.first(piece), stop, words):
            if at + AHEAD * words < stop:
                prefetch(slots, index.home(hash_of(words, options, at + AHEAD * words)))
            # No branch can predict whether an option is new. So it is written after the last record
            # in any case, and an empty slot is read as pointing there: both cases end in a match.
            for word in range(words):
                index.records[index.place(distinct) + word] = options[at + word]
            slot = index.home(hash_of(words, options, at))
            while True:
                is_new = slots[slot] == EMPTY
                held = slots[slot] | ((distinct + 1) & -is_new)
                if index.holds(held - 1, options, at):
                    break
                slot = slot + 1 if slot + 1 < index.size else 0
            slots[slot] = held
            distinct += is_new
            targets[move] = count + held - 1
            move += 1
    return distinct


def _recognise(index: HashIndex, distinct: int, known: Bucket, bloom: Ints, numbers: Ints) -> int:
    """Set the `numbers` of the options that are known, and return how many they are.

    A Bloom filter of one hash turns most of the known keys away.
    """
    words, bits = index.words, 64 << (distinct * FILTER_BITS_EACH // 64).bit_length()
    for word in range(bits // 64):
        bloom[word] = 0
    for each in range(distinct):
        bit = hash_of(words, index.records, index.place(each)) & (bits - 1)
        bloom[bit >> 6] |= 1 << (bit & 63)
        numbers[each] = NEW
    number = old = 0
    for piece in range(known.pieces):
        for at in range(known.first(piece), known.stop(piece), words):
            hash_ = hash_of(words, known.entries, at)
            bit = hash_ & (bits - 1)
            if (bloom[bit >> 6] >> (bit & 63)) & 1:
                held = index.slots[index.find(hash_, known.entries, at)]
                if held != EMPTY:
                    numbers[held - 1] = number
                    old += 1
            number += 1
    return old


def _drop_old(index: HashIndex, distinct: int, numbers: Ints, count: int) -> None:
    """Close up the new records, and give them the numbers from `count`."""
    records, kept = index.records, 0
    for each in range(distinct):
        if numbers[each] == NEW:
            for word in range(index.words):
                records[index.place(kept) + word] = records[index.place(each) + word]
            numbers[each] = count + kept
            kept += 1
