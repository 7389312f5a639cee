"""Evaluate a game in which every move leads one level deeper, from the last level to the first.

Each bucket looks up the values of the options that it was sent, in the same order. Each batch then
follows its routes through those *option values*, and folds them into packed values of its own.
"""

from functools import partial

import numpy as np

from cgt.model.arrays import Ints
from cgt.model.packed_values import NO_MOVE
from cgt.model.theories import PackedFold
from cgt.solvers.buckets.forward import Level, Listing, MoveBatch
from cgt.solvers.buckets.routes import (
    BUCKETS,
    NO_POINTS,
    VALUES,
    is_finished,
    moves_in,
    passes_turn,
    route_bucket,
    value_in,
)
from cgt.solvers.buckets.scheduler import Scheduler
from cgt.solvers.buckets.workspace import Workspace, narrowed
from cgt.tables.pieces import Array, Column, bounds_of, sizes_of, within

BYTES_TO_LOOK_UP, BYTES_TO_FOLD = 8, 12  # for each move; for each move and each position
OPTION_VALUES = "replies"  # their column, by the name that saved journals have for it


def solve_by_levels(scheduler: Scheduler, listing: Listing, fold: PackedFold) -> Column:
    """Return the packed values of all the positions, in the order of their keys."""
    by_level: list[Column] = [[]]
    for depth, level in reversed(list(enumerate(listing.levels))):
        scheduler.begin(f"evaluating level {depth}", in_journal=f"grading level {depth}")
        found, batches = _option_values(scheduler, level, by_level[-1]), level.batches
        sizes = np.array([batch.degrees.items + batch.routes.items for batch in batches])
        bodies = [
            partial(_fold, fold, some.start, batches[some.start : some.stop], within(found, some))
            for some in scheduler.cut(BYTES_TO_FOLD * sizes)
        ]
        by_level.append(scheduler.run(bodies).columns[VALUES])
        scheduler.free(found, *([batch.degrees, *batch.moves] for batch in batches))
    return [piece for values in reversed(by_level) for piece in values]


def _option_values(scheduler: Scheduler, level: Level, deeper: Column) -> Column:
    """Return the values of a level's options, in pieces that are divided by batch, not bucket."""
    sent = np.array([np.diff(batch.options.bounds) for batch in level.batches])
    bodies = []
    for buckets in scheduler.cut(BYTES_TO_LOOK_UP * sizes_of(level.targets, BUCKETS)):
        own = slice(buckets.start, buckets.stop)
        parts = within(level.targets, buckets), within(deeper, buckets)
        bodies.append(partial(_look_up, buckets, *parts, level.counts[own], sent[:, own].copy()))
    found = scheduler.run(bodies, writes=int(sent.sum())).columns[OPTION_VALUES]
    scheduler.free(level.targets)
    return found


def _look_up(
    buckets: range, targets: Column, deeper: Column, counts: Ints, sent: Ints, workspace: Workspace
) -> None:
    """Write the values of some buckets' targets. `sent[batch, bucket]` counts the options."""
    numbers, _ = workspace.gather(targets, buckets, np.uint32)
    values, bounds = workspace.gather(deeper, buckets)
    found, ends = np.empty(len(numbers), values.dtype), bounds_of(sent.sum(axis=1))
    origins, places = bounds[:-1] - counts, ends[:-1].copy()
    workspace.run(look_up_targets, None, numbers, values, origins, sent, places, found)
    workspace.write(OPTION_VALUES, found, 0, ends)


def look_up_targets(
    _: None, targets: Array, values: Array, origins: Ints, sent: Ints, places: Ints, found: Array
) -> int:
    """Fill `found`, batch by batch. Position n of a bucket has `values[origins[bucket] + n]`."""
    move = 0
    for bucket in range(len(origins)):
        origin = origins[bucket]
        for batch in range(len(places)):
            place, count = places[batch], sent[batch * len(origins) + bucket]
            for each in range(count):
                found[place + each] = values[origin + targets[move + each]]
            places[batch] += count
            move += count
    return 0


def _fold(
    fold: PackedFold, first: int, batches: list[MoveBatch], found: Column, workspace: Workspace
) -> None:
    for index, batch in enumerate(batches, first):
        own, _ = workspace.gather(found, range(index, index + 1))
        values = workspace.read(batch.degrees).astype(np.int64)
        routes, places = workspace.read(batch.routes), batch.options.bounds.copy()
        points = workspace.read(batch.points, np.int64) if batch.points else NO_POINTS
        workspace.run_fold(fold_moves, fold, values, routes, points, own, places)
        workspace.write(VALUES, narrowed(values), batch.degrees.first, batch.degrees.bounds)


def fold_moves(
    fold: PackedFold, degrees: Ints, routes: Array, points: Ints, found: Array, places: Ints
) -> int:
    """Turn the degrees into packed values. A bucket's next option has `found[places[bucket]]`."""
    first = 0
    for index in range(len(degrees)):
        degree = degrees[index]
        if is_finished(degree):
            degrees[index] = value_in(degree)
            continue
        best = NO_MOVE
        for move in range(first, first + moves_in(degree)):
            bucket = route_bucket(routes[move])
            gained = points[move] if fold.reads_points else 0
            value = fold.after_move(found[places[bucket]], gained, passes_turn(routes[move]))
            best = value if best == NO_MOVE else fold.better(best, value)
            places[bucket] += 1
        degrees[index] = best
        first += moves_in(degree)
    return 0
