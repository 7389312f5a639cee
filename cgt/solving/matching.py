"""Whether a saved table is the one that a job needs: the same rules, and all that is asked."""

import dataclasses
from collections.abc import Collection
from typing import Any, Generic

from cgt.errors import RulesError, TableError
from cgt.model.answers import Answers
from cgt.model.consistency import hold_to_rules
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.theories import Theory, V
from cgt.model.walk import wander
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.runtime.notes import note
from cgt.solvers.solver import Solver, name_of
from cgt.solving.provenance import remember_source, source_of
from cgt.solving.shelf import in_terms_of
from cgt.tables import constants
from cgt.tables.identity import fingerprint, sample_digest, stored_parameters
from cgt.tables.table import Table

WIDEST = 100_000  # options of a position that is checked
SPOT_CHECKS = 20  # positions, where the rules' identity is in doubt


def identity_of(job: Job[P]) -> dict[str, Any]:
    """What a new table's manifest says of its game."""
    game, root = job.game, job.rules.format(job.position)
    if job.rules.read(root) != job.position:
        raise TableError(f"A table cannot record {root}, as parse() does not read it back.")
    identity: dict[str, Any] = {
        "game": type(game).__name__,
        "source": source_of(type(game)),
        "fingerprint": fingerprint(type(game)),
        "parameters": stored_parameters(game),
        "root": root,
        "counted": job.counted,
    }
    if not is_built_in(type(game)):
        before, conduct = constants.digests(game), sample_digest(job)
        identity["facts"] = {"conduct": conduct, "constants": _unchanged(before, job)}
    return identity


def _unchanged(before: dict[str, str], job: Job[P]) -> dict[str, str]:
    """What play has changed was never a constant."""
    return dict(sorted(before.items() & constants.digests(job.game).items()))


@dataclasses.dataclass
class Match(Generic[P]):
    job: Job[P]
    table: Table
    solver: Solver | None
    given: bool  # whether the job's position was asked for, or is merely the start
    accept_edit: bool
    edited: bool = False

    def stored_job(self) -> Job[P]:
        """The job that made the table, if it is for the same game and has what is asked."""
        job, manifest = self.job, self.table.manifest
        self._require(manifest.game == job.rules.name, f"for {manifest.game}, not {job.rules.name}")
        game = job.game
        if self.given:  # a position overrides the parameters that only shape the start
            game = job.rules.call("fitted_to", job.rules.read(manifest.root))
        asked = stored_parameters(game)
        differences = [
            f"{name} {manifest.parameters.get(name)}, not {asked.get(name)}"
            for name in manifest.parameters | asked
            if manifest.parameters.get(name) != asked.get(name)
        ]
        self._require(not differences, f"for {'; '.join(differences)}")
        self._require(manifest.remoteness or not job.remoteness, "made without --remoteness")
        coarse = manifest.facts.get("tolerance", 0)
        self._require(job.tolerance >= coarse, f"made with the wider --tolerance {coarse}")
        merged = manifest.counted == "up-to-symmetry"
        self._require(job.symmetry or not merged, "made without --no-symmetry")
        name = name_of(self.solver) if self.solver else manifest.solver
        self._require(name == manifest.solver, f"made by {manifest.solver}, not {name}")
        stored = dataclasses.replace(
            job,
            game=game,
            position=rules_of(game).read(manifest.root),
            all=True,
            remoteness=manifest.remoteness,
            symmetry=merged,
            stored_by_twins=merged,
        )
        self._require_same_rules(stored)
        if merged and not stored.twins_agree(job.theory, stored.position):
            raise TableError(
                f"The table in {self.table.folder} merges twins that may differ in "
                f"{job.theory.noun}. Give a new folder."
            )
        return stored

    def _require(self, condition: bool, difference: str) -> None:
        if not condition:
            raise TableError(f"The table in {self.table.folder} is {difference}.")

    def _require_same_rules(self, job: Job[P]) -> None:
        kind, folder, manifest = type(job.game), self.table.folder, self.table.manifest
        current = fingerprint(kind)
        if is_built_in(kind) or not manifest.fingerprint.startswith("source"):
            versions = f"{manifest.fingerprint}, not {current}"
            self._require(current == manifest.fingerprint, f"for other rules: {versions}")
            return
        now = constants.digests(job.game)
        if sample_digest(job) != manifest.facts.get("conduct"):
            raise TableError(
                f"The rules of {kind.__name__} have been edited since {folder} was made, "
                "and allow other moves or results. Give a new folder."
            )
        recorded = manifest.facts.get("constants", {})
        changed = [name for name, digest in recorded.items() if now.get(name) != digest]
        self.edited = bool(changed) or current != manifest.fingerprint
        if self.edited and not self.accept_edit:
            what = f"The source of {kind.__name__} has been edited"
            if current == manifest.fingerprint:
                what = f"The rules of {kind.__name__} read {', '.join(changed)}, which has changed"
            raise TableError(
                f"{what} since {folder} was made. "
                "If the rules are the same, give --accept-edit; if not, give a new folder."
            )

    def drop_changed_constants(self, job: Job[P]) -> None:
        """Call this after the solve that made the table."""
        facts = self.table.manifest.facts
        if recorded := facts.get("constants"):
            facts["constants"] = _unchanged(recorded, job)
            self.table.save()

    def confirm(self, stored: Answers[P, Any]) -> None:
        """Where the rules' identity is in doubt, try the table on them. Record an accepted edit."""
        job, manifest = stored.job, self.table.manifest
        kind = type(job.game)
        # A table of the first release records no constants.
        if is_built_in(kind) or ("constants" in manifest.facts and not self.edited):
            return
        self._spot_check(stored)
        if self.edited:
            with self.table.writing(job.limits):
                manifest = self.table.manifest  # which has been read again
                manifest.fingerprint, manifest.source = fingerprint(kind), source_of(kind)
                manifest.facts["constants"] = identity_of(job)["facts"]["constants"]
                self.table.save()
            remember_source(kind)
            note("The table now stands for the edited rules. `cgt table verify` tests it.")

    def _spot_check(self, stored: Answers[P, Any]) -> None:
        sample = wander(stored.job, None)
        spots = sample[:: 1 + len(sample) // SPOT_CHECKS]
        spots = [spot for spot in spots if not stored.job.rules.has_more_options(spot, WIDEST)]
        hold_table_to_rules(self.table, stored, stored.job.outcome_theory, spots)


def hold_table_to_rules(
    table: Table, stored: Answers[P, Any], theory: Theory[V], positions: Collection[P]
) -> None:
    """Only the table is asked: nothing that it lacks is solved on demand."""

    def worth_of(position: P) -> V:
        if (worth := stored.get(position)) is None:
            raise RulesError(f"It lacks {stored.job.rules.show(position)}, which play reaches.")
        return in_terms_of(theory, stored, worth)

    try:
        hold_to_rules(stored.job, theory, "the table", positions, worth_of)
    except RulesError as error:
        raise TableError(f"{table.folder} does not fit the rules. {error}") from error
