"""Evaluate any game by retrograde analysis: work back from its finished positions, in *rounds*.

A position that is settled sends a *message* along each of its reverse edges: the value of that move
for its maker. Each position counts the messages that it still awaits, and is settled by the last.

Where play may go round, some never get the last. There a winning message settles a position at
once, which is right as all the messages of a round are equally remote. Ties come afterwards: any
message of one will do.
"""

from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from cgt.compiler.library.intrinsics import prefetch
from cgt.errors import LimitError
from cgt.model.arrays import Ints
from cgt.model.packed_values import DRAWN, ENDING, WON
from cgt.model.theories import PackedFold
from cgt.solvers.buckets.reversing import EdgeLayout, Partition
from cgt.solvers.buckets.routes import (
    BUCKETS,
    FINISHED,
    UNSETTLED,
    VALUES,
    passes_turn,
    route_bucket,
)
from cgt.solvers.buckets.scheduler import SECONDS_A_BYTE, Scheduler
from cgt.solvers.buckets.workspace import Workspace, dtype_for
from cgt.tables.pieces import Array, Column, Piece, bytes_of, sizes_of, within

BYTES_OF_MESSAGE, SECONDS_OF_MESSAGE = 12, 15e-9
MESSAGE_BITS = 62  # at most
ROOM_FOR_MESSAGE = 32  # bytes of a task's room, for each message that its outbox holds
MOST_REPLAYED, SHARE_REPLAYED = 16, 0.03  # rounds, and messages for each position
AHEAD = 8  # settled positions, by which their reverse edges are prefetched
NEXT, SIZE = range(2)  # the state of `make_messages`
MESSAGES, AWAITED = "offers", "unheard"  # columns, by the names that saved journals have for them


class MessageLayout(NamedTuple):
    """The bits of a message. Its piece shows which bucket it is for. It compiles.

    | the packed value of the move | the number of its maker |
                                          `number_bits`
    """

    number_bits: int

    def message(self, packed: int, number: int) -> int:
        return (packed << self.number_bits) | number

    def value(self, message: int) -> int:
        return message >> self.number_bits

    def number(self, message: int) -> int:
        return message & ((1 << self.number_bits) - 1)


class Cutoff(IntEnum):
    """Which message settles a position before its last has come."""

    NONE = 0
    WIN = 1
    ANY = 2


class Propagation(NamedTuple):
    """What is fixed when the kernels are compiled."""

    fold: PackedFold
    edges: EdgeLayout
    messages: MessageLayout
    cutoff: Cutoff


class Counters(NamedTuple):
    """For each position of a partition: the messages that it awaits, and the best value so far."""

    awaited: Piece
    values: Piece


class Round(NamedTuple):
    """The settings that all the tasks of one round share."""

    propagation: Propagation
    highest: int  # packed value that has been sent
    is_first: bool
    is_kept: bool  # whether its counters are written


class Countdown:
    """Runs the rounds over some partitions.

    On disk, a round that changes little writes no counters, and the next replays its messages.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        partitions: list[Partition],
        fold: PackedFold,
        edges: EdgeLayout,
    ) -> None:
        self._scheduler, self._partitions = scheduler, partitions
        self._fold, self._edges = fold, edges
        self._counters: list[Counters | None] = [None] * len(partitions)
        self._starts = [partition.buckets.start for partition in partitions]
        self._sizes = np.array([partition.degrees.items for partition in partitions])
        self._highest = self._rounds = 0

    def values(self, may_cycle: bool) -> Column:
        """Return the packed values of all the positions, in the order of their keys.

        Unless play `may_cycle`, a position from which it can is left UNSETTLED.
        """
        scheduler, messages = self._scheduler, MessageLayout(self._edges.number_bits)
        for cutoff in (Cutoff.WIN, Cutoff.ANY) if may_cycle else (Cutoff.NONE,):
            self._propagate(Propagation(self._fold, self._edges, messages, cutoff))
        counters = list(filter(None, self._counters))
        values = [each.values for each in counters]
        if not may_cycle:
            cuts = scheduler.cut(np.array([4 * bytes_of(each) for each in counters]))
            bodies = [partial(_mark_unsettled, counters[some.start : some.stop]) for some in cuts]
            marked = scheduler.run(bodies).columns[VALUES]
            scheduler.free(values)
            values = marked
        scheduler.free([each.awaited for each in counters])
        return values

    def _propagate(self, propagation: Propagation) -> None:
        """Run rounds until one sends no message."""
        backlog: list[Column] = []  # the messages of each round since the counters were written
        sent = self._round(Round(propagation, self._highest, is_first=True, is_kept=True), [])
        while sent or backlog:
            backlog.append(sent)
            count = sum(piece.items for column in backlog for piece in column)
            is_little = len(backlog) < MOST_REPLAYED and count < SHARE_REPLAYED * self._sizes.sum()
            is_kept = not (sent and is_little and self._scheduler.is_on_disk)
            sent = self._round(Round(propagation, self._highest, False, is_kept), backlog)
            if is_kept:
                self._scheduler.free(*backlog)
                backlog = []
            if sent:
                self._scheduler.go_deeper()

    def _round(self, round_: Round, backlog: list[Column]) -> Column:
        """Deliver the messages of a backlog. Return those that are sent in turn."""
        scheduler = self._scheduler
        self._rounds += 1
        scheduler.begin(f"working back, round {self._rounds}")
        work = self._work(round_, backlog)
        busy = np.flatnonzero(work).tolist()
        seconds = SECONDS_OF_MESSAGE * int(work.sum())
        if scheduler.is_on_disk:
            seconds += SECONDS_A_BYTE * int(self._sizes[busy].sum())
        bodies = []
        for some in scheduler.cut(BYTES_OF_MESSAGE * work[busy], seconds):
            indices = busy[some.start : some.stop]
            own = [(self._partitions[index], self._counters[index]) for index in indices]
            first, last = self._partitions[indices[0]], self._partitions[indices[-1]]
            buckets = range(first.buckets.start, last.buckets.stop)
            inbox = [within(column, buckets) for column in backlog]
            bodies.append(partial(_count_down, round_, own, buckets, inbox))
        made = scheduler.run(bodies)
        if round_.is_kept:
            written = map(Counters, made.columns[AWAITED], made.columns[VALUES])
            for index, counters in zip(busy, written, strict=True):
                scheduler.free(list(self._counters[index] or ()))
                self._counters[index] = counters
        self._highest = max([self._highest, *made.figures["highest"]])
        if self._highest.bit_length() + self._edges.number_bits > MESSAGE_BITS:
            raise LimitError(
                f"The scores of {scheduler.job.rules.name} are too large for a solve of this size."
            )
        return made.columns[MESSAGES]

    def _work(self, round_: Round, backlog: list[Column]) -> Array:
        """Estimate how many messages each partition handles in a round. It is 0 only for none."""
        if round_.is_first:
            edges = [partition.edges.items for partition in self._partitions]
            first: Array = self._sizes + np.array(edges) // 2
            return first
        columns = backlog if round_.is_kept else backlog[-1:]
        sizes = sizes_of([piece for column in columns for piece in column], BUCKETS)
        work: Array = np.add.reduceat(sizes, self._starts)
        return work


def _count_down(
    round_: Round,
    own: list[tuple[Partition, Counters | None]],
    buckets: range,
    backlog: list[Column],
    workspace: Workspace,
) -> None:
    """Do one round for some partitions. Only what the newest messages settle sends any."""
    propagation = round_.propagation
    outbox = Outbox(workspace, propagation)
    inbox = [workspace.gather(column, buckets) for column in backlog]
    for partition, counters in own:
        awaited, values = _opened(workspace, partition, counters)
        wide_enough = np.promote_types(values.dtype, dtype_for(round_.highest))
        values = values.astype(wide_enough, copy=False)
        positions, first = partition.degrees.bounds, partition.buckets.start
        if round_.is_first:
            settled = _first_senders(propagation.cutoff, awaited, values)
        for messages, bounds in inbox:
            bounds = bounds[first - buckets.start :][: len(positions)]
            settled = np.empty(bounds[-1] - bounds[0], np.int64)
            arrays = messages, bounds, positions, awaited, values, settled
            settled = settled[: workspace.run(receive_messages, propagation, *arrays)]
        outbox.add(partition, values, settled)
        if round_.is_kept:
            workspace.write(AWAITED, awaited, first, positions)
            workspace.write(VALUES, values, first, positions)
    outbox.send()


def _opened(
    workspace: Workspace, partition: Partition, counters: Counters | None
) -> tuple[Array, Array]:
    """Return a partition's counters as arrays to be changed. The first come from its degrees."""
    if counters:
        pieces = workspace.context.pieces
        return pieces.edit(counters.awaited), pieces.edit(counters.values)
    degrees = workspace.read(partition.degrees)
    moves_or_value, is_finished = degrees >> 1, (degrees & FINISHED).astype(bool)
    awaited = np.where(is_finished, 0, moves_or_value)
    return awaited, np.where(is_finished, moves_or_value, UNSETTLED)


def _mark_unsettled(counters: list[Counters], workspace: Workspace) -> None:
    """Write the values again, with UNSETTLED for each position that still awaits a message."""
    for awaited, values in counters:
        marked = np.where(workspace.read(awaited) == 0, workspace.read(values), UNSETTLED)
        workspace.write(VALUES, marked, values.first, values.bounds)


def _first_senders(cutoff: Cutoff, awaited: Array, values: Array) -> Ints:
    """Return the indices of the positions that send the first messages."""
    if cutoff is Cutoff.ANY:
        return np.flatnonzero(values == DRAWN)
    if cutoff is Cutoff.WIN:
        return np.flatnonzero((awaited == 0) & (values != DRAWN))
    return np.flatnonzero(awaited == 0)


class Outbox:
    """Holds a task's messages, and writes them by bucket whenever it is full."""

    def __init__(self, workspace: Workspace, propagation: Propagation) -> None:
        self._workspace, self._propagation = workspace, propagation
        self._state = np.zeros(2, np.int64)
        self._allocate(workspace.room // ROOM_FOR_MESSAGE)

    def _allocate(self, size: int) -> None:
        self._messages, self._routes = np.empty(size, np.int64), np.empty(size, np.uint8)

    def add(self, partition: Partition, values: Array, settled: Ints) -> None:
        """Add a message for each reverse edge of the positions that have just been settled."""
        if not len(settled):
            return
        workspace, state, pieces = self._workspace, self._state, self._workspace.context.pieces
        given = settled, values, pieces.probe(partition.firsts), pieces.probe(partition.edges)
        state[NEXT] = 0
        while needed := workspace.run_fold(
            make_messages, self._propagation, *given, self._messages, self._routes, state
        ):
            self.send()
            if needed > len(self._messages):
                self._allocate(needed)

    def send(self) -> None:
        if size := self._state[SIZE]:
            messages, routes = self._messages[:size], self._routes[:size]
            highest = int(messages.max())
            dtype = np.promote_types(dtype_for(highest), np.uint32)
            grouped, bounds = self._workspace.scatter(messages, routes, dtype=dtype)
            self._workspace.write(MESSAGES, grouped, 0, bounds)
            self._workspace.report("highest", self._propagation.messages.value(highest))
            self._state[SIZE] = 0


def receive_messages(
    propagation: Propagation,
    messages: Array,
    bounds: Ints,
    positions: Ints,
    awaited: Array,
    values: Array,
    settled: Ints,
) -> int:
    """List in `settled` the positions that some messages settle, and return how many they are.

    `bounds` divides the messages by bucket, and `positions` divides the counters.
    """
    layout, cutoff, count = propagation.messages, propagation.cutoff, 0
    for bucket in range(len(bounds) - 1):
        origin = positions[bucket]
        for at in range(bounds[bucket], bounds[bucket + 1]):
            index, value = origin + layout.number(messages[at]), layout.value(messages[at])
            if left := awaited[index]:
                if cutoff == Cutoff.NONE:
                    best = values[index]
                    is_first = best == UNSETTLED
                    values[index] = value if is_first else propagation.fold.better(best, value)
                elif cutoff == Cutoff.ANY or value & ENDING == WON or left == 1:
                    values[index] = value
                    left = 1
                awaited[index] = left - 1
                settled[count] = index
                count += left == 1  # with no branch, which could not be predicted
    return count


def make_messages(
    propagation: Propagation,
    settled: Ints,
    values: Array,
    firsts: Array,
    edges: Array,
    messages: Ints,
    routes: Array,
    state: Ints,
) -> int:
    """Go on filling an outbox. Return 0; or, once it is full, the next position's messages."""
    fold, layout, size = propagation.fold, propagation.edges, state[SIZE]
    for place in range(state[NEXT], len(settled)):
        if place + 2 * AHEAD < len(settled):
            prefetch(firsts, settled[place + 2 * AHEAD])
            prefetch(edges, firsts[settled[place + AHEAD]])
        index = settled[place]
        first, stop, packed = firsts[index], firsts[index + 1], values[index]
        if size + stop - first > len(messages):
            state[NEXT], state[SIZE] = place, size
            return int(stop - first)
        for at in range(first, stop):
            edge = edges[at]
            value = fold.after_move(packed, layout.points(edge), passes_turn(edge))
            messages[size] = propagation.messages.message(value, layout.number(edge))
            routes[size] = route_bucket(edge)
            size += 1
    state[SIZE] = size
    return 0
