"""Ask the rules for the moves of some positions, and deal their options out to the buckets.

A *batch* is as many positions as fill a buffer with their moves. It writes a piece of each of:

    options   their records, by bucket
    degrees   for each position
    routes    for each move, in the order of the positions
    points    likewise, in a scoring game
"""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from cgt.compiler.library.intrinsics import call_entry
from cgt.compiler.rules import CompiledRules
from cgt.compiler.source import KeyOverflow
from cgt.model.flags import FLAG_BITS, FLAGS, NUMBER, PASSES, bits_of, reply, top_of
from cgt.model.keys import Ints
from cgt.model.theories import PackedFold
from cgt.solvers.buckets.bench import Seat
from cgt.solvers.buckets.routes import FINISHED, KEEPS_TURN, bucket_of, hash_of
from cgt.solvers.buckets.step import Step, narrowed, whole
from cgt.solvers.packed_solution import fold_of
from cgt.tables.pieces import Array, Column, Piece

SHARE_OF_BUFFER = 4  # a step has room for so many times its buffer
SEEDS = 1 << 12  # that are packed at a time


class Stray(Exception):
    """The options of the position with this record, as one number, do not fit the keys."""


class Form(NamedTuple):
    """What is fixed of a successor buffer when a kernel is compiled."""

    words: int
    holds_points: bool


def form_of(step: Step) -> Form:
    return Form(step.bench.packing.words, fold_of(step.bench.job).reads_points)


def sow(keys: Iterable[Any], step: Step) -> None:
    """Send the first positions to their buckets, as if they were options."""
    rules, keys = step.bench.rules, iter(keys)
    while True:
        runs: list[Ints] = []
        while SHARE_OF_BUFFER * sum(run.nbytes for run in runs) < step.room and (
            some := list(islice(keys, SEEDS))
        ):
            runs.append(rules.records(some).ravel())
            step.advance(0)
        if not runs:
            return
        _send(step, Form(rules.packing.words, holds_points=False), np.concatenate(runs))


def expand(frontier: Column, step: Step) -> None:
    limits = step.bench.job.limits
    started = limits.now()
    with step.bench.seat() as seat:
        for piece in frontier:
            Expansion(step, seat, piece).finish()
    step.report("seconds", limits.now() - started)


class Expansion:
    """Of the positions of one piece."""

    def __init__(self, step: Step, seat: Seat, piece: Piece) -> None:
        self._step, self._seat, self._piece, self._form = step, seat, piece, form_of(step)
        self._records = step.read(piece)
        self._successors = np.empty(step.room // 8 // SHARE_OF_BUFFER, np.int64)
        self._replies = np.empty(min(piece.items, len(self._successors) // 2 + 1), np.int64)
        self._first = self._count = 0  # the positions of this batch

    @property
    def _top(self) -> int:
        return top_of(int(self._replies[self._count - 1])) if self._count else 0

    def finish(self) -> None:
        step, pace = self._step, self._seat.pace
        while self._first < self._piece.items:
            most, has_room = min(len(self._replies), self._piece.items - self._first), True
            while has_room and self._count < most:
                before = self._count
                pace.restart()
                has_room = self._ask(min(most, before + pace.stride))
                pace.advance(0)
                step.advance(self._count - before)
            self._write()
            self._first, self._count = self._first + self._count, 0

    def _ask(self, stop: int) -> bool:
        """Add positions to the batch, up to a count. False if the buffer is full."""
        bench, words = self._step.bench, self._form.words
        rules, records = bench.rules, self._records[self._first * words :]
        try:
            if not isinstance(rules, CompiledRules):
                with bench.lock:
                    while self._count < stop:
                        numbers, bits = rules.in_python(
                            record := records[self._count * words :][:words]
                        )
                        if not self._add(rules.packing.rows_of(numbers).ravel(), bits):
                            return False
                return True
            before, context = self._count, self._seat.context
            arguments = records, self._successors, self._replies, before, stop, self._top
            self._count = self._step.run(ask, words, *arguments, rules.address, context.address)
            record = records[min(self._count, stop - 1) * words :][:words]
            with bench.lock:
                bench.expanded += self._count - before
                if self._count == stop:
                    rules.watch(record, bench.expanded, context)
                    return True
                if (status := int(self._replies[self._count])) < 0:
                    bench.expanded += 1
                    return self._add(*rules.stand_in(record, status, bench.expanded))
            return self._make_room(top_of(status))
        except KeyOverflow:
            raise Stray(*bench.packing.numbers_of(record)) from None

    def _add(self, records: Ints, bits: int) -> bool:
        start = self._top
        if not self._make_room(top := start + len(records)):
            return False
        self._successors[start:top], self._replies[self._count] = records, reply(top, bits)
        self._count += 1
        return True

    def _make_room(self, top: int) -> bool:
        """The buffer grows only for a position that fills it alone."""
        if top > len(self._successors) and not self._count:
            self._successors = np.empty(top, np.int64)
        return top <= len(self._successors)

    def _write(self) -> None:
        step, piece, successors = self._step, self._piece, self._successors[: self._top]
        degrees = self._replies[: self._count]
        step.run_fold(count_moves, (self._form.words, fold_of(step.bench.job)), successors, degrees)
        bounds = np.clip(piece.bounds - piece.bounds[0] - self._first, 0, self._count)
        step.write("degrees", narrowed(degrees), piece.first, bounds)
        routes, points = _send(step, self._form, successors)
        step.write("routes", routes, 0, whole(len(routes)))
        if self._form.holds_points:
            step.write_narrowly("points", points, 0, whole(len(points)))


def _send(step: Step, form: Form, successors: Ints) -> tuple[Array, Ints]:
    """Write out the options in a buffer, which is spoilt. Return their routes and points."""
    most = len(successors) // form.words
    routes = np.empty(most, np.uint16 if step.bench.job.rules.has_turns else np.uint8)
    points = np.empty(most if form.holds_points else 0, np.int64)
    count = step.run(route, form, successors, routes, points)
    routes = routes if count == most else routes[:count].copy()
    options, bounds = step.deal(successors[: count * form.words], routes, form.words)
    step.write("options", options, 0, bounds, form.words)
    return routes, points[:count]


def ask(
    words: int,
    records: Ints,
    successors: Ints,
    replies: Ints,
    first: int,
    stop: int,
    top: int,
    rules: int,
    context: int,
) -> int:
    """Expand some positions. Return the first that traps or does not fit, or else `stop`."""
    for index in range(first, stop):
        replies[index] = answer = call_entry(
            rules, context, records, index * words, successors, top
        )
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
        replies[index] = 2 * moves if moves else 2 * fold.finished(score) + FINISHED
        start = top
    return 0


def route(form: Form, successors: Ints, routes: Array, points: Ints) -> int:
    """Close up the options, with no flags, and say how many they are."""
    words, count = form.words, 0
    for at in range(0, len(successors), words):
        if form.holds_points and successors[at] & NUMBER:
            continue
        keeps_turn = 0 if successors[at] & PASSES else KEEPS_TURN
        routes[count] = keeps_turn | bucket_of(hash_of(words, successors, at))
        if form.holds_points:
            points[count] = successors[at + words] >> FLAG_BITS
        successors[count * words] = successors[at] & ~FLAGS
        for word in range(1, words):
            successors[count * words + word] = successors[at + word]
        count += 1
    return count
