"""The bit layouts of a move's route and of a position's degree. All of this compiles.

                    8                7            0
route    | the mover keeps the turn | option's bucket |

                                      1      0
degree   | the number of moves         |  0  |     for a position that has moves
         | the position's packed value |  1  |     for a finished one
"""

import numpy as np

from cgt.model.arrays import Ints
from cgt.model.flags import FLAGS
from cgt.model.packed_values import ENDLESS
from cgt.solvers.packed.probing import HASH_BITS, hashed

BUCKET_BITS = 8
BUCKETS = 1 << BUCKET_BITS
ALL_BUCKETS = range(BUCKETS)
KEEPS_TURN = 1 << BUCKET_BITS  # a bit of a route
ROUTE_BITS = BUCKET_BITS + 1
FINISHED = 1  # a bit of a degree
VALUES = "grades"  # the column of packed values, by the name that saved journals have for it
NO_POINTS = np.zeros(1, np.int64)  # what a kernel is given as the points of a game that has none
UNSETTLED = ENDLESS  # the value that a position keeps if play from it can only go round


def hash_of(words: int, records: Ints, at: int) -> int:
    """Hash the record at an index, ignoring its flags."""
    return hashed(words, FLAGS, records, at)


def bucket_of(hash_: int) -> int:
    return hash_ >> (HASH_BITS - BUCKET_BITS)


def route_bucket(route: int) -> int:
    return route & (BUCKETS - 1)


def passes_turn(route: int) -> bool:
    return not route & KEEPS_TURN


def degree_of_moves(moves: int) -> int:
    return moves << 1


def degree_of_finished(packed: int) -> int:
    return (packed << 1) | FINISHED


def is_finished(degree: int) -> bool:
    return degree & FINISHED == FINISHED


def moves_in(degree: int) -> int:
    """Return the number of moves, from the degree of a position that is not finished."""
    return degree >> 1


def value_in(degree: int) -> int:
    """Return the packed value, from the degree of a finished position."""
    return degree >> 1
