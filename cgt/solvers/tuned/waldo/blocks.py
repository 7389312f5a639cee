"""The compiled sweep: cut a shard's work into short calls of the kernels."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cgt.solvers.tuned.waldo.arrays import empty_boxes
from cgt.solvers.tuned.waldo.layout import Layout
from cgt.solvers.tuned.waldo.packing import words_for
from cgt.solvers.tuned.waldo.ranks import Ints, ways
from cgt.solvers.tuned.waldo.sweep import WaldoSweep
from cgt.tables.shards import Read, Words
from cgt.tables.tasks import Advance

if TYPE_CHECKING:
    from cgt.solvers.tuned.waldo.kernels import Masks

POSITIONS_A_CALL = 2**25


class BlockSweep(WaldoSweep):
    """For layouts with a prefix."""

    @property
    def compiled(self) -> bool:
        return True

    @property
    def scratch(self) -> int:
        layout = self.layout
        runs = 8 * (layout.inner + 1) * (int(self._block_words[-1]) + 1)
        links = max(tokens * len(prefixes) for tokens, prefixes in layout.shards) * layout.prefix
        uppers = layout.stacks - layout.inner
        chains = int(layout.counts[uppers - 1, -1]) * (uppers + 2) if uppers else 0
        return runs + 80 * links + 32 * chains

    @property
    def tables(self) -> int:
        return 8 * (self.layout.inner + 1) * int(self._block_words.sum())

    def prepare(self) -> None:
        tiny = BlockSweep(Layout(rows=2, width=1, prefix=1, inner=1, shard_words=1), self.misere)
        tiny.solve(1, lambda _: np.zeros(1, np.uint64), lambda _: None)

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        tokens, prefixes = self.layout.shards[index]
        if not tokens:
            advance(len(prefixes))
            return empty_boxes(self.layout, prefixes, self.misere)
        # Not `zeros`, whose pages would each fault twice: when first read, and when first written.
        boxes = np.full((len(prefixes), self.layout.box_words(tokens)), 0, np.uint64)
        self._inherit(boxes, index, read, advance)
        self._settle(boxes, tokens, advance)
        return boxes.ravel()

    def _inherit(self, boxes: Words, index: int, read: Read, advance: Advance) -> None:
        from cgt.solvers.tuned.waldo.kernels import inherit

        layout = self.layout
        tokens = layout.shards[index].tokens
        for shard, targets, sources in layout.links(index):
            left, prefixes = layout.shards[shard]
            # The kernels check no bounds, but this refuses a shard of the wrong size.
            others = np.asarray(read(shard)).reshape(len(prefixes), layout.box_words(left))
            others.flags.writeable = False  # one compiled version serves memory and files
            inherit(boxes, tokens, targets, others, left, sources, layout.spans)
            del others  # unmap it before the next is mapped
            advance(0)

    def _settle(self, boxes: Words, tokens: int, advance: Advance) -> None:
        from cgt.solvers.tuned.waldo.kernels import settle_chains, settle_first_blocks

        layout, masks = self.layout, self._masks
        runs = np.empty((layout.inner + 1, self._block_words[tokens] + 1), np.uint64)
        pieces = list(self._chains(tokens))
        step = max(1, POSITIONS_A_CALL // (64 * boxes.shape[1]))
        for first in range(0, len(boxes), step):
            batch = boxes[first : first + step]
            settle_first_blocks(batch, tokens, layout.spans, masks, runs)
            advance(len(batch) * int(layout.counts[layout.inner - 1, tokens]))
            for chains, positions in pieces:
                settle_chains(batch, chains, layout.spans, masks, runs)
                advance(len(batch) * positions)

    def _chains(self, tokens: int) -> Iterator[tuple[Ints, int]]:
        """The chains of a box, a call's worth at a time, with their number of positions.

        A move onto an upper stack leads to a chain of higher rank, so the last comes first.
        """
        layout = self.layout
        for uppers in range(1, layout.stacks - layout.inner + 1):
            # A chain needs an inner token to lift to its top.
            chains = np.ascontiguousarray(ways(layout.counts[:uppers], tokens - 1).T[::-1] + 1)
            sizes = layout.counts[layout.inner, chains[:, 0] - 1]
            cuts = 1 + np.flatnonzero(np.diff(sizes.cumsum() // POSITIONS_A_CALL))
            for start, end in zip([0, *cuts], [*cuts, len(chains)], strict=True):
                yield chains[start:end], int(sizes[start:end].sum())

    @cached_property
    def _block_words(self) -> Ints:
        """By tokens on the inner stacks."""
        bits: Ints = self.layout.counts[self.layout.inner - 1]
        return words_for(bits)

    @cached_property
    def _masks(self) -> Masks:
        from cgt.solvers.tuned.waldo.kernels import Masks, fill_masks

        sizes = self._block_words
        masks = Masks(np.zeros((self.layout.inner, sizes.sum()), np.uint64), sizes.cumsum() - sizes)
        fill_masks(masks, self.layout.spans, np.full(sizes[-1], ~np.uint64(0)))
        return masks
