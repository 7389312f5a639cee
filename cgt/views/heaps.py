"""Lay out a sequence that has an entry for each heap size, as text."""

from collections.abc import Iterator, Sequence

WIDTH = 120  # characters of the entries in a line, at the most


def by_heap(entries: Sequence[object]) -> Iterator[str]:
    """Yield lines of entries, for the heaps from 0 on. Each line is headed by its first heap."""
    texts = list(map(str, entries))
    margin, width = len(str(len(texts) - 1)), max(map(len, texts), default=1)
    row = next((count for count in (20, 10, 5) if count * (width + 1) <= WIDTH), 1)
    for heap in range(0, len(texts), row):
        yield f"{heap:{margin}}: {' '.join(text.rjust(width) for text in texts[heap : heap + row])}"


def in_runs(heaps: Sequence[int]) -> str:
    """List ascending heaps, with each run of three or more as a range.

    >>> in_runs([0, 1, 2, 3, 4, 6, 7, 9])
    '0 to 4, 6, 7, 9'
    """
    runs: list[list[int]] = []
    for heap in heaps:
        if runs and runs[-1][-1] == heap - 1:
            runs[-1].append(heap)
        else:
            runs.append([heap])
    return ", ".join(
        f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs
    )
