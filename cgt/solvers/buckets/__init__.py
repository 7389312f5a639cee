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

    level      the positions at one distance from the starts
    batch      positions of a level that are expanded together
    degree     how many moves a position has; or, with none, its grade (weighing.py)
    route      the bucket that a move leads to
    target     the number, in that bucket, of the position that it leads to
    link       a move turned round: the bucket and the number that it comes from
    district   some buckets, with the links of their positions
    offer      the grade that a move would give its maker, sent along a link

Say that A, in bucket 0, moves to B in bucket 7 and to C in bucket 2. Expanding A writes the degree
of two moves, the routes 7 and 2, and the options, dealt by bucket: C, B. Absorbing finds that B is
new and C is not, and writes their numbers as the targets. No position is looked up again: to follow
a route is to take that bucket's next target.
"""

from typing import Any

from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Outcomes, Remoteness, Scores
from cgt.protocol import P
from cgt.runtime import compilers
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
        if compilers.is_jit_disabled():
            return "it needs machine code, which NUMBA_DISABLE_JIT turns off"
        if job.table and job.table.is_claimed and job.table.manifest.version == 1:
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
