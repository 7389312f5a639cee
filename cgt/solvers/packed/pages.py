"""The memory of a hash table, which can be given back a little at a time."""

from collections.abc import Iterator

import numpy as np

from cgt.model.arrays import Ints
from cgt.runtime import system
from cgt.solvers.packed.probing import HASH_BITS, SCALE_BITS

CHUNK = 1 << 18  # slots at a time, where a whole table is gone through


class SlotMemory:
    """About so many slots, all empty, with the `scale` and the `shift` of their `Slots`."""

    def __init__(self, count: int, width: int) -> None:
        doublings = max(0, count.bit_length() - SCALE_BITS)
        self.scale = count >> doublings
        self.shift = HASH_BITS - doublings
        self._width = width
        self._mapped = system.zeroed_pages(8 * width * self.scale << doublings)
        self.slots: Ints = np.frombuffer(self._mapped, np.int64)

    def drained(self) -> Iterator[Ints]:
        """Yield runs of slots, each given back once it has been read, if the system allows.

        A larger table fills from the front as this one empties, so both never stand whole.
        """
        step = CHUNK * self._width
        for at in range(0, len(self.slots), step):
            yield self.slots[at : at + step]
            system.give_back(self._mapped, 8 * at, 8 * step)
