"""Answer a job from a saved table: use it, finish it, mend it or create it."""

import dataclasses
from contextlib import suppress
from typing import Generic

from cgt.errors import CycleError, Error, InputError, OutOfDisk, TableError
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import P
from cgt.runtime.notes import note
from cgt.solving import planner
from cgt.solving.catalogue import find_solver
from cgt.solving.matching import SOLVER_FOR_CYCLES, TableMatch
from cgt.solving.plan import Step
from cgt.solving.planner import Explain
from cgt.solving.provenance import remember_source
from cgt.solving.roots import recorded_roots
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
    started = job.limits.now()
    if job.table is None:  # a local cluster still needs a folder
        if job.cluster != "local":
            raise InputError("A cluster needs --table, a folder that all its workers share.")
        job = dataclasses.replace(job, table=Table.temporary())
    assert job.table is not None
    match = TableMatch(job, job.table, solver, position_given, accept_edit)
    with job.limits.clock():
        stored = _Opening(match, explain).open()
        rules = stored.job.rules
        position = rules.admit(job.position)
        if stored.stored_value(position) is None:
            if position_given:
                raise match.outside(position)
            position = match.stand_in_for_start(stored)
        match.require_roots(stored)
        match.confirm(stored)
        match.confirm_twins(stored)
    stored.solver, stored.seconds = job.table.manifest.solver, job.limits.now() - started
    stored.on_demand.solver = None  # the table's own may not suit a position outside it
    roots = stored.job.roots
    if job.roots or (roots and position_given):  # then only what those reach is listed
        roots = list(map(rules.admit, job.roots)) or [position]
    return stored.restated(
        dataclasses.replace(stored.job, position=position, roots=roots, remoteness=job.remoteness)
    )


class _Opening(Generic[P]):
    def __init__(self, match: TableMatch[P], explain: Explain | None) -> None:
        self.explain = explain
        self.match, self.job, self.table = match, match.job, match.table

    def open(self) -> Solution[P]:
        table, limits = self.table, self.job.limits
        damage = {}
        if table.has_work:
            job = self.match.stored_job()
            if table.is_complete and self.job.all:
                damage = table.damage(limits)
            if table.is_complete and not damage:
                self.match.require_accepted()
                self._tidy()
                return self._finish(job)
        try:
            with table.writing(limits):  # another process may have done anything until now
                return self._mend() if table.has_work else self._create()
        except TableError as error:
            if damage:
                raise TableError(f"{next(iter(damage.values()))}\n{error}") from error
            raise

    def _tidy(self) -> None:
        """Remove the work of a solve that was killed just as it had finished."""
        if self.table.scratch.is_in_use:
            with suppress(TableError, OutOfDisk), self.table.writing(self.job.limits):
                if self.table.is_complete:
                    self.table.scratch.clear()

    def _mend(self) -> Solution[P]:
        job = self.match.stored_job()
        damage = self.table.damage(job.limits)
        if self.table.is_complete and not damage:  # another process has finished it
            self.match.require_accepted()
            return self._finish(job)
        self.match.prepare_to_finish()
        if self.table.is_pending:
            job.history.cyclic |= self.table.manifest.solver == SOLVER_FOR_CYCLES
            return self._make(job)
        for index, error in damage.items():
            if not isinstance(error, Damage):  # unreadable is not wrong
                raise error
            note(f"{error.problem} Rebuilding it.")
            self.table.manifest.shards[index] = None
        return self._finish(job)

    def _create(self) -> Solution[P]:
        job = self._new_job()
        self.match.take_fingerprint(job)
        try:
            job = self._claim_for(job)
            self.match.doubt_workers()
            answers = self._make(job)
        except Error:
            is_interrupted = job.limits.seconds_left() <= 0
            if self.table.is_claimed and not (self.table.has_work or is_interrupted):
                self.table.give_up()  # so that the folder is free for a job that can be done
            raise
        if self.match.position_given and not job.roots:
            root = self.table.manifest.root
            note(f"The new table holds {root} and what it reaches. For a larger one, leave it out.")
        return answers

    def _new_job(self) -> Job[P]:
        """Return the job that was stopped here before it kept any work, or else the one asked."""
        if self.table.is_claimed and not self._is_edited():
            job = self.match.claimed_job()
            remoteness = job.remoteness or self.table.manifest.remoteness
            return dataclasses.replace(job, roots=list(job.roots), remoteness=remoteness)
        game = self.job.rules.call("fitted_to", self.job.position)
        position, *roots = map(rules_of(game).admit, self.job.starts)
        return dataclasses.replace(self.job, game=game, position=position, roots=roots, all=True)

    def _is_edited(self) -> bool:
        kind, manifest = type(self.job.game), self.table.manifest
        return manifest.game == kind.__name__ and manifest.fingerprint != fingerprint(kind)

    def _claim_for(self, job: Job[P]) -> Job[P]:
        """Tell the table what it is to hold, in place of anything that was begun."""
        job = dataclasses.replace(job, stored_by_twins=job.merges_twins)
        identity, roots = self.match.identity_of(job), None
        if job.roots:
            roots, identity["facts"]["roots"] = recorded_roots(job)
        self.table.claim(identity, roots)
        remember_source(type(job.game))
        return job

    def _make(self, job: Job[P]) -> Solution[P]:
        try:
            return self._finish(job)
        except CycleError:
            self.table.scratch.clear()
            if job.cycles_are_real:
                raise
            return self._make(self._claim_for(job.with_twins_apart()))
        finally:
            with suppress(Error):  # a full disk must not hide what has stopped the solve
                self.match.record_memos()

    def _finish(self, job: Job[P]) -> Solution[P]:
        table, solver = self.table, self.match.solver
        if table.exists and not table.is_pending:
            solver = find_solver(table.manifest.solver)
        if table.is_complete:
            job = dataclasses.replace(job, cluster=None)
        if table.is_complete and solver and solver.declared_traits.saves is Saves.RECORDS:
            if self.explain:
                self.explain([Step(solver, job, "its table is read.")])
            return planner.run(solver, job)
        return planner.solve(job, solver, self.explain)
