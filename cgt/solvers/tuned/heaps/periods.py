"""Prove that the sequence of an octal or subtraction game repeats for ever.

Let no move take more than t counters, and let s be at least 1. G(n + p) = G(n) for all n >= s if
it holds for

    s <= n < s + t           where no move breaks a heap, as t values then fix the next;
    s <= n < 2s + p + t      otherwise (Guy and Smith).

With N values known, the best s asks that the last t of them, or the last (N + t) / 2, also occur
p heaps earlier, clear of heap 0. Every period of the sequence starts at the same heap, and is a
multiple of the least; so the nearest such occurrence gives the least.
"""

from cgt.solvers.tuned.heaps.method import Period, Values


def proven_period(values: Values, known: int, most_taken: int, breaks: bool) -> Period | None:
    window = (known + most_taken + 1) // 2 if breaks else max(most_taken, 1)
    length = nearest_repeat(values, known, window)
    if length is None:
        return None
    return Period(length, first_to_repeat(values, known - length - window, length))


def nearest_repeat(values: Values, known: int, window: int) -> int | None:
    """The least shift at which the last `window` values occur again, from heap 1 on."""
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
    """The least heap from which the values repeat, given that they do from `start`."""
    low = 0
    while low < start:
        middle = (low + start) // 2
        if values[middle:start] == values[middle + length : start + length]:
            start = middle
        else:
            low = middle + 1
    return start
