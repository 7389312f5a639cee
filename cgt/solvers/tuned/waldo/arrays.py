"""The sweep in NumPy, for boards that are solved sooner than a compiler starts.

Boxes with equal tokens have the same shape and no moves between them, so they are solved side by
side, as one matrix with a byte for each position. Every step then copies whole rows.
"""

from collections.abc import Sequence
from math import comb

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cgt.solvers.tuned.waldo.layout import Layout, pack, unpack, words_for
from cgt.solvers.tuned.waldo.ranks import Bools, Ints, count_table, ranks_after_adding, ways
from cgt.solvers.tuned.waldo.sweep import WaldoSweep
from cgt.tables.shards import Read, Words
from cgt.tables.tasks import Advance


class ArraySweep(WaldoSweep):
    """Solves any layout by NumPy, with a byte for each position."""

    @property
    def scratch(self) -> int:
        layout = self.layout
        if layout.prefix:
            box = layout.box_positions(layout.width)
            matrix = 64 * max(shard.words for shard in self.shards)
            return 48 * layout.stacks * box + (2 * layout.stacks + 12) * matrix
        stacks = layout.rows // 2 + 2
        indices = stacks * comb(layout.width + stacks - 1, layout.width)
        return 5 * layout.box_positions(layout.width) + 32 * indices

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        layout = self.layout
        tokens, prefixes = layout.shards[index]
        if not layout.prefix:
            words = pack(plain_losses(layout.rows, layout.width, self.misere))
        elif not tokens:
            lost = empty_boxes(layout, self.misere)
            words = lost[prefixes.start : prefixes.stop].astype(np.uint64)
        else:
            words = self._solve_boxes(index, read, advance)
        advance(len(prefixes) * layout.box_positions(tokens))
        return words

    def _solve_boxes(self, index: int, read: Read, advance: Advance) -> Words:
        layout = self.layout
        tokens, prefixes = layout.shards[index]
        counts = layout.counts[: layout.stacks]
        won = np.zeros((len(prefixes), layout.box_positions(tokens)), np.bool_)
        for left in range(tokens):
            reached = unpack(self._united(index, left, read)).reshape(len(prefixes), -1)
            inherit(won, reached[:, occupied(layout, left)], counts, tokens, left)
            advance(0)
        padded = np.zeros((len(prefixes), 64 * layout.box_words(tokens)), np.bool_)
        padded[:, occupied(layout, tokens)] = settle(won, counts, successors(counts, tokens))
        return pack(padded)

    def _united(self, index: int, left: int, read: Read) -> Words:
        """Return, for each box, the union of the boxes of `left` tokens that its moves reach."""
        layout = self.layout
        tokens, prefixes = layout.shards[index]
        reached = ranks_after_adding(layout.counts, layout.prefix_totals(index), tokens - left)
        union = np.zeros((len(prefixes), layout.box_words(left)), np.uint64)
        for shard in layout.sources[index][left]:
            held = layout.shards[shard].prefixes
            lost = np.asarray(read(shard)).reshape(len(held), -1)
            for ranks in reached:
                start, stop = ranks.searchsorted([held.start, held.stop])
                union[start:stop] |= lost[ranks[start:stop] - held.start]
        return union.ravel()


def empty_boxes(layout: Layout, misere: bool) -> Bools:
    """Mark the lost boxes among those with no tokens, which form a board with fewer rows."""
    return plain_losses(layout.prefix - 1, layout.width, misere)


def occupied(layout: Layout, tokens: int) -> Bools:
    """Mark the bits of a box that are not padding."""
    inner_tokens = ways(layout.counts[: layout.stacks - layout.inner + 1], tokens)[0]
    sizes = layout.counts[layout.inner - 1, inner_tokens]
    runs = np.column_stack([sizes, 64 * words_for(sizes) - sizes]).ravel()
    return np.repeat(np.tile([True, False], len(sizes)), runs)


def plain_losses(rows: int, width: int, misere: bool) -> Bools:
    """Mark the lost positions of a board, in order of rank."""
    if not rows:
        return np.array([not misere])
    if rows == 1:  # a move reaches every shorter row, so there is one loss
        lost = np.zeros(width + 1, np.bool_)
        lost[1 if misere else 0] = True
        return lost
    prefix = (rows + 1) // 2  # keeps both sides of the matrices short
    counts = count_table(rows + 1, width)
    box_counts = counts[: rows + 1 - prefix]
    onto = successors(box_counts, width)
    stacks = np.arange(prefix)[:, None]

    levels = [plain_losses(prefix - 1, width, misere)[:, None]]  # [tokens][box, position]
    for tokens in range(1, width + 1):
        boxes = counts[prefix - 1, width - tokens]
        won = np.zeros((boxes, box_counts[-1, tokens]), np.bool_)
        sources = np.arange(boxes)
        for left in reversed(range(tokens)):
            sources = onto[width - left - 1][stacks, sources]
            reached = np.logical_or.reduce(levels[left].take(sources, axis=0))
            inherit(won, reached, box_counts, tokens, left)
        levels.append(settle(won, box_counts, onto[:tokens]))
    return interleave(levels, counts[: len(box_counts) + 1])


def interleave(levels: Sequence[Bools], counts: Ints) -> Bools:
    """Put levels in order of rank. The prefix varies fastest, so each column stays in one piece."""
    width = len(levels) - 1
    level_of_column = width - ways(counts, width)[0]
    sizes = np.array([len(lost) for lost in levels])[level_of_column]
    starts = sizes.cumsum() - sizes
    merged = np.empty(sizes.sum(), np.bool_)
    for tokens, lost in enumerate(levels):
        windows = sliding_window_view(merged, len(lost), writeable=True)
        windows[starts[level_of_column == tokens]] = lost.T
    return merged


def successors(counts: Ints, tokens: int) -> list[Ints]:
    """Return, at [s][j, n], the rank of way n of s tokens after one more goes on stack j.

    Adding it keeps the order, so these are the ways of s + 1 tokens with one on stack j.
    """
    stacks = np.diff(ways(counts, tokens), axis=0, prepend=0)
    # The ways of fewer tokens are the last ways of all of them, less some on the highest stack.
    tables = []
    for spare in reversed(range(tokens)):
        holds = stacks[:, -counts[-1, tokens - spare] :] > 0
        holds[-1] = stacks[-1, -holds.shape[1] :] > spare
        tables.append(np.array([np.flatnonzero(row) for row in holds]))
    return tables


def inherit(won: Bools, lost: Bools, counts: Ints, tokens: int, left: int) -> None:
    """Mark the positions that reach a loss in boxes of `left` tokens, by a move onto the prefix.

    For each top, those with enough tokens on it come last, and lead to the first of the other box.
    """
    for end, size in counts[:, [tokens, left]].tolist():
        won[:, end - size : end] |= lost[:, :size]


def settle(won: Bools, counts: Ints, onto: Sequence[Ints]) -> Bools:
    """Return the losses of boxes, given the positions that win by leaving them.

    Let P(m) be the losses with m tokens on `top` and none above, and Rj(m) the positions among
    those that win by a move onto stack j. With x + j for x with one more token on stack j:

        Rj(m)[x] = (P(m − 1) | Rj(m − 1))[x + j]
        P(m) = ~(R0(m) | R1(m) | …)
    """
    lost = np.ascontiguousarray(~won.T)
    for top in range(1, len(counts)):
        end = counts[top - 1, len(onto)]
        previous = lost[:end]
        runs = np.zeros((top, *previous.shape), np.bool_)
        for below in reversed(range(len(onto))):
            size = counts[top - 1, below]
            runs |= previous
            rows = onto[below][:top, :size] + len(previous) * np.arange(top)[:, None]
            runs = runs.reshape(-1, len(won)).take(rows, axis=0)
            previous = lost[end : end + size]
            previous &= ~runs.any(axis=0)
            end += size
    return np.ascontiguousarray(lost.T)
