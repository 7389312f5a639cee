"""Decide where each group of cells is solved: in this process, or by workers side by side.

Where a group is solved changes none of its rows. A group that is broken off, for lack of budget or
of memory, is solved again from its first cell.
"""

import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, NoReturn, TypeAlias

from cgt.errors import LimitError, OutOfMemory
from cgt.runtime.limits import STUCK, STUCK_MESSAGE, Limits
from cgt.runtime.progress import STEP
from cgt.runtime.workers import Worker, WorkerEnded, most_workers, sendable, with_replies
from cgt.solving.catalogue import GAMES
from cgt.study.tabulate.cells import Cell, TableSpec
from cgt.study.tabulate.group import POSITIONS_PER_CELL, Group
from cgt.study.tabulate.notes import Note, OrderedNotes

BUDGET_HERE = 5000  # positions that are solved before workers are started, which takes as long
OVERDUE = 3  # the exit status of a worker that ends itself, past the time limit


@dataclass
class PendingGroup:
    """A group that is not finished."""

    cells: list[int]
    reported: int = 0  # how many of those have been yielded


class GroupAssignment(NamedTuple):
    """A group for a worker, and what the worker may spend on it."""

    group: PendingGroup
    memory: int | None
    time_limit: float | None
    threads: int
    is_alone: bool  # whether the other workers wait, so that this one has all the memory


class Ready:
    """A worker's reply when it is free. It may have left the end of its last group unsolved."""


# A worker is sent a pickled `TableSpec` first, and then assignments.
ToWorker: TypeAlias = bytes | GroupAssignment
FromWorker: TypeAlias = Cell | Note | Ready
TableWorker: TypeAlias = Worker[ToWorker, FromWorker]


class Schedule:
    """Yields each cell once, in the order in which they are finished.

    `source` finds the game's class in another process. Without one, all is done in this one.
    """

    def __init__(
        self, spec: TableSpec, limits: Limits, threads: int, source: str, notes: OrderedNotes
    ) -> None:
        self._spec, self._limits, self._threads, self._source = spec, limits, threads, source
        self._notes = notes
        self._shared_ranges = spec.shared_ranges
        other_ranges = spec.family.ranges.keys() - self._shared_ranges
        self._first_cells = deque(spec.family.cells_along(other_ranges))  # of the untouched groups
        self._broken_off: deque[PendingGroup] = deque()
        self._needing_all_memory: deque[PendingGroup] = deque()
        self._workers: list[TableWorker] = []
        self._idle: list[TableWorker] = []
        self._busy: dict[TableWorker, GroupAssignment] = {}
        self._memory_share = 0  # bytes that a worker may take while others work too

    def __iter__(self) -> Iterator[Cell]:
        # Only a process can be stopped in the middle of the rules, with the table going on.
        is_timed = self._limits.time_limit is not None
        is_parallel = self._threads > 1 and self._waiting > 1
        if (is_parallel or is_timed) and self._pickled_spec:
            if not is_timed:
                yield from self._solve_here_within(BUDGET_HERE)
            try:
                yield from self._solve_by_workers()
            finally:
                for worker in self._workers:
                    worker.stop()
        yield from self._solve_here()

    @cached_property
    def _pickled_spec(self) -> bytes:
        """The spec for another process; empty if none could use it."""
        try:
            return pickle.dumps(self._spec) if self._source else b""
        except (pickle.PicklingError, TypeError, AttributeError):  # a parameter given in Python
            return b""

    @property
    def _waiting(self) -> int:
        """How many groups any worker could take."""
        return len(self._first_cells) + len(self._broken_off)

    def _next_group(self) -> PendingGroup:
        if self._broken_off:
            return self._broken_off.popleft()
        first = self._first_cells.popleft()
        return PendingGroup(list(self._spec.family.cells_along(self._shared_ranges, first)))

    # In this process

    def _solve_here(self) -> Iterator[Cell]:
        limits = Limits(self._limits.memory, self._limits.time_limit)
        while self._waiting:
            pending = self._next_group()
            group = Group(self._spec, pending.cells, limits, self._threads, self._notes.admit)
            yield from islice(group, pending.reported, None)

    def _solve_here_within(self, budget: int) -> Iterator[Cell]:
        """Solve cells until so many positions have been counted. A small table needs no worker."""
        limits = Limits(self._limits.memory)
        while self._waiting:
            pending = self._next_group()
            group = iter(Group(self._spec, pending.cells, limits, self._threads, self._notes.admit))
            while pending.reported < len(pending.cells):
                budget -= POSITIONS_PER_CELL
                cell = None
                if budget > limits.positions_counted:
                    with limits.budget(budget - limits.positions_counted):
                        cell = next(group)
                if cell is None:
                    self._broken_off.appendleft(pending)
                    return
                pending.reported += 1
                yield cell

    # By workers

    def _solve_by_workers(self) -> Iterator[Cell]:
        self._start_workers(most_workers(min(self._threads, self._waiting)))
        self._memory_share = self._limits.allowance() // max(1, len(self._workers))
        while self._workers and (self._waiting or self._needing_all_memory or self._busy):
            for worker in with_replies(self._workers, STEP):  # short, for Ctrl-C on Windows
                yield from self._receive_from(worker)
            self._assign_groups()
        self._broken_off += self._needing_all_memory  # if no worker could start

    def _start_workers(self, count: int) -> None:
        for _ in range(count):
            self._workers.append(Worker(partial(_serve, self._source)))
        for worker in self._workers[len(self._workers) - count :]:
            worker.send(self._pickled_spec)

    def _receive_from(self, worker: TableWorker) -> Iterator[Cell]:
        try:
            reply = worker.receive()
        except WorkerEnded as ended:
            yield from self._replace(worker, ended.status)
            return
        match reply:
            case Cell():
                self._busy[worker].group.reported += 1
                yield reply
            case Note():
                self._notes.add(reply)
            case Ready():
                self._idle.append(worker)
                if pending := self._take_back(worker):
                    self._needing_all_memory.append(pending)

    def _take_back(self, worker: TableWorker) -> PendingGroup | None:
        """End a worker's assignment, and return its group if that is unfinished."""
        assignment = self._busy.pop(worker, None)
        if assignment and assignment.group.reported < len(assignment.group.cells):
            return assignment.group
        return None

    def _replace(self, worker: TableWorker, status: int) -> Iterator[Cell]:
        """Mark the cell at which a worker has ended, and leave the rest to a new one."""
        had_started = worker in self._busy or worker in self._idle
        self._workers.remove(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        worker.stop()
        if pending := self._take_back(worker):
            failed, *rest = pending.cells[pending.reported :]
            yield self._spec.failed_cell(failed, _why_ended(status))
            if rest:
                self._broken_off.appendleft(PendingGroup(rest))
        if had_started:
            self._start_workers(1)

    def _assign_groups(self) -> None:
        while self._idle and not any(each.is_alone for each in self._busy.values()):
            if self._needing_all_memory:
                if self._busy:
                    return
                self._assign(self._needing_all_memory.popleft(), is_alone=True)
            elif self._waiting:
                self._assign(self._next_group(), is_alone=len(self._workers) == 1)
            else:
                return

    def _assign(self, group: PendingGroup, is_alone: bool) -> None:
        memory = self._limits.memory if is_alone else self._memory_share
        # The last cells are often the largest, and other workers will soon have nothing to do.
        threads = self._threads
        if self._waiting and not is_alone:
            threads //= len(self._workers)
        worker = self._idle.pop()
        self._busy[worker] = GroupAssignment(
            group, memory, self._limits.time_limit, threads, is_alone
        )
        worker.send(self._busy[worker])


def _why_ended(status: int) -> LimitError:
    if status == OVERDUE:
        return LimitError(STUCK_MESSAGE)
    return LimitError(f"The process that solved it ended ({status}), perhaps for lack of memory.")


# In a worker's process


class _NeedsAllMemory(BaseException):
    """A worker's share of the memory is too small. No solver or plan catches this."""


class _ShareOfLimits(Limits):
    """Limits under which a solve gives up at once if it lacks memory.

    Otherwise its plan would go on to a proof or an estimate, which with all the memory it might
    not need.
    """

    def out_of_memory(self, problem: str, allowed: int) -> NoReturn:
        raise _NeedsAllMemory


class _Watchdog(threading.Thread):
    """Enforces the time limit on rules that never return, by ending the process."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.limits = Limits()

    def run(self) -> None:
        while self.limits.overdue() < STUCK:
            time.sleep(STUCK / 10)
        os._exit(OVERDUE)


def _serve(source: str, requests: Iterator[ToWorker], reply: Callable[[FromWorker], None]) -> None:
    def forward(note: Note) -> bool:
        reply(note)
        return False

    GAMES.find(source)  # loads a plugin's file, without which the spec cannot be unpickled
    pickled_spec = next(requests)
    assert isinstance(pickled_spec, bytes)
    spec: TableSpec = pickle.loads(pickled_spec)
    watchdog = _Watchdog()
    watchdog.start()
    reply(Ready())
    for assignment in requests:
        assert isinstance(assignment, GroupAssignment)
        pending, memory, time_limit, threads, is_alone = assignment
        watchdog.limits = (Limits if is_alone else _ShareOfLimits)(memory, time_limit)
        group = Group(spec, pending.cells, watchdog.limits, threads, forward)
        with suppress(_NeedsAllMemory):
            for cell in islice(group, pending.reported, None):
                if isinstance(cell.error, OutOfMemory) and not is_alone:
                    break
                reply(cell._replace(error=sendable(cell.error)) if cell.error else cell)
        del group  # whose solution would take memory from the other workers
        reply(Ready())
