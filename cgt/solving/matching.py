"""Whether a saved table is the one that a job needs: the same rules, and all that is asked."""

import dataclasses
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any, Generic

from cgt.errors import RulesError, TableError
from cgt.model.answers import Answers
from cgt.model.consistency import hold_to_rules
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.theories import Theory, V
from cgt.model.walk import everything, wander
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.protocol.twins import Likeness
from cgt.runtime.notes import note
from cgt.runtime.units import plural
from cgt.solvers.solver import Solver, name_of
from cgt.solving.provenance import remember_source, source_of
from cgt.solving.roots import StoredRoots, has_same_roots, recordable
from cgt.solving.shelf import in_terms_of
from cgt.tables.constants import digests, reads_input
from cgt.tables.files import Damage
from cgt.tables.identity import fingerprint, sample_digest, stored_parameters
from cgt.tables.table import Table

MOST_PROVEN = 1_000_000  # positions of a table that is held whole against rules in doubt
SECONDS_TO_PROVE = 10.0
WIDEST = 100_000  # options of a position that is checked
SPOT_CHECKS = 20  # positions, where the rules' identity is in doubt


def identity_of(job: Job[P]) -> dict[str, Any]:
    """What a new table's manifest says of its game."""
    game, root = job.game, recordable(job.rules, job.position)
    identity: dict[str, Any] = {
        "game": type(game).__name__,
        "source": source_of(type(game)),
        "fingerprint": fingerprint(type(game)),
        "parameters": stored_parameters(game),
        "root": root,
        "counted": job.counted,
    }
    if not is_built_in(type(game)):
        before = digests(game)  # the samples may fill a memo
        if not job.spaced:
            from cgt.solvers.keyed import require_storable

            require_storable(job)
        identity["facts"] = {"conduct": sample_digest(job), "constants": _unchanged(before, job)}
    return identity


def _unchanged(before: dict[str, str], job: Job[P]) -> dict[str, str]:
    """What play has changed was never a constant."""
    return dict(sorted(before.items() & digests(job.game).items()))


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
    edited: bool = False  # whether the plugin's source has changed
    changed: Sequence[str] = ()  # the constants that have
    constants: dict[str, str] = dataclasses.field(default_factory=dict)  # as they are now
    is_new: bool = False  # whether the job has just made the table, from the start

    def stored_job(self) -> Job[P]:
        """The job that made the table, if it is for the same game and has what is asked."""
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
            roots=StoredRoots(self.table, rules_of(game)) if "roots" in manifest.facts else (),
            all=True,
            remoteness=manifest.remoteness,
            symmetry=merged,
            stored_by_twins=merged,
        )
        self._require_same_rules(stored)
        # The first release merged twins that share only their worth in games with cycles too.
        may_cycle = manifest.solver == "graph" and "constants" not in manifest.facts
        has_draws = bool(manifest.counts and manifest.counts["draw"])
        need = Likeness.PLAY if may_cycle and has_draws else job.theory.twins_need
        if merged and not stored.twins_agree(need, stored.position):
            raise TableError(
                f"The table in {self.table.folder} merges twins that may differ in "
                f"{job.theory.noun}. Give a new folder."
            )
        return stored

    def require_roots(self, stored: Answers[P, Any]) -> None:
        """That the table holds all the starts that are asked for."""
        if not self.job.roots or has_same_roots(self.table, self.job):
            return
        with self.job.limits.meter() as meter:
            for root in meter.each(self.job.roots):
                if stored.get(stored.job.rules.admit(root)) is None:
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
        current = fingerprint(kind)
        if is_built_in(kind) or not manifest.fingerprint.startswith("source"):
            versions = f"{manifest.fingerprint}, not {current}"
            self._require(current == manifest.fingerprint, f"for other rules: {versions}")
            return
        now = self.constants = digests(job.game)
        if sample_digest(job) != manifest.facts.get("conduct"):
            raise TableError(
                f"The rules of {kind.__name__} have been edited since {folder} was made, "
                "and allow other moves or results. Give a new folder."
            )
        recorded = manifest.facts.get("constants", {})
        self.changed = [name for name, digest in recorded.items() if now.get(name) != digest]
        self.edited = current != manifest.fingerprint
        if self.edited and not self.accept_edit:
            raise self._unaccepted(f"The source of {kind.__name__} has been edited")

    def _unaccepted(self, change: str) -> TableError:
        return TableError(
            f"{change} since {self.table.folder} was made. "
            "If the rules are the same, give --accept-edit; if not, give a new folder."
        )

    def require_same_constants(self) -> None:
        if self.changed and not self.accept_edit:
            raise self._unaccepted(self._change_of_constants())

    def _change_of_constants(self) -> str:
        return f"The rules read {', '.join(self.changed)}, which has changed"

    def drop_changed_constants(self, job: Job[P]) -> None:
        """Call this after the solve that made the table. An earlier change stays on record."""
        facts = self.table.manifest.facts
        if recorded := facts.get("constants"):
            kept = {*_unchanged(recorded, job), *self.changed}
            facts["constants"] = {name: each for name, each in recorded.items() if name in kept}
            self.table.save()

    def confirm(self, stored: Answers[P, Any]) -> None:
        """Where the rules' identity is in doubt, try the table on them. Record an accepted edit."""
        job, facts = stored.job, self.table.manifest.facts
        if is_built_in(type(job.game)) or self.is_new:
            return
        differs = self.edited or self.changed
        if differs or facts.get("unsteady") or reads_input(job.game):
            try:
                is_proven = self._fits_whole(stored)
            except Damage:
                raise
            except TableError as error:
                cause = f" {self._change_of_constants()} since." if self.changed else ""
                raise TableError(f"{error}{cause} Give a new folder.") from error
            if not is_proven:
                self.require_same_constants()
        elif "constants" not in facts:  # as the first release left it
            self._spot_check(stored)
        if differs and self.accept_edit:
            self._record_edit(job)

    def _fits_whole(self, stored: Answers[P, Any]) -> bool:
        """Raises if the table is found wrong. False if it could only be tried on a sample."""
        self._spot_check(stored)
        job, size = stored.job, self.table.manifest.positions
        if size <= MOST_PROVEN:
            with job.limits.trial(SECONDS_TO_PROVE), job.limits.meter() as meter:
                positions = list(islice(everything(job, meter), size + 1))
                hold_table_to_rules(self.table, stored, stored.theory, positions)
                return len(positions) == size
        return False

    def _spot_check(self, stored: Answers[P, Any]) -> None:
        sample = wander(stored.job, None)
        spots = sample[:: 1 + len(sample) // SPOT_CHECKS]
        spots = [spot for spot in spots if not stored.job.rules.has_more_options(spot, WIDEST)]
        hold_table_to_rules(self.table, stored, stored.job.outcome_theory, spots)

    def _record_edit(self, job: Job[P]) -> None:
        kind = type(job.game)
        with self.table.writing(job.limits):
            manifest = self.table.manifest
            manifest.fingerprint, manifest.source = fingerprint(kind), source_of(kind)
            if not self.edited:  # then they change by themselves, as a time does, to no effect
                manifest.facts["unsteady"] = sorted(
                    {*manifest.facts.get("unsteady", ()), *self.changed}
                )
            steady = _unchanged(self.constants, job).items()
            unsteady = manifest.facts.get("unsteady", ())
            manifest.facts["constants"] = {
                name: each for name, each in steady if name not in unsteady
            }
            self.table.save()
        remember_source(kind)
        note("The table now stands for the edited rules. `cgt table verify` tests it.")


def hold_table_to_rules(
    table: Table, stored: Answers[P, Any], theory: Theory[V], positions: Collection[P]
) -> None:
    """Only the table is asked: nothing that it lacks is solved on demand."""

    def worth_of(position: P) -> V:
        if (worth := stored.get(position)) is None:
            raise RulesError(f"It lacks {stored.job.rules.show(position)}, which play reaches.")
        return in_terms_of(theory, stored, worth)

    def is_testable(position: P) -> bool:
        """Twins with other moves than their keys may lead to keys that no search meets."""
        if stored.job.key(position) == position and stored.get(position) is not None:
            return True
        return all(stored.get(each) is not None for each in (position, *rules.options(position)))

    rules = stored.job.rules
    if stored.by_twins and rules.likeness < Likeness.PLAY:
        positions = list(filter(is_testable, positions))
    try:
        hold_to_rules(stored.job, theory, "the table", positions, worth_of)
    except RulesError as error:
        raise TableError(f"{table.folder} does not fit the rules. {error}") from error
