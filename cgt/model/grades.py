"""A grade is an outcome and a remoteness in one small int, as kernels and tables hold them.

    grade = MOVE * remoteness + ending

Where remoteness is not wanted it stays 0, so that a game without draws needs only the lowest bit:
set for a loss. In a scoring game, the size of the score takes the place of remoteness.
All but `timed_of` and `grade_of` also compile.
"""

import math

from cgt.model.theories.remoteness import Timed, timed
from cgt.protocol import Outcome

WON, LOST, DRAWN, ENDLESS = range(4)  # the last is a draw that cannot be brought to an end
ENDING = 3  # the bits that hold one of those
MOVE = 4
NO_MOVE = -1  # in place of the best grade so far

OUTCOMES = (Outcome.WIN, Outcome.LOSS, Outcome.DRAW, Outcome.DRAW)  # by ending
FOR_THE_OTHER = (LOST, WON, DRAWN, ENDLESS)  # by ending
PREFERENCE = (3, 1, 2, 0)  # by ending; NO_MOVE has the last


def finished(result: int) -> int:
    """The grade of a position with no moves."""
    if result == 0:
        return DRAWN
    return WON if result > 0 else LOST


def after_move(grade: int, passes_turn: bool, step: int) -> int:
    """What a move to a position with this grade gives its maker. `step` is MOVE, or 0."""
    ending = grade & ENDING
    for_mover = FOR_THE_OTHER[ending] if passes_turn else ending
    return grade - ending + for_mover + step


def improve(best: int, offered: int) -> int:
    """The better of two grades: a win, then a draw, then a loss. Losers delay; others hurry."""
    # Both are worked out, as a branch that a processor cannot guess costs more than the rules.
    by_ending = PREFERENCE[offered & ENDING] - PREFERENCE[best & ENDING]
    by_length = offered - best if best & ENDING == LOST else best - offered
    gain = by_ending if by_ending else by_length
    return offered if gain > 0 else best


def timed_of(grade: int) -> Timed:
    return timed(OUTCOMES[grade & ENDING], math.inf if grade == ENDLESS else grade // MOVE)


def grade_of_score(score: int) -> int:
    return MOVE * abs(score) + finished(score)


def score_of(grade: int) -> int:
    return -(grade // MOVE) if grade & ENDING == LOST else grade // MOVE


def grade_of(value: Outcome | Timed | int) -> int:
    if isinstance(value, Outcome):
        return finished(value)
    if isinstance(value, int):
        return grade_of_score(value)
    return (
        ENDLESS if value.remoteness is None else MOVE * value.remoteness + finished(value.outcome)
    )
