"""The solution of any solver that sweeps a whole space into shards."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Protocol

from cgt.game import Outcome, P
from cgt.job import Job
from cgt.solvers.scores import DRAWN, LOST, OUTCOMES, ScoredSolution
from cgt.tables import cells, threads
from cgt.tables.shards import Sweep, Words


class ScoreSweep(Sweep, Protocol):
    """A sweep whose shards are packed scores, with zeros in the gaps."""

    def locate(self, position: Any) -> tuple[int, int]:
        """The shard and the cell of a position."""

    def positions(self, index: int, words: Words, kind: Any, /) -> Iterator[Any]:
        """The positions of a shard that are WON, LOST or DRAWN."""


class Swept(ScoredSolution[P]):
    _settled_all = True

    def __init__(self, job: Job[P], sweep: ScoreSweep, bits: int) -> None:
        super().__init__(job)
        assert job.space is not None
        self._space, self._sweep, self._bits = job.space, sweep, bits
        self._shards: dict[int, Words] = {}
        with job.limits.meter(job.space.size) as meter:
            read, write = self._shards.__getitem__, self._shards.__setitem__
            threads.run(sweep, read, write, job.threads, meter.advance)

    def _covers(self, position: P) -> bool:
        return position in self._space

    def _score(self, position: P) -> int:
        shard, cell = self._sweep.locate(position)
        return cells.read(self._shards[shard].data, cell, self._bits)

    def _count(self) -> Counter[Outcome]:
        bits = self._bits
        counts = Counter[Outcome]()
        for words in self._shards.values():
            counts[Outcome.LOSS] += cells.count_flag(words, bits, LOST)
            counts[Outcome.DRAW] += cells.count_flag(words, bits, DRAWN)
        counts[Outcome.WIN] = self._space.size - counts.total()
        return counts

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        for index in range(len(self._sweep.shards)):
            for kind, named in enumerate(OUTCOMES[: 2 if self._bits == 1 else 3]):
                if outcome in (None, named):
                    yield from self._sweep.positions(index, self._shards[index], kind)
