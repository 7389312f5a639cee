"""Give a job the method and the prover that suit it."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from cgt.model.job import Job
from cgt.model.theories import GrundyValues
from cgt.protocol import P
from cgt.solvers.proof.answers import ByNimbers, ByWindows, Proven
from cgt.solvers.proof.interpreted import Interpreted
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.prover import Method
from cgt.solvers.proof.windows import Windows

T = TypeVar("T")


class Starter(Generic[P]):
    def __init__(self, job: Job[P]) -> None:
        self.job = job
        sums_hold = job.grundy or (job.rules.has_parts and not job.lacks(GrundyValues))
        self._method: Method = Nimbers if sums_hold else Windows
        self._answers = ByNimbers if sums_hold else ByWindows

    @cached_property
    def _in_python(self) -> Proven[P]:
        """Kept, so that work which was cut short can go on."""
        return self._answers(self.job, Interpreted(self.job, self._method))

    def run(self, compiled: bool, work: Callable[[Proven[P]], T]) -> T:
        if not compiled:
            return work(self._in_python)
        from cgt.solvers.proof.compiled import with_prover

        job = self.job
        return with_prover(job, self._method, lambda prover: work(self._answers(job, prover)))
