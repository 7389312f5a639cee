"""Count the positions of one piece of work, report them, and look at the limits meanwhile."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from cgt.errors import OutOfMemory
from cgt.runtime import machine
from cgt.runtime.units import format_count, times

if TYPE_CHECKING:
    from cgt.runtime.limits import Limits

T = TypeVar("T")

STEP = 0.05  # seconds between looks at the limits
UNWATCHED = 0.3  # seconds in which a search cannot take much memory
WATCHED = 4096  # items of a list between looks at the memory
MOST_BYTES_EACH = 50_000  # that a position is expected to take; bounds a stride under a limit
LEAST_SECONDS_EACH = 2e-6  # that Python takes over a position


class Meter:
    """Reports the progress of one piece of work, and stops it at a limit."""

    def __init__(self, limits: "Limits", total: int | None = None, steady: bool = False) -> None:
        self.limits = limits
        self.total = total
        self.done = 0
        self.stride = 16  # how much work to do before the next `advance`
        self.describe: Callable[[int], str] | None = None  # in place of a bare count
        self._steady = steady
        self._started = self._last = self._reported = monotonic()
        self._allowed: int | None = None
        self._baseline = 0
        if steady:
            self._forecast(LEAST_SECONDS_EACH)

    def advance(self, positions: int) -> None:
        self.done += positions
        now = monotonic()
        seconds, self._last = now - self._last, now
        if seconds < STEP / 8:
            self.stride = min(self.stride * 2, 1 << 20)
        elif seconds > STEP:
            self.stride = max(1, self.stride // 4)
        if self._steady and positions and seconds >= STEP / 8:  # long enough to go by
            self._forecast(seconds / positions)
        self.limits.check_time()
        self.limits.check_count(self.done)
        if self.limits.progress and (now - self._reported > STEP or self.done == self.total):
            self._reported = now
            self.limits.status = self.describe(self.done) if self.describe else None
            try:
                self.limits.progress(self.done, self.total)
            except Exception as error:
                error.from_caller = True  # type: ignore[attr-defined]
                raise

    def restart(self) -> None:
        """Leave the time since the last `advance` out of the pace."""
        self._last = monotonic()

    def _forecast(self, seconds_each: float) -> None:
        self.limits.forecast(times((self.total or 0) - self.done, seconds_each))
        self.limits.check_time()

    def watch_memory(self, reserve: int = 0) -> None:
        """Stop a search of Python objects that could not grow by `reserve` bytes more."""
        if self.limits.memory:
            self.stride = min(self.stride, 1 + self.limits.memory // MOST_BYTES_EACH)
        if self._allowed is None:
            if self.limits.memory is None and monotonic() - self._started < UNWATCHED:
                return
            self._allowed, self._baseline = self.limits.allowance(), machine.resident_memory()
        if machine.resident_memory() - self._baseline + reserve > self._allowed:
            raise self.out_of_memory(self._allowed)

    def check_limits(self) -> None:
        """Stop work on Python objects that has passed the limit of time or of memory."""
        self.limits.check_time()
        self.watch_memory()

    def out_of_memory(self, allowed: int) -> OutOfMemory:
        problem = f"The search ran out of memory after {format_count(self.done)} positions:"
        return self.limits.out_of_memory(problem, allowed)

    def each(self, items: Iterable[T]) -> Iterator[T]:
        """Yield the items, counting each as one position done."""
        count = 0
        for item in items:
            yield item
            count += 1
            if count >= self.stride:
                self.advance(count)
                count = 0
        self.done += count

    def listed(self, items: Iterable[T]) -> list[T]:
        """Put the items in a list, within the limits of time and memory."""
        found = []
        for item in self.each(items):
            found.append(item)
            if len(found) % WATCHED == 0:
                self.watch_memory()
        return found


class Throttle:
    """Spaces out a chore, such as an audit or a checkpoint, to keep it to a share of the time."""

    def __init__(self, share: float, least_seconds: float = 0.0) -> None:
        """Allow the chore a `share` of the time. Even at first, it waits `least_seconds`."""
        self._share, self._least_seconds = share, least_seconds
        self._due = monotonic() + least_seconds

    @property
    def is_due(self) -> bool:
        return monotonic() >= self._due

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Mark the chore, which is then due again after a time in proportion to its own."""
        started = monotonic()
        yield
        self._due = started + max(self._least_seconds, (monotonic() - started) / self._share)
