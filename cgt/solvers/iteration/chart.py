"""Every reachable position of a game of chance, numbered, with its throws and moves in arrays."""

from collections.abc import Iterator
from typing import Any, Generic, NamedTuple

import numpy as np

from cgt.model.flags import CERTAIN, FLAG_BITS, NUMBER, PASSES
from cgt.model.job import Job
from cgt.protocol import P
from cgt.solvers.numbered import Adjacency, Numbering, Numbers, explore_in_python

BYTES_OF_POSITION, BYTES_OF_LINK = 42, 16  # beyond the successor buffers, at the most
MOST_POSITIONS = 1 << 31  # so that a target fits in 32 bits


class Arrays(NamedTuple):
    """Position n has the throws from `throws[n]` up to `throws[n + 1]`; likewise `moves`."""

    throws: Numbers
    moves: Numbers
    chances: Numbers  # by throw
    targets: Numbers  # by move, twice the number of its option, plus one if the turn passes


class Chart(Generic[P]):
    """The graph of a game of chance, in the arrays that value iteration sweeps."""

    def __init__(self, numbering: Numbering[P], adjacency: Adjacency) -> None:
        starts, bits, links = adjacency
        self.numbering, self.results = numbering, bits.copy()  # twice a finished position's value
        is_throw = (links.astype(np.uint8) & NUMBER).astype(bool)
        places = np.flatnonzero(is_throw)
        throws: Numbers = np.searchsorted(places, starts)
        chances = (links[places] >> FLAG_BITS).astype(np.float64)
        counts = np.diff(throws)
        if len(chances):
            totals = np.add.reduceat(chances, throws[:-1][counts > 0])
            chances /= np.repeat(totals, counts[counts > 0])
        moves = np.append(places, len(links)) - np.arange(len(places) + 1)
        targets = links[~is_throw]
        flags = targets.astype(np.uint32) & PASSES
        targets >>= FLAG_BITS
        self.arrays = Arrays(throws, moves, chances, targets.astype(np.uint32) * 2 + flags)


def chart_in_python(job: Job[P]) -> Chart[P]:
    rules = job.rules

    def successors_of(position: P) -> Iterator[tuple[Any, int]]:
        for case in rules.cases_at(position):
            yield int(case.probability * CERTAIN), NUMBER
            for option in rules.options(position, case):
                yield job.key(option), rules.passes_turn(position, option)

    return Chart(*explore_in_python(job, map(job.key, job.starts), successors_of))


def chart_compiled(job: Job[P]) -> Chart[P]:
    from cgt.compiler.rules import with_rules
    from cgt.compiler.successors import Throws
    from cgt.solvers.packed.explore import Exploration

    seeds = list(map(job.key, job.starts))
    found = with_rules(Throws(job), FLAG_BITS, lambda rules: Exploration(job, rules, seeds))
    with job.limits.meter() as meter:
        meter.done, budget = found.count, found.table.budget
        if found.count > MOST_POSITIONS:
            raise budget.exhausted(meter)
        budget.take(
            BYTES_OF_POSITION * found.count + BYTES_OF_LINK * len(found.adjacency.links), meter
        )
        return Chart(found.numbering(), found.adjacency)
