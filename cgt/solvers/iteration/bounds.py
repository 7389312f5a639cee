"""The two sweeps of value iteration. Python and Numba run the same functions."""

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from cgt.protocol import P
from cgt.solvers.iteration.chart import Chart, Numbers

Step: TypeAlias = Callable[..., bool]


def initial(chart: Chart[P]) -> tuple[Numbers, Numbers, int]:
    """Each position's two bounds; which positions are sure to end; how many are unfinished."""
    finished = np.diff(chart.arrays.throws) == 0
    values = chart.arrays.results / 2
    bounds = np.stack([np.where(finished, values, 0), np.where(finished, values, 1)], axis=1)
    return bounds.ravel(), finished, int((~finished).sum())


def mark_endings(
    throws: Numbers,
    results: Numbers,
    moves: Numbers,
    chances: Numbers,
    targets: Numbers,
    ends: Numbers,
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
    throws: Numbers,
    results: Numbers,
    moves: Numbers,
    chances: Numbers,
    targets: Numbers,
    bounds: Numbers,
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
                after_low, after_high = bounds[target], bounds[target ^ 1]
                if target & 1:
                    after_low, after_high = 1 - after_low, 1 - after_high
                best_low, best_high = max(best_low, after_low), max(best_high, after_high)
            low += chances[row] * best_low
            high += chances[row] * best_high
        bounds[2 * number], bounds[2 * number + 1] = low, high
        again |= high - low < gap and (gap > 2 * tolerance or high - low <= tolerance)
    return again


@functools.cache
def _kernels() -> tuple[Step, Step]:
    from cgt.compiler.kernel import lean_kernel

    return lean_kernel(mark_endings), lean_kernel(narrow)


def compiled(chart: Chart[P], ends: Numbers, bounds: Numbers) -> tuple[Step, Step]:
    mark, close = _kernels()
    mark(*chart.arrays, ends, 0, 0)
    close(*chart.arrays, bounds, 0.0, 0, 0)
    return mark, close
