"""The moves of single heaps, for the solvers that never look at whole positions."""

from collections.abc import Callable, Iterator
from itertools import count, islice, takewhile
from typing import Any, TypeAlias

from cgt.errors import RulesError
from cgt.games.nim import Nim
from cgt.games.octal import LEAVE_NONE, LEAVE_ONE, Octal, TakeAndBreak, repeats
from cgt.games.subtraction import Subtraction
from cgt.model.job import Job
from cgt.protocol import HeapGame, P, defines, has_rules_of
from cgt.protocol.kinds import checked_split, has_independent_heaps
from cgt.runtime.progress import Meter
from cgt.solvers.tuned.heaps.periods import Period, Values, proven_period
from cgt.solving.moves import Candidates

Split: TypeAlias = tuple[int, ...]
Test: TypeAlias = Callable[[Split], bool]

MOST_LISTED, SAMPLE = 100_000, 1000  # with more winning moves than the first, list the second


def no_single_heaps(job: Job[P]) -> str | None:
    """Why a game is no plain sum of its heaps, in normal or misère play, if it is not."""
    if isinstance(job.game, Nim):
        return "it is no cgt.HeapGame, but the same game is one as octal --code '0.[3]'"
    if not isinstance(job.game, HeapGame):
        return "it is no cgt.HeapGame"
    if not has_independent_heaps(job.game):
        return "it has its own options(), so its heaps may not be independent"
    if defines(job.game, "result") or defines(job.game, "turn"):
        return "it has its own result() or turn(), so the last move may not decide"
    return None


class HeapRules:
    """Of any heap game, through its own `splits`."""

    proves_periods = False

    def __init__(self, job: Job[P]) -> None:
        assert isinstance(job.game, HeapGame)
        self.job: Job[Any] = job
        self.game = job.game

    def splits(self, heap: int) -> Iterator[Split]:
        rules = self.job.rules
        try:
            if (splits := self.game.splits(heap)) is None:
                raise RulesError(f"{rules.name}.splits({heap}) returns nothing. Yield the splits.")
            for split in splits:
                yield checked_split(self.game, heap, split)
        except Exception as error:
            raise rules.blame(error, (heap,)) from error

    def splits_where(self, heap: int, test: Test, period: Period | None) -> Iterator[Split]:
        """Those that pass a test, in the game's order. The test must keep to the period."""
        return filter(test, Meter(self.job.limits).each(self.splits(heap)))

    def fewest_heaps(self, heap: int) -> int:
        """How many heaps must be settled, at the least, to know this one."""
        return heap + 1

    def period(self, values: Values, known: int) -> Period | None:
        """The least period, if so many known values prove it."""
        return None


class CodedRules(HeapRules):
    """Of a game with finitely many digits. Only for those does a theorem prove periods."""

    proves_periods = True

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        assert isinstance(job.game, TakeAndBreak)
        self.digits = job.game.digits
        self.most_taken = max(self.digits, default=0)
        self.most_left = max(self.digits.values(), default=1).bit_length() - 1  # heaps, by a move

    def fewest_heaps(self, heap: int) -> int:
        return min(heap, self.most_taken) + 1

    def period(self, values: Values, known: int) -> Period | None:
        return proven_period(values, known, self.most_taken, self.most_left)

    def splits_where(self, heap: int, test: Test, period: Period | None) -> Iterator[Split]:
        for take, digit in self.digits.items():
            rest = heap - take
            if rest >= 0 and digit & (LEAVE_ONE if rest else LEAVE_NONE) and test((rest,)):
                yield (rest,)
            for pieces in (2, 3):
                if digit & 1 << pieces:
                    yield from self._breaks(rest, pieces, (), test, period)

    def _breaks(
        self, rest: int, pieces: int, smaller: Split, test: Test, period: Period | None
    ) -> Iterator[Split]:
        """The splits that break `rest` into so many pieces, beside some `smaller` ones.

        Past the preperiod, a period can move from the least piece to the largest, with no change
        of value. So only those least pieces can pass that have passed a period earlier.
        """
        if pieces == 1:
            yield from filter(test, [(rest, *smaller)])
            return
        least, most = max(smaller, default=1), rest // pieces

        def with_least(piece: int) -> Iterator[Split]:
            return self._breaks(rest - piece, pieces - 1, (piece, *smaller), test, period)

        if period is None:
            for piece in Meter(self.job.limits).each(range(least, most + 1)):
                yield from with_least(piece)
            return
        length, start = period.length, max(period.start, least)
        passing = {}  # as an ordered set
        for piece in Meter(self.job.limits).each(range(least, min(most + 1, start + length))):
            for split in with_least(piece):
                yield split
                if piece >= start:
                    passing[piece] = True
        if passing:
            later = (piece + shift for shift in count(length, length) for piece in passing)
            for piece in takewhile(lambda piece: piece <= most, later):
                yield from with_least(piece)


def heap_rules(job: Job[P]) -> HeapRules:
    game = job.game
    is_coded = has_rules_of(game, Octal) or has_rules_of(game, Subtraction)
    return CodedRules(job) if is_coded and not repeats(game) else HeapRules(job)


def some_of(position: Split, moves: Iterator[tuple[int, Split]]) -> Candidates[Split]:
    """The options that some moves reach, each given as a heap's index and its split."""
    listed = list(islice(moves, MOST_LISTED + 1))
    complete = len(listed) <= MOST_LISTED
    options = (
        (*position[:index], *filter(None, split), *position[index + 1 :])
        for index, split in (listed if complete else listed[:SAMPLE])
    )
    return Candidates(options, complete)
