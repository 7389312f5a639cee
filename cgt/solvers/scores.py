"""Outcome and remoteness in one small int, and the one rule by which all solvers combine them.

A score is `4 * remoteness + kind`. Where remoteness is not wanted it stays 0, so that a game
without draws needs only the lowest bit: set for a loss. The functions here also compile.
"""

from collections import Counter
from collections.abc import Iterator

from cgt.model.solution import Solution
from cgt.protocol import Outcome, P

WON, LOST, DRAWN = 0, 1, 2
KIND = 3  # the bits that hold one of those
MOVE = 4  # what one move adds to a score
NO_MOVE = -1
ENDLESS = 3  # a kind of its own: a draw that never ends

PREFERENCE = (3, 1, 2, 0)  # by kind; NO_MOVE comes last
OUTCOMES = (Outcome.WIN, Outcome.LOSS, Outcome.DRAW, Outcome.DRAW)


def finished(result: int) -> int:
    """The score of a position with no moves."""
    return WON if result > 0 else LOST if result < 0 else DRAWN


def improve(best: int, score: int, passes_turn: bool, step: int) -> int:
    """The better for the mover of `best` and a move to a position that has `score`.

    Losers delay; all others hurry. `step` is MOVE to count remoteness, and 0 otherwise.
    """
    # No branches here: a processor cannot guess them, and compiled they cost more than the rules.
    score = (score ^ (passes_turn & (score & KIND != DRAWN))) + step
    gain = PREFERENCE[score & KIND] - PREFERENCE[best & KIND]
    better = (gain > 0) | (gain == 0) & ((score > best) == (score & KIND == LOST))
    return score if better else best


class ScoredSolution(Solution[P]):
    """A solution that keeps a score for each position."""

    def _score(self, position: P) -> int:
        raise NotImplementedError

    def outcome(self, position: P) -> Outcome:  # type: ignore[override]
        return OUTCOMES[self._score(position) & KIND]

    def _knows_remoteness(self) -> bool:
        return self.job.remoteness

    def _remoteness(self, position: P) -> int | None:
        score = self._score(position)
        return None if score == ENDLESS else score // MOVE


class MemoSolution(ScoredSolution[P]):
    """A solution that keeps its scores in a dict, by key."""

    scores: dict[P, int]

    def _covers(self, position: P) -> bool:
        return self.job.key(position) in self.scores

    def _score(self, position: P) -> int:
        return self.scores[self.job.key(position)]

    def _count(self) -> Counter[Outcome]:
        return Counter(OUTCOMES[score & KIND] for score in self.scores.values())

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        for position, score in self.scores.items():
            if outcome is None or OUTCOMES[score & KIND] is outcome:
                yield position
