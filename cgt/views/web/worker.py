"""A process that runs games, and is replaced when it overruns.

Solvers watch their own limits, but only a kill stops a plugin's endless loop.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic

import psutil

from cgt.errors import Error, LimitError, RulesError
from cgt.runtime.faults import fault
from cgt.runtime.limits import out_of_time
from cgt.runtime.progress import STEP
from cgt.runtime.units import format_bytes
from cgt.views.web.adviser import Setup
from cgt.views.web.explorer import Explorer
from cgt.views.web.question import Question
from cgt.views.web.scenes.scene import Json

GRACE = 1.0  # seconds past the limit, in which a solver stops by itself and keeps what it knows
OVERHEAD = 300_000_000  # bytes for Python and the compiler
PRIORITY = 3.0  # seconds for which a question may keep a newer one waiting


class Displaced(LimitError):
    """A question has given way to a newer one. It may be asked again."""


class Worker:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._seconds, self._memory = setup, setup.seconds, setup.memory
        self._lock = threading.Lock()
        self._newest: Question | None = None
        self._start()

    def ask(self, topic: str, question: Question) -> Json:
        self._newest = question
        with self._lock:
            edited_at = question.edited_at()
            edited = self._loaded.get(question.source, edited_at) != edited_at
            if edited or not self._process.is_alive():
                self._replace()
            self._loaded[question.source] = edited_at
            try:
                answer = self._exchange(topic, question)
            except LimitError:
                self._replace()
                raise
            except (EOFError, OSError):
                self._replace()
                raise RulesError("The game ended its process: it exited, or crashed.") from None
        if isinstance(answer, Error):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # forking a threaded server can deadlock
        self._pipe, far_end = context.Pipe()
        arguments = (far_end, self._setup)
        self._process = context.Process(target=_work, args=arguments, daemon=True)
        self._process.start()
        far_end.close()
        self._loaded: dict[str, int | None] = {}

    def _replace(self) -> None:
        self.close()
        self._pipe.close()
        self._start()

    def _exchange(self, topic: str, question: Question) -> Json | Error:
        self._pipe.send((topic, question))
        self._pipe.recv()  # the receipt, so that starting Python is not charged to the game
        began = monotonic()
        while not self._pipe.poll(STEP):
            self._enforce_limits(question, monotonic() - began)
        answer: Json | Error = self._pipe.recv()
        return answer

    def _enforce_limits(self, question: Question, elapsed: float) -> None:
        if elapsed > self._seconds + GRACE:
            raise out_of_time(self._seconds)
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(self._process.pid).memory_info().rss > self._memory + OVERHEAD:
                raise LimitError(
                    f"The memory limit of {format_bytes(self._memory)} was reached. "
                    "Raise --memory, or try a smaller game."
                )
        if elapsed > PRIORITY and self._newest is not question:
            raise Displaced("This was taking long, and gave way to a newer request.")


def _work(pipe: Connection, setup: Setup) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    sys.set_int_max_str_digits(0)
    gc.set_threshold(200_000)
    explorer = Explorer(setup)
    with suppress(EOFError, BrokenPipeError):
        while True:
            topic, question = pipe.recv()
            pipe.send(None)
            pipe.send(_answer(explorer, topic, question))


def _answer(explorer: Explorer, topic: str, question: Question) -> Json | Error:
    try:
        answer: Json = getattr(explorer, topic)(question)
    except Exception as error:
        # A plugin's own class of error could not be rebuilt in the server.
        blamed = fault(error, "while answering the page")
        return (LimitError if isinstance(blamed, LimitError) else Error)(str(blamed))
    return answer


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
