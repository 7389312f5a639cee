"""Every reachable position of a game of chance, numbered, with its throws and moves in arrays."""

import sys
from array import array
from collections.abc import Callable
from typing import Any, Generic, NamedTuple

import numpy as np

from cgt.model.job import Job
from cgt.model.kinds import ChanceRules
from cgt.protocol import P


class Arrays(NamedTuple):
    """Position n has the throws from `throws[n]` up to `throws[n + 1]`; likewise `moves`."""

    throws: Any
    results: Any  # by position, twice its value if it is finished
    moves: Any
    chances: Any  # by throw
    targets: Any  # by move, twice the number of its option, plus one if the turn passes


class Chart(Generic[P]):
    def __init__(self, arrays: Arrays, number: Callable[[P], int], position: Callable[[int], P]):
        """`number` gives -1 for a position that is not on the chart."""
        self.arrays, self.number, self.position = arrays, number, position


def chart_in_python(job: Job[P]) -> Chart[P]:
    rules = job.rules
    assert isinstance(rules, ChanceRules)
    positions = [job.key(job.position)]
    numbers = {positions[0]: 0}
    found = Arrays(array("q", [0]), array("b"), array("q", [0]), array("d"), array("q"))
    with job.limits.meter() as meter:
        for number, position in enumerate(meter.each(positions)):
            throws = rules.throws(position)
            for throw, chance in throws:
                for option in rules.options(position, throw):
                    key = job.key(option)
                    target = numbers.setdefault(key, len(positions))
                    if target == len(positions):
                        positions.append(key)
                    found.targets.append(2 * target + rules.passes_turn(position, option))
                found.chances.append(chance)
                found.moves.append(len(found.targets))
            found.throws.append(len(found.chances))
            found.results.append(0 if throws else rules.result(position) + 1)
            if number % 4096 == 4095:
                meter.watch_memory(reserve=2 * sys.getsizeof(numbers))
    arrays = Arrays(*(np.frombuffer(each, each.typecode) for each in found))
    return Chart(arrays, lambda key: numbers.get(key, -1), positions.__getitem__)
