"""A perfect player."""

from contextlib import suppress
from typing import Generic

from cgt.errors import LimitError
from cgt.model.solution import Move, Solution
from cgt.protocol import Outcome, P
from cgt.solving import registry

PATIENCE = 3.0  # seconds that remoteness is worth to someone waiting for a move
LOOKED_AT = 1000  # options of a lost position


class Opponent(Generic[P]):
    """Wins as fast, and loses as slowly, as it can wherever remoteness is affordable."""

    def __init__(self, solution: Solution[P]) -> None:
        self.solution = solution
        self._timed: Solution[P] | None = None
        self._patience = PATIENCE

    def choose(self, position: P) -> P:
        """The option to take in a position that has one."""
        if timed := self._timed_at(position):
            return _fastest(timed, position)
        moves = self.solution.best_moves(position)
        return self._advancing(position, moves) if moves else self._stubborn(position)

    def _timed_at(self, position: P) -> Solution[P] | None:
        """A solution that knows the remoteness here, if one can be had in time."""
        for known in (self.solution, self._timed):
            if known and known._knows_remoteness() and known._covers(position):
                return known
        job = self.solution.job.aside(position, remoteness=True)
        if job.spaced and registry.cheapest(job)[0] > PATIENCE / 2:
            return None
        job.history.fallbacks.add("a player needs no advice on compiling")
        patience = min(self._patience, job.limits.seconds_left() / 4)
        with suppress(LimitError), job.limits.clock(patience):
            self._timed = registry.solve_job(job)
            return self._timed
        self._patience = PATIENCE / 8
        return None

    def _advancing(self, position: P, moves: list[Move[P]]) -> P:
        """A best move that cannot go round in circles: the one by which a search proves the win."""
        job, solution = self.solution.job, self.solution
        if moves[0].outcome is Outcome.WIN and job.merges_twins:
            proof = job.key(solution.best_moves(job.key(position))[0].to)
            moves = [move for move in moves if job.key(move.to) == proof] or moves
        return moves[0].to

    def _stubborn(self, position: P) -> P:
        """A losing move that leaves much to play for."""
        rules = self.solution.job.rules
        options = rules.some_options(position, LOOKED_AT)
        space = rules.space(position)
        return max(options, key=lambda to: (not rules.is_over(to), space.rank(to) if space else 0))


def _fastest(solution: Solution[P], position: P) -> P:
    outcome = solution.outcome(position)
    moves = [move.to for move in solution.moves(position) if move.outcome is outcome]
    if outcome is Outcome.DRAW:
        return moves[0]
    pick = min if outcome is Outcome.WIN else max
    return pick(moves, key=lambda option: solution.remoteness(option) or 0)
