"""Who wins a game with cycles, if someone can force that within some number of moves."""

from functools import partial

from cgt.errors import LimitError
from cgt.games.derived import Bounded, Pair
from cgt.model.cases import PLAIN, Case
from cgt.model.job import Job
from cgt.protocol import Outcome, P
from cgt.solvers.proof.answers import Proven
from cgt.solvers.proof.starting import Starter
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution
from cgt.solving.solver import Run

FURTHEST = 200  # moves


def deepening(job: Job[P]) -> Run[P]:
    game = Bounded(job.game, (job.position, FURTHEST), job.rules.has_turns, misere=job.game.misere)
    starter = Starter(job.derived(game, stored_by_twins=job.merges_twins and job.cycles_are_real))
    return lambda compiled: starter.run(compiled, partial(_deepen, job))


def _deepen(job: Job[P], bounded: Proven[Pair]) -> "Forced[P]":
    for moves in range(1, FURTHEST + 1):
        root = job.position, moves
        bounded.settle(root, with_moves=False)
        if bounded.held_value(root) is not Outcome.DRAW:
            bounded.settle(root, with_moves=True)
            return Forced(job, bounded, root)
    raise LimitError(
        f"Neither player can force a win within {FURTHEST} moves, and the graph of "
        f"{job.rules.name}, which could prove a draw, does not fit. Raise --memory."
    )


class Forced(Solution[P]):
    """Knows one position and its fastest winning move."""

    def __init__(self, job: Job[P], bounded: Proven[Pair], root: Pair) -> None:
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
