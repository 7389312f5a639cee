"""The two sweeps of value iteration. They run in Python as they do compiled."""

import numpy as np

from cgt.protocol import P
from cgt.solvers.iteration.chart import Chart
from cgt.solvers.numbered import Numbers


def initial(chart: Chart[P]) -> tuple[Numbers, Numbers, int]:
    """Return the first bounds, which positions are sure to end, and how many are unfinished."""
    finished = np.diff(chart.arrays.throws) == 0
    values = chart.results / 2
    bounds = np.stack([np.where(finished, values, 0), np.where(finished, values, 1)], axis=1)
    return bounds.ravel(), finished.view(np.uint8), int((~finished).sum())


def mark_endings(
    throws: Numbers,
    moves: Numbers,
    chances: Numbers,
    targets: Numbers,
    ends: Numbers,
    first: int,
    last: int,
) -> int:
    """Mark the positions where, after some throw, every move leads to one that is marked.

    Play from those is sure to end. Return 1 if any is newly marked.
    """
    changed = 0
    for number in range(last - 1, first - 1, -1):
        for row in range(throws[number], throws[number + 1]):
            if ends[number]:
                break
            forced = 1
            for move in range(moves[row], moves[row + 1]):
                forced &= ends[targets[move] >> 1]
            ends[number] = forced
            changed |= forced
    return changed


def narrow(
    throws: Numbers,
    moves: Numbers,
    chances: Numbers,
    targets: Numbers,
    bounds: Numbers,
    tolerances: Numbers,
    first: int,
    last: int,
) -> int:
    """Tighten the bounds of some positions. Return whether a gap is too wide, and closing.

    value = Σ chance × the best move's value, which is 1 − its option's if the turn passes
    """
    again, tolerance = False, tolerances[0]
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
