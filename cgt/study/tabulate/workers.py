"""Processes that solve groups of cells side by side. Threads would wait on each other in Python.

A worker is a fresh interpreter, so a user's script needs no guard around its main code. It reads
pickles from its parent alone, and answers with pickles.
"""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any, NamedTuple

from cgt.errors import OutOfMemory
from cgt.runtime.limits import STUCK, Limits
from cgt.runtime.notes import logger
from cgt.solving.catalogue import GAMES
from cgt.study.tabulate.cells import Group, Work

OVERDUE = 3  # the exit status of a worker that ends itself, past the time limit
PROGRAM = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from cgt.study.tabulate.workers import serve; serve()"
)


class Task(NamedTuple):
    cells: list[int]
    memory: int | None
    time_limit: float | None
    threads: int
    is_alone: bool  # if not, it is given back when it runs out of memory


class Note(NamedTuple):
    message: str


class Done(NamedTuple):
    """A worker is ready for a task. It may have left the end of the last one."""


class Ended(NamedTuple):
    status: int


class Worker:
    """The parent's side. All that the process says goes into `inbox`, as (worker, message)."""

    def __init__(self, source: str, work: bytes, inbox: "queue.Queue[tuple[Worker, Any]]") -> None:
        self.task: Task | None = None
        self.reported = 0  # cells of the task
        self.has_started = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        threading.Thread(target=self._talk, args=(source, work, inbox), daemon=True).start()

    def _talk(self, source: str, work: bytes, inbox: "queue.Queue[tuple[Worker, Any]]") -> None:
        for message in (sys.path, source, work):
            self._send(message)
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                inbox.put((self, pickle.load(pipe)))
        inbox.put((self, Ended(self._process.wait())))

    def give(self, task: Task) -> None:
        self.task, self.reported = task, 0
        self._send(task)

    def take_back(self) -> list[int]:
        """The cells of its task that it has not reported."""
        left = self.task.cells[self.reported :] if self.task else []
        self.task = None
        return left

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has ended, which is reported by itself
            _write(self._process.stdin, message)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


# The worker's side


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent sees to Ctrl-C
    sys.set_int_max_str_digits(0)
    source, pickled = pickle.load(sys.stdin.buffer), pickle.load(sys.stdin.buffer)
    # The pipes are moved out of reach of a plugin that prints or reads.
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    GAMES.find(source)  # loads a plugin's file, which the work names
    work: Work = pickle.loads(pickled)
    logger.addHandler(_Forwarder(reports))
    tasks: queue.Queue[Task] = queue.Queue()
    threading.Thread(target=_listen, args=(orders, tasks), daemon=True).start()
    watched = [Limits()]
    threading.Thread(target=_watch, args=(watched,), daemon=True).start()
    while True:
        _write(reports, Done())
        task = tasks.get()
        watched[0] = Limits(task.memory, task.time_limit)
        for cell in Group(work, task.cells, watched[0], task.threads):
            if isinstance(cell.error, OutOfMemory) and not task.is_alone:
                break
            _write(reports, cell)


def _listen(orders: IO[bytes], tasks: "queue.Queue[Task]") -> None:
    """When the parent has gone, however it went, so does the worker."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            tasks.put(pickle.load(orders))
    os._exit(0)


def _watch(watched: list[Limits]) -> None:
    """Enforce the time limit on rules that never return."""
    while watched[0].overdue() < STUCK:
        time.sleep(STUCK / 10)
    os._exit(OVERDUE)


class _Forwarder(logging.Handler):
    def __init__(self, reports: IO[bytes]) -> None:
        super().__init__()
        self._reports = reports

    def emit(self, record: logging.LogRecord) -> None:
        _write(self._reports, Note(record.getMessage()))
