"""Value iteration from both sides, for any game of chance.

Each position keeps a lower and an upper bound on its win probability, which start at 0 and 1 and
close in. As play must end, they meet; so the gap between them bounds the error.
"""

import math
from collections.abc import Callable, Iterator, Mapping

from cgt.errors import LimitError, RulesError
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Probabilities
from cgt.model.theories.probabilities import UNFINISHED
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.solvers.iteration import bounds
from cgt.solvers.iteration.chart import Chart, chart_in_python
from cgt.solvers.solver import Abilities, CompilingSolver, Work


class ValueIteration(CompilingSolver):
    name = "value-iteration"
    abilities = Abilities((Probabilities,))

    def cost(self, job: Job[P]) -> float:
        return math.inf  # unknown

    def begin(self, job: Job[P]) -> Work[P]:
        def work(compiled: bool) -> Iterated[P]:
            if not compiled:
                return Iterated(job, chart_in_python(job), compiled)
            from cgt.solvers.iteration.compiled import chart_compiled

            return Iterated(job, chart_compiled(job), compiled)

        return work


class Iterated(Answers[P, float]):
    whole = True

    def __init__(self, job: Job[P], chart: Chart[P], compiled: bool) -> None:
        super().__init__(job, job.theory)
        self.by_twins = job.merges_twins
        self._chart, self.compiled = chart, compiled
        self._bounds, ends, self._unfinished = bounds.initial(chart)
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

    def _sweep(self, meter: Meter, step: Callable[..., bool], *more: object) -> bool:
        """Go through the positions once, from the last found. Says whether to do so again."""
        arrays = self._chart.arrays if self.compiled else [a.data for a in self._chart.arrays]
        last, again = len(self._bounds) // 2, False
        while last:
            first = max(0, last - meter.stride)
            again |= step(*arrays, *more, first, last)
            meter.advance(0)
            last = first
        return again

    def get(self, position: P) -> float | None:
        if (number := self._chart.number(self.job.key(position))) is None:
            return None
        low, high = self._bounds[2 * number : 2 * number + 2].tolist()
        return float(low + high) / 2

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        return map(self._chart.position, range(len(self._bounds) // 2))

    def counts(self) -> Mapping[str, int]:
        return {UNFINISHED: self._unfinished}
