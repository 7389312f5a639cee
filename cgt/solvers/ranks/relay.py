"""Evaluate a run of ranks with help. One thread must do so in order, but others can run the rules.

In each *lap* the helpers survey some ranks ahead. Meanwhile that thread evaluates the surveys of
the lap before, which is quick, and then the ranks up to the helpers', from the rules.
"""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial
from time import monotonic
from typing import Protocol

from cgt.runtime.progress import STEP
from cgt.solvers.ranks.surveys import Survey, survey
from cgt.tables.tasks import Advance, Crew, Task

MOST_MOVES = 1 << 21  # of one survey
LAP = 15  # times the least task that is worth handing out
FIRST_RANKS = 256
SHARE_WORTH_HAVING = (
    0.7  # of the time that the rules take, to evaluate the same ranks from a survey
)
LAPS_TO_JUDGE = 20


class Evaluating(Protocol):
    """Either is called only once all lower ranks are evaluated."""

    def by_rules(self, first: int, last: int, advance: Advance) -> None: ...

    def by_survey(self, survey: Survey, advance: Advance) -> None: ...


class Pace:
    """Seconds for each rank, as they have been of late."""

    def __init__(self) -> None:
        self._seconds = self._ranks = 0.0

    def add(self, seconds: float, ranks: int) -> None:
        if ranks:
            self._seconds, self._ranks = self._seconds * 0.7 + seconds, self._ranks * 0.7 + ranks

    def seconds(self, ranks: int) -> float:
        return ranks * self._seconds / self._ranks if self._ranks else 0.0

    def ranks(self, seconds: float) -> int:
        if not self._seconds:
            return FIRST_RANKS
        return int(max(0.0, seconds) * self._ranks / self._seconds)


class Relay:
    def __init__(self, crew: Crew, sweep: Evaluating) -> None:
        self._crew, self._sweep = crew, sweep
        self._ruling, self._surveying, self._evaluating = Pace(), Pace(), Pace()
        self._most_ranks = MOST_MOVES // 4  # of a survey, lest their moves not fit
        self._laps, self._lateness = 0, 0.0

    @property
    def _pays(self) -> bool:
        """A survey lists every move, where the rules stop at the first that wins."""
        is_cheaper = self._evaluating.seconds(1) < SHARE_WORTH_HAVING * self._ruling.seconds(1)
        return self._laps < LAPS_TO_JUDGE or is_cheaper

    def evaluate(self, first: int, last: int, advance: Advance) -> None:
        stopped, surveys, rank = threading.Event(), list[Survey](), first
        handed_out = first  # the ranks below this are evaluated, or in `surveys`
        with ThreadPoolExecutor(1) as pool:
            try:
                while rank < last:
                    own_stop, runs = self._plan(handed_out, last, surveys)
                    started, future = monotonic(), pool.submit(self._survey, runs, stopped)
                    for each in surveys:
                        self._rule(rank, each.first, advance)
                        self._evaluate(each, advance)
                        rank = each.stop
                    self._rule(rank, own_stop, advance)
                    rank, handed_out = own_stop, runs[-1].stop if runs else own_stop
                    while not wait([future], STEP).done:
                        advance(0)
                    surveys, finished = future.result()
                    self._learn(surveys, finished - started)
            finally:
                stopped.set()

    def _plan(self, first: int, last: int, surveys: list[Survey]) -> tuple[int, list[range]]:
        """Up to where this thread is to evaluate, and the runs to be surveyed after that."""
        lap = LAP * self._crew.least_seconds
        length = max(1, min(self._most_ranks, self._surveying.ranks(lap)))
        seconds = self._surveying.seconds(length) + self._lateness if self._pays else lap
        seconds -= self._evaluating.seconds(sum(len(each.ends) for each in surveys))
        stop = min(last, first + max(FIRST_RANKS, self._ruling.ranks(seconds)))
        starts = range(stop, last, length)[: self._crew.size if self._pays else 0]
        return stop, [range(start, min(last, start + length)) for start in starts]

    def _survey(self, runs: list[range], stopped: threading.Event) -> tuple[list[Survey], float]:
        def look_up(_: int) -> None:
            if stopped.is_set():
                raise CancelledError

        done: dict[int, Survey] = {}
        tasks = {index: Task(partial(survey, run, MOST_MOVES)) for index, run in enumerate(runs)}
        self._crew.run(tasks, done.__setitem__, look_up)
        return [done[index] for index in tasks], monotonic()

    def _learn(self, surveys: list[Survey], seconds: float) -> None:
        self._laps += 1
        if not surveys:
            return
        ranks, moves = (
            sum(len(each.ends) for each in surveys),
            sum(len(each.moves) for each in surveys),
        )
        self._surveying.add(sum(each.seconds for each in surveys), ranks)
        self._most_ranks = MOST_MOVES * ranks // (2 * (moves + ranks) + 1)
        # The first laps also wait for the helpers to compile.
        late = min(seconds - max(each.seconds for each in surveys), LAP * self._crew.least_seconds)
        self._lateness = (self._lateness + late) / 2

    def _rule(self, first: int, last: int, advance: Advance) -> None:
        started = monotonic()
        self._sweep.by_rules(first, last, advance)
        self._ruling.add(monotonic() - started, last - first)

    def _evaluate(self, each: Survey, advance: Advance) -> None:
        started = monotonic()
        self._sweep.by_survey(each, advance)
        self._evaluating.add(monotonic() - started, len(each.ends))
