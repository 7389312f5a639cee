"""A proof in Python. A record is two entries of a list: its flags, and then the position."""

import sys
from collections.abc import Callable
from typing import Any

from cgt.errors import LimitError, OutOfMemory
from cgt.model.flags import FLAG_BITS, NUMBER, UNWRITTEN, Successors, reply
from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.proof import kernel, prover
from cgt.solvers.proof.frames import (
    AT,
    DEPTH,
    DONE,
    FRAME,
    HIGH,
    LOW,
    NODES,
    REPLY,
    STACK_FULL,
    STATE,
)
from cgt.solvers.proof.in_python import NimbersInPython, WindowsInPython
from cgt.solvers.proof.merits import Merits, hinted, unhinted
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.prover import FIRST_FRAMES, Method, Prover
from cgt.solvers.proof.windows import MIDDLE

BYTES_EACH = 300  # of an entry, at a guess; the real size of the process is watched too
BYTES_OF_A_WORD = 40  # on the stack
LARGEST = 1 << 400  # number in a successor buffer, so that no sum of them nears `infinite`
UNKNOWN = (-(1 << 500), 1 << 500, 0)


class Interpreted(Prover[P]):
    infinite = UNKNOWN[1]

    def __init__(self, job: Job[P], method: Method) -> None:
        super().__init__(job, method)
        size = max(job.limits.memory or sys.maxsize, prover.LEAST_BYTES)
        if method is Nimbers:
            self.nodes = ListedNodes(NimbersInPython(job), None, size)
        else:
            merits = hinted(job) or unhinted(job, job.rules)
            self.nodes = ListedNodes(WindowsInPython(job), merits, size)
        self._frames, self._is_full = [0] * FRAME * FIRST_FRAMES, False

    def bounds(self, key: P) -> tuple[int, int]:
        return self.nodes.table.get(key, UNKNOWN)[:2]

    def open_moves(self) -> int | None:
        return self._count_open(self.nodes.pending, self._frames, self.nodes.words)

    def _search(self, key: P, goal: int, meter: Meter) -> tuple[int, int]:
        nodes, frames, state = self.nodes, self._frames, [0] * STATE
        nodes.pending[:], state[REPLY] = (0, key), UNWRITTEN
        kernel.begin(frames, 0, 0, nodes.words, goal, 0)
        while True:
            before = state[NODES]
            status = kernel.search(self.method, nodes, frames, state, meter.stride)
            if status == DONE:
                meter.done += state[NODES] - before
                return frames[LOW], frames[HIGH]
            meter.advance(state[NODES] - before)
            self._watch_memory(meter)
            if status == STACK_FULL:
                places = frames[AT : FRAME * (state[DEPTH] + 1) : FRAME]
                self._require_no_cycle([nodes.pending[at + 1] for at in places])
                size = 2 * BYTES_OF_A_WORD * (len(frames) + len(nodes.pending))
                self._require_stack(size, state[DEPTH])
                frames += [0] * len(frames)

    def _watch_memory(self, meter: Meter) -> None:
        nodes = self.nodes
        if self._is_full or len(nodes.table) * BYTES_EACH < prover.LEAST_BYTES:
            return
        try:
            meter.watch_memory(reserve=4 * sys.getsizeof(nodes.table))
        except OutOfMemory:
            nodes.capacity, self._is_full = len(nodes.table), True


class ListedNodes:
    """`Nodes`, for a thread that is alone. Positions are no numbers here, so it learns nothing."""

    words, infinite = 2, UNKNOWN[1]

    def __init__(
        self, expand: Callable[[Any], Successors], merits: Merits | None, size: int
    ) -> None:
        self._merits = merits
        self._expand, self.capacity = expand, max(2, size // BYTES_EACH)
        self.table: dict[Any, tuple[int, int, int]] = {}  # the bounds, and their cost
        self.pending: list[Any] = []
        self.history = [0, 0]

    def expand(self, at: int, top: int) -> int:
        pending = self.pending
        found, bits = self._expand(pending[at + 1])
        del pending[top:]
        for each, flags in found:
            if flags != NUMBER:
                pending += flags, each
            elif abs(each) < LARGEST:
                pending += each << FLAG_BITS | NUMBER, None
            else:
                raise LimitError("A score is too large for a proof. Try --solver dfs.")
        return reply(len(pending), bits)

    def merit(self, at: int, side: int, points: int) -> int:
        try:
            return self._merits.of(self.pending[at + 1], side, points) if self._merits else MIDDLE
        except Exception:  # a fault in the rules shows when the option is searched
            return MIDDLE

    def bounds(self, at: int) -> tuple[int, int]:
        return self.table.get(self.pending[at + 1], UNKNOWN)[:2]

    def store(self, at: int, low: int, high: int, cost: int) -> None:
        key = self.pending[at + 1]
        known_low, known_high, known_cost = self.table.get(key, UNKNOWN)
        if len(self.table) >= self.capacity:
            self._forget_the_cheap()
        self.table[key] = max(low, known_low), min(high, known_high), cost + known_cost

    def _forget_the_cheap(self) -> None:
        table = self.table
        for key in sorted(table, key=lambda key: table[key][2])[: len(table) // 2]:
            del table[key]

    def change(self, earlier: int, at: int) -> int:
        return 0

    def mark(self, at: int, is_busy: bool) -> None:
        pass

    def is_busy(self, at: int) -> bool:
        return False

    def is_stopped(self) -> bool:
        return False
