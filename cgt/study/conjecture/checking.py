"""Test a claim on every position of a solved game, and find its smallest counterexample."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Generic, NamedTuple, TypeAlias

from cgt.errors import InputError, LimitError
from cgt.model.coordinates import coordinates, has_coordinates
from cgt.model.counted import UP_TO_SYMMETRY
from cgt.model.job import Job
from cgt.model.walk import all_reached, breadth_first
from cgt.protocol import Outcome, P
from cgt.protocol.notation import is_flat
from cgt.runtime.progress import Meter
from cgt.solving import census
from cgt.solving.bulk.listing import Played, listing_of
from cgt.solving.cache import solved
from cgt.study.conjecture.claims import Claim, Judgement

MOST_WITH_TWINS = 200_000  # positions that are looked up one by one
MOST_KEPT = 10_000  # counterexamples, where their sizes take a walk each
MOST_WALKED = 300_000  # positions, in all those walks

Size: TypeAlias = tuple[float, ...]  # the lesser belongs to the smaller position


class Finding(NamedTuple, Generic[P]):
    """The result of testing a claim."""

    counted: str  # as in the totals of a solve
    positions: int
    checked: int  # positions of which something is claimed
    refuting: int  # counterexamples
    compiled: bool  # whether the game was solved compiled; the claim itself runs in Python
    counterexample: tuple[P, Judgement] | None  # the smallest; None if the claim holds
    is_smallest: bool  # False if it is only the smallest of those that were compared


class ClaimCheck(Generic[P]):
    """One test of a claim: counts its counterexamples, and finds the smallest."""

    def __init__(self, claim: Claim[P]) -> None:
        self._claim, self._solution, self._job = claim, claim.solution, claim.solution.job
        self._checked = self._refuting = 0
        self._smallest = Smallest(self._job)

    def run(self) -> Finding[P]:
        """Test the claim. It is said to hold only once it has been tested on every twin."""
        with self._solution.on_demand.lock, self._job.limits.clock():
            finding = self._test()
            if finding.counted == UP_TO_SYMMETRY and not finding.refuting:
                return self._test_with_twins_apart()
        if not finding.checked:
            name = self._claim.name
            raise InputError(f"{name}() returns None at every position, so nothing is tested.")
        return finding

    def _test(self) -> Finding[P]:
        counted, total = self._job.counted, census.totals(self._solution)["positions"]
        groups: Iterable[tuple[Iterable[P], Outcome | None]]
        if with_twins := self._with_all_twins(total):
            counted, total = "reachable", len(with_twins)
            groups = [(with_twins, None)]
        else:
            groups = self._grouped_by_outcome()
        with self._job.limits.meter(total) as meter:
            for positions, outcome in groups:
                self._judge_each(meter.each(positions), outcome)
        counterexample = self._smallest_counterexample() if self._refuting else None
        return Finding(
            counted=counted,
            positions=total,
            checked=self._checked,
            refuting=self._refuting,
            compiled=self._solution.compiled,
            counterexample=counterexample,
            is_smallest=self._smallest.is_certain and counted != UP_TO_SYMMETRY,
        )

    def _test_with_twins_apart(self) -> Finding[P]:
        """Solve the game anew, as that is quicker than looking up the twin of each position."""
        job = replace(self._job.with_twins_apart(), all=True, table=None, cluster=None)
        try:
            return ClaimCheck(Claim(self._claim.function, solved(job))).run()
        except LimitError as error:
            error.args = (
                f"One twin of each position gives no counterexample, but the other twins could "
                f"not be tested. {error}",
            )
            raise

    def _with_all_twins(self, total: int) -> list[P]:
        """List all that play reaches, if twins were merged and the game is small; else nothing."""
        if self._job.spaced or not self._job.merges_twins or total > MOST_WITH_TWINS:
            return []
        return all_reached(self._job, self._job.starts, MOST_WITH_TWINS) or []

    def _grouped_by_outcome(self) -> Iterator[tuple[Iterable[P], Outcome | None]]:
        """Yield the positions of each outcome, which spares a look-up for each position.

        If the solution cannot list them so, they come as one group, whose outcome is None.
        """
        solution = self._solution
        listing = listing_of(solution, only_played=True)  # as a claim may hold only in play
        if self._claim.is_partizan or isinstance(listing, Played):
            yield listing.positions(), None
            return
        counts = census.totals(solution)["counts"]
        for outcome in Outcome:
            if counts[str(outcome)]:
                yield listing.positions(outcome), outcome

    def _judge_each(self, positions: Iterable[P], outcome: Outcome | None) -> None:
        """Judge the claim on some positions, all of which have `outcome` unless that is None."""
        claim, function = self._claim, self._claim.function
        is_loss = None if outcome is None else outcome is Outcome.LOSS
        for position in positions:
            try:
                said = function(position)
            except Exception as error:
                raise claim.blame(error, position) from error
            if said is None:
                continue
            self._checked += 1
            if said is is_loss or said is outcome:  # the usual ways to be right
                continue
            is_wrong_bool = is_loss is not None and isinstance(said, bool)
            if is_wrong_bool or not claim.compare(position, said, outcome).agrees:
                self._refuting += 1
                self._smallest.add(position)

    def _smallest_counterexample(self) -> tuple[P, Judgement]:
        position = self._smallest.choose(self._is_refuting)
        judgement = self._claim.judge(position)
        if judgement is None or judgement.agrees:
            raise InputError(
                f"{self._claim.name}() differs from one call to the next at position "
                f"{self._job.rules.show(position)}. It must depend on the position alone."
            )
        return position, judgement

    def _is_refuting(self, position: P) -> bool:
        judgement = self._claim.judge(position)
        return judgement is not None and not judgement.agrees


class Smallest(Generic[P]):
    """Takes counterexamples one by one, and keeps those that may be the smallest.

    If positions are numbers, that is the one with the least sum. Otherwise it is the one of least
    rank in a space or, without one, the one from which the fewest positions can be reached.
    """

    def __init__(self, job: Job[P]) -> None:
        self.is_certain = True  # until some counterexample is left out of the comparison
        self._job = job
        self._kept: list[P] = []
        self._least_size: Size | None = None
        self._size: Callable[[P], Size] | None = None  # None if a size takes a walk
        if has_coordinates(job):
            self._size = _size_by_sum
        elif (space := job.space) is not None:
            self._size = lambda position: (space.rank(position),)

    @property
    def _is_full(self) -> bool:
        return len(self._kept) >= MOST_KEPT

    def add(self, position: P) -> None:
        if self._size is None:
            if not self._is_full:
                self._kept.append(position)
            return
        size = self._size(position)
        if self._least_size is None or size < self._least_size:
            self._kept, self._least_size = [position], size

    def choose(self, is_counterexample: Callable[[P], bool]) -> P:
        """Return the smallest. At least one must have been added."""
        if len(self._kept) == 1:
            return self._kept[0]
        self.is_certain = not self._is_full
        position, reached = self._reaching_fewest(self._kept)
        if self._is_full and (below := list(filter(is_counterexample, reached))):
            position, _ = self._reaching_fewest(below)  # one of these may have been dropped
        return position

    def _reaching_fewest(self, positions: Sequence[P]) -> tuple[P, list[P]]:
        """Return the position that reaches the fewest others, and all that it reaches.

        The walks are bounded, and the bound doubles until one of them ends within it. If all reach
        very many, this returns the first position and an empty list.
        """
        rules = self._job.rules
        bound, walked = 1, 0
        while walked <= MOST_WALKED:
            finished = []
            for position in positions:
                walk = breadth_first([position], rules.options, Meter(self._job.limits))
                reached = list(islice(walk, bound + 1))
                if len(reached) <= bound:
                    finished.append(reached)
                walked += len(reached)
                if walked > MOST_WALKED:
                    self.is_certain = False
                    break
            if finished:
                fewest = min(finished, key=lambda each: (len(each), rules.format(each[0])))
                return fewest[0], fewest
            bound *= 2
        return positions[0], []


def _size_by_sum(position: object) -> Size:
    """Order by sum, then by length, then entry by entry. What is not all ints comes last."""
    entries = coordinates(position)
    if not is_flat(entries):
        return (math.inf,)
    return (sum(map(abs, entries)), len(entries), *entries)
