"""Canonical forms with the rules compiled. They find every part; the arithmetic is Python's."""

from typing import Any

import numpy as np

from cgt.compiler.rules import with_rules
from cgt.compiler.streams import Parts
from cgt.model.cases import LEFT, RIGHT
from cgt.model.flags import FLAG_BITS, LAST, SECOND
from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.numbered import Numbers, Steps, Streams
from cgt.solvers.packed.explore import Exploration
from cgt.solvers.search.interpreted import Search

UNSEEN, OPEN, CLOSED = range(3)


def settle_parts(search: Search[P, Any]) -> None:
    """Give a search the worth of every part that it will need, unless play has a cycle."""
    job = search.job
    stream = Parts(job)
    seeds = stream.keys_of(job.position)
    found = with_rules(stream, FLAG_BITS, lambda rules: Exploration(job, rules, seeds))
    search.compiled = True
    order = _options_first(job, found.streams)
    if len(order) < found.count:
        return  # the search will meet the cycle, and name it
    with job.limits.meter(found.count) as meter:
        worths = _worths(search, found.streams, order, meter)
        keys = found.numbering().positions(range(found.count))
        search.worths.update(zip(keys, worths, strict=True))


def _options_first(job: Job[P], streams: Streams) -> Numbers:
    """The numbers of the positions, each after those of its stream. A cycle cuts the list short."""
    starts, bits, links = streams
    marks, places = np.zeros(len(bits), np.uint8), starts[:-1].copy()
    stack, order = np.empty((2, len(bits)), np.int64)
    steps = Steps(job, True, {sort_topologically: "aaabaa"})
    return order[: steps.run(sort_topologically, starts, links, places, marks, stack, order)]


def sort_topologically(
    starts: Numbers, links: Numbers, places: Numbers, marks: Numbers, stack: Numbers, order: Numbers
) -> int:
    """Depth first. `places` has how far each position has gone through its stream."""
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


def _worths(search: Search[P, Any], streams: Streams, order: Numbers, meter: Meter) -> list[Any]:
    theory, limits = search.theory, search.job.limits
    starts, bits, links = (each.data for each in streams)
    add, zero = theory.add, theory.zero()
    worths: list[Any] = [None] * len(order)
    sums: dict[tuple[Any, Any], Any] = {}

    def check_limits() -> None:
        limits.check_time()
        meter.watch_memory()

    with theory.working(check_limits):
        for number in meter.each(order.data):
            left = [zero] if bits[number] & 1 else []
            right = [zero] if bits[number] & 2 else []
            total = zero
            for link in links[starts[number] : starts[number + 1]]:
                worth = worths[link >> FLAG_BITS]
                if total is not zero:
                    pair = total, worth
                    worth = sums.get(pair) or sums.setdefault(pair, add(total, worth))
                if link & LAST:
                    (right if link & SECOND else left).append(worth)
                    worth = zero
                total = worth
            worths[number] = theory.combine([(LEFT, left), (RIGHT, right)])
    return worths
