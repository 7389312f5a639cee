"""How `dfs` and `graph` settle everything in a large game: on all cores, from disk, or on Dask.

Positions are spread over *buckets* by their hashes, and numbered within each. The work goes in
*phases*, each made of *steps* that run side by side. A step reads pieces (tables/pieces.py) and
writes new ones, so it can run anywhere, and again after a crash.

    listing, by expanding and absorbing     find the positions, a level at a time, and their moves
    levels                                  grade them, if every move leads one level deeper
    turning, countdown                      grade them otherwise
    saving, or answers                      sort them into a table, or keep them in memory

    solve                                   those in order
    foreman                                 cuts a phase into steps, and keeps the journal
    step, bench                             what a step has to work with
"""

from typing import Any

from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Outcomes, Remoteness, Scores
from cgt.protocol import P
from cgt.runtime.machine import is_jit_disabled
from cgt.solvers.solver import CompilingSolver, Solver, Work, abilities_of


class Buckets(CompilingSolver):
    """Stands in for a solver, and gives what that would. Only the planner calls on it.

    Unless it `insists`, it raises Unsuited for a game that the solver itself does better.
    """

    starts_in_python = False

    def __init__(self, solver: Solver, insists: bool) -> None:
        self.name, self.abilities, self.insists = solver.name, abilities_of(solver), insists
        self._may_cycle = not self.abilities.stops_at_cycles

    def refusal(self, job: Job[P]) -> str | None:
        if is_jit_disabled():
            return "it needs machine code, which NUMBA_DISABLE_JIT turns off"
        if job.table and job.table.is_started and job.table.manifest.version == 1:
            return "a table of version 1 is mended in memory"
        is_whole = job.all or (self._may_cycle and not job.spaced)
        if not (is_whole and isinstance(job.theory, Outcomes | Remoteness | Scores)):
            return "it only settles the grades of all positions"
        return None

    def begin(self, job: Job[P]) -> Work[P]:
        def work(compiled: bool) -> Answers[P, Any]:
            from cgt.solvers.buckets.solve import Solve

            return Solve(job, self.name, self._may_cycle, self.insists, compiled).run()

        return work
