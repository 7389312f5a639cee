"""A perfect player, who also gives advice."""

from contextlib import suppress
from dataclasses import replace
from typing import Generic

from cgt.errors import LimitError
from cgt.model.packed_values import outcome_of
from cgt.model.theories import Remoteness
from cgt.play.referee import Turn
from cgt.protocol import Outcome, P
from cgt.solving import selection
from cgt.solving.cache import first_of, holds, solved, value_of
from cgt.solving.moves import Move, best_moves, rated_moves
from cgt.solving.solution import Solution

SECONDS_FOR_REMOTENESS = 3.0  # of thinking time, for one move
SECONDS_AFTER_FAILING = 0.4  # the next tries may find an ending that is small enough


class Opponent(Generic[P]):
    """Rates and chooses moves by a solution. It finds remoteness wherever that is affordable."""

    def __init__(self, solution: Solution[P]) -> None:
        self.solution, self.rules = solution, solution.job.rules
        self._with_remoteness: Solution[P] | None = None
        self._seconds = SECONDS_FOR_REMOTENESS

    def rated(self, turn: Turn[P]) -> list[Move[P]]:
        """Rate every legal move. A score leaves out the points so far."""
        return rated_moves(self.solution, turn.position, turn.case.given)

    def final_lead(self, turn: Turn[P]) -> int | None:
        """Return the mover's lead at the end of best play; None in a game without points."""
        theory = self.solution.job.outcome_theory
        if "score" not in theory.rated_by:
            return None
        score: int = theory.facts(value_of(self.solution, turn.position, theory))["score"]
        return turn.lead + score

    def outcome(self, turn: Turn[P]) -> Outcome | None:
        """Return the outcome for the player to move; None in a game of chance."""
        if (lead := self.final_lead(turn)) is not None:
            return outcome_of(lead)
        theory = self.solution.job.outcome_theory
        if "outcome" not in theory.rated_by:
            return None
        return theory.outcome(value_of(self.solution, turn.position, theory), turn.case.player)

    def quickest(self, turn: Turn[P], most: float = SECONDS_FOR_REMOTENESS) -> P | None:
        """Choose the fastest win or slowest loss, or None if that takes over `most` seconds."""
        if (timed := self.timed_at(turn.position, most)) is None:
            return None
        # Of the drawing moves, take one that leads to an end.
        moves = best_moves(timed, turn.position)
        return min(moves, key=lambda move: (move.remoteness is None, move.remoteness or 0)).to

    def choose(self, turn: Turn[P], repeats: int = 0) -> P:
        """Choose a best move without remoteness, in a turn that has come so many times before."""
        position = turn.position
        if not (moves := best_moves(self.solution, position, turn.case.given)):  # as all lose
            return self.rules.some_options(position, 1, turn.case)[0]
        if repeats and moves[0].outcome is Outcome.WIN:
            # A shortcut promises no progress. To take each winning move in turn ensures some.
            wins = [move for move in self.rated(turn) if move.outcome is Outcome.WIN]
            return wins[repeats % len(wins)].to
        return self._advancing(position, moves)

    def timed_at(self, position: P, most: float = SECONDS_FOR_REMOTENESS) -> Solution[P] | None:
        """Return a solution with a position's remoteness, if one takes under `most` seconds."""
        if self.solution.job.lacks(Remoteness):
            return None
        theory = self.solution.job.require(Remoteness)
        if self._with_remoteness and holds(self._with_remoteness, position, theory):
            return self._with_remoteness
        job = replace(self.solution.job.about(position, theory), quiet=True)
        if holds(self.solution, position, theory):
            self._with_remoteness = self.solution.restated(job)
            return self._with_remoteness
        if job.spaced and selection.ranked_choices(job)[0].cost > most / 2:
            return None
        if first_of(self.solution).search_would_be_long:
            self._seconds = min(self._seconds, SECONDS_AFTER_FAILING)
        seconds = min(most, self._seconds, job.limits.seconds_left() / 4)
        with suppress(LimitError), job.limits.trial(seconds):
            self._with_remoteness = solved(job)
            return self._with_remoteness
        self._seconds = min(self._seconds, SECONDS_AFTER_FAILING)
        return None

    def _advancing(self, position: P, moves: list[Move[P]]) -> P:
        """Choose the best move by which a win was proven, as another twin's might go round."""
        job = self.solution.job
        if moves[0].outcome is Outcome.WIN and job.merges_twins and not job.theory.needs_an_end:
            proof = job.key(best_moves(self.solution, job.key(position))[0].to)
            moves = [move for move in moves if job.key(move.to) == proof] or moves
        return moves[0].to
