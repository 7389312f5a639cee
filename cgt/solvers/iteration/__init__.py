"""Value iteration from both sides, for any game of chance.

Each position keeps a lower and an upper bound on its win probability, which start at 0 and 1 and
close in. As play must end, they meet; so the gap between them bounds the error.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from cgt.errors import LimitError, RulesError
from cgt.model.job import Job
from cgt.model.theories import Probabilities
from cgt.model.theories.probabilities import UNFINISHED
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.solvers.iteration import bounds
from cgt.solvers.iteration.chart import Chart, chart_compiled, chart_in_python
from cgt.solvers.numbered import Steps
from cgt.solving.solution import Solution
from cgt.solving.solver import CompilingSolver, Run, Traits

SWEEPS_FOR_EACH_LISTING = 1000  # of a position, that count as much in a budget as finding it
LEAST_SWEEP = 10_000  # positions that a sweep counts as, for the cost of starting one


class ValueIteration(CompilingSolver):
    name = "value-iteration"
    declared_traits = Traits((Probabilities,), takes_roots=True)

    def cost(self, job: Job[P]) -> float:
        return math.inf  # unknown

    def begin(self, job: Job[P]) -> Run[P]:
        def run(compiled: bool) -> Iterated[P]:
            return Iterated(
                job, chart_compiled(job) if compiled else chart_in_python(job), compiled
            )

        return run


class Iterated(Solution[P]):
    stores_all = True

    def __init__(self, job: Job[P], chart: Chart[P], compiled: bool) -> None:
        super().__init__(job, job.theory)
        self.merges_twins = job.merges_twins
        self._numbering, self.compiled = chart.numbering, compiled
        self._swept = 0  # positions
        self._bounds, ends, self._unfinished = bounds.initial(chart)
        steps = Steps(job, compiled, {bounds.mark_endings: "aafubii", bounds.narrow: "aafuffii"})
        with job.limits.meter() as meter:
            meter.done = len(ends)
            while self._sweep(meter, partial(steps.run, bounds.mark_endings, *chart.arrays, ends)):
                pass
            if not ends.all():
                (endless,) = chart.numbering.positions([int(ends.argmin())])
                raise RulesError(
                    f"Play of {job.rules.name} need never end: from "
                    f"{job.rules.show(endless)}, the players can keep "
                    "it going whatever is thrown."
                )
            arrays = *chart.arrays, self._bounds, np.array([job.tolerance], np.float64)
            while self._sweep(meter, partial(steps.run, bounds.narrow, *arrays)):
                pass
        if (self._bounds[1::2] - self._bounds[::2]).max() > 2 * job.tolerance:
            raise LimitError(f"Floats cannot reach a tolerance of {job.tolerance}. Raise it.")

    def _sweep(self, meter: Meter, step: Callable[[int, int], int]) -> bool:
        """Go through the positions once, from the last found. Says whether to do so again."""
        last, again = len(self._bounds) // 2, False
        # A game that ends only rarely takes sweep after sweep, so they count against a budget too.
        self._swept += max(last, LEAST_SWEEP)
        self.job.limits.check_count(self._swept // SWEEPS_FOR_EACH_LISTING)
        while last:
            first = max(0, last - meter.stride)
            again |= bool(step(first, last))
            meter.advance(0)
            last = first
        return again

    def stored_value(self, position: P) -> float | None:
        if (number := self._numbering.number(self.job.key(position))) is None:
            return None
        low, high = self._bounds[2 * number : 2 * number + 2].tolist()
        return float(low + high) / 2

    def stored_positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        return self._numbering.positions(range(len(self._bounds) // 2))

    def stored_counts(self) -> Mapping[str, int]:
        return {UNFINISHED: self._unfinished}
