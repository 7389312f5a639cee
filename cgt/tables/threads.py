"""Run the shards of a sweep on this machine."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

from cgt.tables.shards import Advance, Read, Sweep, Words

HEARTBEAT = 0.1  # seconds between looks at the limits


def run(
    sweep: Sweep,
    wanted: list[int],
    read: Read,
    write: Callable[[int, Words], None],
    threads: int,
    advance: Advance,
) -> None:
    """Solve and write the shards wanted, each after those that it reads.

    Only the calling thread calls `advance`. Whatever is raised there, Ctrl-C included, stops the
    workers at their next step.
    """
    if threads == 1 or all(index in shard.reads for index, shard in enumerate(sweep.shards[1:])):
        for index in wanted:
            write(index, sweep.solve(index, read, advance))
        return

    stopped = threading.Event()
    steps: list[int] = []
    cores = threading.Semaphore(threads)

    def step(positions: int) -> None:
        if stopped.is_set():
            raise CancelledError
        steps.append(positions)

    def settle(index: int) -> int:
        with cores:
            words = sweep.solve(index, read, step)
        write(index, words)
        return index

    unsolved = set(wanted)
    order = TopologicalSorter({i: unsolved.intersection(sweep.shards[i].reads) for i in wanted})
    order.prepare()
    running: set[Future[int]] = set()
    pool = ThreadPoolExecutor(2 * threads)  # so that no core waits for the disk
    try:
        while order.is_active():
            running |= {pool.submit(settle, index) for index in order.get_ready()}
            finished, running = wait(running, HEARTBEAT, FIRST_COMPLETED)
            order.done(*(future.result() for future in finished))
            advance(sum(steps.pop() for _ in range(len(steps))))
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
