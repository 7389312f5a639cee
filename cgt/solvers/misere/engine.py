"""Own the arrays of the misère searches, and serve their kernel: compiled, or in Python."""

from functools import reduce
from itertools import count
from typing import TYPE_CHECKING, Generic, NamedTuple

import numpy as np

from cgt.errors import CycleError
from cgt.model.arrays import Ints
from cgt.model.flags import FLAGS, reply
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.solvers.misere import kernel, store
from cgt.solvers.misere.expander import SizedParts
from cgt.solvers.misere.kernel import (
    DEEPEST,
    FIRST,
    FORMS_END,
    KIND,
    PAIRS_HELD,
    PARTS_HELD,
    RECORD,
    RESULT,
    SECOND,
    STAMPS,
    TAG,
    TAG_BITS,
    WORK,
)
from cgt.solvers.packed.memory import MemoryAccount
from cgt.values.misere.form import MisereForm, of_canonical

if TYPE_CHECKING:
    from cgt.compiler.rules import CompiledRules

FIRST_SLOTS, FIRST_WORDS = 1 << 11, 1 << 10
LOAD = 0.7  # of a memo
MARGIN = 4 * DEEPEST  # entries that may yet be made, once the work of one call has run out
MOST_WORK = 1 << 15  # in one call, so that the rules are audited often enough
MOST_PROOFS = 6  # for the value of one position, in a game without parts
MOST_STAMPS = 1 << 31
REHASHED = 1 << 20  # slots at a time


class Goal(NamedTuple):
    kind: int
    first: int = 0
    second: int = 0
    record: tuple[int, ...] = ()


class RulesInPython(Generic[P]):
    """Stands in for compiled rules. A record is a number, which each key is given when met."""

    def __init__(self, expander: SizedParts[P]) -> None:
        self._expander = expander
        self.keys: list[P] = []
        self._numbers: dict[P, int] = {}

    def record(self, key: P, tag: int) -> int:
        number = self._numbers.setdefault(key, len(self.keys))
        if number == len(self.keys):
            self.keys.append(key)
        return number << TAG_BITS | tag

    def refuel(self) -> None:
        pass

    def expand(self, rules: int, context: int, buffer: Ints, at: int, top: int) -> int:
        found, bits = self._expander.in_python(self.keys[buffer[at] >> TAG_BITS])
        if top + len(found) <= len(buffer):
            for place, (key, tag) in enumerate(found, top):
                buffer[place] = self.record(key, tag)
        return reply(top + len(found), bits)


class Engine(Generic[P]):
    """Finds the forms of one game's positions, as numbers, and their misère Grundy values."""

    def __init__(self, expander: SizedParts[P], rules: "CompiledRules[P] | None") -> None:
        self._expander, self._rules, self._job = expander, rules, expander.job
        self._in_python, limits = RulesInPython(expander), expander.job.limits
        self._words = words = rules.packing.words if rules else 1
        source = kernel.CompiledSource() if rules else self._in_python
        self._pursue = LazyKernel(limits, bool(rules), kernel.pursue, source, words)
        self._rehash = {
            each: LazyKernel(limits, bool(rules), store.rehash, each) for each in {1, words}
        }
        self._memory = MemoryAccount(limits)
        self._forms = np.zeros(FIRST_WORDS, np.uint32)
        self._forms[: store.HEADER] = store.ZERO
        self._parts = np.zeros(FIRST_SLOTS * (words + 1), np.int64)
        self._pairs = np.zeros(FIRST_SLOTS * 2, np.int64)
        self._buffer, self._given = np.zeros(FIRST_WORDS, np.int64), np.zeros(0, np.int64)
        self._given_end = 0
        self._state = np.zeros(RECORD + words, np.int64)
        self._state[FORMS_END] = store.HEADER
        self._heaps, self._values_all = [0], False
        self._objects = {0: MisereForm(0)}
        if rules:
            from cgt.compiler.back.machine import Context

            self._context = Context()

    # Questions

    def forms_of_parts(self, position: P) -> list[int]:
        with self._job.limits.meter() as meter:
            return [self._form(record, meter) for record in self._records(position)]

    def total(self, forms: list[int]) -> int:
        with self._job.limits.meter() as meter:
            return reduce(lambda a, b: self._reach(Goal(kernel.ADD, a, b), meter), sorted(forms), 0)

    def is_won(self, position: P, heap: int = 0) -> bool:
        """Return whether the player to move wins a position, beside a Nim heap."""
        if self._values_all:
            return self.value(position) != heap
        records = sorted(self._records(position), key=lambda record: record[0] & TAG)
        with self._job.limits.meter() as meter:
            while len(self._heaps) <= heap:
                self._heaps.append(self._reach(Goal(kernel.NEXT_HEAP, self._heaps[-1]), meter))
            side = self._heaps[heap]
            for record in records[:-1]:
                side = self._reach(Goal(kernel.ADD, side, self._form(record, meter)), meter)
            if not records:
                return self.value_of(side) != 0
            return bool(self._reach(Goal(kernel.WINS, 0, side, records[-1]), meter))

    def value(self, position: P) -> int:
        """Return the misère Grundy value, which is the one Nim heap beside which it is lost.

        Each heap takes a proof. So for a large value it is quicker to value every position, which
        can be done where there are no parts to add.
        """
        if self._expander.has_parts:
            return next(heap for heap in count() if not self.is_won(position, heap))
        for heap in range(0 if self._values_all else MOST_PROOFS):
            if not self.is_won(position, heap):
                return heap
        self._values_all = True
        (record,) = self._records(position)
        with self._job.limits.meter() as meter:
            return self._reach(Goal(kernel.VALUE_OF, record=record), meter)

    def value_of(self, form: int) -> int:
        return int(self._forms[form + store.VALUE])

    def as_object(self, form: int) -> MisereForm:
        objects, words = self._objects, self._forms.data

        def options_of(each: int) -> list[int]:
            return words[each + store.HEADER : each + store.HEADER + words[each]].tolist()

        with self._job.limits.meter() as meter:
            new: set[int] = set()
            level = {form}
            while level := {each for each in level - new if each not in objects}:
                new |= level
                level = set().union(*map(options_of, meter.each(level)))
            for done, each in enumerate(sorted(new)):
                objects[each] = of_canonical(frozenset(map(objects.__getitem__, options_of(each))))
                if not done % FIRST_WORDS:
                    meter.advance(0)
                    meter.watch_memory()
        return objects[form]

    def _form(self, record: tuple[int, ...], meter: Meter) -> int:
        return self._reach(Goal(kernel.FORM_OF, record=record), meter)

    def _records(self, position: P) -> list[tuple[int, ...]]:
        tagged = self._expander.tagged(position)
        if not self._rules:
            return [(self._in_python.record(key, tag),) for key, tag in tagged]
        rows = self._rules.records([key for key, _ in tagged]).tolist() if tagged else []
        return [(row[0] | tag, *row[1:]) for row, (_, tag) in zip(rows, tagged, strict=True)]

    # Serving the kernel

    def _reach(self, goal: Goal, meter: Meter) -> int:
        """Return a goal's result. One that lies too deep beneath it is reached first."""
        goals, state = {goal: None}, self._state  # a stack, in which a repeat is quick to find
        while goals:
            status = self._try(next(reversed(goals)), meter)
            if status == kernel.DONE:
                goals.popitem()
            elif status == kernel.TOO_DEEP:
                if (deeper := self._deeper_goal()) in goals:
                    raise self._cycle_error()
                goals[deeper] = None
                meter.advance(DEEPEST)  # so that an endless descent is counted too
            elif status == kernel.BUFFER_FULL:
                self._buffer = self._memory.enlarged(self._buffer, int(state[RESULT]), meter)
            elif status == kernel.FORMS_FULL:
                self._forms = self._memory.enlarged(self._forms, int(state[RESULT]), meter)
                if len(self._forms) > store.MOST_WORDS:
                    raise self._memory.exhausted(meter)
            elif status == kernel.TRAPPED:
                self._expand_in_python(meter)
            elif self._rules:
                self._rules.watch(self._record_in_hand(), int(state[PARTS_HELD]), self._context)
            if status == kernel.TOO_DEEP or not self._rules:  # then Python's objects grow
                meter.watch_memory()
        return int(state[RESULT])

    def _try(self, goal: Goal, meter: Meter) -> int:
        state, work = self._state, min(meter.stride, MOST_WORK)
        work = min(work, FIRST_SLOTS + int(state[PARTS_HELD] + state[PAIRS_HELD]))
        self._parts = self._with_room(self._parts, self._words, state[PARTS_HELD] + work, meter)
        self._pairs = self._with_room(self._pairs, 1, state[PAIRS_HELD] + 2 * work, meter)
        if state[STAMPS] > MOST_STAMPS:
            raise self._memory.exhausted(meter)
        state[WORK], state[KIND], state[FIRST], state[SECOND] = work, *goal[:3]
        self._buffer[: len(goal.record)] = goal.record
        addresses = (self._rules.address, self._context.address) if self._rules else (0, 0)
        arrays = self._forms, self._parts, self._pairs, self._buffer, self._given, state
        status = -self._pursue(*arrays, *addresses)
        meter.advance(work - int(state[WORK]))
        return status

    def _with_room(self, slots: Ints, words: int, entries: int, meter: Meter) -> Ints:
        """Return a memo, or a larger copy of it, in which so many entries fit."""
        length = len(slots)
        while entries + MARGIN > LOAD * length / (words + 1):
            length *= 2
        if length == len(slots):
            return slots
        self._memory.take(8 * length, meter)
        larger, step = np.zeros(length, np.int64), REHASHED * (words + 1)
        for at in range(0, len(slots), step):
            self._rehash[words](larger, slots[at : at + step])
            meter.limits.check_time()
        self._memory.taken -= slots.nbytes
        return larger

    def _record_in_hand(self) -> Ints:
        record = self._state[RECORD:].copy()
        record[0] &= ~TAG
        return record

    def _deeper_goal(self) -> Goal:
        kind, first, second, lowest, *others = self._state[KIND:].tolist()
        if kind < kernel.ADD:
            return Goal(kind, 0, second, (lowest & ~FLAGS, *others))
        return Goal(kind, first, second)

    def _expand_in_python(self, meter: Meter) -> None:
        """List the successors of a part at which the rules have trapped, for the kernel to keep."""
        assert self._rules is not None
        record = self._record_in_hand()
        state = self._state
        start = self._given_end
        records, bits = self._rules.after_trap(record, int(state[RESULT]), int(state[PARTS_HELD]))
        end = start + 1 + len(records)
        self._given = self._memory.enlarged(self._given, end, meter)
        self._given[start], self._given[start + 1 : end] = reply(len(records), bits), records
        self._given_end = end
        self._try(Goal(kernel.GIVE, start, record=tuple(record.tolist())), meter)

    def _cycle_error(self) -> CycleError:
        record, rules = self._record_in_hand(), self._job.rules
        if self._rules:
            (key,) = self._rules.packing.unpack(record)
        else:
            key = self._in_python.keys[record[0] >> TAG_BITS]
        return CycleError(
            f"{rules.name} has a cycle through {rules.show(key)}, so it has no misère Grundy value."
        )
