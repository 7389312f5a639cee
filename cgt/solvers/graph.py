"""Retrograde analysis by counting options, for games in which positions repeat.

Working back from the finished positions, nearest first: a position is won once one move wins, and
lost once its count of other moves falls to zero. What is never reached in this way is a draw.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cgt.compiler.library.intrinsics import prefetch
from cgt.model.arrays import Ints, Numbers
from cgt.model.cases import PLAIN
from cgt.model.flags import FLAG_BITS, NUMBER, PASSES
from cgt.model.job import Job
from cgt.model.knowledge import Knowledge, knowledge_for
from cgt.model.packed_values import DRAWN, ENDING, ENDING_BITS, ENDLESS, MOVE, OUTCOMES, WON
from cgt.model.theorems import UNKNOWN
from cgt.model.theories import Remoteness, TimedOutcome
from cgt.model.theories.outcomes import OutcomeFold
from cgt.model.walk import first_keys
from cgt.protocol import P
from cgt.protocol.twins import Likeness
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count, times
from cgt.solvers.extension import Extension
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.solvers.listing import ListingSolver
from cgt.solvers.numbered import Adjacency, Numbering, explore_in_python, without_known
from cgt.solvers.packed_solution import PackedSolution, counts_of
from cgt.solving.solver import Run, Saves, Traits

if TYPE_CHECKING:
    from cgt.solving.bulk.chunks import Chunk

SECONDS_EACH = 100e-6
UNKNOWN_SIZE = 2.0  # the cost with no space to go by: more than any search
BYTES_EACH, COMPILED_BYTES_EACH = 200, 60
BYTES_TO_SOLVE = 24  # for each position, and 4 for each move
MOST_POSITIONS = 1 << 30  # so that a source, or a packed value, fits in 32 bits
FOLD = Remoteness.packed_fold
BACKWARDS = OutcomeFold(step=-MOVE)  # from a position to the option of its best move
BY_RESULT = np.array([FOLD.finished(result) for result in (-1, 0, 1)], np.uint32)
AHEAD = 6  # places in the queue, by which memory is asked for before it is needed
HEAD, TAIL = range(2)  # of the queue


class Graph(ListingSolver):
    """The solver `graph`: it lists every position and move, and then works back."""

    name = "graph"
    declared_traits = Traits((Remoteness,), Saves.RECORDS, takes_roots=True)

    def cost(self, job: Job[P]) -> float:
        return UNKNOWN_SIZE if job.space is None else times(job.space.size, SECONDS_EACH)

    def extension_type(self, job: Job[P]) -> type[Extension[P]]:
        return ExtendedGraph

    def begin_in_memory(self, job: Job[P]) -> Run[P]:
        def run(compiled: bool) -> GraphSolution[P]:
            if job.all and job.space is not None:
                size, each = job.space.size, COMPILED_BYTES_EACH if compiled else BYTES_EACH
                job.limits.require(size * each, f"A graph of {format_count(size)} positions")
            knowledge = knowledge_for(job, job.theory)
            return _compiled(job, knowledge) if compiled else _in_python(job, knowledge)

        return run


def _in_python(job: Job[P], knowledge: Knowledge[P] | None) -> "GraphSolution[P]":
    options, passes_turn = job.rules.quick_options(job.position), job.rules.passes_turn

    def successors_of(position: P) -> Iterable[tuple[P | int, int]]:
        if knowledge and (packed := knowledge.packed(position)) != UNKNOWN:
            return [(packed, NUMBER)]
        return ((job.key(each), passes_turn(position, each)) for each in options(position, PLAIN))

    numbering, adjacency = explore_in_python(job, first_keys(job), successors_of)
    values = solve_graph(job, adjacency, compiled=False, has_known=bool(knowledge))
    return GraphSolution(job, numbering, values, is_cut_short=bool(knowledge))


def _compiled(job: Job[P], knowledge: Knowledge[P] | None) -> "GraphSolution[P]":
    from cgt.compiler.rules import with_rules
    from cgt.compiler.successors import Options, knowing
    from cgt.solvers.packed.explore import Exploration

    expander = knowing(Options(job), knowledge)
    found = with_rules(expander, FLAG_BITS, lambda rules: Exploration(job, rules, first_keys(job)))
    with job.limits.meter() as meter:
        meter.done = found.count
        if found.count > MOST_POSITIONS:
            raise found.table.memory.exhausted(meter)
        size = BYTES_TO_SOLVE * found.count + 4 * len(found.adjacency.links)
        copied = sum(each.nbytes for each in found.adjacency) if knowledge else 0
        found.table.memory.take(size + copied, meter)
    values = solve_graph(job, found.adjacency, compiled=True, has_known=bool(knowledge))
    solution = GraphSolution(job, found.numbering(), values, is_cut_short=bool(knowledge))
    solution.compiled, solution.packing = True, found.packing
    return solution


class GraphSolution(PackedSolution[P]):
    """The outcome and the remoteness of every position of a graph.

    If that `is_cut_short` at known positions, it has no counts, and no remoteness unless the job's
    own theory gave those positions one.
    """

    def __init__(
        self, job: Job[P], numbering: Numbering[P], values: Numbers, is_cut_short: bool = False
    ) -> None:
        super().__init__(job, with_remoteness=job.remoteness or not is_cut_short)
        self.stores_all = job.all or not (job.spaced or is_cut_short)
        self.merges_twins = job.merges_twins
        self.numbering, self.values = numbering, values
        if (values & ENDING >= DRAWN).any():
            job.require_real_cycles()

    def packed_value(self, position: P) -> int | None:
        number = self.numbering.number(self.job.key(position))
        return None if number is None else int(self.values[number])

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "packing": None}  # its numbering is unpickled as Python's

    def stored_chunks(self) -> "Iterator[Chunk[P]]":
        return self.numbering.chunks(self.stored_theory, self.values)

    def stored_items(self) -> Iterator[tuple[P, TimedOutcome]]:
        return zip(self.stored_positions(), map(Remoteness.unpack, self.values.data), strict=True)

    def stored_counts(self) -> Mapping[str, int]:
        return counts_of(np.bincount(self.values & ENDING, minlength=ENDING + 1).tolist())


@dataclass(frozen=True)
class KnownNode:
    """A node that stands for any position with this packed value: a forced line of that length."""

    packed: int

    def options(self) -> list["KnownNode"]:
        if self.packed == ENDLESS:
            return [self]
        return (
            [KnownNode(BACKWARDS.after_move(self.packed, 0, True))] if self.packed >= MOVE else []
        )


class ExtendedGraph(Extension[P]):
    """Solves the graph of the new positions, in which those already known are `KnownNode`."""

    def settle(self, start: P) -> None:
        job, rules = self.job, self.job.rules

        def successors_of(node: P | KnownNode) -> Iterator[tuple[P | KnownNode, int]]:
            if isinstance(node, KnownNode):
                yield from ((option, True) for option in node.options())
                return
            for option in rules.options(node):
                value = self._values.get(key := job.key(option))
                yield (
                    key if value is None else KnownNode(self.stored_theory.pack(value)),
                    rules.passes_turn(node, option),
                )

        def result_of(node: P | KnownNode) -> int:
            return OUTCOMES[node.packed] if isinstance(node, KnownNode) else rules.result(node)

        numbering, adjacency = explore_in_python(job, [job.key(start)], successors_of, result_of)
        values = solve_graph(job, adjacency, compiled=False).tolist()
        nodes = zip(numbering.positions(range(len(values))), values, strict=True)
        found = {node: packed for node, packed in nodes if not isinstance(node, KnownNode)}
        has_draws = any(packed & ENDING >= DRAWN for packed in found.values())
        if has_draws and self.merges_twins and not job.twins_agree(Likeness.PLAY, start):
            raise job.cycle_of_twins()
        for key, packed in found.items():
            self._values[key] = self.stored_theory.unpack(packed)


def solve_graph(
    job: Job[P], adjacency: Adjacency, compiled: bool, has_known: bool = False
) -> Numbers:
    """Return the packed value, with remoteness, of each position of a graph."""
    known = given = np.zeros(0, np.int64)
    if has_known:
        adjacency, known, given = without_known(adjacency)
    starts, bits, _ = adjacency
    pass_back = LazyKernel(job.limits, compiled, propagate)
    undecided = np.diff(starts).astype(np.uint32)  # how many moves may yet not lose
    values = np.where(undecided, np.uint32(ENDLESS), BY_RESULT[bits])
    values[known] = given
    settled = np.flatnonzero(values != ENDLESS)
    with job.limits.meter(len(values)) as meter:
        firsts, sources = reversed_moves(adjacency, compiled, meter)
        queue = np.empty(len(values), np.uint32)
        for ties in (False, True):  # a tie is worth reaching only where nothing wins
            seeds = settled[(values[settled] & ENDING == DRAWN) == ties]
            ends = np.zeros(2, np.int64)
            arrays = firsts, sources, undecided, values, queue, ends
            for last in _queue_by_distance(seeds, values[seeds] >> ENDING_BITS, queue, ends):
                while ends[HEAD] < min(last, ends[TAIL]):
                    work = min(meter.stride, last - int(ends[HEAD]))
                    meter.advance(pass_back(*arrays, int(ties), work))
    return values


def reversed_moves(adjacency: Adjacency, compiled: bool, meter: Meter) -> tuple[Ints, Numbers]:
    """Return `firsts` and `sources`. The moves into n are `sources[firsts[n]:firsts[n + 1]]`."""
    starts, _, links = adjacency
    firsts, sources = np.zeros(len(starts), np.int64), np.empty(len(links), np.uint32)
    _in_strides(meter, LazyKernel(meter.limits, compiled, count_arrivals), starts, links, firsts)
    np.cumsum(firsts, out=firsts)
    reverse = LazyKernel(meter.limits, compiled, reverse_edges)
    _in_strides(meter, reverse, starts, links, firsts, sources)
    return firsts, sources


def _queue_by_distance(
    seeds: Ints, distances: Numbers, queue: Numbers, ends: Ints
) -> Iterator[int]:
    """Add seeds to the queue in step with it, so that it stays in order of remoteness.

    After those of each distance, yield how far the queue may be worked off before the next.
    """
    farthest = int(distances.max(initial=0))
    order = np.argsort(distances, kind="stable")
    firsts = np.searchsorted(distances[order], np.arange(1, farthest + 1))
    for distance, joining in enumerate(np.split(seeds[order], firsts)):
        queue[ends[TAIL] : ends[TAIL] + len(joining)] = joining
        ends[TAIL] += len(joining)
        yield int(ends[TAIL]) if distance < farthest else len(queue)


def _in_strides(meter: Meter, kernel: LazyKernel, *arrays: Numbers) -> None:
    """Call `kernel(*arrays, first, last)` over a meter's positions, checking limits in between."""
    first, count = 0, meter.total or 0
    while first < count:
        last = min(count, first + meter.stride)
        kernel(*arrays, first, last)
        meter.advance(0)
        first = last


def count_arrivals(starts: Ints, links: Ints, counts: Ints, first: int, last: int) -> int:
    """Count the moves of some positions, each under its target."""
    for link in range(starts[first], starts[last]):
        counts[links[link] >> FLAG_BITS] += 1
    return 0


def reverse_edges(
    starts: Ints, links: Ints, ends: Ints, sources: Numbers, first: int, last: int
) -> int:
    """List each move under its target, as the bits | its source | the turn passes |."""
    for number in range(first, last):
        for link in range(starts[number], starts[number + 1]):
            target = links[link] >> FLAG_BITS
            ends[target] -= 1
            sources[ends[target]] = (number << 1) | (links[link] & PASSES)
    return 0


def propagate(
    firsts: Ints,
    sources: Numbers,
    undecided: Numbers,
    values: Numbers,
    queue: Numbers,
    ends: Ints,
    ties: int,
    work: int,
) -> int:
    """Pass back the values of up to `work` positions of the queue. Return how many there were."""
    head, tail = ends[HEAD], ends[TAIL]
    done = 0
    while done < work and head + done < tail:
        number = queue[head + done]
        if head + done + 2 * AHEAD < tail:
            prefetch(firsts, queue[head + done + 2 * AHEAD])
            prefetch(sources, firsts[queue[head + done + AHEAD]])
        for move in range(firsts[number], firsts[number + 1]):
            source, passes_turn = sources[move] >> 1, sources[move] & PASSES == PASSES
            if undecided[source]:
                packed = FOLD.after_move(values[number], 0, passes_turn)
                undecided[source] -= 1
                if ties or packed & ENDING == WON or not undecided[source]:
                    values[source], undecided[source] = packed, 0
                    queue[tail] = source
                    tail += 1
        done += 1
    ends[HEAD], ends[TAIL] = head + done, tail
    return done
