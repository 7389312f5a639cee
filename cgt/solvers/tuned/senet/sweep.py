"""Sweep one pair of groups until its values settle, on several threads."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np

from cgt.solvers.tuned.senet import kernel, moves
from cgt.solvers.tuned.senet.layout import ONE, TRACK, Group, Pair
from cgt.solvers.tuned.senet.moves import Array

RUN = 1 << 15  # about so many positions go to a thread at once
MOST_LEADING = 14  # squares by which runs are told apart


class Sweep:
    def __init__(self, pair: Pair, values: Array, read: Callable[[Group], Array]) -> None:
        self.values = values  # by side, block and colouring
        self.track, self.sides = moves.track(pair[0].on_track), moves.sides(pair, read)
        self.moved = np.zeros(values.shape[1], np.int32)
        self.owed = np.full(values.shape[1], ONE, np.int32)
        self.waves = _waves(self.track.squares, (values.size // RUN).bit_length())

    @property
    def change(self) -> float:
        """The largest change of a value in the latest sweep."""
        return int(self.moved.max()) / ONE

    def once(self, pool: Executor, slack: float, fresh: bool) -> Iterator[int]:
        """Sweep every block, yielding the number of positions in each run as it ends."""
        settle = partial(self.settle, int(slack * ONE), fresh)
        for wave in self.waves:
            yield from pool.map(settle, wave) if len(wave) > 1 else map(settle, wave)

    def settle(self, slack: int, fresh: bool, run: range) -> int:
        sides, _, colourings = self.values.shape
        state, room = (self.values, self.moved, self.owed), kernel.scratch(colourings)
        kernel.sweep(*state, self.track, self.sides, run.start, run.stop, slack, fresh, room)
        return int(sides * len(run) * colourings)


def compile_kernel() -> None:
    """By settling no blocks of a pair in which both sides are about to win."""
    group = Group(0, 0, 1, 2)
    values = np.zeros((2, *group.shape), np.int32)
    Sweep((group, group.mirror), values, lambda _: values).settle(0, False, range(0))


def _waves(squares: Array, leading: int) -> list[list[range]]:
    """Cut the blocks into runs that agree on so many of the last squares, most advanced first.

    A move from one run to another changes the sum of those squares. So runs with equal sums, a
    *wave*, never read each other, and the values do not depend on the number of threads.
    """
    leading = min(leading, MOST_LEADING)
    firsts = np.arange((1 << leading) + 1, dtype=np.int32) << TRACK - leading
    bounds = np.searchsorted(squares, firsts).tolist()
    waves = defaultdict(list)
    for pattern in range(1 << leading):
        if run := range(bounds[pattern], bounds[pattern + 1]):
            waves[sum(bit + 1 for bit in range(leading) if pattern >> bit & 1)].append(run)
    return [sorted(waves[total], key=len, reverse=True) for total in sorted(waves, reverse=True)]
