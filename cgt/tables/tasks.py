"""Tasks that can run side by side, and the executor that runs them on this machine's threads."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Generic, Protocol, TypeAlias, TypeVar

R = TypeVar("R")  # a task's result

HEARTBEAT = 0.1  # seconds between looks at the limits

Advance: TypeAlias = Callable[[int], None]
"""Reports so many more positions done. It raises if the work must stop, so call it often."""

Finished: TypeAlias = Callable[[int, R], None]
"""A callback, which takes the index and the result of each task that ends."""


@dataclass(frozen=True)
class Task(Generic[R]):
    """A call of `work(context, advance, *results)`, with the results of the tasks that it `needs`.

    The *worker context* is what a process sets up once for all its tasks, such as compiled rules.
    On a cluster a task may be run twice, so it must be a pure function of files.
    """

    work: Callable[..., R]
    needs: Sequence[int] = ()


class Executor(Protocol):
    """Runs tasks: `Threads` does so here, and `cluster.Workers` on Dask."""

    size: int  # how many at once
    least_seconds: float  # of a task that is worth handing out

    def run(self, tasks: Mapping[int, Task[R]], finished: Finished[R], advance: Advance) -> None:
        """Run each task after those that it needs. The callbacks run on the calling thread."""


class Threads:
    """An executor with `size` threads, which share one worker context."""

    least_seconds = 0.002

    def __init__(self, context: object, size: int) -> None:
        self._context, self.size = context, size

    def run(self, tasks: Mapping[int, Task[R]], finished: Finished[R], advance: Advance) -> None:
        """Run the tasks. If a callback raises, as at Ctrl-C, each stops at its next report."""
        results: dict[int, R] = {}

        def perform(index: int, advance: Advance) -> int:
            needed = [results[each] for each in tasks[index].needs]
            results[index] = tasks[index].work(self._context, advance, *needed)
            return index

        if self.size == 1 or len(tasks) == 1:
            for index in tasks:
                perform(index, advance)
                finished(index, results[index])
            return

        stopped = threading.Event()
        reports: list[int] = []

        def report(positions: int) -> None:
            if stopped.is_set():
                raise CancelledError
            reports.append(positions)

        order = TopologicalSorter({index: task.needs for index, task in tasks.items()})
        order.prepare()
        running: set[Future[int]] = set()
        pool = ThreadPoolExecutor(self.size)
        try:
            while order.is_active():
                running |= {pool.submit(perform, index, report) for index in order.get_ready()}
                done, running = wait(running, HEARTBEAT, FIRST_COMPLETED)
                for index in map(Future.result, done):
                    finished(index, results[index])
                    order.done(index)
                advance(sum(reports.pop() for _ in range(len(reports))))
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
