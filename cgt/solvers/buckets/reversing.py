"""Reverse the moves: for each position, list the reverse edges of the moves that lead to it."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from cgt.compiler.successors import MOST_POINTS
from cgt.model.arrays import Ints
from cgt.solvers.buckets.forward import Listing, MoveBatch
from cgt.solvers.buckets.routes import (
    BUCKETS,
    KEEPS_TURN,
    NO_POINTS,
    ROUTE_BITS,
    is_finished,
    moves_in,
)
from cgt.solvers.buckets.scheduler import Scheduler
from cgt.solvers.buckets.workspace import Workspace, dtype_for, undivided
from cgt.tables.pieces import Array, Column, Piece, bytes_of, sizes_of, within

WAVES = 8  # in which a phase is done, so that what it has read can be freed as it goes
LARGE_PIECE = 1 << 20  # bytes; one of more is split, so that it can be freed in waves too
EDGES = "links"  # the column of reverse edges, by the name that saved journals have for it


class EdgeLayout(NamedTuple):
    """The bits of a reverse edge, which names the position that a move is made from. It compiles.

    | points + MOST_POINTS | its number  | the mover keeps the turn | its bucket |
      if `holds_points`     `number_bits`               1                 8

    The low nine bits are laid out as a route, and the functions of routes.py read them.
    """

    number_bits: int
    holds_points: bool

    def edge(self, bucket: int, number: int, route: int, points: int) -> int:
        """Pack the reverse edge of a move that has some route and points."""
        raised = (points + MOST_POINTS) << self.number_bits if self.holds_points else 0
        return ((raised | number) << ROUTE_BITS) | (route & KEEPS_TURN) | bucket

    def number(self, edge: int) -> int:
        return (edge >> ROUTE_BITS) & ((1 << self.number_bits) - 1)

    def points(self, edge: int) -> int:
        raised = edge >> (ROUTE_BITS + self.number_bits)
        return raised - MOST_POINTS if self.holds_points else 0

    @property
    def dtype(self) -> np.dtype[np.integer]:
        highest = self.edge(BUCKETS - 1, (1 << self.number_bits) - 1, KEEPS_TURN, MOST_POINTS - 1)
        return np.promote_types(dtype_for(highest), np.uint32)


class Partition(NamedTuple):
    """Some buckets. Their position n has the reverse edges from `firsts[n]` to `firsts[n + 1]`."""

    buckets: range
    degrees: Piece
    firsts: Piece
    edges: Piece


def reverse_moves(scheduler: Scheduler, listing: Listing, layout: EdgeLayout) -> list[Partition]:
    """Return partitions that cover all the buckets, and free the moves of the listing."""
    scheduler.begin("reversing the moves", in_journal="turning the moves round")
    degrees = [batch.degrees for batch in listing.batches]
    targets = [piece for level in listing.levels for piece in level.targets]
    sources = _sources(scheduler, listing.batches, layout)
    sizes = (8 + 3 * layout.dtype.itemsize) * sizes_of(targets, BUCKETS) + 12 * listing.counts
    partitions: list[Partition] = []
    for wave in _in_waves(scheduler.cut(sizes)):
        bodies = [
            partial(
                _sort, some, within(degrees, some), within(targets, some), within(sources, some)
            )
            for some in wave
        ]
        covered = range(wave[0].start, wave[-1].stop)
        made = scheduler.run(bodies, writes=bytes_of(within(sources, covered))).columns
        partitions += map(Partition, wave, made["degrees"], made["firsts"], made[EDGES])
        scheduler.free(
            [piece for piece in (*degrees, *targets, *sources) if piece.last <= covered.stop]
        )
    return partitions


def _in_waves(cuts: list[range]) -> list[list[range]]:
    """Group the tasks of a phase into at most WAVES, each of an even number."""
    if len(cuts) <= 2 * WAVES:
        return [cuts]
    length = 2 * math.ceil(len(cuts) / (2 * WAVES))
    return [cuts[at : at + length] for at in range(0, len(cuts), length)]


def _sources(scheduler: Scheduler, batches: list[MoveBatch], layout: EdgeLayout) -> Column:
    """Return the reverse edge of each move, in the same place as its target."""
    counts, numbered = np.zeros(BUCKETS, np.int64), []
    for batch in batches:
        own = slice(batch.degrees.first, batch.degrees.last)
        numbered.append((batch, counts[own].copy()))
        counts[own] += np.diff(batch.degrees.bounds)
    sizes = layout.dtype.itemsize * np.array([batch.routes.items for batch in batches])
    sources: Column = []
    for wave in _in_waves(scheduler.cut(3 * sizes)):
        bodies = [partial(_send_edges, layout, numbered[some.start : some.stop]) for some in wave]
        covered = slice(wave[0].start, wave[-1].stop)
        sources += scheduler.run(bodies, writes=int(sizes[covered].sum())).columns["sources"]
        scheduler.free(*(batch.moves for batch in batches[covered]))
    return sources


def _send_edges(
    layout: EdgeLayout, numbered: list[tuple[MoveBatch, Ints]], workspace: Workspace
) -> None:
    """Write the reverse edges of some batches, each given with its first number in each bucket."""
    for batch, numbers in numbered:
        degrees, routes = workspace.read(batch.degrees), workspace.read(batch.routes)
        points = workspace.read(batch.points, np.int64) if batch.points else NO_POINTS
        edges = np.empty(len(routes), layout.dtype)
        where = batch.degrees.first, batch.degrees.bounds
        workspace.run(make_edges, layout, degrees, *where, numbers, routes, points, edges)
        edges, bounds = workspace.scatter(edges, routes)
        length = BUCKETS // WAVES if edges.nbytes > LARGE_PIECE else BUCKETS
        for first in range(0, BUCKETS, length):
            own = bounds[first : first + length + 1]
            workspace.write("sources", edges[own[0] : own[-1]].copy(), first, own - own[0])


def make_edges(
    layout: EdgeLayout,
    degrees: Array,
    first_bucket: int,
    bounds: Ints,
    numbers: Ints,
    routes: Array,
    points: Ints,
    edges: Array,
) -> int:
    """Fill `edges` with the reverse edge of each move of one batch."""
    first = 0
    for bucket in range(len(numbers)):
        for index in range(bounds[bucket], bounds[bucket + 1]):
            count = 0 if is_finished(degrees[index]) else moves_in(degrees[index])
            number = numbers[bucket] + index - bounds[bucket]
            for move in range(first, first + count):
                gained = points[move] if layout.holds_points else 0
                edges[move] = layout.edge(first_bucket + bucket, number, routes[move], gained)
            first += count
    return 0


def _sort(
    buckets: range, degrees: Column, targets: Column, sources: Column, workspace: Workspace
) -> None:
    """Write the pieces of one partition."""
    own, positions = workspace.gather(degrees, buckets)
    workspace.write("degrees", own, buckets.start, positions)
    numbers, moves = workspace.gather(targets, buckets, np.uint32)
    unsorted, _ = workspace.gather(sources, buckets)
    firsts = np.zeros(len(own) + 1, np.promote_types(dtype_for(len(numbers)), np.uint32))
    edges = np.empty(len(numbers), unsorted.dtype)
    workspace.run(sort_edges, None, numbers, unsorted, moves, positions, firsts, edges)
    workspace.write("firsts", firsts, 0, undivided(len(firsts)))
    workspace.write(EDGES, edges, 0, undivided(len(edges)))


def sort_edges(
    _: None,
    targets: Array,
    sources: Array,
    moves: Ints,
    positions: Ints,
    firsts: Array,
    edges: Array,
) -> int:
    """Sort each bucket's edges by target, by counting. `moves` and `positions` are the bounds."""
    for bucket in range(len(moves) - 1):
        origin, end = positions[bucket], moves[bucket]
        for move in range(moves[bucket], moves[bucket + 1]):
            firsts[origin + targets[move]] += 1
        for index in range(origin, positions[bucket + 1]):
            end += firsts[index]
            firsts[index] = end
        for move in range(moves[bucket], moves[bucket + 1]):
            index = origin + targets[move]
            place = firsts[index] - 1
            firsts[index] = place
            edges[place] = sources[move]
    firsts[len(firsts) - 1] = len(edges)
    return 0
