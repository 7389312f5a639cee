"""When compiled rules are trusted: after a test against Python's, and while they seldom trap."""

from collections import Counter
from typing import Generic

from cgt.compiler import ir
from cgt.compiler.front.state import Widths
from cgt.compiler.front.translate import Entry
from cgt.compiler.front.types import WIDTHS
from cgt.compiler.program import Program, compiled
from cgt.compiler.source import NotCompiled
from cgt.model.job import Job
from cgt.protocol import P

TESTED = 24  # positions, before the compiled rules are used
FEW_TRAPS = 200  # until there are more, it is not asked whether they are too frequent
RARE, BEARABLE = 0.002, 0.3  # shares of positions: that overflow, and that trap at all


class Mismatch(NotCompiled):
    """The compiled rules have differed from Python's, so all that they have given is in doubt."""


class Trusted(Generic[P]):
    """Compiled rules under watch. Raises NotCompiled if they must stay in Python."""

    def __init__(self, job: Job[P], entry: Entry) -> None:
        self.job, self._entry = job, entry
        self._programs: list[Program] = []  # another thread may still be in an earlier one
        self._compile(Widths(assumes_small_items=True))

    def _test(self) -> list[int]:
        """Compare some positions with Python's. Return the status of each one's trap, or 0."""
        raise NotImplementedError

    @property
    def address(self) -> int:
        """The address of the entry's machine code, for a kernel to call."""
        return self._program.address(self._entry.name)

    @property
    def widths(self) -> Widths:
        return self._program.widths

    def improve(self) -> None:
        if not self._program.is_thorough:
            self._program.improve(self.job.limits)

    def _compile(self, widths: Widths) -> None:
        limits = self.job.limits
        self._program = compiled(limits, [self._entry], widths)
        self._programs.append(self._program)
        self._traps: Counter[int] = Counter()
        self._compiled_at = limits.now()
        with limits.compiling():
            statuses = self._test()
        self._judge(Counter(filter(None, statuses)), len(statuses), few=0)

    def _count_trap(self, status: int, positions: int) -> None:
        self._traps[status] += 1
        self._judge(self._traps, positions, FEW_TRAPS)

    def _judge(self, traps: Counter[int], positions: int, few: int) -> None:
        """If traps are frequent, compile again with other widths, or else give up."""
        widths, rare = self.widths, max(few, RARE * positions)
        if traps[~ir.NO_PLACE] > rare:
            self._compile(widths._replace(assumes_small_items=False))
        elif traps[~ir.MASK_OVERFLOW] > rare:
            self._compile(widths._replace(mask_bits=2 * widths.mask_bits))
        elif traps[~ir.OVERFLOW] > rare and widths.int_bits < WIDTHS[-1]:
            self._compile(widths._replace(int_bits=2 * widths.int_bits))
        elif traps.total() > max(few, BEARABLE * positions):
            ((status, _),) = traps.most_common(1)
            raise NotCompiled(f"too often, {self._program.reason(status)}.")

    def _differ(self, position: P) -> Mismatch:
        return Mismatch(
            f"compiled, the rules give another result at position {self.job.rules.show(position)}. "
            "They must depend on the position and the parameters alone, and not on the order of a "
            "set that is in the position, or that holds strings."
        )
