"""The search for components, with the rules in Python."""

import sys
from collections.abc import Iterable

import numpy as np

from cgt.model.arrays import Ints
from cgt.model.fitting import tightest
from cgt.model.flags import CERTAIN, FLAG_BITS, NUMBER
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.model.walk import watched
from cgt.protocol import P
from cgt.protocol.scalars import plain_numbers
from cgt.runtime.progress import Meter
from cgt.solvers.iteration.narrowing import Narrowing
from cgt.solvers.iteration.search import Checkpoints, Search
from cgt.solvers.iteration.tarjan import COUNT, EXHAUSTED, NO_ROOM, ROOTS
from cgt.solvers.numbered import Numbering


class InterpretedSearch(Search[P]):
    """Numbers positions by a dict, and runs the search's kernel as Python."""

    compiled = False

    def __init__(self, job: Job[P], checkpoints: Checkpoints[P]) -> None:
        super().__init__(job, checkpoints)
        self._keys: list[P] = []
        self._numbers: dict[P, int] = {}
        self._restored = range(0)  # the numbers of the keys that have come from records

    def _number(self, key: P) -> int:
        number = self._numbers.setdefault(key, len(self._keys))
        if number == len(self._keys):
            self._keys.append(plain_numbers(key))
        elif number in self._restored:  # a record cannot tell True from 1, but the rules may
            self._keys[number] = plain_numbers(key)
        return number

    def _add(self, keys: Iterable[P], meter: Meter) -> list[int]:
        numbers = list(map(self._number, keys))
        self.arrays.reserve_positions(len(self._keys), meter)
        self.arrays.state[COUNT] = len(self._keys)
        return numbers

    def add_keys(self, keys: list[P], meter: Meter) -> None:
        self._add(keys, meter)

    def add_records(self, packing: Packing, records: Ints, meter: Meter) -> Ints:
        numbers = self._add(packing.unpack(records), meter)
        self._restored = range(self.arrays.state[ROOTS], len(self._keys))
        return np.array(numbers, np.int64)

    def records_of(self, numbers: Ints) -> tuple[Packing, Ints]:
        keys = [self._keys[number] for number in numbers.tolist()]
        packing = Packing(tightest(keys), FLAG_BITS)
        return packing, packing.pack(keys)

    def numbering(self) -> Numbering[P]:
        return Numbering(self._keys, self._numbers)

    def _expand(self, position: P) -> tuple[list[int], int]:
        """Return a position's links and its two bits, as `Stack.push` takes them."""
        job, rules, links = self.job, self.job.rules, []
        try:
            for case in rules.cases_at(position):
                links.append(int(case.probability * CERTAIN) << FLAG_BITS | NUMBER)
                for option in watched(rules.options(position, case), job.limits):
                    number = self._number(job.key(option))
                    links.append(number << FLAG_BITS | rules.passes_turn(position, option))
        except Exception as error:
            raise rules.diagnose(error, position) from error
        return links, 0 if links else rules.result(position) + 1

    def pop(self) -> None:
        self.arrays.stack_for_python().pop()

    def fill_batch(self, narrowing: Narrowing[P], meter: Meter) -> bool:
        arrays, work = self.arrays, meter.stride
        stack = arrays.stack_for_python()
        while (number := stack.step()) not in (NO_ROOM, EXHAUSTED):
            work -= 1
            if number >= 0:
                links, bits = self._expand(self._keys[number])
                if not stack.has_room(len(links)):
                    arrays.make_room(len(links), meter)
                    stack = arrays.stack_for_python()
                stack.state[COUNT] = len(self._keys)
                stack.push(number, links, len(links), bits)
                work -= len(links)
            if work <= 0:
                narrowing.check_limits()
                meter.watch_memory(reserve=3 * sys.getsizeof(self._numbers))
                work = meter.stride
        narrowing.check_limits()
        return number == NO_ROOM
