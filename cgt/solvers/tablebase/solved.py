"""A solved tier, and a store that keeps such tiers in memory."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Generic

import numpy as np

from cgt.model.packed_values import ENDING, ENDING_BITS, WON
from cgt.protocol import P
from cgt.solvers.packed_solution import counts_of
from cgt.solvers.tablebase.index import Index
from cgt.solvers.tablebase.tiers import Tier, Tiers
from cgt.solvers.tablebase.values import EMPTY, Codes, Entries, Palette, code_type

BLOCK = 1 << 16  # entries that are read together, and in a table compressed together


class SolvedTier:
    """The final values of a tier. Its palette has only those, in rising order."""

    @property
    def leads_to(self) -> list[Tier]:
        """The stored tiers of its options."""
        raise NotImplementedError

    @property
    def index(self) -> Index:
        raise NotImplementedError

    @property
    def histogram(self) -> dict[int, int]:
        """How many positions have each packed value, by code from 1."""
        raise NotImplementedError

    @cached_property
    def values(self) -> list[int]:
        """The packed values, by code from 1."""
        return list(self.histogram)

    def block(self, number: int) -> Codes:
        """Return the codes of one BLOCK of entries."""
        raise NotImplementedError

    def load(self) -> Entries:
        """Return all the entries, in memory."""
        raise NotImplementedError

    def blocks(self) -> Iterator[tuple[int, Codes]]:
        """Yield each block of codes, with its first index."""
        for first in range(0, self.index.size, BLOCK):
            yield first, self.block(first // BLOCK)

    def summary(self) -> dict[str, Any]:
        """Return its `counts` and its `longest`, as `Solution.tiers` has them."""
        by_ending = [0] * (ENDING + 1)
        for packed, count in self.histogram.items():
            by_ending[packed & ENDING] += count
        wins = [packed >> ENDING_BITS for packed in self.histogram if packed & ENDING == WON]
        return {"counts": dict(counts_of(by_ending)), "longest": max(wins, default=0)}


class HeldTier(SolvedTier):
    """A tier in memory."""

    def __init__(self, entries: Entries, leads_to: list[Tier]) -> None:
        """Take over some entries, and recode them, so that nothing shows how they were found."""
        self._index, self._leads_to, self._codes = entries.index, leads_to, entries.codes
        values = entries.palette.values
        counts = sum(np.bincount(codes, minlength=1 + len(values)) for _, codes in self.blocks())
        found = sorted(zip(values, np.asarray(counts)[1:].tolist(), strict=True))
        self._histogram = {packed: count for packed, count in found if count}
        numbers = {packed: code for code, packed in enumerate(self._histogram, 1)}
        new_codes = [EMPTY, *(numbers.get(packed, EMPTY) for packed in values)]
        by_old_code, recoded = np.array(new_codes, code_type(len(numbers))), self._codes
        if by_old_code.dtype != recoded.dtype:
            recoded = np.empty_like(recoded, by_old_code.dtype)
        for first, codes in self.blocks():
            recoded[first : first + BLOCK] = by_old_code.take(codes)
        self._codes = recoded

    @property
    def leads_to(self) -> list[Tier]:
        return self._leads_to

    @property
    def index(self) -> Index:
        return self._index

    @property
    def histogram(self) -> dict[int, int]:
        return self._histogram

    def block(self, number: int) -> Codes:
        return self._codes[number * BLOCK : (number + 1) * BLOCK]

    def load(self) -> Entries:
        return Entries(self.index, self._codes, Palette(self.values))


class TierStore(Generic[P]):
    """The solved tiers of one game. This one keeps them all in memory."""

    keeps_all_in_memory = True

    def __init__(self, tiers: Tiers[P]) -> None:
        self.tiers = tiers
        self.solved: dict[Tier, SolvedTier] = {}

    def damaged(self) -> list[P]:
        """List a position of each tier that was solved, and has been lost."""
        return []

    def require_room(self, entries: int) -> None:
        """Refuse to begin on so many more entries, if they cannot be kept."""

    def add(self, component: Mapping[Tier, HeldTier]) -> None:
        self.solved |= component

    def save(self) -> None:
        """Record what has been added."""

    def withdraw(self) -> None:
        """Take back all that has been added, as the rules have proved faulty."""

    def reached_from(self, roots: list[Tier]) -> list[Tier]:
        """List some solved tiers, and all that they lead to."""
        found = dict.fromkeys(roots)
        waiting = list(found)
        while waiting:
            for tier in self.solved[waiting.pop()].leads_to:
                if tier not in found:
                    found[tier] = None
                    waiting.append(tier)
        return list(found)
