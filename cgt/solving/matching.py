"""Whether a saved table is the one that a job needs: the same rules, and all that is asked."""

import dataclasses
from collections.abc import Collection
from typing import Any, Generic

from cgt.errors import RulesError, TableError
from cgt.model.consistency import hold_to_rules
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.theories import Theory, V
from cgt.model.twins import HOW_TO_DECLARE
from cgt.model.walk import wander
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.protocol.twins import Likeness
from cgt.runtime.notes import note
from cgt.runtime.units import plural
from cgt.solving.cache import in_terms_of
from cgt.solving.changes import Changes, Fingerprint
from cgt.solving.provenance import remember_source, source_of
from cgt.solving.resolving import (
    difference_from_new_solve,
    first_difference,
    solved_with_twins_apart,
)
from cgt.solving.roots import StoredRoots, has_same_roots, recordable
from cgt.solving.solution import Solution
from cgt.solving.solver import Solver
from cgt.tables.identity import fingerprint, sample_digest, stored_parameters
from cgt.tables.manifest import Manifest
from cgt.tables.table import Table

SOLVER_FOR_CYCLES = "graph"
MOST_PROVEN = 1_000_000  # positions of a table that is solved again when its rules have changed
WIDEST = 100_000  # options of a position that is checked
SPOT_CHECKS = 20  # positions that may show at once that a table is wrong


class _Misfit(TableError):
    """A table's answers are not those that the rules give."""


def _difference(name: str, stored: object, asked: object) -> str:
    if isinstance(stored, dict) or isinstance(asked, dict):  # a graph, which is long to show
        return f"another {name}"
    return f"{name} {stored}, not {asked}"


@dataclasses.dataclass
class TableMatch(Generic[P]):
    job: Job[P]
    table: Table
    solver: Solver | None
    position_given: bool  # whether the job's position was asked for, or is merely the start
    accept_edit: bool
    current: Fingerprint[P] | None = None  # of a plugin's rules, from before any play
    changes: Changes | None = None  # since the table was made, unless this job has made it

    def take_fingerprint(self, job: Job[P], manifest: Manifest | None = None) -> None:
        if self.current is None and not is_built_in(type(job.game)):
            self.current = Fingerprint(job, manifest)

    def identity_of(self, job: Job[P]) -> dict[str, Any]:
        """Return what a new table's manifest says of its job."""
        game = job.game
        identity: dict[str, Any] = {
            "game": type(game).__name__,
            "source": source_of(type(game)),
            "fingerprint": fingerprint(type(game)),
            "parameters": stored_parameters(game),
            "root": recordable(job.rules, job.position),
            "counted": job.counted,
            "remoteness": job.remoteness,
            "facts": {},
        }
        if self.current:
            identity["facts"] = {"conduct": sample_digest(job), "rules": self.current.record()}
            identity["facts"]["start"] = job.rules.format(job.rules.start())
        return identity

    def claimed_job(self) -> Job[P]:
        """Return this job from the table's own starts, if it is for the same game."""
        job, manifest = self.job, self.table.manifest
        self._require(manifest.game == job.rules.name, f"for {manifest.game}, not {job.rules.name}")
        game = job.game
        if self.position_given:  # a position overrides the parameters that only shape the start
            game = job.rules.call("fitted_to", job.rules.read(manifest.root))
        asked = stored_parameters(game)
        differences = [
            _difference(name, manifest.parameters.get(name), asked.get(name))
            for name in manifest.parameters | asked
            if manifest.parameters.get(name) != asked.get(name)
        ]
        self._require(not differences, f"for {'; '.join(differences)}")
        rules = rules_of(game)
        roots = StoredRoots(self.table, rules) if "roots" in manifest.facts else ()
        position = rules.read(manifest.root)
        return dataclasses.replace(job, game=game, position=position, roots=roots, all=True)

    def stored_job(self) -> Job[P]:
        """The job that made the table, if it is for the same game and has what is asked."""
        job, manifest = self.claimed_job(), self.table.manifest
        self._require(manifest.remoteness or not job.remoteness, "made without --remoteness")
        coarse = manifest.facts.get("tolerance", 0)
        self._require(job.tolerance >= coarse, f"made with the wider --tolerance {coarse}")
        merged = manifest.counted == "up-to-symmetry"
        self._require(job.symmetry or not merged, "made without --no-symmetry")
        name = self.solver.name if self.solver else manifest.solver
        self._require(name == manifest.solver, f"made by {manifest.solver}, not {name}")
        stored = dataclasses.replace(
            job,
            remoteness=manifest.remoteness,
            symmetry=merged,
            stored_by_twins=merged,
        )
        self._require_same_rules(stored)
        return stored

    def stand_in_for_start(self, stored: Solution[P]) -> P:
        """Return the table's root, for a question that gives no position and a table without it."""
        rules, manifest = stored.job.rules, self.table.manifest
        start = rules.format(rules.start())
        if manifest.facts.get("start", start) != start:  # it is another game by now
            raise self.outside(rules.start())
        note(f"{self.table.folder} lacks the start, so this is for its root, {manifest.root}.")
        return stored.job.position

    def require_roots(self, stored: Solution[P]) -> None:
        """That the table holds all the starts that are asked for."""
        if not self.job.roots or has_same_roots(self.table, self.job):
            return
        with self.job.limits.meter() as meter:
            for root in meter.each(self.job.roots):
                if stored.stored_value(stored.job.rules.admit(root)) is None:
                    raise self.outside(root)

    def outside(self, position: P) -> TableError:
        manifest = self.table.manifest
        starts = f"{manifest.root} reaches"
        if roots := manifest.facts.get("roots"):
            starts = f"is reached from its {plural(roots['count'], 'root')}"
        return TableError(
            f"{self.job.rules.show(position)} is outside {self.table.folder}, which holds what "
            f"{starts}. Leave out --table, or give a new folder."
        )

    def _require(self, condition: bool, difference: str) -> None:
        if not condition:
            raise TableError(f"The table in {self.table.folder} is {difference}.")

    def _require_same_rules(self, job: Job[P]) -> None:
        kind, folder, manifest = type(job.game), self.table.folder, self.table.manifest
        if is_built_in(kind) or not manifest.fingerprint.startswith("source"):
            current = fingerprint(kind)
            versions = f"{manifest.fingerprint}, not {current}"
            self._require(current == manifest.fingerprint, f"for other rules: {versions}")
            return
        self.take_fingerprint(job, manifest)
        assert self.current
        self.changes = self.current.compare(manifest)
        if sample_digest(job) != manifest.facts.get("conduct"):
            raise TableError(
                f"The rules of {kind.__name__} allow other moves or results than when {folder} was "
                f"made.{self._blame()} Give a new folder."
            )

    def _blame(self) -> str:
        cause = self.changes.cause() if self.changes else ""
        return f" It was in doubt, as {cause}." if cause else ""

    def require_accepted(self) -> None:
        """Refuse a finished table if a file is edited, or if it is large and a constant changed."""
        if self.changes is None or self.accept_edit:
            return
        is_large = self.table.manifest.positions > MOST_PROVEN
        if self.changes.edits or (self.changes.constants and is_large):
            raise TableError(
                f"The table in {self.table.folder} may be for other rules: {self.changes.known()}. "
                "If the rules are the same, give --accept-edit; if not, give a new folder."
            )

    def prepare_to_finish(self) -> None:
        """Refuse to add to a table under changed rules, since part of one cannot be tested."""
        if self.changes is None:
            return
        if known := self.changes.known():
            raise TableError(
                f"The table in {self.table.folder} is unfinished, and {known}. "
                "Undo that until the table is finished, or give a new folder."
            )
        if self.changes.memos:  # then no one value of theirs will have made the whole table
            self.table.manifest.facts["rules"]["digests"] |= dict.fromkeys(self.changes.memos, "")
            self.table.save()

    def record_memos(self) -> None:
        """Record the values that a solve has changed, so that they are not taken for constants."""
        record = self.table.manifest.facts.get("rules")
        if record and self.current:
            unsteady = sorted({*record["unsteady"], *self.current.changed_by_play()})
            if unsteady != record["unsteady"]:
                record["unsteady"] = unsteady
                self.table.save()

    def doubt_workers(self) -> None:
        """Have a new table confirmed here, if a worker's rules cannot be shown to be the same."""
        if self.current and self.current.gaps and self.job.cluster and not self.accept_edit:
            self.changes = self.current.compare(self.table.manifest)
            note(
                f"The workers may have other rules, as {self.changes.cause()}. So the table will "
                "be checked by a second solve, on this machine. --accept-edit vouches for them."
            )

    def confirm_twins(self, stored: Solution[P]) -> None:
        """Check a table that merges twins for more than they are known to have in common."""
        job, manifest = stored.job, self.table.manifest
        theory = job.require(type(self.job.theory))
        may_cycle = manifest.solver == SOLVER_FOR_CYCLES and bool(
            (manifest.counts or {}).get("draw")
        )
        need = Likeness.PLAY if may_cycle else theory.twins_need
        if not stored.merges_twins or job.twins_agree(need, *job.starts):
            return
        note(
            f"Checking {self.table.folder} by a new solve with twins kept apart, as normalize() "
            f"does not promise enough for this question. {HOW_TO_DECLARE}"
        )
        apart = solved_with_twins_apart(job, self.job.remoteness)
        if difference := first_difference(stored, apart, theory, may_lack=True):
            raise TableError(
                f"The table in {self.table.folder} merges twins that may differ in {theory.noun}. "
                f"{difference} Give a new folder."
            )
        stored.checked_by = apart

    def confirm(self, stored: Solution[P]) -> None:
        """Hold a table that is in doubt against the rules, and record an accepted edit."""
        if not (self.current and self.changes and self.changes.cause()):
            return
        manifest = self.table.manifest
        self._require(stored.job.size in (None, manifest.positions), "for another space()")
        try:
            self._spot_check(stored)
            if not (self.accept_edit and manifest.positions > MOST_PROVEN):
                self._solve_again(stored, self.changes.cause())
                self.current.remember_fit(manifest)
        except _Misfit as error:
            raise TableError(f"{error}{self._blame()} Give a new folder.") from error
        if self.accept_edit and (self.changes.known() or "rules" not in manifest.facts):
            self._record_edit(stored.job, self.current, self.changes)

    def _solve_again(self, stored: Solution[P], cause: str) -> None:
        is_large = self.table.manifest.positions > MOST_PROVEN
        way_on = " If the rules are the same, --accept-edit skips that." if is_large else ""
        note(f"Checking {self.table.folder} by a new solve, as {cause}.{way_on}")
        if difference := difference_from_new_solve(self.table, stored):
            raise _Misfit(f"{self.table.folder} does not fit the rules. {difference}")

    def _spot_check(self, stored: Solution[P]) -> None:
        sample = wander(stored.job, None)
        spots = sample[:: 1 + len(sample) // SPOT_CHECKS]
        spots = [spot for spot in spots if not stored.job.rules.has_more_options(spot, WIDEST)]
        hold_table_to_rules(self.table, stored, stored.job.outcome_theory, spots)

    def _record_edit(self, job: Job[P], rules: Fingerprint[P], changes: Changes) -> None:
        kind = type(job.game)
        with self.table.writing(job.limits):
            manifest = self.table.manifest
            manifest.fingerprint, manifest.source = fingerprint(kind), source_of(kind)
            unsteady = manifest.facts.get("rules", {}).get("unsteady", []) + rules.changed_by_play()
            if not changes.edits:  # then they change by themselves, as a time does, to no effect
                unsteady += changes.constants
            manifest.facts["rules"] = rules.record(unsteady)
            self.table.save()
        remember_source(kind)
        note("The table now stands for the edited rules. `cgt table verify` tests it.")


def hold_table_to_rules(
    table: Table, stored: Solution[P], theory: Theory[V], positions: Collection[P]
) -> None:
    """Only the table is asked: nothing that it lacks is solved on demand."""

    def value_of(position: P) -> V:
        if (value := stored.stored_value(position)) is None:
            raise RulesError(f"It lacks {stored.job.rules.show(position)}, which play reaches.")
        return in_terms_of(theory, stored, value)

    def is_testable(position: P) -> bool:
        """Twins with other moves than their keys may lead to keys that no search meets."""
        if stored.job.key(position) == position and stored.stored_value(position) is not None:
            return True
        return all(
            stored.stored_value(each) is not None for each in (position, *rules.options(position))
        )

    rules = stored.job.rules
    if stored.merges_twins and rules.likeness < Likeness.PLAY:
        positions = list(filter(is_testable, positions))
    try:
        hold_to_rules(stored.job, theory, "the table", positions, value_of)
    except RulesError as error:
        raise _Misfit(f"{table.folder} does not fit the rules. {error}") from error
