"""The search in Python."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from cgt.errors import CycleError, LimitError
from cgt.model.job import Job
from cgt.model.walk import everything
from cgt.protocol import P
from cgt.runtime.limits import Meter
from cgt.runtime.units import format_count
from cgt.solvers.scores import (
    MOVE,
    NO_MOVE,
    WON,
    MemoSolution,
    finished,
    improve,
)

OPEN = -2  # in place of a score, while a position is on the stack
NEVER = -3  # equal to no score
ON_DEMAND = 0.5  # seconds
BYTES_EACH = 100


class Searched(MemoSolution[P]):
    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self.scores = {}

    def settle(self) -> Self:
        """Do the job, or what is left of it."""
        job = self.job
        if job.all and job.space is not None:
            size = job.space.size
            job.limits.require(size * BYTES_EACH, f"A search of {format_count(size)} positions")
            with job.limits.meter(size) as meter:
                for position in everything(job, Meter(job.limits, size)):
                    self.search(position, meter)
        else:
            with job.limits.meter() as meter:
                self.search(job.key(job.position), meter)
                # Whoever asks who wins will ask how: settle the moves within the same limits.
                for option in meter.each(job.rules.options(job.position)):
                    self.search(job.key(option), meter)
        return self

    def _covers(self, position: P) -> bool:
        key = self.job.key(position)
        # Searching on from elsewhere would add strangers to the positions counted.
        if key not in self.scores and not self.job.all:
            limits = self.job.limits
            patience = None if self.job.compile is False else ON_DEMAND
            with suppress(LimitError, CycleError), limits.clock(patience), limits.meter() as meter:
                self.search(key, meter)  # if this fails, a solution of its own will do better
        return key in self.scores

    def search(self, position: P, meter: Meter) -> None:
        """Score a position, and whatever that takes."""
        job, scores = self.job, self.scores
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
    problem = "so it has no Grundy value" if job.grundy else "which only the solver graph can take"
    return job.rules.cycle(path, repeated, problem)
