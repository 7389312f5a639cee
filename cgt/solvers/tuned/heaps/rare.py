"""The rare-value method, compiled.

    G(n) = mex of G(a) ^ G(b) over the splits of n into a and b

Call a value common if it has an odd number of bits under a mask, and otherwise rare. A common
G(a) ^ G(b) needs one rare half, so the few heaps with rare values give every common option. The
other breaks are tried only while the least value not yet seen is rare, which seldom lasts long.
The mask affects the speed alone; under the mask 0 all is rare, and this is the plain mex.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.solvers.tuned.heaps.periods import Values
from cgt.solvers.tuned.jit.kernel import inline, lean_kernel

Array: TypeAlias = NDArray[np.integer | np.bool_]

BLOCK = 64  # breaks tried between looks at the least unseen value
FARTHEST = 2**62  # no computed heap allows a larger take


@inline
def at(array: Array, index: int) -> Any:
    """Return an entry, without Numba's test for a negative index."""
    return array[np.uint64(index)]


@inline
def least_unseen(seen: Array, heap: int, value: int) -> int:
    """Return the least value, from `value` on, that no option seen so far has.

    `seen[value] == heap` marks an option, so that nothing need be cleared between heaps.
    """
    while at(seen, value) == heap:
        value += 1
    return value


@inline
def see_unbroken(values: Array, seen: Array, heap: int, clearing: Array, shrinking: Array) -> None:
    for take in clearing:
        if take == heap:
            seen[0] = heap
    for take in shrinking:
        if take < heap:
            seen[at(values, heap - take)] = heap


@inline
def see_rare_breaks(values: Array, seen: Array, heap: int, breaking: Array, rare: Array) -> None:
    for take in breaking:
        rest = heap - take
        for half in rare:
            if half >= rest:
                break
            seen[at(values, half) ^ at(values, rest - half)] = heap


@inline
def see_block(values: Array, seen: Array, heap: int, breaking: Array, first: int) -> None:
    for take in breaking:
        rest = heap - take
        for small in range(first, min(first + BLOCK, rest // 2 + 1)):
            seen[at(values, small) ^ at(values, rest - small)] = heap


@lean_kernel
def settle_heaps(
    values: Array,
    first: int,
    last: int,
    takes: tuple[Array, Array, Array],
    common: Array,
    rare: Array,
    count: int,
    seen: Array,
) -> tuple[int, int]:
    """Compute the heaps from `first` up to `last`, but stop at a value that needs a new bit.

    Return the first heap left, and the new `count` of `rare` heaps.
    """
    clearing, shrinking, breaking = takes
    for heap in range(first, last):
        see_unbroken(values, seen, heap, clearing, shrinking)
        see_rare_breaks(values, seen, heap, breaking, rare[:count])
        value = least_unseen(seen, heap, 0)
        for small in range(1, heap // 2 + 1 if len(breaking) else 0, BLOCK):
            if common[value]:
                break
            see_block(values, seen, heap, breaking, small)
            value = least_unseen(seen, heap, value)
        if value == len(seen) - 1:
            return heap, count
        values[heap] = value
        if not common[value] and count < len(rare):
            rare[count] = heap
            count += 1
    return last, count


def best_mask(counts: NDArray[np.int64]) -> int:
    """Return the mask that leaves the fewest heaps rare, or 0 if even those are too many."""
    excess = counts  # becomes, for each mask, rare heaps less common ones: a Hadamard transform
    for bit in range(len(counts).bit_length() - 1):
        clear, set_ = excess.reshape(-1, 2, 1 << bit).swapaxes(0, 1)
        excess = np.stack([clear + set_, clear - set_], axis=1).ravel()
    return int(excess.argmin()) if excess.min() < -counts.sum() / 2 else 0


def count_rare(values: Values, known: int) -> int | None:
    """Count the known heaps that are rare under the best mask. Return None if no mask helps."""
    view = np.frombuffer(values, np.uint32)[:known]
    bound = 1 << int(view.max()).bit_length()
    counts = np.bincount(view, minlength=bound)
    if not (mask := best_mask(counts)):
        return None
    is_rare = np.bitwise_count(np.arange(bound) & mask) % 2 == 0
    return int(counts[is_rare].sum())


class RareValues:
    """Runs the kernel, and chooses the mask again as the sequence grows."""

    mask: int
    common: NDArray[np.bool_]  # by value
    rare: NDArray[np.int64]  # the heaps, in rising order

    def __init__(self, clearing: list[int], shrinking: list[int], breaking: list[int]) -> None:
        def within_reach(takes: list[int]) -> Array:
            return np.array([take for take in takes if take < FARTHEST], np.int64)

        self.takes = within_reach(clearing), within_reach(shrinking), within_reach(breaking)
        self.reached = self.review_at = 0

    def settle(self, values: Values, first: int, last: int) -> int:
        view = np.frombuffer(values, np.uint32)
        if first != self.reached or first >= self.review_at:
            self._choose_mask(view[:first])
        room = np.empty(last - first if self.mask else 0, np.int64)  # the mask 0 needs no list
        rare, seen = np.concatenate([self.rare, room]), np.zeros(len(self.common), np.int64)
        reached, count = settle_heaps(
            view, first, last, self.takes, self.common, rare, len(self.rare), seen
        )
        self.rare, self.reached = rare[:count], reached
        return reached

    def _choose_mask(self, known: NDArray[np.uint32]) -> None:
        bound = 1 << int(known.max()).bit_length()  # above every XOR of known values
        breaks = len(self.takes[-1]) > 0
        self.mask = best_mask(np.bincount(known, minlength=bound)) if breaks else 0
        self.common = np.bitwise_count(np.arange(bound + 1) & self.mask) % 2 == 1
        listed = known[1:] if self.mask else known[:0]
        self.rare = 1 + np.flatnonzero(~self.common[listed])
        self.review_at = len(known) * 3 // 2
