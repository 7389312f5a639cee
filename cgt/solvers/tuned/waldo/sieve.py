"""The sweep for thin boards: visit the positions in order and strike out those that reach a loss.

Losses are rare on a thin board, so this takes a few steps a position however long the board is.
The same functions run as plain Python and compiled.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cgt.solvers.tuned.jit import Buffer
from cgt.solvers.tuned.waldo.layout import Layout
from cgt.solvers.tuned.waldo.ranks import Ints
from cgt.solvers.tuned.waldo.sweep import WaldoSweep
from cgt.tables.shards import Read, Words
from cgt.tables.tasks import Advance

Sift = Callable[[Buffer, Buffer, Buffer, Buffer, int, int], int]


class SieveSweep(WaldoSweep):
    """Solves the plain layout, in Python."""

    @property
    def scratch(self) -> int:
        return 16 * (min(self.layout.rows, self.layout.width) + 2)

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        positions, words, _ = self.shards[index]
        lost = np.full(words, ~np.uint64(0), "<u8")
        lost[-1] >>= np.uint64(-positions % 64)
        lost[0] -= np.uint64(self.misere)  # bit 0 is the empty board
        heights, totals = np.zeros((2, self.scratch // 16), np.int64)
        done = 0
        while done < positions:
            reached = self._sift(lost.view(np.uint8), self.layout.counts, heights, totals, done)
            advance(reached - done)
            done = reached
        return lost

    def _sift(
        self, lost: NDArray[np.uint8], counts: Ints, heights: Ints, totals: Ints, start: int
    ) -> int:
        return sift(lost.data, counts.data, heights.data, totals.data, start, 2**16)


class CompiledSieveSweep(SieveSweep):
    """Solves the plain layout, compiled by Numba."""

    @property
    def compiled(self) -> bool:
        return True

    def prepare(self) -> None:
        CompiledSieveSweep(Layout.plain(1, 1), self.misere).solve(0, [].__getitem__, lambda _: None)

    def _sift(
        self, lost: NDArray[np.uint8], counts: Ints, heights: Ints, totals: Ints, start: int
    ) -> int:
        return _compiled_sift()(lost, counts, heights, totals, start, 2**22)


@cache
def _compiled_sift() -> Sift:
    from cgt.solvers.tuned.jit.kernel import inline, lean_kernel

    for helper in (find_stacks, rank_without, strike_predecessors):
        inline(helper)
    return lean_kernel(sift)


def sift(
    lost: Buffer, counts: Buffer, heights: Buffer, totals: Buffer, rank: int, steps: int
) -> int:
    """Go on from `rank` for about `steps`, and return the next rank.

    Every move lowers the rank, so a bit that is still set when its turn comes is a loss.
    """
    rows, width = counts.shape[0] - 1, counts.shape[1] - 1
    while rank < counts[rows, width] and steps > 0:
        ahead = lost[rank >> 3] >> (rank & 7)
        if ahead & 1:
            filled = find_stacks(counts, rank, heights, totals)
            strike_predecessors(lost, counts, heights, totals, filled)
            steps -= rows + width * (rows + 1 - heights[0])
        rank = rank + 1 if ahead > 1 else (rank | 7) + 1
        steps -= 1
    return int(min(rank, counts[rows, width]))


def find_stacks(counts: Buffer, rank: int, heights: Buffer, totals: Buffer) -> int:
    """List the stacks that hold tokens, from the top down, and return how many there are.

    The ith is stack heights[i], with totals[i] tokens on it and below it.
    """
    height, tokens = counts.shape[0] - 1, counts.shape[1] - 1
    filled = 0
    while tokens:
        from_end = counts[height, tokens] - rank
        totals[filled] = tokens
        while tokens and counts[height, tokens - 1] >= from_end:
            tokens -= 1
        rank = counts[height, tokens] - from_end
        if tokens < totals[filled]:
            heights[filled] = height
            filled += 1
        height -= 1
    totals[filled] = 0
    return filled


def strike_predecessors(
    lost: Buffer, counts: Buffer, heights: Buffer, totals: Buffer, filled: int
) -> None:
    """Undo each move: lift tokens from any stack to a higher one, which must then be the top."""
    stacks, width = counts.shape[0], counts.shape[1] - 1
    for source in range(filled):
        lowest_top = max(heights[0], heights[source] + 1)
        if lowest_top == stacks:
            continue
        for lifted in range(1, totals[source] - totals[source + 1] + 1):
            rest = rank_without(counts, heights, totals, filled, source, lifted)
            for top in range(lowest_top, stacks):
                rank = rest + counts[top, width] - counts[top, width - lifted]
                lost[rank >> 3] &= ~(1 << (rank & 7))


def rank_without(
    counts: Buffer, heights: Buffer, totals: Buffer, filled: int, source: int, lifted: int
) -> int:
    """Return the rank of what is left when tokens are lifted from the listed stack `source`."""
    rank = 0
    for i in range(filled):
        total = totals[i] - (lifted if i <= source else 0)
        below = totals[i + 1] - (lifted if i < source else 0)
        rank += counts[heights[i], total] - counts[heights[i], below]
    return rank
