"""The period that the end of a sequence seems to have. Nothing is proven by it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

LEAST_REPEATED = 4  # entries that must agree with those a period before
LEAST_SHARE = 0.25  # of the sequence, that must be periodic


class Period(NamedTuple):
    start: int  # the index of the first entry that keeps to it
    length: int
    step: int  # by which the entries grow in each period
    repeated: int  # how many entries bear it out


def apparent_period(values: Sequence[object]) -> Period | None:
    """Return the period that explains the most entries, if it is seen at least twice over.

    >>> apparent_period([9, 0, 1, 0, 1, 0, 1, 0])
    Period(start=1, length=2, step=0, repeated=5)
    """
    found = [_repeating(values)]
    numbers = [value for value in values if type(value) is int]
    differences = [b - a for a, b in pairwise(numbers)]
    if len(numbers) == len(values) and (period := _repeating(differences)):
        step = numbers[-1] - numbers[-1 - period.length]
        found.append(period._replace(step=step) if step else None)
    return max(filter(None, found), key=lambda period: period.repeated, default=None)


def _repeating(values: Sequence[object]) -> Period | None:
    best = None
    for size, repeated in enumerate(_borders(values[::-1]), start=1):
        length = size - repeated
        is_enough = repeated >= max(length, LEAST_REPEATED) and size >= LEAST_SHARE * len(values)
        if is_enough and (best is None or repeated > best.repeated):
            best = Period(len(values) - size, length, 0, repeated)
    return best


def _borders(values: Sequence[object]) -> list[int]:
    """Return KMP's failure function: for each prefix, the longest shorter one that also ends it."""
    borders = [0] * len(values)
    for end in range(1, len(values)):
        border = borders[end - 1]
        while border and values[end] != values[border]:
            border = borders[border - 1]
        borders[end] = border + (values[end] == values[border])
    return borders
