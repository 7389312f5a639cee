"""The forward pass: find all the positions and their moves, breadth first, a level at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from cgt.errors import LimitError
from cgt.model.arrays import Ints
from cgt.model.walk import first_keys
from cgt.runtime.units import format_count
from cgt.solvers.buckets.expanding import expand, send_starts
from cgt.solvers.buckets.numbering import number
from cgt.solvers.buckets.routes import BUCKETS
from cgt.solvers.buckets.scheduler import Scheduler
from cgt.solvers.buckets.workspace import Workspace
from cgt.tables.pieces import Column, Piece, bytes_of, sizes_of, within

MOST_NUMBERS = 1 << 30  # of a bucket, and of the options that come to it from one level
JOINED = 32  # runs of keys of like length, which are made one
FIRST_SECONDS_EACH = 1e-6  # that the rules are taken to need, until they have been timed
WIDE, MANY_MOVES = 64, 2_000_000  # moves for each position, and in all
COPIES_OF_KEYS = 2  # that the disk holds, while they are sorted into a table


class MoveBatch(NamedTuple):
    """The pieces of one batch (expanding.py). Of the options, only the bounds are left."""

    options: Piece
    degrees: Piece
    routes: Piece
    points: Piece | None

    @property
    def moves(self) -> Column:
        return [self.routes, self.points] if self.points else [self.routes]


class Level(NamedTuple):
    """The moves of the positions at one distance from the starts."""

    batches: list[MoveBatch]
    targets: Column
    counts: Ints  # of each bucket's positions, up to this level and with it


@dataclass
class Listing:
    """What the forward pass finds: every position's key, by bucket, and the moves, by level."""

    counts: Ints = field(default_factory=lambda: np.zeros(BUCKETS, np.int64))
    keys: Column = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    is_layered: bool = True  # whether every move leads one level deeper

    @property
    def batches(self) -> list[MoveBatch]:
        return [batch for level in self.levels for batch in level.batches]


class ForwardPass:
    """Lists a game. It stands in for a search, or for `graph` if it `expects_cycles`."""

    def __init__(self, scheduler: Scheduler, expects_cycles: bool) -> None:
        self._scheduler, self._expects_cycles = scheduler, expects_cycles
        self._record_bytes = 8 * scheduler.context.packing.words
        self._listing = Listing()
        self._runs: list[tuple[int, Column]] = []  # of keys, each after its count of joins
        self._seconds_each, self._moves_each = FIRST_SECONDS_EACH, 1.0  # in the last level

    def finish(self) -> Listing:
        scheduler, listing = self._scheduler, self._listing
        scheduler.begin("listing the starts")
        starts = scheduler.run([partial(send_starts, first_keys(scheduler.job))], is_local=True)
        frontier, targets = self._number(starts.columns["options"])
        scheduler.free(targets)
        while any(piece.items for piece in frontier):
            scheduler.begin(f"listing level {len(listing.levels) + 1}")
            batches, counts = self._expand(frontier), listing.counts
            if self._is_too_wide():
                scheduler.give_way()
            scheduler.go_deeper()
            self._join_keys()
            frontier, targets = self._number([batch.options for batch in batches])
            listing.levels.append(Level(batches, targets, counts))
        return listing

    def _is_too_wide(self) -> bool:
        """Say whether a search, which keeps no moves, would do better.

        `graph` keeps them too, and rules in Python take most of the time anyway.
        """
        scheduler = self._scheduler
        if self._expects_cycles or not scheduler.is_compiled:
            return False
        return scheduler.moves > max(MANY_MOVES, WIDE * scheduler.positions)

    def _expand(self, frontier: Column) -> list[MoveBatch]:
        scheduler, sizes = self._scheduler, sizes_of(frontier, BUCKETS)
        count = int(sizes.sum())
        bytes_each = self._record_bytes * (1 + int(self._moves_each))
        cuts = scheduler.cut(sizes * bytes_each, count * self._seconds_each)
        bodies = [partial(expand, within(frontier, buckets)) for buckets in cuts]
        # Late in a game there are fewer moves each, so the level before is only a rough guide.
        made = scheduler.run(bodies, writes=int(count * self._moves_each * self._record_bytes / 2))
        options, degrees, routes = (made.columns[name] for name in ("options", "degrees", "routes"))
        points: Sequence[Piece | None] = made.columns["points"] or [None] * len(options)
        moves = sum(piece.items for piece in options)
        self._seconds_each = max(0, sum(made.figures["seconds"])) / count
        self._moves_each = moves / count
        scheduler.moves += moves
        return list(map(MoveBatch, options, degrees, routes, points))

    def _number(self, options: Column) -> tuple[Column, Column]:
        """Give every option a number in its bucket. Return the new keys, and the targets."""
        scheduler, listing = self._scheduler, self._listing
        arrivals = sizes_of(options, BUCKETS)
        if (listing.counts + arrivals).max() > MOST_NUMBERS:
            raise LimitError(
                f"A solve takes at most about {format_count(BUCKETS * MOST_NUMBERS)} positions."
            )
        # Where no option has come, the keys need not be read.
        sizes = self._record_bytes * (3 * arrivals + np.where(arrivals, listing.counts, 0))
        bodies = []
        for buckets in scheduler.cut(sizes):
            busy = np.flatnonzero(arrivals[buckets.start : buckets.stop]) + buckets.start
            if len(busy):
                buckets = range(int(busy[0]), int(busy[-1]) + 1)
                parts = within(options, buckets), within(listing.keys, buckets)
                counts = listing.counts[buckets.start : buckets.stop]
                bodies.append(partial(number, buckets, *parts, counts))
        made = scheduler.run(bodies, writes=2 * int(arrivals.sum()))
        scheduler.free(options)
        keys = made.columns["keys"]
        self._runs.append((0, keys))
        listing.keys += keys
        listing.counts = listing.counts + sizes_of(keys, BUCKETS)
        listing.is_layered &= not any(made.figures["returns"])
        scheduler.positions = int(listing.counts.sum())
        scheduler.foreseen = COPIES_OF_KEYS * self._record_bytes * scheduler.positions
        return keys, made.columns["targets"]

    def _join_keys(self) -> None:
        """Join runs of keys, so that a deep game need not read a piece for every level so far."""
        scheduler, runs = self._scheduler, self._runs
        while len(runs) >= JOINED and runs[-JOINED][0] == runs[-1][0]:
            column = [piece for _, run in runs[-JOINED:] for piece in run]
            cuts = scheduler.cut(2 * self._record_bytes * sizes_of(column, BUCKETS))
            bodies = [partial(_join, buckets, within(column, buckets)) for buckets in cuts]
            joined = scheduler.run(bodies, writes=bytes_of(column)).columns["keys"]
            scheduler.free(column)
            runs[-JOINED:] = [(runs[-1][0] + 1, joined)]
            self._listing.keys = [piece for _, run in runs for piece in run]


def _join(buckets: range, keys: Column, workspace: Workspace) -> None:
    records, bounds = workspace.gather(keys, buckets, np.int64)
    workspace.write("keys", records, buckets.start, bounds, workspace.context.packing.words)
