"""The table of bounds that threads share, in the Python that compiles. Its ints wrap round.

A position has one *bucket*, and takes the place there of the entry that cost the fewest nodes.

    bucket   | version | record | record | record | padding
    tag      cost | high | low          (the cost as a logarithm; the bounds offset to be positive)

A writer makes the version odd while it works, and gives up if it already is. A reader that sees the
version change finds nothing. So no one waits, and no one reads half an entry. This is a *seqlock*:
for both, a fence stands on each side of the entry, between it and the version.
"""

from typing import NamedTuple

from cgt.compiler.library.intrinsics import call_entry, compare_and_swap, fence, xorshift_multiply
from cgt.model.keys import Ints, Packing
from cgt.solvers.packed.probing import MIXER, Shape, Table
from cgt.solvers.proof.frames import FILLED
from cgt.solvers.proof.kernel import search
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.windows import MIDDLE, Windows

WAYS = 3  # entries of a bucket
COST_BITS = 5
MOST_COST = (1 << COST_BITS) - 1
INFINITE = 1 << 60
CHANGES, MARKS = 1 << 15, 1 << 14  # how many a history tells apart; slots for the marks
STOP = MARKS + 8  # beyond the marks, in a cache line of its own: whether a thread has stopped


def shape_of(packing: Packing) -> Shape:
    width = -(-(1 + WAYS * packing.words) // 4) * 4  # so that few buckets straddle a cache line
    return Shape(packing.words, width, (1 << packing.tag_bits) - 1)


class Buckets(NamedTuple):
    table: Table
    bits: int  # of a bound

    def bounds(self, records: Ints, at: int) -> tuple[int, int]:
        slots, bucket = self.table.slots, self.table.home(records, at)
        version, tag = slots[bucket], 0
        fence()
        for way in range(WAYS):
            slot = bucket + 1 + way * self.table.shape.words
            if self.table.holds(slot, records, at):
                tag |= slots[slot] & self.table.shape.tag
        fence()
        if tag == 0 or version & 1 or slots[bucket] != version:
            return -INFINITE, INFINITE
        return self.bounds_in(tag)

    def bounds_in(self, tag: int) -> tuple[int, int]:
        """The least and the greatest that a field can hold stand for no bound."""
        most, offset = (1 << self.bits) - 1, 1 << self.bits - 1
        low, high = tag & most, tag >> self.bits & most
        return low - offset if low else -INFINITE, high - offset if high < most else INFINITE

    def store(self, records: Ints, at: int, low: int, high: int, cost: int) -> bool:
        """Add to what is known of a record. Says whether that has filled an empty entry."""
        slots, (words, _, tag) = self.table.slots, self.table.shape
        most, offset = (1 << self.bits) - 1, 1 << self.bits - 1
        assert low + offset < most  # or else the value is too large to hold
        assert high + offset > 0
        bucket = self.table.home(records, at)
        version = slots[bucket] & ~1
        if not compare_and_swap(slots, bucket, version, version + 1):
            return False
        fence()  # on Arm, the entry could otherwise be seen before the odd version
        chosen = bucket + 1
        for slot in range(bucket + 1, bucket + 1 + WAYS * words, words):
            if slots[slot] & tag and self.table.holds(slot, records, at):
                known_low, known_high = self.bounds_in(slots[slot])
                low, high = max(low, known_low), min(high, known_high)
                chosen, cost = slot, max(cost, (slots[slot] & tag) >> 2 * self.bits)
                break
            if slots[slot] & tag < slots[chosen] & tag:
                chosen = slot
        was_empty = slots[chosen] & tag == 0
        fields = min(high + offset, most) << self.bits | max(low + offset, 0)
        self.table.store(chosen, records, at, cost << 2 * self.bits | fields)
        fence()
        slots[bucket] = version + 2
        return bool(was_empty)


class PackedNodes(NamedTuple):
    """`Nodes`, for one thread."""

    buckets: Buckets
    pending: Ints
    history: Ints
    marks: Ints
    state: Ints
    rules: int
    rating: int  # 0 if there is none
    context: int

    @property
    def words(self) -> int:
        return self.buckets.table.shape.words

    @property
    def infinite(self) -> int:
        return INFINITE

    def expand(self, at: int, top: int) -> int:
        pending, (_, slots, scale, shift) = self.pending, self.buckets.table
        return call_entry(self.rules, self.context, pending, at, pending, top, slots, scale, shift)

    def merit(self, at: int, side: int, points: int) -> int:
        if not self.rating:
            return MIDDLE
        merit = call_entry(self.rating, self.context, self.pending, at, side, points)
        return merit if merit > 0 else MIDDLE

    def bounds(self, at: int) -> tuple[int, int]:
        return self.buckets.bounds(self.pending, at)

    def store(self, at: int, low: int, high: int, cost: int) -> None:
        if self.buckets.store(self.pending, at, low, high, min(cost.bit_length(), MOST_COST)):
            self.state[FILLED] += 1

    def change(self, earlier: int, at: int) -> int:
        """A code is a number with a digit for each cell, so a move tends to add the same to it."""
        pending, tag = self.pending, self.buckets.table.shape.tag
        mixed: int = (pending[at] & ~tag) - (pending[earlier] & ~tag)
        for word in range(1, self.words):
            mixed = (
                xorshift_multiply(mixed, 32, MIXER) + pending[at + word] - pending[earlier + word]
            )
        return xorshift_multiply(mixed, 32, MIXER) >> 48 & CHANGES - 1

    def mark(self, at: int, is_busy: bool) -> None:
        mixed = self.buckets.table.hash(self.pending, at)
        self.marks[mixed & MARKS - 1] = mixed if is_busy else 0

    def is_busy(self, at: int) -> bool:
        mixed = self.buckets.table.hash(self.pending, at)
        return bool(self.marks[mixed & MARKS - 1] == mixed)

    def is_stopped(self) -> bool:
        return bool(self.marks[STOP])


# The entries. Each takes the shape and the bits of a bound as constants, and then the table.


def prove(
    method: type[Windows | Nimbers],
    shape: Shape,
    bits: int,
    slots: Ints,
    scale: int,
    shift: int,
    pending: Ints,
    frames: Ints,
    state: Ints,
    history: Ints,
    marks: Ints,
    rules: int,
    rating: int,
    context: int,
    work: int,
) -> int:
    buckets = Buckets(Table(shape, slots, scale, shift), bits)
    nodes = PackedNodes(buckets, pending, history, marks, state, rules, rating, context)
    status = search(method, nodes, frames, state, work)
    marks[STOP] = 1
    return status


def look_up(
    shape: Shape, bits: int, slots: Ints, scale: int, shift: int, record: Ints, out: Ints
) -> int:
    out[0], out[1] = Buckets(Table(shape, slots, scale, shift), bits).bounds(record, 0)
    return 0


def move_in(shape: Shape, bits: int, slots: Ints, scale: int, shift: int, old: Ints) -> int:
    """Take over the entries of some buckets of a smaller table. No thread is searching."""
    table = Table(shape, slots, scale, shift)
    for bucket in range(0, len(old), shape.width):
        for at in range(bucket + 1, bucket + 1 + WAYS * shape.words, shape.words):
            if old[at] & shape.tag:
                first = table.home(old, at) + 1
                for slot in range(first, first + WAYS * shape.words, shape.words):
                    if not slots[slot] & shape.tag:
                        table.store(slot, old, at, old[at] & shape.tag)
                        break
    return 0
