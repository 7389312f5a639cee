"""A hash table of records that probes linearly, in the Python that compiles. Its ints wrap round.

A slot is a record, and perhaps more words that the solver uses. A tag of 0 marks an empty slot.

    | low bits of the code | tag |   | more of the code |   | the solver's own |
               word 0                  up to `words`          up to `width`
"""

from typing import NamedTuple

from cgt.compiler.library.intrinsics import xorshift_multiply
from cgt.model.arrays import Ints

MIXER = -0x61C8864680B583EB  # 2**64 over the golden ratio
HASH_BITS, SCALE_BITS = 52, 10  # so that their product fits a word


class Shape(NamedTuple):
    """The sizes of a table's records and slots, which are fixed when a kernel is compiled."""

    words: int  # of a record
    width: int  # of a slot
    tag: int  # as a mask


def hashed(words: int, tag: int, records: Ints, at: int) -> int:
    """Return a hash of HASH_BITS bits for the record at an index."""
    mixed: int = records[at] & ~tag
    for word in range(1, words):
        mixed = xorshift_multiply(mixed, 32, MIXER) ^ records[at + word]
    mixed = xorshift_multiply(xorshift_multiply(mixed, 32, MIXER), 29, MIXER)
    return (mixed >> (64 - HASH_BITS)) & ((1 << HASH_BITS) - 1)


class Slots(NamedTuple):
    """The slots of a hash table, of which there are scale * 2**(HASH_BITS - shift)."""

    shape: Shape
    slots: Ints
    scale: int
    shift: int

    def hash(self, records: Ints, at: int) -> int:
        return hashed(self.shape.words, self.shape.tag, records, at)

    def home(self, records: Ints, at: int) -> int:
        """Return the slot where probing starts. Hashes keep their order as a table grows."""
        return ((self.hash(records, at) * self.scale) >> self.shift) * self.shape.width

    def holds(self, slot: int, records: Ints, at: int) -> bool:
        differs = (self.slots[slot] ^ records[at]) & ~self.shape.tag
        for word in range(1, self.shape.words):
            differs |= self.slots[slot + word] ^ records[at + word]
        return not differs

    def find(self, records: Ints, at: int) -> int:
        """Return the slot that holds a record, or the empty one where it belongs."""
        (_, width, tag), slots = self.shape, self.slots
        slot = self.home(records, at)
        while slots[slot] & tag and not self.holds(slot, records, at):
            slot += width
            if slot == len(slots):
                slot = 0
        return slot

    def store(self, slot: int, records: Ints, at: int, tag: int) -> None:
        self.slots[slot] = (records[at] & ~self.shape.tag) | tag
        for word in range(1, self.shape.words):
            self.slots[slot + word] = records[at + word]


def locate(shape: Shape, slots: Ints, scale: int, shift: int, record: Ints) -> int:
    return Slots(shape, slots, scale, shift).find(record, 0)


def rehash(shape: Shape, slots: Ints, scale: int, shift: int, old: Ints) -> int:
    """Copy the filled slots of `old` into a table that has none of their records."""
    table = Slots(shape, slots, scale, shift)
    for at in range(0, len(old), shape.width):
        if old[at] & shape.tag:
            slot = table.home(old, at)
            while slots[slot] & shape.tag:
                slot = slot + shape.width if slot + shape.width < len(slots) else 0
            for word in range(shape.width):
                slots[slot + word] = old[at + word]
    return 0
