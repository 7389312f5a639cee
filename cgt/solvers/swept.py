"""The solution of any solver that sweeps a whole space into shards, in memory or on disk."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, Self

from cgt.model.job import Job
from cgt.protocol import Outcome, P
from cgt.runtime.units import format_count
from cgt.solvers.scores import DRAWN, LOST, OUTCOMES, ScoredSolution
from cgt.tables import cells, threads
from cgt.tables.shards import InMemory, Store, Sweep, Tally, Words

if TYPE_CHECKING:
    from cgt.tables.table import Table


class ScoreSweep(Sweep, Protocol):
    """A sweep that knows where its positions are."""

    def locate(self, position: Any) -> tuple[int, int]:
        """The shard and the cell of a position."""

    def positions(self, index: int, words: Words, kind: Any, /) -> Iterator[Any]:
        """The positions of a shard that are WON, LOST or DRAWN."""


def tally_cells(bits: int, words: Words) -> tuple[int, int]:
    return cells.count_flag(words, bits, LOST), cells.count_flag(words, bits, DRAWN)


class Swept(ScoredSolution[P]):
    """By default, the shards are packed scores with zeros in the gaps."""

    _settled_all = True
    _bits = 1
    _sweep: ScoreSweep
    _store: Store

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        assert job.space is not None
        self._space = job.space

    # What each sweep supplies.

    def _layout(self) -> dict[str, Any]:
        """What a reader of the shards needs to know."""
        raise NotImplementedError

    def _least_bytes(self) -> int:
        """The size of the table at the least, known at once even if it is absurd."""
        return self._space.size * self._bits // 8

    def _prepare(self) -> None:
        """Refuse what will not fit in memory, and compile."""
        raise NotImplementedError

    def _recipe(self) -> Callable[[], Sweep]:
        """Builds the sweep on another machine."""
        raise NotImplementedError

    def _tally(self) -> Tally:
        return partial(tally_cells, self._bits)

    # Solving.

    def settle(self) -> Self:
        if (table := self.job.table) is None:
            self._prepare()
            self._store = memory = InMemory()
            self._run(memory.write, list(range(len(self._sweep.shards))))
        elif table.exists and not table.manifest.missing:
            table.require_layout(self._layout())
            self._store = table.files
        else:
            self._save(table)
        return self

    def _save(self, table: "Table") -> None:
        if not table.exists:
            table.require_disk(self._least_bytes())
        self._prepare()
        words, tally = [shard.words for shard in self._sweep.shards], self._tally()
        table.begin(self.solver, self._space.size, self._layout(), words, self.job.remoteness)
        self._store = table.files
        if self.job.cluster is None:
            self._run(lambda i, words: table.write(i, words, tally(words)), table.manifest.missing)
            return
        from cgt.tables import cluster

        with (
            cluster.connect(self.job.cluster, self.job.threads) as client,
            self._meter(table.manifest.missing) as meter,
        ):
            self.compiled = cluster.run(client, self._sweep, self._recipe(), tally, table, meter)

    def _run(self, write: Callable[[int, Words], None], wanted: list[int]) -> None:
        with self._meter(wanted) as meter:
            sweep, read = self._sweep, self._store.read
            threads.run(sweep, wanted, read, write, self.job.threads, meter.advance)
        self.compiled = self._sweep.compiled

    def _meter(self, wanted: list[int]) -> Any:
        return self.job.limits.meter(sum(self._sweep.shards[i].positions for i in wanted))

    def _require_memory(self, size: int, what: str = "A table of") -> None:
        self.job.limits.require(size, f"{what} {format_count(self._space.size)} positions")

    # Answering.

    def _covers(self, position: P) -> bool:
        return position in self._space

    def _score(self, position: P) -> int:
        shard, cell = self._sweep.locate(position)
        return cells.read(self._store.probe(shard), cell, self._bits)

    def _shards(self) -> range:
        return range(len((self.job.table.manifest if self.job.table else self._sweep).shards))

    def _count(self) -> Counter[Outcome]:
        tallies = [self._tally()(self._store.read(index)) for index in self._shards()]
        losses, draws = map(sum, zip(*tallies, strict=True))
        wins = self._space.size - losses - draws
        return Counter({Outcome.WIN: wins, Outcome.LOSS: losses, Outcome.DRAW: draws})

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        for index in self._shards():
            for kind, named in enumerate(OUTCOMES[: 2 if self._bits == 1 else 3]):
                if outcome in (None, named):
                    yield from self._sweep.positions(index, self._store.read(index), kind)
