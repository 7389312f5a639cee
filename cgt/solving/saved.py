"""Answer a job from a saved table: use it, finish it, mend it or create it."""

import dataclasses
from typing import Any, Generic

from cgt.errors import CycleError, InputError, TableError
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import P
from cgt.runtime.notes import note
from cgt.solvers.solver import Saves, Solver, abilities_of
from cgt.solving import bids, planner
from cgt.solving.book import Book
from cgt.solving.catalogue import find_solver
from cgt.solving.matching import TableMatch, identity_of
from cgt.solving.provenance import remember_source
from cgt.tables.files import Damage
from cgt.tables.table import Table


def open_saved(
    job: Job[P], solver: Solver | None, position_given: bool, accept_edit: bool
) -> Book[P]:
    started = job.limits.now()
    if job.table is None:  # a local cluster still needs a folder
        if job.cluster != "local":
            raise InputError("A cluster needs --table, a folder that all its workers share.")
        job = dataclasses.replace(job, table=Table.temporary())
    assert job.table is not None
    match = TableMatch(job, job.table, solver, position_given, accept_edit)
    with job.limits.clock():
        stored = _Opening(match).open()
        rules = stored.job.rules
        position = rules.admit(job.position)
        if stored.get(position) is None:
            if position_given:
                raise TableError(
                    f"{rules.show(position)} is outside {job.table.folder}, which holds what "
                    f"{job.table.manifest.root} reaches. Leave out --table, or give a new folder."
                )
            position = stored.job.position
        match.confirm(stored)
    stored.solved_by(job.table.manifest.solver, job.limits.now() - started)
    return Book(
        dataclasses.replace(stored.job, position=position, remoteness=job.remoteness), stored
    )


class _Opening(Generic[P]):
    def __init__(self, match: TableMatch[P]) -> None:
        self.match, self.job, self.table = match, match.job, match.table

    def open(self) -> Answers[P, Any]:
        table, limits = self.table, self.job.limits
        damage = {}
        if table.is_started:
            job = self.match.stored_job()
            if table.is_complete and self.job.all:
                damage = table.damage(limits)
            if table.is_complete and not damage:
                return self._finish(job)
        try:
            with table.writing(limits):  # another process may have done anything until now
                return self._mend() if table.is_started else self._create()
        except TableError as error:
            if damage:
                raise TableError(f"{next(iter(damage.values()))}\n{error}") from error
            raise

    def _mend(self) -> Answers[P, Any]:
        job = self.match.stored_job()
        self.match.require_same_constants()  # or the new shards might be for other rules
        for index, error in self.table.damage(job.limits).items():
            if not isinstance(error, Damage):  # unreadable is not wrong
                raise error
            note(f"{error.problem} Rebuilding it.")
            self.table.manifest.shards[index] = None
        return self._finish(job)

    def _create(self) -> Answers[P, Any]:
        self.table.forget()
        game = self.job.rules.call("fitted_to", self.job.position)
        position = rules_of(game).admit(self.job.position)
        job = dataclasses.replace(self.job, game=game, position=position, all=True)
        try:
            return self._fill(job)
        except CycleError:
            if job.cycles_are_real:
                raise
        return self._fill(job.with_twins_apart())

    def _fill(self, job: Job[P]) -> Answers[P, Any]:
        job = dataclasses.replace(job, stored_by_twins=job.merges_twins)
        self.table.identity = identity_of(job)
        remember_source(type(job.game))
        answers = self._finish(job)
        self.match.drop_changed_constants(job)
        if self.match.position_given:
            root = self.table.manifest.root
            note(f"The new table holds {root} and what it reaches. For a larger one, leave it out.")
        return answers

    def _finish(self, job: Job[P]) -> Answers[P, Any]:
        table = self.table
        solver = find_solver(table.manifest.solver) if table.exists else self.match.solver
        if table.is_complete:
            job = dataclasses.replace(job, cluster=None)
        if abilities_of(solver or bids.ranked_bids(job)[0].solver).saves is not Saves.RECORDS:
            return planner.solve(job, solver)
        from cgt.solvers import keyed

        if table.is_complete:
            return keyed.Keyed(job, table)
        keyed.require_storable(job)
        searched = planner.solve(job, solver)
        keyed.save(searched, table)
        stored = keyed.Keyed(job, table)
        stored.compiled = searched.compiled
        return stored
