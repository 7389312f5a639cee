"""Memoised depth-first search, with its own stack, for any hashable position."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from cgt.errors import CycleError
from cgt.game import Outcome, P
from cgt.job import Job
from cgt.limits import Meter
from cgt.solvers.scores import (
    KIND,
    MOVE,
    NO_MOVE,
    OUTCOMES,
    WON,
    ScoredSolution,
    finished,
    improve,
)
from cgt.solvers.solver import Solver, times
from cgt.units import format_count
from cgt.walk import everything

OPEN = -2  # in place of a score, while a position is on the stack
NEVER = -3  # equal to no score
SECONDS_EACH = 50e-6
BYTES_EACH = 100
SHOWN = 8  # positions of a cycle


class DepthFirst(Solver):
    name = "dfs"
    _counts_moves = True

    def cost(self, job: Job[Any]) -> float:
        return 1.0 if job.space is None else times(job.space.size, SECONDS_EACH)

    def solve(self, job: Job[P]) -> "Searched[P]":
        solution = Searched(job)
        if job.all and job.space is not None:
            size = job.space.size
            job.limits.require(size * BYTES_EACH, f"A search of {format_count(size)} positions")
            with job.limits.meter(size) as meter:
                for position in everything(job, Meter(job.limits, size)):
                    solution.search(position, meter)
        else:
            with job.limits.meter() as meter:
                solution.search(job.key(job.position), meter)
                # Whoever asks who wins will ask how: settle the moves within the same limits.
                for option in meter.each(job.rules.options(job.position)):
                    solution.search(job.key(option), meter)
        return solution


class Searched(ScoredSolution[P]):
    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self._scores: dict[P, int] = {}

    def _covers(self, position: P) -> bool:
        # Searching on from elsewhere would add strangers to the positions counted.
        return not self.job.all or self.job.key(position) in self._scores

    def _score(self, position: P) -> int:
        key = self.job.key(position)
        if key not in self._scores:
            with self.job.limits.meter() as meter:
                self.search(key, meter)
        return self._scores[key]

    def _count(self) -> Counter[Outcome]:
        return Counter(OUTCOMES[score & KIND] for score in self._scores.values())

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        for position, score in self._scores.items():
            if outcome is None or OUTCOMES[score & KIND] is outcome:
                yield position

    def search(self, position: P, meter: Meter) -> None:
        """Score a position, and whatever that takes."""
        job, scores = self.job, self._scores
        if position in scores:
            return
        rules, options_of, look_up = job.rules, job.game.options, scores.get
        normalize = job.game.normalize if job.merges_twins else None
        has_turns, step = rules.has_turns, MOVE if job.remoteness else 0
        enough = NEVER if job.all or job.remoteness else WON  # the score at which to stop looking
        stack: list[tuple[P, Iterator[P], int, bool]] = []
        passes, best, weighed = True, NO_MOVE, NEVER
        work, reported = meter.stride, len(scores)
        try:
            scores[position] = OPEN
            options = iter(rules.options(position))
            while True:
                for option in options:
                    if not (work := work - 1):
                        meter.advance(len(scores) - reported)
                        meter.watch_memory(reserve=2 * sys.getsizeof(scores))
                        work, reported = meter.stride, len(scores)
                    if has_turns:
                        passes, weighed = rules.passes_turn(position, option), NEVER
                    if normalize:
                        option = normalize(option)
                    score = look_up(option)
                    if score is None:
                        stack.append((position, options, best, passes))
                        position, best, weighed = option, NO_MOVE, NEVER
                        scores[position] = OPEN
                        options = iter(options_of(position))
                        break
                    if score == OPEN:
                        raise cycle_error(job, [frame[0] for frame in stack] + [position], option)
                    if score != weighed:  # a run of equal scores is weighed once
                        best, weighed = improve(best, score, passes, step), score
                        if best == enough:
                            options = iter(())
                            break
                else:
                    score = finished(rules.result(position)) if best == NO_MOVE else best
                    scores[position] = score
                    if not stack:
                        break
                    position, options, best, passes = stack.pop()
                    best, weighed = improve(best, score, passes, step), score
                    if best == enough:
                        options = iter(())
        except BaseException as error:
            for unfinished in (position, *(frame[0] for frame in stack)):
                scores.pop(unfinished, None)
            if isinstance(error, Exception):
                raise rules.diagnose(error, position) from error
            raise
        meter.done += len(scores) - reported


def cycle_error(job: Job[P], path: list[P], repeated: P) -> CycleError:
    names = [job.rules.show(position) for position in (*path[path.index(repeated) :], repeated)]
    if len(names) > SHOWN:
        names[SHOWN - 2 : -1] = ["..."]
    return CycleError(
        f"{job.rules.name} has a cycle, {' -> '.join(names)}, and dfs needs a game without one."
    )
