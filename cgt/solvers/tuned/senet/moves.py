"""The rules of Senet, as the tables that the kernel reads."""

from collections.abc import Callable
from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgt.solvers.tuned.senet.layout import TRACK, Group, Pair

Array = NDArray[np.integer]
HALF = TRACK // 2
THROWS = (1, 2, 3, 4)


class Track(NamedTuple):
    """The blocks with some number of pieces on the track."""

    squares: Array  # of each block
    low: Array  # a block's number is the sum of an entry for each half of its squares
    high: Array


class Side(NamedTuple):
    """The moves of one group. A *link* is a colouring, and what a move makes it for the reply."""

    steps: Array  # [i, j]: the links for the i-th piece moving to an empty square, to be the j-th
    swaps: Array  # [i, j]: the links for the i-th piece capturing the j-th
    entered: tuple[Array, ...]  # by throw: the stored values after a move into the haven, if any
    borne: tuple[Array, ...]  # likewise, after a move off the board


def masks(width: int, count: int) -> Array:
    """Return all the masks of that width with so many bits set, ascending."""
    found = np.zeros(1, np.int32)
    for held in range(count):
        found = np.concatenate([found[: comb(top, held)] | 1 << top for top in range(held, width)])
    return found


@lru_cache(maxsize=1)
def track(count: int) -> Track:
    squares, low = masks(TRACK, count), np.zeros(1 << HALF, np.int64)
    for held in range(count + 1):
        low[masks(HALF, held)] = np.arange(comb(HALF, held))
    return Track(
        squares, low, np.searchsorted(squares, np.arange(1 << HALF, dtype=np.int32) << HALF)
    )


def sides(pair: Pair, read: Callable[[Group], Array]) -> tuple[Side, Side]:
    """Return the moves of a group and of its mirror. `read` gives a finished group's values."""

    def stored(group: Group | None) -> Array:
        if group is None:
            return np.zeros((0, 0), np.uint16)
        won = not group.pieces[0]
        return np.zeros(group.shape, np.uint16) if won else read(group.mirror)

    found = [
        Side(
            *_links(group.mine, group.theirs),
            tuple(stored(entering(group, throw)) for throw in THROWS),
            tuple(stored(bearing_off(group, throw)) for throw in THROWS),
        )
        for group in pair
    ]
    return found[0], found[-1]


def entering(group: Group, throw: int) -> Group | None:
    """Return the group after a move from square 26 into the haven, before the turn passes."""
    square = (1 << throw) >> 2  # a throw of 2 reaches square 28, which is bit 0
    if not square or not group.mine or square & (group.my_haven | group.their_haven):
        return None
    return group._replace(mine=group.mine - 1, my_haven=group.my_haven | square)


def bearing_off(group: Group, throw: int) -> Group | None:
    """Return the group after a move off the board, before the turn passes."""
    square = 8 >> throw  # a throw of 1 leaves square 30, which is bit 2
    return group._replace(my_haven=group.my_haven ^ square) if group.my_haven & square else None


@lru_cache
def _links(mine: int, theirs: int) -> tuple[Array, Array]:
    count = mine + theirs
    colourings = masks(count, mine)
    owns = colourings[:, None] >> np.arange(count) & 1

    def links(able: NDArray[np.bool_], order: list[int]) -> Array:
        after = owns[able][:, order] @ (1 << np.arange(count))
        # Exchanging the colours reverses the order of the colourings.
        mirrored = len(colourings) - 1 - np.searchsorted(colourings, after)
        return np.stack([np.flatnonzero(able), mirrored], axis=1)

    steps = np.zeros((count, count, comb(count - 1, theirs) if mine else 0, 2), np.uint8)
    swaps = np.zeros(
        (count, count, comb(count - 2, mine - 1) if mine and theirs else 0, 2), np.uint8
    )
    for i, j in np.ndindex(count, count):
        order = list(range(count))
        order.insert(j, order.pop(i))
        steps[i, j] = links(owns[:, i] == 1, order)
        if i < j:
            order = list(range(count))
            order[i], order[j] = j, i
            swaps[i, j] = links(owns[:, i] > owns[:, j], order)
    return steps, swaps
