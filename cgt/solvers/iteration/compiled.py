"""The search for components, with the rules compiled."""

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import call_entry
from cgt.compiler.program import kernels
from cgt.compiler.rules import CompiledRules, with_rules
from cgt.compiler.source import KeyOverflow, NotCompiled
from cgt.compiler.successors import Throws
from cgt.model.arrays import Ints
from cgt.model.flags import FLAG_BITS, UNWRITTEN, bits_of, reply, top_of
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.iteration.component import DONE, UPDATES, Component
from cgt.solvers.iteration.index import INDEX, Index, RecordNumbering
from cgt.solvers.iteration.narrowing import COMPONENT, Narrowing
from cgt.solvers.iteration.search import Checkpoints, Search
from cgt.solvers.iteration.solution import IterationSolution
from cgt.solvers.iteration.tarjan import (
    COUNT,
    EXHAUSTED,
    FOUND,
    FOUND_STOP,
    NOTHING,
    REPLY,
    ROWS_TOP,
    VISITING,
    Stack,
)
from cgt.solvers.keyed.recoding import Misfits, Recoder
from cgt.solvers.numbered import Numbers

PAUSED, ENDED, FULL, TRAPPED, UNSETTLED = range(5)
MOST_WORK = 1 << 17  # records in one call, so that the rules are audited often enough


def search(
    words: int,
    records: Ints,
    slots: Numbers,
    number_bits: int,
    rows: Numbers,
    chances: Numbers,
    marks: Numbers,
    bounds: Numbers,
    order: Numbers,
    ends: Numbers,
    fresh: Numbers,
    path: Numbers,
    state: Ints,
    tally: Ints,
    out: Ints,
    probes: Ints,
    capacity: int,
    small: int,
    widest: int,
    rules: int,
    context: int,
    work: int,
) -> int:
    """Go on searching for about `work` records, and say why it stopped.

    It settles a component of up to `small` words itself, if that is quickly done.
    """
    index = Index(words, records, slots, number_bits)
    component = Component(rows, chances, marks, bounds, order, ends, fresh)
    stack = Stack(component, path, state, tally)
    while work > 0:
        work -= 1
        if state[VISITING] == NOTHING:
            number = stack.step()
            if number == EXHAUSTED:
                return ENDED
            if number == FOUND:
                start, stop, before = state[ROWS_TOP], state[FOUND_STOP], tally[UPDATES]
                if stop - start > small:
                    return UNSETTLED
                if component.settle(tally, start, stop, widest, MOST_WORK) != DONE:
                    return UNSETTLED
                work -= tally[UPDATES] - before
            state[VISITING] = max(number, NOTHING)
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


def search_compiled(job: Job[P], checkpoints: Checkpoints[P]) -> IterationSolution[P]:
    def solve(rules: CompiledRules[P]) -> IterationSolution[P]:
        try:
            return CompiledSearch(job, checkpoints, rules).solve()
        except NotCompiled as reason:
            checkpoints.distrust_compiled_rules(reason)
            raise

    checkpoints.require_trust()
    return with_rules(Throws(job), FLAG_BITS, solve)


class CompiledSearch(Search[P]):
    """Runs that kernel, and does what it stops for."""

    compiled = True

    def __init__(self, job: Job[P], checkpoints: Checkpoints[P], rules: CompiledRules[P]) -> None:
        super().__init__(job, checkpoints)
        self._rules, self._packing, self._context = rules, rules.packing, Context()
        self._numbering: RecordNumbering[P] = RecordNumbering(rules.packing, self.arrays.memory)
        entry = Entry(search, (rules.packing.words,), f"{INDEX}{COMPONENT}uaaaaiiiiii")
        self._program = kernels(job.limits, entry)
        self._out, self._probes = np.zeros(1 << 10, np.int64), np.zeros(2 << 10, np.int64)
        self._recoder: Recoder | None = None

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
        run = records, np.zeros(len(records), np.int64)
        try:
            (recoded,) = self._recoder.each([run], limits.check_time)
        except Misfits as misfits:
            raise KeyOverflow(packing.unpack(packing.rows_of(*misfits.args))) from None
        return recoded

    def records_of(self, numbers: Ints) -> tuple[Packing, Ints]:
        return self._packing, self._numbering.records[numbers]

    def numbering(self) -> RecordNumbering[P]:
        return self._numbering

    def explore(self, narrowing: Narrowing[P], meter: Meter) -> None:
        arrays, state, numbering = self.arrays, self.arrays.state, self._numbering
        state[VISITING], state[REPLY] = NOTHING, UNWRITTEN
        small = 0  # grows with the components that are met, as the memory for them does
        while (status := self._run(small, narrowing.widest, meter)) != ENDED:
            if status == UNSETTLED:
                self.settle_found(narrowing)
                size = int(state[FOUND_STOP] - state[ROWS_TOP])
                small = max(small, min(2 * size, narrowing.sizes.small))
                arrays.reserve_component(small, meter)
            elif status == TRAPPED:
                self._expand_in_python(meter)
            elif status == FULL:
                self._make_room(top_of(int(state[REPLY])), meter)
            else:
                self._rules.watch(numbering.records[-1], numbering.count, self._context)
            self.pause(narrowing)

    def _run(self, small: int, widest: int, meter: Meter) -> int:
        arrays, numbering = self.arrays, self._numbering
        stack = *arrays.component, arrays.path.array, arrays.state, arrays.tally
        buffers, sizes = (self._out, self._probes), (numbering.capacity, small, widest)
        rules = self._rules.address, self._context.address, min(meter.stride, MOST_WORK)
        status = self._program.call(
            "search", None, *numbering.arguments, *stack, *buffers, *sizes, *rules
        )
        assert status >= 0, self._program.reason(status)
        numbering.count = arrays.count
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
