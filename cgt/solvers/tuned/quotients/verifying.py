"""Prove that a candidate gives the outcome of every position, or find the least where it does not.

It is right if no loss has a move to a loss, and every other position but the empty one has such a
move. There are infinitely many positions, but the second test needs only two things of each, X:

    its element, and
    its *safe* elements: the z for which X, beside a position of element z, is said to lose or has
    a move within X to a loss.

X passes if the identity is safe. Those of a sum follow from those of its terms:

    z is safe for X + Y  if  z·element(Y) is safe for X, or z·element(X) is safe for Y

Suppose a lesser position has X's element, and its safe set is a subset of X's. Then any sum with X
that fails has a lesser that fails, so X is dropped. Finitely many positions are left. A new heap is
added once to each of them in order, then twice, and so on. That is the order of positions, so the
first failure met is the least.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cgt.runtime.progress import Meter
from cgt.solvers.tuned.quotients.candidate import (
    IDENTITY,
    Bools,
    Candidate,
    Heaps,
    Ints,
    elements_of,
    least_positions,
)

CELLS = 1 << 22  # of a block of positions' safe elements, that are computed at once


class Block(NamedTuple):
    """Some positions that have not been dropped, in order."""

    positions: list[Heaps]
    elements: Ints
    safe: Bools  # a row for each


class Verifier:
    """Takes the heaps one by one, each with its `options`: the elements that its moves leave."""

    def __init__(self, candidate: Candidate, meter: Meter) -> None:
        self._monoid, self._meter = candidate, meter
        self._loses = candidate.losses[candidate.table]  # whether each product does
        self._blocks: list[Block] = []
        self._unsafe: list[list[int]] = [[] for _ in range(candidate.order)]  # as bits, by element

    def first_failure(self, splits: Sequence[Ints]) -> Heaps | None:
        """Among the candidate's own heaps, given the splits of each."""
        monoid = self._monoid
        options = [elements_of(each, monoid.elements, monoid.times) for each in splits]
        bound = min(self._losses_to_losses(options), default=None)
        for heap, each in enumerate(options[: bound[0] + 1] if bound else options):
            if len(each) and (failure := self.add(heap, monoid.elements[heap], each)):
                return min(failure, bound or failure)
        return bound

    def _winning(self, options: Ints) -> Bools:
        """The elements beside which one of a heap's moves leaves a loss."""
        return np.asarray(self._loses[options].any(axis=0))

    def _losses_to_losses(self, options: Sequence[Ints]) -> Iterator[Heaps]:
        """For each heap, the least loss in which a move in that heap leaves a loss."""
        monoid = self._monoid
        least = least_positions(monoid.elements, monoid.order, monoid.times)
        for heap, each in enumerate(options):
            is_wrong = self._winning(each) & self._loses[monoid.elements[heap]]
            for index in np.flatnonzero(is_wrong[least.elements])[:1]:
                yield tuple(sorted((heap, *least.position(index)), reverse=True))

    def possible_elements(self, options: Ints) -> list[int]:
        """For a new heap, those with which no loss has a move to a loss; the likeliest first."""
        winning = self._winning(options)
        possible = np.flatnonzero(~self._loses[:, winning].any(axis=1)).tolist()
        return sorted(possible, key=lambda each: not self._is_dropped(each, winning))

    def _is_dropped(self, element: int, winning: Bools) -> bool:
        """Whether a heap is, and so all sums that have it."""
        (unsafe,) = _as_bits(~(winning | self._loses[element])[None])
        return self._is_covered(element, unsafe)

    def _is_covered(self, element: int, unsafe: int) -> bool:
        """Whether a position that has been kept is unsafe wherever this one is."""
        return not unsafe or any(unsafe & ~other == 0 for other in self._unsafe[element])

    def add(self, heap: int, element: int, options: Ints) -> Heaps | None:
        """The least position with this as its largest heap, that lacks its move to a loss.

        If there is one, the heap is not added.
        """
        winning = self._winning(options)
        if self._is_dropped(element, winning):
            return None
        table, safe = self._monoid.table, winning | self._loses[element]
        blocks, counts = len(self._blocks), list(map(len, self._unsafe))
        nothing = Block([()], np.array([IDENTITY]), np.zeros((1, len(safe)), bool))
        waiting = [nothing, *self._blocks]
        for block in waiting:
            sums = block.safe[:, table[element]] | safe[table[block.elements]]
            if not sums[:, IDENTITY].all():
                del self._blocks[blocks:]
                self._unsafe = [each[:n] for each, n in zip(self._unsafe, counts, strict=True)]
                return (heap, *block.positions[int(np.argmin(sums[:, IDENTITY]))])
            elements = self._monoid.times(block.elements, element)
            if kept := self._keep(elements, sums):
                positions = [(heap, *block.positions[index]) for index in kept]
                self._blocks.append(Block(positions, elements[kept], sums[kept]))
                waiting.append(self._blocks[-1])
            self._meter.advance(len(elements))
        self._blocks = _merged(self._blocks, CELLS // len(safe))
        return None

    def _keep(self, elements: Ints, safe: Bools) -> list[int]:
        kept = []
        for index, (element, unsafe) in enumerate(
            zip(elements.tolist(), _as_bits(~safe), strict=True)
        ):
            if not self._is_covered(element, unsafe):
                self._unsafe[element].append(unsafe)
                kept.append(index)
        return kept


def _as_bits(rows: Bools) -> list[int]:
    return [int.from_bytes(row, "little") for row in np.packbits(rows, axis=1)]


def _merged(blocks: list[Block], most: int) -> list[Block]:
    """The same positions in fewer blocks, since each costs some time however small it is."""
    merged = blocks[:1]
    for block in blocks[1:]:
        last = merged[-1]
        if len(last.positions) + len(block.positions) > most:
            merged.append(block)
        else:
            elements, safe = (
                np.concatenate(pair) for pair in zip(last[1:], block[1:], strict=True)
            )
            merged[-1] = Block(last.positions + block.positions, elements, safe)
    return merged
