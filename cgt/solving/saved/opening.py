"""Read, create or finish a saved table for a job. `_open` is the whole decision.

With --tablebase, `_open_tablebase` takes its place, since that table grows by what it lacks.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse

from cgt.errors import CycleError, Error, InputError, OutOfDisk, TableError
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import P
from cgt.runtime.notes import note
from cgt.solving import runner
from cgt.solving.catalogue import find_solver
from cgt.solving.plan import SOLVER_FOR_CYCLES, Step
from cgt.solving.runner import Explain
from cgt.solving.saved import matching, resolving, tablebases
from cgt.solving.saved.changes import UNCHANGED, Changes
from cgt.solving.saved.matching import Match, TableQuery
from cgt.solving.saved.provenance import remember_source
from cgt.solving.saved.roots import recorded_roots
from cgt.solving.solution import Solution
from cgt.solving.solver import Saves, Solver
from cgt.tables.files import Damage
from cgt.tables.identity import fingerprint
from cgt.tables.table import Table


def open_saved(
    job: Job[P],
    solver: Solver | None,
    position_given: bool,
    accept_edit: bool,
    explain: Explain | None,
) -> Solution[P]:
    """Return the solution that a job's table holds, after making or finishing it if need be."""
    started = job.limits.now()
    table = job.table
    if table is None:  # a local cluster still needs a folder
        if job.cluster != "local":
            raise InputError("A cluster needs --table, a folder that all its workers share.")
        table = Table.temporary()
        job = dataclasses.replace(job, table=table)
    query = TableQuery(job, table, solver, position_given, accept_edit, explain)
    with job.limits.clock():
        stored, position = (_open_tablebase(query), job.position) if job.tablebase else _open(query)
    stored.solver = table.manifest.solver
    stored.seconds = job.limits.now() - started
    stored.on_demand.solver = None  # the table's own may not suit a position outside it
    return stored if job.tablebase else stored.restated(_about(query, stored.job, position))


def _about(query: TableQuery[P], of_table: Job[P], position: P) -> Job[P]:
    """Return the job that has made a table, as it is to answer a query."""
    job, roots = query.job, of_table.roots
    if job.roots or (roots and query.position_given):  # then only what those reach is listed
        roots = list(map(of_table.rules.admit, job.roots)) or [position]
    about = dataclasses.replace(of_table, position=position, roots=roots)
    if of_table.tablebase:  # which always gives remoteness, and may be asked from another start
        return dataclasses.replace(about, game=job.game)
    return dataclasses.replace(about, remoteness=job.remoteness)


def _open(query: TableQuery[P]) -> tuple[Solution[P], P]:
    """Read, create or finish a table, and check it. Return it, and the position to answer for."""
    table, limits = query.table, query.job.limits

    # Refuse a table of another game, or one that lacks what is asked for.
    match = matching.match_table(query)
    damage = table.damage(limits) if table.is_complete and query.job.all else {}

    if match and table.is_complete and not damage:  # read it as it is, with no lock
        matching.require_accepted(query, match.changes)
        _remove_leftovers(query)
        stored, changes = _read(match.job, query.explain), match.changes
    else:
        with _writing(query, damage):
            match = matching.match_table(query)  # another process may have written meanwhile
            if match is None:  # there is no work to keep
                stored, changes = _create(query, _job_for_new_table(query))
            elif (damage := table.damage(limits)) or not table.is_complete:  # finish or mend it
                matching.require_unchanged(query, match.changes)
                stored, changes = _finish(query, match, damage), match.changes
            else:  # that process has finished it
                matching.require_accepted(query, match.changes)
                stored, changes = _read(match.job, query.explain), match.changes

    # Refuse a table that does not hold the positions that are asked about.
    position = matching.position_to_answer(query, stored)
    matching.require_roots(query, stored)

    # Check what is in doubt by a new solve, and refuse the table if that disagrees.
    if changes.cause():
        resolving.check_rules(query, stored, changes)
    if resolving.twins_may_differ(query, stored):
        resolving.check_twins(query, stored)
    return stored, position


def _open_tablebase(query: TableQuery[P]) -> Solution[P]:
    """Return the tiers that are asked for, after adding to the table any that it lacks."""
    table, limits = query.table, query.job.limits
    match = matching.match_table(query)
    damage = table.damage(limits) if match else {}

    checked = None  # the facts of the table, if its rules are known to be these
    if match and table.is_complete and not damage:
        matching.require_accepted(query, match.changes)
        whole = _read(match.job, explain=None)
        if match.changes.cause():
            resolving.check_rules(query, whole, match.changes)
        job, checked = tablebases.job_for_material(query, match.job), table.manifest.facts
        if tablebases.holds_material(whole, job):
            return _read(job, query.explain)

    with _writing(query, damage):
        match = matching.match_table(query)  # another process may have written meanwhile
        if match is None:
            stored, changes = _create(query, query.job)
        else:
            changes = UNCHANGED if table.manifest.facts == checked else match.changes
            matching.require_unchanged(query, changes)
            _prepare_to_add(table, changes, table.damage(limits) if damage else {})
            with _recording_memos(query):
                stored = tablebases.add_material(query, match.job)
    if changes.cause():
        resolving.check_rules(query, _read(tablebases.whole(query, stored.job), None), changes)
    return stored


@contextmanager
def _writing(query: TableQuery[P], damage: dict[int, TableError]) -> Iterator[None]:
    """Hold the table's lock. An error meanwhile also names the damage that was to be mended."""
    try:
        with query.table.writing(query.job.limits):
            yield
    except TableError as error:
        if damage:
            first_damage, *_ = damage.values()
            raise TableError(f"{first_damage}\n{error}") from error
        raise


# A complete table


def _read(job: Job[P], explain: Explain | None) -> Solution[P]:
    """Have the solver that wrote a job's complete table open it."""
    assert job.table
    solver = find_solver(job.table.manifest.solver)
    assert solver  # only a table with no work has `auto`
    job = dataclasses.replace(job, cluster=None)
    if explain:
        explain([Step(solver, job, "its table is complete, and is read.")])
    if solver.declared_traits.saves is Saves.RECORDS:
        return runner.run(solver, job)
    return runner.solve(job, solver)


def _remove_leftovers(query: TableQuery[P]) -> None:
    """Remove the scratch files of a solve that was killed just as it had finished."""
    table = query.table
    if table.scratch.is_in_use:
        with suppress(TableError, OutOfDisk), table.writing(query.job.limits):
            if table.is_complete:
                table.scratch.clear()


# An unfinished or damaged table


def _prepare_to_add(table: Table, changes: Changes, damage: dict[int, TableError]) -> None:
    """Forget the damaged shards, and the memos, as no one value of theirs will have made it all."""
    if changes.memos:
        table.manifest.facts["rules"]["digests"] |= dict.fromkeys(changes.memos, "")
        table.save()
    for index, error in damage.items():
        if not isinstance(error, Damage):  # a shard that cannot be read may be right
            raise error
        note(f"{error.problem} Rebuilding it.")
        table.manifest.shards[index] = None


def _finish(query: TableQuery[P], match: Match[P], damage: dict[int, TableError]) -> Solution[P]:
    """Go on with the work that a table has kept, and write its damaged shards again."""
    table, job = query.table, match.job
    _prepare_to_add(table, match.changes, damage)
    if table.is_pending:  # its search may yet meet a cycle, and give way to another solver
        job.history.cyclic |= table.manifest.solver == SOLVER_FOR_CYCLES
        return _solve_into(query, job, _explain_finishing(query))
    return runner.solve(job, find_solver(table.manifest.solver), _explain_finishing(query))


def _explain_finishing(query: TableQuery[P]) -> Explain:
    """Return what tells the plan for an unfinished table, less the steps that are behind it."""
    begun_by = query.table.manifest.solver

    def explain(steps: list[Step]) -> None:
        *earlier, last = steps
        first, *others = [*filterfalse(runner.would_stop_at_known_cycle, earlier), last]
        if first.solver.name == begun_by:
            first = first._replace(reason="it began the table, and finishes it.")
        if query.explain:
            query.explain([first, *others])

    return explain


# A new table


def _create(query: TableQuery[P], job: Job[P]) -> tuple[Solution[P], Changes]:
    """Solve into a folder that has no work in it. Return also what puts the result in doubt."""
    table = query.table
    query.take_fingerprint(job)
    try:
        job = _claim(query, job)
        doubts = _doubts_about_workers(query)
        solution = _solve_into(query, job, query.explain)
    except Error:
        is_interrupted = job.limits.seconds_left() <= 0
        if table.is_claimed and not (table.has_work or is_interrupted):
            table.give_up()  # so that the folder is free for a job that can be done
        raise
    if query.position_given and not (job.roots or job.tablebase):
        root = table.manifest.root
        note(f"The new table holds {root} and what it reaches. For a larger one, leave it out.")
    return solution, doubts


def _job_for_new_table(query: TableQuery[P]) -> Job[P]:
    """Return the job that was stopped here before it kept any work, or else the one asked."""
    asked, table = query.job, query.table
    if table.is_claimed and not _is_edited_since_claim(table, type(asked.game)):
        job = matching.claimed_job(query)
        remoteness = job.remoteness or table.manifest.remoteness
        return dataclasses.replace(job, roots=list(job.roots), remoteness=remoteness)
    game = asked.rules.call("fitted_to", asked.position)
    position, *roots = map(rules_of(game).admit, asked.starts)
    return dataclasses.replace(asked, game=game, position=position, roots=roots, all=True)


def _is_edited_since_claim(table: Table, kind: type) -> bool:
    return table.manifest.game == kind.__name__ and table.manifest.fingerprint != fingerprint(kind)


def _claim(query: TableQuery[P], job: Job[P]) -> Job[P]:
    """Record in the manifest what the table is to hold, in place of anything that was begun."""
    job = dataclasses.replace(job, stored_by_twins=job.merges_twins)
    manifest = matching.new_manifest(job, query.fingerprint)
    roots_file = None
    if job.roots and not job.tablebase:
        roots_file, manifest.facts["roots"] = recorded_roots(job)
    query.table.claim(manifest, roots_file)
    remember_source(type(job.game))
    return job


def _doubts_about_workers(query: TableQuery[P]) -> Changes:
    """Return the gaps in the fingerprint, through which a cluster's rules may differ from ours."""
    rules = query.fingerprint
    if not (rules and rules.gaps and query.job.cluster) or query.accept_edit:
        return UNCHANGED
    doubts = rules.compare(query.table.manifest)
    note(
        f"The workers may have other rules, as {doubts.cause()}. So the table will "
        "be checked by a second solve, on this machine. --accept-edit vouches for them."
    )
    return doubts


def _solve_into(query: TableQuery[P], job: Job[P], explain: Explain | None) -> Solution[P]:
    """Solve into a table that has no layout yet. If twins make a false cycle, keep them apart."""
    try:
        with _recording_memos(query):
            return runner.solve(job, query.solver, explain)
    except CycleError:
        query.table.scratch.clear()
        if job.cycles_are_real:
            raise
        # As in memory, the plan is told once.
        return _solve_into(query, _claim(query, job.with_twins_apart()), None)


@contextmanager
def _recording_memos(query: TableQuery[P]) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(Error):  # a full disk must not hide what has stopped the solve
            _record_memos(query)


def _record_memos(query: TableQuery[P]) -> None:
    """Record the values that a solve has changed, so that they are not taken for constants."""
    record = query.table.manifest.facts.get("rules")
    if record and query.fingerprint:
        unsteady = sorted({*record["unsteady"], *query.fingerprint.changed_by_play()})
        if unsteady != record["unsteady"]:
            record["unsteady"] = unsteady
            query.table.save()
