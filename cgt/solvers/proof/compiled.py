"""A proof in machine code, on all the job's threads.

They run in rounds. A round ends for all as soon as one needs Python, so everything here but the
kernel itself happens on one thread.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import TypeVar

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.rules import CompiledRules, with_rules
from cgt.compiler.successors import Expander
from cgt.model.flags import FLAGS, UNWRITTEN, reply, top_of
from cgt.model.job import Job
from cgt.model.keys import Ints
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.proof import kernel
from cgt.solvers.proof.buckets import CHANGES, COST_BITS, INFINITE, MARKS, STOP
from cgt.solvers.proof.expanders import Prospects, Splittings
from cgt.solvers.proof.frames import (
    AT,
    DEPTH,
    DONE,
    FILLED,
    FIRST,
    FRAME,
    HIGH,
    LOW,
    MARKED,
    NODES,
    PAUSED,
    REPLY,
    STACK_FULL,
    STATE,
    TRAPPED,
)
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.outlook import highest_score
from cgt.solvers.proof.prover import FIRST_FRAMES, Method, Prover
from cgt.solvers.proof.rating import rating_for
from cgt.solvers.proof.table import BoundsTable

T = TypeVar("T")

OUTCOME_BITS, GRUNDY_BITS, SCORE_BITS = 3, 13, 25  # of a bound
ALONE = 4000.0  # nodes of a question, before it starts again with the other threads
LONGER = 4  # times as many nodes, after which it starts again once more
MANY = 2_000_000  # nodes, which are worth a thorough optimiser
FIRST_WORDS = 1 << 12  # of `pending`
PADDING = 16  # words, that keep the states of two threads out of one cache line


def with_prover(job: Job[P], method: Method, work: Callable[[Prover[P]], T]) -> T:
    expander: Expander[P]
    if method is Nimbers:
        expander, bits = Splittings(job), GRUNDY_BITS
    else:
        expander, bits = Prospects(job), OUTCOME_BITS if highest_score(job) else SCORE_BITS
    tag_bits = 2 * bits + COST_BITS
    return with_rules(expander, tag_bits, lambda rules: work(Compiled(rules, method, bits)))


class Stack:
    """What one thread has to itself."""

    def __init__(self) -> None:
        self.pending = np.zeros(FIRST_WORDS, np.int64)
        self.frames = np.zeros(FRAME * FIRST_FRAMES, np.int64)
        self.state = np.zeros(STATE + PADDING, np.int64)
        self.history, self.context = np.zeros(2 * CHANGES, np.int64), Context()

    def begin(self, record: Ints, goal: int) -> None:
        self.pending[: len(record)] = record
        self.state[DEPTH], self.state[REPLY], self.state[MARKED] = 0, UNWRITTEN, 0
        kernel.begin(self.frames, 0, 0, len(record), goal, self.state[NODES])

    @property
    def frame(self) -> Ints:
        return self.frames[FRAME * self.state[DEPTH] :][:FRAME]

    def path(self, words: int) -> Ints:
        places = self.frames[AT : FRAME * (self.state[DEPTH] + 1) : FRAME]
        records: Ints = self.pending[places[:, None] + np.arange(words)]
        return records


class Compiled(Prover[P]):
    compiled, infinite = True, INFINITE

    def __init__(self, rules: CompiledRules[P], method: Method, bits: int) -> None:
        super().__init__(rules.job, method)
        self._rules, self._words = rules, rules.packing.words
        self._table = BoundsTable(rules.job, rules.packing, method, bits)
        self._rating = None if method is Nimbers else rating_for(rules)
        self._seconds = 0.0  # in the kernel
        self._stacks, self._marks = [Stack()], np.zeros(STOP + PADDING, np.int64)

    def bounds(self, key: P) -> tuple[int, int]:
        return self._table.bounds(key)

    def open_moves(self) -> int | None:
        stack = self._stacks[0]
        return self._count_open(stack.pending, stack.frames, self._words)

    def _total(self, counter: int) -> int:
        return sum(int(stack.state[counter]) for stack in self._stacks)

    def _search(self, key: P, goal: int, meter: Meter) -> tuple[int, int]:
        (record,) = self._rules.records([key])
        started, enough = self._total(NODES), ALONE
        stacks = self._begin(1, record, goal)
        # Threads share out nodes by chance, and a budget must come out the same every time.
        threads = 1 if self.job.limits.has_budget else self.job.threads
        with ThreadPoolExecutor(threads) as pool:
            while not (done := self._round(stacks, pool, meter)):
                if self._total(NODES) > started + enough:
                    # The table keeps most of the work, and the first moves are now chosen better.
                    stacks = self._begin(threads, record, goal)
                    enough = enough * LONGER if self.method.learns else math.inf
        return int(done.frames[LOW]), int(done.frames[HIGH])

    def _begin(self, threads: int, record: Ints, goal: int) -> list[Stack]:
        self._stacks += [Stack() for _ in range(threads - len(self._stacks))]
        self._marks[:MARKS] = 0
        for stack in self._stacks[:threads]:
            stack.begin(record, goal)
        return self._stacks[:threads]

    def _round(self, stacks: list[Stack], pool: ThreadPoolExecutor, meter: Meter) -> Stack | None:
        """Returns a stack that has the answer, if one has."""
        before, self._marks[STOP] = self._total(NODES), 0
        started = monotonic()
        others = [pool.submit(self._run, stack, meter.stride) for stack in stacks[1:]]
        statuses = [self._run(stacks[0], meter.stride), *(each.result() for each in others)]
        count = self._total(NODES)
        self._seconds += monotonic() - started
        self._table.make_room(self._total(FILLED), self._seconds)
        if count > MANY and not self._table.program.is_thorough:
            self._table.program.improve(self.job.limits)
        if count > MANY and self._rating:
            self._rating.improve()
        if DONE in statuses:
            meter.done += count - before
            return stacks[statuses.index(DONE)]
        meter.advance(count - before)
        for stack, status in zip(stacks, statuses, strict=True):
            self._serve(stack, status, count)
        return None

    def _run(self, stack: Stack, work: int) -> int:
        arrays = stack.pending, stack.frames, stack.state, stack.history, self._marks
        addresses = self._rules.address, self._rating.address if self._rating else 0
        return self._table.call("prove", *arrays, *addresses, stack.context.address, work)

    def _serve(self, stack: Stack, status: int, count: int) -> None:
        at, first, answer = stack.frame[AT], int(stack.frame[FIRST]), int(stack.state[REPLY])
        record = stack.pending[at : at + self._words]
        if status == PAUSED:
            self._rules.watch(record, count, stack.context)
        elif status == TRAPPED:
            records, bits = self._rules.stand_in(record, answer, count)
            top = first + len(records)
            self._lengthen(stack, top)
            stack.pending[first:top], stack.state[REPLY] = records, reply(top, bits)
        elif status == STACK_FULL:
            path = stack.path(self._words)
            path[:, 0] &= ~FLAGS
            ordered = path[np.lexsort(path.T)]
            if (ordered[1:] == ordered[:-1]).all(axis=1).any():
                self._require_no_cycle(self._rules.packing.unpack(path))
            if top_of(answer) > len(stack.pending):
                self._lengthen(stack, top_of(answer))
                stack.state[REPLY] = UNWRITTEN
            else:
                stack.frames = self._enlarged(stack, stack.frames, 2 * len(stack.frames))

    def _lengthen(self, stack: Stack, top: int) -> None:
        if top > len(stack.pending):
            stack.pending = self._enlarged(stack, stack.pending, 2 * top)

    def _enlarged(self, stack: Stack, array: Ints, length: int) -> Ints:
        self._require_stack(8 * length * len(self._stacks), int(stack.state[DEPTH]))
        larger = np.zeros(length, np.int64)
        larger[: len(array)] = array
        return larger
