"""Every reachable position of a game of chance, numbered, with its throws and moves in arrays."""

import sys
from array import array
from typing import Any, Generic, NamedTuple, TypeAlias

import numpy as np

from cgt.model.job import Job
from cgt.model.walk import WATCHED
from cgt.protocol import P

Numbers: TypeAlias = Any  # an array while it grows, then NumPy's, or in Python a view of that


class Arrays(NamedTuple):
    """Position n has the throws from `throws[n]` up to `throws[n + 1]`; likewise `moves`."""

    throws: Numbers
    results: Numbers  # by position, twice its value if it is finished
    moves: Numbers
    chances: Numbers  # by throw
    targets: Numbers  # by move, twice the number of its option, plus one if the turn passes


class Chart(Generic[P]):
    def __init__(self, arrays: Arrays, positions: list[P], numbers: dict[P, int]) -> None:
        self.arrays, self._positions, self._numbers = arrays, positions, numbers

    def number(self, key: P) -> int | None:
        return self._numbers.get(key)

    def position(self, number: int) -> P:
        return self._positions[number]


def chart_in_python(job: Job[P]) -> Chart[P]:
    rules = job.rules
    positions = [job.key(job.position)]
    numbers = {positions[0]: 0}
    found = Arrays(array("q", [0]), array("b"), array("q", [0]), array("d"), array("q"))
    with job.limits.meter() as meter:
        for number, position in enumerate(meter.each(positions)):
            throws = rules.cases_at(position)
            for case in throws:
                for option in rules.options(position, case):
                    key = job.key(option)
                    target = numbers.setdefault(key, len(positions))
                    if target == len(positions):
                        positions.append(key)
                    found.targets.append(2 * target + rules.passes_turn(position, option))
                found.chances.append(case.probability)
                found.moves.append(len(found.targets))
            found.throws.append(len(found.chances))
            found.results.append(0 if throws else rules.result(position) + 1)
            if (number + 1) % WATCHED == 0:
                meter.watch_memory(reserve=2 * sys.getsizeof(numbers))
    arrays = Arrays(*(np.frombuffer(each, each.typecode) for each in found))
    return Chart(arrays, positions, numbers)
