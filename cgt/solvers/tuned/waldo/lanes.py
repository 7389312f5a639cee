"""The compiled sweep: give the kernels their memory, and cut a shard's work into short calls."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cgt.runtime import system
from cgt.solvers.tuned.waldo.arrays import empty_boxes
from cgt.solvers.tuned.waldo.layout import Layout
from cgt.solvers.tuned.waldo.ranks import Bools, terms
from cgt.solvers.tuned.waldo.sweep import WaldoSweep
from cgt.tables.shards import Read, Words
from cgt.tables.tasks import Advance

if TYPE_CHECKING:
    from cgt.solvers.tuned.waldo.kernels import Sources

BATCH, LEAST_BATCH = 1024, 64  # boxes; fewer where they are large
BATCH_WORDS = 2**22  # that a batch should keep within
POSITIONS_A_CALL = 2**27
MOST_HELD = 16  # shards, each of which may keep a file open
SQUARES_WORDS = 64 * 8
UNION_WORDS = 2048  # which stay in the nearest cache
SCRATCH_ARRAYS = 5  # the last fields of a Scratch
BYTES_AN_EMPTY_BOX = 6  # while NumPy solves them
SPARE_WORDS = 8  # a vector past the end of the buffer


class ThreadMemory:
    """One thread's memory. It is kept from shard to shard, as new pages are dear."""

    def __init__(self, layout: Layout, size: int) -> None:
        from cgt.solvers.tuned.waldo.kernels import Scratch

        # The kernels get only addresses, so this keeps the memory alive. The squares come first,
        # as a word before the buffer is read too.
        self._words = np.frombuffer(system.zeroed_pages(size), np.uint64)
        squares, buffer = self._words[:SQUARES_WORDS], self._words[SQUARES_WORDS:]
        numbers = np.empty((SCRATCH_ARRAYS, (layout.rows + 1) * (layout.width + 1)), np.int64)
        self.scratch = Scratch(8 * UNION_WORDS, _address(buffer), _address(squares), *numbers)


class LaneSweep(WaldoSweep):
    """Solves by the kernels. The layout needs two stacks or more in the prefix, and two inner."""

    @property
    def compiled(self) -> bool:
        return True

    @cached_property
    def scratch(self) -> int:
        lanes = (
            self.layout.box_words(tokens) * _round_up(min(self._batch(tokens), len(prefixes)), 8)
            for tokens, prefixes in self.layout.shards
        )
        return 8 * (SQUARES_WORDS + max(UNION_WORDS, *lanes) + SPARE_WORDS)

    @property
    def tables(self) -> int:
        layout = self.layout
        return BYTES_AN_EMPTY_BOX * int(layout.counts[layout.prefix - 1, layout.width])

    def _batch(self, tokens: int) -> int:
        fitting = BATCH_WORDS // self.layout.box_words(tokens)
        in_whole_squares = fitting - fitting % LEAST_BATCH
        return min(BATCH, max(LEAST_BATCH, in_whole_squares))

    def prepare(self) -> None:
        tiny = LaneSweep(Layout(rows=3, width=1, prefix=2, inner=2, shard_words=2), self.misere)
        tiny.solve(1, lambda _: np.zeros(2, np.uint64), lambda _: None)

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        from cgt.solvers.tuned.waldo.kernels import Stacks, Stretch, inherit, settle

        layout = self.layout
        tokens, prefixes = layout.shards[index]
        if not tokens:
            advance(len(prefixes))
            return self._empty_boxes[prefixes.start : prefixes.stop].astype(np.uint64)

        counts = layout.counts[: layout.prefix]
        prefix = Stacks(counts, terms(counts), layout.prefix, layout.width - tokens)
        box = Stacks(layout.spans, terms(layout.spans), layout.inner, tokens)
        memory, box_words = self._memory, layout.box_words(tokens)
        # Not `zeros`, whose pages would each fault twice: when first read, and when first written.
        boxes = np.full((len(prefixes), box_words), 0, np.uint64)
        batch = self._batch(tokens)
        step = batch * max(1, POSITIONS_A_CALL // (64 * box_words * batch))
        stretches = [
            Stretch(prefixes[at], len(prefixes[at : at + step]), _address(boxes[at]), batch)
            for at in range(0, len(prefixes), step)
        ]
        for sources in self._sources(index, read):
            for stretch in stretches:
                inherit(prefix, box, stretch, sources, memory.scratch)
                advance(0)
        for stretch in stretches:
            settle(box, stretch, memory.scratch)
            advance(stretch.boxes * layout.box_positions(tokens))
        return boxes.ravel()

    def _sources(self, index: int, read: Read) -> Iterator[Sources]:
        """Yield the shards that one reads, a few levels at a time, each lot held until the next."""
        from cgt.solvers.tuned.waldo.kernels import Sources

        layout, held, fewest = self.layout, [], 0
        addresses = np.zeros(len(layout.shards), np.int64)
        for left, shards in enumerate(layout.sources[index]):
            for shard in shards:
                held.append(self._checked(shard, read(shard)))
                addresses[shard] = _address(held[-1])
            is_last = left == layout.shards[index].tokens - 1
            if is_last or len(held) >= MOST_HELD or sum(map(len, held)) >= layout.shard_words:
                yield Sources(fewest, left, addresses, *layout.level_arrays)
                held, fewest = [], left + 1

    def _checked(self, shard: int, words: Words) -> Words:
        """Return a shard's words if they have the right size, as the kernels check no bounds."""
        expected = self.shards[shard].words
        if words.shape != (expected,) or words.strides != (8,):
            raise ValueError(f"shard {shard} has {words.size} words, not {expected}")
        return words

    @cached_property
    def _empty_boxes(self) -> Bools:
        return empty_boxes(self.layout, self.misere)

    @cached_property
    def _by_thread(self) -> threading.local:
        return threading.local()

    @property
    def _memory(self) -> ThreadMemory:
        own = self._by_thread
        if not hasattr(own, "memory"):
            own.memory = ThreadMemory(self.layout, self.scratch)
        memory: ThreadMemory = own.memory
        return memory


def _address(words: Words) -> int:
    return int(words.ctypes.data)


def _round_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit
