"""Ask the rules for the moves of some positions, and send their options to their buckets.

A *batch* is as many positions as fill a successor buffer. It writes a piece of each of:

    options   their records, by bucket
    degrees   for each position
    routes    for each move, in the order of the positions
    points    likewise, in a scoring game
"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from cgt.compiler.library.intrinsics import call_entry
from cgt.compiler.rules import CompiledRules
from cgt.compiler.source import KeyOverflow
from cgt.model.arrays import Ints
from cgt.model.flags import FLAG_BITS, FLAGS, NUMBER, PASSES, bits_of, reply, top_of
from cgt.model.theories import PackedFold
from cgt.protocol import P
from cgt.solvers.buckets.context import ThreadState
from cgt.solvers.buckets.routes import (
    KEEPS_TURN,
    bucket_of,
    degree_of_finished,
    degree_of_moves,
    hash_of,
)
from cgt.solvers.buckets.workspace import Workspace, narrowed, undivided
from cgt.solvers.packed_solution import fold_of
from cgt.tables.pieces import Array, Column, Piece

BUFFERS_IN_ROOM = 4  # a task's room is so many times its buffer
STARTS_AT_ONCE = 1 << 12  # that are packed


class OverflowAt(Exception):
    """A key overflow among the options of one position, given by its record as a number.

    Unlike KeyOverflow, it holds no positions, so any worker can send it back.
    """


class BufferFormat(NamedTuple):
    """What is fixed of a successor buffer when a kernel is compiled."""

    words: int
    holds_points: bool


def send_starts(keys: Iterable[P], workspace: Workspace) -> None:
    """Send the first positions to their buckets, as if they were options."""
    rules, keys = workspace.context.rules, iter(keys)
    buffer_format = BufferFormat(rules.packing.words, holds_points=False)
    while True:
        runs: list[Ints] = []
        while BUFFERS_IN_ROOM * sum(run.nbytes for run in runs) < workspace.room and (
            some := list(islice(keys, STARTS_AT_ONCE))
        ):
            runs.append(rules.records(some).ravel())
            workspace.advance(0)
        if not runs:
            return
        _send(workspace, buffer_format, np.concatenate(runs))


def expand(frontier: Column, workspace: Workspace) -> None:
    """Expand some positions, and report the time, by which the next level is cut into tasks."""
    limits = workspace.context.job.limits
    started = limits.now()
    with workspace.context.thread_state() as thread:
        for piece in frontier:
            Expansion(workspace, thread, piece).finish()
    workspace.report("seconds", limits.now() - started)


class Expansion:
    """Expands the positions of one piece, a batch at a time."""

    def __init__(self, workspace: Workspace, thread: ThreadState, piece: Piece) -> None:
        self._workspace, self._context = workspace, workspace.context
        self._thread, self._piece = thread, piece
        self._fold, self._words = fold_of(self._context.job), self._context.packing.words
        self._records = workspace.read(piece).view(np.int64)
        self._successors = np.empty(workspace.room // 8 // BUFFERS_IN_ROOM, np.int64)
        self._replies = np.empty(min(piece.items, len(self._successors) // 2 + 1), np.int64)
        self._first = self._count = 0  # the positions of this batch

    @property
    def _top(self) -> int:
        """The end of what the successor buffer holds."""
        return top_of(int(self._replies[self._count - 1])) if self._count else 0

    def _record(self, index: int) -> Ints:
        """Return the record of a position of this batch."""
        return self._records[(self._first + index) * self._words :][: self._words]

    def finish(self) -> None:
        while self._first < self._piece.items:
            self._fill_batch()
            self._write_batch()
            self._first += self._count
            self._count = 0

    def _fill_batch(self) -> None:
        rules, pace = self._context.rules, self._thread.pace
        most = min(len(self._replies), self._piece.items - self._first)
        has_room = True
        while has_room and self._count < most:
            before = self._count
            stop = min(most, before + pace.stride)
            pace.restart()
            if isinstance(rules, CompiledRules):
                has_room = self._expand_compiled(rules, stop)
            else:
                has_room = self._expand_in_python(stop)
            pace.advance(0)
            self._workspace.advance(self._count - before)

    def _expand_in_python(self, stop: int) -> bool:
        """Add positions to the batch, until it has `stop`. Return False if the buffer is full."""
        rules = self._context.rules
        with self._context.lock:
            while self._count < stop:
                record = self._record(self._count)
                try:
                    numbers, bits = rules.in_python(record)
                except KeyOverflow:
                    raise OverflowAt(*rules.packing.numbers_of(record)) from None
                if not self._add(rules.packing.rows_of(numbers).ravel(), bits):
                    return False
        return True

    def _expand_compiled(self, rules: CompiledRules[P], stop: int) -> bool:
        """Do as `_expand_in_python`, but stop after a position that traps."""
        context, arena, before = self._context, self._thread.arena, self._count
        records = self._records[self._first * self._words :]
        arguments = records, self._successors, self._replies, before, stop, self._top
        self._count = self._workspace.run(
            call_rules, self._words, *arguments, rules.address, arena.address
        )
        record = self._record(min(self._count, stop - 1))
        try:
            with context.lock:
                context.expanded += self._count - before
                if self._count == stop:
                    rules.watch(record, context.expanded, arena)
                    return True
                if (status := int(self._replies[self._count])) < 0:
                    context.expanded += 1
                    return self._add(*rules.after_trap(record, status, context.expanded))
        except KeyOverflow:
            raise OverflowAt(*rules.packing.numbers_of(record)) from None
        return self._make_room(top_of(status))

    def _add(self, records: Ints, bits: int) -> bool:
        """Add one position's successors to the batch. Return False if they do not fit."""
        start = self._top
        top = start + len(records)
        if not self._make_room(top):
            return False
        self._successors[start:top] = records
        self._replies[self._count] = reply(top, bits)
        self._count += 1
        return True

    def _make_room(self, top: int) -> bool:
        """Say whether the buffer reaches `top`. It grows only for a batch of one position."""
        if top > len(self._successors) and not self._count:
            self._successors = np.empty(top, np.int64)
        return top <= len(self._successors)

    def _write_batch(self) -> None:
        workspace, piece = self._workspace, self._piece
        successors, degrees = self._successors[: self._top], self._replies[: self._count]
        workspace.run_fold(count_moves, (self._words, self._fold), successors, degrees)
        bounds = np.clip(piece.bounds - piece.bounds[0] - self._first, 0, self._count)
        workspace.write("degrees", narrowed(degrees), piece.first, bounds)
        buffer_format = BufferFormat(self._words, self._fold.reads_points)
        routes, points = _send(workspace, buffer_format, successors)
        workspace.write("routes", routes, 0, undivided(len(routes)))
        if buffer_format.holds_points:
            workspace.write_narrowly("points", points, 0, undivided(len(points)))


def _send(
    workspace: Workspace, buffer_format: BufferFormat, successors: Ints
) -> tuple[Array, Ints]:
    """Write out the options in a buffer, which is spoilt. Return their routes and points."""
    words, holds_points = buffer_format
    most = len(successors) // words
    has_turns = workspace.context.job.rules.has_turns
    routes: Array = np.empty(most, np.uint16) if has_turns else np.empty(most, np.uint8)
    points = np.empty(most if holds_points else 0, np.int64)
    count = workspace.run(find_routes, buffer_format, successors, routes, points)
    routes = routes if count == most else routes[:count].copy()
    options, bounds = workspace.scatter(successors[: count * words], routes, words)
    workspace.write("options", options, 0, bounds, words)
    return routes, points[:count]


def call_rules(
    words: int,
    records: Ints,
    successors: Ints,
    replies: Ints,
    first: int,
    stop: int,
    top: int,
    rules: int,
    arena: int,
) -> int:
    """Expand some positions. Return the first that traps or does not fit, or else `stop`."""
    for index in range(first, stop):
        answer = call_entry(rules, arena, records, index * words, successors, top)
        replies[index] = answer
        top = top_of(answer)
        if answer < 0 or top > len(successors):
            return index
    return stop


def count_moves(fixed: tuple[int, PackedFold], successors: Ints, replies: Ints) -> int:
    """Turn the replies into degrees. The words of a record and the fold are fixed."""
    words, fold = fixed
    start = 0
    for index in range(len(replies)):
        top = top_of(replies[index])
        if fold.reads_points:  # a record and its points for each move; or else the score
            moves = (top - start) // (2 * words)
            score = successors[start] >> FLAG_BITS
        else:
            moves, score = (top - start) // words, bits_of(replies[index]) - 1
        if moves:
            replies[index] = degree_of_moves(moves)
        else:
            replies[index] = degree_of_finished(fold.finished(score))
        start = top
    return 0


def find_routes(buffer_format: BufferFormat, successors: Ints, routes: Array, points: Ints) -> int:
    """Fill `routes` and `points`, and close up the options, less flags. Return their count."""
    words, count = buffer_format.words, 0
    for at in range(0, len(successors), words):
        if buffer_format.holds_points and successors[at] & NUMBER:
            continue
        keeps_turn = 0 if successors[at] & PASSES else KEEPS_TURN
        routes[count] = keeps_turn | bucket_of(hash_of(words, successors, at))
        if buffer_format.holds_points:
            points[count] = successors[at + words] >> FLAG_BITS
        successors[count * words] = successors[at] & ~FLAGS
        for word in range(1, words):
            successors[count * words + word] = successors[at + word]
        count += 1
    return count
