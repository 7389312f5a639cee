"""Grade a whole space in rank order, in as little as one bit a position."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, Self

import numpy as np

from cgt.compiler.policy import COMPILE_SECONDS, note_fallback
from cgt.compiler.source import NotCompiled
from cgt.compiler.spaces import Ranking
from cgt.errors import RulesError
from cgt.model.grades import ENDING
from cgt.model.job import Job
from cgt.model.keys import Ints
from cgt.model.kinds import rules_of
from cgt.model.theories import Outcomes, Remoteness
from cgt.protocol import P
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter
from cgt.runtime.units import times
from cgt.solvers.numbered import Numbers
from cgt.solvers.ranks.grader import ASCENT, AUDITED, DRAW_BITS, REMOTENESS_BITS, WIN_BITS, Grader
from cgt.solvers.solver import Abilities, CompilingSolver, Saves, Work
from cgt.solvers.swept import Swept
from cgt.tables import cells
from cgt.tables.shards import Advance, Read, Shard, Sweep, Words

if TYPE_CHECKING:
    from cgt.solvers.ranks.compiled import CompiledRanks
    from cgt.tables.shipping import PortableGame

SECONDS_EACH, COMPILED_SECONDS_EACH = 30e-6, 0.2e-6
LEAST_SHARD = 1 << 20  # positions
MOST_SHARDS = 64


class Retrograde(CompilingSolver):
    name = "retrograde"
    abilities = Abilities((Outcomes, Remoteness), Saves.SHARDS)

    def refusal(self, job: Job[P]) -> str | None:
        return None if job.spaced else f"{job.rules.name} has no space()"

    def cost(self, job: Job[P]) -> float:
        assert job.space is not None
        compiled = COMPILE_SECONDS + times(job.space.size, COMPILED_SECONDS_EACH)
        interpreted = times(job.space.size, SECONDS_EACH)
        return min(compiled, interpreted) if self.may_compile(job) else interpreted

    def begin(self, job: Job[P]) -> Work[P]:
        return Ranked(job).run


class Ranked(Swept[P]):
    solver = "retrograde"
    _sweep: "RankSweep[P]"

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self._sweep, self._bits = RankSweep(job), cell_bits(job)
        self._wants_compiled = False

    def run(self, compiled: bool) -> Self:
        self._wants_compiled = compiled
        return self.settle()

    def _layout(self) -> dict[str, Any]:
        return {"kind": "ranks", "bits": self._bits, "span": self._sweep.span}

    def _prepare(self) -> None:
        if self.job.cluster is None:
            self._require_memory(8 * cells.words_for(self._space.size, self._bits))
            if self._wants_compiled:
                self._sweep.compile()

    def grade_runs(self) -> Iterator[tuple[Ints, Callable[[int], P]]]:
        def unrank(first: int, index: int) -> P:
            return self._space.unrank(first + index)

        for index, shard in enumerate(self._sweep.shards):
            for first, grades in cells.unpack(self._store.read(index), self._bits):
                run = grades[: shard.positions - first].view(np.int64)
                yield run, partial(unrank, index * self._sweep.span + first)

    def _recipe(self) -> Callable[[], Sweep]:
        from cgt.tables.shipping import PortableGame

        job = self.job
        game, root = PortableGame(job.game), job.rules.format(job.position)
        return partial(_rebuilt, game, root, job.remoteness, self._wants_compiled)


def _rebuilt(portable: "PortableGame", root: str, remoteness: bool, compiled: bool) -> Sweep:
    game = portable.open()
    sweep = RankSweep(Job(game, rules_of(game).read(root), remoteness=remoteness))
    if compiled:
        with suppress(NotCompiled):
            sweep.compile()
    return sweep


def cell_bits(job: Job[P]) -> int:
    """One bit tells a win from a loss; a game with its own `result` may also draw."""
    if job.remoteness:
        return REMOTENESS_BITS
    return DRAW_BITS if job.rules.has_results else WIN_BITS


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
        self._reached = 0  # the ranks below this are too, if a shard was left half done
        self._kernel: CompiledRanks[P] | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_kernel": None}

    @cached_property
    def _table(self) -> Words:
        return np.zeros(cells.words_for(self.space.size, self.bits), np.uint64)

    @property
    def _cells(self) -> Numbers:
        return self._table.view(np.uint32)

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
        first = index * self.span
        last = first + self.shards[index].positions
        rank = min(max(first, self._reached), last)
        advance(rank - first)
        pace = Meter(Limits())
        while rank < last:
            stop = min(last, rank + pace.stride)
            self._grade(rank, stop)
            self._reached = stop
            advance(stop - rank)
            pace.advance(0)
            rank = stop
        self._held.add(index)
        return self._words(index)

    def compile(self) -> None:
        from cgt.solvers.ranks.compiled import CompiledRanks

        self._kernel = CompiledRanks(self.job, self._cells, self.bits)

    def _grade(self, first: int, last: int) -> None:
        while self._kernel and first < last:
            try:
                first = self._kernel.grade(first, last)
            except NotCompiled as reason:  # what it has written so far is right
                first, self._kernel = self._kernel.reached, None
                note_fallback(self.job, reason)
            self._grade_in_python(first, min(first + 1, last))
            first += 1
        self._grade_in_python(first, last)

    def _grade_in_python(self, first: int, last: int) -> None:
        rules, space, table = self.job.rules, self.space, self._cells.data
        game = rules if first < AUDITED else rules.game  # with its guards, and then without
        grader = Grader(rules, game, Ranking(space), self.bits)
        position = self.job.position
        try:
            for rank in range(first, last):
                position = space.unrank(rank)
                grade, _ = grader.grade(table, position, rank, rank < AUDITED)
                if grade == ASCENT:
                    rules.require_descent(space, position, rank, rules.options(position))
                    raise RulesError(f"{rules.name}.options() differs from one call to the next.")
                grader.write(table, rank, grade)
        except Exception as error:
            raise rules.diagnose(error, position) from error

    def locate(self, position: P) -> tuple[int, int]:
        return divmod(self.space.rank(position), self.span)

    def positions(self, index: int, words: Words, ending: int) -> Iterator[P]:
        for first, grades in cells.unpack(words, self.bits):
            found = first + np.flatnonzero(grades & ENDING == ending)
            found = found[found < self.shards[index].positions] + index * self.span
            yield from map(self.space.unrank, found.tolist())
