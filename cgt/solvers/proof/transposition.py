"""The transposition table that the threads of a compiled proof share.

It holds a lower and an upper bound for each position, beside the position's whole key. A position
hashes to one *bucket*. If that is full, it replaces the entry whose subtree was the smallest.

    bucket   | version | entry | entry | entry | padding |      a multiple of four words

    entry    | key | cost      | high | low  |                  high bits first
                     COST_BITS   bits   bits                    these three are the *tag*

The cost is the logarithm of the subtree's size. The bounds are offset to be positive, and the
extremes of their fields stand for no bound. An empty entry has a tag of 0.

A writer makes the version odd while it works, and gives up if it already is. A reader that sees the
version change finds nothing. So no one waits, and no one reads half an entry. This is a *seqlock*:
for both, a fence stands on each side of the entry, between it and the version.

`Buckets`, `look_up` and `move_in` are compiled, and their ints wrap round.
"""

from contextlib import suppress
from typing import Generic, NamedTuple

import numpy as np

from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import compare_and_swap, fence
from cgt.compiler.program import Argument, kernels
from cgt.compiler.source import VALUE_TOO_LARGE, NotCompiled
from cgt.model.arrays import Ints
from cgt.model.codecs import Misfit
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.solvers.packed.memory import MemoryAccount
from cgt.solvers.packed.pages import SlotMemory
from cgt.solvers.packed.probing import Shape, Slots
from cgt.solvers.packed.table import TABLE
from cgt.solvers.proof import prover

WAYS = 3  # entries of a bucket
COST_BITS = 5
MOST_COST = (1 << COST_BITS) - 1
INFINITE = 1 << 60

LOAD = 0.15  # at which it may grow; in a fuller one, some buckets overflow already
# Clearing and filling new memory takes time too. At this pace that is about a tenth of it.
BYTES_A_SECOND = 50 << 20
QUICK_BYTES = 1 << 25  # up to which it grows fourfold
LEAST_GROWTH = 0.2


def shape_of(packing: Packing) -> Shape:
    """Return the layout of a bucket for keys of this packing."""
    used = 1 + WAYS * packing.words
    width = (used + 3) // 4 * 4  # so that few buckets straddle a cache line
    return Shape(packing.words, width, (1 << packing.tag_bits) - 1)


class Buckets(NamedTuple):
    """The table as a kernel sees it."""

    table: Slots
    bits: int  # of a bound

    def bounds(self, records: Ints, at: int) -> tuple[int, int]:
        """Return the bounds that are stored for the position at `records[at]`."""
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
        """Decode the two bounds of a tag."""
        most, offset = (1 << self.bits) - 1, 1 << (self.bits - 1)
        low, high = tag & most, (tag >> self.bits) & most
        return low - offset if low else -INFINITE, high - offset if high < most else INFINITE

    def store(self, records: Ints, at: int, low: int, high: int, cost: int) -> bool:
        """Tighten or add a position's bounds. Return whether that has filled an empty entry."""
        slots, (words, _, tag) = self.table.slots, self.table.shape
        most, offset = (1 << self.bits) - 1, 1 << (self.bits - 1)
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
                chosen, cost = slot, max(cost, (slots[slot] & tag) >> (2 * self.bits))
                break
            if (slots[slot] & tag) < (slots[chosen] & tag):  # the cost is the highest field
                chosen = slot
        was_empty = (slots[chosen] & tag) == 0
        fields = (min(high + offset, most) << self.bits) | max(low + offset, 0)
        self.table.store(chosen, records, at, (cost << (2 * self.bits)) | fields)
        fence()
        slots[bucket] = version + 2
        return bool(was_empty)


def look_up(
    shape: Shape, bits: int, slots: Ints, scale: int, shift: int, record: Ints, out: Ints
) -> int:
    """Write a position's two bounds to `out`."""
    out[0], out[1] = Buckets(Slots(shape, slots, scale, shift), bits).bounds(record, 0)
    return 0


def move_in(shape: Shape, slots: Ints, scale: int, shift: int, old: Ints) -> int:
    """Rehash some buckets of a smaller table into this one, while no thread is searching."""
    table = Slots(shape, slots, scale, shift)
    for bucket in range(0, len(old), shape.width):
        for at in range(bucket + 1, bucket + 1 + WAYS * shape.words, shape.words):
            if old[at] & shape.tag:
                first = table.home(old, at) + 1
                for slot in range(first, first + WAYS * shape.words, shape.words):
                    if not slots[slot] & shape.tag:
                        table.store(slot, old, at, old[at] & shape.tag)
                        break
    return 0


class TranspositionTable(Generic[P]):
    """Owns the table's memory, and the kernels that use it. It grows while the limit allows."""

    def __init__(self, job: Job[P], packing: Packing, bits: int, search: Entry) -> None:
        self.job = job
        self.packing = packing
        self._memory = MemoryAccount(job.limits)
        shape = self._shape = shape_of(packing)
        width = shape.width
        self.program = kernels(
            job.limits,
            search,
            Entry(look_up, (shape, bits), TABLE + "aa"),
            Entry(move_in, (shape,), TABLE + "a"),
        )
        self._pages = SlotMemory(max(1, prover.LEAST_BYTES // (8 * width)), width)
        self._memory.taken, self._can_grow = self._pages.slots.nbytes, True

    def call(self, entry: str, *arguments: Argument) -> int:
        """Run a kernel, with the table before its other arguments."""
        pages = self._pages
        status = self.program.call(entry, None, pages.slots, pages.scale, pages.shift, *arguments)
        if status < 0:  # a kernel asserts nothing else
            raise NotCompiled(VALUE_TOO_LARGE)
        return status

    def bounds(self, key: P) -> tuple[int, int]:
        found = np.array([-INFINITE, INFINITE])
        with suppress(Misfit):
            self.call("look_up", self.packing.pack([key]), found)
        low, high = found.tolist()
        return low, high

    def make_room(self, filled: int, seconds: float) -> None:
        """Grow if enough entries are filled, and the search has run long enough to repay it."""
        old, width = self._pages, self._shape.width
        if not self._can_grow or filled < LOAD * WAYS * len(old.slots) / width:
            return
        size = old.slots.nbytes
        if size > BYTES_A_SECOND * seconds:
            return
        more = self._memory.room(3 * size if size < QUICK_BYTES else size)
        if more < LEAST_GROWTH * size:
            self._can_grow = False
            return
        try:
            self._pages = SlotMemory((size + more) // (8 * width), width)
        except MemoryError:
            self._can_grow = False
            return
        self._memory.taken += self._pages.slots.nbytes - size
        for run in old.drained():
            self.call("move_in", run)
            self.job.limits.check_time()
