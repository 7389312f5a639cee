"""Lay out rows of text in columns. No cell is cut, wrapped or read as markup."""

import io
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress

HELD = 1.0  # seconds for which the first rows wait for the others


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a small table, with two spaces between columns.

    >>> aligned([["nim", "Take from [one] heap."], ["chomp", ""]])
    ['nim    Take from [one] heap.', 'chomp']
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*map(Text, row))
    page = io.StringIO()
    Console(file=page, width=sys.maxsize, height=1, color_system=None).print(table)
    return [line.rstrip() for line in page.getvalue().splitlines()]


def print_aligned(header: list[str], rows: Iterable[list[str]]) -> None:
    """Print a table whose rows come one by one, and may be slow to come.

    A quick table is aligned whole. In a slow one, a column widens when it must. rich only measures
    and pads the cells, as its `Table` needs every row first and is too slow for a million cells.
    """
    from rich.cells import cell_len, set_cell_size

    widths = list(map(cell_len, header))
    held, lock, is_late = [header], threading.Lock(), threading.Event()

    def print_held() -> None:
        with lock:
            for row in held:
                print("  ".join(map(set_cell_size, row, widths)).rstrip())
            held.clear()
            sys.stdout.flush()

    def stop_holding() -> None:
        is_late.set()
        with suppress(OSError):  # printing the next row raises it again, in the main thread
            print_held()

    timer = threading.Timer(HELD, stop_holding)
    timer.daemon = True
    try:
        for number, row in enumerate(rows):
            with lock:
                widths[:] = map(max, widths, map(cell_len, row))
                held.append(row)
            if number == 0:
                timer.start()
            if is_late.is_set():
                print_held()
    finally:
        timer.cancel()
        if held != [header]:
            print_held()
