"""Score a whole space in rank order, in one bit a position."""

from collections.abc import Iterator
from typing import Any, Generic

import numpy as np

from cgt.errors import RulesError
from cgt.game import P, defines
from cgt.job import Job
from cgt.limits import Limits, Meter
from cgt.rules import Rules
from cgt.solvers.scores import KIND, MOVE, NO_MOVE, WON, finished, improve
from cgt.solvers.solver import Solver, times
from cgt.solvers.swept import Swept
from cgt.spaces import Space
from cgt.tables import cells
from cgt.tables.shards import Advance, Read, Shard, Words
from cgt.units import format_count

SECONDS_EACH = 30e-6
AUDITED = 1 << 12  # below this rank every move is looked at, even after a winning one
LEAST_SHARD = 1 << 20  # positions
MOST_SHARDS = 64


class Retrograde(Solver):
    name = "retrograde"
    _counts_moves = True

    def refusal(self, job: Job[Any]) -> str | None:
        return None if job.spaced else f"{job.rules.name} has no space()"

    def cost(self, job: Job[Any]) -> float:
        assert job.space is not None
        return times(job.space.size, SECONDS_EACH)

    def solve(self, job: Job[P]) -> Swept[P]:
        assert job.space is not None
        size, bits = job.space.size, cell_bits(job)
        what = f"A table of {format_count(size)} positions"
        job.limits.require(8 * cells.words_for(size, bits), what)
        return Swept(job, RankSweep(job.rules, job.space, bits), bits)


def cell_bits(job: Job[Any]) -> int:
    """One bit tells a win from a loss; a game with its own `result` may also draw."""
    return 32 if job.remoteness else 2 if defines(job.game, "result") else 1


def score_ranks(rules: Any, space: Any, table: Any, bits: int, first: int, last: int) -> int:
    """Score the ranks from `first` up to `last`. Stops at one with a move that does not descend."""
    step = MOVE if bits > 2 else 0
    for rank in range(first, last):
        position = space.unrank(rank)
        best = NO_MOVE
        for option in rules.game.options(position):
            lower = space.rank(option) if option in space else rank
            if not 0 <= lower < rank:
                return rank
            score = cells.read(table, lower, bits)
            best = improve(best, score, rules.passes_turn(position, option), step)
            if best == WON and rank >= AUDITED:
                break
        if best == NO_MOVE:
            best = finished(rules.result(position))
        cells.write(table, rank, bits, best)
    return last


class RankSweep(Generic[P]):
    """Shards are runs of ranks. A move may lead anywhere below, so each reads all before it."""

    def __init__(self, rules: Rules[P], space: Space[P], bits: int) -> None:
        self.rules, self.space, self.bits = rules, space, bits
        self.span = LEAST_SHARD * -(-space.size // (LEAST_SHARD * MOST_SHARDS))
        sizes = [min(self.span, space.size - at) for at in range(0, space.size, self.span)]
        self.shards = [
            Shard(size, cells.words_for(size, bits), range(index))
            for index, size in enumerate(sizes)
        ]
        self._table = np.zeros(cells.words_for(space.size, bits), np.uint64)

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        first = rank = index * self.span
        last = first + self.shards[index].positions
        pace = Meter(Limits(), None)
        while rank < last:
            stop = min(last, rank + pace.stride)
            self._score(rank, stop)
            advance(stop - rank)
            pace.advance(0)
            rank = stop
        return self._table[first * self.bits // 64 :][: self.shards[index].words]

    def _score(self, first: int, last: int) -> None:
        try:
            reached = score_ranks(self.rules, self.space, self._table.data, self.bits, first, last)
        except Exception as error:
            raise self.rules.diagnose(error, _position_in(error)) from error
        if reached < last:
            position = self.space.unrank(reached)
            self.rules.require_descent(self.space, position, reached, self.rules.options(position))
            raise RulesError(f"{self.rules.name}.options() differs from one call to the next.")

    def locate(self, position: P) -> tuple[int, int]:
        return divmod(self.space.rank(position), self.span)

    def positions(self, index: int, words: Words, kind: int) -> Iterator[P]:
        for first, scores in cells.unpack(words, self.bits):
            found = first + np.flatnonzero(scores & KIND == kind)
            found = found[found < self.shards[index].positions] + index * self.span
            yield from map(self.space.unrank, found.tolist())


def _position_in(error: Exception) -> Any:
    """Where `score_ranks` was when it failed."""
    trace = error.__traceback__
    return trace and trace.tb_next and trace.tb_next.tb_frame.f_locals.get("position")
