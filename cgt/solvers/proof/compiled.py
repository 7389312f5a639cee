"""A proof in machine code, on all the job's threads.

The threads run in rounds. A round ends for all as soon as one needs Python, so everything here but
`prove` happens on one thread. The clock sets the length of a round, which changes nothing in the
search, and the pace at which the transposition table grows. Under a budget, nodes set that pace.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import NamedTuple, TypeVar

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import call_entry, xorshift_multiply
from cgt.compiler.rules import CompiledRules, with_rules
from cgt.compiler.successors import Expander
from cgt.model.arrays import Ints
from cgt.model.flags import FLAGS, UNWRITTEN, reply, top_of
from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.packed.probing import MIXER, Shape, Slots
from cgt.solvers.packed.table import TABLE
from cgt.solvers.proof import kernel
from cgt.solvers.proof.alphabeta import NEUTRAL
from cgt.solvers.proof.expanders import LookaheadExpander, SplittingExpander, compiled_ordering
from cgt.solvers.proof.frames import (
    AT,
    DEPTH,
    DONE,
    FILLED,
    FIRST,
    FRAME,
    GOAL,
    HIGH,
    LOW,
    MARKED,
    NODES,
    ORDERING_TRAPPED,
    PAUSED,
    REPLY,
    STACK_FULL,
    STATE,
    TRAPPED,
    WRITTEN,
)
from cgt.solvers.proof.kernel import Method
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.prover import FIRST_FRAMES, Prover
from cgt.solvers.proof.remoteness import FastestWin
from cgt.solvers.proof.transposition import (
    COST_BITS,
    INFINITE,
    MOST_COST,
    Buckets,
    TranspositionTable,
    shape_of,
)

T = TypeVar("T")

# The bits of a bound in the transposition table.
OUTCOME_BITS = 3
GRUNDY_BITS = REMOTENESS_BITS = 13
SCORE_BITS = 25
ALONE = 4000  # nodes of a question, before it restarts on all threads
RESTART_FACTOR = 4  # each later restart comes after this many times as many nodes
THOROUGH_AFTER = 2_000_000  # nodes, which are worth a thorough optimiser
NOMINAL_SPEED = 2_000_000  # nodes a second, by which the table grows under a budget
LEAST_INTERVAL = 1024  # nodes between chances for it to grow, under a budget
MOVE_HASHES = 1 << 15  # moves that the history heuristic tells apart
BUSY_SLOTS = 1 << 14
STOP = BUSY_SLOTS + 8  # the index, in a cache line of its own, of whether a thread has stopped
FIRST_WORDS = 1 << 12  # of `buffers`
PADDING = 16  # words, that keep the states of two threads out of one cache line


class CompiledNodes(NamedTuple):
    """`Nodes` for one thread of a compiled proof. Its ints wrap round."""

    buckets: Buckets
    buffers: Ints
    history: Ints
    busy: Ints  # the hashes of positions that threads are in, and then the STOP flag
    state: Ints
    rules: int  # the address of the expander
    ordering: int  # the address of the move ordering, or 0 if there is none
    context: int  # the address of this thread's `Context`

    @property
    def words(self) -> int:
        return self.buckets.table.shape.words

    @property
    def infinite(self) -> int:
        return INFINITE

    def expand(self, at: int, top: int) -> int:
        buffers, (_, slots, scale, shift) = self.buffers, self.buckets.table
        return call_entry(self.rules, self.context, buffers, at, buffers, top, slots, scale, shift)

    def priority(self, at: int, side: int, points: int) -> int:
        if not self.ordering:
            return NEUTRAL
        priority = call_entry(self.ordering, self.context, self.buffers, at, side, points)
        if priority > 0:
            return priority
        # It has trapped. Leave the position for Python, which can tell if the game is at fault.
        self.state[ORDERING_TRAPPED] = 1
        for word in range(self.words):
            self.state[STATE + word] = self.buffers[at + word]
        return NEUTRAL

    def bounds(self, at: int) -> tuple[int, int]:
        return self.buckets.bounds(self.buffers, at)

    def store(self, at: int, low: int, high: int, cost: int) -> None:
        if self.buckets.store(self.buffers, at, low, high, min(cost.bit_length(), MOST_COST)):
            self.state[FILLED] += 1

    def move_hash(self, earlier: int, at: int) -> int:
        """Hash the difference of two keys. Cells are digits, so it tends to identify a move."""
        buffers, tag = self.buffers, self.buckets.table.shape.tag
        mixed: int = (buffers[at] & ~tag) - (buffers[earlier] & ~tag)
        for word in range(1, self.words):
            mixed = (
                xorshift_multiply(mixed, 32, MIXER) + buffers[at + word] - buffers[earlier + word]
            )
        return (xorshift_multiply(mixed, 32, MIXER) >> 48) & (MOVE_HASHES - 1)

    def mark(self, at: int, is_busy: bool) -> None:
        mixed = self.buckets.table.hash(self.buffers, at)
        self.busy[mixed & (BUSY_SLOTS - 1)] = mixed if is_busy else 0

    def is_busy(self, at: int) -> bool:
        mixed = self.buckets.table.hash(self.buffers, at)
        return bool(self.busy[mixed & (BUSY_SLOTS - 1)] == mixed)

    def is_stopped(self) -> bool:
        return bool(self.busy[STOP])


def prove(
    method: Method,
    shape: Shape,
    bits: int,
    slots: Ints,
    scale: int,
    shift: int,
    buffers: Ints,
    frames: Ints,
    state: Ints,
    history: Ints,
    busy: Ints,
    rules: int,
    ordering: int,
    context: int,
    work: int,
) -> int:
    """Run the kernel on one thread, and then stop the others. The first three are constants."""
    buckets = Buckets(Slots(shape, slots, scale, shift), bits)
    nodes = CompiledNodes(buckets, buffers, history, busy, state, rules, ordering, context)
    status = kernel.search(method, nodes, frames, state, work)
    busy[STOP] = 1
    return status


def with_prover(job: Job[P], method: Method, work: Callable[[Prover[P]], T]) -> T:
    """Compile the rules, and call `work` with a prover. After a key overflow it is called anew."""
    expander: Expander[P]
    if isinstance(method, Nimbers):
        expander, bits = SplittingExpander(job), GRUNDY_BITS
    elif isinstance(method, FastestWin):
        expander, bits = LookaheadExpander(job, method), REMOTENESS_BITS
    else:
        bits = SCORE_BITS if job.rules.has_points else OUTCOME_BITS
        expander = LookaheadExpander(job, method)
    tag_bits = 2 * bits + COST_BITS
    return with_rules(expander, tag_bits, lambda rules: work(CompiledProver(rules, method, bits)))


class Stack:
    """The arrays that one thread has to itself. frames.py draws them."""

    def __init__(self, words: int) -> None:
        self.buffers = np.zeros(FIRST_WORDS, np.int64)
        self.frames = np.zeros(FRAME * FIRST_FRAMES, np.int64)
        self.state = np.zeros(STATE + words + PADDING, np.int64)
        self.history, self.context = np.zeros(2 * MOVE_HASHES, np.int64), Context()

    def begin(self, record: Ints, goal: int) -> None:
        self.buffers[: len(record)] = record
        self.state[DEPTH], self.state[REPLY], self.state[MARKED] = 0, UNWRITTEN, 0
        kernel.begin(self.frames, 0, 0, len(record), goal, self.state[NODES])

    @property
    def frame(self) -> Ints:
        return self.frames[FRAME * self.state[DEPTH] :][:FRAME]

    def path(self, words: int) -> Ints:
        """Return the records of the nodes from the root to the current one."""
        places = self.frames[AT : FRAME * (self.state[DEPTH] + 1) : FRAME]
        records: Ints = self.buffers[places[:, None] + np.arange(words)]
        return records


class CompiledProver(Prover[P]):
    """A prover with compiled rules, whose threads share a transposition table."""

    compiled, infinite = True, INFINITE

    def __init__(self, rules: CompiledRules[P], method: Method, bits: int) -> None:
        super().__init__(rules.job, method)
        self._rules, self._words = rules, rules.packing.words
        search = Entry(prove, (method, shape_of(rules.packing), bits), TABLE + "aaaaaiiii")
        self._table = TranspositionTable(rules.job, rules.packing, bits, search)
        self._ordering = None if isinstance(method, Nimbers) else compiled_ordering(rules)
        self._seconds = 0.0  # in the kernel
        self._checkpoint = LEAST_INTERVAL  # the count at which a budget next lets the table grow
        self._stacks, self._busy = [Stack(self._words)], np.zeros(STOP + PADDING, np.int64)

    def bounds(self, key: P) -> tuple[int, int]:
        return self._table.bounds(key)

    def open_moves(self) -> int | None:
        stack = self._stacks[0]
        return self._count_open(stack.buffers, stack.frames, self._words)

    def _total(self, counter: int) -> int:
        return sum(int(stack.state[counter]) for stack in self._stacks)

    def search(self, key: P, goal: int, meter: Meter, most: float) -> tuple[int, int] | None:
        (record,) = self._rules.records([key])
        started = self._total(NODES)
        restart_after: float = ALONE
        stacks = self._begin(1, record, goal)
        # Threads share out nodes by chance, and a budget must come out the same every time.
        threads = 1 if self.job.limits.has_budget else self.job.threads
        with ThreadPoolExecutor(threads) as pool:
            while not (
                done := self._round(stacks, pool, meter, started + min(restart_after, most))
            ):
                if self._total(NODES) >= started + most:
                    return None
                if self._total(NODES) >= started + restart_after:
                    # The table keeps most of the work, and the history now orders moves better.
                    stacks = self._begin(threads, record, goal)
                    restart_after *= RESTART_FACTOR if self.method.has_history else math.inf
        return int(done.frames[LOW]), int(done.frames[HIGH])

    def _begin(self, threads: int, record: Ints, goal: int) -> list[Stack]:
        self._stacks += [Stack(self._words) for _ in range(threads - len(self._stacks))]
        self._busy[:BUSY_SLOTS] = 0
        for stack in self._stacks[:threads]:
            stack.begin(record, goal)
        return self._stacks[:threads]

    def _round(
        self, stacks: list[Stack], pool: ThreadPoolExecutor, meter: Meter, until: float
    ) -> Stack | None:
        """Run the threads for a while, or `until` a count of nodes. Return a stack that is done."""
        before = self._total(NODES)
        if self.job.limits.has_budget:
            until = min(until, self._checkpoint)
        work = max(1, int(min(meter.stride, until - before)))
        self._busy[STOP] = 0
        started = monotonic()
        others = [pool.submit(self._run, stack, work) for stack in stacks[1:]]
        statuses = [self._run(stacks[0], work), *(each.result() for each in others)]
        self._seconds += monotonic() - started
        count = self.nodes_expanded = self._total(NODES)
        self.records_written = self._total(WRITTEN) // self._words
        for stack in stacks:
            self._check_ordering(stack)
        self._grow_table(count)
        if count > THOROUGH_AFTER and not self._table.program.is_thorough:
            self._table.program.improve(self.job.limits)
        if count > THOROUGH_AFTER and self._ordering:
            self._ordering.improve()
        if DONE in statuses:
            meter.done += count - before
            return stacks[statuses.index(DONE)]
        meter.advance(count - before)
        for stack, status in zip(stacks, statuses, strict=True):
            self._serve(stack, status, count)
        return None

    def _check_ordering(self, stack: Stack) -> None:
        if self._ordering and stack.state[ORDERING_TRAPPED]:
            stack.state[ORDERING_TRAPPED] = 0
            self._ordering.check_in_python(stack.state[STATE : STATE + self._words])

    def _grow_table(self, count: int) -> None:
        """Let the table grow. Its size changes the count, so a budget keeps the clock out of it."""
        if not self.job.limits.has_budget:
            self._table.make_room(self._total(FILLED), self._seconds)
        elif count >= self._checkpoint:
            self._table.make_room(self._total(FILLED), count / NOMINAL_SPEED)
            self._checkpoint = count + max(LEAST_INTERVAL, count // 16)

    def _run(self, stack: Stack, work: int) -> int:
        arrays = stack.buffers, stack.frames, stack.state, stack.history, self._busy
        addresses = self._rules.address, self._ordering.address if self._ordering else 0
        return self._table.call("prove", *arrays, *addresses, stack.context.address, work)

    def _serve(self, stack: Stack, status: int, count: int) -> None:
        """Do what a thread has returned to Python for, so that it can go on."""
        at = stack.frame[AT]
        first = int(stack.frame[FIRST])
        answer = int(stack.state[REPLY])
        record = stack.buffers[at : at + self._words]
        if status == PAUSED:
            self._rules.watch(record, count, stack.context)
        elif status == TRAPPED:
            records, bits = self._rules.after_trap(record, answer, count)
            top = first + len(records)
            self._lengthen(stack, top)
            stack.buffers[first:top], stack.state[REPLY] = records, reply(top, bits)
        elif status == STACK_FULL:
            path = stack.path(self._words)
            path[:, 0] &= ~FLAGS
            ordered = path[np.lexsort(path.T)]
            repeats = (ordered[1:] == ordered[:-1]).all(axis=1).any()
            if repeats and not self.method.is_bounded(int(stack.frames[GOAL])):
                self._require_no_cycle(self._rules.packing.unpack(path))
            if top_of(answer) > len(stack.buffers):
                self._lengthen(stack, top_of(answer))
                stack.state[REPLY] = UNWRITTEN
            else:
                stack.frames = self._enlarged(stack, stack.frames, 2 * len(stack.frames))

    def _lengthen(self, stack: Stack, top: int) -> None:
        if top > len(stack.buffers):
            stack.buffers = self._enlarged(stack, stack.buffers, 2 * top)

    def _enlarged(self, stack: Stack, array: Ints, length: int) -> Ints:
        self._require_stack(8 * length * len(self._stacks), int(stack.state[DEPTH]))
        larger = np.zeros(length, np.int64)
        larger[: len(array)] = array
        return larger
