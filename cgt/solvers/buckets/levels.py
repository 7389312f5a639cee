"""Evaluate a game in which every move leads one level deeper, from the last level to the first.

Each bucket *replies* to the options that it was sent with their values, in the same order. Each
batch then follows its routes through those replies, and *folds* them into packed values of its own.
"""

from functools import partial
from typing import Any

import numpy as np

from cgt.model.keys import Ints
from cgt.model.packed_values import NO_MOVE
from cgt.model.theories import PackedFold
from cgt.solvers.buckets.foreman import Foreman
from cgt.solvers.buckets.listing import Batch, Level, Listing
from cgt.solvers.buckets.routes import BUCKETS, FINISHED, KEEPS_TURN, NO_POINTS, VALUES
from cgt.solvers.buckets.step import Step, narrowed
from cgt.tables.pieces import Array, Column, bounds_of, sizes_of, within

BYTES_OF_REPLY, BYTES_TO_FOLD = 8, 12  # for each move; for each move and each position


def solve_by_levels(foreman: Foreman, listing: Listing, fold: PackedFold) -> Column:
    by_level: list[Column] = [[]]
    for depth, level in reversed(list(enumerate(listing.levels))):
        foreman.stage = f"solving level {depth}"
        replies, batches = _replies(foreman, level, by_level[-1]), level.batches
        sizes = np.array([batch.degrees.items + batch.routes.items for batch in batches])
        steps = [
            partial(_fold, fold, some.start, batches[some.start : some.stop], within(replies, some))
            for some in foreman.cut(BYTES_TO_FOLD * sizes)
        ]
        by_level.append(foreman.run(steps).columns[VALUES])
        foreman.free(replies, *([batch.degrees, *batch.moves] for batch in batches))
    return [piece for values in reversed(by_level) for piece in values]


def _replies(foreman: Foreman, level: Level, deeper: Column) -> Column:
    """In place of buckets, these pieces are divided by the level's batches."""
    sent = np.array([np.diff(batch.options.bounds) for batch in level.batches])
    steps = []
    for buckets in foreman.cut(BYTES_OF_REPLY * sizes_of(level.targets, BUCKETS)):
        own = slice(buckets.start, buckets.stop)
        parts = within(level.targets, buckets), within(deeper, buckets)
        steps.append(partial(_reply, buckets, *parts, level.counts[own], sent[:, own].copy()))
    replies = foreman.run(steps, makes=int(sent.sum())).columns["replies"]
    foreman.free(level.targets)
    return replies


def _reply(
    buckets: range, targets: Column, deeper: Column, counts: Ints, sent: Ints, step: Step
) -> None:
    """`sent` has how many options each batch sent to each of the buckets."""
    numbers, _ = step.gather(targets, buckets, np.uint32)
    values, bounds = step.gather(deeper, buckets)
    replies, ends = np.empty(len(numbers), values.dtype), bounds_of(sent.sum(axis=1))
    step.run(reply, None, numbers, values, bounds[:-1] - counts, sent, ends[:-1].copy(), replies)
    step.write("replies", replies, 0, ends)


def reply(
    _: None, targets: Array, values: Array, origins: Ints, sent: Ints, places: Ints, replies: Array
) -> int:
    """The position n of a bucket has its packed value at `origins[bucket] + n`."""
    move = 0
    for bucket in range(len(origins)):
        origin = origins[bucket]
        for batch in range(len(places)):
            place, count = places[batch], sent[batch * len(origins) + bucket]
            for each in range(count):
                replies[place + each] = values[origin + targets[move + each]]
            places[batch], move = place + count, move + count
    return 0


def _fold(fold: PackedFold, first: int, batches: list[Batch], replies: Column, step: Step) -> None:
    for index, batch in enumerate(batches, first):
        own, _ = step.gather(replies, range(index, index + 1))
        values, routes = step.read(batch.degrees).astype(np.int64), step.read(batch.routes)
        points = step.read(batch.points, np.int64) if batch.points else NO_POINTS
        step.run_fold(fold_moves, fold, values, routes, points, own, batch.options.bounds.copy())
        step.write(VALUES, narrowed(values), batch.degrees.first, batch.degrees.bounds)


def fold_moves(
    fold: PackedFold, degrees: Ints, routes: Array, points: Ints, replies: Array, places: Ints
) -> int:
    """Turn the degrees into packed values."""
    first = 0
    for index in range(len(degrees)):
        degree: Any = degrees[index]
        if degree & FINISHED:
            degrees[index] = degree >> 1
            continue
        best = NO_MOVE
        for move in range(first, first + (degree >> 1)):
            bucket = routes[move] & BUCKETS - 1
            gained = points[move] if fold.reads_points else 0
            passes_turn = not routes[move] & KEEPS_TURN
            offered = fold.after_move(replies[places[bucket]], gained, passes_turn)
            best = offered if best == NO_MOVE else fold.better(best, offered)
            places[bucket] += 1
        degrees[index], first = best, first + (degree >> 1)
    return 0
