"""Get every cell solved: here while that is quick, and then by workers, side by side."""

import pickle
import queue
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from time import monotonic
from typing import Any

from cgt.errors import LimitError
from cgt.model.kinds import kind_of
from cgt.runtime.limits import STUCK_MESSAGE, Limits
from cgt.runtime.notes import note
from cgt.runtime.progress import STEP
from cgt.study.tabulate.cells import Cell, Group, Work
from cgt.study.tabulate.workers import OVERDUE, Done, Ended, Note, Task, Worker

QUICK = 0.3  # seconds: about what a worker takes to start


class Schedule:
    """Yields each cell once, in the order in which they are finished.

    `source` finds the game's class in another process. Without one, all is done here.
    """

    def __init__(self, work: Work, limits: Limits, threads: int, source: str) -> None:
        self._work, self._limits, self._threads, self._source = work, limits, threads, source
        self._shared = work.shared  # the ranges along which cells make a group
        self._groups: deque[int] = deque()  # by their first cells
        self._begun: deque[list[int]] = deque()  # what is left of groups that were broken off
        self._cramped: deque[list[int]] = deque()  # of those that need all the memory
        self._workers: list[Worker] = []
        self._bytes_each = 0  # that a worker may take while others work too
        self._inbox: queue.Queue[tuple[Worker, Any]] = queue.Queue()
        self._notes: set[str] = set()

    def __iter__(self) -> Iterator[Cell]:
        # Only a process can be stopped in the middle of the rules, with the table going on.
        is_timed = self._limits.time_limit is not None
        family = self._work.family
        self._groups += family.cells_along(family.ranges.keys() - self._shared)
        is_parallel = self._threads > 1 and len(self._groups) > 1
        if (is_parallel or is_timed) and self._pickled:
            # An estimate takes the time that is left, and so is never tried in a hurry.
            may_estimate = kind_of(family.kind).theories[0].has_tolerance
            if not (is_timed or may_estimate):
                yield from self._here(until=monotonic() + QUICK)
            try:
                yield from self._by_workers()
            finally:
                for worker in self._workers:
                    worker.stop()
        yield from self._here()

    @cached_property
    def _pickled(self) -> bytes:
        """The work for another process, or nothing if none can take it."""
        try:
            return pickle.dumps(self._work) if self._source else b""
        except (pickle.PicklingError, TypeError, AttributeError):  # a parameter from Python
            return b""

    @property
    def _waiting(self) -> int:
        return len(self._groups) + len(self._begun)

    def _next_cells(self) -> list[int]:
        if self._begun:
            return self._begun.popleft()
        return list(self._work.family.cells_along(self._shared, self._groups.popleft()))

    def _here(self, until: float = float("inf")) -> Iterator[Cell]:
        limits = Limits(self._limits.memory, self._limits.time_limit)
        while self._waiting:
            cells = self._next_cells()
            group = iter(Group(self._work, cells, limits, self._threads))
            for done in range(len(cells)):
                cell = None
                if monotonic() < until:
                    with limits.trial(until - monotonic()):
                        cell = next(group)
                if cell is None:
                    self._begun.appendleft(cells[done:])
                    return
                yield cell

    def _by_workers(self) -> Iterator[Cell]:
        for _ in range(min(self._threads, self._waiting)):
            self._hire()
        self._bytes_each = self._limits.allowance() // max(1, len(self._workers))
        while self._workers and (self._waiting or self._cramped or self._busy):
            try:
                worker, message = self._inbox.get(timeout=STEP)  # short, for the sake of Ctrl-C
            except queue.Empty:
                continue
            yield from self._hear(worker, message)
            self._hand_out()
        self._begun += self._cramped  # if no worker could start

    def _hire(self) -> None:
        self._workers.append(Worker(self._source, self._pickled, self._inbox))

    @property
    def _busy(self) -> list[Task]:
        return [worker.task for worker in self._workers if worker.task]

    def _hear(self, worker: Worker, message: object) -> Iterator[Cell]:
        match message:
            case Cell():
                worker.reported += 1
                yield message
            case Note(text) if text not in self._notes:
                self._notes.add(text)
                note(text)
            case Done():
                worker.has_started = True
                if left := worker.take_back():
                    self._cramped.append(left)
            case Ended(status):
                self._workers.remove(worker)
                worker.stop()
                if left := worker.take_back():
                    yield self._work.failed(left[0], _cut_short(status))
                if left[1:]:
                    self._begun.appendleft(left[1:])
                if worker.has_started:
                    self._hire()

    def _hand_out(self) -> None:
        for worker in self._workers:
            if worker.task or not worker.has_started:
                continue
            if any(task.is_alone for task in self._busy) or (self._cramped and self._busy):
                return
            if self._cramped:
                worker.give(self._task(self._cramped.popleft(), is_alone=True))
            elif self._waiting:
                worker.give(self._task(self._next_cells(), is_alone=len(self._workers) == 1))

    def _task(self, cells: list[int], is_alone: bool) -> Task:
        memory = self._limits.memory if is_alone else self._bytes_each
        # The last cells are often the largest, and other workers will soon have nothing to do.
        threads = self._threads
        if self._waiting and not is_alone:
            threads //= len(self._workers)
        return Task(cells, memory, self._limits.time_limit, threads, is_alone)


def _cut_short(status: int) -> LimitError:
    if status == OVERDUE:
        return LimitError(STUCK_MESSAGE)
    return LimitError(f"The process that solved it ended ({status}), perhaps for lack of memory.")
