"""Prove that the sequence of a game with finitely many digits repeats for ever.

Let no move take more than t counters or leave more than r heaps, and let s be at least 1.
G(n + p) = G(n) for all n >= s if it holds for

    s <= n < r s + (r - 1) p + t

since from there on the largest heap that a move leaves is within the periodic part. With r = 2 this
is the theorem of Guy and Smith.

G may be the Grundy value, or the element of a misère quotient (Plambeck and Siegel). A heap whose
options have the same elements as those of an earlier heap passes every test of the quotient with
that heap's element, so the quotient grows no more.

With N values known, the best s asks that the last N - (N - t) / r of them also occur p heaps
earlier, clear of heap 0. Every period of the sequence starts at the same heap, and is a multiple of
the least; so the nearest such occurrence gives the least.
"""

from array import array
from typing import NamedTuple, TypeAlias

Values: TypeAlias = "array[int]"  # unsigned, of 32 bits


class Period(NamedTuple):
    """G(n + length) = G(n) for every n from `start` on."""

    length: int
    start: int

    def first_like(self, heap: int) -> int:
        return min(heap, self.start + (heap - self.start) % self.length)


def proven_period(values: Values, known: int, most_taken: int, most_left: int) -> Period | None:
    """Return the least period, if the known values prove one."""
    window = max(known - (known - most_taken) // max(most_left, 1), 1)
    length = nearest_repeat(values, known, window)
    if length is None:
        return None
    return Period(length, first_to_repeat(values, known - length - window, length))


def nearest_repeat(values: Values, known: int, window: int) -> int | None:
    """Return the least shift at which the last `window` values occur again, from heap 1 on."""
    if window >= known - 1:
        return None
    # Backwards, since `find` takes linear time and `rfind` may not.
    backwards, size = values[known - 1 : 0 : -1].tobytes(), values.itemsize
    ending = memoryview(backwards)[: window * size]
    found = backwards.find(ending, size)
    while found > 0 and found % size:  # it straddles two values
        found = backwards.find(ending, found + 1)
    return found // size if found > 0 else None


def first_to_repeat(values: Values, start: int, length: int) -> int:
    """Return the least heap from which the values repeat, given that they do from `start`."""
    low = 0
    while low < start:
        middle = (low + start) // 2
        if values[middle:start] == values[middle + length : start + length]:
            start = middle
        else:
            low = middle + 1
    return start
