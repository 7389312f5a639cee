"""Who wins a partizan game, with no values: put the player to move into the position."""

from dataclasses import replace

from cgt.games.derived import EITHER, LEFT, RIGHT, Alternating, AlternatingEverywhere, Pair
from cgt.model.answers import Answers, Candidates
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import PartizanOutcomes
from cgt.model.theories.partizan import Sides
from cgt.protocol import P
from cgt.solvers.search import TO_A_WINNING_MOVE
from cgt.solvers.solver import Abilities, Reduction, Solver
from cgt.solving.bids import refusal
from cgt.solving.book import Book


class Alternation(Reduction):
    name = "alternation"
    abilities = Abilities((PartizanOutcomes,), proves=True, takes_roots=True)

    def __init__(self, solver: Solver | None = None) -> None:
        self._solver = solver

    def by(self, solver: Solver) -> Solver:
        return Alternation(solver)

    def refusal(self, job: Job[P]) -> str | None:
        return refusal(self._solver, _alternating(job, job.all)) if self._solver else None

    def cost(self, job: Job[P]) -> float:
        return TO_A_WINNING_MOVE

    def solve(self, job: Job[P]) -> "Alternated[P]":
        return Alternated(job, self._solver)


def _alternating(job: Job[P], is_whole: bool) -> Job[Pair]:
    kind, player = (AlternatingEverywhere, EITHER) if is_whole else (Alternating, LEFT)
    game = kind(job.game, (job.position, player), misere=job.game.misere)
    return job.derived(game, all=is_whole, roots=[(root, player) for root in job.roots])


class Alternated(Answers[P, Sides]):
    """It asks a book of the alternating game, which solves what it lacks."""

    def __init__(self, job: Job[P], solver: Solver | None) -> None:
        super().__init__(job, job.require(PartizanOutcomes))
        self.whole, self.by_twins = job.all, job.merges_twins
        # A graph cannot grow, so have it hold every position that may be asked about.
        is_whole = job.all or (job.history.cyclic and not job.winner and solver is None)
        self._book = Book.solved(
            replace(_alternating(job, is_whole), symmetry=self.by_twins), solver
        )
        self.compiled = self._book.source.compiled
        self.get(job.position)

    def solved_by(self, solver: str, seconds: float) -> None:
        super().solved_by(self._book.source.solver, seconds)

    def get(self, position: P) -> Sides:
        book = self._book
        return Sides(*(book.worth((position, player), book.theory) for player in (LEFT, RIGHT)))

    def candidates(self, position: P, case: Case) -> Candidates[P]:
        player = LEFT if case.player == "left" else RIGHT
        best = self._book.best_options((position, player))
        return Candidates([option for option, _ in best])
