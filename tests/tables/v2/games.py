"""The games of the tables beside this file. Those tables hold its hash, so never change it."""

from dataclasses import dataclass
from enum import Enum, Flag
from typing import NamedTuple

import cgt


class Colour(Enum):
    RED = 1
    BLUE = 2


class Side(Flag):
    NORTH = 1
    EAST = 2


class Point(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class State:
    left: int
    point: Point
    colour: Colour | None
    sides: Side
    share: float
    word: str
    data: bytes
    near: frozenset
    far: frozenset
    either: int | tuple | None
    rising: tuple
    falling: tuple
    wide: int


def state(left, taken):
    return State(
        left,
        Point(left - 3, taken),
        (None, Colour.RED, Colour.BLUE)[taken],
        Side(left % 4),
        (0.5, 1.5, 2)[taken],
        "xo."[taken:] * (left % 3),
        bytes([left, 255][:taken]),
        frozenset("abcdefgh"[taken:left]),
        frozenset([1000 * left, taken]),
        (None, left, (left, True))[taken],
        tuple(range(taken, 2 * left)),
        tuple(range(2 * left, taken, -1)),
        (taken - 1) << 10 * left,
    )


class Everything(cgt.Game):
    def start(self):
        return state(8, 0)

    def options(self, position):
        return [state(position.left - taken, taken) for taken in (1, 2) if taken <= position.left]


class Pairs(cgt.Game):
    """Cross out two neighbours."""

    def start(self):
        return "......."

    def options(self, row):
        for at in range(len(row) - 1):
            if row[at : at + 2] == "..":
                yield row[:at] + "xx" + row[at + 2 :]


class Flat(cgt.Game):
    def start(self):
        return (3, 4)

    def options(self, heaps):
        a, b = heaps
        return [(less, b) for less in range(a)] + [(a, less) for less in range(b)]
