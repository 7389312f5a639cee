"""A long solve as a series of shards, each a pure function of the shards that it reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Words: TypeAlias = NDArray[np.uint64]
Read: TypeAlias = Callable[[int], Words]
Advance: TypeAlias = Callable[[int], None]


class Shard(NamedTuple):
    """What is known of a shard before it is solved."""

    positions: int
    words: int
    reads: Sequence[int]


class Sweep(Protocol):
    """How to solve each shard of a table. Threads call `solve` side by side."""

    @property
    def shards(self) -> Sequence[Shard]:
        """Each reads only shards that come before it."""

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        """The words of one shard.

        `read(i)` gives the words of shard i, which may be read-only. `advance(n)` reports n more
        positions done and raises if the solve must stop, so call it several times a second.
        """
