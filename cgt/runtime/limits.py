"""Limits of memory and time, and progress: what every long piece of work answers to."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from time import monotonic
from typing import TypeAlias, TypeVar

from cgt.errors import InputError, LimitError
from cgt.runtime import machine
from cgt.runtime.units import format_bytes, format_count, parse_bytes

Progress: TypeAlias = Callable[[int, int | None], None]
T = TypeVar("T")

SHARE_OF_FREE = 0.9
NEGLIGIBLE = 32 << 20  # bytes that are taken without asking the machine
UNWATCHED = 0.3  # seconds in which a search cannot take much more than that
STEP = 0.05  # seconds between looks at the limits


class Limits:
    """The memory and time that one answer may take, and where its progress goes."""

    def __init__(
        self,
        memory: int | str | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit > 0):
            raise InputError(f"The time limit must be more than 0 seconds, not {time_limit!r}.")
        self.memory = None if memory is None else parse_bytes(memory)
        self.time_limit = time_limit
        self.progress = progress
        self.compile_seconds = 0.0
        self._deadlines: list[tuple[float, float]] = []

    def allowance(self) -> int:
        """Bytes that a solve may take from now on."""
        free = machine.free_memory()
        return int(free * SHARE_OF_FREE) if self.memory is None else min(self.memory, free)

    def require(self, size: int, what: str) -> None:
        """Refuse, before anything is allocated, work that will not fit."""
        if size <= (min(self.memory, NEGLIGIBLE) if self.memory else NEGLIGIBLE):
            return
        if size > (allowed := self.allowance()):
            raise LimitError(
                f"{what} needs {format_bytes(size)} of memory, and {self._bound(allowed)}"
            )

    def _bound(self, allowed: int) -> str:
        if allowed == self.memory:
            return f"the limit is {format_bytes(allowed)}. Raise --memory, or try a smaller game."
        return f"{format_bytes(allowed)} is available. Try a smaller game."

    @contextmanager
    def clock(self, seconds: float | None = None) -> Iterator[None]:
        """Start the time limit unless it is running, or a tighter one of so many `seconds`."""
        allowed = min(self.time_limit or math.inf, seconds or math.inf)
        self._deadlines.append(min([(monotonic() + allowed, allowed), *self._deadlines[-1:]]))
        try:
            yield
        finally:
            self._deadlines.pop()

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Mark time that a solution's `seconds` leaves out."""
        started, before = monotonic(), self.compile_seconds
        try:
            yield
        finally:
            self.compile_seconds = before + monotonic() - started

    def wait_for(self, work: Callable[[], T]) -> T:
        """Run work that cannot be interrupted on another thread, so that the wait for it can."""
        pool = ThreadPoolExecutor(1)
        future = pool.submit(work)
        try:
            while not wait([future], STEP).done:
                self.check_time()
        finally:
            pool.shutdown(wait=future.done())
        return future.result()

    @contextmanager
    def later(self, seconds: float, action: Callable[[], object]) -> Iterator[None]:
        """Do something if the work lasts this long."""
        timer = threading.Timer(seconds, action)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def seconds_left(self) -> float:
        return min((deadline - monotonic() for deadline, _ in self._deadlines), default=math.inf)

    def check_time(self) -> None:
        if self._deadlines and monotonic() > self._deadlines[-1][0]:
            raise LimitError(
                f"The time limit of {self._deadlines[-1][1]:g} s was reached. "
                "Raise --time-limit, or try a smaller game."
            )

    def overdue(self) -> float:
        """Seconds by which the caller's own time limit has been passed."""
        return max((monotonic() - deadline for deadline, _ in self._deadlines[:1]), default=0.0)

    @contextmanager
    def meter(self, total: int | None = None) -> Iterator["Meter"]:
        """Watch over work on `total` positions, or on an unknown number."""
        try:
            with self.clock():
                yield Meter(self, total)
        except MemoryError:
            raise LimitError("The machine ran out of memory. Try a smaller game.") from None


class Meter:
    """Reports the progress of one piece of work, and stops it at a limit."""

    def __init__(self, limits: Limits, total: int | None) -> None:
        self.limits = limits
        self.total = total
        self.done = 0
        self.stride = 16  # how much work to do before the next `advance`
        self._started = self._last = self._reported = monotonic()
        self._allowed: int | None = None
        self._baseline = 0

    def advance(self, positions: int) -> None:
        self.done += positions
        now = monotonic()
        if now - self._last < STEP / 8:
            self.stride = min(self.stride * 2, 1 << 20)
        elif now - self._last > STEP:
            self.stride = max(1, self.stride // 4)
        self._last = now
        self.limits.check_time()
        if self.limits.progress and (now - self._reported > STEP or self.done == self.total):
            self._reported = now
            try:
                self.limits.progress(self.done, self.total)
            except Exception as error:
                error.from_caller = True  # type: ignore[attr-defined]
                raise

    def watch_memory(self, reserve: int = 0) -> None:
        """Stop a search of Python objects that could not grow by `reserve` bytes more."""
        if self._allowed is None:
            if self.limits.memory is None and monotonic() - self._started < UNWATCHED:
                return
            self._allowed, self._baseline = self.limits.allowance(), machine.resident_memory()
        if machine.resident_memory() - self._baseline + reserve > self._allowed:
            raise self.out_of_memory(self._allowed)

    def out_of_memory(self, allowed: int) -> LimitError:
        return LimitError(
            f"The search ran out of memory after {format_count(self.done)} positions: "
            f"{self.limits._bound(allowed)}"
        )

    def each(self, items: Iterable[T]) -> Iterator[T]:
        """The same items, each counted as one position done."""
        count = 0
        for item in items:
            yield item
            count += 1
            if count >= self.stride:
                self.advance(count)
                count = 0
        self.done += count
