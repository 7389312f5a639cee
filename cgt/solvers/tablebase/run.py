"""Do a job for a tablebase: solve what its store lacks, here or on a cluster, and then answer."""

from contextlib import suppress
from typing import Generic

from cgt.errors import Error, RulesError
from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.tablebase.generator import TablebaseGenerator
from cgt.solvers.tablebase.planning import Plan
from cgt.solvers.tablebase.saved import TableTiers
from cgt.solvers.tablebase.solution import TablebaseSolution
from cgt.solvers.tablebase.solved import TierStore
from cgt.solvers.tablebase.tiers import Tiers


class TablebaseRun(Generic[P]):
    """The `Run` of the solver. If one in Python is cut short, a compiled one goes on from there."""

    def __init__(self, job: Job[P], solver: str) -> None:
        self._job, self._tiers = job, Tiers(job)
        self._store = TierStore(self._tiers)
        if job.table:
            self._store = TableTiers(self._tiers, job.table, solver)
        self._generator = TablebaseGenerator(self._store)

    def __call__(self, compiled: bool) -> TablebaseSolution[P]:
        job, store, tier_of = self._job, self._store, self._tiers.stored_tier_of
        wanted = [start for start in job.starts if tier_of(start) not in store.solved]
        if wanted := wanted + store.damaged():
            self._solve(wanted, compiled)
        elif job.table and not job.table.is_complete:
            store.save()  # it was begun for more material, and has all that is now asked for
        solution = TablebaseSolution(job, store, store.reached_from([*map(tier_of, job.starts)]))
        solution.compiled = self._generator.rules.are_compiled
        return solution

    def _solve(self, starts: list[P], compiled: bool) -> None:
        job, store, planner = self._job, self._store, self._generator.planner
        plan = self._generator.plan(starts, compiled)
        planner.require_room(plan)
        planner.test_if_small(plan)
        job.note(f"tiers {len(plan.leads_to) + len(store.solved)}", planner.describe(plan))
        store.save()
        try:
            with job.limits.meter(plan.entries, steady=True) as meter:
                self._follow(plan, meter)
        except RulesError:  # such as a false symmetry, on which the finished tiers may rest too
            with suppress(Error):  # a full disk must not hide what has stopped the solve
                store.withdraw()
            raise
        except BaseException:
            with suppress(Error):
                store.save()
            raise
        store.save()

    def _follow(self, plan: Plan, meter: Meter) -> None:
        if self._job.cluster and isinstance(self._store, TableTiers):
            from cgt.solvers.tablebase.distributed import follow_on_cluster

            follow_on_cluster(self._generator, self._store, plan, meter)
        else:
            self._generator.follow(plan, meter)
