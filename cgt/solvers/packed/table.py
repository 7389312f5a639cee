"""Own the memory of a hash table of records: grow it, and read it from Python."""

from collections.abc import Iterator
from typing import Generic

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.program import Argument, kernels
from cgt.compiler.rules import CompiledRules
from cgt.compiler.source import VALUE_TOO_LARGE, NotCompiled
from cgt.model.arrays import Ints
from cgt.model.codecs import Misfit
from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime import system
from cgt.runtime.progress import Meter
from cgt.solvers.packed.memory import LEAST_GROWTH, MemoryAccount
from cgt.solvers.packed.pages import CHUNK, SlotMemory
from cgt.solvers.packed.probing import Shape, locate, rehash

LOAD = 0.68  # at which the table grows
LAST_LOAD = 0.92  # once there is no memory to grow into
SMALL, SMALL_LOAD = 1 << 24, 0.4  # up to so many bytes, spend memory on speed
FIRST_SLOTS = 1 << 12
SEEDS = 1 << 10  # positions that a kernel is given at a time
MOST_WORK = 1 << 17  # records in one call, so that the rules are audited often enough
TABLE = "aii"  # the first parameters of every kernel: the slots, the scale and the shift


class HashTable(Generic[P]):
    """A hash table of records, and the kernel that fills it, whose first constant is its shape."""

    def __init__(self, job: Job[P], rules: CompiledRules[P], kernel: Entry, spare: int = 0) -> None:
        self.job, self.rules, self.packing = job, rules, rules.packing
        words = self.packing.words
        self.shape = Shape(words, words + spare, (1 << self.packing.tag_bits) - 1)
        self.memory = MemoryAccount(job.limits)
        self.context = Context()
        self._kernel = kernel.name
        self._program = kernels(
            job.limits,
            Entry(kernel.function, (self.shape, *kernel.constants), TABLE + kernel.parameters),
            Entry(rehash, (self.shape,), TABLE + "a"),
            Entry(locate, (self.shape,), TABLE + "a"),
        )
        self._allocate(FIRST_SLOTS)

    def _call(self, entry: str, *arguments: Argument) -> int:
        pages = self._pages
        return self._program.call(entry, None, pages.slots, pages.scale, pages.shift, *arguments)

    def run(self, meter: Meter, *arguments: Argument) -> int:
        """Call the kernel. It also takes the capacity, the rules, their context and the work."""
        rules = self.rules.address, self.context.address
        status = self._call(
            self._kernel, *arguments, self.capacity, *rules, min(meter.stride, MOST_WORK)
        )
        if status < 0:  # a kernel asserts nothing else
            raise NotCompiled(VALUE_TOO_LARGE)
        return status

    # Memory

    def _allocate(self, slots: int) -> None:
        """Replace the slots by about so many empty ones."""
        self._pages = SlotMemory(slots, self.shape.width)
        self.slots = self._pages.slots
        self._fill_to(SMALL_LOAD if self._is_small(2) else LOAD)

    def _fill_to(self, load: float) -> None:
        self._load = load
        self.capacity = int(load * len(self.slots) / self.shape.width)

    def _is_small(self, times: int) -> bool:
        return times * self.slots.nbytes <= min(SMALL, (self.job.limits.memory or SMALL * 8) // 8)

    def grow(self, meter: Meter) -> None:
        """Raise the capacity: by more slots while there is memory, and then by a higher load."""
        old, pages = self.slots, self._pages
        kept = 0 if system.can_give_back() else old.nbytes  # until the new slots are filled
        more = self.memory.room(kept + old.nbytes * (3 if self._is_small(4) else 1)) - kept
        if more < LEAST_GROWTH * old.nbytes:
            if self._load == LAST_LOAD:
                raise self.memory.exhausted(meter)
            self._fill_to(LAST_LOAD)
            return
        held = self.capacity
        self._allocate((old.nbytes + more) // (8 * self.shape.width))
        self.memory.taken += self.slots.nbytes - old.nbytes
        if self.capacity <= held:
            self._fill_to(LAST_LOAD)
        for run in pages.drained():
            self._call("rehash", run)
            self.job.limits.check_time()

    # Records

    def slot_of(self, key: P) -> Ints | None:
        """Return the words of the slot that holds a key, or None if none does."""
        try:
            slot = self._call("locate", self.packing.pack([key]))
        except Misfit:
            return None
        is_filled = self.slots[slot] & self.shape.tag
        return self.slots[slot : slot + self.shape.width] if is_filled else None

    def tags(self) -> Iterator[Ints]:
        """Yield the tags of all the slots, a run at a time."""
        for at in range(0, len(self.slots), CHUNK * self.shape.width):
            yield self.slots[at :: self.shape.width][:CHUNK] & self.shape.tag

    def records(self, least_tag: int) -> Iterator[tuple[Ints, Ints]]:
        """Yield runs of the records whose tag is at least `least_tag`, with each tag less that."""
        rows = self.slots.reshape(-1, self.shape.width)
        for index, tags in enumerate(self.tags()):
            found = np.flatnonzero(tags >= least_tag)
            yield rows[index * CHUNK + found], tags[found] - least_tag
