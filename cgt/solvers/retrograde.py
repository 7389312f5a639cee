"""Score a whole space in rank order, in one bit a position."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from time import monotonic
from typing import Any, Generic

import numpy as np

from cgt.compiler.primitives import like
from cgt.compiler.rules import COMPILE_SECONDS, Compiler, may_compile, note_fallback, stopped
from cgt.compiler.source import NotCompiled
from cgt.compiler.spaces import Unranking, order_of
from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import P, defines
from cgt.runtime.limits import STEP, Limits, Meter
from cgt.solvers.scores import KIND, MOVE, NO_MOVE, WON, finished, improve
from cgt.solvers.solver import Solver, times
from cgt.solvers.swept import Swept
from cgt.tables import cells
from cgt.tables.shards import Advance, Read, Shard, Sweep, Words

SECONDS_EACH, LEAST_SECONDS_EACH, COMPILED_SECONDS_EACH = 30e-6, 2e-6, 0.2e-6
AUDITED = 1 << 12  # below this rank every move is looked at, even after a winning one
LEAST_SHARD = 1 << 20  # positions
MOST_SHARDS = 64


class Retrograde(Solver):
    name = "retrograde"
    _counts_moves = True
    _saves = "shards"

    def refusal(self, job: Job[Any]) -> str | None:
        return None if job.spaced else f"{job.rules.name} has no space()"

    def cost(self, job: Job[Any]) -> float:
        assert job.space is not None
        compiled = COMPILE_SECONDS + times(job.space.size, COMPILED_SECONDS_EACH)
        interpreted = times(job.space.size, SECONDS_EACH)
        return min(compiled, interpreted) if may_compile(job) else interpreted

    def solve(self, job: Job[P]) -> Swept[P]:
        return Ranked(job).settle()


class Ranked(Swept[P]):
    solver = "retrograde"
    _sweep: "RankSweep[P]"

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self._sweep, self._bits = RankSweep(job), cell_bits(job)

    def _layout(self) -> dict[str, Any]:
        return {"kind": "ranks", "bits": self._bits, "span": self._sweep.span}

    def _prepare(self) -> None:
        if self.job.cluster is None:
            self._require_memory(8 * cells.words_for(self._space.size, self._bits))

    def _recipe(self) -> Callable[[], Sweep]:
        from cgt.tables.shipping import Parcel

        job = self.job
        root = job.rules.format(job.position)
        return partial(_unpacked, Parcel(job.game), root, job.remoteness, job.compile)


def _unpacked(parcel: Any, root: str, remoteness: bool, compile: bool | None) -> Sweep:
    game = parcel.open()
    return RankSweep(Job(game, rules_of(game).read(root), remoteness=remoteness, compile=compile))


def cell_bits(job: Job[Any]) -> int:
    """One bit tells a win from a loss; a game with its own `result` may also draw."""
    return 32 if job.remoteness else 2 if defines(job.game, "result") else 1


def score_ranks(
    rules: Any, space: Any, order: Any, table: Any, bits: int, first: int, last: int
) -> int:
    """Score the ranks from `first` up to `last`. Stops at one with a move that does not descend."""
    step = MOVE if bits > 2 else 0
    position = space.unrank(first)
    for rank in range(first, last):
        if rank > first:
            position = order.after(position, rank)
        best = NO_MOVE
        for found in rules.game.options(position):
            option = like(position, found)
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

    def __init__(self, job: Job[P]) -> None:
        assert job.space is not None
        self.job, self.space, self.bits = job, job.space, cell_bits(job)
        size = self.space.size
        self.span = LEAST_SHARD * -(-size // (LEAST_SHARD * MOST_SHARDS))
        sizes = [min(self.span, size - at) for at in range(0, size, self.span)]
        self.shards = [
            Shard(size, cells.words_for(size, self.bits), range(index))
            for index, size in enumerate(sizes)
        ]
        self._held: set[int] = set()  # the shards that are in `_table`
        self._kernel: Any = None
        self._may_compile = job.compile is not False

    @cached_property
    def _table(self) -> Words:
        return np.zeros(cells.words_for(self.space.size, self.bits), np.uint64)

    def _words(self, index: int) -> Words:
        return self._table[index * self.span * self.bits // 64 :][: self.shards[index].words]

    @property
    def compiled(self) -> bool:
        return self._kernel is not None

    def solve(self, index: int, read: Read, advance: Advance) -> Words:
        for earlier in set(range(index)) - self._held:
            self._words(earlier)[:] = read(earlier)
            advance(0)
        self._held.update(range(index))
        rank = index * self.span
        last = rank + self.shards[index].positions
        pace, seconds_left = Meter(Limits(), None), times(self.space.size, LEAST_SECONDS_EACH)
        while rank < last:
            if self._may_compile and (self.job.compile or seconds_left > COMPILE_SECONDS):
                self._compile()
            stop, started = min(last, rank + pace.stride), monotonic()
            self._score(rank, stop)
            if (seconds := monotonic() - started) > STEP / 8:  # long enough to go by
                seconds_left = times(self.space.size - stop, seconds / (stop - rank))
            advance(stop - rank)
            pace.advance(0)
            rank = stop
        self._held.add(index)
        return self._words(index)

    def _compile(self) -> None:
        self._may_compile = False
        try:
            compiler = Compiler(self.job, ranked=True)
            fixed = {
                "rules": compiler.rules,
                "space": compiler.space,
                "order": order_of(compiler.space),
            }
            examples = (self._table.view(np.int64), 0, 0, 0)
            (self._kernel,) = compiler.compile((score_ranks, fixed, examples))
        except NotCompiled as reason:
            note_fallback(self.job, reason)

    def _score(self, first: int, last: int) -> None:
        rules = self.job.rules
        if self._kernel:
            try:
                first = self._kernel(self._table.view(np.int64), self.bits, first, last)
            except Exception as error:  # what it has written so far is right
                self._kernel = None
                note_fallback(self.job, stopped(error))
        try:
            reached = (
                last
                if first == last
                else score_ranks(
                    rules,
                    self.space,
                    Unranking(self.space),
                    self._table.data,
                    self.bits,
                    first,
                    last,
                )
            )
        except Exception as error:
            raise rules.diagnose(error, _position_in(error)) from error
        if reached < last:
            position = self.space.unrank(reached)
            rules.require_descent(self.space, position, reached, rules.options(position))
            raise RulesError(f"{rules.name}.options() differs from one call to the next.")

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
