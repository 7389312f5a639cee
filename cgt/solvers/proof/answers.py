"""The answers of a proof: a position's worth and its best moves, each from a few questions."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, Self

from cgt.compiler.source import NotCompiled, Surprise
from cgt.errors import CycleError
from cgt.model.answers import Answers, Candidates
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import GrundyValues, Theory
from cgt.model.walk import watched
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count, plural
from cgt.solvers.proof.outlook import Splitter
from cgt.solvers.proof.prover import Prover

MOST_KEPT = 100_000  # worths
STEPS = 4  # questions that creep up on a score, before the steps start to double
MOST_COUNTED = 10_000  # first moves, for the sake of the progress shown


class Proven(Answers[P, Any]):
    """Holds what has been asked. The prover's table makes the next question cheap."""

    def __init__(self, job: Job[P], theory: Theory[Any], prover: Prover[P]) -> None:
        super().__init__(job, theory)
        self.compiled, self.by_twins = prover.compiled, job.merges_twins
        self._prover, self._is_usable = prover, True
        self._worths: dict[P, Any] = {}
        self._best: dict[P, list[P]] = {}
        self._left: int | None = None  # moves that are still to be tested for being best

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_prover": None, "_is_usable": False}

    # What each method supplies

    def _worth(self, position: P, meter: Meter) -> Any:
        raise NotImplementedError

    def _reaches(self, position: P, option: P, meter: Meter | None) -> Any:
        """The option's worth if the move is a best one, or else None. With no meter, only look."""
        raise NotImplementedError

    # Asking

    def finish(self) -> Self:
        self.settle(self.job.position, with_moves=True)
        return self

    def settle(self, position: P, with_moves: bool) -> None:
        if len(self._worths) > MOST_KEPT:
            self._worths, self._best = {}, {}
        with self._working(position) as meter:
            if position not in self._worths:
                self._worths[position] = self._worth(position, meter)
            if with_moves and position not in self._best:
                self._best[position] = self._best_moves(position, meter)

    def _best_moves(self, position: P, meter: Meter) -> list[P]:
        job, best = self.job, []
        if not job.rules.has_points and self.theory.outcome(self._worths[position]) is Outcome.LOSS:
            return []
        options = list(dict.fromkeys(watched(job.rules.options(position), job.limits)))
        if job.winner:  # the move that has proved the worth needs no search
            known = (each for each in options if self._reaches(position, each, None) is not None)
            options[:0] = islice(known, 1)
        for index, option in enumerate(options):
            self._left = None if job.winner else len(options) - index
            job.limits.check_time()
            if (worth := self._reaches(position, option, meter)) is not None:
                self._worths[option] = worth
                best.append(option)
                if job.winner:
                    break
        return best

    @contextmanager
    def _working(self, position: P) -> Iterator[Meter]:
        limits, self._left = self.job.limits, None
        moves = functools.cache(lambda: len(self.job.rules.some_options(position, MOST_COUNTED)))

        def describe(nodes: int) -> str:
            left = self._left or self._prover.open_moves() or moves()
            settled = f"{max(0, moves() - left)} of {plural(moves(), 'first move')} settled"
            return f"{format_count(nodes)} nodes, {settled}"

        with limits.meter() as meter:
            meter.describe = describe
            yield meter

    def _try(self, position: P, with_moves: bool) -> None:
        """Where this proof cannot take a position, a new solve will."""
        if self._is_usable:
            with suppress(Surprise, NotCompiled, CycleError):
                self.settle(position, with_moves)

    def extend(self, position: P) -> None:
        if position not in self._worths:
            self._try(position, with_moves=self.job.winner)

    def get(self, position: P) -> Any:
        return self._worths.get(position)

    def candidates(self, position: P, case: Case) -> Candidates[P] | None:
        # Otherwise each option is asked for by itself, which has the rules compiled if that pays.
        if position not in self._best and (self.job.winner or not self.could_compile):
            self._try(position, with_moves=True)
        return Candidates(self._best[position]) if position in self._best else None


class ByWindows(Proven[P]):
    """Outcomes or scores."""

    def __init__(self, job: Job[P], prover: Prover[P]) -> None:
        super().__init__(job, job.theory, prover)
        self._as_worth = int if job.rules.has_points else Outcome
        self._most = prover.infinite // 2 if job.rules.has_points else int(Outcome.WIN)

    def _worth(self, position: P, meter: Meter) -> Any:
        key, low, high = self.job.key(position), -self._most, self._most
        asked = 0
        while low < high:
            lower, upper = self._prover.ask(key, self._goal(low, high, asked), meter)
            low, high, asked = max(low, lower), min(high, upper), asked + 1
        return self._as_worth(low)

    def _goal(self, low: int, high: int, asked: int) -> int:
        """Ask first for a win, and go on from the bound that has been found."""
        step = 1 << max(0, asked - STEPS)
        if low == -self._most:
            return 1 if high == self._most else max(high + 1 - step, low + 1)
        return low + step if high == self._most else (low + high + 1) // 2

    def _reaches(self, position: P, option: P, meter: Meter | None) -> Any:
        rules = self.job.rules
        needed = self._worths[position] - rules.points(position, option)
        passes_turn = rules.passes_turn(position, option)
        goal = 1 - needed if passes_turn else needed
        if rules.is_over(option):
            low = high = rules.score(option)
        elif meter is None:
            low, high = self._prover.bounds(self.job.key(option))
        else:
            low, high = self._prover.ask(self.job.key(option), goal, meter)
        if passes_turn:
            return self._as_worth(-needed) if high < goal else None
        return self._as_worth(needed) if low >= goal else None


class ByNimbers(Proven[P]):
    """Grundy values; or outcomes, which spare the value of a position's largest part."""

    def __init__(self, job: Job[P], prover: Prover[P]) -> None:
        super().__init__(job, job.require(GrundyValues) if job.grundy else job.theory, prover)
        self._splitter = Splitter(job, job.rules)
        self._lost = 0 if job.grundy else Outcome.LOSS

    def _bounds(self, part: P, goal: int, meter: Meter | None) -> tuple[int, int]:
        key = self.job.key(part)
        return self._prover.bounds(key) if meter is None else self._prover.ask(key, goal, meter)

    def _is_lost(self, position: P, meter: Meter | None) -> bool:
        total, parts = 0, self._splitter.by_size(position)
        for index, (_, part) in enumerate(parts, 1):
            goal = total if index == len(parts) else self._prover.infinite
            low, high = self._bounds(part, goal, meter)
            if low != high:
                return False
            total ^= low
        return total == 0

    def _worth(self, position: P, meter: Meter) -> Any:
        if not self.job.grundy:
            return Outcome.LOSS if self._is_lost(position, meter) else Outcome.WIN
        total = 0
        for _, part in self._splitter.by_size(position):
            total ^= self._bounds(part, self._prover.infinite, meter)[0]
        return total

    def _reaches(self, position: P, option: P, meter: Meter | None) -> Any:
        return self._lost if self._is_lost(option, meter) else None
