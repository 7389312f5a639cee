"""A grade is an outcome and a remoteness in one small int, as kernels and tables hold them.

    grade = MOVE * remoteness + ending

Where remoteness is not wanted it stays 0, so that a game without draws needs only the lowest bit:
set for a loss. `finished`, `after_move` and `improve` also compile.
"""

import math

from cgt.model.theories.remoteness import Timed, timed
from cgt.protocol import Outcome

WON, LOST, DRAWN, ENDLESS = range(4)  # the last is a draw that cannot be brought to an end
ENDING = 3  # the bits that hold one of those
MOVE = 4
NO_MOVE = -1  # in place of the best grade so far

OUTCOMES = (Outcome.WIN, Outcome.LOSS, Outcome.DRAW, Outcome.DRAW)  # by ending
PREFERENCE = (3, 1, 2, 0)  # by ending; NO_MOVE has the last


def finished(result: int) -> int:
    """The grade of a position with no moves."""
    if result == 0:
        return DRAWN
    return WON if result > 0 else LOST


def after_move(grade: int, passes_turn: bool, step: int) -> int:
    """What a move to a position with this grade gives its maker. `step` is MOVE, or 0."""
    if passes_turn and grade & ENDING == WON:
        grade += LOST - WON
    elif passes_turn and grade & ENDING == LOST:
        grade += WON - LOST
    return grade + step


def improve(best: int, offered: int) -> int:
    """The better of two grades: a win, then a draw, then a loss. Losers delay; others hurry."""
    if offered & ENDING == best & ENDING:
        return max(best, offered) if best & ENDING == LOST else min(best, offered)
    return offered if PREFERENCE[offered & ENDING] > PREFERENCE[best & ENDING] else best


def timed_of(grade: int) -> Timed:
    return timed(OUTCOMES[grade & ENDING], math.inf if grade == ENDLESS else grade // MOVE)


def grade_of(worth: Outcome | Timed) -> int:
    if isinstance(worth, Outcome):
        return finished(worth)
    return (
        ENDLESS if worth.remoteness is None else MOVE * worth.remoteness + finished(worth.outcome)
    )
