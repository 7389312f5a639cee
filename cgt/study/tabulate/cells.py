"""Solve the cells of a table, a group at a time. A group's cells differ only in their starts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from cgt.errors import CycleError, Error, InputError, LimitError, OutOfMemory, RulesError
from cgt.model.job import History, Job
from cgt.model.kinds import kind_of
from cgt.model.theories import Facts
from cgt.protocol import Game, parameters, start_parameters
from cgt.protocol.overrides import is_built_in
from cgt.runtime.faults import fault
from cgt.runtime.limits import Limits, TrialOver
from cgt.solvers.search import DepthFirst
from cgt.solving.cache import first_of, solved, verdict_on
from cgt.solving.catalogue import find_solver
from cgt.solving.entry import new_job
from cgt.solving.solution import Solution
from cgt.study.tabulate.asking import Question
from cgt.study.tabulate.covering import covering, size_of
from cgt.study.tabulate.family import Family
from cgt.study.tabulate.sharing import Started, sharing_for

PACED = (8, 64)  # cells of a group, after which its pace is judged
MOST_SEARCHED = 2_000_000  # positions of a space, past which its sweep outlasts compiling
MOST_SAMPLED = 2000  # cells, to whose starts a space or the compiled rules are fitted


class Cell(NamedTuple):
    number: int
    setting: dict[str, Any]
    answer: Facts
    error: Error | None = None

    @property
    def is_invalid(self) -> bool:
        """Whether this setting, unlike others perhaps, has no such answer."""
        return isinstance(self.error, InputError | CycleError)

    @property
    def row(self) -> Facts:
        marks = {"error": str(self.error)} if self.error else {}
        return self.setting | self.answer | marks


@dataclass(frozen=True)
class Work:
    """All that a process needs to solve any cell."""

    family: Family
    question: Question
    solver: str = "auto"
    options: dict[str, Any] = field(default_factory=dict)  # further fields of each `Job`
    noted: set[str] = field(default_factory=set)  # so that a note is not given for every cell

    @property
    def may_share(self) -> bool:
        """Whether one solve can answer the question for cells that have the same rules."""
        solver = find_solver(self.solver)
        # A solver from outside may read any parameter.
        return self.question.is_about_value and (solver is None or is_built_in(type(solver)))

    @property
    def shared(self) -> frozenset[str]:
        """The ranges along which cells make a group."""
        names = start_parameters.declared(self.family.kind).intersection(self.family.ranges)
        return names if self.may_share else frozenset()

    def shown(self, setting: dict[str, Any]) -> dict[str, Any]:
        return {self.column(name): parameters.shown(value) for name, value in setting.items()}

    def column(self, name: str) -> str:
        """A parameter's key in a row, where a fact may have its name."""
        return f"{name}_" if name in (*self.question.keys, "error", "exact") else name

    def job(self, game: Game[Any], limits: Limits, threads: int) -> Job[Any]:
        return new_job(
            game,
            None,
            limits=limits,
            threads=threads,
            history=History(noted=self.noted),
            **self.options,
            **self.question.wanted(kind_of(self.family.kind)),
        )

    def failed(self, number: int, error: Error) -> Cell:
        setting = self.shown(self.family.setting(number))
        return Cell(number, setting, dict.fromkeys(self.question.keys), error)


class Group:
    """Solves some cells in order, each within the limits, and keeps a solution for the next."""

    def __init__(self, work: Work, cells: list[int], limits: Limits, threads: int) -> None:
        self._work, self._cells, self._limits, self._threads = work, cells, limits, threads
        self._solver = find_solver(work.solver)
        self._sharing = sharing_for(work.family)
        self._solution: Solution[Any] | None = None
        self._search: Solution[Any] | None = None  # for the spaces that no sweep covers
        self._sample: list[Started] = []  # it affects only the speed
        self._most_swept = float("inf")  # positions, for the sake of other cells

    def __iter__(self) -> Iterator[Cell]:
        began = self._limits.now()
        for done, number in enumerate(self._cells):
            # Under a time limit, a later cell that is stuck must not hold up this one.
            if done in PACED and self._limits.time_limit is None and not self._sharing.obstacle:
                pace = (self._limits.now() - began) / done
                self._look_ahead(seconds=pace * (len(self._cells) - done))
            setting = self._work.family.setting(number)
            try:
                answer = self._answer(setting)
            except TrialOver:  # of the schedule, and no failure of the cell
                raise
            except Error as error:
                if isinstance(error, OutOfMemory):
                    self._solution = self._search = None
                yield self._work.failed(number, error.with_traceback(None))
            except Exception as error:
                yield self._work.failed(number, fault(error, "while tabulating"))
            else:
                yield Cell(number, self._work.shown(setting), answer)

    def _answer(self, setting: dict[str, Any]) -> Facts:
        if len(self._cells) > 1 and not self._sharing.obstacle:
            with self._limits.clock():
                cell = self._sharing.started(setting)
                self._sample = self._sample or self._sampled() or [cell]
            if not self._sharing.obstacle:
                try:
                    return self._answer_shared(cell)
                finally:
                    self._sharing.require_kept()
        return self._answer_alone(setting)

    def _answer_alone(self, setting: dict[str, Any]) -> Facts:
        self._solution = self._search = None
        with self._limits.clock():
            job = self._work.job(self._work.family.game(setting), self._limits, self._threads)
            if obstacle := self._sharing.obstacle:
                job.note("sharing", f"Each setting is solved by itself, as {obstacle}.")
            if job.spaced:
                job = _without_a_proof(job)
            return self._work.question.answer(solved(job, self._solver), job.position)

    def _answer_shared(self, cell: Started) -> Facts:
        question, solution = self._work.question, self._solution_for(cell)
        with self._limits.clock():
            if solution:
                try:
                    return question.answer(
                        solution, self._sharing.stored_as(solution.job, cell.start)
                    )
                except LimitError:  # by itself it may need less, or may be estimated
                    self._limits.check_time()
            solution = self._solution = self._search = None  # to make room
            job = self._job(cell)
            solution = solved(job, self._solver)
            # A solution that has had to settle for who wins would deny other cells their values.
            is_as_asked = solution.exact and type(solution.job.theory) is type(job.theory)
            if is_as_asked and not _is_swept(job):
                self._solution = solution
            return question.answer(solution, cell.start)

    def _solution_for(self, cell: Started) -> Solution[Any] | None:
        """Find or make a solution that serves this cell and others. None if it needs its own."""
        if self._serves(cell.start):
            return self._solution
        self._solution = None  # to make room
        job = self._job(cell)
        self._solution = self._sweep_around(job)
        return self._solution or self._search_in_place_of_sweep(job)

    def _job(self, cell: Started) -> Job[Any]:
        """Make a job that starts at one cell, and whose answers can serve the others."""
        job = self._work.job(cell.game, self._limits, self._threads)
        job.history.later_starts = self._later_starts
        return _without_a_proof(self._sharing.for_all_cells(job))

    def _look_ahead(self, seconds: float) -> None:
        """One solve of the last cell may settle the others sooner than many small steps would."""
        solution = self._solution
        if not solution or solution.job.all or solution.job.theory.has_tolerance:
            return
        if solution.job.history.compiled and not first_of(solution).stores_all:
            return  # a compiled search takes cheap steps, and loses its table if it is cut short
        # If it fails, that is reported when its turn comes.
        with suppress(InputError, LimitError, RulesError), self._limits.trial(seconds):
            verdict_on(solution, self._sharing.stored_as(solution.job, self._sample[0].start))

    def _serves(self, start: Any) -> bool:
        """Whether the solution holds a start, or is of a search, which can go on to it."""
        if self._solution is None:
            return False
        return (
            self._sharing.holds(self._solution.job, start)
            if _is_swept(self._solution.job)
            else True
        )

    def _sweep_around(self, job: Job[Any]) -> Solution[Any] | None:
        """Settle the whole space of a cell that covers this start, and some others."""
        while _is_swept(job):
            cover = covering(job, self._spaced_jobs, self._most_swept, self._sharing.holds)
            if cover is None:
                break
            try:
                return solved(cover.for_all(), self._solver)
            except InputError:  # the solver that was asked for cannot
                self._most_swept = 0
            except LimitError:  # the next try must be much smaller, as each may take the time limit
                self._most_swept = size_of(cover) / 4
        return None

    def _search_in_place_of_sweep(self, job: Job[Any]) -> Solution[Any] | None:
        """One search serves small spaces that no sweep covers. Each sweep would compile anew."""
        has_own_solver = self._solver or start_parameters.has_built_in_rules(type(job.game))
        if has_own_solver or not _is_swept(job) or size_of(job) > MOST_SEARCHED:
            return None
        if self._search is None:
            with suppress(OutOfMemory):  # then the sweep may fit
                self._search = solved(job, DepthFirst())
        return self._search

    def _sampled(self) -> list[Started]:
        """Start some valid cells, taken evenly from the last one back."""
        sample, stride = [], 1 + len(self._cells) // MOST_SAMPLED
        for number in self._cells[::-stride]:
            with suppress(InputError, RulesError):
                sample.append(self._sharing.started(self._work.family.setting(number)))
        return sample

    @cached_property
    def _later_starts(self) -> list[Any]:
        return [cell.start for cell in self._sample]

    @cached_property
    def _spaced_jobs(self) -> list[Job[Any]]:
        """The jobs of the sampled cells that have spaces."""
        jobs = []
        for cell in self._sample:
            with suppress(InputError, RulesError):
                if (job := self._job(cell)).spaced:
                    jobs.append(job)
        return jobs


def _without_a_proof(job: Job[Any]) -> Job[Any]:
    """Ask for more than a bare proof, which uses no space and leaves too little for other cells."""
    return replace(job, winner=False, has_no_value=True) if job.winner else job


def _is_swept(job: Job[Any]) -> bool:
    return job.spaced and not job.grundy  # Grundy values come from a search
