"""Heap games, answered from the Grundy values of single heaps."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import xor
from typing import Any

from cgt.errors import InputError
from cgt.model.job import Job
from cgt.model.solution import GrundySolution
from cgt.protocol import HeapGame
from cgt.protocol.kinds import has_independent_heaps
from cgt.solvers.solver import Solver, times
from cgt.solvers.tuned.heaps.sequence import GrundySequence, method_for

__all__ = ["GrundySequence", "Heaps", "default_up_to", "grundy_sequence"]

Position = tuple[int, ...]

UP_TO, UP_TO_FOR_PROOF = 1000, 10_000  # the last heap of a sequence, by default
SECONDS_EACH = 1e-6
DENSE = 10**8  # past this many heaps, a search that skips some of them is the only hope
MOST_LISTED, SAMPLE = 100_000, 1000  # with more winning moves than the first, list the second


class Heaps(Solver):
    name = "sequence"
    _gives_grundy = True

    def refusal(self, job: Job[Any]) -> str | None:
        return "it does not count positions" if job.all else no_sequence(job)

    def cost(self, job: Job[Position]) -> float:
        heaps = method_for(job).fewest_heaps(max(job.position, default=0))
        # It never does more than a search would, unless that can skip most heaps.
        return times(heaps, SECONDS_EACH) if heaps > DENSE else min(0.1, heaps * SECONDS_EACH)

    def solve(self, job: Job[Position]) -> GrundySolution[Position]:
        solution = HeapSolution(job)
        solution._grundy(job.position)
        return solution


def no_sequence(job: Job[Any]) -> str | None:
    """Why the values of single heaps do not settle the game, if they do not."""
    if not isinstance(job.game, HeapGame):
        return "it is no cgt.HeapGame"
    if not has_independent_heaps(job.game):
        return "it has its own options(), so its heaps may not be independent"
    return job.no_grundy


def default_up_to(job: Job[Any]) -> int:
    return UP_TO_FOR_PROOF if grundy_sequence(job, 0).provable else UP_TO


def grundy_sequence(job: Job[Any], up_to: int) -> GrundySequence:
    """The values of the heaps from 0 to `up_to`, with their period if those heaps prove it."""
    if reason := no_sequence(job):
        raise InputError(f"Cannot list a Grundy sequence for {job.rules.name}: {reason}.")
    sequence = GrundySequence(job)
    sequence.reach(up_to)
    sequence.seek_period()
    return sequence


class HeapSolution(GrundySolution[Position]):
    def __init__(self, job: Job[Position]) -> None:
        super().__init__(job)
        self._sequence = GrundySequence(job)

    def _grundy(self, position: Position) -> int:
        self._sequence.reach(max(position, default=0))
        self.compiled = self._sequence.compiled
        return reduce(xor, map(self._sequence.value, position), 0)

    def _candidates(self, position: Position) -> Iterator[Position]:
        moves = list(islice(self._winning_moves(position), MOST_LISTED + 1))
        self._lists_all_moves = len(moves) <= MOST_LISTED
        for index, pair in moves if self._lists_all_moves else moves[:SAMPLE]:
            yield (*position[:index], *filter(None, pair), *position[index + 1 :])

    def _winning_moves(self, position: Position) -> Iterator[tuple[int, tuple[int, int]]]:
        sequence, total = self._sequence, self._grundy(position)
        for index, heap in enumerate(position):
            for pair in sequence.splits_worth(heap, sequence.value(heap) ^ total):
                yield index, pair
