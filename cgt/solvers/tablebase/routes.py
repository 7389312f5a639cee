"""Where the moves of a tier lead. A *route* is a tier of options, and whether the turn passes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgt.model.arrays import Ints
from cgt.solvers.tablebase.kernels import Masks
from cgt.solvers.tablebase.tiers import Tier

# A finished position is given one option, by the route whose number is one more than its result.
# So a tier's own routes are numbered from here.
FIRST_ROUTE = 3
RESULTS = (-1, 0, 1)


class Route(NamedTuple):
    tier: Tier  # as the rules give it, which may be with turn 1
    passes_turn: bool


class Successors(NamedTuple):
    """Some arrangements, of which row n has the options from `starts[n]` to `starts[n + 1]`."""

    masks: Masks
    starts: Ints
    routes: NDArray[np.uint16]  # by option
    options: Masks
