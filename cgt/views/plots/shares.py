"""How many positions of a space have some coordinates given, without listing them."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from cgt.spaces import Box, Partitions, Space


def can_count(space: Space[Any] | None) -> bool:
    return type(space) in (Box, Partitions)


def count_with(space: Space[Any] | None, given: Mapping[int, int]) -> int:
    """`given` has values by coordinate, counted from 1, and some position must have them all."""
    if isinstance(space, Box):
        return math.prod(top + 1 for n, top in enumerate(space.tops, 1) if n not in given)
    assert isinstance(space, Partitions)
    rows = sorted((n, length) for n, length in given.items() if n <= space.rows)
    # Between two rows that are given, the others descend from one length to the other.
    return math.prod(
        math.comb(longer - shorter + below - above - 1, below - above - 1)
        for (above, longer), (below, shorter) in pairwise(
            [(0, space.width), *rows, (space.rows + 1, 0)]
        )
    )
