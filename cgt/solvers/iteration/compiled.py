"""The search for components, with the rules compiled."""

from concurrent.futures import Executor, Future

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.library.intrinsics import call_entry
from cgt.compiler.recoding import Misfits, Recoder
from cgt.compiler.rules import CompiledRules, with_rules
from cgt.compiler.source import KeyOverflow
from cgt.compiler.successors import Throws
from cgt.compiler.trust import Mismatch
from cgt.model.arrays import Ints, Numbers
from cgt.model.flags import FLAG_BITS, UNWRITTEN, bits_of, reply, top_of
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.iteration.index import RecordIndex, RecordNumbering
from cgt.solvers.iteration.narrowing import Narrowing
from cgt.solvers.iteration.search import Checkpoints, Search
from cgt.solvers.iteration.solution import IterationSolution
from cgt.solvers.iteration.tarjan import COUNT, EXHAUSTED, NOTHING, REPLY, VISITING, Batch, Stack
from cgt.solvers.lazy_kernel import LazyKernel

PAUSED, ENDED, FULL, TRAPPED, BATCH_FULL = range(5)
MOST_WORK = 1 << 17  # records in one call, so that the rules are audited often enough


def search(
    words: int,
    records: Ints,
    slots: Numbers,
    number_bits: int,
    rows: Numbers,
    chances: Numbers,
    path: Numbers,
    lowlinks: Numbers,
    levels: Numbers,
    bounds: Numbers,
    state: Ints,
    batch_rows: Numbers,
    batch_chances: Numbers,
    cuts: Numbers,
    out: Ints,
    probes: Ints,
    capacity: int,
    rules: int,
    context: int,
    work: int,
) -> int:
    """Search for about `work` records, and say why it stopped.

    Called again with nothing changed, it stops for the same reason, unless that was PAUSED.
    """
    index = RecordIndex(words, records, slots, number_bits)
    batch = Batch(batch_rows, batch_chances, cuts)
    stack = Stack(rows, chances, path, lowlinks, levels, bounds, state, batch)
    while work > 0:
        work -= 1
        if state[VISITING] == NOTHING:
            number = stack.step()
            if number < NOTHING:
                return ENDED if number == EXHAUSTED else BATCH_FULL
            state[VISITING] = number
            continue
        if state[REPLY] == UNWRITTEN:
            state[REPLY] = call_entry(rules, context, records, state[VISITING] * words, out, 0)
        if state[REPLY] < 0:
            return TRAPPED
        top = top_of(state[REPLY])
        links = top // words
        if top > len(out) or state[COUNT] + links > capacity or not stack.has_room(links):
            return FULL
        state[COUNT] = index.link(out, links, probes, state[COUNT])
        stack.push(state[VISITING], out, links, bits_of(state[REPLY]))
        state[VISITING], state[REPLY] = NOTHING, UNWRITTEN
        work -= top
    return PAUSED


def pop(
    rows: Numbers,
    chances: Numbers,
    path: Numbers,
    lowlinks: Numbers,
    levels: Numbers,
    bounds: Numbers,
    state: Ints,
    *batch: Numbers,
) -> int:
    Stack(rows, chances, path, lowlinks, levels, bounds, state, Batch(*batch)).pop()
    return 0


def search_compiled(job: Job[P], checkpoints: Checkpoints[P]) -> IterationSolution[P]:
    def solve(rules: CompiledRules[P]) -> IterationSolution[P]:
        return CompiledSearch(job, checkpoints, rules).solve()

    checkpoints.require_trust()
    try:
        return with_rules(Throws(job), FLAG_BITS, solve)
    except Mismatch as mismatch:
        checkpoints.distrust_compiled_rules(mismatch)
        raise


class CompiledSearch(Search[P]):
    """Runs the kernels `search` and `pop`, and serves `search` whenever it stops."""

    compiled = True

    def __init__(self, job: Job[P], checkpoints: Checkpoints[P], rules: CompiledRules[P]) -> None:
        super().__init__(job, checkpoints)
        self._rules = rules
        self._packing = rules.packing
        self._context = Context()
        self._numbering: RecordNumbering[P] = RecordNumbering(rules.packing, self.arrays.memory)
        self._search = LazyKernel(job.limits, True, search, rules.packing.words)
        self._pop = LazyKernel(job.limits, True, pop)
        self._out, self._probes = np.zeros(1 << 10, np.int64), np.zeros(2 << 10, np.int64)
        self._recoder: Recoder | None = None
        self._ahead: Future[None] | None = None
        self._is_halted = True
        self._pauses: list[int] = []  # the count at each pause that has yet to be audited
        self.arrays.state[VISITING], self.arrays.state[REPLY] = NOTHING, UNWRITTEN

    def _add(self, records: Ints, meter: Meter) -> Ints:
        self.arrays.reserve_positions(self.arrays.count + len(records), meter)
        numbers = self._numbering.add(records, meter)
        self.arrays.state[COUNT] = self._numbering.count
        return numbers

    def add_keys(self, keys: list[P], meter: Meter) -> None:
        self._add(self._rules.records(keys), meter)

    def add_records(self, packing: Packing, records: Ints, meter: Meter) -> Ints:
        if packing.codec != self._packing.codec:
            records = self._recoded(packing, records)
        return self._add(records, meter)

    def _recoded(self, packing: Packing, records: Ints) -> Ints:
        limits = self.job.limits
        if self._recoder is None or self._recoder.source.codec != packing.codec:
            self._recoder = Recoder(limits, packing, self._packing, len(records))
        try:
            return self._recoder.untagged(records, limits.check_time)
        except Misfits as misfits:
            raise KeyOverflow(packing.unpack(packing.rows_of(*misfits.args))) from None

    def records_of(self, numbers: Ints) -> tuple[Packing, Ints]:
        return self._packing, self._numbering.records[numbers]

    def numbering(self) -> RecordNumbering[P]:
        return self._numbering

    def fill_batch(self, narrowing: Narrowing[P], meter: Meter) -> bool:
        while True:
            status = self._run(meter.stride)
            if status == TRAPPED:
                self._expand_in_python(meter)
            elif status == FULL:
                self._make_room(top_of(int(self.arrays.state[REPLY])), meter)
            for count in self._pauses:
                self._rules.watch(self._numbering.records[count - 1], count, self._context)
            self._pauses.clear()
            narrowing.check_limits()
            if status in (BATCH_FULL, ENDED):
                return status == BATCH_FULL

    def pop(self) -> None:
        *stack, batch = self.arrays.stack
        self._pop(*stack, *batch)

    def run_ahead(self, pool: Executor, meter: Meter) -> None:
        def run() -> None:
            while not self._is_halted and self._run(work) == PAUSED:
                pass

        if self.job.threads > 1:
            self._is_halted, work = False, meter.stride
            self._ahead = pool.submit(run)

    def halt(self) -> None:
        self._is_halted, ahead, self._ahead = True, self._ahead, None
        if ahead:
            ahead.result()

    def _run(self, work: int) -> int:
        numbering, (*stack, batch) = self._numbering, self.arrays.stack
        arrays = *numbering.arguments, *stack, *batch, self._out, self._probes
        rules = self._rules.address, self._context.address, min(work, MOST_WORK)
        status = self._search(*arrays, numbering.capacity, *rules)
        numbering.count = self.arrays.count
        if status == PAUSED:
            self._pauses.append(numbering.count)
        return status

    def _expand_in_python(self, meter: Meter) -> None:
        """Hand the kernel the successors of the position that has trapped."""
        state, numbering = self.arrays.state, self._numbering
        record = numbering.records[state[VISITING]]
        records, bits = self._rules.after_trap(record, int(state[REPLY]), numbering.count)
        self._enlarge_buffers(len(records), meter)
        self._out[: len(records)], state[REPLY] = records, reply(len(records), bits)

    def _enlarge_buffers(self, words: int, meter: Meter) -> None:
        enlarged = self.arrays.memory.enlarged
        self._out = enlarged(self._out, words, meter)
        self._probes = enlarged(self._probes, 2 * len(self._out), meter)

    def _make_room(self, top: int, meter: Meter) -> None:
        arrays, links = self.arrays, top // self._packing.words
        if top > len(self._out):
            self._enlarge_buffers(top, meter)
            arrays.state[REPLY] = UNWRITTEN
        arrays.make_room(links, meter)
        self._numbering.reserve(arrays.count + links, meter)
