"""Run tasks on this machine."""

import threading
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from typing import Any

from cgt.tables.tasks import Advance, Finished, Task

HEARTBEAT = 0.1  # seconds between looks at the limits


class Threads:
    least_seconds = 0.002

    def __init__(self, bench: object, size: int) -> None:
        self._bench, self.size = bench, size

    def run(self, tasks: Mapping[int, Task], finished: Finished, advance: Advance) -> None:
        """Whatever a callback raises, Ctrl-C included, stops the threads at their next report."""
        results: dict[int, Any] = {}

        def perform(index: int, advance: Advance) -> int:
            work, needs = tasks[index]
            results[index] = work(self._bench, advance, *(results[each] for each in needs))
            return index

        if self.size == 1 or len(tasks) == 1:
            for index in tasks:
                finished(perform(index, advance), results[index])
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
