"""Retrograde analysis by counting options, for games in which positions repeat.

Working back from the finished positions, nearest first: a position is won once one move wins, and
lost once its count of other moves falls to zero. What is never reached in this way is a draw.
"""

import sys
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping

from cgt.errors import CycleError
from cgt.model.cases import PLAIN
from cgt.model.grades import DRAWN, ENDING, ENDLESS, MOVE, WON, after_move, finished, timed_of
from cgt.model.job import Job
from cgt.model.theories import Remoteness, Timed
from cgt.model.walk import first_keys
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count, times
from cgt.solvers.graded import Graded, counts_of, endings_of
from cgt.solvers.solver import Abilities, Saves, Solver

SECONDS_EACH = 100e-6
UNKNOWN_SIZE = 2.0  # the cost with no space to go by: more than any search
BYTES_EACH = 200


class Graph(Solver):
    name = "graph"
    abilities = Abilities((Remoteness,), Saves.RECORDS)

    def cost(self, job: Job[P]) -> float:
        return UNKNOWN_SIZE if job.space is None else times(job.space.size, SECONDS_EACH)

    def solve(self, job: Job[P]) -> "Analysed[P]":
        if job.compile:
            job.note("graph", "The solver graph runs in Python, even under --compile.")
        seeds: Iterable[P] = dict.fromkeys(first_keys(job))
        if job.all and job.space is not None:
            size = job.space.size
            job.limits.require(size * BYTES_EACH, f"A graph of {format_count(size)} positions")
            seeds = map(job.space.unrank, range(size))
        with job.limits.meter() as meter:
            numbers = {seed: number for number, seed in enumerate(meter.each(seeds))}
            meter.done = 0
            moves = MoveGraph(job, numbers, meter)
        with job.limits.meter(len(numbers)) as meter:
            grades = moves.grades(meter)
            for position, grade in zip(meter.each(numbers), grades, strict=True):
                numbers[position] = grade  # which spares a second dict
        if any(grade & ENDING >= DRAWN for grade in grades) and not job.cycles_are_real:
            raise CycleError(f"The twins of {job.rules.name} may make cycles that play has not.")
        return Analysed(job, numbers)


class Analysed(Graded[P]):
    def __init__(self, job: Job[P], grades: dict[P, int]) -> None:
        super().__init__(job, with_remoteness=True)
        self.whole, self.by_twins = job.all or not job.spaced, job.merges_twins
        self._grades = grades

    def grade(self, position: P) -> int | None:
        return self._grades.get(self.job.key(position))

    def items(self) -> Iterator[tuple[P, Timed]]:
        return ((key, timed_of(grade)) for key, grade in self._grades.items())

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        endings = set(endings_of(outcome))
        return (key for key, grade in self._grades.items() if grade & ENDING in endings)

    def counts(self) -> Mapping[str, int]:
        counts = Counter(grade & ENDING for grade in self._grades.values())
        return counts_of(counts[ending] for ending in endings_of(None))


class MoveGraph:
    """The moves into each position, as linked lists in flat arrays."""

    def __init__(self, job: Job[P], numbers: dict[P, int], meter: Meter) -> None:
        """Follow every move from the numbered positions, and number what they reach."""
        rules, positions = job.rules, list(numbers)
        self.results: dict[int, int] = {}  # the grades of finished positions
        self.undecided = array("q")  # how many moves of each position may yet not lose
        self.latest = array("q", [-1]) * len(positions)  # the last move into each position
        self.earlier = array("q")  # the move before it into the same position
        self.sources = array("q")  # twice the position moved from, plus one if the turn passes
        options = rules.quick_options(job.position)
        work, reported = meter.stride, 0
        for number, position in enumerate(positions):
            before = len(self.sources)
            try:
                for option in options(position, PLAIN):
                    key = job.key(option)
                    target = numbers.setdefault(key, len(positions))
                    if target == len(positions):
                        positions.append(key)
                        self.latest.append(-1)
                    self.earlier.append(self.latest[target])
                    self.latest[target] = len(self.sources)
                    self.sources.append(2 * number + rules.passes_turn(position, option))
                    if not (work := work - 1):
                        meter.advance(len(positions) - reported)
                        meter.watch_memory(reserve=3 * sys.getsizeof(numbers))
                        work, reported = meter.stride, len(positions)
            except Exception as error:
                raise rules.diagnose(error, position) from error
            self.undecided.append(len(self.sources) - before)
            if not self.undecided[number]:
                self.results[number] = finished(rules.result(position))

    def moves_into(self, number: int) -> Iterator[tuple[int, int]]:
        move = self.latest[number]
        while move >= 0:
            yield divmod(self.sources[move], 2)
            move = self.earlier[move]

    def grades(self, meter: Meter) -> list[int]:
        grades = [ENDLESS] * len(self.undecided)
        for number, grade in self.results.items():
            grades[number] = grade
        for ties in (False, True):  # a tie is worth reaching only where nothing wins
            queue = deque(n for n, grade in self.results.items() if (grade == DRAWN) == ties)
            for number in meter.each(_drain(queue)):
                for source, passes_turn in self.moves_into(number):
                    if grades[source] != ENDLESS:
                        continue
                    grade = after_move(grades[number], bool(passes_turn), MOVE)
                    self.undecided[source] -= 1
                    if ties or grade & ENDING == WON or not self.undecided[source]:
                        grades[source] = grade
                        queue.append(source)
        meter.done = 0
        return grades


def _drain(queue: deque[int]) -> Iterator[int]:
    while queue:
        yield queue.popleft()
