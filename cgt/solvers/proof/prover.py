"""What asks the kernel a question and sees it through: in Python, or compiled on many threads."""

from typing import Any, Generic

from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.proof.frames import CURSOR, END
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.windows import Windows

LEAST_BYTES = 1 << 16  # of a table, whatever the limit: with less, any search would crawl
LEAST_STACK_BYTES = 1 << 26  # likewise, that a stack may take
FIRST_FRAMES = 32

Method = type[Windows | Nimbers]


class Prover(Generic[P]):
    compiled = False
    infinite: int

    def __init__(self, job: Job[P], method: Method) -> None:
        self.job, self.method = job, method

    def bounds(self, key: P) -> tuple[int, int]:
        """What the table knows."""
        raise NotImplementedError

    def open_moves(self) -> int | None:
        """How many options of the root are still to be searched, if that is known yet."""
        raise NotImplementedError

    def _search(self, key: P, goal: int, meter: Meter) -> tuple[int, int]:
        raise NotImplementedError

    def ask(self, key: P, goal: int, meter: Meter) -> tuple[int, int]:
        """Bounds on a key's value that settle the method's question."""
        low, high = self.bounds(key)
        if self.method.is_settled(low, high, goal):
            return low, high
        return self._search(key, goal, meter)

    def _count_open(self, pending: Any, frames: Any, words: int) -> int | None:
        if frames[END] < 0:
            return None
        flags = pending[frames[CURSOR] : frames[END] : words]
        return sum(1 for each in flags if each & self.method.option_flag)

    def _require_no_cycle(self, path: list[P]) -> None:
        seen: set[P] = set()
        for depth, key in enumerate(path):
            if key in seen:
                raise self.job.cycle_error(path[:depth], key)
            seen.add(key)

    def _require_stack(self, size: int, depth: int) -> None:
        limits = self.job.limits
        if size > LEAST_STACK_BYTES and size > (allowed := limits.allowance()):
            problem = f"The search ran out of memory {format_count(depth)} moves deep:"
            raise limits.out_of_memory(problem, allowed)
