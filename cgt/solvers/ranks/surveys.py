"""A *survey* lists the moves of a run of ranks. It reads no values, so any thread or worker can.

end  = | how many moves there are so far | the packed value, if this rank has none |
move = | by how much it lowers the rank | whether the turn passes |
"""

from collections import Counter
from contextlib import suppress
from time import monotonic
from typing import Any, Generic, NamedTuple

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import restart
from cgt.compiler.program import Program, compiled
from cgt.compiler.source import NotCompiled
from cgt.compiler.spaces import Ranking, compilable
from cgt.compiler.successors import BareRules
from cgt.model.job import Job
from cgt.model.keys import Ints
from cgt.model.packed_values import ENDING, MOVE, NO_MOVE, WON, ending_of
from cgt.protocol import P
from cgt.solvers.numbered import Numbers
from cgt.solvers.ranks.evaluator import Evaluator, fold_for, read_cell, write_cell
from cgt.tables.tasks import Advance

STOPPED = -1  # in place of an end: the moves do not fit, or one does not lower the rank


class Survey(NamedTuple):
    """It may stop short of the ranks that were asked for. Whoever evaluates those finds out why."""

    first: int
    ends: Ints
    moves: Numbers
    seconds: float

    @property
    def stop(self) -> int:
        return self.first + len(self.ends)


def end_after(evaluator: Evaluator, rank: int, moves: Numbers, first: int) -> int:
    """List the moves of one rank, from an index on."""
    position, size = evaluator.space.unrank(rank), first
    for option in evaluator.game.options(position):
        lower = evaluator.space.rank(option)
        if size == len(moves) or not 0 <= lower < rank:
            return STOPPED
        moves[size] = 2 * (rank - lower) + evaluator.rules.passes_turn(position, option)
        size += 1
    return MOVE * size + (ending_of(evaluator.rules.result(position)) if size == first else 0)


def list_moves(evaluator: Evaluator, ends: Ints, moves: Ints, first: int) -> int:
    end = 0
    for index in range(len(ends)):
        restart()
        ends[index] = end = end_after(evaluator, first + index, moves, end // MOVE)
        if end == STOPPED:
            break
    return 0


def evaluate_survey(bits: int, cells: Numbers, ends: Numbers, moves: Numbers, first: int) -> int:
    fold, start = fold_for(bits), 0
    for index in range(len(ends)):
        rank, stop, best = first + index, ends[index] // MOVE, NO_MOVE
        for at in range(start, stop):
            packed = read_cell(cells, bits, rank - (moves[at] >> 1))
            offered = fold.after_move(packed, 0, moves[at] & 1 == 1)
            best = offered if best == NO_MOVE else fold.better(best, offered)
            if best == WON:
                break
        write_cell(cells, bits, rank, ends[index] & ENDING if best == NO_MOVE else best)
        start = stop
    return 0


class Surveyor(Generic[P]):
    """The bench of the surveys."""

    def __init__(self, job: Job[P], compiles: bool) -> None:
        assert job.space is not None
        self._plain = Evaluator(job.rules, job.rules, Ranking(job.space), 0)
        self._program: Program | None = None
        if compiles:
            fast = Evaluator(BareRules(job), job.game, compilable(job.space), 0)
            with suppress(NotCompiled):
                self._program = compiled(job.limits, [Entry(list_moves, (fast,), "aai")])
                self._program.improve(job.limits)

    def survey(self, ranks: range, most_moves: int) -> Survey:
        started = monotonic()
        ends, moves = np.full(len(ranks), STOPPED), np.empty(most_moves, np.int64)
        if self._program:
            self._program.call("list_moves", Context(), ends, moves, ranks.start)
        else:
            self._list_in_python(ranks, ends, moves)
        ends = ends[: np.count_nonzero(ends != STOPPED)]
        if (
            self._program
            and len(ends)
            and not self._ends_rightly(ranks[len(ends) - 1], ends, moves)
        ):
            ends = ends[:0]
        moves = moves[: ends[-1] // MOVE if len(ends) else 0]
        kind = np.uint32 if 2 * ranks.stop < 1 << 32 else np.int64
        return Survey(ranks.start, ends, moves.astype(kind), monotonic() - started)

    def _list_in_python(self, ranks: range, ends: Ints, moves: Ints) -> None:
        end = 0
        with suppress(Exception):  # which is met again, and named, when that rank is evaluated
            for index, rank in enumerate(ranks):
                ends[index] = end = end_after(self._plain, rank, moves.data, end // MOVE)
                if end == STOPPED:
                    break

    def _ends_rightly(self, rank: int, ends: Ints, moves: Ints) -> bool:
        """Hold the last rank of a compiled survey against Python's."""
        start = ends[-2] // MOVE if len(ends) > 1 else 0
        listed = moves[start : ends[-1] // MOVE]
        end, expected = np.full(1, STOPPED), np.empty_like(listed)
        self._list_in_python(range(rank, rank + 1), end, expected)
        is_alike = Counter(listed.tolist()) == Counter(expected.tolist())
        return bool(end[0] == ends[-1] - MOVE * start and is_alike)


def survey(ranks: range, most_moves: int, bench: Surveyor[Any], _: Advance) -> Survey:
    return bench.survey(ranks, most_moves)
