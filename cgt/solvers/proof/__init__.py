"""Who wins, by a search that lists nothing, and whose table forgets what it has no room for.

kernel                  the loop, and `frames` its stack
windows, nimbers        its two methods
outlook, merits         what they ask of the rules, and how they order moves
prover                  what runs the loop: `interpreted`, or `compiled` over `buckets`
answers                 from a job to the prover's questions
horizon                 games with cycles
"""

import math

from cgt.model.job import Job
from cgt.model.theories import GrundyValues, Outcomes, Scores
from cgt.protocol import P
from cgt.solving.solver import CompilingSolver, Run, Traits


class Horizon(CompilingSolver):
    """Looks ever further ahead. It cannot prove a draw, so only a plan calls on it."""

    name = "proof"
    declared_traits = Traits((Outcomes,), proves=True)

    def refusal(self, job: Job[P]) -> str | None:
        return "it does not count positions" if job.all else None

    def begin(self, job: Job[P]) -> Run[P]:
        from cgt.solvers.proof.horizon import deepening

        return deepening(job)


class Proof(CompilingSolver):
    name = "proof"
    declared_traits = Traits(
        (Outcomes, Scores, GrundyValues), stops_at_cycles=True, proves=True, deepening=Horizon()
    )

    def refusal(self, job: Job[P]) -> str | None:
        return "it does not count positions" if job.all else None

    def cost(self, job: Job[P]) -> float:
        return math.inf  # unknown; the planner turns to it where listing proves too dear

    def begin(self, job: Job[P]) -> Run[P]:
        from cgt.solvers.proof.starting import Starter

        starter = Starter(job)
        return lambda compiled: starter.run(compiled, lambda answers: answers.finish())
