"""What a search has found in memory, some positions at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgt.model.keys import Ints
from cgt.runtime.units import format_count
from cgt.solving.solution import Solution

CHUNK = 1 << 16
COPIES_TO_SORT = 4  # of records that have several words


def runs_of_positions(solution: Solution[Any]) -> Iterator[tuple[list[Any], Ints]]:
    """Yield some positions at a time, with their packed values."""
    items, pack = solution.stored_items(), solution.stored_theory.pack
    while chunk := dict(islice(items, CHUNK)):
        yield list(chunk), np.array([pack(value) for value in chunk.values()], np.int64)


def gathered(
    solution: Solution[Any], words: int, runs: Iterable[NDArray[Any]]
) -> NDArray[np.uint64]:
    """The records of all its positions in one array, if there is memory to sort that."""
    limits, count = solution.job.limits, sum(solution.stored_counts().values())
    needed = 8 * words * count * (1 if words == 1 else COPIES_TO_SORT)
    limits.require(solution.bytes_kept + needed, f"Sorting {format_count(count)} positions")
    records, at = np.empty((count, words), np.uint64), 0
    for run in runs:
        records[at : at + len(run)] = run.view(np.uint64)
        at += len(run)
        limits.check_time()
    return records
