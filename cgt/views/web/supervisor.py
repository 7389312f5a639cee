"""Answer the page in a worker process, which is replaced when it passes a limit.

Solvers watch their own limits, but only a kill stops a plugin's endless loop.
"""

import gc
import threading
from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic
from typing import TypeAlias

from cgt.errors import Error, LimitError, RulesError
from cgt.model.theories import Facts
from cgt.runtime.faults import fault
from cgt.runtime.limits import out_of_time
from cgt.runtime.progress import STEP
from cgt.runtime.units import format_bytes
from cgt.runtime.workers import Worker, WorkerEnded, sendable, with_replies
from cgt.views.web.explorer import Explorer, ServerOptions
from cgt.views.web.query import Query

ToWorker: TypeAlias = tuple[str, Query]  # with its topic
FromWorker: TypeAlias = Facts | Error | None  # None says that a request has arrived

GRACE = 1.0  # seconds past the limit, in which a solver stops by itself and keeps what it knows
OVERHEAD = 300_000_000  # bytes for Python and the compiler
PRIORITY = 3.0  # seconds for which a query may keep a newer one waiting


class Displaced(LimitError):
    """A query has given way to a newer one. It may be asked again."""


class Supervisor:
    """Keeps one worker, passes it the queries of the server's threads, and enforces the limits."""

    def __init__(self, options: ServerOptions) -> None:
        self._options = options
        self._lock = threading.Lock()
        self._newest: Query | None = None
        self._start()

    def ask(self, topic: str, query: Query) -> Facts:
        self._newest = query
        with self._lock:
            edited_at = query.edited_at()
            is_edited = self._loaded.get(query.source, edited_at) != edited_at
            if is_edited or not self._worker.is_alive:
                self._replace()
            self._loaded[query.source] = edited_at
            try:
                answer = self._exchange(topic, query)
            except LimitError:
                self._replace()
                raise
            except WorkerEnded:
                self._replace()
                raise RulesError("The game ended its process: it exited, or crashed.") from None
        if isinstance(answer, Error):
            raise answer
        assert answer is not None
        return answer

    def close(self) -> None:
        self._worker.stop()

    def _start(self) -> None:
        self._worker: Worker[ToWorker, FromWorker] = Worker(partial(_serve, self._options))
        self._loaded: dict[str, int | None] = {}  # each source's `edited_at`, as the worker has it

    def _replace(self) -> None:
        self.close()
        self._start()

    def _exchange(self, topic: str, query: Query) -> FromWorker:
        self._worker.send((topic, query))
        self._worker.receive()  # the receipt, so that starting Python is not charged to the game
        began = monotonic()
        while not with_replies([self._worker], STEP):
            self._enforce_limits(query, monotonic() - began)
        return self._worker.receive()

    def _enforce_limits(self, query: Query, elapsed: float) -> None:
        seconds, memory = self._options.seconds, self._options.memory
        if elapsed > seconds + GRACE:
            raise out_of_time(seconds)
        if self._worker.resident_memory() > memory + OVERHEAD:
            raise LimitError(
                f"The memory limit of {format_bytes(memory)} was reached. "
                "Raise --memory, or try a smaller game."
            )
        if elapsed > PRIORITY and self._newest is not query:
            raise Displaced("This was taking long, and gave way to a newer request.")


def _serve(
    options: ServerOptions, requests: Iterator[ToWorker], reply: Callable[[FromWorker], None]
) -> None:
    gc.set_threshold(200_000)  # searches make many objects, and hardly any garbage
    explorer = Explorer(options)
    for topic, query in requests:
        reply(None)
        try:
            answer = getattr(explorer, topic)(query)
        except Exception as error:
            answer = sendable(fault(error, "while answering the page"))
        reply(answer)
