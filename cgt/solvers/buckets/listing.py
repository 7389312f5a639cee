"""Find all the positions and their moves, breadth first. A *level* is those at one distance."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from cgt.errors import LimitError
from cgt.model.keys import Ints
from cgt.model.walk import first_keys
from cgt.runtime.units import format_count
from cgt.solvers.buckets.absorbing import absorb
from cgt.solvers.buckets.expanding import expand, sow
from cgt.solvers.buckets.foreman import Foreman
from cgt.solvers.buckets.routes import BUCKETS
from cgt.solvers.buckets.step import Step
from cgt.tables.pieces import Column, Piece, bytes_of, sizes_of, within

MOST_NUMBERS = 1 << 30  # of a bucket, and of the options that come to it from one level
JOINED = 32  # runs of keys of like length, which are made one
FIRST_SECONDS_EACH = 1e-6  # that the rules are taken to need, until they have been timed
WIDE, MANY_MOVES = 64, 2_000_000  # for each position, and in all
QUICK_MOVE = 100e-9  # seconds
SHARE_OF_KEYS = 2  # to sort the keys into a table, the disk holds them twice


class Batch(NamedTuple):
    """See `expanding`. Of the options, only the bounds are left."""

    options: Piece
    degrees: Piece
    routes: Piece
    points: Piece | None

    @property
    def moves(self) -> Column:
        return [self.routes, self.points] if self.points else [self.routes]


class Level(NamedTuple):
    batches: list[Batch]
    targets: Column  # of its moves
    counts: Ints  # of each bucket's positions, up to this level and with it


@dataclass
class Listing:
    counts: Ints = field(default_factory=lambda: np.zeros(BUCKETS, np.int64))
    keys: Column = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    is_layered: bool = True  # whether every move leads one level deeper

    @property
    def batches(self) -> list[Batch]:
        return [batch for level in self.levels for batch in level.batches]


class Lister:
    def __init__(self, foreman: Foreman, shuns_width: bool) -> None:
        self._foreman, self._shuns_width = foreman, shuns_width
        self._record_bytes = 8 * foreman.bench.packing.words
        self._listing = Listing()
        self._tiers: list[tuple[int, Column]] = []  # the keys, and how often each run was joined
        self._seconds_each, self._moves_each, self._moves = FIRST_SECONDS_EACH, 1.0, 0

    def finish(self) -> Listing:
        foreman, listing = self._foreman, self._listing
        foreman.stage = "listing the starts"
        seeds = foreman.run([partial(sow, first_keys(foreman.job))], is_local=True)
        frontier, targets = self._absorb(seeds.columns["options"])
        foreman.free(targets)
        while any(piece.items for piece in frontier):
            foreman.stage = f"listing level {len(listing.levels) + 1}"
            batches, counts = self._expand(frontier), listing.counts
            self._join_keys()
            frontier, targets = self._absorb([batch.options for batch in batches])
            listing.levels.append(Level(batches, targets, counts))
        return listing

    def _expand(self, frontier: Column) -> list[Batch]:
        foreman, sizes = self._foreman, sizes_of(frontier, BUCKETS)
        count = int(sizes.sum())
        cuts = foreman.cut(
            sizes * self._record_bytes * (1 + int(self._moves_each)), count * self._seconds_each
        )
        steps = [partial(expand, within(frontier, buckets)) for buckets in cuts]
        # Late in a game there are fewer moves each, so the level before is only a rough guide.
        made = foreman.run(steps, makes=int(count * self._moves_each * self._record_bytes / 2))
        options, degrees, routes = (made.columns[name] for name in ("options", "degrees", "routes"))
        points: Sequence[Piece | None] = made.columns["points"] or [None] * len(options)
        moves = sum(piece.items for piece in options)
        self._seconds_each, self._moves_each = (
            max(0, sum(made.figures["seconds"])) / count,
            moves / count,
        )
        self._moves += moves
        # A search keeps no moves. That counts, unless the rules take most of the time anyway.
        is_wide = self._moves > max(MANY_MOVES, WIDE * foreman.positions)
        if self._shuns_width and is_wide and self._seconds_each < QUICK_MOVE * self._moves_each:
            foreman.give_way()
        return list(map(Batch, options, degrees, routes, points))

    def _absorb(self, options: Column) -> tuple[Column, Column]:
        """The new keys, and the targets."""
        foreman, listing, arrivals = self._foreman, self._listing, sizes_of(options, BUCKETS)
        if (listing.counts + arrivals).max() > MOST_NUMBERS:
            raise LimitError(
                f"A solve takes at most about {format_count(BUCKETS * MOST_NUMBERS)} positions."
            )
        # Where no option has come, the keys need not be read.
        sizes = self._record_bytes * (3 * arrivals + np.where(arrivals, listing.counts, 0))
        steps = []
        for buckets in foreman.cut(sizes):
            busy = np.flatnonzero(arrivals[buckets.start : buckets.stop]) + buckets.start
            if len(busy):
                buckets = range(int(busy[0]), int(busy[-1]) + 1)
                parts = within(options, buckets), within(listing.keys, buckets)
                steps.append(
                    partial(absorb, buckets, *parts, listing.counts[buckets.start : buckets.stop])
                )
        made = foreman.run(steps, makes=2 * int(arrivals.sum()))
        foreman.free(options)
        keys = made.columns["keys"]
        self._tiers.append((0, keys))
        listing.keys += keys
        listing.counts = listing.counts + sizes_of(keys, BUCKETS)
        listing.is_layered &= not any(made.figures["returns"])
        foreman.positions = int(listing.counts.sum())
        foreman.foreseen = SHARE_OF_KEYS * self._record_bytes * foreman.positions
        return keys, made.columns["targets"]

    def _join_keys(self) -> None:
        """Lest a deep game have a piece to read for every level so far."""
        foreman, tiers = self._foreman, self._tiers
        while len(tiers) >= JOINED and tiers[-JOINED][0] == tiers[-1][0]:
            column = [piece for _, run in tiers[-JOINED:] for piece in run]
            cuts = foreman.cut(2 * self._record_bytes * sizes_of(column, BUCKETS))
            steps = [partial(_join, buckets, within(column, buckets)) for buckets in cuts]
            joined = foreman.run(steps, makes=bytes_of(column)).columns["keys"]
            foreman.free(column)
            tiers[-JOINED:] = [(tiers[-1][0] + 1, joined)]
            self._listing.keys = [piece for _, run in tiers for piece in run]


def _join(buckets: range, keys: Column, step: Step) -> None:
    records, bounds = step.gather(keys, buckets, np.int64)
    step.write("keys", records, buckets.start, bounds, step.bench.packing.words)
