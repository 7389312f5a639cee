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
endgames.py      the lookup that compiled rules call, for a search to stop at a table
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from cgt.model.job import History, Job
from cgt.model.theories import Remoteness
from cgt.protocol import P
from cgt.solving.solver import CompilingSolver, Run, Saves, Traits

if TYPE_CHECKING:
    from cgt.solvers.tablebase.endgames import Endgames
    from cgt.solvers.tablebase.solution import TablebaseSolution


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

    def finished_tiers(self, job: Job[P]) -> "TablebaseSolution[P]":
        """Answer from what the job's table holds, and add nothing to it."""
        from cgt.solvers.tablebase.saved import SavedTiers, records_in
        from cgt.solvers.tablebase.solution import TablebaseSolution
        from cgt.solvers.tablebase.tiers import Tiers

        assert job.table
        store = SavedTiers(Tiers(job), job.table.folder)
        store.include(records_in(job.table.manifest))
        return TablebaseSolution(job, store, list(store.solved))

    def endgames(self, job: Job[P]) -> "Endgames[P]":
        """Load the finished tiers of the job's table into memory, for a search to stop at."""
        from cgt.solvers.tablebase.endgames import Endgames
        from cgt.solvers.tablebase.saved import records_in

        assert job.table
        bare = replace(job, table=None, roots=(), history=History())  # all that a pickle needs
        return Endgames(bare, job.table.folder, records_in(job.table.manifest))
