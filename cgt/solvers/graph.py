"""Retrograde analysis by counting options, for games in which positions repeat.

Working back from the finished positions, nearest first: a position is won once one move wins, and
lost once its count of other moves falls to zero. What is never reached in this way is a draw.
"""

import sys
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.limits import Meter
from cgt.runtime.notes import note
from cgt.runtime.units import format_count
from cgt.solvers.scores import (
    DRAWN,
    ENDLESS,
    KIND,
    MOVE,
    NO_MOVE,
    WON,
    MemoSolution,
    finished,
    improve,
)
from cgt.solvers.solver import Solver, times

SECONDS_EACH = 100e-6
BYTES_EACH = 200


class Graph(Solver):
    name = "graph"
    _counts_moves = True
    _saves = "records"

    def cost(self, job: Job[Any]) -> float:
        return 2.0 if job.space is None else times(job.space.size, SECONDS_EACH)

    def solve(self, job: Job[P]) -> "Analysed[P]":
        if job.compile:
            note("The solver graph runs in Python, even under --compile.")
        seeds: Iterable[P] = [job.key(job.position)]
        if job.all and job.space is not None:
            size = job.space.size
            job.limits.require(size * BYTES_EACH, f"A graph of {format_count(size)} positions")
            seeds = map(job.space.unrank, range(size))
        with job.limits.meter() as meter:
            numbers = {seed: number for number, seed in enumerate(meter.each(seeds))}
            meter.done = 0
            moves = MoveGraph(job, numbers, meter)
        with job.limits.meter(len(numbers)) as meter:
            scores = moves.score(meter)
            for position, score in zip(meter.each(numbers), scores, strict=True):
                numbers[position] = score
        return Analysed(job, numbers)


class Analysed(MemoSolution[P]):
    def __init__(self, job: Job[P], scores: dict[P, int]) -> None:
        super().__init__(job)
        self.scores = scores
        self._settled_all = job.all or not job.spaced

    def _knows_remoteness(self) -> bool:
        return True


class MoveGraph:
    """The moves into each position, as linked lists in flat arrays."""

    def __init__(self, job: Job[P], numbers: dict[P, int], meter: Meter) -> None:
        """Follow every move from the numbered positions, and number what they reach."""
        rules, positions = job.rules, list(numbers)
        self.results: dict[int, int] = {}  # the scores of finished positions
        self.undecided = array("q")  # how many moves of each position may yet not lose
        self.latest = array("q", [-1]) * len(positions)  # the last move into each position
        self.earlier = array("q")  # the move before it into the same position
        self.sources = array("q")  # twice the position moved from, plus one if the turn passes
        work, reported = meter.stride, 0
        for number, position in enumerate(positions):
            before = len(self.sources)
            try:
                for option in job.game.options(position):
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

    def score(self, meter: Meter) -> list[int]:
        scores = [ENDLESS] * len(self.undecided)
        for number, score in self.results.items():
            scores[number] = score
        for ties in (False, True):  # a tie is worth reaching only where nothing wins
            queue = deque(n for n, score in self.results.items() if (score == DRAWN) == ties)
            for number in meter.each(_drain(queue)):
                for source, passes_turn in self.moves_into(number):
                    if scores[source] != ENDLESS:
                        continue
                    score = improve(NO_MOVE, scores[number], bool(passes_turn), MOVE)
                    self.undecided[source] -= 1
                    if ties or score & KIND == WON or not self.undecided[source]:
                        scores[source] = score
                        queue.append(source)
        meter.done = 0
        return scores


def _drain(queue: deque[int]) -> Iterator[int]:
    while queue:
        yield queue.popleft()
