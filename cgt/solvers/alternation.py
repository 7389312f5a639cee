"""Who wins a partizan game, with no values: put the player to move into the position."""

from dataclasses import replace

from cgt.games.derived import EITHER, LEFT, RIGHT, Alternating, AlternatingEverywhere, Pair
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import PartizanOutcomes
from cgt.model.theories.partizan import Sides
from cgt.protocol import P
from cgt.solvers.search import TO_A_WINNING_MOVE
from cgt.solving import planner
from cgt.solving.cache import value_of
from cgt.solving.moves import Candidates, best_options
from cgt.solving.selection import refusal
from cgt.solving.solution import Solution
from cgt.solving.solver import Reduction, Solver, Traits


class Alternation(Reduction):
    name = "alternation"
    declared_traits = Traits((PartizanOutcomes,), proves=True, takes_roots=True)

    def cost(self, job: Job[P]) -> float:
        return TO_A_WINNING_MOVE

    def reduce(self, job: Job[P]) -> Job[Pair]:
        return _alternating(job, job.all)

    def by(self, solver: Solver, is_named: bool) -> Solver:
        return AlternationBy(solver, is_named)

    def solve(self, job: Job[P]) -> Solution[P]:
        return planner.solve(job, self)  # whose plan says which solver takes the reduced job


class AlternationBy(Solver):
    """Has one solver do the alternating game. It goes by that solver's name."""

    def __init__(self, solver: Solver, is_named: bool) -> None:
        self._solver, self._is_named, self.name = solver, is_named, solver.name
        stops_at_cycles = solver.declared_traits.stops_at_cycles
        self.declared_traits = replace(Alternation.declared_traits, stops_at_cycles=stops_at_cycles)

    def refusal(self, job: Job[P]) -> str | None:
        return refusal(self._solver, _alternating(job, job.all))

    def solve(self, job: Job[P]) -> Solution[P]:
        # A graph cannot grow, so have it hold every position that may be asked about.
        is_whole = job.all or (job.history.cyclic and not job.winner and not self._is_named)
        alternating = planner.run(self._solver, _alternating(job, is_whole))
        alternating.on_demand.solver = self._solver if self._is_named else None
        return Alternated(job, alternating)


def _alternating(job: Job[P], is_whole: bool) -> Job[Pair]:
    kind, player = (AlternatingEverywhere, EITHER) if is_whole else (Alternating, LEFT)
    game = kind(job.game, (job.position, player), misere=job.game.misere)
    roots = [(root, player) for root in job.roots]
    return job.derived(game, all=is_whole, roots=roots, symmetry=job.merges_twins)


class Alternated(Solution[P]):
    """Asks a solution of the alternating game, which solves on demand what it lacks."""

    def __init__(self, job: Job[P], alternating: Solution[Pair]) -> None:
        super().__init__(job, job.require(PartizanOutcomes))
        self.merges_twins, self.compiled = job.merges_twins, alternating.compiled
        self._alternating = alternating
        self.stored_value(job.position)  # so that Right's start is settled within the same limits

    def stored_value(self, position: P) -> Sides:
        theory = self._alternating.job.theory
        left = value_of(self._alternating, (position, LEFT), theory)
        right = value_of(self._alternating, (position, RIGHT), theory)
        return Sides(left, right)

    def candidate_options(self, position: P, case: Case) -> Candidates[P]:
        player = LEFT if case.player == "left" else RIGHT
        best = best_options(self._alternating, (position, player))
        return Candidates([option for option, _ in best])
