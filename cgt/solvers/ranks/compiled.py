"""The sweep, compiled together with the rules and the space. It needs no keys."""

from random import Random

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import restart
from cgt.compiler.source import NotCompiled
from cgt.compiler.spaces import Ranking, compilable
from cgt.compiler.successors import BareRules
from cgt.compiler.trust import TESTED, Trusted
from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.keys import Ints
from cgt.model.walk import MOST_OPTIONS
from cgt.protocol import P
from cgt.solvers.numbered import Numbers
from cgt.solvers.ranks.evaluator import ASCENT, AUDITED, Evaluator, write_cell

REACHED, VALUE, DIGEST = range(3)
LARGE = 10**6  # ranks, which are worth a thorough optimiser
RANKS_BETWEEN_AUDITS = 1 << 16


def evaluate_ranks(
    evaluator: Evaluator, cells: Numbers, report: Ints, first: int, last: int, is_test: int
) -> int:
    """Evaluate the ranks from `first` up to `last`. A test only reports on the first."""
    for rank in range(first, last):
        restart()
        position = evaluator.space.unrank(rank)
        packed, digest = evaluator.evaluate(cells, position, rank, is_test == 1 or rank < AUDITED)
        if is_test:
            report[VALUE], report[DIGEST] = packed, digest
            break
        assert packed != ASCENT
        write_cell(cells, evaluator.bits, rank, packed)
        report[REACHED] = rank + 1
    return 0


class CompiledRanks(Trusted[P]):
    def __init__(self, job: Job[P], cells: Numbers, bits: int) -> None:
        assert job.space is not None
        self._space, self._cells = job.space, cells
        self._plain = Evaluator(job.rules, job.rules, Ranking(job.space), bits)
        self._context, self._report = Context(), np.zeros(DIGEST + 1, np.int64)
        self._evaluated = self._audited = 0
        fast = Evaluator(BareRules(job), job.game, compilable(job.space), bits)
        super().__init__(job, Entry(evaluate_ranks, (fast,), "uaiii"))
        job.history.compiled = True

    @property
    def reached(self) -> int:
        return int(self._report[REACHED])

    def _test(self) -> list[int]:
        size, random = self._space.size, Random(0)
        if size > LARGE:
            self._program.improve(self.job.limits)
        ranks = {0, size - 1, *(random.randrange(size) for _ in range(TESTED))}
        return list(map(self._audit, sorted(ranks)))

    def _call(self, first: int, last: int, is_test: bool) -> int:
        arguments = self._cells, self._report, first, last, is_test
        return self._program.call("evaluate_ranks", self._context, *arguments)

    def _audit(self, rank: int) -> int:
        """Hold the moves of one rank against Python's. Returns the status of a trap, or 0."""
        position = self._space.unrank(rank)
        if self.job.rules.has_more_options(position, MOST_OPTIONS):
            return 0
        if status := self._call(rank, rank + 1, is_test=True):
            return status
        expected = self._plain.evaluate(self._cells.data, position, rank, True)
        if tuple(self._report[VALUE:]) != expected:
            raise self._differ(position)
        return 0

    def evaluate(self, first: int, last: int) -> int:
        """Returns the first rank that it has left to Python, or `last`."""
        self._report[REACHED] = first
        status = self._call(first, last, is_test=False)
        self._evaluated += self.reached - first
        if status:
            self._count_trap(status, self._evaluated)
        elif self._evaluated > self._audited + RANKS_BETWEEN_AUDITS:
            self._audited = self._evaluated
            try:
                self._audit(last - 1)
            except NotCompiled as reason:  # what has been written, and perhaps saved, is in doubt
                advice = "Use --no-compile, and a new folder for any table."
                raise RulesError(f"In {self.job.rules.name}, {reason} {advice}") from None
        return self.reached
