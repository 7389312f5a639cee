"""Worker processes, which can be killed one at a time and can send many replies to one request.

loky starts each as a fresh interpreter that does not run the main module again, so a script needs
no guard and a notebook works too. Its executor is not used, since that loses all its workers when
one is killed, and returns nothing from a task until the task ends.
"""

import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeAlias, TypeVar

from cgt import errors
from cgt.runtime import system

Request = TypeVar("Request")
Reply = TypeVar("Reply")

Serve: TypeAlias = Callable[[Iterator[Request], Callable[[Reply], None]], None]
"""What a worker runs. It is given the requests as they come, and a function that sends a reply."""


_environment_lock = threading.Lock()


class WorkerEnded(Exception):
    """A worker's process has exited or crashed."""

    def __init__(self, status: int) -> None:
        self.status = status  # negative for a signal


class Worker(Generic[Request, Reply]):
    """A process that runs `serve` until it is stopped, or until its parent has gone."""

    def __init__(self, serve: Serve[Request, Reply]) -> None:
        from loky.backend import get_context

        context = get_context("loky")
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_run, args=(serve, far_end), daemon=True)
        with far_end, _current_folder_off_the_path():
            self._process.start()

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def send(self, request: Request) -> None:
        with suppress(OSError):  # it has ended, which `receive` reports
            self.pipe.send(request)

    def receive(self) -> Reply:
        """Wait for the next reply. Raise WorkerEnded if there will be none."""
        try:
            reply: Reply = self.pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            raise WorkerEnded(self._process.exitcode) from None
        return reply

    def resident_memory(self) -> int:
        """Return the size of the process in bytes, or 0 if it has ended."""
        import psutil

        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self._process.pid).memory_info().rss
        return 0

    def stop(self) -> None:
        """Kill the process, whatever it is doing."""
        import psutil

        if self.is_alive:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(self._process.pid).kill()
        self._process.join()
        self.pipe.close()


def with_replies(
    workers: Collection[Worker[Request, Reply]], seconds: float
) -> list[Worker[Request, Reply]]:
    """Wait up to so many seconds, and return the workers that have replied or have ended."""
    ready = wait([worker.pipe for worker in workers], seconds)
    return [worker for worker in workers if worker.pipe in ready]


def most_workers(wanted: int) -> int:
    """Return how many of the workers that are wanted this process can have at once."""
    if multiprocessing.current_process().daemon:  # it is in someone else's pool
        return 0
    return min(wanted, system.most_pipes_awaited())


def sendable(error: errors.Error) -> errors.Error:
    """Return an error as one of cgt's own classes. The parent may not be able to build others."""
    own = next(cls for cls in type(error).__mro__ if cls.__module__ == errors.__name__)
    return error if own is type(error) else own(str(error))


@contextmanager
def _current_folder_off_the_path() -> Iterator[None]:
    """Keep a user's `random.py` from shadowing Python's own in the processes that loky starts.

    Those include its resource trackers, which take no environment but this process's.
    """
    with _environment_lock:
        before = os.environ.get("PYTHONSAFEPATH")
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            if before is None:
                del os.environ["PYTHONSAFEPATH"]
            else:
                os.environ["PYTHONSAFEPATH"] = before


# In the worker's process


def _run(serve: Serve[Request, Reply], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent stops its workers
    sys.set_int_max_str_digits(0)
    multiprocessing.current_process().daemon = False  # so that a plugin may start processes
    with suppress(OSError):  # under pythonw there are no such streams
        os.dup2(2, 1)  # what a plugin prints must not land among the parent's results
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()

    def reply(message: Reply) -> None:
        with suppress(OSError):  # the parent has gone, and `_listen` is about to notice
            pipe.send(message)

    serve(iter(requests.get, None), reply)


def _listen(pipe: Connection, requests: queue.SimpleQueue[Request]) -> None:
    """Pass the requests on. Exit when the parent has gone, even if it was killed."""
    with suppress(EOFError, OSError):
        while True:
            requests.put(pipe.recv())
    os._exit(0)
