"""Read a solution that is in memory, some positions at a time, to write it to a table."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from cgt.model.arrays import Ints
from cgt.protocol import P
from cgt.runtime.units import format_count
from cgt.solving.solution import Solution

CHUNK = 1 << 16
COPIES_TO_SORT = 4  # of records that have several words


def runs_of_positions(solution: Solution[P]) -> Iterator[tuple[list[P], Ints]]:
    """Yield some positions at a time, with their packed values."""
    items, pack = solution.stored_items(), solution.stored_theory.pack
    while chunk := dict(islice(items, CHUNK)):
        yield list(chunk), np.array([pack(value) for value in chunk.values()], np.int64)


def gathered(
    solution: Solution[P], words: int, runs: Iterable[NDArray[np.integer]]
) -> NDArray[np.uint64]:
    """Join runs of a solution's records into one array, if there is memory to sort that."""
    limits, count = solution.job.limits, sum(solution.stored_counts().values())
    needed = 8 * words * count * (1 if words == 1 else COPIES_TO_SORT)
    limits.require(solution.bytes_kept + needed, f"Sorting {format_count(count)} positions")
    records, at = np.empty((count, words), np.uint64), 0
    for run in runs:
        records[at : at + len(run)] = run.view(np.uint64)
        at += len(run)
        limits.check_time()
    return records
