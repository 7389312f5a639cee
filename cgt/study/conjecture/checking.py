"""Test a claim on every position of a solved game."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Generic, NamedTuple

from cgt.errors import InputError, LimitError
from cgt.model.walk import all_reached
from cgt.protocol import Outcome, P
from cgt.solving import census
from cgt.solving.cache import solved
from cgt.study.conjecture.claims import Claim, Judgement
from cgt.study.conjecture.smallest import Smallest

UP_TO_SYMMETRY = "up-to-symmetry"  # as positions are counted
MOST_WITH_TWINS = 200_000  # positions that are looked up one by one


class Finding(NamedTuple, Generic[P]):
    """The result of testing a claim."""

    counted: str  # as in the totals of a solve
    positions: int
    checked: int  # positions of which something is claimed
    refuting: int  # counterexamples
    compiled: bool  # whether the game was solved compiled; the claim itself runs in Python
    counterexample: tuple[P, Judgement] | None  # the smallest; None if the claim holds
    is_smallest: bool  # False if it is only the smallest of those that were compared

    @property
    def smallest(self) -> P | None:
        return self.counterexample[0] if self.counterexample else None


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
        if self._claim.is_partizan or census.listed_solution(solution) is None:
            yield census.positions(solution), None
            return
        counts = census.totals(solution)["counts"]
        for outcome in Outcome:
            if counts[str(outcome)]:
                yield census.positions(solution, outcome), outcome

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
