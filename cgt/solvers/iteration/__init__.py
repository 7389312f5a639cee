"""Value iteration from both sides, for any game of chance.

Each position keeps a lower and an upper bound on its win probability, which start at 0 and 1 and
close in. As play must end, they meet; so the gap between them bounds the error.
"""

from collections.abc import Iterator
from typing import Any

from cgt.compiler.rules import compiled_if_long
from cgt.errors import LimitError, RulesError
from cgt.model.chance import ChanceSolution
from cgt.model.job import Job
from cgt.protocol import Outcome, P
from cgt.runtime.limits import Meter
from cgt.solvers.iteration import bounds
from cgt.solvers.iteration.chart import Chart, chart_in_python
from cgt.solvers.solver import Solver


class ValueIteration(Solver):
    name = "value-iteration"
    _chance = True

    def cost(self, job: Job[Any]) -> float:
        return float("inf")  # unknown

    def solve(self, job: Job[P]) -> "Iterated[P]":
        def compiled() -> Iterated[P]:
            from cgt.solvers.iteration.compiled import chart_compiled

            return Iterated(job, chart_compiled(job), compiled=True)

        return compiled_if_long(job, compiled, lambda: Iterated(job, chart_in_python(job), False))


class Iterated(ChanceSolution[P]):
    _settled_all = True

    def __init__(self, job: Job[P], chart: Chart[P], compiled: bool) -> None:
        super().__init__(job)
        self._chart, self.compiled = chart, compiled
        self._bounds, ends, self.size = bounds.initial(chart)
        mark, narrow = bounds.mark_endings, bounds.narrow
        if compiled:
            with job.limits.compiling():
                mark, narrow = job.limits.wait_for(
                    lambda: bounds.compiled(chart, ends, self._bounds)
                )
        with job.limits.meter() as meter:
            meter.done = len(ends)
            while self._sweep(meter, mark, ends.data if not compiled else ends):
                pass
            if not ends.all():
                raise RulesError(
                    f"Play of {job.rules.name} need never end: from "
                    f"{job.rules.show(chart.position(int(ends.argmin())))}, the players can keep "
                    "it going whatever is thrown."
                )
            values = self._bounds if compiled else self._bounds.data
            while self._sweep(meter, narrow, values, job.tolerance):
                pass
        if (self._bounds[1::2] - self._bounds[::2]).max() > 2 * job.tolerance:
            raise LimitError(f"Floats cannot reach a tolerance of {job.tolerance}. Raise it.")

    def _sweep(self, meter: Meter, step: Any, *more: Any) -> bool:
        """Go through the positions once, from the last found. Says whether to do so again."""
        arrays = self._chart.arrays if self.compiled else [a.data for a in self._chart.arrays]
        last, again = len(self._bounds) // 2, False
        while last:
            first = max(0, last - meter.stride)
            again |= step(*arrays, *more, first, last)
            meter.advance(0)
            last = first
        return again

    def _covers(self, position: P) -> bool:
        return self._chart.number(self.job.key(position)) >= 0

    def _probability(self, position: P) -> float:
        at = 2 * self._chart.number(self.job.key(position))
        return float(self._bounds[at] + self._bounds[at + 1]) / 2

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        if outcome is not None:
            self.outcome()
        return map(self._chart.position, range(len(self._bounds) // 2))
