"""The tuned sweeps for games on rows of pieces."""

from collections.abc import Iterator
from typing import Any

from cgt.game import Outcome, has_rules_of
from cgt.games import Waldo
from cgt.job import Job
from cgt.solution import Solution
from cgt.solvers import waldo
from cgt.solvers.retrograde import Retrograde
from cgt.solvers.solver import Solver, times
from cgt.solvers.swept import Swept
from cgt.spaces import Partitions
from cgt.units import format_count


class Partition(Solver):
    name = "partition"

    def refusal(self, job: Job[Any]) -> str | None:
        if not has_rules_of(job.game, Waldo):
            return "it knows only the rules of Waldo's Nim"
        return None

    def cost(self, job: Job[Any]) -> float:
        box = _box(job)
        # However rough the estimate, the sweep beats asking the rules about each position.
        return min(waldo.seconds(box.rows, box.width), times(box.size, 1e-8)) if box.rows else 0.0

    def solve(self, job: Job[Any]) -> Solution[Any]:
        box = _box(job)
        if not box.rows:
            return Retrograde().solve(job)
        what = f"The {box.rows}×{box.width} board, with {format_count(box.size)} positions,"
        job.limits.require(waldo.footprint(box.rows, box.width, job.threads), what)
        sweep = waldo.sweep_for(box.rows, box.width, job.game.misere)
        with job.limits.compiling():
            sweep.prepare()
        solution = SweptRows(job, sweep, bits=1)
        solution.compiled = sweep.compiled
        return solution


class SweptRows(Swept[tuple[int, ...]]):
    def _positions(self, outcome: Outcome | None) -> Iterator[tuple[int, ...]]:
        box = _box(self.job)
        padding = (0,) * (box.length - box.rows)
        return (rows + padding for rows in super()._positions(outcome))


def _box(job: Job[Any]) -> Partitions:
    assert isinstance(job.space, Partitions)
    return job.space
