"""A long solve as a series of shards, each a pure function of the shards that it reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.tables.tasks import Advance

Words: TypeAlias = NDArray[np.uint64]
Read: TypeAlias = Callable[[int], Words]
Tally: TypeAlias = Callable[[Words], tuple[int, int]]  # the losses and draws of a shard


class Shard(NamedTuple):
    """What is known of a shard before it is solved."""

    positions: int
    words: int
    reads: Sequence[int]


class Sweep(Protocol):
    """How to solve each shard of a table. Threads call `solve` side by side."""

    @property
    def shards(self) -> Sequence[Shard]:
        """The shards in order. Each reads only shards that come before it."""

    @property
    def compiled(self) -> bool:
        """Whether it runs, or has run, compiled."""

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        """Return the words of one shard.

        `read(i)` gives the words of shard i, which may be read-only.
        """


class WordReader(Protocol):
    """Gives the words of a shard one at a time, as Python's ints."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> int: ...


class Store(Protocol):
    """Where the solved shards are."""

    def read(self, index: int) -> Words:
        """Return a whole shard."""

    def probe(self, index: int) -> WordReader:
        """Return a shard of which only a few words will be read."""


class HeldShards:
    """A store of shards in memory."""

    def __init__(self) -> None:
        self._shards: dict[int, Words] = {}

    def write(self, index: int, words: Words) -> None:
        self._shards[index] = words

    def read(self, index: int) -> Words:
        return self._shards[index]

    def probe(self, index: int) -> WordReader:
        return self._shards[index].data
