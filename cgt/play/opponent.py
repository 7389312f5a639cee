"""A perfect player, who also gives advice."""

from contextlib import suppress
from dataclasses import replace
from typing import Generic

from cgt.errors import LimitError
from cgt.model.theories import Remoteness, Scores
from cgt.model.theories.scores import outcome_of
from cgt.play.referee import Referee, Turn
from cgt.protocol import Outcome, P
from cgt.solving import bids
from cgt.solving.book import Book
from cgt.solving.moves import Move

SECONDS_FOR_REMOTENESS = 3.0  # that it is worth to someone waiting for a move
SECONDS_AFTER_FAILING = 0.4  # the next tries may find an ending that is small enough
GUESSED_AMONG = 100
LOOKED_AT = 1000  # options of a lost position


class Opponent(Generic[P]):
    """Wins as fast, and loses as slowly, as it can wherever remoteness is affordable."""

    def __init__(self, book: Book[P]) -> None:
        self.book, self.rules = book, book.rules
        self._timed: Book[P] | None = None
        self._seconds = SECONDS_FOR_REMOTENESS

    def rated(self, turn: Turn[P]) -> list[Move[P]]:
        """Scores and outcomes count the points so far too."""
        return [_with_lead(move, turn) for move in self.book.moves(turn.position, turn.case.given)]

    def final_lead(self, turn: Turn[P]) -> int | None:
        """That of the player to move, under best play; None in a game without points."""
        if self.book.job.lacks(Scores):
            return None
        return turn.lead + self.book.worth(turn.position, self.book.job.require(Scores))

    def outcome(self, turn: Turn[P]) -> Outcome | None:
        """For the player to move; None where no outcome is sure."""
        if (lead := self.final_lead(turn)) is not None:
            return outcome_of(lead)
        theory = self.book.job.outcome_theory
        if "outcome" not in theory.rated_by:
            return None
        return theory.outcome(self.book.worth(turn.position, theory), turn.case.player)

    def choose(self, turn: Turn[P]) -> P:
        """The option to take in a turn that has one."""
        position = turn.position
        options = self.rules.some_options(position, LOOKED_AT, turn.case)
        if len(options) == 1 and not self.rules.has_more_options(position, LOOKED_AT):
            return options[0]
        if timed := self.timed_at(position):
            # Of the drawing moves, take one that leads to an end.
            moves = timed.best_moves(position).moves
            return min(moves, key=lambda move: (move.remoteness is None, move.remoteness or 0)).to
        if moves := self.book.best_moves(position, turn.case.given).moves:
            return self._advancing(position, moves)
        return self._stubborn(position, options)

    def timed_at(self, position: P, most: float = SECONDS_FOR_REMOTENESS) -> Book[P] | None:
        """A book of remoteness that holds this position, if one can be had in time."""
        if self.book.job.lacks(Remoteness):
            return None
        theory = self.book.job.require(Remoteness)
        if self._timed and self._timed.holds(position, theory):
            return self._timed
        job = replace(self.book.job.about(position, theory), quiet=True)
        if self.book.first and self.book.holds(position, theory):
            self._timed = Book(job, self.book.first)
            return self._timed
        if job.spaced and bids.ranked_bids(job)[0].cost > most / 2:
            return None
        if self.book.first and self.book.first.is_past_search:
            self._seconds = min(self._seconds, SECONDS_AFTER_FAILING)
        seconds = min(most, self._seconds, job.limits.seconds_left() / 4)
        with suppress(LimitError), job.limits.trial(seconds):
            self._timed = Book.solved(job)
            return self._timed
        self._seconds = min(self._seconds, SECONDS_AFTER_FAILING)
        return None

    def _advancing(self, position: P, moves: list[Move[P]]) -> P:
        """A best move that cannot go round in circles: the one by which a search proves the win."""
        job = self.book.job
        if moves[0].outcome is Outcome.WIN and job.merges_twins and not job.theory.needs_an_end:
            proof = job.key(self.book.best_moves(job.key(position)).moves[0].to)
            moves = [move for move in moves if job.key(move.to) == proof] or moves
        return moves[0].to

    def _stubborn(self, position: P, options: list[P]) -> P:
        """A losing move that leaves much to play for."""
        space = self.book.job.about(position, self.book.theory).space

        def left_to_play(option: P) -> tuple[bool, int]:
            return not self.rules.is_over(option), space.rank(option) if space else 0

        return max(options, key=left_to_play)


def guess(referee: Referee[P], turn: Turn[P]) -> P:
    """Where a game is too large to solve: a win at once, or else a move that gives none away."""

    def wins_at_once(turn: Turn[P], option: P) -> bool:
        following = referee.after(turn, option)
        return referee.is_over(following) and referee.winner(following) == turn.player

    options = referee.options(turn, LOOKED_AT)
    referee.random.shuffle(options)
    for option in options:
        if wins_at_once(turn, option):
            return option
    for option in options[:GUESSED_AMONG]:
        following = referee.after(turn, option)
        replies = (
            referee.options(following, GUESSED_AMONG) if following.player != turn.player else []
        )
        if not any(wins_at_once(following, reply) for reply in replies):
            return option
    return options[0]


def _with_lead(move: Move[P], turn: Turn[P]) -> Move[P]:
    if move.score is None:
        return move
    return replace(move, score=turn.lead + move.score, outcome=outcome_of(turn.lead + move.score))
