"""A claim about outcomes, compiled, and held against many positions at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import restart
from cgt.compiler.packing import unpack
from cgt.compiler.source import NotCompiled
from cgt.compiler.spaces import compilable
from cgt.compiler.trust import TESTED, Trusted
from cgt.model.grades import DRAWN, ENDING, LOST, OUTCOMES, WON
from cgt.model.keys import Ints, Packing
from cgt.protocol import Outcome, P
from cgt.solvers.graded import Graded, position_in
from cgt.solving import census
from cgt.solving.solution import Solution
from cgt.study.conjecture.claims import Claim

# What is said of a position, beside WON, LOST and DRAWN. Anything else is FOR_PYTHON to judge.
NOT_LOST, NOTHING, FOR_PYTHON = 3, 4, 5
CHUNK = 1 << 16  # ranks


class Run(NamedTuple):
    """Some positions: those of `records` or, if there are none, the ranks from `first` on."""

    records: Ints
    first: int
    endings: Ints  # WON, LOST or DRAWN
    position_at: Callable[[int], Any]


class Tally(NamedTuple):
    """What a run comes to, but for the positions that are left to Python."""

    checked: int
    refuting: Ints  # indexes into the run, the smallest positions first
    sizes: Ints  # of those
    for_python: Ints


def code_of(said: object) -> int:
    if said is None:
        return NOTHING
    if isinstance(said, bool):
        return LOST if said else NOT_LOST
    if isinstance(said, Outcome):
        if said == Outcome.DRAW:
            return DRAWN
        return WON if said == Outcome.WIN else LOST
    return FOR_PYTHON


def sum_of(position: Any) -> int:
    if isinstance(position, tuple):
        return sum(abs(entry) for entry in position)
    return int(abs(position))


def no_size(position: Any) -> int:
    return 0


class FromRanks:
    def __init__(self, space: Any) -> None:
        self.space = space

    def at(self, records: Ints, first: int, index: int) -> Any:
        return self.space.unrank(first + index)


class FromRecords:
    def __init__(self, packing: Packing) -> None:
        self.packing, self.words = packing, packing.words

    def at(self, records: Ints, first: int, index: int) -> Any:
        return unpack(self.packing, records, index * self.words)


def evaluate(
    claim: Callable[[Any], object],
    size_of: Callable[[Any], int],
    source: Any,
    records: Ints,
    codes: Ints,
    sizes: Ints,
    first: int,
    begin: int,
    end: int,
) -> int:
    for index in range(begin, end):
        restart()
        position = source.at(records, first, index)
        sizes[index] = size_of(position)
        codes[index] = code_of(claim(position))
    return 0


class CompiledClaim(Trusted[P]):
    """Raises NotCompiled if the claim must stay in Python."""

    def __init__(self, claim: Claim[P], by_sum: bool, source: object, sample: Run) -> None:
        self._claim, self._sample, self._context = claim, sample, Context()
        self._evaluated, self._random = 0, Random(0)
        constants = (claim.function, sum_of if by_sum else no_size, source)
        super().__init__(claim.solution.job, Entry(evaluate, constants, "aaaiii"))

    def _test(self) -> list[int]:
        run, count = self._sample, len(self._sample.endings)
        codes, sizes = np.zeros((2, count), np.int64)
        statuses = []
        for index in self._random.sample(range(count), min(count, TESTED)):
            statuses.append(self._call(run, codes, sizes, index, index + 1))
            if not statuses[-1]:
                self._audit(run, codes, index)
        return statuses

    def _call(self, run: Run, codes: Ints, sizes: Ints, begin: int, end: int) -> int:
        arguments = run.records.ravel(), codes, sizes, run.first, begin, end
        return self._program.call("evaluate", self._context, *arguments)

    def _audit(self, run: Run, codes: Ints, index: int) -> None:
        position = run.position_at(index)
        if codes[index] not in (FOR_PYTHON, code_of(self._claim.said(position))):
            raise NotCompiled(f"compiled, it says otherwise at {self.job.rules.show(position)}.")

    def judge(self, run: Run) -> Tally:
        count = len(run.endings)
        codes, sizes = np.full(count + 1, -1, np.int64), np.zeros(count, np.int64)
        begin = 0
        while begin < count and (status := self._call(run, codes, sizes, begin, count)):
            begin += int(np.argmax(codes[begin:] < 0))  # where it has trapped
            codes[begin] = FOR_PYTHON
            begin += 1
            self._count_trap(status, self._evaluated + begin)
        self._evaluated += count
        codes = codes[:count]
        self._audit(run, codes, self._random.randrange(count))
        is_claimed = codes < NOTHING
        agrees = np.where(codes == NOT_LOST, run.endings != LOST, codes == run.endings)
        refuting = np.flatnonzero(is_claimed & ~agrees)
        refuting = refuting[np.argsort(sizes[refuting], kind="stable")]
        for_python = np.flatnonzero(codes == FOR_PYTHON)
        return Tally(int(is_claimed.sum()), refuting, sizes[refuting], for_python)


def runs_of(solution: Solution[P]) -> tuple[object, Iterator[Run]] | None:
    """How compiled code gets at the positions, and all of them. None if it cannot."""
    if (space := solution.job.space) is not None:
        return FromRanks(compilable(space)), _of_ranks(solution)
    whole = census.listed_solution(solution)
    if isinstance(whole, Graded) and whole.packing:
        return FromRecords(whole.packing), _of_records(whole, whole.packing)
    return None


def _of_ranks(solution: Solution[P]) -> Iterator[Run]:
    space, limits = solution.job.space, solution.job.limits
    assert space is not None
    limits.require(space.size, "Holding a claim against every position")
    endings = np.full(space.size, WON, np.int8)
    with limits.meter() as meter:
        for ending in (LOST, DRAWN):
            ranks = map(space.rank, meter.each(census.positions(solution, OUTCOMES[ending])))
            endings[np.fromiter(ranks, np.int64)] = ending
    for first in range(0, space.size, CHUNK):
        position_at = partial(_unranked, space.unrank, first)
        chunk = endings[first : first + CHUNK].astype(np.int64)
        yield Run(np.zeros(1, np.int64), first, chunk, position_at)


def _unranked(unrank: Callable[[int], P], first: int, index: int) -> P:
    return unrank(first + index)


def _of_records(whole: Graded[P], packing: Packing) -> Iterator[Run]:
    for records, grades in whole.runs():
        if len(grades):
            endings = np.minimum(grades & ENDING, DRAWN)  # an endless draw is a draw
            position_at = partial(position_in, packing.unpack, records)
            yield Run(np.ascontiguousarray(records), 0, endings, position_at)
