"""Hold a claim against every position of a solved game."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import TYPE_CHECKING, Generic, NamedTuple

from cgt.compiler.source import NotCompiled
from cgt.errors import InputError, LimitError
from cgt.model.walk import all_reached
from cgt.protocol import Outcome, P
from cgt.solving import census
from cgt.solving.cache import solved
from cgt.study.conjecture.claims import Claim, Judgement
from cgt.study.conjecture.smallest import MOST_KEPT, Smallest

if TYPE_CHECKING:
    from cgt.study.conjecture.compiled import Run, Tally

ONE_TWIN_EACH = "up-to-symmetry"  # as positions are counted
MOST_WITH_TWINS = 200_000  # positions that are looked up one by one
MANY = 50_000  # positions, for which compiling a claim pays


class Finding(NamedTuple, Generic[P]):
    counted: str  # as in the totals of a solve
    positions: int
    checked: int  # of which something is claimed
    refuting: int
    compiled: bool
    smallest: P | None
    is_smallest: bool  # False if it is only the smallest of those that were compared
    judgement: Judgement | None  # of the smallest counterexample; None if the claim holds


class ClaimCheck(Generic[P]):
    def __init__(self, claim: Claim[P]) -> None:
        self._claim, self._solution, self._job = claim, claim.solution, claim.solution.job
        self._begin()

    def _begin(self) -> None:
        self._checked = self._refuting = 0
        self._smallest = Smallest(self._job)

    def run(self) -> Finding[P]:
        """A claim is said to hold only once it has been tested on every twin."""
        with self._solution.on_demand.lock, self._job.limits.clock():
            finding = self._test()
            if finding.counted == ONE_TWIN_EACH and not finding.refuting:
                return self._test_with_twins_apart()
        if not finding.checked:
            name = self._claim.name
            raise InputError(f"{name}() returns None at every position, so nothing is tested.")
        return finding

    def _test(self) -> Finding[P]:
        counted, total = self._job.counted, census.totals(self._solution)["positions"]
        if every := self._with_all_twins(total):
            counted, total = "reachable", len(every)
        compiled = not every and self._is_worth_compiling(total) and self._try_compiled(total)
        if not compiled:
            self._begin()
            labelled = zip(every, repeat(None)) if every else self._labelled()
            with self._job.limits.meter(total) as meter:
                for position, label in meter.each(labelled):
                    self._judge(position, label)
        smallest = self._smallest.choose(self._is_refuting)
        return Finding(
            counted=counted,
            positions=total,
            checked=self._checked,
            refuting=self._refuting,
            compiled=compiled,
            smallest=smallest,
            is_smallest=self._smallest.is_certain and counted != ONE_TWIN_EACH,
            judgement=self._claim.judge(smallest) if self._refuting else None,  # type: ignore[arg-type]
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
        """Where twins were merged: all that play reaches, if that is little. A claim may differ."""
        if self._job.spaced or not self._job.merges_twins or total > MOST_WITH_TWINS:
            return []
        return all_reached(self._job, self._job.starts, MOST_WITH_TWINS) or []

    def _labelled(self) -> Iterator[tuple[P, str | None]]:
        """Each position, with its outcome where that is quicker than looking it up."""
        if self._claim.is_partizan or census.listed_solution(self._solution) is None:
            yield from ((position, None) for position in census.positions(self._solution))
            return
        for outcome in Outcome:
            label = str(outcome)
            if census.totals(self._solution)["counts"][label]:
                yield from (
                    (position, label) for position in census.positions(self._solution, outcome)
                )

    def _judge(self, position: P, label: str | None = None) -> None:
        if judgement := self._claim.judge(position, label):
            self._checked += 1
            if not judgement.agrees:
                self._refuting += 1
                self._smallest.add(position)

    def _is_refuting(self, position: P) -> bool:
        judgement = self._claim.judge(position)
        return judgement is not None and not judgement.agrees

    # Compiled

    def _is_worth_compiling(self, total: int) -> bool:
        """Only outcomes are at hand in bulk. Values are looked up one by one, in Python."""
        if self._job.compile is False or self._claim.is_partizan:
            return False
        is_of_outcomes = isinstance(self._claim.said(self._job.position), bool | Outcome | None)
        return is_of_outcomes and (total >= MANY or bool(self._job.compile))

    def _try_compiled(self, total: int) -> bool:
        from cgt.study.conjecture.compiled import CompiledClaim, runs_of

        if (found := runs_of(self._solution)) is None:
            return False
        source, runs = found
        try:
            first = next(runs)
            compiled = CompiledClaim(self._claim, self._smallest.by_sum, source, first)
            with self._job.limits.meter(total) as meter:
                for run in chain([first], runs):
                    self._take(run, compiled.judge(run))
                    meter.advance(len(run.endings))
        except NotCompiled as reason:
            self._job.note("claim", f"The claim runs in Python, which is slower: {reason}")
            return False
        return True

    def _take(self, run: "Run", tally: "Tally") -> None:
        self._checked += tally.checked
        self._refuting += len(tally.refuting)
        for index in self._candidates(tally):
            position = run.position_at(index)
            if not self._is_refuting(position):
                raise NotCompiled(
                    f"compiled, it says otherwise at {self._job.rules.show(position)}."
                )
            self._smallest.add(position)
        for index in tally.for_python.tolist():
            self._judge(run.position_at(index))

    def _candidates(self, tally: "Tally") -> list[int]:
        """Those counterexamples of a run that may be the smallest of all."""
        indexes = tally.refuting[:1]
        if self._smallest.by_walk:
            indexes = tally.refuting[: 0 if self._smallest.is_full else MOST_KEPT]
        elif self._smallest.by_sum and len(indexes):
            indexes = tally.refuting[tally.sizes == tally.sizes.min()]
        return list(map(int, indexes))
