"""Turn the moves round: for each position, list the *links* of the moves that lead to it.

link = | points, raised by MOST_POINTS | the number moved from | keeps the turn | its bucket |
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cgt.compiler.successors import MOST_POINTS
from cgt.model.keys import Ints
from cgt.solvers.buckets.foreman import Foreman
from cgt.solvers.buckets.listing import Batch, Listing
from cgt.solvers.buckets.routes import BUCKETS, FINISHED, KEEPS_TURN, NO_POINTS, ROUTE_BITS
from cgt.solvers.buckets.step import Step, kind_for, whole
from cgt.tables.pieces import Array, Column, Piece, bytes_of, sizes_of, within

TURNS = 8  # in which a phase is done, so that what it has read can be freed as it goes
LARGE_PIECE = 1 << 20  # bytes; one of more is split, so that it can be freed in turns too


class Links(NamedTuple):
    """How they are packed. It compiles."""

    number_bits: int
    holds_points: bool

    def link(self, bucket: int, number: int, route: int, points: int) -> int:
        raised = (points + MOST_POINTS) << self.number_bits if self.holds_points else 0
        return (raised | number) << ROUTE_BITS | route & KEEPS_TURN | bucket

    def number(self, link: int) -> int:
        return link >> ROUTE_BITS & (1 << self.number_bits) - 1

    def points(self, link: int) -> int:
        raised = link >> ROUTE_BITS + self.number_bits
        return raised - MOST_POINTS if self.holds_points else 0

    @property
    def kind(self) -> Any:
        highest = self.link(BUCKETS - 1, (1 << self.number_bits) - 1, KEEPS_TURN, MOST_POINTS - 1)
        return np.promote_types(kind_for(highest), np.uint32)


class District(NamedTuple):
    """Some buckets. Its position n has the links from `firsts[n]` up to `firsts[n + 1]`."""

    buckets: range
    degrees: Piece
    firsts: Piece
    links: Piece


def turn_round(foreman: Foreman, listing: Listing, linking: Links) -> list[District]:
    foreman.stage = "turning the moves round"
    degrees = [batch.degrees for batch in listing.batches]
    targets = [piece for level in listing.levels for piece in level.targets]
    sources, link_bytes = _sources(foreman, listing.batches, linking), linking.kind.itemsize
    sizes = (8 + 3 * link_bytes) * sizes_of(targets, BUCKETS) + 12 * listing.counts
    districts: list[District] = []
    for turn in _in_turns(foreman.cut(sizes)):
        steps = [
            partial(
                _turn, some, within(degrees, some), within(targets, some), within(sources, some)
            )
            for some in turn
        ]
        covered = range(turn[0].start, turn[-1].stop)
        made = foreman.run(steps, makes=bytes_of(within(sources, covered))).columns
        districts += map(District, turn, made["degrees"], made["firsts"], made["links"])
        foreman.free(
            [piece for piece in (*degrees, *targets, *sources) if piece.last <= covered.stop]
        )
    return districts


def _in_turns(cuts: list[range]) -> list[list[range]]:
    length = 2 * -(-len(cuts) // (2 * TURNS)) if len(cuts) > 2 * TURNS else len(cuts)
    return [cuts[at : at + length] for at in range(0, len(cuts), length)]


def _sources(foreman: Foreman, batches: list[Batch], linking: Links) -> Column:
    """The link of each move, in the same place as its target."""
    counts, numbered = np.zeros(BUCKETS, np.int64), []
    for batch in batches:
        own = slice(batch.degrees.first, batch.degrees.last)
        numbered.append((batch, counts[own].copy()))
        counts[own] += np.diff(batch.degrees.bounds)
    sizes = linking.kind.itemsize * np.array([batch.routes.items for batch in batches])
    sources: Column = []
    for turn in _in_turns(foreman.cut(3 * sizes)):
        steps = [partial(_name_sources, linking, numbered[some.start : some.stop]) for some in turn]
        covered = slice(turn[0].start, turn[-1].stop)
        sources += foreman.run(steps, makes=int(sizes[covered].sum())).columns["sources"]
        foreman.free(*(batch.moves for batch in batches[covered]))
    return sources


def _name_sources(linking: Links, numbered: list[tuple[Batch, Ints]], step: Step) -> None:
    """With each batch go the numbers of its first positions in their buckets."""
    for batch, numbers in numbered:
        degrees, routes = step.read(batch.degrees), step.read(batch.routes)
        points = step.read(batch.points, np.int64) if batch.points else NO_POINTS
        links = np.empty(len(routes), linking.kind)
        where = batch.degrees.first, batch.degrees.bounds
        step.run(name_sources, linking, degrees, *where, numbers, routes, points, links)
        links, bounds = step.deal(links, routes)
        length = BUCKETS // TURNS if links.nbytes > LARGE_PIECE else BUCKETS
        for first in range(0, BUCKETS, length):
            own = bounds[first : first + length + 1]
            step.write("sources", links[own[0] : own[-1]].copy(), first, own - own[0])


def name_sources(
    linking: Links,
    degrees: Array,
    first_bucket: int,
    bounds: Ints,
    numbers: Ints,
    routes: Array,
    points: Ints,
    links: Array,
) -> int:
    first = 0
    for bucket in range(len(numbers)):
        for index in range(bounds[bucket], bounds[bucket + 1]):
            count = 0 if degrees[index] & FINISHED else degrees[index] >> 1
            number = numbers[bucket] + index - bounds[bucket]
            for move in range(first, first + count):
                gained = points[move] if linking.holds_points else 0
                links[move] = linking.link(first_bucket + bucket, number, routes[move], gained)
            first += count
    return 0


def _turn(buckets: range, degrees: Column, targets: Column, sources: Column, step: Step) -> None:
    own, positions = step.gather(degrees, buckets)
    step.write("degrees", own, buckets.start, positions)
    numbers, moves = step.gather(targets, buckets, np.uint32)
    unsorted, _ = step.gather(sources, buckets)
    firsts = np.zeros(len(own) + 1, np.promote_types(kind_for(len(numbers)), np.uint32))
    links = np.empty(len(numbers), unsorted.dtype)
    step.run(sort_links, None, numbers, unsorted, moves, positions, firsts, links)
    step.write("firsts", firsts, 0, whole(len(firsts)))
    step.write("links", links, 0, whole(len(links)))


def sort_links(
    _: None,
    targets: Array,
    sources: Array,
    moves: Ints,
    positions: Ints,
    firsts: Array,
    links: Array,
) -> int:
    """A counting sort of each bucket. `moves` and `positions` are the buckets' bounds."""
    for bucket in range(len(moves) - 1):
        origin, end = positions[bucket], moves[bucket]
        for move in range(moves[bucket], moves[bucket + 1]):
            firsts[origin + targets[move]] += 1
        for index in range(origin, positions[bucket + 1]):
            firsts[index] = end = end + firsts[index]
        for move in range(moves[bucket], moves[bucket + 1]):
            index = origin + targets[move]
            firsts[index] = place = firsts[index] - 1
            links[place] = sources[move]
    firsts[len(firsts) - 1] = len(links)
    return 0
