"""Account for the arrays of one piece of work, against the limit of memory."""

from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from cgt.errors import OutOfMemory
from cgt.runtime import system
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter

Entry = TypeVar("Entry", bound=np.generic)

SHARE_OF_ROOM = 0.95  # that an array takes of the last of the memory, leaving some to the others
LEAST_GROWTH = 0.02  # of an array, to be worth moving it
GROWTH = 1.5  # of a `GrowingArray`
FIRST_BYTES, MOVED_BYTES = 1 << 12, 1 << 21  # of one at first, and at a time as it grows


class MemoryAccount:
    """The bytes that one solve has taken for its arrays."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.taken = limits, 0
        self._allowed: int | None = None

    def room(self, wanted: int) -> int:
        """Return how many more bytes may be taken: those wanted, or nearly all that remain."""
        if self.limits.is_negligible(self.taken + wanted):
            return wanted
        if self._allowed is None:
            self._allowed = self.limits.allowance()
        left = self._allowed - self.taken
        return wanted if wanted <= left else int(SHARE_OF_ROOM * left)

    def exhausted(self, meter: Meter) -> OutOfMemory:
        return meter.out_of_memory(self._allowed or 0)

    def take(self, more: int, meter: Meter) -> None:
        if self.room(more) < more:
            raise self.exhausted(meter)
        self.taken += more

    def enlarged(self, array: NDArray[Entry], least: int, meter: Meter) -> NDArray[Entry]:
        """Return the array if it has `least` entries, or else a copy of up to twice the length."""
        if least <= len(array):
            return array
        wanted = max(2 * len(array), least) * array.itemsize
        length = self.room(wanted) // array.itemsize  # while both stand
        if length < max(least, (1 + LEAST_GROWTH) * len(array)):
            raise self.exhausted(meter)
        self.taken += (length - len(array)) * array.itemsize
        larger = np.zeros(length, array.dtype)
        larger[: len(array)] = array
        return larger


class GrowingArray(Generic[Entry]):
    """An array that takes memory only where it is written, and is never held twice as it grows."""

    def __init__(self, memory: MemoryAccount, dtype: type[Entry]) -> None:
        self._memory, self._pages = memory, system.zeroed_pages(FIRST_BYTES)
        self.array: NDArray[Entry] = np.frombuffer(self._pages, dtype)

    def reserve(self, least: int, meter: Meter, most: int | None = None) -> None:
        """Grow to at least so many entries, and keep those that it has."""
        if least <= len(self.array):
            return
        old, old_pages = self.array, self._pages
        self._allocate(least, meter, most, 0 if system.can_give_back() else old.nbytes)
        step = MOVED_BYTES // old.itemsize
        for at in range(0, len(old), step):
            self.array[at : min(at + step, len(old))] = old[at : at + step]
            system.give_back(old_pages, at * old.itemsize, MOVED_BYTES)

    def renew(self, least: int, meter: Meter, most: int | None = None) -> None:
        """Grow to at least so many entries, and set them all to zero."""
        self._allocate(least, meter, most, 0)

    def _allocate(self, least: int, meter: Meter, most: int | None, kept: int) -> None:
        """Replace the array, of which `kept` bytes will stand beside the new one for a while."""
        memory, old = self._memory, self.array
        wanted = max(least, min(int(GROWTH * len(old)), most or 1 << 62)) - len(old)
        # Near the limit, each array takes only half of what is left, so that the others can grow.
        room = (memory.room(2 * wanted * old.itemsize + kept) - kept) // old.itemsize
        length = max(least, len(old) + room // 2)
        if length > len(old) + room or room < min(wanted, LEAST_GROWTH * len(old)):
            raise memory.exhausted(meter)
        memory.taken += (length - len(old)) * old.itemsize
        self._pages = system.zeroed_pages(length * old.itemsize)
        self.array = np.frombuffer(self._pages, old.dtype)
