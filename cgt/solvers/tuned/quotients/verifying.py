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

from cgt.solvers.tuned.quotients.candidate import (
    IDENTITY,
    IN_PYTHON,
    Bools,
    Candidate,
    Heaps,
    Ints,
    Work,
    elements_of,
    least_positions,
)

CELLS = 1 << 22  # of a block of positions' safe elements, that are computed at once
COMPARISON = 8  # the cost of comparing two safe sets, in reads of an entry


class Block(NamedTuple):
    """Some positions that have not been dropped, in order."""

    positions: list[Heaps]
    elements: Ints
    safe: Bools  # a row for each


class Verifier:
    """Tests a candidate heap by heap. A heap's `options` are the elements that its moves leave."""

    def __init__(self, candidate: Candidate, work: Work) -> None:
        self._monoid, self._work = candidate, work
        self._loses = candidate.losses[candidate.table]  # whether each product does
        self._blocks: list[Block] = []
        self._unsafe: list[list[int]] = [[] for _ in range(candidate.order)]  # as bits, by element
        work.count(candidate.order**2)

    def first_failure(self, splits: Sequence[Ints]) -> Heaps | None:
        """Return the least position of the candidate's heaps at which it fails, if there is one."""
        monoid = self._monoid
        options = [elements_of(each, monoid.elements, monoid.times) for each in splits]
        bound = min(self._losses_to_losses(options), default=None)
        self._work.count(positions=2 * len(splits))
        if bound:
            options = options[: bound[0] + 1]  # a position with a larger heap is no less
        for heap, each in enumerate(options):
            if len(each) and (failure := self.add(heap, monoid.elements[heap], each)):
                return min(failure, bound or failure)
        return bound

    def _winning(self, options: Ints) -> Bools:
        """Mark the elements beside which one of a heap's moves leaves a loss."""
        self._work.count(len(options) * self._monoid.order // 8)
        return np.asarray(self._loses[options].any(axis=0))

    def _losses_to_losses(self, options: Sequence[Ints]) -> Iterator[Heaps]:
        """Yield, for each heap, the least loss in which a move in that heap leaves a loss."""
        monoid = self._monoid
        least = least_positions(monoid.elements, monoid.order, monoid.times)
        for heap, each in enumerate(options):
            is_wrong = self._winning(each) & self._loses[monoid.elements[heap]]
            for index in np.flatnonzero(is_wrong[least.elements])[:1]:
                yield tuple(sorted((heap, *least.position(index)), reverse=True))

    def possible_elements(self, options: Ints) -> list[int]:
        """List the elements for a new heap that give no loss a move to a loss, likeliest first."""
        winning = self._winning(options)
        possible = np.flatnonzero(~self._loses[:, winning].any(axis=1)).tolist()
        self._work.count(self._loses.size // 4 + 2 * IN_PYTHON * len(possible))
        return sorted(possible, key=lambda each: not self._is_dropped(each, winning))

    def _is_dropped(self, element: int, winning: Bools) -> bool:
        """Return whether a single heap is dropped, and with it all the sums that have it."""
        (unsafe,) = _as_bits(~(winning | self._loses[element])[None])
        return self._is_covered(element, unsafe)

    def _is_covered(self, element: int, unsafe: int) -> bool:
        """Return whether a position that has been kept is unsafe wherever this one is."""
        return not unsafe or any(unsafe & ~other == 0 for other in self._unsafe[element])

    def add(self, heap: int, element: int, options: Ints) -> Heaps | None:
        """Add a heap with an element, and return None; or, if that fails, return where.

        That is the least position, with this as its largest heap, that lacks its move to a loss.
        The heap is then not added.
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
            self._work.count(sums.size + IN_PYTHON * len(sums), positions=3)
            if not sums[:, IDENTITY].all():
                del self._blocks[blocks:]
                self._unsafe = [each[:n] for each, n in zip(self._unsafe, counts, strict=True)]
                return (heap, *block.positions[int(np.argmin(sums[:, IDENTITY]))])
            elements = self._monoid.times(block.elements, element)
            if kept := self._keep(elements, sums):
                positions = [(heap, *block.positions[index]) for index in kept]
                self._blocks.append(Block(positions, elements[kept], sums[kept]))
                waiting.append(self._blocks[-1])
        self._blocks = _merged(self._blocks, CELLS // len(safe))
        return None

    def _keep(self, elements: Ints, safe: Bools) -> list[int]:
        """Record the positions that no earlier one covers, and return their indexes."""
        kept, compared = [], 0
        positions = zip(elements.tolist(), _as_bits(~safe), strict=True)
        for index, (element, unsafe) in enumerate(positions):
            compared += len(self._unsafe[element])
            if not self._is_covered(element, unsafe):
                self._unsafe[element].append(unsafe)
                kept.append(index)
        self._work.count(COMPARISON * compared, positions=0)
        return kept


def _as_bits(rows: Bools) -> list[int]:
    return [int.from_bytes(row, "little") for row in np.packbits(rows, axis=1)]


def _merged(blocks: list[Block], most: int) -> list[Block]:
    """Join blocks up to `most` positions, since each costs some time however small it is."""
    merged = blocks[:1]
    for block in blocks[1:]:
        last = merged[-1]
        if len(last.positions) + len(block.positions) > most:
            merged.append(block)
        else:
            elements = np.concatenate([last.elements, block.elements])
            safe = np.concatenate([last.safe, block.safe])
            merged[-1] = Block(last.positions + block.positions, elements, safe)
    return merged
