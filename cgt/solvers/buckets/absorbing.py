"""Give a number to each option that has come to some buckets, and keep those that are new.

    keys      the records of the new positions
    targets   for each option as it came, its number in its bucket

A bucket's options go into a hash table, and all that the bucket knows is then streamed past it.
"""

from typing import Any, NamedTuple

import numpy as np

from cgt.compiler.library.intrinsics import prefetch
from cgt.model.keys import Ints
from cgt.solvers.buckets.routes import hash_of
from cgt.solvers.buckets.step import Step
from cgt.tables.pieces import Array, Column

NEW = -1  # in place of a number
EMPTY = 0  # a slot; the others hold one more than the index of a record
SLOT_BITS = 32  # of a hash, that pick a slot
SIEVE_BITS_EACH = 16
AHEAD = 12  # options, by which a slot is asked for before it is needed


def slots_for(records: int) -> int:
    return records + records // 4 + 1


class Index(NamedTuple):
    """A hash table over some distinct records, which start at `records[start]`. It compiles."""

    words: int
    records: Ints
    start: int
    slots: Array
    size: int  # of the slots, that are used

    def home(self, hash_: int) -> int:
        return (hash_ & (1 << SLOT_BITS) - 1) * self.size >> SLOT_BITS

    def find(self, hash_: int, sought: Ints, at: int) -> int:
        """The slot of a record, or the empty one where it belongs."""
        slot = self.home(hash_)
        while self.slots[slot] != EMPTY:
            own, differs = self.start + (self.slots[slot] - 1) * self.words, 0
            for word in range(self.words):
                differs |= self.records[own + word] ^ sought[at + word]
            if not differs:
                break
            slot = slot + 1 if slot + 1 < self.size else 0
        return slot


class Bucket(NamedTuple):
    """One bucket of some `Runs`. It compiles."""

    entries: Ints
    starts: Ints
    pieces: int
    bucket: int

    def first(self, piece: int) -> Any:
        return self.starts[self.bucket * self.pieces + piece]

    def stop(self, piece: int) -> Any:
        return self.starts[(self.bucket + 1) * self.pieces + piece]


def absorb(buckets: range, options: Column, keys: Column, counts: Ints, step: Step) -> None:
    """`counts` has how many positions each of the buckets knows."""
    words, arrived = step.bench.packing.words, step.runs(options, buckets, np.int64)
    known, most = step.runs(keys, buckets, np.int64), int(np.diff(arrived.bounds).max())
    fresh = np.empty(arrived.bounds[-1] * words, np.int64)
    targets, bounds = np.empty(arrived.bounds[-1], np.uint32), np.zeros(len(buckets) + 1, np.int64)
    slots, numbers = np.empty(slots_for(most), np.uint32), np.empty(most, np.int64)
    sieve = np.empty(1 + most * SIEVE_BITS_EACH // 32, np.int64)
    given = *arrived.arguments, arrived.bounds, *known.arguments, counts
    returns = step.run(number_options, words, *given, fresh, bounds, targets, slots, sieve, numbers)
    step.write("keys", fresh[: bounds[-1] * words].copy(), buckets.start, bounds, words)
    step.write_narrowly("targets", targets, buckets.start, arrived.bounds)
    step.report("returns", returns)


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
    sieve: Ints,
    numbers: Ints,
) -> int:
    """Says how many positions of earlier levels were among the options."""
    returns = 0
    for bucket in range(len(counts)):
        first, stop, count = arrivals[bucket], arrivals[bucket + 1], counts[bucket]
        index = Index(words, fresh, bounds[bucket] * words, slots, slots_for(stop - first))
        arrived = Bucket(options, option_starts, option_pieces, bucket)
        distinct = _collect(index, arrived, targets, first, count)
        known = Bucket(keys, key_starts, key_pieces, bucket)
        old = _recognise(index, distinct, known, sieve, numbers) if distinct else 0
        if old:
            _drop_old(index, distinct, numbers, count)
            for move in range(first, stop):
                targets[move] = numbers[targets[move] - count]
        bounds[bucket + 1] = bounds[bucket] + distinct - old
        returns += old
    return returns


def _collect(index: Index, arrived: Bucket, targets: Array, move: int, count: int) -> int:
    """Keep the distinct options, and number them from `count` as if all were new."""
    words, options, slots, distinct = index.words, arrived.entries, index.slots, 0
    for slot in range(index.size):
        slots[slot] = EMPTY
    for piece in range(arrived.pieces):
        stop = arrived.stop(piece)
        for at in range(arrived.first(piece), stop, words):
            if at + AHEAD * words < stop:
                prefetch(slots, index.home(hash_of(words, options, at + AHEAD * words)))
            slot = index.find(hash_of(words, options, at), options, at)
            if slots[slot] == EMPTY:
                for word in range(words):
                    index.records[index.start + distinct * words + word] = options[at + word]
                slots[slot] = distinct = distinct + 1
            targets[move] = count + slots[slot] - 1
            move += 1
    return distinct


def _recognise(index: Index, distinct: int, known: Bucket, sieve: Ints, numbers: Ints) -> int:
    """Find the numbers of the options that are known. A bit of the sieve turns most keys away."""
    words, bits = index.words, 64 << (distinct * SIEVE_BITS_EACH // 64).bit_length()
    for word in range(bits // 64):
        sieve[word] = 0
    for each in range(distinct):
        bit = hash_of(words, index.records, index.start + each * words) & bits - 1
        sieve[bit >> 6] |= 1 << (bit & 63)
        numbers[each] = NEW
    number = old = 0
    for piece in range(known.pieces):
        for at in range(known.first(piece), known.stop(piece), words):
            hash_ = hash_of(words, known.entries, at)
            if sieve[(hash_ & bits - 1) >> 6] >> (hash_ & 63) & 1:
                held = index.slots[index.find(hash_, known.entries, at)]
                if held != EMPTY:
                    numbers[held - 1], old = number, old + 1
            number += 1
    return old


def _drop_old(index: Index, distinct: int, numbers: Ints, count: int) -> None:
    records, words, kept = index.records, index.words, 0
    for each in range(distinct):
        if numbers[each] == NEW:
            source, target = index.start + each * words, index.start + kept * words
            for word in range(words):
                records[target + word] = records[source + word]
            numbers[each], kept = count + kept, kept + 1
