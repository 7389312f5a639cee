"""Value iteration from both sides, for any game of chance.

Each position keeps a lower and an upper bound on its win probability, which start at 0 and 1 and
close in. As play must end, they meet; so the gap between them bounds the error.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from cgt.errors import LimitError, RulesError
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Probabilities
from cgt.model.theories.probabilities import UNFINISHED
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.solvers.iteration import bounds
from cgt.solvers.iteration.chart import Chart, chart_compiled, chart_in_python
from cgt.solvers.numbered import Steps
from cgt.solvers.solver import Abilities, CompilingSolver, Work


class ValueIteration(CompilingSolver):
    name = "value-iteration"
    abilities = Abilities((Probabilities,), takes_roots=True)

    def cost(self, job: Job[P]) -> float:
        return math.inf  # unknown

    def begin(self, job: Job[P]) -> Work[P]:
        def work(compiled: bool) -> Iterated[P]:
            return Iterated(
                job, chart_compiled(job) if compiled else chart_in_python(job), compiled
            )

        return work


class Iterated(Answers[P, float]):
    whole = True

    def __init__(self, job: Job[P], chart: Chart[P], compiled: bool) -> None:
        super().__init__(job, job.theory)
        self.by_twins = job.merges_twins
        self._numbering, self.compiled = chart.numbering, compiled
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
        while last:
            first = max(0, last - meter.stride)
            again |= bool(step(first, last))
            meter.advance(0)
            last = first
        return again

    def get(self, position: P) -> float | None:
        if (number := self._numbering.number(self.job.key(position))) is None:
            return None
        low, high = self._bounds[2 * number : 2 * number + 2].tolist()
        return float(low + high) / 2

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        return self._numbering.positions(range(len(self._bounds) // 2))

    def counts(self) -> Mapping[str, int]:
        return {UNFINISHED: self._unfinished}
