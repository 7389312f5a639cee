"""Account for the arrays of one piece of work, against the limit of memory."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cgt.errors import OutOfMemory
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter

Entry = TypeVar("Entry", bound=np.generic)

SHARE_OF_ROOM = 0.95  # that an array takes of the last of the memory, leaving some to the others
LEAST_GROWTH = 0.02  # of an array, to be worth moving it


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
