"""Iterative deepening, which finds a forced win in a game with cycles.

It proves a derived game that is drawn after 1 move, then after 2, and so on. The moves left are
part of the position, so all the iterations share one transposition table.
"""

from functools import partial

from cgt.errors import LimitError
from cgt.games.derived import Bounded, Pair
from cgt.model.cases import PLAIN, Case
from cgt.model.job import Job
from cgt.protocol import Outcome, P
from cgt.solvers.proof.solution import ProofRunner, ProofSolution
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution
from cgt.solving.solver import Run

MAX_DEPTH = 200  # moves


def deepening(job: Job[P]) -> Run[P]:
    """Set up the search. Its run raises LimitError if nobody wins within MAX_DEPTH moves."""
    game = Bounded(job.game, (job.position, MAX_DEPTH), job.rules.has_turns, misere=job.game.misere)
    runner = ProofRunner(
        job.derived(game, stored_by_twins=job.merges_twins and job.cycles_are_real)
    )
    return lambda compiled: runner.run(compiled, partial(_deepen, job))


def _deepen(job: Job[P], bounded: ProofSolution[Pair]) -> "ForcedWin[P]":
    for moves in range(1, MAX_DEPTH + 1):
        root = job.position, moves
        bounded.settle(root, with_moves=False)
        if bounded.held_value(root) is not Outcome.DRAW:
            bounded.settle(root, with_moves=True)
            return ForcedWin(job, bounded, root)
    raise LimitError(
        f"Neither player can force a win within {MAX_DEPTH} moves, and the graph of "
        f"{job.rules.name}, which could prove a draw, does not fit. Raise --memory."
    )


class ForcedWin(Solution[P]):
    """A solution that holds only one position, and its fastest winning move."""

    def __init__(self, job: Job[P], bounded: ProofSolution[Pair], root: Pair) -> None:
        super().__init__(job, job.theory)
        self.compiled = bounded.compiled
        best = bounded.candidate_options(root, PLAIN)
        assert best is not None
        self._best = [option for option, _ in best.options]
        self._values = {pair[0]: bounded.held_value(pair) for pair in (root, *best.options)}

    def stored_value(self, position: P) -> Outcome | None:
        return self._values.get(position)

    def candidate_options(self, position: P, case: Case) -> Candidates[P] | None:
        return Candidates(self._best) if position == self.job.position else None
