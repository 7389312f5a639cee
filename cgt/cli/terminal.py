"""What every command shares at the terminal: notes, progress, Ctrl-C and the exit status."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import NoReturn

from cgt.errors import Error, LimitError
from cgt.runtime.limits import STUCK, STUCK_MESSAGE, Limits
from cgt.runtime.notes import logger
from cgt.runtime.units import format_count

QUIET = 1.0  # seconds of work before any progress is shown
REDRAW = 0.2  # seconds
LOG_EVERY = 10.0  # seconds between lines of progress, where standard error is no terminal
GRACE = 0.7  # seconds that a command has to tidy up after Ctrl-C

FAULT, BAD_INPUT, LIMIT, INTERRUPTED = 1, 2, 3, 130  # exit statuses

_watched: list[Limits] = []


def status_of(error: Error) -> int:
    return LIMIT if isinstance(error, LimitError) else BAD_INPUT


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_verdict(text: str) -> None:
    """Print a finding. If the pipe has closed the command goes on, as its status is the verdict."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        abandon_output()


def progress_in_words(done: int, total: int | None) -> str:
    """Say how many positions are done. The text is empty until there is something to say."""
    if total:
        return f"{100 * done // total}% of {format_count(total)} positions"
    return f"{format_count(done)} positions so far" if done else ""


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Note: {record.getMessage()}")


@contextmanager
def notes() -> Iterator[None]:
    handler = _Notes()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Display(threading.Thread):
    """Shows progress from its own thread, so that it moves even while the compiler works."""

    def __init__(self, limits: Limits, beside_output: bool) -> None:
        super().__init__(daemon=True)
        # Lines that are printed to the same terminal must go above the bar.
        self._shares_terminal = beside_output and sys.stdout.isatty()
        self._limits = limits
        self.finished = threading.Event()
        self._state: tuple[int, int | None] = (0, None)
        self._began = (time.monotonic(), 0)

    def update(self, done: int, total: int | None) -> None:
        if total != self._state[1] or done < self._state[0]:
            self._began = (time.monotonic(), done)
        self._state = (done, total)

    def describe(self) -> str:
        done, total = self._state
        began, done_before = self._began
        if status := self._limits.status:
            return status
        text = progress_in_words(done, total)
        if not total:
            return text or "getting ready"
        remaining, timed = total - done, done - done_before
        if remaining < timed * 10**9:  # a longer forecast would mean nothing, and could overflow
            left = remaining / timed * (time.monotonic() - began)
            text += f", {timedelta(seconds=round(left))} left"
        return text

    def run(self) -> None:
        if self.finished.wait(QUIET):
            return
        if sys.stderr.isatty():
            self._draw_bar()
            return
        while not self.finished.is_set():
            done, total = self._state
            if under_way := done not in (0, total):
                say(f"Working: {self.describe()}")
            self.finished.wait(LOG_EVERY if under_way else QUIET)

    def _draw_bar(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        bar = Progress(
            BarColumn(24),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True, soft_wrap=self._shares_terminal),
            transient=True,
            auto_refresh=False,
            redirect_stdout=self._shares_terminal,
        )
        # rich cannot make a task's total unknown again, so there is a task for each case.
        known, unknown = (bar.add_task("", total=total, visible=False) for total in (1, None))
        with bar:
            while not self.finished.is_set():
                done, total = self._state
                share = done / total if total else 0  # the counts may be too large for floats
                words = self.describe()
                bar.update(known, description=words, completed=share, visible=bool(total))
                bar.update(unknown, description=words, visible=not total, refresh=True)
                self.finished.wait(REDRAW)


@contextmanager
def working(limits: Limits) -> Iterator[None]:
    """Run some work under the time limit, and show its progress."""
    with progress(limits), limits.clock():
        yield


@contextmanager
def progress(limits: Limits, beside_output: bool = False) -> Iterator[None]:
    """Show the progress of some work, if it lasts."""
    display = _Display(limits, beside_output)
    limits.progress, limits.status = display.update, None
    _watched[:] = [limits]
    display.start()
    try:
        yield
    finally:
        limits.progress = None
        display.finished.set()
        display.join()


def start_watchdog() -> None:
    """Enforce Ctrl-C and the time limit on work that never checks, such as an endless loop."""
    listener, alarm = socket.socketpair()
    listener.settimeout(REDRAW)
    alarm.setblocking(False)
    signal.set_wakeup_fd(alarm.fileno(), warn_on_full_buffer=False)

    def watch() -> None:
        with alarm:
            while not any(limits.overdue() > STUCK for limits in _watched):
                with suppress(TimeoutError):
                    if signal.SIGINT in listener.recv(64):
                        time.sleep(GRACE)
                        leave(INTERRUPTED, "Interrupted.")
            leave(LIMIT, f"Error: {STUCK_MESSAGE}")

    threading.Thread(target=watch, daemon=True).start()


def leave(status: int, message: str = "") -> NoReturn:
    """Leave at once: freeing a large search object by object takes seconds."""
    with suppress(OSError, ValueError):
        if message:
            show_cursor = "\x1b[?25h\n" if os.isatty(2) else ""
            os.write(2, f"{show_cursor}{message}\n".encode())
    os._exit(status)


def abandon_output() -> None:
    """Discard all further output, once its reader has closed the pipe, as `head` does."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
