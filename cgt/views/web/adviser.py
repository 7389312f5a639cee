"""The solutions that the page's worker keeps, and how it comes by them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from cgt.errors import LimitError, TableError
from cgt.model.job import Job
from cgt.play.opponent import Opponent
from cgt.protocol import Game, P
from cgt.runtime.limits import Limits
from cgt.solving.cache import holds, solved
from cgt.solving.entry import new_job, open_solution, open_table
from cgt.solving.solution import Solution

KEPT = 4  # games, each with its solution
SECONDS_FOR_VALUES = 3.0  # after which a proof of who wins must do
HURRY = 2.0  # seconds for the later positions of a game that has proved too large


class Setup(NamedTuple):
    """What `cgt serve` was started with."""

    seconds: float  # for one request
    memory: int
    table: str | None = None  # a finished one, of one game


class Adviser:
    def __init__(self, setup: Setup) -> None:
        self._setup, self.limits = setup, Limits(setup.memory)
        self._kept: dict[object, Opponent[Any]] = {}

    @contextmanager
    def on(self, key: object, game: Game[P], position: P, hurried: bool) -> Iterator[Opponent[P]]:
        """An opponent for a position, to be asked within the time limit. `key` names the game."""
        # A clock, since a search would spend most of a `time_limit` on every move.
        with self.limits.clock(min(self._setup.seconds, HURRY if hurried else math.inf)):
            opponent = self._kept.pop(key, None)
            if opponent is None or not _can_answer(opponent.solution, position):
                opponent = Opponent(self._solution(game, position))
            self._kept = dict([*self._kept.items(), (key, opponent)][-KEPT:])
            yield opponent

    def _solution(self, game: Game[P], position: P) -> Solution[P]:
        if self._setup.table:
            with suppress(TableError):  # it is for another game, or other parameters
                job = new_job(game, None, limits=self.limits, table=open_table(self._setup.table))
                if _can_answer(solution := open_solution(job, position_given=False), position):
                    return solution
        return self._solved(new_job(game, position, limits=self.limits))

    def _solved(self, job: Job[P]) -> Solution[P]:
        if not job.theory.fallback:
            return solved(job)
        seconds = min(SECONDS_FOR_VALUES, self.limits.seconds_left() / 4)
        with suppress(LimitError), self.limits.trial(seconds):
            return solved(job)
        return solved(job.without_value())


def _can_answer(solution: Solution[P], position: P) -> bool:
    """An exact solution of a game of chance refuses a position that needs an estimate."""
    if solution.job.theory.has_tolerance and solution.exact:
        return holds(solution, solution.job.rules.admit(position), solution.job.theory)
    return True
