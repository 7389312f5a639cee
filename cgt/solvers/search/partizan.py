"""Canonical forms with the rules compiled. They find every part; the arithmetic is Python's."""

from collections.abc import Iterator

import numpy as np

from cgt.compiler.rules import with_rules
from cgt.compiler.successors import Parts
from cgt.model.cases import LEFT, RIGHT
from cgt.model.flags import FLAG_BITS, FLAGS, LAST, SECOND
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, Theory
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.numbered import Adjacency, Numbering, Numbers, Steps
from cgt.solvers.packed.explore import Exploration
from cgt.solving.solution import Solution
from cgt.values.forms import Form

UNSEEN, OPEN, CLOSED = range(3)
LAST_OF_SECOND = LAST | SECOND


def compiled_forms(job: Job[P]) -> "CompiledForms[P] | None":
    """Find the value of every part that play reaches. Return None if there is a cycle."""
    expander = Parts(job)
    seeds = expander.keys_of(job.position)
    found = with_rules(expander, FLAG_BITS, lambda rules: Exploration(job, rules, seeds))
    order = _options_first(job, found.adjacency)
    if len(order) < found.count:
        return None
    with job.limits.meter(found.count) as meter:
        values = _values(job.require(CanonicalForms), found.adjacency, order, meter)
    return CompiledForms(job, found.numbering(), values)


class CompiledForms(Solution[P]):
    compiled = True
    stored_theory: CanonicalForms

    def __init__(self, job: Job[P], numbering: Numbering[P], values: list[Form]) -> None:
        super().__init__(job, job.require(CanonicalForms))
        self.merges_twins, self._numbering, self._values = job.merges_twins, numbering, values

    def stored_value(self, position: P) -> Form | None:
        total = self.stored_theory.zero()
        for part in self.job.rules.parts(position):
            if (number := self._numbering.number(self.job.key(part))) is None:
                return None
            total = self.stored_theory.add(total, self._values[number])
        return total

    def by_part(self) -> Iterator[tuple[P, Form]]:
        keys = self._numbering.positions(range(len(self._values)))
        return zip(keys, self._values, strict=True)


def _options_first(job: Job[P], adjacency: Adjacency) -> Numbers:
    """Order the positions' numbers so that each follows its successors. A cycle cuts it short."""
    starts, bits, links = adjacency
    marks, places = np.zeros(len(bits), np.uint8), starts[:-1].copy()
    stack, order = np.empty((2, len(bits)), np.int64)
    steps = Steps(job, True, {sort_topologically: "aaabaa"})
    return order[: steps.run(sort_topologically, starts, links, places, marks, stack, order)]


def sort_topologically(
    starts: Numbers, links: Numbers, places: Numbers, marks: Numbers, stack: Numbers, order: Numbers
) -> int:
    """Sort depth first. `places` has how far each position has gone through its successors."""
    closed = 0
    for root in range(len(marks)):
        stack[0], depth = root, 1 if marks[root] == UNSEEN else 0
        while depth:
            number = stack[depth - 1]
            marks[number] = OPEN
            if places[number] == starts[number + 1]:
                marks[number], order[closed] = CLOSED, number
                depth, closed = depth - 1, closed + 1
                continue
            part = links[places[number]] >> FLAG_BITS
            places[number] += 1
            if marks[part] == OPEN:
                return closed
            if marks[part] == UNSEEN:
                stack[depth], depth = part, depth + 1
    return closed


def _values(theory: Theory[Form], adjacency: Adjacency, order: Numbers, meter: Meter) -> list[Form]:
    starts, bits = adjacency.starts.data, adjacency.bits.data
    parts = (adjacency.links >> FLAG_BITS).data
    flags = (adjacency.links.astype(np.uint8) & FLAGS).tobytes()
    add, zero = theory.add, theory.zero()
    values = [zero] * len(order)
    sums: dict[tuple[Form, Form], Form] = {}

    def check_limits() -> None:
        meter.limits.check_time()
        meter.watch_memory()

    with theory.working(check_limits):
        for number in meter.each(order.data):
            left = [zero] if bits[number] & 1 else []
            right = [zero] if bits[number] & 2 else []
            first, last, total = starts[number], starts[number + 1], zero
            for part, flag in zip(parts[first:last], flags[first:last], strict=True):
                value = values[part]
                if total is not zero:
                    pair = total, value
                    value = sums.get(pair) or sums.setdefault(pair, add(total, value))
                    total = zero
                if flag == LAST:
                    left.append(value)
                elif flag == LAST_OF_SECOND:
                    right.append(value)
                else:
                    total = value
            values[number] = theory.combine([(LEFT, left), (RIGHT, right)])
    return values
