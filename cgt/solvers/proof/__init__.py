"""The solver `proof`: a depth-first search with a transposition table, which lists no positions.

solution        finds values and best moves by a series of questions to a prover (MTD)
deepening       iterative deepening, for games with cycles
prover          runs the kernel in Python; `compiled` runs it in machine code, on many threads
kernel          the depth-first loop, and its parallel scheme (ABDADA); `frames` draws its stack
alphabeta       null-window search with the history heuristic, for outcomes and scores
nimbers         the search for impartial games with parts
lookahead       expands a node; `ordering` is the static move ordering; `expanders` compiles both
transposition   the transposition table of a compiled proof
"""

import math

from cgt.model.job import Job
from cgt.model.theories import GrundyValues, Outcomes, Scores
from cgt.protocol import P
from cgt.solving.solver import CompilingSolver, Run, Traits


class IterativeDeepening(CompilingSolver):
    """Finds a forced win in a game with cycles. It cannot prove a draw, so only a plan uses it."""

    name = "proof"
    declared_traits = Traits((Outcomes,), proves=True)

    def refusal(self, job: Job[P]) -> str | None:
        return "it does not count positions" if job.all else None

    def begin(self, job: Job[P]) -> Run[P]:
        from cgt.solvers.proof.deepening import deepening

        return deepening(job)


class Proof(CompilingSolver):
    """Finds an outcome, a score or a Grundy value in any memory, but stops at a cycle."""

    name = "proof"
    declared_traits = Traits(
        (Outcomes, Scores, GrundyValues),
        stops_at_cycles=True,
        proves=True,
        deepening=IterativeDeepening(),
    )

    def refusal(self, job: Job[P]) -> str | None:
        return "it does not count positions" if job.all else None

    def cost(self, job: Job[P]) -> float:
        return math.inf  # unknown; a plan turns to it where listing proves too dear

    def begin(self, job: Job[P]) -> Run[P]:
        from cgt.solvers.proof.solution import ProofRunner

        runner = ProofRunner(job)
        return lambda compiled: runner.run(compiled, lambda solution: solution.finish())
