"""The memory of a search for components."""

import numpy as np

from cgt.errors import LimitError
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.iteration.component import HEADER, NO_LEVEL, POSITIONS, Component
from cgt.solvers.iteration.tarjan import (
    CHANCES_TOP,
    COUNT,
    FRAME,
    ON_STACK,
    PATH_TOP,
    ROWS_TOP,
    STATE_WORDS,
    Stack,
)
from cgt.solvers.packed.memory import GrowingArray, MemoryAccount

MOST_POSITIONS = 1 << 30  # so that a move fits in 32 bits
MOST_WORDS = NO_LEVEL - ON_STACK  # of rows, so that a lowlink does


class Arrays:
    """Owns the arrays that the kernels work on. Any `stack` is out of date once they have grown."""

    def __init__(self, limits: Limits) -> None:
        self.memory = memory = MemoryAccount(limits)
        self.rows, self.marks, self.order, self.ends, self.path = (
            GrowingArray(memory, np.uint32) for _ in range(5)
        )
        self.chances, self.bounds, self.fresh = (GrowingArray(memory, np.float64) for _ in range(3))
        self.state, self.tally = np.zeros(STATE_WORDS, np.int64), np.zeros(POSITIONS + 1, np.int64)

    @property
    def count(self) -> int:
        """How many positions have been met."""
        return int(self.state[COUNT])

    @property
    def component(self) -> Component:
        owners = self.rows, self.chances, self.marks, self.bounds, self.order, self.ends, self.fresh
        return Component(*[each.array for each in owners])

    def stack_for_python(self) -> Stack:
        """Return the arrays as memoryviews, which Python reads faster."""
        component = Component(*[each.data for each in self.component])
        return Stack(component, self.path.array.data, self.state.data, self.tally.data)

    def make_room(self, links: int, meter: Meter) -> None:
        """Grow until `Stack.has_room` for so many links."""
        state = self.state.tolist()
        words = state[ROWS_TOP] + HEADER + links
        if words > MOST_WORDS:
            raise _too_large(f"{format_count(MOST_WORDS)} moves in a component")
        self.reserve_positions(state[COUNT] + links, meter)
        self.rows.reserve(words, meter, MOST_WORDS)
        self.chances.reserve(state[CHANCES_TOP] + links, meter)
        self.path.reserve(state[PATH_TOP] + FRAME, meter)

    def reserve_positions(self, count: int, meter: Meter) -> None:
        if count > MOST_POSITIONS:
            raise _too_large(f"{format_count(MOST_POSITIONS)} positions")
        self.marks.reserve(count, meter, MOST_POSITIONS)
        self.bounds.reserve(2 * count, meter)

    def reserve_component(self, words: int, meter: Meter) -> None:
        """Make room to `settle` any component whose rows take up to so many words."""
        size = words // (HEADER + 1)
        self.order.reserve(size, meter)
        self.ends.reserve(size + 1, meter)
        self.fresh.reserve(2 * size, meter)


def _too_large(limit: str) -> LimitError:
    return LimitError(f"value-iteration takes at most {limit}. Try a smaller game.")
