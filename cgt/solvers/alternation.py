"""Who wins a partizan game, with no canonical forms.

The player to move is put into the position. That makes a plain game, the *alternating game*, which
any solver can take.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Generic

from cgt.errors import CycleError, OutOfMemory
from cgt.games.derived import EITHER, LEFT, RIGHT, Alternating, AlternatingEverywhere, Pair
from cgt.model.arrays import Ints, Numbers
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import PartizanOutcomes
from cgt.model.theories.partizan import OutcomePair
from cgt.protocol import P
from cgt.solvers.graph import ExtendedGraph, GraphSolution
from cgt.solvers.numbered import Numbering
from cgt.solvers.partizan_graph import (
    CountedClasses,
    PartizanGraph,
    graph_of_positions,
    options_first,
    outcome_pairs,
    outcomes_by_retrograde,
    outcomes_in_order,
)
from cgt.solvers.search import TO_A_WINNING_MOVE
from cgt.solvers.search.interpreted import Search
from cgt.solving import runner
from cgt.solving.cache import value_of
from cgt.solving.moves import Candidates, best_options
from cgt.solving.selection import refusal
from cgt.solving.solution import Solution
from cgt.solving.solver import CompilingSolver, Reduction, Run, Solver, Traits


class Alternation(Reduction):
    """The solver `alternation`, which hands the alternating game to another solver."""

    name = "alternation"
    declared_traits = Traits((PartizanOutcomes,), proves=True, takes_roots=True)

    def cost(self, job: Job[P]) -> float:
        return TO_A_WINNING_MOVE

    def reduce(self, job: Job[P]) -> Job[Pair]:
        return _alternating(job, job.all)

    def by(self, solver: Solver, is_named: bool) -> Solver:
        return AlternationBy(solver, is_named)

    def solve(self, job: Job[P]) -> Solution[P]:
        return runner.solve(job, self)  # whose plan says which solver takes the reduced job


class AlternationBy(Solver):
    """Has one solver do the alternating game. It goes by that solver's name."""

    def __init__(self, solver: Solver, is_named: bool) -> None:
        self._solver, self._is_named, self.name = solver, is_named, solver.name
        traits = solver.declared_traits
        self.declared_traits = replace(
            Alternation.declared_traits,
            stops_at_cycles=traits.stops_at_cycles,
            proves=traits.proves,
        )

    def refusal(self, job: Job[P]) -> str | None:
        return refusal(self._solver, _alternating(job, job.all))

    def solve(self, job: Job[P]) -> Solution[P]:
        if job.all and not self._is_named:
            with suppress(OutOfMemory):
                return WholeAlternation(self._solver).solve(job)
            gc.collect()  # the solver itself may do with less memory, as it need keep no moves
        # A graph cannot grow, so have it hold every position that may be asked about.
        is_whole = job.all or (job.history.cyclic and not job.winner and not self._is_named)
        alternating = runner.run(self._solver, _alternating(job, is_whole))
        alternating.on_demand.solver = self._solver if self._is_named else None
        return Alternated(job, alternating)


class WholeAlternation(CompilingSolver):
    """Settles all positions by the method of `dfs` or `graph`, on the partizan game's own graph.

    That asks the rules once about each position, where the alternating game would ask twice.
    """

    def __init__(self, solver: Solver) -> None:
        self.name, self._stops_at_cycles = solver.name, solver.declared_traits.stops_at_cycles

    def begin(self, job: Job[P]) -> Run[P]:
        if self._stops_at_cycles:
            everywhere = _alternating(job, is_whole=True)
            Search(everywhere, everywhere.theory).glance()

        def run(compiled: bool) -> Solution[P]:
            graph = graph_of_positions(job, compiled)
            return CountedSides(job, graph, self._packed_values(job, graph), self.name)

        return run

    def _packed_values(self, job: Job[P], graph: PartizanGraph[P]) -> Numbers:
        if not self._stops_at_cycles:
            return outcomes_by_retrograde(job, graph)
        order = options_first(job, graph)
        if order is None:
            raise CycleError(f"{job.rules.name} has a cycle, {job.consequence_of_a_cycle}.")
        return outcomes_in_order(job, graph, order)


def _alternating(job: Job[P], is_whole: bool) -> Job[Pair]:
    """Return the job on the alternating game. If whole, it reaches all that the two players can."""
    kind, player = (AlternatingEverywhere, EITHER) if is_whole else (Alternating, LEFT)
    game = kind(job.game, (job.position, player), misere=job.game.misere)
    roots = [(root, player) for root in job.roots]
    return job.derived(game, all=is_whole, roots=roots, symmetry=job.merges_twins)


class Alternated(Solution[P]):
    """Both players' outcomes, looked up in a solution of the alternating game, or solved by it."""

    def __init__(self, job: Job[P], alternating: Solution[Pair]) -> None:
        super().__init__(job, job.require(PartizanOutcomes))
        self.merges_twins, self.compiled = job.merges_twins, alternating.compiled
        self._alternating = alternating
        self.stored_value(job.position)  # so that Right's start is settled within the same limits

    def stored_value(self, position: P) -> OutcomePair:
        theory = self._alternating.job.theory
        left = value_of(self._alternating, (position, LEFT), theory)
        right = value_of(self._alternating, (position, RIGHT), theory)
        return OutcomePair(left, right)

    def candidate_options(self, position: P, case: Case) -> Candidates[P]:
        player = LEFT if case.player == "left" else RIGHT
        best = best_options(self._alternating, (position, player))
        return Candidates([option for option, _ in best])


class CountedSides(Alternated[P], CountedClasses[P]):
    """Both players' outcomes at every position of a graph, with the counts of their classes."""

    def __init__(self, job: Job[P], graph: PartizanGraph[P], values: Numbers, solver: str) -> None:
        reduced = replace(_alternating(job, is_whole=False), stored_by_twins=job.merges_twins)
        alternating = GraphSolution(reduced, NodeNumbering(graph.numbering), values)
        alternating.solver, alternating.compiled = solver, graph.compiled
        alternating.extended_by = ExtendedGraph
        super().__init__(job, alternating)
        self.hold(graph, outcome_pairs(values))


class NodeNumbering(Numbering[Pair], Generic[P]):
    """Numbers the alternating game: position n is 2n with Left to move, and 2n + 1 with Right."""

    def __init__(self, positions: Numbering[P]) -> None:
        self._of_positions = positions

    def number(self, key: Pair) -> int | None:
        position, player = key
        number = self._of_positions.number(position)
        return None if number is None else 2 * number + player

    def positions(self, numbers: Sequence[int] | Ints) -> Iterator[Pair]:
        positions = self._of_positions.positions([number // 2 for number in numbers])
        return zip(positions, (int(number % 2) for number in numbers), strict=True)
