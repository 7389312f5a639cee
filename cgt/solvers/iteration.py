"""Interval iteration, or value iteration from both sides, for any game of chance.

Each position keeps a lower and an upper bound on its win probability, which start at 0 and 1 and
close in. As play must end, they meet; so the gap between them bounds the error.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Generic, NamedTuple

import numpy as np

from cgt.errors import LimitError, RulesError
from cgt.model.flags import CERTAIN, FLAG_BITS, NUMBER, PASSES
from cgt.model.job import Job
from cgt.model.theories import Probabilities
from cgt.model.theories.probabilities import UNFINISHED
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.solvers.numbered import Adjacency, Numbering, Numbers, Steps, explore_in_python
from cgt.solving.solution import Solution
from cgt.solving.solver import CompilingSolver, Run, Traits

UPDATES_FOR_EACH_POSITION = 1000  # of bounds, which count in a budget as one position found
LEAST_SWEEP = 10_000  # updates that a sweep counts as, for the cost of starting one
MOST_IN_PYTHON = 200_000  # updates, past which the sweeps are compiled even if the rules are not
BYTES_OF_POSITION, BYTES_OF_LINK = 42, 16  # beyond the successor buffers, at the most
MOST_POSITIONS = 1 << 31  # so that a target fits in 32 bits


class ValueIteration(CompilingSolver):
    """Solves a game of chance to within a tolerance, by listing all its positions."""

    name = "value-iteration"
    declared_traits = Traits((Probabilities,), takes_roots=True)

    def cost(self, job: Job[P]) -> float:
        return math.inf  # unknown

    def begin(self, job: Job[P]) -> Run[P]:
        def run(compiled: bool) -> IterationSolution[P]:
            graph = graph_compiled(job) if compiled else graph_in_python(job)
            return IterationSolution(job, graph, compiled)

        return run


# The graph


class Arrays(NamedTuple):
    """A graph in compressed sparse rows, two levels deep.

    Position n has the throws from `throws[n]` up to `throws[n + 1]`, and throw t has the moves from
    `moves[t]` up to `moves[t + 1]`.
    """

    throws: Numbers
    moves: Numbers
    chances: Numbers  # by throw
    targets: Numbers  # by move, twice the number of its option, plus one if the turn passes


class ChanceGraph(Generic[P]):
    """The graph of a game of chance, in the arrays that value iteration sweeps."""

    def __init__(self, numbering: Numbering[P], adjacency: Adjacency) -> None:
        starts, bits, links = adjacency
        self.numbering, self.results = numbering, bits.copy()  # twice a finished position's value
        is_throw = (links.astype(np.uint8) & NUMBER).astype(bool)
        places = np.flatnonzero(is_throw)
        throws: Numbers = np.searchsorted(places, starts)
        chances = (links[places] >> FLAG_BITS).astype(np.float64)
        counts = np.diff(throws)
        if len(chances):
            totals = np.add.reduceat(chances, throws[:-1][counts > 0])
            chances /= np.repeat(totals, counts[counts > 0])
        moves = np.append(places, len(links)) - np.arange(len(places) + 1)
        targets = links[~is_throw]
        flags = targets.astype(np.uint32) & PASSES
        targets >>= FLAG_BITS
        self.arrays = Arrays(throws, moves, chances, targets.astype(np.uint32) * 2 + flags)


def graph_in_python(job: Job[P]) -> ChanceGraph[P]:
    """List all the positions that the job's starts reach, with the rules in Python."""
    rules = job.rules

    def successors_of(position: P) -> Iterator[tuple[P | int, int]]:
        for case in rules.cases_at(position):
            yield int(case.probability * CERTAIN), NUMBER
            for option in rules.options(position, case):
                yield job.key(option), rules.passes_turn(position, option)

    return ChanceGraph(*explore_in_python(job, map(job.key, job.starts), successors_of))


def graph_compiled(job: Job[P]) -> ChanceGraph[P]:
    """List all the positions that the job's starts reach, with compiled rules."""
    from cgt.compiler.rules import with_rules
    from cgt.compiler.successors import Throws
    from cgt.solvers.packed.explore import Exploration

    seeds = list(map(job.key, job.starts))
    found = with_rules(Throws(job), FLAG_BITS, lambda rules: Exploration(job, rules, seeds))
    with job.limits.meter() as meter:
        meter.done, memory = found.count, found.table.memory
        if found.count > MOST_POSITIONS:
            raise memory.exhausted(meter)
        memory.take(
            BYTES_OF_POSITION * found.count + BYTES_OF_LINK * len(found.adjacency.links), meter
        )
        return ChanceGraph(found.numbering(), found.adjacency)


# The sweeps. The two kernels run in Python as they do compiled.


def initial_bounds(graph: ChanceGraph[P]) -> tuple[Numbers, Numbers, int]:
    """Return the first bounds, which positions are finished, and how many are not.

    Position n has its lower bound at index 2n, and its upper bound at 2n + 1.
    """
    finished = np.diff(graph.arrays.throws) == 0
    values = graph.results / 2
    bounds = np.stack([np.where(finished, values, 0), np.where(finished, values, 1)], axis=1)
    return bounds.ravel(), finished.view(np.uint8), int((~finished).sum())


def mark_endings(
    throws: Numbers,
    moves: Numbers,
    chances: Numbers,
    targets: Numbers,
    ends: Numbers,
    first: int,
    last: int,
) -> int:
    """Mark the positions where, after some throw, every move leads to one that is marked.

    Play from those is sure to end. Return 1 if any is newly marked.
    """
    changed = 0
    for number in range(last - 1, first - 1, -1):
        for row in range(throws[number], throws[number + 1]):
            if ends[number]:
                break
            forced = 1
            for move in range(moves[row], moves[row + 1]):
                forced &= ends[targets[move] >> 1]
            ends[number] = forced
            changed |= forced
    return changed


def narrow(
    throws: Numbers,
    moves: Numbers,
    chances: Numbers,
    targets: Numbers,
    bounds: Numbers,
    tolerances: Numbers,
    first: int,
    last: int,
) -> int:
    """Tighten the bounds of some positions. Return whether a gap is too wide, and closing.

    value = Σ chance × the best move's value, which is 1 − its option's if the turn passes
    """
    again, tolerance = False, tolerances[0]
    for number in range(last - 1, first - 1, -1):
        gap = bounds[2 * number + 1] - bounds[2 * number]
        if gap <= tolerance:
            continue
        low = high = 0.0
        for row in range(throws[number], throws[number + 1]):
            best_low = best_high = 0.0
            for move in range(moves[row], moves[row + 1]):
                # Passing the turn swaps the bounds, and the flag in the lowest bit does just that.
                target = int(targets[move])
                after_low, after_high = bounds[target], bounds[target ^ 1]
                if target & 1:
                    after_low, after_high = 1 - after_low, 1 - after_high
                best_low, best_high = max(best_low, after_low), max(best_high, after_high)
            low += chances[row] * best_low
            high += chances[row] * best_high
        bounds[2 * number], bounds[2 * number + 1] = low, high
        again |= high - low < gap and (gap > 2 * tolerance or high - low <= tolerance)
    return again


KERNELS: dict[Callable[..., int], str] = {mark_endings: "aafubii", narrow: "aafuffii"}


class Sweeper(Generic[P]):
    """Runs kernels over all the positions of a graph, compiling them once that pays."""

    def __init__(self, job: Job[P], graph: ChanceGraph[P], compiled: bool, meter: Meter) -> None:
        self._job, self._graph, self._meter = job, graph, meter
        self._compiled, self._steps = compiled, Steps(job, compiled, KERNELS)
        self._size = len(graph.results)
        self._sweeps = 0

    def repeat(self, kernel: Callable[..., int], *arrays: Numbers) -> None:
        """Sweep from the last position found to the first, until a kernel asks for no more."""
        again = True
        while again:
            self._begin_sweep()
            last, again = self._size, False
            while last:
                first = max(0, last - self._meter.stride)
                again |= bool(self._steps.run(kernel, *self._graph.arrays, *arrays, first, last))
                self._meter.advance(0)
                last = first

    def _begin_sweep(self) -> None:
        job = self._job
        self._sweeps += 1
        # A game that ends only rarely takes sweep after sweep, so they count against a budget too.
        charged = self._sweeps * max(self._size, LEAST_SWEEP)
        job.limits.check_count(charged // UPDATES_FOR_EACH_POSITION)
        is_long = self._sweeps * self._size > MOST_IN_PYTHON
        if is_long and not self._compiled and job.compile is not False:
            self._compiled, self._steps = True, Steps(job, True, KERNELS)


class IterationSolution(Solution[P]):
    """Holds two bounds on the win probability of every position, and answers with their mean."""

    stores_all = True

    def __init__(self, job: Job[P], graph: ChanceGraph[P], compiled: bool) -> None:
        super().__init__(job, job.theory)
        self.merges_twins = job.merges_twins
        self._numbering, self.compiled = graph.numbering, compiled
        self._bounds, ends, self._unfinished = initial_bounds(graph)
        with job.limits.meter() as meter:
            meter.done = len(ends)
            sweeper = Sweeper(job, graph, compiled, meter)
            sweeper.repeat(mark_endings, ends)
            if not ends.all():
                (endless,) = graph.numbering.positions([int(ends.argmin())])
                raise RulesError(
                    f"Play of {job.rules.name} need never end: from "
                    f"{job.rules.show(endless)}, the players can keep "
                    "it going whatever is thrown."
                )
            sweeper.repeat(narrow, self._bounds, np.array([job.tolerance], np.float64))
        if (self._bounds[1::2] - self._bounds[::2]).max() > 2 * job.tolerance:
            raise LimitError(f"Floats cannot reach a tolerance of {job.tolerance}. Raise it.")

    def stored_value(self, position: P) -> float | None:
        if (number := self._numbering.number(self.job.key(position))) is None:
            return None
        low, high = self._bounds[2 * number : 2 * number + 2].tolist()
        return float(low + high) / 2

    def stored_positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        return self._numbering.positions(range(len(self._bounds) // 2))

    def stored_counts(self) -> Mapping[str, int]:
        return {UNFINISHED: self._unfinished}
