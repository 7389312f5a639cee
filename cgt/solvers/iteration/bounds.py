"""The two sweeps of value iteration. Python and Numba run the same functions."""

import functools
from typing import Any

import numpy as np

from cgt.solvers.iteration.chart import Chart


def initial(chart: Chart[Any]) -> tuple[Any, Any, int]:
    """Each position's two bounds; which positions are sure to end; how many are unfinished."""
    finished = np.diff(chart.arrays.throws) == 0
    values = chart.arrays.results / 2
    bounds = np.stack([np.where(finished, values, 0), np.where(finished, values, 1)], axis=1)
    return bounds.ravel(), finished, int((~finished).sum())


def mark_endings(
    throws: Any,
    results: Any,
    moves: Any,
    chances: Any,
    targets: Any,
    ends: Any,
    first: int,
    last: int,
) -> bool:
    """Play can be forced to end if, after some throw, every move leads where it can be."""
    changed = False
    for number in range(last - 1, first - 1, -1):
        for row in range(throws[number], throws[number + 1]):
            if ends[number]:
                break
            forced = True
            for move in range(moves[row], moves[row + 1]):
                forced &= ends[targets[move] >> 1]
            ends[number] = forced
            changed |= forced
    return changed


def narrow(
    throws: Any,
    results: Any,
    moves: Any,
    chances: Any,
    targets: Any,
    bounds: Any,
    tolerance: float,
    first: int,
    last: int,
) -> bool:
    """value = Σ chance × the best move's value, which is 1 − its option's if the turn passes.

    Says whether some gap is still too wide, and closing.
    """
    again = False
    for number in range(last - 1, first - 1, -1):
        gap = bounds[2 * number + 1] - bounds[2 * number]
        if gap <= tolerance:
            continue
        low = high = 0.0
        for row in range(throws[number], throws[number + 1]):
            best_low = best_high = 0.0
            for move in range(moves[row], moves[row + 1]):
                # Passing the turn swaps the bounds, and the flag in the lowest bit does just that.
                target = int(targets[move])
                passes = target & 1
                best_low = max(best_low, abs(passes - bounds[target]))
                best_high = max(best_high, abs(passes - bounds[target ^ 1]))
            low += chances[row] * best_low
            high += chances[row] * best_high
        bounds[2 * number], bounds[2 * number + 1] = low, high
        again |= high - low < gap and (gap > 2 * tolerance or high - low <= tolerance)
    return again


@functools.cache
def _kernels() -> tuple[Any, Any]:
    from cgt.compiler.kernel import lean_kernel

    return lean_kernel(mark_endings), lean_kernel(narrow)


def compiled(chart: Chart[Any], ends: Any, bounds: Any) -> tuple[Any, Any]:
    mark, close = _kernels()
    mark(*chart.arrays, ends, 0, 0)
    close(*chart.arrays, bounds, 0.0, 0, 0)
    return mark, close
