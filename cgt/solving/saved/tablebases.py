"""Add to the table of a tablebase the tiers that are asked for."""

import dataclasses

from cgt.model.job import Job
from cgt.protocol import P
from cgt.solving import runner
from cgt.solving.saved import matching
from cgt.solving.saved.changes import Fingerprint
from cgt.solving.saved.matching import TableQuery
from cgt.solving.saved.roots import stored_roots
from cgt.solving.solution import Solution


def job_for_material(query: TableQuery[P], of_table: Job[P]) -> Job[P]:
    """Return the job that was asked, with its twins stored as the table has them."""
    merged = of_table.stored_by_twins
    job = dataclasses.replace(query.job, symmetry=bool(merged), stored_by_twins=merged)
    matching.require_same_board(query.table, job)
    return job


def whole(query: TableQuery[P], job: Job[P]) -> Job[P]:
    """Return a job for every tier of the table."""
    return dataclasses.replace(job, roots=stored_roots(query.table, job.rules))


def holds_material(stored: Solution[P], job: Job[P]) -> bool:
    return all(stored.stored_value(start) is not None for start in job.starts)


def add_material(query: TableQuery[P], of_table: Job[P]) -> Solution[P]:
    """Solve the tiers that a table lacks, and make the job's position its root. Hold the lock.

    So the table is the same as if it had been made at one go. A complete table keeps its old root
    until then, and stays complete whatever stops the solve.
    """
    table, job = query.table, job_for_material(query, of_table)
    wanted = matching.new_manifest(job, Fingerprint(job) if query.fingerprint else None)
    if record := wanted.facts.get("rules"):
        before = table.manifest.facts["rules"]
        record["unsteady"] = before["unsteady"]
        forgotten = {name: "" for name, digest in before["digests"].items() if not digest}
        record["digests"] = record["digests"] | forgotten
    root = {"parameters": wanted.parameters, "root": wanted.root, "facts": wanted.facts}
    if not table.is_complete:
        table.revise(**root)  # and the solver saves that, if it begins
    solution = runner.solve(job, query.solver, query.explain)
    table.update(**root)
    return solution
