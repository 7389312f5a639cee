"""Print lines in aligned columns, though they come one by one and some may be long in coming."""

import sys
import threading
from collections.abc import Iterable
from contextlib import suppress

HELD = 1.0  # seconds for which the first lines wait for the others


def print_aligned(header: list[str], lines: Iterable[list[str]]) -> None:
    """A table that is quick is aligned whole. In a slow one, a column widens when it must."""
    widths = [len(cell) for cell in header]
    held, lock, is_late = [header], threading.Lock(), threading.Event()

    def release() -> None:
        with lock:
            for line in held:
                print("  ".join(map(str.ljust, line, widths)).rstrip())
            held.clear()
            sys.stdout.flush()

    def on_time() -> None:
        is_late.set()
        with suppress(OSError):  # the next line meets it too
            release()

    timer = threading.Timer(HELD, on_time)
    timer.daemon = True
    try:
        for number, line in enumerate(lines):
            with lock:
                widths[:] = map(max, widths, map(len, line))
                held.append(line)
            if number == 0:
                timer.start()
            if is_late.is_set():
                release()
    finally:
        timer.cancel()
        if held != [header]:
            release()
