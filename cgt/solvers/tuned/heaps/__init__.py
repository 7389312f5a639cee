"""Heap games, answered from the Grundy values of single heaps."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from cgt.compiler.source import NotCompiled
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import GrundyValues
from cgt.protocol import HeapGame, P
from cgt.protocol.kinds import has_independent_heaps
from cgt.runtime.units import times
from cgt.solvers.tuned.heaps.methods import method_for
from cgt.solvers.tuned.heaps.rules import Split, heap_rules, no_single_heaps, options_after
from cgt.solvers.tuned.heaps.sequence import GrundySequence
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution
from cgt.solving.solver import CompilingSolver, Run, Traits

__all__ = ["GrundySequence", "HeapSolution", "Heaps", "no_sequence"]

Position = tuple[int, ...]

SECONDS_EACH = 1e-6
LESS_THAN_A_SEARCH = 0.1
DENSE = 10**8  # past this many heaps, a search that skips some of them is the only hope


class Heaps(CompilingSolver):
    """The solver `sequence`: a position's value is the XOR of those of its heaps."""

    name = "sequence"
    declared_traits = Traits((GrundyValues,))

    def refusal(self, job: Job[P]) -> str | None:
        return "it does not count positions" if job.all else no_sequence(job)

    def cost(self, job: Job[Position]) -> float:
        heaps = heap_rules(job).fewest_heaps(max(job.position, default=0))
        # It never does more than a search would, unless that can skip most heaps.
        seconds = times(heaps, SECONDS_EACH)
        return seconds if heaps > DENSE else min(LESS_THAN_A_SEARCH, seconds)

    def compile_seconds(self, job: Job[P]) -> float:
        return method_for(heap_rules(job)).compile_seconds

    def begin(self, job: Job[Position]) -> Run[Position]:  # type: ignore[override]
        return HeapSolution(job).run


def no_sequence(job: Job[P]) -> str | None:
    """Say why the values of single heaps do not settle the game, or return None if they do."""
    is_plain = isinstance(job.game, HeapGame) and has_independent_heaps(job.game)
    return job.lacks(GrundyValues) if is_plain else no_single_heaps(job)


class HeapSolution(Solution[Position]):
    """Answers from a Grundy sequence, which it extends for larger heaps."""

    def __init__(self, job: Job[Position]) -> None:
        super().__init__(job, job.require(GrundyValues))
        self.sequence = GrundySequence(job)

    def run(self, compiled: bool) -> Self:
        if compiled:
            self.sequence.compile()
        self.sequence.reach(max(self.job.position, default=0))
        self.compiled = self.sequence.compiled
        return self

    def store_also(self, position: Position) -> None:
        with suppress(NotCompiled):  # then a new solve takes over
            self.sequence.reach(max(position, default=0))

    def stored_value(self, position: Position) -> int | None:
        if not self.sequence.knows(max(position, default=0)):
            return None
        return self.sequence.total(position)

    def candidate_options(self, position: Position, case: Case) -> Candidates[Position]:
        return options_after(position, self._winning_moves(position))

    def _winning_moves(self, position: Position) -> Iterator[tuple[int, Split]]:
        sequence, total = self.sequence, self.sequence.total(position)
        if total == 0:
            return
        for index, heap in enumerate(position):
            for split in sequence.splits_of_value(heap, sequence.value(heap) ^ total):
                yield index, split
