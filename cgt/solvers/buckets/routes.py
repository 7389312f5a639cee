"""How a move and a count of moves are held. All of this compiles.

route  = | whether the mover keeps the turn | its option's bucket |
degree = twice the count of a position's moves; or, with none, twice its packed value and FINISHED
"""

import numpy as np

from cgt.model.flags import FLAGS
from cgt.model.keys import Ints
from cgt.model.packed_values import ENDLESS
from cgt.solvers.packed.probing import HASH_BITS, hashed

BUCKET_BITS = 8
BUCKETS = KEEPS_TURN = 1 << BUCKET_BITS
ROUTE_BITS = BUCKET_BITS + 1
ALL_BUCKETS = range(BUCKETS)
FINISHED = 1
VALUES = "grades"  # the column of packed values, by the name that saved journals have for it
NO_POINTS = np.zeros(1, np.int64)  # what a kernel is given for them, in a game that has none
UNSETTLED = ENDLESS  # as a position stays, if play from it can only go round


def hash_of(words: int, records: Ints, at: int) -> int:
    return hashed(words, FLAGS, records, at)


def bucket_of(hash_: int) -> int:
    return hash_ >> HASH_BITS - BUCKET_BITS
