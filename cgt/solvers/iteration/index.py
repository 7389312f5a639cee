"""Number records by a hash table that takes four bytes a slot. The records are kept by number.

a slot:   | some bits of the record's hash | its number + 1 |      or 0, if it is empty
"""

from typing import NamedTuple

import numpy as np

from cgt.compiler.library.intrinsics import prefetch
from cgt.model.arrays import Ints, Numbers
from cgt.model.codecs import Misfit
from cgt.model.flags import FLAG_BITS, FLAGS, NUMBER
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.solvers.numbered import PackedNumbering
from cgt.solvers.packed.memory import GrowingArray, MemoryAccount
from cgt.solvers.packed.probing import HASH_BITS, hashed

LOAD = 0.7  # at which the table grows
HOME_BITS = 31  # the high bits of a hash, which pick a slot
SLOT = (1 << 32) - 1
AHEAD = 16  # records, by which a slot is prefetched
MOST_REHASHED = 1 << 21  # in one call


class RecordIndex(NamedTuple):
    """A hash table from records to their numbers, as arrays. It compiles."""

    words: int  # of a record
    records: Ints
    slots: Numbers
    number_bits: int  # of a slot

    def hash(self, sought: Ints, at: int) -> int:
        return hashed(self.words, FLAGS, sought, at)

    def home(self, hash_: int) -> int:
        return ((hash_ >> (HASH_BITS - HOME_BITS)) * len(self.slots)) >> HOME_BITS

    def number_in(self, slot: int) -> int:
        """Return the number that a slot holds, or -1 if it is empty."""
        return int(self.slots[slot] & ((1 << self.number_bits) - 1)) - 1

    def fill(self, slot: int, hash_: int, number: int) -> None:
        self.slots[slot] = ((hash_ << self.number_bits) & SLOT) | (number + 1)

    def following(self, slot: int) -> int:
        return slot + 1 if slot + 1 < len(self.slots) else 0

    def holds(self, number: int, sought: Ints, at: int) -> bool:
        differs = (self.records[number * self.words] ^ sought[at]) & ~FLAGS
        for word in range(1, self.words):
            differs |= self.records[number * self.words + word] ^ sought[at + word]
        return not differs

    def candidate(self, slot: int, hash_: int) -> int:
        """Return the first slot, from the one given, that is empty or has the bits of a hash."""
        check = hash_ & (SLOT >> self.number_bits)
        while self.slots[slot] and self.slots[slot] >> self.number_bits != check:
            slot = self.following(slot)
        return slot

    def find(self, slot: int, hash_: int, sought: Ints, at: int) -> int:
        """Return the slot of a record, or the empty one where it belongs, probing from `slot`."""
        slot = self.candidate(slot, hash_)
        while self.slots[slot] and not self.holds(self.number_in(slot), sought, at):
            slot = self.candidate(self.following(slot), hash_)
        return slot

    def link(self, out: Ints, links: int, probes: Ints, count: int) -> int:
        """Turn a successor buffer into links, in place. Return the new count of records.

        A link is one word, which has a record's number in place of its code. Each of three passes
        prefetches for the next, and `probes` carries a hash and a slot for each link between them.
        """
        words = self.words
        for each in range(links):
            probes[2 * each] = self.hash(out, each * words)
            prefetch(self.slots, self.home(probes[2 * each]))
        for each in range(links):
            if not out[each * words] & NUMBER:
                hash_ = probes[2 * each]
                slot = probes[2 * each + 1] = self.candidate(self.home(hash_), hash_)
                prefetch(self.records, self.number_in(slot) * words)
        for each in range(links):
            link = out[each * words]
            if not link & NUMBER:
                slot = self.find(probes[2 * each + 1], probes[2 * each], out, each * words)
                if not self.slots[slot]:
                    for word in range(words):
                        self.records[count * words + word] = out[each * words + word]
                    self.records[count * words] &= ~FLAGS
                    self.fill(slot, probes[2 * each], count)
                    count += 1
                link = self.number_in(slot) << FLAG_BITS | (link & FLAGS)
            out[each] = link
        return count


def link(
    words: int, records: Ints, slots: Numbers, bits: int, out: Ints, probes: Ints, count: int
) -> int:
    return RecordIndex(words, records, slots, bits).link(out, len(out) // words, probes, count)


def locate(words: int, records: Ints, slots: Numbers, bits: int, sought: Ints) -> int:
    """Return one more than the number of a record, or 0."""
    index = RecordIndex(words, records, slots, bits)
    hash_ = index.hash(sought, 0)
    return index.number_in(index.find(index.home(hash_), hash_, sought, 0)) + 1


def rehash(words: int, records: Ints, slots: Numbers, bits: int, first: int, last: int) -> int:
    index = RecordIndex(words, records, slots, bits)
    for number in range(first, last):
        if number + AHEAD < last:
            prefetch(slots, index.home(index.hash(records, (number + AHEAD) * words)))
        hash_ = index.hash(records, number * words)
        slot = index.home(hash_)
        while slots[slot]:
            slot = index.following(slot)
        index.fill(slot, hash_, number)
    return 0


class RecordNumbering(PackedNumbering[P]):
    """Owns the arrays of a `RecordIndex`, and reads it from Python."""

    def __init__(self, packing: Packing, memory: MemoryAccount) -> None:
        self.packing, self.count = packing, 0
        self._records, self._slots = GrowingArray(memory, np.int64), GrowingArray(memory, np.uint32)
        self._link, self._locate, self._rehash = (
            LazyKernel(memory.limits, True, each, packing.words) for each in (link, locate, rehash)
        )
        self._locate.prepare(*self.arguments, self.records)  # queries may come after a time limit

    @property
    def records(self) -> Ints:  # type: ignore[override]
        words = self.packing.words
        return self._records.array[: self.count * words].reshape(-1, words)

    @property
    def arguments(self) -> tuple[Ints, Numbers, int]:
        """What a kernel makes a `RecordIndex` of."""
        return self._records.array, self._slots.array, len(self._slots.array).bit_length()

    @property
    def capacity(self) -> int:
        most = len(self._records.array) // self.packing.words
        return min(most, int(LOAD * len(self._slots.array)))

    def reserve(self, count: int, meter: Meter) -> None:
        self._records.reserve(count * self.packing.words, meter)
        if count > int(LOAD * len(self._slots.array)):
            self._slots.renew(int(count / LOAD) + 2, meter, most=(1 << HOME_BITS) - 1)
            for first in range(0, self.count, MOST_REHASHED):
                last = min(self.count, first + MOST_REHASHED)
                self._rehash(*self.arguments, first, last)
                meter.advance(0)

    def add(self, records: Ints, meter: Meter) -> Ints:
        """Number some rows of records that have no flags, and return their numbers."""
        self.reserve(self.count + len(records), meter)
        links, probes = records.flatten(), np.empty(2 * len(records), np.int64)
        self.count = self._link(*self.arguments, links, probes, self.count)
        return links[: len(records)] >> FLAG_BITS

    def number(self, key: P) -> int | None:
        try:
            found = self._locate(*self.arguments, self.packing.pack([key]))
        except Misfit:
            return None
        return found - 1 if found else None
