"""The memory of a search for components."""

import numpy as np

from cgt.errors import LimitError
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.iteration.component import HEADER, NO_LEVEL, POSITIONS, ChanceComponent
from cgt.solvers.iteration.tarjan import (
    BATCH_CHANCES,
    BATCH_CUTS,
    CHANCES_TOP,
    COUNT,
    FRAME,
    ON_STACK,
    PATH_TOP,
    ROW,
    ROWS_TOP,
    STATE_WORDS,
    Batch,
    Stack,
)
from cgt.solvers.packed.memory import GrowingArray, MemoryAccount

MOST_POSITIONS = 1 << 30  # so that a move fits in 32 bits
MOST_WORDS = NO_LEVEL - ON_STACK  # of rows, so that a lowlink does
FIRST_BATCH = 1 << 8  # words
SHORTEST_ROW = HEADER + 1
BYTES_OF_BATCHES = 2 * (4 + 8 + 1)  # for each word of one: they are two, with chances and cuts


class Arrays:
    """Owns the arrays that the kernels work on. What it gives out is void once they have grown."""

    def __init__(self, limits: Limits) -> None:
        self.memory = memory = MemoryAccount(limits)
        self.rows, self.path, self.lowlinks, self.levels, self.order, self.ends = (
            GrowingArray(memory, np.uint32) for _ in range(6)
        )
        self.chances, self.bounds, self.fresh = (GrowingArray(memory, np.float64) for _ in range(3))
        self.state, self.tally = np.zeros(STATE_WORDS, np.int64), np.zeros(POSITIONS + 1, np.int64)
        self._batch = _new_batch(FIRST_BATCH)

    @property
    def count(self) -> int:
        """How many positions have been met."""
        return int(self.state[COUNT])

    @property
    def stack(self) -> Stack:
        owners = self.rows, self.chances, self.path, self.lowlinks, self.levels, self.bounds
        rows, chances, path, lowlinks, levels, bounds = (each.array for each in owners)
        return Stack(rows, chances, path, lowlinks, levels, bounds, self.state, self._batch)

    def stack_for_python(self) -> Stack:
        """Return the stack as memoryviews, which Python reads faster."""
        *arrays, batch = self.stack
        views = Batch._make(each.data for each in batch)
        return Stack._make([*(each.data for each in arrays), views])

    def component(self, batch: Batch) -> ChanceComponent:
        owners = self.levels, self.bounds, self.order, self.ends, self.fresh
        return ChanceComponent(batch.rows, batch.chances, *[each.array for each in owners])

    def take_batch(self, most_words: int, meter: Meter, least_words: int = 1) -> Batch:
        """Return the batch so far, and start a larger one, within the bounds given."""
        taken, words = self._batch, len(self._batch.rows)
        if self.memory.limits.memory:
            most_words = min(most_words, self.memory.limits.memory // (8 * BYTES_OF_BATCHES))
        longer = max(least_words, min(4 * words, most_words))
        self.memory.take(BYTES_OF_BATCHES * (longer - words), meter)
        self._batch, cuts = _new_batch(longer), taken.cuts[: self.state[BATCH_CUTS] + 1]
        self.state[BATCH_CUTS] = self.state[BATCH_CHANCES] = 0
        return taken._replace(cuts=cuts)

    def top_component(self) -> Batch:
        """Return the component on top of the stack, as a batch that stays there."""
        start = self.path.array[self.state[PATH_TOP] - FRAME + ROW]
        cuts = np.array([start, self.state[ROWS_TOP]], np.uint32)
        return Batch(self.rows.array, self.chances.array, cuts)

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
        self.lowlinks.reserve(count, meter, MOST_POSITIONS)
        self.levels.reserve(count, meter, MOST_POSITIONS)
        self.bounds.reserve(2 * count, meter)

    def reserve_component(self, words: int, meter: Meter) -> None:
        """Make room to settle any component whose rows take up to so many words."""
        size = words // SHORTEST_ROW
        self.order.reserve(size, meter)
        self.ends.reserve(size + 1, meter)
        self.fresh.reserve(2 * size, meter)


def _new_batch(words: int) -> Batch:
    cuts = np.zeros(words // SHORTEST_ROW + 1, np.uint32)
    return Batch(np.empty(words, np.uint32), np.empty(words, np.float64), cuts)


def _too_large(limit: str) -> LimitError:
    return LimitError(f"value-iteration takes at most {limit}. Try a smaller game.")
