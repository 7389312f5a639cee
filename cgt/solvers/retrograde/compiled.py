"""The kernel of `retrograde`, which is compiled together with the rules and the space."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import restart
from cgt.compiler.library.protocols import IntArray
from cgt.compiler.source import NotCompiled
from cgt.compiler.spaces import PlainRanking, compilable
from cgt.compiler.successors import BareRules
from cgt.compiler.trust import TESTED, Trusted
from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.walk import MOST_OPTIONS
from cgt.protocol import P
from cgt.solvers.retrograde.evaluator import ASCENT, AUDITED, Evaluator, write_cell

REACHED, VALUE, DIGEST = range(3)  # indices in the kernel's report
LARGE = 10**6  # ranks, past which the thorough optimiser pays
RANKS_BETWEEN_AUDITS = 65_537  # a prime, so that the audits do not all fall in one column of a Box


def evaluate_ranks(
    evaluator: Evaluator[P],
    cells: IntArray,
    cursor: IntArray,
    report: IntArray,
    first: int,
    last: int,
    is_test: int,
) -> int:
    """Fill the cells from `first` up to `last`. A test fills none, and reports on `first`."""
    for rank in range(first, last):
        restart()
        position = evaluator.ranking.unrank(rank, cursor)
        packed, digest = evaluator.evaluate(cells, position, rank, is_test == 1 or rank < AUDITED)
        if is_test:
            report[VALUE], report[DIGEST] = packed, digest
            break
        assert packed != ASCENT  # this traps, and Python then names the move
        write_cell(cells, evaluator.bits, rank, packed)
        report[REACHED] = rank + 1
    return 0


class CompiledRanks(Trusted[P]):
    """Runs the kernel, and audits it: compares it with Python, at first and at regular ranks."""

    def __init__(self, job: Job[P], cells: NDArray[np.uint32], bits: int) -> None:
        assert job.space is not None
        ranking = compilable(job.space)
        self._space, self._cells = job.space, cells
        self._plain = Evaluator(job.rules, job.rules, PlainRanking(job.space), bits)
        self._context = Context()
        self._cursor = np.zeros(ranking.cursor_words, np.int64)
        self._report = np.zeros(DIGEST + 1, np.int64)
        self._evaluated = 0
        fast = Evaluator(BareRules(job), job.game, ranking, bits)
        super().__init__(job, Entry(evaluate_ranks, (fast,), "uaaiii"))
        job.history.compiled = True

    @property
    def reached(self) -> int:
        """The rank at which the last call of `evaluate` stopped, even if that raised."""
        return int(self._report[REACHED])

    def evaluate(self, first: int, last: int) -> int:
        """Fill the cells from `first` on. Return `last`, or the rank at which the kernel trapped.

        Raises NotCompiled if it traps too often.
        """
        self._report[REACHED] = first
        while (start := self.reached) < last:
            next_audit = (start // RANKS_BETWEEN_AUDITS + 1) * RANKS_BETWEEN_AUDITS
            status = self._call(start, min(last, next_audit), is_test=False)
            self._evaluated += self.reached - start
            if status:
                self._count_trap(status, self._evaluated)
                break
            if self.reached == next_audit:
                self._audit_midway(next_audit - 1)
        return self.reached

    def _call(self, first: int, last: int, is_test: bool) -> int:
        arguments = self._cells, self._cursor, self._report, first, last, is_test
        return self._program.call("evaluate_ranks", self._context, *arguments)

    def _test(self) -> list[int]:
        size, random = self._space.size, Random(0)
        if size > LARGE:
            self._program.improve(self.job.limits)
        ranks = {0, size - 1, *(random.randrange(size) for _ in range(TESTED))}
        return list(map(self._audit, sorted(ranks)))

    def _audit(self, rank: int) -> int:
        """Compare one rank's value and moves with Python's. Return the status of a trap, or 0."""
        position = self._space.unrank(rank)
        if self.job.rules.has_more_options(position, MOST_OPTIONS):
            return 0
        if status := self._call(rank, rank + 1, is_test=True):
            return status
        expected = self._plain.evaluate(self._cells.data, position, rank, True)
        if tuple(self._report[VALUE:]) != expected:
            raise self._differ(position)
        return 0

    def _audit_midway(self, rank: int) -> None:
        """Audit a rank during the sweep, when it is too late to fall back to Python."""
        try:
            self._audit(rank)
        except NotCompiled as reason:  # what has been written, and perhaps saved, is in doubt
            advice = "Use --no-compile, and a new folder for any table."
            raise RulesError(f"In {self.job.rules.name}, {reason} {advice}") from None
