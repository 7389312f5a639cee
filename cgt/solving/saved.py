"""Answer a job from a saved table: use it, finish it, mend it or create it."""

import dataclasses
from typing import Any, Generic

from cgt.errors import CycleError, InputError, TableError
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import P
from cgt.runtime.notes import note
from cgt.solvers.graph import Graph
from cgt.solvers.solver import Saves, Solver, abilities_of
from cgt.solving import bids, planner
from cgt.solving.book import Book
from cgt.solving.catalogue import find_solver
from cgt.solving.matching import TableMatch, identity_of
from cgt.solving.provenance import remember_source
from cgt.solving.roots import write_roots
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
                raise match.outside(position)
            position = stored.job.position
        match.require_roots(stored)
        match.confirm(stored)
    stored.solved_by(job.table.manifest.solver, job.limits.now() - started)
    roots = stored.job.roots
    if job.roots or (roots and position_given):  # then only what those reach is listed
        roots = list(map(rules.admit, job.roots)) or [position]
    return Book(
        dataclasses.replace(stored.job, position=position, roots=roots, remoteness=job.remoteness),
        stored,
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
        if self.table.is_pending:
            job.history.cyclic |= self.table.manifest.solver == Graph.name
            return self._make(job)
        for index, error in self.table.damage(job.limits).items():
            if not isinstance(error, Damage):  # unreadable is not wrong
                raise error
            note(f"{error.problem} Rebuilding it.")
            self.table.manifest.shards[index] = None
        return self._finish(job)

    def _create(self) -> Answers[P, Any]:
        game = self.job.rules.call("fitted_to", self.job.position)
        position, *roots = map(rules_of(game).admit, self.job.starts)
        job = dataclasses.replace(self.job, game=game, position=position, roots=roots, all=True)
        answers = self._make(self._introduced(job))
        self.match.is_new = True
        if self.match.position_given and not job.roots:
            root = self.table.manifest.root
            note(f"The new table holds {root} and what it reaches. For a larger one, leave it out.")
        return answers

    def _introduced(self, job: Job[P]) -> Job[P]:
        """Tell the table what it is to hold, in place of anything that was begun."""
        job = dataclasses.replace(job, stored_by_twins=job.merges_twins)
        self.table.forget()
        self.table.identity = identity_of(job)
        if job.roots:
            facts = self.table.identity.setdefault("facts", {})
            facts["roots"] = write_roots(self.table, job)
        remember_source(type(job.game))
        return job

    def _make(self, job: Job[P]) -> Answers[P, Any]:
        try:
            answers = self._finish(job)
        except CycleError:
            self.table.clear_scratch()
            if job.cycles_are_real:
                raise
            return self._make(self._introduced(job.with_twins_apart()))
        self.match.drop_changed_constants(job)
        return answers

    def _finish(self, job: Job[P]) -> Answers[P, Any]:
        table, solver = self.table, self.match.solver
        if table.exists and not table.is_pending:
            solver = find_solver(table.manifest.solver)
        if table.is_complete:
            job = dataclasses.replace(job, cluster=None)
        if abilities_of(solver or bids.ranked_bids(job)[0].solver).saves is Saves.RECORDS:
            from cgt.solvers import keyed

            if table.is_complete:
                table.clear_scratch()  # in case the solve was killed just before it did
                return keyed.opened(job, table)
            keyed.require_storable(job)
        return planner.solve(job, solver)
