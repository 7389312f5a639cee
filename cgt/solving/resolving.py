"""Hold a whole table against the rules, by solving its job again and comparing the answers.

To check each entry against its options would be slower, as that runs in Python, and weaker: wrong
answers can bear each other out round a cycle.
"""

from dataclasses import replace
from tempfile import TemporaryDirectory

from cgt.errors import CycleError
from cgt.model.job import History, Job
from cgt.model.theories import Theory, V
from cgt.protocol import P
from cgt.runtime.units import format_count
from cgt.solving import planner
from cgt.solving.cache import in_terms_of
from cgt.solving.catalogue import find_solver
from cgt.solving.solution import Solution
from cgt.tables.table import Table

IDENTITY = ("game", "source", "fingerprint", "parameters", "root", "counted", "remoteness")


def difference_from_new_solve(table: Table, stored: Solution[P]) -> str | None:
    """Return a sentence that says how a table is wrong, or None if it is right."""
    old = table.manifest
    with TemporaryDirectory(prefix="cgt-table-", ignore_cleanup_errors=True) as folder:
        new = Table(folder)
        new.claim({key: getattr(old, key) for key in IDENTITY})
        job = replace(stored.job, table=new, cluster=None, history=History(), quiet=True)
        try:
            fresh = planner.solve(job, find_solver(old.solver))
        except CycleError as error:
            return str(error)
        if new.manifest.positions != old.positions:
            counts = format_count(old.positions), format_count(new.manifest.positions)
            return "It holds {} positions, and the rules give {}.".format(*counts)
        if (new.manifest.layout, new.manifest.shards) == (old.layout, old.shards):
            return None
        return first_difference(
            stored, fresh, stored.stored_theory
        )  # none, if its layout is just older


def solved_with_twins_apart(job: Job[P], remoteness: bool) -> Solution[P]:
    """Solve a table's job again in memory, without relying on `normalize`."""
    apart = job.with_twins_apart()
    return planner.solve(
        replace(apart, remoteness=remoteness, table=None, cluster=None, history=History())
    )


def first_difference(
    stored: Solution[P], fresh: Solution[P], theory: Theory[V], may_lack: bool = False
) -> str | None:
    """Return a sentence on a position that a table has wrong or, unless it `may_lack`, lacks."""
    job = stored.job
    with job.limits.meter() as meter:
        for position, found in meter.each(fresh.stored_items()):
            entry = stored.stored_value(position)
            if entry is None:
                if may_lack:
                    continue
                return f"It lacks {job.rules.show(position)}, which play reaches."
            claimed, value = in_terms_of(theory, stored, entry), in_terms_of(theory, fresh, found)
            if not theory.agree(claimed, value):
                return (
                    f"Position {job.rules.show(position)} is {theory.phrase(claimed)} by the "
                    f"table, but {theory.phrase(value)} by a new solve."
                )
    return None
