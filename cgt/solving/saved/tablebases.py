"""Add to the table of a tablebase the tiers that are asked for."""

import dataclasses

from cgt.model.job import Job
from cgt.protocol import P
from cgt.solving import runner
from cgt.solving.runner import Explain
from cgt.solving.saved import matching
from cgt.solving.saved.changes import Fingerprint
from cgt.solving.saved.matching import TableQuery
from cgt.solving.solution import Solution


def job_for_material(query: TableQuery[P], of_table: Job[P]) -> Job[P]:
    """Return the job that was asked, with its twins stored as the table has them."""
    merged = of_table.stored_by_twins
    job = dataclasses.replace(query.job, symmetry=bool(merged), stored_by_twins=merged)
    matching.require_same_board(query.table, job)
    return job


def holds_material(stored: Solution[P], job: Job[P]) -> bool:
    return all(stored.stored_value(start) is not None for start in job.starts)


def add_material(query: TableQuery[P], job: Job[P], explain: Explain | None) -> Solution[P]:
    """Solve the tiers that a table lacks, and make the job's position its root. Hold the lock.

    So the table is the same as if it had been made at one go. A complete table keeps its old root
    until then, and stays complete whatever stops the solve.
    """
    table = query.table
    wanted = matching.new_manifest(job, Fingerprint(job) if query.fingerprint else None)
    if record := wanted.facts.get("rules"):
        record["unsteady"] = table.manifest.facts["rules"]["unsteady"]
    root = {"parameters": wanted.parameters, "root": wanted.root, "facts": wanted.facts}
    if not table.is_complete:
        table.revise(**root)  # and the solver saves that, if it begins
    solution = runner.solve(job, query.solver, explain)
    table.update(**root)
    return solution
