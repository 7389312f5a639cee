"""Solve a group of cells. They differ only in their starts, so one solution may answer many."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from cgt.errors import Error, InputError, LimitError, OutOfMemory, RulesError
from cgt.model.job import History, Job
from cgt.model.theories import Facts
from cgt.protocol import Game, P, Position, start_parameters
from cgt.runtime.faults import fault
from cgt.runtime.limits import Limits, TrialOver
from cgt.solvers.search import DepthFirst
from cgt.solving.cache import solved, verdict_on
from cgt.solving.catalogue import find_solver
from cgt.solving.solution import Solution
from cgt.study.tabulate.cells import Cell, TableSpec
from cgt.study.tabulate.family import Setting
from cgt.study.tabulate.notes import Note, NoteCatcher
from cgt.study.tabulate.sharing import Sharing, Started

POSITIONS_PER_CELL = 4  # that could be solved in the time that making a cell's game and row takes
LAST_CELL_TRIED_AFTER = (8, 64)  # cells
MOST_SEARCHED = 2_000_000  # positions of a space, past which its sweep outlasts compiling
MOST_SAMPLED = 2000  # cells, to whose starts a space or the compiled rules are fitted
LEVEL_RATIO = 100  # see `Group._covering_job`
LOWEST_LEVEL = 100_000  # positions


class Group:
    """Solves some cells in order, each within the limits, and keeps a solution for the next.

    `admit` is shown each note, and returns whether that is to be logged.
    """

    def __init__(
        self,
        spec: TableSpec,
        cells: list[int],
        limits: Limits,
        threads: int,
        admit: Callable[[Note], bool],
    ) -> None:
        self._spec, self._cells, self._limits, self._threads = spec, cells, limits, threads
        self._notes = NoteCatcher(admit)
        self._solver = find_solver(spec.solver)
        self._sharing = Sharing(spec.family)
        self._solution: Solution[Position] | None = None
        self._search: Solution[Position] | None = None  # for the spaces that no sweep covers
        self._sample: list[Started] = []  # it affects only the speed
        self._most_swept = math.inf  # positions, for the sake of other cells

    def __iter__(self) -> Iterator[Cell]:
        counted_before = self._limits.positions_counted
        for done, number in enumerate(self._cells):
            self._notes.cell = number
            with self._notes:
                if done in LAST_CELL_TRIED_AFTER:
                    counted = self._limits.positions_counted - counted_before
                    for_each_cell = counted // done + POSITIONS_PER_CELL
                    self._try_last_cell(budget=for_each_cell * (len(self._cells) - done))
                cell = self._cell(number)
            yield cell

    def _cell(self, number: int) -> Cell:
        try:
            answer = self._answer(self._spec.family.setting(number))
        except TrialOver:  # the caller's budget is spent, and the cell has not failed
            raise
        except Error as error:
            if isinstance(error, OutOfMemory):
                self._solution = self._search = None
            return self._spec.failed_cell(number, error.with_traceback(None))
        except Exception as error:
            return self._spec.failed_cell(number, fault(error, "while tabulating"))
        return self._spec.solved_cell(number, answer)

    def _answer(self, setting: Setting) -> Facts:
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

    def _answer_alone(self, setting: Setting) -> Facts:
        self._solution = self._search = None
        with self._limits.clock():
            job = self._own_job(self._spec.family.game(setting))
            if obstacle := self._sharing.obstacle:
                job.note("sharing", f"Each setting is solved by itself, as {obstacle}.")
            if job.spaced:
                job = _without_a_proof(job)
            return self._spec.question.answer(solved(job, self._solver), job.position)

    def _answer_shared(self, cell: Started) -> Facts:
        question, solution = self._spec.question, self._shared_solution(cell)
        with self._limits.clock():
            if solution:
                try:
                    start = self._sharing.stored_as(solution.job, cell.start)
                    return question.answer(solution, start)
                except LimitError:  # by itself it may need less, or may be estimated
                    self._limits.check_time()
            solution = self._solution = self._search = None  # to make room
            job = self._shared_job(cell)
            solution = solved(job, self._solver)
            # A solution that has had to settle for who wins would deny other cells their values.
            is_as_asked = solution.exact and type(solution.job.theory) is type(job.theory)
            if is_as_asked and not _is_swept(job):
                self._solution = solution
            return question.answer(solution, cell.start)

    def _shared_solution(self, cell: Started) -> Solution[Position] | None:
        """Find or make a solution that serves this cell and others. None if it needs its own."""
        if self._last_solution_serves(cell.start):
            return self._solution
        self._solution = None  # to make room
        job = self._shared_job(cell)
        self._solution = self._sweep_around(job)
        return self._solution or self._search_in_place_of_sweep(job)

    def _last_solution_serves(self, start: Position) -> bool:
        if self._solution is None:
            return False
        if _is_swept(self._solution.job):
            return self._sharing.holds(self._solution.job, start)
        return True  # a search can go on to any start

    def _own_job(self, game: Game[Position]) -> Job[Position]:
        return self._spec.job(game, self._limits, self._threads, History(noted=self._notes.noted))

    def _shared_job(self, cell: Started) -> Job[Position]:
        """Make a job that starts at one cell, and whose solution can serve the others."""
        job = self._own_job(cell.game)
        job.history.later_starts = self._later_starts
        return _without_a_proof(self._sharing.for_all_cells(job))

    def _try_last_cell(self, budget: int) -> None:
        """Solve the last cell now, if that takes no more positions than the rest seem to need.

        One long solve is likely to be compiled, and so to beat many short ones.
        """
        solution = self._solution
        if not solution or solution.job.all or self._sharing.obstacle:
            return
        if solution.job.theory.has_tolerance:  # the last digits of other cells would change
            return
        if self._limits.time_limit is not None:  # if it is stuck, this cell would be blamed
            return
        # If it fails, that is reported when its turn comes.
        with suppress(InputError, LimitError, RulesError), self._limits.budget(budget):
            verdict_on(solution, self._sharing.stored_as(solution.job, self._sample[0].start))

    # Games with spaces

    def _sweep_around(self, job: Job[Position]) -> Solution[Position] | None:
        """Solve the whole space of a cell that covers this job's start, and some others."""
        while _is_swept(job):
            cover = self._covering_job(job)
            if cover is None:
                break
            try:
                return solved(cover.for_all(), self._solver)
            except InputError:  # the solver that was asked for cannot
                self._most_swept = 0
            except LimitError:  # the next try must be much smaller, as each may take the time limit
                self._most_swept = _space_size(cover) / 4
        return None

    def _covering_job(self, job: Job[Position]) -> Job[Position] | None:
        """Choose the cell whose space to sweep for a job. None if no other cell would gain.

        Take Chomp from 1×1 to 16×16. The space of 16×16 covers every start, but the first rows
        should not wait for it. So sizes are tried in levels: a 10,000th of the largest, then a
        100th, then all. The cell 1×1 gets the largest board within the first level, and later
        cells use that sweep for as long as it covers them. The small sweeps add a hundredth.
        """
        others, holds = self._spaced_jobs, self._sharing.holds
        covers = [each for each in others if holds(each, job.position)]
        level: float = max(map(_space_size, covers), default=0)
        while level / LEVEL_RATIO >= max(_space_size(job), LOWEST_LEVEL):
            level /= LEVEL_RATIO
        fitting = [each for each in covers if _space_size(each) <= min(level, self._most_swept)]
        chosen = max(fitting, key=_space_size, default=None)
        if chosen and any(holds(chosen, each.position) for each in others if each is not chosen):
            return chosen
        return None

    def _search_in_place_of_sweep(self, job: Job[Position]) -> Solution[Position] | None:
        """Return one search for all the small spaces that no sweep covers, to compile only once."""
        has_own_solver = self._solver or start_parameters.has_built_in_rules(type(job.game))
        if has_own_solver or not _is_swept(job) or _space_size(job) > MOST_SEARCHED:
            return None
        if self._search is None:
            with suppress(OutOfMemory):  # then the sweep may fit
                self._search = solved(job, DepthFirst())
        return self._search

    # The sample

    def _sampled(self) -> list[Started]:
        """Start some valid cells, taken evenly from the last one back."""
        sample, stride = [], 1 + len(self._cells) // MOST_SAMPLED
        for number in self._cells[::-stride]:
            with suppress(InputError, RulesError):
                sample.append(self._sharing.started(self._spec.family.setting(number)))
        return sample

    @cached_property
    def _later_starts(self) -> list[Position]:
        return [cell.start for cell in self._sample]

    @cached_property
    def _spaced_jobs(self) -> list[Job[Position]]:
        """The jobs of the sampled cells that have spaces."""
        jobs = []
        for cell in self._sample:
            with suppress(InputError, RulesError):
                if (job := self._shared_job(cell)).spaced:
                    jobs.append(job)
        return jobs


def _without_a_proof(job: Job[P]) -> Job[P]:
    """Ask for more than a bare proof, which uses no space and leaves too little for other cells."""
    return replace(job, winner=False, has_no_value=True) if job.winner else job


def _is_swept(job: Job[P]) -> bool:
    return job.spaced and not job.grundy  # Grundy values come from a search


def _space_size(job: Job[P]) -> int:
    assert job.space is not None
    return min(job.space.size, 2**100)  # which a float can hold
