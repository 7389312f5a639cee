"""Iterative deepening: does the mover win, or lose, within 1 move? Within 2? And so on.

That finds the fastest win, and also finds a forced win in a game with cycles. All the questions
share one transposition table. remoteness.py has their scores.
"""

from contextlib import suppress
from functools import partial
from typing import Self

from cgt.compiler.source import KeyOverflow, NotCompiled
from cgt.errors import LimitError
from cgt.model.job import Job
from cgt.model.packed_values import outcome_of
from cgt.model.theories import TimedOutcome
from cgt.protocol import Outcome, P
from cgt.solvers.proof.prover import Prover
from cgt.solvers.proof.remoteness import LONGEST, WIN_SCORE
from cgt.solvers.proof.solution import AlphaBetaSolution, Ask

MAX_DEPTH = 200  # moves, in a game with cycles
GROWTH = 8  # each question looks further than the last by one move, and by one for so many


class Bracket:
    """The bounds on one position's score, which each question tightens."""

    def __init__(self, position: P, ask: Ask[P]) -> None:
        self.low, self.high = -WIN_SCORE, WIN_SCORE
        self._ask = partial(ask, position)
        self.is_stuck = False  # once a question has had no answer, as from a table alone

    def tighten(self, goal: int) -> None:
        """Find out whether the score is at least a goal, unless that is known."""
        if self.low < goal <= self.high and not self.is_stuck:
            low, high = self._ask(goal)
            self.low, self.high = max(self.low, low), min(self.high, high)
            self.is_stuck = self.low < goal <= self.high

    def deepen(self, most: int, seeks_losses: bool = True) -> bool:
        """Return whether the game is decided within `most` moves, by looking ever deeper."""
        moves = -1
        while moves < most and self.low < self.high and not self.is_stuck:
            moves = min(moves + 1 + max(moves, 0) // GROWTH, most)
            self.tighten(WIN_SCORE - moves)
            if seeks_losses:
                self.tighten(moves - WIN_SCORE + 1)
            if self.low >= WIN_SCORE - moves or self.high <= moves - WIN_SCORE:
                break
        return self.low >= WIN_SCORE - most or self.high <= most - WIN_SCORE

    def score(self, most: int) -> int | None:
        """Return the score, if the game is decided within `most` moves."""
        if not self.deepen(most):
            return None
        while self.low < self.high and not self.is_stuck:
            self.tighten((self.low + self.high + 1) // 2)
        return None if self.is_stuck else self.low


class FastestWinSolution(AlphaBetaSolution[P]):
    """Finds who wins, and then how soon. The first of those stops at a cycle."""

    def _value(self, position: P, ask: Ask[P]) -> int | None:
        bracket = Bracket(position, ask)
        bracket.tighten(1)
        bracket.tighten(0)
        if bracket.low == bracket.high == 0:
            return 0
        score = bracket.score(LONGEST)
        if score is None and not bracket.is_stuck:
            doubt = " Or is a shortcut false?" if self.shortcuts else ""
            raise LimitError(
                f"A proof counts at most {LONGEST:,} moves. Leave out --winner.{doubt}"
            )
        return score

    def _in_theory(self, position: P, value: int) -> object:
        outcome = outcome_of(value)
        if not self.job.remoteness:
            return outcome
        if outcome is Outcome.DRAW:  # its quickest end may be any of all the drawn positions
            return TimedOutcome(outcome, 0 if self.job.rules.is_over(position) else None)
        return TimedOutcome(outcome, WIN_SCORE - abs(value))


class DeepeningSolution(FastestWinSolution[P]):
    """Finds forced wins even in a game with cycles, where it cannot prove a draw."""

    def __init__(self, job: Job[P], prover: Prover[P]) -> None:
        super().__init__(job, prover)
        self._deepest = MAX_DEPTH if job.within is None else job.within
        self._within: dict[P, bool] = {}

    def _value(self, position: P, ask: Ask[P]) -> int | None:
        return Bracket(position, ask).score(self._deepest)

    def finish(self) -> Self:
        job = self.job
        if job.within is not None and not self._wins_within(job.position):
            return self
        super().finish()
        if job.position not in self._values:
            raise LimitError(
                f"Neither player can force a win within {MAX_DEPTH} moves, and the graph of "
                f"{job.rules.name}, which could prove a draw, does not fit. Raise --memory."
            )
        if job.within is None:  # that is deep enough for best play, and any other may be a draw
            self._deepest = min(MAX_DEPTH, WIN_SCORE - abs(self._values[job.position]) + 1)
        return self

    def _wins_within(self, position: P) -> bool:
        if position not in self._within:
            with self._searching(position) as search:
                bracket = Bracket(position, search)
                bracket.deepen(self._deepest, seeks_losses=False)
            self._within[position] = bracket.low >= WIN_SCORE - self._deepest
        return self._within[position]

    def stored_within(self, position: P) -> bool | None:
        if self._prover:
            with suppress(KeyOverflow, NotCompiled):
                self._wins_within(position)
        return self._within.get(position)
