"""Interval iteration, or value iteration from both sides, for any game of chance.

A depth-first search finds the strongly connected components, last first. It keeps the moves of a
position only until its component is found. The bounds on that component's win probabilities are
then narrowed, with those of all that it leads to already settled. Meanwhile the search goes on.

component, tarjan           the kernels: one narrows a component, and the other finds them
arrays, index               the memory that they work in; the numbers of packed positions
search                      the search for components, as a whole
interpreted, compiled       its loop, with the rules in Python or compiled
narrowing, large            settle the components that it finds; share a large one among threads
kernels                     calls a component's methods, compiled or not
solution                    the answers in memory
checkpoints, saving         a table's unfinished work, and its shards
"""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from cgt.model.job import Job
from cgt.model.theories import Probabilities
from cgt.protocol import P
from cgt.solving.solution import Solution
from cgt.solving.solver import CompilingSolver, Run, Saves, Traits

if TYPE_CHECKING:
    from cgt.solvers.iteration.search import Checkpoints
    from cgt.solvers.iteration.solution import IterationSolution
    from cgt.tables.table import Table


class ValueIteration(CompilingSolver):
    """Solves a game of chance to within a tolerance, by listing all its positions."""

    name = "value-iteration"
    declared_traits = Traits((Probabilities,), Saves.RECORDS, takes_roots=True)

    def refusal(self, job: Job[P]) -> str | None:
        return "it runs on one machine, so leave out --cluster" if job.cluster else None

    def cost(self, job: Job[P]) -> float:
        return math.inf  # unknown

    def starts_in_python(self, job: Job[P]) -> bool:
        return not (job.table and job.table.has_work)

    def solve(self, job: Job[P]) -> Solution[P]:
        if (table := job.table) is None:
            return super().solve(job)
        from cgt.solvers.keyed import require_storable
        from cgt.solvers.keyed.chances import ChancesSolution
        from cgt.tables.manifest import CHANCES_VERSION

        if table.is_complete:
            return ChancesSolution(job, table)
        require_storable(job)
        table.manifest.facts.setdefault("tolerance", float(job.tolerance))
        table.manifest.version = CHANCES_VERSION
        table.reserve(self.name, remoteness=False)
        solved = self._fill(job, table)
        stored = ChancesSolution(job, table)
        stored.compiled = solved.compiled
        return stored

    def _fill(self, job: Job[P], table: "Table") -> Solution[P]:
        """Keep to the table's tolerance, so that no byte depends on how often the solve resumes.

        If floats cannot reach that, go on to the job's wider one. The bounds so far still hold.
        """
        from cgt.solvers.iteration.narrowing import Stalled

        tolerance = table.manifest.facts["tolerance"]
        try:
            return super().solve(replace(job, tolerance=tolerance))
        except Stalled:
            if job.tolerance <= tolerance:
                raise
        table.update(facts=table.manifest.facts | {"tolerance": float(job.tolerance)})
        return super().solve(job)

    def begin(self, job: Job[P]) -> Run[P]:
        return partial(_solve_into, job, job.table) if job.table else partial(_solve, job, None)


# The imports below wait until they are needed, as every plan loads this module.


def _solve(
    job: Job[P], checkpoints: "Checkpoints[P] | None", compiled: bool
) -> "IterationSolution[P]":
    from cgt.solvers.iteration.interpreted import InterpretedSearch
    from cgt.solvers.iteration.search import Checkpoints

    if not compiled:
        return InterpretedSearch(job, checkpoints or Checkpoints()).solve()
    from cgt.solvers.iteration.compiled import search_compiled

    return search_compiled(job, checkpoints or Checkpoints())


def _solve_into(job: Job[P], table: "Table", compiled: bool) -> Solution[P]:
    from cgt.solvers.iteration.checkpoints import SavedCheckpoints
    from cgt.solvers.iteration.saving import save

    solution = _solve(job, SavedCheckpoints(job, table), compiled)
    save(solution, table)
    return solution
