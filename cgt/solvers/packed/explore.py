"""Number every reachable position, breadth first, and keep the successors of each."""

from collections.abc import Iterable
from itertools import islice
from typing import Generic

import numpy as np

from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import call_entry, prefetch
from cgt.compiler.rules import CompiledRules
from cgt.model.arrays import Ints, Numbers
from cgt.model.flags import FLAG_BITS, FLAGS, NUMBER, UNWRITTEN, bits_of, reply, top_of
from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.numbered import Adjacency, PackedNumbering
from cgt.solvers.packed.probing import Shape, Slots
from cgt.solvers.packed.table import SEEDS, HashTable

PAUSED, DONE, FULL, TRAPPED = range(4)
NEXT, COUNT, REPLY, SEEDING = range(4)  # the state that is kept between calls
FIRST_SIZE = 1 << 12


def explore(
    shape: Shape,
    slots: Ints,
    scale: int,
    shift: int,
    queue: Ints,
    starts: Ints,
    bits: Numbers,
    links: Ints,
    out: Ints,
    state: Ints,
    capacity: int,
    rules: int,
    context: int,
    work: int,
) -> int:
    """Go on exploring for about `work` records, and say why it stopped.

    The last word of a slot is its position's number, and `queue` has the records in that order.
    Each record of a successor buffer gives one link, with the same flags:

        | the successor's number; or, if flagged NUMBER, that number | flags |
    """
    table, words = Slots(shape, slots, scale, shift), shape.words
    number, count, answer = state[NEXT], state[COUNT], state[REPLY]
    status = PAUSED
    while work > 0:
        if answer == UNWRITTEN:
            if number == count:
                status = DONE
                break
            answer = call_entry(rules, context, queue, number * words, out, 0)
        top, link = top_of(answer), starts[number]
        most = count + top // words
        if answer < 0:
            status = TRAPPED
            break
        if top > len(out) or most > capacity or most >= len(starts) or most > len(bits):
            status = FULL
            break
        if most * words > len(queue) or link + top // words > len(links):
            status = FULL
            break
        for at in range(0, top, words):
            prefetch(slots, table.home(out, at))
        for at in range(0, top, words):
            links[link] = out[at]
            if not out[at] & NUMBER:
                slot = table.find(out, at)
                if not slots[slot] & shape.tag:
                    table.store(slot, out, at, 1)
                    for word in range(words):
                        queue[count * words + word] = slots[slot + word]
                    slots[slot + words] = count
                    count += 1
                links[link] = (slots[slot + words] << FLAG_BITS) | (out[at] & FLAGS)
            link += 1
        if state[SEEDING]:
            work = 0
        else:
            starts[number + 1], bits[number] = link, bits_of(answer)
            number += 1
            work -= 1 + top
        answer = UNWRITTEN
    state[NEXT], state[COUNT], state[REPLY] = number, count, answer
    return status


class Exploration(Generic[P]):
    """Explores a game from some seeds with compiled rules, and holds the graph that it finds."""

    def __init__(self, job: Job[P], rules: CompiledRules[P], seeds: Iterable[P]) -> None:
        self.job, self.rules, self.packing = job, rules, rules.packing
        self.table = HashTable(job, rules, Entry(explore, (), "aabaaaiiii"), spare=1)
        self._queue, self._starts, self._links, self._out = np.zeros((4, FIRST_SIZE), np.int64)
        self._bits = np.zeros(FIRST_SIZE, np.uint8)
        self._state = np.array([0, 0, UNWRITTEN, True])
        with job.limits.meter() as meter:
            seeds = iter(seeds)
            while some := list(islice(seeds, SEEDS)):
                self._give(rules.records(some).ravel(), 0, meter)
                while self._state[REPLY] != UNWRITTEN:
                    self._step(meter)
            self._state[SEEDING] = False
            while self._step(meter) != DONE:
                pass
        self.count = count = int(self._state[COUNT])
        self.records = self._queue[: count * self.packing.words].reshape(count, self.packing.words)
        links = self._links[: self._starts[count]]
        self.adjacency = Adjacency(self._starts[: count + 1], self._bits[:count], links)

    def _give(self, records: Ints, bits: int, meter: Meter) -> None:
        """Hand the kernel some records, as if the rules had written them."""
        self._out = self.table.memory.enlarged(self._out, len(records), meter)
        self._out[: len(records)], self._state[REPLY] = records, reply(len(records), bits)

    def _step(self, meter: Meter) -> int:
        table, state, words = self.table, self._state, self.packing.words
        arrays = self._queue, self._starts, self._bits, self._links, self._out, state
        status = table.run(meter, *arrays)
        number, count, answer, is_seeding = state.tolist()
        meter.advance(count - meter.done)
        record = self._queue[number * words :][:words]
        if status == TRAPPED:
            self._give(*self.rules.after_trap(record, answer, number), meter)
        elif status == FULL:
            self._make_room(top_of(answer), meter)
        elif status == PAUSED and number < count and not is_seeding:
            self.rules.watch(record, number, table.context)
        return status

    def _make_room(self, top: int, meter: Meter) -> None:
        enlarged, state, words = self.table.memory.enlarged, self._state, self.packing.words
        most = int(state[COUNT]) + top // words
        if top > len(self._out):
            self._out, state[REPLY] = enlarged(self._out, top, meter), UNWRITTEN
        while most > self.table.capacity:
            self.table.grow(meter)
        self._queue = enlarged(self._queue, most * words, meter)
        self._starts = enlarged(self._starts, most + 1, meter)
        self._bits = enlarged(self._bits, most, meter)
        self._links = enlarged(self._links, int(self._starts[state[NEXT]]) + top // words, meter)

    def numbering(self) -> "HashedNumbering[P]":
        return HashedNumbering(self.table, self.records)


class HashedNumbering(PackedNumbering[P]):
    """The numbers of an exploration's positions, read from its hash table."""

    def __init__(self, table: HashTable[P], records: Ints) -> None:
        self.table, self.packing, self.records = table, table.packing, records

    def number(self, key: P) -> int | None:
        slot = self.table.slot_of(key)
        return None if slot is None else int(slot[-1])
