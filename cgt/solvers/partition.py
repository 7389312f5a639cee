"""The tuned sweeps for games on rows of pieces."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from cgt.game import Outcome, has_rules_of
from cgt.games import Chomp, Waldo
from cgt.games._pieces import Rows
from cgt.job import Job
from cgt.limits import NEGLIGIBLE
from cgt.solution import Solution
from cgt.solvers import waldo
from cgt.solvers.chomp import ChompSweep
from cgt.solvers.retrograde import Retrograde
from cgt.solvers.scores import LOST, WON
from cgt.solvers.solver import Solver, times
from cgt.solvers.swept import Swept
from cgt.spaces import Partitions
from cgt.units import format_count


class Partition(Solver):
    name = "partition"

    def refusal(self, job: Job[Any]) -> str | None:
        if not has_rules_of(job.game, Waldo) and not has_rules_of(job.game, Chomp):
            return "it knows only the rules of Waldo's Nim and Chomp"
        return None

    def cost(self, job: Job[Any]) -> float:
        box = _box(job)
        if not box.rows:
            return 0.0
        if isinstance(job.game, Chomp):
            seconds = _chomp_sweep(job).seconds
        else:
            seconds = waldo.seconds(box.rows, box.width)
        # However rough the estimate, the sweep beats asking the rules about each position.
        return min(seconds, times(box.size, 1e-8))

    def solve(self, job: Job[Any]) -> Solution[Any]:
        if not _box(job).rows:
            return Retrograde().solve(job)
        return _solve_chomp(job) if isinstance(job.game, Chomp) else _solve_waldo(job)


class SweptRows(Swept[Rows]):
    def _positions(self, outcome: Outcome | None) -> Iterator[Rows]:
        box = _box(self.job)
        padding = (0,) * (box.length - box.rows)
        return (rows + padding for rows in super()._positions(outcome))


class ListedLosses(SweptRows):
    """Each shard lists the ranks of its losses, in order."""

    _sweep: ChompSweep

    def _score(self, position: Rows) -> int:
        index, rank = self._sweep.locate(position)
        losses = self._shards[index]
        at = bisect_left(losses, rank)
        return LOST if at < len(losses) and losses[at] == rank else WON

    def _count(self) -> Counter[Outcome]:
        losses = sum(len(self._shards[index]) for index in range(len(self._sweep.shards)))
        return Counter({Outcome.LOSS: losses, Outcome.WIN: self._space.size - losses})

    def _candidates(self, position: Rows) -> Iterable[Rows]:
        if not self._sweep.one_loss:
            return super()._candidates(position)
        loss = (int(self.game.misere),) + (0,) * (len(position) - 1)
        return [loss] if loss < position else []


def _solve_waldo(job: Job[Rows]) -> Solution[Rows]:
    box = _box(job)
    _require(job, waldo.footprint(box.rows, box.width, job.threads))
    sweep = waldo.sweep_for(box.rows, box.width, job.game.misere, job.compile)
    _require(job, box.size // 8 + sweep.tables + sweep.scratch)  # a forced sweep may need more
    _prepare(job, sweep)
    solution = SweptRows(job, sweep, bits=1)
    solution.compiled = sweep.compiled
    return solution


def _solve_chomp(job: Job[Rows]) -> Solution[Rows]:
    sweep = _chomp_sweep(job)
    needed = sweep.scratch + 8 * sweep.expected_losses(_box(job).size)
    _require(job, needed)
    if job.limits.memory or needed > NEGLIGIBLE:
        sweep.room = (job.limits.allowance() - sweep.scratch) // 8
    _prepare(job, sweep)
    solution = ListedLosses(job, sweep, bits=1)  # win or loss, never a draw
    solution.compiled = sweep.compiled
    return solution


def _prepare(job: Job[Rows], sweep: waldo.WaldoSweep | ChompSweep) -> None:
    if sweep.compiled:
        with job.limits.compiling():
            job.limits.wait_for(sweep.prepare)


def _chomp_sweep(job: Job[Rows]) -> ChompSweep:
    box = _box(job)
    return ChompSweep(box.rows, box.width, job.game.misere, job.compile)


def _require(job: Job[Rows], size: int) -> None:
    box = _box(job)
    what = f"The {box.rows}×{box.width} board, with {format_count(box.size)} positions,"
    job.limits.require(size, what)


def _box(job: Job[Any]) -> Partitions:
    assert isinstance(job.space, Partitions)
    return job.space
