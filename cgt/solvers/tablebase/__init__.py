"""The solver `tablebase`: every arrangement of a board game's material, at a byte an entry.

tiers.py         positions as a tier and an arrangement
index.py         the number of an arrangement in its tier; its kernels are in ranking.py
kernels.py       how the kernels are run, compiled or in Python
routes.py        where the moves of a tier lead
rules.py         the rules on many arrangements at once; in machine code, in compiled.py
planning.py      which tiers there are, and what they need
component.py     the retrograde analysis, with unmoves.py and values.py
generator.py     one component after another; on Dask, in distributed.py
solved.py        finished tiers in memory; in a table, in saved.py
run.py           a whole job, which ends in the solution of solution.py
"""

from cgt.model.job import Job
from cgt.model.theories import Remoteness
from cgt.protocol import P
from cgt.solving.solver import CompilingSolver, Run, Saves, Traits


class Tablebase(CompilingSolver):
    """Makes and reads tablebases. It is the only solver that does."""

    name = "tablebase"
    declared_traits = Traits((Remoteness,), Saves.SHARDS, takes_roots=True, makes_tablebases=True)

    def cost(self, job: Job[P]) -> float:
        return 0.0

    def can_work_from_disk(self, job: Job[P]) -> bool:
        return False  # a component must fit in memory; its plan says when a table would help

    def begin(self, job: Job[P]) -> Run[P]:
        from cgt.solvers.tablebase.run import TablebaseRun

        return TablebaseRun(job, self.name)
