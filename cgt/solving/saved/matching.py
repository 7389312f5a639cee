"""The reasons to refuse a saved table: it is for another game, or lacks something that is asked.

Each refusal is a TableError that names the difference. opening.py applies them in order.
"""

import dataclasses
from collections.abc import Collection
from typing import Generic, NamedTuple

from cgt.errors import InputError, RulesError, TableError
from cgt.model.consistency import hold_to_rules
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.rules import Rules
from cgt.model.theories import Theory, V
from cgt.protocol import P, start_parameters
from cgt.protocol.overrides import is_built_in
from cgt.protocol.twins import Likeness
from cgt.runtime.notes import note
from cgt.runtime.units import plural
from cgt.solving.cache import in_terms_of
from cgt.solving.runner import Explain
from cgt.solving.saved.changes import UNCHANGED, Changes, Fingerprint
from cgt.solving.saved.provenance import source_of
from cgt.solving.saved.roots import has_same_roots, recordable, stored_roots
from cgt.solving.solution import Solution
from cgt.solving.solver import Solver
from cgt.tables.boards import board_facts
from cgt.tables.identity import (
    fingerprint,
    has_board_parameter,
    restored,
    sample_digest,
    stored_parameters,
)
from cgt.tables.manifest import BOARDS_VERSION, Manifest
from cgt.tables.table import Table, unknown_layout

MOST_CHECKED = 1_000_000  # positions of a table that is solved again when its rules have changed


@dataclasses.dataclass
class TableQuery(Generic[P]):
    """What a user asks of a table."""

    job: Job[P]
    table: Table
    solver: Solver | None  # as the user has named it
    position_given: bool  # whether the job's position was asked for, or is merely the start
    accept_edit: bool
    explain: Explain | None
    fingerprint: Fingerprint[P] | None = None  # of a plugin's rules, from before any play

    def take_fingerprint(self, job: Job[P], manifest: Manifest | None = None) -> None:
        """Fingerprint a plugin's rules, unless that has been done."""
        if self.fingerprint is None and not is_built_in(type(job.game)):
            self.fingerprint = Fingerprint(job, manifest)


class Match(NamedTuple, Generic[P]):
    """The job that made a table, and what may have changed in its rules since."""

    job: Job[P]
    changes: Changes


class WrongValue(TableError):
    """A table's values are not those that the rules give."""


def new_manifest(job: Job[P], rules: Fingerprint[P] | None) -> Manifest:
    """Return the manifest that claims a new table for a job. Later jobs are matched against it."""
    kind = type(job.game)
    manifest = Manifest(
        game=kind.__name__,
        source=source_of(kind),
        fingerprint=fingerprint(kind),
        parameters=stored_parameters(job.game),
        root=recordable(job.rules, job.position),
        counted=job.counted,
        remoteness=job.remoteness,
        facts=board_facts(job),
        **unknown_layout(),
    )
    if job.merges_twins and job.kind.counted:  # which then does not tell
        manifest.facts["merges_twins"] = True
    if "boards" in manifest.facts or has_board_parameter(job.game):
        manifest.version = BOARDS_VERSION
    if rules:
        manifest.facts |= {
            "conduct": sample_digest(job),
            "rules": rules.record(),
            "start": job.rules.format(job.rules.start()),
        }
    return manifest


# The game, and the way that it was solved


def match_table(query: TableQuery[P]) -> Match[P] | None:
    """Refuse a table that was made for another job. Return None if the folder has no work in it."""
    table = query.table
    if not table.has_work:
        return None
    job, manifest = claimed_job(query), table.manifest
    if query.job.tablebase and not manifest.is_tablebase:
        raise refusal(table, "made without --tablebase. Give a new folder")
    if job.remoteness and not manifest.remoteness:
        raise refusal(table, "made without --remoteness")
    if job.tolerance < (tolerance := manifest.facts.get("tolerance", 0)):
        raise refusal(table, f"made with the wider --tolerance {tolerance}. Give that to use it")
    merged = manifest.merges_twins
    if merged and not job.symmetry:
        raise refusal(table, "made without --no-symmetry. Leave that out, or give a new folder")
    if query.solver and query.solver.name != manifest.solver:
        raise refusal(table, f"made by {manifest.solver}, not {query.solver.name}")
    job = dataclasses.replace(
        job, remoteness=manifest.remoteness, symmetry=merged, stored_by_twins=merged
    )
    require_same_board(table, job)
    return Match(job, _compare_rules(query, job))


def require_same_board(table: Table, job: Job[P]) -> None:
    """Refuse another board or other symmetries. They decide the keys, so no edit is accepted."""
    stored, current = table.manifest.facts, board_facts(job)
    if stored.get("boards") != current.get("boards"):
        raise refusal(table, "for a board with other cells, lines or symbols. Give a new folder")
    if stored.get("symmetries") != current.get("symmetries"):
        raise refusal(table, "for other symmetries. Give a new folder")


def claimed_job(query: TableQuery[P]) -> Job[P]:
    """Refuse another game or other parameters. Return the job, from the table's own starts."""
    job, table, manifest = query.job, query.table, query.table.manifest
    if manifest.game != job.rules.name:
        raise refusal(table, f"for {manifest.game}, not {job.rules.name}")
    game = job.game
    if query.position_given:  # a position overrides the parameters that only shape the start
        game = job.rules.call("fitted_to", _root(table, job.rules))
    if manifest.is_tablebase:  # which holds tiers, whatever start they were solved from
        names = start_parameters.declared(type(game)) & manifest.parameters.keys()
        own = {name: restored(manifest.parameters[name]) for name in names}
        game = dataclasses.replace(game, **own) if own else game
    asked = stored_parameters(game)
    differences = [
        _difference(name, manifest.parameters.get(name), asked.get(name))
        for name in manifest.parameters | asked
        if manifest.parameters.get(name) != asked.get(name)
    ]
    if differences:
        raise refusal(table, f"for {'; '.join(differences)}")
    rules = rules_of(game)
    roots = stored_roots(table, rules)
    position = _root(table, rules)
    return dataclasses.replace(
        job, game=game, position=position, roots=roots, all=True, tablebase=manifest.is_tablebase
    )


def _root(table: Table, rules: Rules[P]) -> P:
    try:
        return rules.read(table.manifest.root)
    except InputError as error:
        raise TableError(
            f"The table in {table.folder} starts from a position that the game no longer has. "
            f"If its board or its notation has been edited, give a new folder. {error}"
        ) from error


def refusal(table: Table, difference: str) -> TableError:
    return TableError(f"The table in {table.folder} is {difference}.")


def _difference(name: str, stored: object, asked: object) -> str:
    if isinstance(stored, dict) or isinstance(asked, dict):  # a graph or a board: long to show
        return f"another {name}"
    if any(map(_holds_object, (stored, asked))):
        return f"other {name}"
    return f"{name} {stored}, not {asked}"


def _holds_object(value: object) -> bool:
    return any(map(_holds_object, value)) if isinstance(value, list) else isinstance(value, dict)


# The rules


def _compare_rules(query: TableQuery[P], job: Job[P]) -> Changes:
    """Refuse rules that are certainly not the table's. Return what leaves them in doubt."""
    kind, table, manifest = type(job.game), query.table, query.table.manifest
    if is_built_in(kind) or not manifest.fingerprint.startswith("source"):
        if (current := fingerprint(kind)) != manifest.fingerprint:
            raise refusal(table, f"for other rules: {manifest.fingerprint}, not {current}")
        return UNCHANGED
    query.take_fingerprint(job, manifest)
    assert query.fingerprint
    changes = query.fingerprint.compare(manifest)
    if sample_digest(job) != manifest.facts.get("conduct"):
        raise TableError(
            f"The rules of {kind.__name__} allow other moves or results than when {table.folder} "
            f"was made.{changes.likely_reason()} Give a new folder."
        )
    return changes


def is_large(table: Table) -> bool:
    """Return whether a check by a new solve would take so long that the user may skip it."""
    return table.manifest.positions > MOST_CHECKED


def require_accepted(query: TableQuery[P], changes: Changes) -> None:
    """Refuse a complete table if a file is edited, or if it is large and a constant has changed."""
    needs_accepting = changes.edits or (changes.constants and is_large(query.table))
    if needs_accepting and not query.accept_edit:
        raise TableError(
            f"The table in {query.table.folder} may be for other rules: {changes.known()}. "
            "If the rules are the same, give --accept-edit to a solve; if not, give a new folder."
        )


def require_unchanged(query: TableQuery[P], changes: Changes) -> None:
    """Refuse to add to a table under changed rules, since part of one cannot be checked."""
    if known := changes.known():
        raise TableError(
            f"The table in {query.table.folder} is unfinished, and {known}. "
            "Undo that until the table is finished, or give a new folder."
        )


def hold_table_to_rules(
    table: Table, stored: Solution[P], theory: Theory[V], positions: Collection[P]
) -> None:
    """Refuse a table unless the values of some positions follow from those of their options.

    Only the table is asked: nothing that it lacks is solved on demand.
    """
    rules = stored.job.rules

    def value_of(position: P) -> V:
        if (value := stored.stored_value(position)) is None:
            raise RulesError(f"It lacks {rules.show(position)}, which play reaches.")
        return in_terms_of(theory, stored, value)

    def is_stored(position: P) -> bool:
        return stored.stored_value(position) is not None

    def is_testable(position: P) -> bool:
        # A twin may have other moves than its normal form, to positions that no search has met.
        if stored.job.key(position) == position and is_stored(position):
            return True
        return all(map(is_stored, (position, *rules.options(position))))

    if stored.merges_twins and rules.likeness < Likeness.PLAY:
        positions = list(filter(is_testable, positions))
    try:
        hold_to_rules(stored.job, theory, "the table", positions, value_of)
    except RulesError as error:
        raise WrongValue(f"{table.folder} does not fit the rules. {error}") from error


# The positions


def position_to_answer(query: TableQuery[P], stored: Solution[P]) -> P:
    """Return the position asked about, or the table's root in place of a start that it lacks."""
    rules, manifest = stored.job.rules, query.table.manifest
    position = rules.admit(query.job.position)
    if stored.stored_value(position) is not None:
        return position
    if query.position_given or stored_parameters(query.job.game) != manifest.parameters:
        raise _outside(query, position)
    start = rules.format(rules.start())
    if manifest.facts.get("start", start) != start:  # it is another game by now
        raise _outside(query, rules.start())
    note(f"{query.table.folder} lacks the start, so this is for its root, {manifest.root}.")
    return stored.job.position


def require_roots(query: TableQuery[P], stored: Solution[P]) -> None:
    """Refuse a table that lacks one of the roots that are asked for."""
    job = query.job
    if not job.roots or has_same_roots(query.table, job):
        return
    with job.limits.meter() as meter:
        for root in meter.each(job.roots):
            if stored.stored_value(stored.job.rules.admit(root)) is None:
                raise _outside(query, root)


def _outside(query: TableQuery[P], position: P) -> TableError:
    manifest = query.table.manifest
    if manifest.is_tablebase:
        return TableError(
            f"{query.job.rules.show(position)} is outside {query.table.folder}, which has no tier "
            "of that material. --tablebase adds it."
        )
    contents = f"{manifest.root} reaches"
    if roots := manifest.facts.get("roots"):
        contents = f"is reached from its {plural(roots['count'], 'root')}"
    return TableError(
        f"{query.job.rules.show(position)} is outside {query.table.folder}, which holds what "
        f"{contents}. Leave out --table, or give a new folder."
    )
