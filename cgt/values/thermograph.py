"""Thermographs, temperatures and means."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from typing import TypeAlias

from cgt.values import dyadic
from cgt.values.forms import Form
from cgt.values.memo import remember

Point: TypeAlias = tuple[Fraction, Fraction]  # a value, and a temperature
Wall: TypeAlias = tuple[Point, ...]

GROUND = Fraction(0)


@dataclass(frozen=True)
class Thermograph:
    """The two stops of a value as it is cooled, from temperature 0 up to where they meet.

    >>> walls = cgt.values.parse("{3|1}").thermograph
    >>> [(int(value), int(temperature)) for value, temperature in walls.left]
    [(3, 0), (2, 1)]

    Attributes:
        left: The corners of the left wall, from the bottom, each as `(value, temperature)`.
        right: Those of the right wall.
    """

    left: Wall
    right: Wall


_THERMOGRAPHS: dict[Form, Thermograph] = {}


def thermograph(g: Form) -> Thermograph:
    if g.left_stop == g.right_stop:
        foot = ((dyadic.to_fraction(g.left_stop), GROUND),)
        return Thermograph(foot, foot)
    if known := _THERMOGRAPHS.get(g):
        return known
    lefts = [thermograph(option).right for option in g.left]
    rights = [thermograph(option).left for option in g.right]
    means, temperatures = zip(*(wall[-1] for wall in lefts + rights), strict=True)
    top = max(temperatures) + max(means) - min(means) + 1  # the scaffolds meet below this
    left = reduce(partial(_envelope, max), [_taxed(wall, -1, top) for wall in lefts])
    right = reduce(partial(_envelope, min), [_taxed(wall, 1, top) for wall in rights])
    meeting = next(t for t in _events(left, right) if _at(left, t) == _at(right, t))
    return remember(_THERMOGRAPHS, g, Thermograph(_up_to(left, meeting), _up_to(right, meeting)))


def mean(g: Form) -> Fraction:
    return thermograph(g).left[-1][0]


def temperature(g: Form) -> Fraction:
    if g.is_number:
        return Fraction(-1, mean(g).denominator)
    return thermograph(g).left[-1][1]


def _at(wall: Wall, t: Fraction) -> Fraction:
    """Return a wall's value at a temperature."""
    for (x0, t0), (x1, t1) in pairwise(wall):
        if t <= t1:
            return x0 + (x1 - x0) * (t - t0) / (t1 - t0)
    return wall[-1][0]


def _taxed(wall: Wall, sign: int, top: Fraction) -> Wall:
    """Tilt an option's wall by the tax on a move, and extend it up to `top`."""
    return tuple((x + sign * t, t) for x, t in (*wall, (wall[-1][0], top)))


def _events(a: Wall, b: Wall) -> list[Fraction]:
    """Return the temperatures at which either wall bends, or the two cross."""
    gaps = [(t, _at(a, t) - _at(b, t)) for t in sorted({t for _, t in a + b})]
    crossings = [
        t0 + (t1 - t0) * gap0 / (gap0 - gap1)
        for (t0, gap0), (t1, gap1) in pairwise(gaps)
        if gap0 * gap1 < 0
    ]
    return sorted([t for t, _ in gaps] + crossings)


def _envelope(pick: Callable[[Fraction, Fraction], Fraction], a: Wall, b: Wall) -> Wall:
    return _corners([(pick(_at(a, t), _at(b, t)), t) for t in _events(a, b)])


def _up_to(wall: Wall, top: Fraction) -> Wall:
    return _corners([*((x, t) for x, t in wall if t < top), (_at(wall, top), top)])


def _corners(points: list[Point]) -> Wall:
    """Drop the points that lie on a straight line between their neighbours."""
    slopes = [(x1 - x0) / (t1 - t0) for (x0, t0), (x1, t1) in pairwise(points)]
    sides = pairwise([None, *slopes, None])
    return tuple(
        point for point, (below, above) in zip(points, sides, strict=True) if below != above
    )
