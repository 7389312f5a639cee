"""Bouton's rule for Nim, normal and misère, for heaps of any size."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import xor
from typing import Any

from cgt.games import Nim
from cgt.model.job import Job
from cgt.model.solution import GrundySolution, Solution
from cgt.protocol import Outcome, has_rules_of, replace
from cgt.solvers.solver import Solver

Heaps = tuple[int, ...]


class Formula(Solver):
    name = "formula"
    _gives_grundy = True

    def refusal(self, job: Job[Any]) -> str | None:
        return None if has_rules_of(job.game, Nim) else "it knows only the rules of Nim"

    def cost(self, job: Job[Any]) -> float:
        return 0.0

    def solve(self, job: Job[Heaps]) -> Solution[Heaps]:
        return Bouton(job)


class Bouton(GrundySolution[Heaps]):
    """Heaps that XOR to zero are lost. Misère play turns that round once no heap exceeds one."""

    def outcome(self, position: Heaps) -> Outcome:  # type: ignore[override]
        lost = reduce(xor, position, 0) == 0
        if self.game.misere and max(position, default=0) <= 1:
            lost = not lost
        return Outcome.LOSS if lost else Outcome.WIN

    def _grundy(self, position: Heaps) -> int:
        return reduce(xor, position, 0)

    def _candidates(self, position: Heaps) -> Iterator[Heaps]:
        total = reduce(xor, position, 0)
        for heap, size in enumerate(position):
            for left in sorted({0, 1, size ^ total} if self.game.misere else {size ^ total}):
                if left < size:
                    yield replace(position, heap, left)

    def _count(self) -> Counter[Outcome]:
        assert self.job.space is not None
        losses = count_balanced(self.position)
        # Among heaps of at most one, as many XOR to one as to zero, unless all must be empty.
        if self.game.misere and not any(self.position):
            losses = 0
        return Counter({Outcome.LOSS: losses, Outcome.WIN: self.job.space.size - losses})


def count_balanced(tops: Heaps) -> int:
    """How many tuples up to `tops`, entry by entry, XOR to zero.

    Group them by the highest bit at which some entry falls below its top. That entry's lower
    bits are then free, and exactly one choice of them balances the rest.
    """
    total = reduce(xor, tops, 0)
    count = int(total == 0)
    for bit in range(max(total.bit_length() - 1, 0), max(tops, default=0).bit_length()):
        free = 1 << bit
        none, even, odd = 1, 1, 0  # ways, by how many entries fall at this bit
        for top in tops:
            stays, falls = top % free + 1, top & free
            none, even, odd = none * stays, even * stays + odd * falls, odd * stays + even * falls
        count += (odd if total & free else even - none) // free
    return count
