"""Prove a partizan game with parts in two ways, dovetailed: by sums, and whole.

Either can be the quicker by any factor, and both give the same answer. Each one's rounds double in
length, in counted work, so the two together take a small multiple of the quicker one's time.
"""

from dataclasses import replace
from itertools import islice
from typing import Any

from cgt.errors import CycleError, OutOfMemory, ValueTooLarge
from cgt.games.derived import Alternating, Pair
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.theories import CanonicalForms
from cgt.runtime.progress import Meter
from cgt.solvers.proof.alphabeta import RECORDS
from cgt.solvers.proof.lookahead import MOST_REPLIES, WIDE, count_options
from cgt.solvers.proof.prover import LEAST_BYTES, Prover
from cgt.solvers.proof.sums import SumSearch

SHARE_OF_MEMORY = 0.25  # for the sums
FIRST_ROUND = 20_000  # units of work
FIRST_NODES_COMPILED = 10_000
# The options of the whole game that are looked at for each unit of work on sums. That takes less
# time than the unit in Python, about as long compiled, and far longer if the game seldom splits.
OPTIONS_IN_PYTHON, OPTIONS_COMPILED, OPTIONS_IF_SELDOM_SPLIT = 0.005, 20.0, 1000.0


class ProofBySums:
    """The search by sums for one job, which outlives any prover of the whole game."""

    def __init__(self, job: Job[Any]) -> None:
        """Take a job that `has_sums`."""
        assert isinstance(job.game, Alternating)
        original = replace(job, game=job.game.original, position=job.position[0])
        self.rules, limits = original.rules, job.limits
        self.memory = int(SHARE_OF_MEMORY * limits.allowance())
        self._search: SumSearch[Any] | None = SumSearch(original, max(self.memory, LEAST_BYTES))
        self.outcomes: dict[Pair, int] = {}  # of the positions that it has settled
        self.splits_early = splits_early(job)

    def largest_part(self, key: Pair) -> int:
        """Count the options of a position's largest part."""
        parts = self.rules.parts(key[0])
        return max((count_options(self.rules, part, MOST_REPLIES) for part in parts), default=0)

    @property
    def has_given_up(self) -> bool:
        return self._search is None

    def advance(self, key: Pair, work: int) -> bool:
        """Search for so much work, and return whether the position is in `outcomes`."""
        assert self._search is not None
        try:
            is_won = self._search.wins(*key, work)
        except (CycleError, OutOfMemory, ValueTooLarge):
            self._search = None
            return False
        if is_won is not None:
            self.outcomes[key] = 1 if is_won else -1
        return is_won is not None


def has_sums(job: Job[Any]) -> bool:
    """Return whether a job asks who wins a partizan game whose parts have values."""
    if not isinstance(job.game, Alternating) or job.remoteness:
        return False
    rules = rules_of(job.game.original)
    return rules.has_parts and CanonicalForms(rules).refusal() is None


def splits_early(job: Job[Any]) -> bool:
    """Return whether a move can leave two parts, as on a strip. On a wide board they come late."""
    assert isinstance(job.game, Alternating)
    rules, position = rules_of(job.game.original), job.position[0]
    for each in (position, *islice(rules.options(position), WIDE)):
        if sum(not rules.is_over(part) for part in rules.parts(each)) > 1:
            return True
    return False


class Dovetailing(Prover[Pair]):
    """A prover that alternates the search by sums with a prover of the whole game."""

    def __init__(self, whole: Prover[Pair], sums: ProofBySums) -> None:
        super().__init__(whole.job, whole.method)
        self._whole, self._sums = whole, sums
        self.compiled, self.infinite = whole.compiled, whole.infinite
        if not whole.compiled:
            self._options_each = OPTIONS_IN_PYTHON
        else:
            self._options_each = OPTIONS_COMPILED if sums.splits_early else OPTIONS_IF_SELDOM_SPLIT

    def bounds(self, key: Pair) -> tuple[int, int]:
        outcome = self._sums.outcomes.get(key)
        return self._whole.bounds(key) if outcome is None else (outcome, outcome)

    def open_moves(self) -> int | None:
        return self._whole.open_moves()

    def rank(self, key: Pair) -> int:
        is_hinted = self.job.rules.has_estimate
        return self._sums.largest_part(key) if self._sums.splits_early and not is_hinted else 0

    def search(self, key: Pair, goal: int, meter: Meter, most: float) -> tuple[int, int] | None:
        """Give a round to whichever has had less than its share."""
        sums = self._sums
        whole = self._whole
        before = self._work_of_whole()
        nodes = FIRST_NODES_COMPILED if whole.compiled else 1
        spent = 0 if sums.splits_early else FIRST_ROUND  # on sums
        while not sums.has_given_up:
            if spent <= self._work_of_whole() - before:
                work = FIRST_ROUND + spent
                if sums.advance(key, work):
                    return self.bounds(key)
                spent += work
            elif found := whole.search(key, goal, meter, nodes):
                return found
            else:
                nodes *= 2
        return whole.search(key, goal, meter, most)

    def _work_of_whole(self) -> float:
        """Return the work so far on the whole game, in the units of that on sums."""
        whole = self._whole
        options = whole.nodes_expanded + whole.records_written / RECORDS
        if options and not self.job.rules.has_estimate:  # then many have their replies counted
            options *= 1 + options / whole.nodes_expanded / 4
        return options / self._options_each
