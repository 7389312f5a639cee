"""Alpha-beta for the fastest win, which is a search for a score that each move wears down.

    a win in n moves scores WIN_SCORE - n, and a loss the negative of that

So a goal of WIN_SCORE - n asks whether the mover wins within n moves. Its search is at most n moves
deep, and ends even in a game with cycles. Scores stop short of 0: a goal of 1 asks for any win.
"""

from dataclasses import dataclass

from cgt.model.packed_values import ENDING, ENDING_BITS, OUTCOMES
from cgt.solvers.proof.alphabeta import AlphaBeta

WIN_SCORE = 4000  # which fits in a bound of the transposition table
LONGEST = WIN_SCORE - 2  # moves that a score counts exactly


def score_of(packed: int) -> int:
    """Return the score of a packed remoteness."""
    return int(OUTCOMES[packed & ENDING]) * max(1, WIN_SCORE - (packed >> ENDING_BITS))


@dataclass(frozen=True)
class FastestWin(AlphaBeta):
    """The steps of alpha-beta on scores that count the moves to a win. There are no points."""

    win = WIN_SCORE

    def after_move(self, score: int, points: int, passes_turn: bool) -> int:
        gain = -score if passes_turn else score
        if gain > 1:
            return gain - 1
        return gain + 1 if gain < -1 else gain

    def goal_of_option(self, goal: int, points: int, passes_turn: bool) -> int:
        least = goal  # that `after_move` turns into the goal or more
        if goal > 1:
            least += 1
        elif goal < 0:
            least -= 1
        return 1 - least if passes_turn else least

    def is_bounded(self, goal: int) -> bool:
        return goal not in (0, 1)
