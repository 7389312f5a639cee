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
from cgt.solvers.tablebase.values import Codes, Entries, Palette, code_type

RUN = 1 << 16  # entries that are read together; in a table, they are a block


class SolvedTier:
    """The final values of a tier. Its palette has only those, in rising order."""

    leads_to: list[Tier]  # the stored tiers of its options
    index: Index
    histogram: dict[int, int]  # how many positions have each packed value, by code from 1

    @cached_property
    def values(self) -> list[int]:
        """The packed values, by code from 1."""
        return list(self.histogram)

    def run(self, number: int) -> Codes:
        """Return the codes of one RUN of entries."""
        raise NotImplementedError

    def load(self) -> Entries:
        """Return all the entries, in memory."""
        raise NotImplementedError

    def runs(self) -> Iterator[tuple[int, Codes]]:
        """Yield each run of codes, with its first index."""
        for first in range(0, self.index.size, RUN):
            yield first, self.run(first // RUN)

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
        self.index, self.leads_to, self._codes = entries.index, leads_to, entries.codes
        values = entries.palette.values
        counts = sum(np.bincount(codes, minlength=1 + len(values)) for _, codes in self.runs())
        found = sorted(zip(values, np.asarray(counts)[1:].tolist(), strict=True))
        self.histogram = {packed: count for packed, count in found if count}
        numbers = {packed: code for code, packed in enumerate(self.histogram, 1)}
        new = np.array([0, *(numbers.get(packed, 0) for packed in values)], code_type(len(numbers)))
        recoded = (
            self._codes if new.dtype == self._codes.dtype else np.empty_like(self._codes, new.dtype)
        )
        for first, codes in self.runs():
            recoded[first : first + RUN] = new.take(codes)
        self._codes = recoded

    def run(self, number: int) -> Codes:
        return self._codes[number * RUN : (number + 1) * RUN]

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
