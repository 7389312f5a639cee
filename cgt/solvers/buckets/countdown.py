"""Evaluate any game by working back from its finished positions, in *rounds*.

A position that is settled sends an *offer* along each of its links: the value of that move for its
maker. Each position counts the offers that it has yet to hear, and is settled by the last.

Where play may go round, some never hear the last. There a winning offer settles a position at
once, which is right as all the offers of a round are equally remote. Ties come afterwards: any
offer of one will do.
"""

from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from cgt.compiler.library.intrinsics import prefetch
from cgt.errors import LimitError
from cgt.model.keys import Ints
from cgt.model.packed_values import DRAWN, ENDING, WON
from cgt.model.theories import PackedFold
from cgt.solvers.buckets.foreman import SECONDS_A_BYTE, Foreman
from cgt.solvers.buckets.routes import BUCKETS, FINISHED, KEEPS_TURN, UNSETTLED, VALUES
from cgt.solvers.buckets.step import Step, kind_for
from cgt.solvers.buckets.turning import District, Links
from cgt.tables.pieces import Array, Column, Piece, bytes_of, sizes_of, within

BYTES_OF_OFFER, SECONDS_OF_OFFER = 12, 15e-9
SHARE_OF_BUFFER = 32  # bytes of a step's room, for each offer that it holds before it sends them
MOST_REPLAYED, SHARE_REPLAYED = 16, 0.03  # rounds, and offers for each position
AHEAD = 8  # settled positions, by which their links are asked for before they are needed
NEXT, SIZE = range(2)  # the state of `make_offers`


class Enough(IntEnum):
    """The offer that settles a position, beside the last."""

    NONE = 0
    WIN = 1
    ANY = 2


class Rule(NamedTuple):
    """What is fixed when the kernels are compiled."""

    fold: PackedFold
    links: Links
    enough: Enough


class State(NamedTuple):
    """Of a district: how many offers each position has yet to hear, and the best so far."""

    unheard: Piece
    values: Piece


class Round(NamedTuple):
    rule: Rule
    highest: int  # packed value that has been offered
    is_first: bool
    is_kept: bool  # whether its states are written


class Countdown:
    """On disk, a round that changes little writes no states: the next hears its offers again."""

    def __init__(
        self, foreman: Foreman, districts: list[District], fold: PackedFold, links: Links
    ) -> None:
        self._foreman, self._districts = foreman, districts
        self._fold, self._links = fold, links
        self._states: list[State | None] = [None] * len(districts)
        self._starts = [district.buckets.start for district in districts]
        self._counts = np.array([district.degrees.items for district in districts])
        self._highest = self._rounds = 0

    def values(self, may_cycle: bool) -> Column:
        """Unless play `may_cycle`, a position from which it can is left UNSETTLED."""
        for enough in (Enough.WIN, Enough.ANY) if may_cycle else (Enough.NONE,):
            self._spread(Rule(self._fold, self._links, enough))
        states = list(filter(None, self._states))
        foreman, values = self._foreman, [state.values for state in states]
        if not may_cycle:
            cuts = foreman.cut(np.array([4 * bytes_of(state) for state in states]))
            steps = [partial(_close, states[some.start : some.stop]) for some in cuts]
            closed = foreman.run(steps).columns[VALUES]
            foreman.free(values)
            values = closed
        foreman.free([state.unheard for state in states])
        return values

    def _spread(self, rule: Rule) -> None:
        unkept: list[Column] = []  # the offers of each round since the states were written
        offers = self._round(Round(rule, self._highest, is_first=True, is_kept=True), [])
        while offers or unkept:
            unkept.append(offers)
            count = sum(piece.items for column in unkept for piece in column)
            is_little = len(unkept) < MOST_REPLAYED and count < SHARE_REPLAYED * self._counts.sum()
            is_kept = not (offers and is_little and self._foreman.is_on_disk)
            offers = self._round(Round(rule, self._highest, False, is_kept), unkept)
            if is_kept:
                self._foreman.free(*unkept)
                unkept = []

    def _round(self, round_: Round, unkept: list[Column]) -> Column:
        foreman, self._rounds = self._foreman, self._rounds + 1
        foreman.stage = f"working back, round {self._rounds}"
        if round_.is_first:
            work = self._counts + [district.links.items // 2 for district in self._districts]
        else:
            heard = [
                piece for column in (unkept if round_.is_kept else unkept[-1:]) for piece in column
            ]
            work = np.add.reduceat(sizes_of(heard, BUCKETS), self._starts)
        busy = np.flatnonzero(work).tolist()
        seconds = SECONDS_OF_OFFER * int(work.sum())
        if foreman.is_on_disk:
            seconds += SECONDS_A_BYTE * int(self._counts[busy].sum())
        steps = []
        for some in foreman.cut(BYTES_OF_OFFER * work[busy], seconds):
            own = [(self._districts[i], self._states[i]) for i in busy[some.start : some.stop]]
            buckets = range(own[0][0].buckets.start, own[-1][0].buckets.stop)
            steps.append(
                partial(_count, round_, own, buckets, [within(each, buckets) for each in unkept])
            )
        made = foreman.run(steps)
        if round_.is_kept:
            for index, *state in zip(
                busy, made.columns["unheard"], made.columns[VALUES], strict=True
            ):
                foreman.free(list(self._states[index] or ()))
                self._states[index] = State(*state)
        self._highest = max([self._highest, *made.figures["highest"]])
        if self._highest >> 62 - self._links.number_bits:
            raise LimitError(
                f"The scores of {foreman.job.rules.name} are too large for a solve of this size."
            )
        return made.columns["offers"]


def _count(
    round_: Round,
    own: list[tuple[District, State | None]],
    buckets: range,
    unkept: list[Column],
    step: Step,
) -> None:
    post, heard = Post(step, round_.rule), [step.gather(offers, buckets) for offers in unkept]
    for district, state in own:
        unheard, values = _opened(step, district, state)
        values = values.astype(np.promote_types(values.dtype, kind_for(round_.highest)), copy=False)
        positions, first = district.degrees.bounds, district.buckets.start
        if round_.is_first:
            settled = _finished(round_.rule.enough, unheard, values)
        for offers, bounds in heard:
            bounds = bounds[first - buckets.start :][: len(positions)]
            settled = np.empty(bounds[-1] - bounds[0], np.int64)
            arrays = offers, bounds, positions, unheard, values, settled
            settled = settled[: step.run(hear_offers, round_.rule, *arrays)]
        post.offer(district, values, settled)
        if round_.is_kept:
            step.write("unheard", unheard, first, positions)
            step.write(VALUES, values, first, positions)
    post.send()


def _opened(step: Step, district: District, state: State | None) -> tuple[Array, Array]:
    if state:
        return step.bench.pieces.edit(state.unheard), step.bench.pieces.edit(state.values)
    degrees = step.read(district.degrees)
    halves, is_finished = degrees >> 1, (degrees & FINISHED).astype(bool)
    return np.where(is_finished, 0, halves), np.where(is_finished, halves, UNSETTLED)


def _close(states: list[State], step: Step) -> None:
    for unheard, values in states:
        closed = np.where(step.read(unheard) == 0, step.read(values), UNSETTLED)
        step.write(VALUES, closed, values.first, values.bounds)


def _finished(enough: Enough, unheard: Array, values: Array) -> Ints:
    """The positions that make the first offers."""
    if enough is Enough.ANY:
        return np.flatnonzero(values == DRAWN)
    if enough is Enough.WIN:
        return np.flatnonzero((unheard == 0) & (values != DRAWN))
    return np.flatnonzero(unheard == 0)


class Post:
    """Holds offers until there are enough to deal out.   offer = | packed value | number |"""

    def __init__(self, step: Step, rule: Rule) -> None:
        self._step, self._rule = step, rule
        self._state = np.zeros(2, np.int64)
        self._allocate(step.room // SHARE_OF_BUFFER)

    def _allocate(self, size: int) -> None:
        self._offers, self._routes = np.empty(size, np.int64), np.empty(size, np.uint8)

    def offer(self, district: District, values: Array, settled: Ints) -> None:
        step, state = self._step, self._state
        if not len(settled):
            return
        given = settled, values, *map(step.bench.pieces.probe, (district.firsts, district.links))
        state[NEXT] = 0
        while lacking := step.run_fold(
            make_offers, self._rule, *given, self._offers, self._routes, state
        ):
            self.send()
            if lacking > len(self._offers):
                self._allocate(lacking)

    def send(self) -> None:
        if size := self._state[SIZE]:
            highest = int(self._offers[:size].max())
            kind = np.promote_types(kind_for(highest), np.uint32)
            dealt, bounds = self._step.deal(self._offers[:size], self._routes[:size], kind=kind)
            self._step.write("offers", dealt, 0, bounds)
            self._step.report("highest", highest >> self._rule.links.number_bits)
            self._state[SIZE] = 0


def hear_offers(
    rule: Rule,
    offers: Array,
    bounds: Ints,
    positions: Ints,
    unheard: Array,
    values: Array,
    settled: Ints,
) -> int:
    """Returns how many positions they settle. `bounds` and `positions` divide the buckets."""
    bits, count = rule.links.number_bits, 0
    for bucket in range(len(bounds) - 1):
        origin = positions[bucket]
        for at in range(bounds[bucket], bounds[bucket + 1]):
            index, offered = origin + (offers[at] & (1 << bits) - 1), offers[at] >> bits
            if left := unheard[index]:
                if rule.enough == Enough.NONE:
                    best = values[index]
                    is_first = best == UNSETTLED
                    values[index] = offered if is_first else rule.fold.better(best, offered)
                elif rule.enough == Enough.ANY or offered & ENDING == WON or left == 1:
                    values[index], left = offered, 1
                unheard[index], settled[count] = left - 1, index
                count += left == 1  # with no branch, which could not be predicted
    return count


def make_offers(
    rule: Rule,
    settled: Ints,
    values: Array,
    firsts: Array,
    links: Array,
    offers: Ints,
    routes: Array,
    state: Ints,
) -> int:
    """Returns 0; or, if the buffer is full, how many offers the next position has."""
    size = state[SIZE]
    for place in range(state[NEXT], len(settled)):
        if place + 2 * AHEAD < len(settled):
            prefetch(firsts, settled[place + 2 * AHEAD])
            prefetch(links, firsts[settled[place + AHEAD]])
        index = settled[place]
        first, stop, packed = firsts[index], firsts[index + 1], values[index]
        if size + stop - first > len(offers):
            state[NEXT], state[SIZE] = place, size
            return int(stop - first)
        for at in range(first, stop):
            link = links[at]
            offered = rule.fold.after_move(packed, rule.links.points(link), not link & KEEPS_TURN)
            offers[size] = offered << rule.links.number_bits | rule.links.number(link)
            routes[size] = link & BUCKETS - 1
            size += 1
    state[SIZE] = size
    return 0
