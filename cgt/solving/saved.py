"""Answer a job from a saved table: use it, finish it, mend it or create it."""

import dataclasses
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Any

from cgt.errors import InputError, TableError
from cgt.model.chance import ChanceSolution
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.solution import Solution
from cgt.protocol import Outcome, P
from cgt.runtime.notes import note
from cgt.solvers.solver import Solver
from cgt.solving import registry
from cgt.solving.provenance import remember_source, source_of
from cgt.tables.files import Damage
from cgt.tables.identity import conduct, fingerprint, is_built_in, stored_parameters
from cgt.tables.table import Table


def solve(job: Job[P], solver: Solver | None, given: bool, accept_edit: bool) -> Solution[P]:
    """`given` says whether the job's position was asked for, or is merely the start."""
    started, scratch = monotonic() - job.limits.compile_seconds, None
    if job.table is None:  # a local cluster still needs a folder
        if job.cluster != "local":
            raise InputError("A cluster needs --table, a folder that all its workers share.")
        scratch = tempfile.TemporaryDirectory(prefix="cgt-table-")
        job = dataclasses.replace(job, table=Table(scratch.name))
    assert job.table is not None
    with job.limits.clock():
        opening = _Opening(job, job.table, solver, given, accept_edit)
        stored = opening.open()
        rules = stored.job.rules
        position = rules.admit(job.position)
        if not stored._covers(position):
            if given:
                raise TableError(
                    f"{rules.show(position)} is outside {job.table.folder}, which holds what "
                    f"{job.table.manifest.root} reaches. Leave out --table, or give a new folder."
                )
            position = stored.position
        if accept_edit:
            opening.record_edit()
    asked = dataclasses.replace(stored.job, position=position, remoteness=job.remoteness)
    solution = (SavedChances if isinstance(stored, ChanceSolution) else Saved)(
        asked, stored, scratch
    )
    solution.seconds = monotonic() - job.limits.compile_seconds - started
    return solution


class Saved(Solution[P]):
    """A table, asked about any position in it."""

    _settled_all = True

    def __init__(self, job: Job[P], stored: Solution[P], scratch: object) -> None:
        super().__init__(job)
        assert job.table is not None
        self._stored, self._manifest, self._scratch = stored, job.table.manifest, scratch
        self.solver, self.compiled = self._manifest.solver, stored.compiled
        self._solve = registry.solve_job

    def outcome(self, position: P) -> Outcome:  # type: ignore[override]
        return self._stored._look_up(position)  # type: ignore[no-any-return]

    def _covers(self, position: P) -> bool:
        return self._stored._covers(position)

    def _knows_remoteness(self) -> bool:
        return self._manifest.remoteness

    def _remoteness(self, position: P) -> int | None:
        return self._stored._remoteness(position)

    def _candidates(self, position: P) -> Iterable[P]:
        return self._stored._candidates(position)

    def _count(self) -> Counter[Outcome]:
        counts = self._manifest.counts or {}
        return Counter({outcome: counts[str(outcome)] for outcome in Outcome})

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        return self._stored._positions(outcome)


class SavedChances(ChanceSolution[P], Saved[P]):
    def __init__(self, job: Job[P], stored: Solution[P], scratch: object) -> None:
        super().__init__(job, stored, scratch)
        assert isinstance(stored, ChanceSolution)
        self.size, self._probability = stored.size, stored._probability  # type: ignore[method-assign]


@dataclasses.dataclass
class _Opening:
    job: Job[Any]
    table: Table
    solver: Solver | None
    given: bool
    accept_edit: bool

    def open(self) -> Solution[Any]:
        table, limits = self.table, self.job.limits
        damage = None
        if table.exists and any(table.manifest.shards):
            job = self._stored_job()
            if not table.manifest.missing and not (
                self.job.all and (damage := table.damage(limits))
            ):
                return self._finish(job)
        try:
            with table.writing(limits):  # another process may have done anything until now
                if not (table.exists and any(table.manifest.shards)):
                    table.forget()  # a start that failed has no claim on the folder
                    return self._create()
                job = self._stored_job()
                for index, error in table.damage(limits).items():
                    if not isinstance(error, Damage):  # unreadable is not wrong
                        raise error
                    note(f"{error.problem} Rebuilding it.")
                    table.manifest.shards[index] = None
                return self._finish(job)
        except TableError as error:
            if damage:
                raise TableError(f"{next(iter(damage.values()))}\n{error}") from error
            raise

    def _create(self) -> Solution[Any]:
        job = self.job
        game = job.rules.call("fitted_to", job.position)
        job = dataclasses.replace(
            job, game=game, position=rules_of(game).admit(job.position), all=True
        )
        root = job.rules.format(job.position)
        if job.rules.read(root) != job.position:
            raise TableError(f"A table cannot record {root}, as parse() does not read it back.")
        self.table.identity = {
            "game": type(game).__name__,
            "source": source_of(type(game)),
            "fingerprint": fingerprint(type(game)),
            "parameters": stored_parameters(game),
            "root": root,
            "counted": job.counted,
        }
        if not is_built_in(type(game)):
            if not job.spaced:
                from cgt.solvers.keyed import require_storable

                require_storable(job)
            self.table.identity["facts"] = {"conduct": conduct(job)}
        remember_source(type(game))
        solution = self._finish(job)
        if self.given:
            note(f"The new table holds {root} and what it reaches. For a larger one, leave it out.")
        return solution

    def _finish(self, job: Job[Any]) -> Solution[Any]:
        table = self.table
        solver = registry.find_solver(table.manifest.solver) if table.exists else self.solver
        if table.exists and not table.manifest.missing:
            job = dataclasses.replace(job, cluster=None)
        if (solver or registry.cheapest(job)[1])._saves != "records":
            return registry.solve_job(job, solver)
        from cgt.solvers import keyed

        if table.exists and not table.manifest.missing:
            return keyed.Keyed(job, table)
        keyed.require_storable(job)
        searched = registry.solve_job(job, solver)
        keyed.save(searched, table)
        stored = keyed.Keyed(job, table)
        stored.compiled = searched.compiled
        return stored

    def _stored_job(self) -> Job[Any]:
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
        name = registry.name_of(self.solver) if self.solver else manifest.solver
        self._require(name == manifest.solver, f"made by {manifest.solver}, not {name}")
        root = rules_of(game).read(manifest.root)
        stored: dict[str, Any] = {
            "all": True,
            "remoteness": manifest.remoteness,
            "symmetry": merged,
        }
        job = dataclasses.replace(job, game=game, position=root, **stored)
        self._require_same_rules(job)
        return job

    def _require(self, condition: bool, difference: str) -> None:
        if not condition:
            raise TableError(f"The table in {self.table.folder} is {difference}.")

    def _require_same_rules(self, job: Job[Any]) -> None:
        kind, table, manifest = type(job.game), self.table, self.table.manifest
        current = fingerprint(kind)
        if is_built_in(kind) or not manifest.fingerprint.startswith("source"):
            versions = f"{manifest.fingerprint}, not {current}"
            self._require(current == manifest.fingerprint, f"for other rules: {versions}")
        elif conduct(job) != manifest.facts.get("conduct"):
            raise TableError(
                f"The rules of {kind.__name__} have been edited since {table.folder} was made, "
                "and allow other moves or results. Give a new folder."
            )
        elif current != manifest.fingerprint and not self.accept_edit:
            raise TableError(
                f"The source of {kind.__name__} has been edited since {table.folder} was made. "
                "If the rules are the same, give --accept-edit; if not, give a new folder."
            )

    def record_edit(self) -> None:
        kind, table = type(self.job.game), self.table
        if fingerprint(kind) != table.manifest.fingerprint:
            with table.writing(self.job.limits):
                table.manifest.fingerprint, table.manifest.source = (
                    fingerprint(kind),
                    source_of(kind),
                )
                table.save()
            remember_source(kind)
            note("The table now stands for the edited source. `cgt table verify` tests it.")
