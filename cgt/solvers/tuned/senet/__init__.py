"""Senet's solver `blocks`: value iteration by blocks of positions with the same occupied squares.

`layout` says where each position's value is kept, and `moves` gives the rules as tables. `sweep`
settles one pair of groups, and `stores` keeps those that are finished, in memory or in a table.
`listed` finds the positions again from their places.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TYPE_CHECKING

from cgt.errors import LimitError
from cgt.games import Senet
from cgt.model.counted import UNFINISHED
from cgt.model.job import Job
from cgt.model.theories import Probabilities
from cgt.model.theories.probabilities import AGREEMENT
from cgt.protocol import has_rules_of
from cgt.runtime import compilers
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.tuned.senet.layout import CERTAIN, ONE, Layout, Pair, Position, locate, start
from cgt.solving.solution import Solution
from cgt.solving.solver import Saves, Solver, Traits

if TYPE_CHECKING:
    from cgt.solvers.tuned.senet.listed import ByPlace
    from cgt.solving.bulk.chunks import Chunk

FINEST = 1e-6  # tolerance
MOST_SWEEPS = 200  # in case rounding never comes to rest
SECONDS_TO_LOAD, SECONDS_A_POSITION = 0.5, 2.5e-7
BYTES_A_BLOCK = 32  # of the lists of blocks, and their changes


class Blocks(Solver):
    """Solves every position of Senet with up to as many pieces as the one asked for."""

    name = "blocks"
    declared_traits = Traits((Probabilities,), Saves.SHARDS)

    def refusal(self, job: Job[Position]) -> str | None:
        if job.tolerance < FINEST:
            return f"its values have 16 bits, so it takes no tolerance under {FINEST:g}"
        if not has_rules_of(job.game, Senet):
            return "it knows only the rules of Senet"
        if job.game.misere:
            return "it knows only normal play"
        if job.cluster:
            return "Senet's sweep runs on one machine"
        if job.table and job.table.is_complete:
            return None
        if compilers.is_jit_disabled():
            return "it needs Numba, which NUMBA_DISABLE_JIT turns off"
        with job.limits.compiling():
            reason = compilers.obstacle(compilers.NUMBA)
        if reason:
            job.note("numba", f"Senet's own sweep is not used, as {reason}.")
            return f"it needs Numba, and {reason}"
        return None

    def cost(self, job: Job[Position]) -> float:
        size = Layout(_pieces(job.position)).size
        return SECONDS_TO_LOAD + SECONDS_A_POSITION * size

    def solve(self, job: Job[Position]) -> "SweptSenet":
        return SweptSenet(job)


def _pieces(position: Position) -> int:
    return max(position[0].bit_count(), position[1].bit_count(), 1)


class SweptSenet(Solution[Position]):
    """Settles each group with its mirror, after all the groups that they lead to."""

    compiled = True
    stores_all = True
    precision = AGREEMENT / 2  # as a value has 16 bits

    def __init__(self, job: Job[Position]) -> None:
        from cgt.solvers.tuned.senet.stores import InMemory, OnDisk  # which need NumPy

        super().__init__(job, job.theory)
        self._layout = layout = Layout(_pieces(job.position))
        limits = job.limits
        self._store = OnDisk(layout, limits, job.table) if job.table else InMemory(layout, limits)
        if self._store.unsolved:
            self._settle_all()

    def stored_counts(self) -> Mapping[str, int]:
        return {UNFINISHED: self._layout.size}

    def stored_value(self, position: Position) -> float | None:
        if not all(position):
            return float(not position[0])
        if _pieces(position) > self._layout.pieces:
            return None
        if position == start(pieces := _pieces(position)):
            return float(self._store.facts["starts"][str(pieces)])
        return self._store.probability(*locate(position))

    def stored_chunks(self) -> "Iterator[Chunk[Position]]":
        from cgt.solvers.tuned.senet.listed import positions_between
        from cgt.solving.bulk.chunks import LENGTH, Chunk, Tuples

        reader = Tuples(2)
        starts = {locate(start(int(n))): each for n, each in self._store.facts["starts"].items()}
        for group in self._layout.shards:
            first = 0
            for part in self._store.parts(group):
                for at in range(0, len(part), LENGTH):
                    chances = part[at : at + LENGTH] / CERTAIN
                    last = first + len(chances)
                    for (own, place), unrounded in starts.items():
                        if own == group and first <= place < last:
                            chances[place - first] = unrounded
                    words = positions_between(group, first, last)
                    yield Chunk(reader, words, self.stored_theory, chances)
                    first = last

    def stored_order(self) -> "ByPlace":
        from cgt.solvers.tuned.senet.listed import ByPlace

        return ByPlace(self._layout)

    def _settle_all(self) -> None:
        store, limits = self._store, self.job.limits
        blocks = max(pair[0].shape[0] for pair in store.unsolved)
        what = f"Senet's sweep of {format_count(self._layout.size)} positions"
        limits.require(store.memory + BYTES_A_BLOCK * blocks, what)
        store.begin()
        # A table keeps its first tolerance, so that a rebuilt shard agrees with the rest.
        store.facts.setdefault("tolerance", self.job.tolerance)
        store.facts.setdefault("starts", {})
        with limits.compiling():
            limits.wait_for(_compile)
        pool = ThreadPoolExecutor(self.job.threads)
        try:
            with limits.meter(sum(len(pair) * pair[0].size for pair in store.unsolved)) as meter:
                for pair in store.unsolved:
                    self._settle(pair, pool, meter)
        finally:
            pool.shutdown(cancel_futures=True)

    def _settle(self, pair: Pair, pool: Executor, meter: Meter) -> None:
        from cgt.solvers.tuned.senet.stores import STRIDE
        from cgt.solvers.tuned.senet.sweep import Sweep

        store, tolerance = self._store, self._store.facts["tolerance"]
        values = store.workspace(pair).reshape(len(pair), *pair[0].shape)
        for at in range(0, values.size, STRIDE):
            # The first sweep then shuns the trap, as the best play nearly always does.
            values.ravel()[at : at + STRIDE] = ONE
            meter.advance(0)
        fresh = not store.restore(pair, values)
        sweep, goal = Sweep(pair, values, store.read), meter.done + values.size
        for _ in range(MOST_SWEEPS):
            share = (goal - meter.done) / values.size / 3  # of the work that is left, roughly
            for positions in sweep.once(pool, tolerance / 4, fresh):
                meter.advance(int(share * positions))
            if sweep.change <= tolerance:
                break
            fresh = False
            store.checkpoint(pair, values)
        else:
            raise LimitError(f"The sweeps do not settle to {tolerance:g}. Raise --tolerance.")
        pieces = pair[0].mine
        if pieces and (opening := locate(start(pieces)))[0] == pair[0]:
            store.facts["starts"][str(pieces)] = int(values.flat[opening[1]]) / ONE
        store.write(pair, values)
        meter.advance(goal - meter.done)


def _compile() -> None:
    from cgt.solvers.tuned.senet.sweep import compile_kernel

    compile_kernel()
