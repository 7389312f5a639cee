"""The period that the end of a sequence seems to have. Nothing is proven by it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

LEAST_REPEATED = 4  # entries that must agree with those a period before
LEAST_SHARE = 0.25  # of the sequence, that must be periodic


class Period(NamedTuple):
    start: int  # the index of the first entry that keeps to it
    length: int
    step: int  # by which the entries grow in each period
    repeated: int  # how many entries bear it out


def apparent_period(values: Sequence[Any]) -> Period | None:
    """The one that explains the most entries, if it has been seen at least twice over."""
    found = [_repeating(values)]
    is_numeric = all(type(value) is int for value in values)
    if is_numeric and (period := _repeating([b - a for a, b in pairwise(values)])):
        step = values[-1] - values[-1 - period.length]
        found.append(period._replace(step=step) if step else None)
    return max(filter(None, found), key=lambda period: period.repeated, default=None)


def _repeating(values: Sequence[Any]) -> Period | None:
    best = None
    for size, repeated in enumerate(_borders(values[::-1]), start=1):
        length = size - repeated
        is_enough = repeated >= max(length, LEAST_REPEATED) and size >= LEAST_SHARE * len(values)
        if is_enough and (best is None or repeated > best.repeated):
            best = Period(len(values) - size, length, 0, repeated)
    return best


def _borders(values: Sequence[Any]) -> list[int]:
    """For each prefix, the length of the longest shorter one that also ends it, as in KMP."""
    borders = [0] * len(values)
    for end in range(1, len(values)):
        border = borders[end - 1]
        while border and values[end] != values[border]:
            border = borders[border - 1]
        borders[end] = border + (values[end] == values[border])
    return borders
