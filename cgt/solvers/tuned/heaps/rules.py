"""The moves of single heaps, for the solvers that never look at whole positions."""

from collections.abc import Callable, Iterator
from itertools import count, islice, takewhile
from typing import TypeAlias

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

MOST_LISTED = 100_000  # winning moves
SAMPLE = 1000  # winning moves that are listed if there are more than that


def no_single_heaps(job: Job[P]) -> str | None:
    """Say why a game is no plain sum of its heaps, in normal or misère play, or return None."""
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
    """The moves of single heaps in any heap game, by its own `splits`."""

    proves_periods = False

    def __init__(self, job: Job[P]) -> None:
        assert isinstance(job.game, HeapGame)
        self.job = job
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
        """Return the splits that pass a test, in the game's order. The test must be periodic."""
        return filter(test, Meter(self.job.limits).each(self.splits(heap)))

    def fewest_heaps(self, heap: int) -> int:
        """Return how many heaps must be settled, at the least, to know this one."""
        return heap + 1

    def moves_below(self, heap: int) -> int:
        """Count roughly the moves of all smaller heaps together, or at least one for each."""
        return heap

    def period(self, values: Values, known: int) -> Period | None:
        """Return the least period, if so many known values prove it."""
        return None


class CodedRules(HeapRules):
    """The moves of a game whose code ends. Only for such a game does a theorem prove periods."""

    proves_periods = True

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        assert isinstance(job.game, TakeAndBreak)
        self.digits = job.game.digits
        self.most_taken = max(self.digits, default=0)
        self.most_left = max(self.digits.values(), default=1).bit_length() - 1  # heaps, by a move

    def fewest_heaps(self, heap: int) -> int:
        return min(heap, self.most_taken) + 1

    def moves_below(self, heap: int) -> int:
        # A heap of n breaks in two in about n / 2 ways, and in three in about n² / 12.
        moves_by_pieces = {1: heap, 2: heap**2 // 4, 3: heap**3 // 36}
        return sum(
            moves
            for digit in self.digits.values()
            for pieces, moves in moves_by_pieces.items()
            if digit & (1 << pieces)
        )

    def period(self, values: Values, known: int) -> Period | None:
        return proven_period(values, known, self.most_taken, self.most_left)

    def splits_where(self, heap: int, test: Test, period: Period | None) -> Iterator[Split]:
        for take, digit in self.digits.items():
            rest = heap - take
            if rest >= 0 and digit & (LEAVE_ONE if rest else LEAVE_NONE) and test((rest,)):
                yield (rest,)
            for pieces in (2, 3):
                if digit & (1 << pieces):
                    yield from self._breaks(rest, pieces, (), test, period)

    def _breaks(
        self, rest: int, pieces: int, smaller: Split, test: Test, period: Period | None
    ) -> Iterator[Split]:
        """Yield the splits that break `rest` into so many pieces, beside some `smaller` ones.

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


def options_after(position: Split, moves: Iterator[tuple[int, Split]]) -> Candidates[Split]:
    """Return the options that some moves reach. A move is a heap's index and its split."""
    listed = list(islice(moves, MOST_LISTED + 1))
    complete = len(listed) <= MOST_LISTED
    options = (
        (*position[:index], *filter(None, split), *position[index + 1 :])
        for index, split in (listed if complete else listed[:SAMPLE])
    )
    return Candidates(options, complete)
