"""Own the memory of a hash table of records: grow it, and read it from Python."""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Generic

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.program import kernels
from cgt.compiler.rules import CompiledRules
from cgt.compiler.source import NotCompiled
from cgt.model.codecs import Misfit
from cgt.model.job import Job
from cgt.model.keys import Ints
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.packed.budget import LEAST_GROWTH, Budget
from cgt.solvers.packed.probing import HASH_BITS, SCALE_BITS, Shape, locate, rehash

LOAD = 0.68  # at which the table grows
LAST_LOAD = 0.92  # once there is no memory to grow into
SMALL, SMALL_LOAD = 1 << 24, 0.4  # up to so many bytes, spend memory on speed
FIRST_SLOTS = 1 << 12
CHUNK = 1 << 18  # records at a time, where a whole table is gone through
SEEDS = 1 << 10  # positions that a kernel is given at a time
MOST_WORK = 1 << 17  # records in one call, so that the rules are audited often enough
TABLE = "aii"  # the first parameters of every kernel: the slots, the scale and the shift


def _zeros(words: int) -> tuple[Ints, mmap.mmap]:
    """An array whose pages can be given back one by one."""
    flags = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        pages = mmap.mmap(-1, 8 * words, **flags)
    except OSError:
        raise MemoryError from None
    with suppress(AttributeError, OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, np.int64), pages


class HashTable(Generic[P]):
    """With the kernel that fills it, whose first constant is the table's shape."""

    def __init__(self, job: Job[P], rules: CompiledRules[P], kernel: Entry, spare: int = 0) -> None:
        self.job, self.rules, self.packing = job, rules, rules.packing
        words = self.packing.words
        self.shape = Shape(words, words + spare, (1 << self.packing.tag_bits) - 1)
        self.budget, self.context, self._kernel = Budget(job.limits), Context(), kernel.name
        self._program = kernels(
            job.limits,
            Entry(kernel.function, (self.shape, *kernel.constants), TABLE + kernel.parameters),
            Entry(rehash, (self.shape,), TABLE + "a"),
            Entry(locate, (self.shape,), TABLE + "a"),
        )
        self._allocate(FIRST_SLOTS)

    def _call(self, entry: str, *arguments: Any) -> int:
        return self._program.call(entry, None, self.slots, self._scale, self._shift, *arguments)

    def run(self, meter: Meter, *arguments: Any) -> int:
        """Call the kernel. It also takes the capacity, the rules, their context and the work."""
        rules = self.rules.address, self.context.address
        status = self._call(
            self._kernel, *arguments, self.capacity, *rules, min(meter.stride, MOST_WORK)
        )
        if status < 0:  # a kernel asserts nothing else
            raise NotCompiled("a position's worth is too large for a compiled search.")
        return status

    # Memory

    def _allocate(self, slots: int) -> None:
        """About so many slots, all empty."""
        doublings = slots.bit_length() - SCALE_BITS
        self._scale, self._shift = slots >> doublings, HASH_BITS - doublings
        self.slots, self._pages = _zeros(self.shape.width * self._scale << doublings)
        self._fill_to(SMALL_LOAD if self._is_small(2) else LOAD)

    def _fill_to(self, load: float) -> None:
        self._load = load
        self.capacity = int(load * len(self.slots) / self.shape.width)

    def _is_small(self, times: int) -> bool:
        return times * self.slots.nbytes <= min(SMALL, (self.job.limits.memory or SMALL * 8) // 8)

    def grow(self, meter: Meter) -> None:
        """Raise the capacity: by more slots while there is memory, and then by a higher load."""
        old, pages = self.slots, self._pages
        more = self.budget.room(old.nbytes * (3 if self._is_small(4) else 1))
        if more < LEAST_GROWTH * old.nbytes:
            if self._load == LAST_LOAD:
                raise self.budget.exhausted(meter)
            self._fill_to(LAST_LOAD)
            return
        held = self.capacity
        self._allocate((old.nbytes + more) // (8 * self.shape.width))
        self.budget.taken += self.slots.nbytes - old.nbytes
        if self.capacity <= held:
            self._fill_to(LAST_LOAD)
        # The new table fills from the front as the old one empties, so both never stand whole.
        step = CHUNK * self.shape.width
        for at in range(0, len(old), step):
            self._call("rehash", old[at : at + step])
            with suppress(AttributeError):
                pages.madvise(mmap.MADV_DONTNEED, 8 * at, 8 * step)
            self.job.limits.check_time()

    # Records

    def slot_of(self, key: P) -> Ints | None:
        try:
            slot = self._call("locate", self.packing.pack([key]))
        except Misfit:
            return None
        return (
            self.slots[slot : slot + self.shape.width]
            if self.slots[slot] & self.shape.tag
            else None
        )

    def tags(self) -> Iterator[Ints]:
        for at in range(0, len(self.slots), CHUNK * self.shape.width):
            yield self.slots[at :: self.shape.width][:CHUNK] & self.shape.tag

    def records(self, least_tag: int) -> Iterator[tuple[Ints, Ints]]:
        """Runs of the records with at least this tag, and by how much their tags exceed it."""
        rows = self.slots.reshape(-1, self.shape.width)
        for index, tags in enumerate(self.tags()):
            found = np.flatnonzero(tags >= least_tag)
            yield rows[index * CHUNK + found], tags[found] - least_tag
