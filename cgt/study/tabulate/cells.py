"""Solve the cells of a table, a group at a time. A group's cells differ only in their starts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from cgt.errors import CycleError, Error, InputError, LimitError, OutOfMemory, RulesError
from cgt.model.job import History, Job
from cgt.model.kinds import kind_of, rules_of
from cgt.model.theories import Facts
from cgt.protocol import parameters
from cgt.runtime.faults import fault
from cgt.runtime.limits import Limits, TrialOver
from cgt.solving.book import Book
from cgt.solving.catalogue import find_solver
from cgt.solving.entry import new_job
from cgt.study.tabulate.asking import Question
from cgt.study.tabulate.covering import covering, size_of
from cgt.study.tabulate.family import Family
from cgt.study.tabulate.sharing import holds, start_only, stored_as

PACED = 64  # cells of a group, by which its pace is judged
MOST_SAMPLED = 2000  # cells, in search of a space that covers many starts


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
    example: int  # a cell whose setting is valid
    solver: str = "auto"
    options: dict[str, Any] = field(default_factory=dict)  # further fields of each `Job`
    noted: set[str] = field(default_factory=set)  # so that a note is not given for every cell

    def shared(self, limits: Limits) -> frozenset[str]:
        """The ranges along which cells make a group."""

        def job_at(number: int) -> Job[Any]:
            game = self.family.game(self.family.setting(number))
            return new_job(game, None, limits=limits, quiet=True)

        if not self.question.is_about_worth:
            return frozenset()
        with limits.clock():
            return start_only(self.family, job_at, self.example)

    def shown(self, setting: dict[str, Any]) -> dict[str, Any]:
        return {self.column(name): parameters.shown(value) for name, value in setting.items()}

    def column(self, name: str) -> str:
        """A parameter's key in a row, where a fact may have its name."""
        return f"{name}_" if name in (*self.question.keys, "error", "exact") else name

    def job(self, setting: dict[str, Any], limits: Limits, threads: int) -> Job[Any]:
        return new_job(
            self.family.game(setting),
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
    """Solves some cells in order, each within the limits, and keeps a book for those to come."""

    def __init__(self, work: Work, cells: list[int], limits: Limits, threads: int) -> None:
        self._work, self._cells, self._limits, self._threads = work, cells, limits, threads
        self._solver = find_solver(work.solver)
        self._book: Book[Any] | None = None
        self._most_swept = float("inf")  # positions, for the sake of other cells

    def __iter__(self) -> Iterator[Cell]:
        began = self._limits.now()
        for done, number in enumerate(self._cells):
            # Under a time limit, a later cell that is stuck must not hold up this one.
            if done == PACED and self._limits.time_limit is None:
                pace = (self._limits.now() - began) / done
                self._look_ahead(seconds=pace * (len(self._cells) - done))
            setting = self._work.family.setting(number)
            try:
                answer = self._answer(setting)
            except TrialOver:  # of the schedule, and no failure of the cell
                raise
            except Error as error:
                if isinstance(error, OutOfMemory):
                    self._book = None
                yield self._work.failed(number, error.with_traceback(None))
            except Exception as error:
                yield self._work.failed(number, fault(error, "while tabulating"))
            else:
                yield Cell(number, self._work.shown(setting), answer)

    def _job(self, setting: dict[str, Any]) -> Job[Any]:
        job = self._work.job(setting, self._limits, self._threads)
        if job.winner and (job.spaced or len(self._cells) > 1):
            # A bare proof would leave too little behind for the other cells.
            return replace(job, winner=False, has_no_value=True)
        return job

    def _look_ahead(self, seconds: float) -> None:
        """One solve of the last cell may settle the others sooner than many small steps would."""
        if self._book and not self._book.job.all and not self._book.theory.has_tolerance:
            # If it fails, that is reported when its turn comes.
            with suppress(InputError, LimitError, RulesError), self._limits.trial(seconds):
                last = self._job(self._work.family.setting(self._cells[-1]))
                self._book.verdict(stored_as(self._book.job, last.position))

    def _answer(self, setting: dict[str, Any]) -> Facts:
        with self._limits.clock():
            start = rules_of(self._work.family.game(setting)).start()
        if not self._serves(start):
            self._book = None  # to make room
            self._book = self._sweep_around(self._job(setting))
        with self._limits.clock():
            if self._book:
                try:
                    return self._work.question.answer(self._book, stored_as(self._book.job, start))
                except LimitError:  # by itself it may need less, or may be estimated
                    self._limits.check_time()
            self._book = None
            job = self._job(setting)
            book = Book.solved(job, self._solver)
            if book.source.exact and not _is_swept(job):
                self._book = book
            return self._work.question.answer(book, start)

    def _serves(self, start: Any) -> bool:
        """Whether the book holds a start, or is of a search, which can go on to it."""
        if self._book is None:
            return False
        return holds(self._book.job, start) if _is_swept(self._book.job) else True

    def _sweep_around(self, job: Job[Any]) -> Book[Any] | None:
        """Settle the whole space of a cell that covers this start, and some others."""
        while _is_swept(job) and (cover := covering(job, self._sample, self._most_swept)):
            try:
                return Book.solved(cover.for_all(), self._solver)
            except InputError:  # the solver that was asked for cannot
                self._most_swept = 0
            except LimitError:  # the next try must be much smaller, as each may take the time limit
                self._most_swept = size_of(cover) / 4
        return None

    @cached_property
    def _sample(self) -> list[Job[Any]]:
        """The jobs of some cells that have spaces, taken evenly from the last one back."""
        jobs, stride = [], 1 + len(self._cells) // MOST_SAMPLED
        for number in self._cells[::-stride]:
            with suppress(InputError, RulesError):
                if (job := self._job(self._work.family.setting(number))).spaced:
                    jobs.append(job)
        return jobs


def _is_swept(job: Job[Any]) -> bool:
    return job.spaced and not job.grundy  # Grundy values come from a search
