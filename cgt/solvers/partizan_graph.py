"""The graph of a partizan game: its positions numbered, with Left's and Right's moves as arrays.

Who wins every position is found on these arrays, with one walk through the rules and no canonical
form. The position numbered n is node 2n of *alternating play* if Left is to move, and 2n + 1 if
Right is.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.model.arrays import Ints, Numbers
from cgt.model.cases import LEFT, RIGHT
from cgt.model.flags import FLAG_BITS, LAST, PASSES, SECOND
from cgt.model.job import Job
from cgt.model.knowledge import knowledge_for
from cgt.model.packed_values import ENDING, ENDING_BITS, NO_MOVE
from cgt.model.theories import CanonicalForms, PartizanOutcomes, Remoteness
from cgt.protocol import P
from cgt.runtime import compilers
from cgt.solvers.graph import BYTES_TO_SOLVE, MOST_POSITIONS, solve_graph
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.solvers.numbered import Adjacency, Numbering, explore_in_python, without_known
from cgt.solving.solution import Solution
from cgt.values.loopy.values import AnyValue

if TYPE_CHECKING:
    from cgt.solving.bulk.chunks import Chunk

Pairs: TypeAlias = NDArray[np.uint8]  # outcomes by number, as `PartizanOutcomes` packs them

FOLD = Remoteness.packed_fold
OF_LEFT, OF_RIGHT = LAST, LAST | SECOND  # the flags of the link that ends an option
BYTES_TO_SORT = 32  # for each position
LINKS_WORTH_COMPILING = 300_000
OPEN = -1  # in place of a height, while a position is on the stack; 0 is for one not yet seen
ROOT, DEPTH = range(2)  # the state that the sort keeps between calls
PAUSED, DONE, CYCLIC = range(3)


class PartizanGraph(NamedTuple, Generic[P]):
    """Numbered positions, or parts, and their options as `Layout.PARTS` lists them."""

    numbering: Numbering[P]
    adjacency: Adjacency
    compiled: bool

    @property
    def size(self) -> int:
        return len(self.adjacency.bits)


def compiles_kernels(job: Job[P], graph: PartizanGraph[P]) -> bool:
    """Return whether to compile the work on a graph. That may pay where the rules did not."""
    if graph.compiled:
        return True
    if job.compile is False or len(graph.adjacency.links) < LINKS_WORTH_COMPILING:
        return False
    with job.limits.compiling():
        return compilers.obstacle(compilers.LLVMLITE) is None


# Exploring


def graph_of_positions(job: Job[P], compiled: bool) -> PartizanGraph[P]:
    """Number the positions that a job counts, leaving each of them whole."""
    seeds = [job.key(start) for start in job.starts]
    if not compiled:
        return _explored_in_python(job, seeds)
    from cgt.solvers.partizan_expanders import WholeOptions, explored

    return PartizanGraph(*explored(WholeOptions(job), seeds), compiled=True)


def graph_of_parts(job: Job[P]) -> tuple[PartizanGraph[P], dict[int, AnyValue]]:
    """Number the parts that play reaches from a job's starts, with the rules compiled.

    Those whose forms are known are left without options, and returned by number.
    """
    from cgt.compiler.successors import Parts, knowing
    from cgt.solvers.partizan_expanders import explored

    knowledge = knowledge_for(job, job.require(CanonicalForms))
    expander = knowing(Parts(job), knowledge)
    seeds = [key for start in job.starts for key in expander.keys_of(start)]
    numbering, adjacency = explored(expander, seeds)
    known = {}
    if knowledge:
        adjacency, numbers, _ = without_known(adjacency)
        with job.limits.meter() as meter:
            forms = map(knowledge.value, meter.each(numbering.positions(numbers)))
            known = dict(zip(numbers.tolist(), forms, strict=True))
    return PartizanGraph(numbering, adjacency, compiled=True), known


def _explored_in_python(job: Job[P], seeds: list[P]) -> PartizanGraph[P]:
    options = job.rules.quick_options(job.position)
    normalize = job.game.normalize if job.merges_twins else None

    def successors_of(position: P) -> Iterator[tuple[P, int]]:
        for case, flags in ((LEFT, OF_LEFT), (RIGHT, OF_RIGHT)):
            found: Iterable[P] = options(position, case)
            for option in map(normalize, found) if normalize else found:
                yield option, flags

    numbering, adjacency = explore_in_python(job, seeds, successors_of, result_of=lambda _: -1)
    return PartizanGraph(numbering, adjacency, compiled=False)


# Sorting


def options_first(job: Job[P], graph: PartizanGraph[P]) -> Ints | None:
    """Return the positions' numbers by height, so that each follows its options.

    Return None if the graph has a cycle.
    """
    starts, _, links = graph.adjacency
    job.limits.require(BYTES_TO_SORT * graph.size, "Sorting the positions")
    measure = LazyKernel(job.limits, compiles_kernels(job, graph), measure_heights)
    places, state = starts[:-1].copy(), np.zeros(2, np.int64)
    heights, stack = np.zeros(graph.size, np.int64), np.empty(graph.size, np.int64)
    arrays = starts, links, places, heights, stack, state
    with job.limits.meter() as meter:
        while (status := measure(*arrays, meter.stride)) == PAUSED:
            meter.advance(0)
    return None if status == CYCLIC else np.argsort(heights, kind="stable")


def measure_heights(
    starts: Ints, links: Ints, places: Ints, heights: Ints, stack: Ints, state: Ints, work: int
) -> int:
    """Search depth first for `work` steps, giving each position 1 more than its highest option.

    `places` has how far each position has gone through its links.
    """
    root, depth = state[ROOT], state[DEPTH]
    for _ in range(work):
        if not depth:
            if root == len(heights):
                return DONE
            if not heights[root]:
                heights[root], stack[0], depth = OPEN, root, 1
            root += 1
            continue
        number = stack[depth - 1]
        place, end = places[number], starts[number + 1]
        while place < end and heights[links[place] >> FLAG_BITS] > 0:
            place += 1
        places[number] = place
        if place < end:
            option = links[place] >> FLAG_BITS
            if heights[option] == OPEN:
                return CYCLIC
            heights[option], stack[depth] = OPEN, option
            depth += 1
        else:
            highest = 0
            for link in range(starts[number], end):
                highest = max(highest, heights[links[link] >> FLAG_BITS])
            heights[number] = highest + 1
            depth -= 1
    state[ROOT], state[DEPTH] = root, depth
    return PAUSED


# Who wins


def outcomes_in_order(job: Job[P], graph: PartizanGraph[P], order: Ints) -> Numbers:
    """Return the packed value of each node of alternating play, in a game without cycles."""
    starts, _, links = graph.adjacency
    fold = LazyKernel(job.limits, compiles_kernels(job, graph), fold_sides)
    values = np.empty(2 * graph.size, np.int64)
    stuck = FOLD.finished(job.require(PartizanOutcomes).stuck)
    with job.limits.meter(graph.size) as meter:
        while len(some := order[meter.done :][: meter.stride]):
            fold(starts, links, some, values, stuck)
            meter.advance(len(some))
    return values


def fold_sides(starts: Ints, links: Ints, numbers: Ints, values: Ints, stuck: int) -> int:
    """Find the packed values of some positions, for each player, from those of their options."""
    for index in range(len(numbers)):
        number = numbers[index]
        left = right = NO_MOVE
        for link in range(starts[number], starts[number + 1]):
            option = links[link] >> FLAG_BITS
            if links[link] & SECOND:
                moved = FOLD.after_move(values[2 * option], 0, True)
                right = moved if right == NO_MOVE else FOLD.better(right, moved)
            else:
                moved = FOLD.after_move(values[2 * option + 1], 0, True)
                left = moved if left == NO_MOVE else FOLD.better(left, moved)
        values[2 * number] = stuck if left == NO_MOVE else left
        values[2 * number + 1] = stuck if right == NO_MOVE else right
    return 0


def outcomes_by_retrograde(job: Job[P], graph: PartizanGraph[P]) -> Numbers:
    """Return the packed value of each node of alternating play, in a game that may have cycles."""
    starts, _, links = graph.adjacency
    nodes = 2 * graph.size
    if nodes > MOST_POSITIONS:
        raise job.limits.out_of_memory("The graph is too large, and", job.limits.allowance())
    job.limits.require((BYTES_TO_SOLVE + 9) * nodes + 12 * len(links), "Solving the graph")
    node_starts, node_links = np.zeros(nodes + 1, np.int64), np.empty_like(links)
    split = LazyKernel(job.limits, compiles_kernels(job, graph), split_by_player)
    with job.limits.meter(graph.size) as meter:
        while (first := meter.done) < graph.size:
            last = min(first + meter.stride, graph.size)
            split(starts, links, node_starts, node_links, first, last)
            meter.advance(last - first)
    endings = np.full(nodes, job.require(PartizanOutcomes).stuck + 1, np.uint8)
    nodes_graph = Adjacency(node_starts, endings, node_links)
    return solve_graph(job, nodes_graph, compiles_kernels(job, graph))


def split_by_player(
    starts: Ints, links: Ints, node_starts: Ints, node_links: Ints, first: int, last: int
) -> int:
    """Write the moves of some positions' nodes. A position's links have Left's options first."""
    for number in range(first, last):
        end_of_left = starts[number]
        for link in range(starts[number], starts[number + 1]):
            node = 2 * (links[link] >> FLAG_BITS)
            if not links[link] & SECOND:
                node += 1  # Right replies
                end_of_left += 1
            node_links[link] = node << FLAG_BITS | PASSES
        node_starts[2 * number + 1] = end_of_left
        node_starts[2 * number + 2] = starts[number + 1]
    return 0


def outcome_pairs(values: Numbers) -> Pairs:
    """Return each position's outcomes, from the packed values of its two nodes."""
    endings = (values & ENDING).astype(np.uint8)
    pairs: Pairs = endings[0::2] << ENDING_BITS | endings[1::2]
    return pairs


class CountedClasses(Solution[P]):
    """Lists and counts the positions of a graph, given both players' outcomes at each."""

    def hold(self, graph: PartizanGraph[P], pairs: Pairs) -> None:
        self._numbering, self._pairs = graph.numbering, pairs

    def stored_chunks(self) -> "Iterator[Chunk[P]]":
        return self._numbering.chunks(self.job.require(PartizanOutcomes), self._pairs)

    def stored_counts(self) -> Mapping[str, int]:
        theory = self.job.require(PartizanOutcomes)
        counts: Counter[str] = Counter()
        for pair, count in enumerate(np.bincount(self._pairs).tolist()):
            if count:
                counts[theory.label(theory.unpack(pair))] += count
        return counts
