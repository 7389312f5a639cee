"""How a move is held, and what it offers its maker. All of this compiles.

route  = | whether the mover keeps the turn | its option's bucket |
degree = twice the count of a position's moves; or, with none, twice its grade and FINISHED
"""

from typing import NamedTuple

import numpy as np

from cgt.model.flags import FLAGS
from cgt.model.grades import ENDLESS, after_move, grade_of_score, improve, score_of
from cgt.model.keys import Ints
from cgt.solvers.packed.probing import HASH_BITS, hashed

BUCKET_BITS = 8
BUCKETS = KEEPS_TURN = 1 << BUCKET_BITS
ROUTE_BITS = BUCKET_BITS + 1
ALL_BUCKETS = range(BUCKETS)
FINISHED = 1
NO_POINTS = np.zeros(1, np.int64)  # what a kernel is given for them, in a game that has none
UNSETTLED = ENDLESS  # as a position stays, if play from it can only go round


def hash_of(words: int, records: Ints, at: int) -> int:
    return hashed(words, FLAGS, records, at)


def bucket_of(hash_: int) -> int:
    return hash_ >> HASH_BITS - BUCKET_BITS


class Weighing(NamedTuple):
    """What is fixed of the theory when a kernel is compiled."""

    has_points: bool
    step: int  # that a move adds to a grade: MOVE, or 0 without remoteness

    def offer(self, grade: int, route: int, points: int) -> int:
        """The grade that a move would give, to an option that has this one."""
        if not self.has_points:
            return after_move(grade, not route & KEEPS_TURN, self.step)
        score = score_of(grade)
        return grade_of_score(points + score if route & KEEPS_TURN else points - score)

    def better(self, best: int, offered: int) -> int:
        if not self.has_points:
            return improve(best, offered)
        return offered if best == UNSETTLED or score_of(offered) > score_of(best) else best
