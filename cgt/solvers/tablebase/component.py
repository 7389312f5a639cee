"""Retrograde analysis of a *component*: tiers that lead to each other, and so are solved together.

It stores no moves. To *evaluate* an entry is to run the rules on it, and to take the best of its
options' values so far. A win or a loss that is found so is true, though it may yet prove quicker.
That lets threads read what others are writing, and makes the result the same in any order.

    first pass   evaluate every entry, and record the differences of the moves within the component
    rounds       take the values in order of remoteness. Undo the differences on the entries that
                 have one, mark what that gives, and evaluate those again

After the first pass, the finished positions are final. After the rounds of remoteness d, so is
every win or loss in up to d + 1 moves, as the option that decides it has been passed back.

A draw that ends is worth reaching only where nothing wins. So the rounds of the draws come last,
and until then a draw within the component counts as open.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from cgt.compiler.library.protocols import IntArray
from cgt.errors import Error
from cgt.model.arrays import Ints
from cgt.model.packed_values import DRAWN, ENDING, ENDLESS, LOST
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.tablebase import unmoves
from cgt.solvers.tablebase.kernels import Array16, Masks, Shape, kernel
from cgt.solvers.tablebase.routes import FIRST_ROUTE, RESULTS, Successors
from cgt.solvers.tablebase.rules import TierRules
from cgt.solvers.tablebase.tiers import Tier
from cgt.solvers.tablebase.unmoves import MOST_DIFFERENCES, Differences, Unmoves
from cgt.solvers.tablebase.values import (
    EMPTY,
    FOLD,
    OPEN,
    REFUSED,
    Entries,
    Palette,
    code_type,
    preference,
)
from cgt.tables.tasks import Advance, Task, Threads

R = TypeVar("R")

BATCH = 1 << 14  # entries that go through the kernels together
BATCH_IN_PYTHON = 32
SCANNED = 1 << 18  # entries that are searched at once for those that need work
LEAST_SLICE = 1 << 13
SLICES_FOR_EACH_THREAD = 4
FINISHED = [preference(FOLD.finished(result)) for result in RESULTS]  # by route
LOOKED_UP = -1  # in place of the preference of a route


class UnplannedRoute(Exception):
    """Some move of the tier `args[0]` takes a route that was not known when the work began."""


class _OutOfCodes(Exception):
    """The palette has outgrown the type of the codes."""


class OutEdge(NamedTuple):
    """A route, and the entries of the tier that it leads to."""

    number: int
    target: Entries
    swaps: bool
    passes_turn: bool
    is_inside: bool  # of the component


class Unsolved(Entries):
    """A tier of the component."""

    def __init__(self, rules: TierRules[P], tier: Tier, palette: Palette) -> None:
        index = rules.tiers.indexes.index(tier.counts)
        super().__init__(index, np.zeros(index.size, np.uint8), palette)
        self.tier, self.marks = tier, np.zeros(-(-index.size // 64), np.uint64)


class InEdge(NamedTuple):
    """A route within the component, as seen from its end."""

    source: Unsolved
    route: OutEdge
    unmoves: Unmoves | None  # None where there are too many, and the whole source is marked


class Slice(NamedTuple):
    """A range of a tier's entries, which one thread works on."""

    of: Unsolved
    first: int
    last: int


class Component(Generic[P]):
    """Solves some tiers, given the entries of all the others that they lead to.

    It advances a meter by its entries: half of each in the first pass, and half as that settles.
    """

    def __init__(
        self, rules: TierRules[P], tiers: list[Tier], solved: Mapping[Tier, Entries], meter: Meter
    ) -> None:
        self._rules, self._meter = rules, meter
        self._palette = Palette([ENDLESS])
        self._tiers = {tier: Unsolved(rules, tier, self._palette) for tier in tiers}
        # The tiers do not hold their edges, as a cycle of references would keep them in memory.
        entries, own = {**solved, **self._tiers}, self._tiers.values()
        self._out_edges = {each: list(self._edges_of(each.tier, entries)) for each in own}
        self._in_edges: dict[Entries, list[InEdge]] = {each: [] for each in own}
        # Python runs one thread at a time anyway.
        self._threads = Threads(None, rules.job.threads if rules.are_compiled else 1)
        self._slices = [part for each in self._tiers.values() for part in self._cut(each)]
        self._has_refused = False  # whether `validate` has left out any arrangement
        self._hides_draws = True
        self._halves = 0  # of entries, that are done and not yet on the meter

    def _edges_of(self, tier: Tier, entries: Mapping[Tier, Entries]) -> Iterator[OutEdge]:
        tiers = self._rules.tiers
        for number, route in enumerate(self._rules.routes(tier), FIRST_ROUTE):
            stored, swaps = tiers.stored(route.tier), tiers.is_swapped(route.tier)
            if stored not in entries:
                raise UnplannedRoute(tier)
            yield OutEdge(number, entries[stored], swaps, route.passes_turn, stored in self._tiers)

    def solve(self) -> dict[Tier, Entries]:
        """Return the entries of each tier. They share a palette, which may have unused values."""
        end = self._meter.done + sum(each.index.size for each in self._tiers.values())
        if self._rules.tiers.validates:
            self._has_refused = any(self._on_slices(self._admit))
        self._first_pass()
        if any(self._in_edges.values()):
            self._rounds(of_draws=False)
            self._hides_draws = False
            self._rounds(of_draws=True)
        self._meter.advance(end - self._meter.done)
        return dict(self._tiers)

    # Sharing the work out

    def _cut(self, tier: Unsolved) -> Iterator[Slice]:
        size, slices = tier.index.size, SLICES_FOR_EACH_THREAD * self._threads.size
        length = max(LEAST_SLICE, 64 * math.ceil(size / slices / 64))  # whole words of marks
        return (Slice(tier, at, min(at + length, size)) for at in range(0, size, length))

    def _on_slices(
        self, work: Callable[[Slice, Advance], R], tiers: Iterable[Unsolved] | None = None
    ) -> list[R]:
        """Call `work` on each slice of some tiers, or of all. It must be safe to repeat."""
        wanted = set(self._tiers.values() if tiers is None else tiers)
        slices = [each for each in self._slices if each.of in wanted]
        tasks = {at: Task(partial(_call, work, each)) for at, each in enumerate(slices)}
        results: dict[int, R] = {}
        done = self._meter.done
        while True:
            try:
                self._threads.run(tasks, results.__setitem__, self._advance)
                return [results[at] for at in tasks]
            except _OutOfCodes:
                self._meter.done = done
                self._widen()

    def _advance(self, halves: int) -> None:
        whole, self._halves = divmod(self._halves + halves, 2)
        self._meter.advance(whole)

    def _widen(self) -> None:
        wider = code_type(len(self._palette.values))
        for each in self._tiers.values():
            size = each.index.size * np.dtype(wider).itemsize
            self._rules.job.limits.require(size, "A tier with too many values for its entries")
            each.codes = each.codes.astype(wider)

    def _batches(self, part: Slice, select: Callable[[int, int], Ints]) -> Iterator[Ints]:
        """Yield the indexes that a function selects from the ranges of a slice."""
        size = BATCH if self._rules.are_compiled else BATCH_IN_PYTHON
        waiting: list[Ints] = []
        for first in range(part.first, part.last, SCANNED):
            last = min(first + SCANNED, part.last)
            waiting.append(select(first, last))
            if last == part.last or sum(map(len, waiting)) >= size:
                indexes, waiting = np.concatenate(waiting), []
                for at in range(0, len(indexes), size):
                    yield indexes[at : at + size]

    # The first pass

    def _admit(self, part: Slice, advance: Advance) -> bool:
        """Open the entries that `validate` accepts, and say whether it has refused any."""
        tier, has_refused = part.of, False
        (open_code,) = self._palette.codes(np.array([OPEN]))
        for batch in self._batches(part, np.arange):
            indexes, masks = tier.index.unrank(batch)
            admitted = self._rules.are_admitted(tier.tier, masks)
            tier.codes[indexes[admitted]] = open_code
            has_refused |= not admitted.all()
            advance(0)
        return has_refused

    def _first_pass(self) -> None:
        found = defaultdict(list)
        for part, rows in zip(self._slices, self._on_slices(self._visit), strict=True):
            found[part.of].append(rows)
        for source, parts in found.items():
            rows = unmoves.distinct(parts)
            for edge in self._out_edges[source]:
                if not isinstance(target := edge.target, Unsolved):
                    continue
                undo = None
                if len(rows) <= MOST_DIFFERENCES:
                    differences = rows[rows[:, 0] == edge.number, self._rules.tiers.shape.words :]
                    undo = Unmoves(target.index, sum(target.tier.counts), differences, edge.swaps)
                self._in_edges[target].append(InEdge(source, edge, undo))

    def _visit(self, part: Slice, advance: Advance) -> Masks:
        """Evaluate every entry of a slice, and return the differences of the moves that stay in."""
        tier = part.of
        is_inside = [False] * FIRST_ROUTE + [edge.is_inside for edge in self._out_edges[tier]]
        differences = Differences(self._rules.tiers.kernels, np.array(is_inside, np.uint8))
        # Little is known of the component yet, so look there only for a move to a refused entry.
        edges = [edge for edge in self._out_edges[tier] if self._has_refused or not edge.is_inside]

        def admitted(first: int, last: int) -> Ints:
            return first + np.flatnonzero(tier.codes[first:last] != EMPTY)

        reached = part.first
        for batch in self._batches(part, admitted if self._has_refused else np.arange):
            for successors in self._evaluate(tier, batch, edges):
                differences.record(successors)
            advance(int(batch[-1]) - reached)
            reached = int(batch[-1])
        advance(part.last - reached)
        return differences.rows()

    # Evaluating

    def _evaluate(self, tier: Unsolved, batch: Ints, edges: list[OutEdge]) -> Iterator[Successors]:
        """Evaluate some entries, taking any other edge for open. Yield their successors."""
        indexes, masks = tier.index.unrank(batch)
        by_route = np.array(FINISHED + [OPEN] * len(self._out_edges[tier]))
        by_route[[edge.number for edge in edges]] = LOOKED_UP
        for successors in self._rules.successors(tier.tier, masks):
            _, starts, routes, _ = successors
            if routes.max() >= len(by_route):
                raise UnplannedRoute(tier.tier)
            by_option, best = np.empty(len(routes), np.int64), np.empty(len(starts) - 1, np.int64)
            for edge in edges:
                if len(rows := np.flatnonzero(routes == edge.number)):
                    by_option[rows] = self._look_up(edge, successors, rows)
            tier.index.kernels.run(best_moves, starts, routes, by_route, by_option, best)
            if best.max() == REFUSED:
                is_refused = (by_route.take(routes) == LOOKED_UP) & (by_option == REFUSED)
                raise self._refusal(tier, successors, int(is_refused.argmax()))
            codes = self._palette.codes(best)
            if len(self._palette.values) > np.iinfo(tier.codes.dtype).max:
                raise _OutOfCodes
            tier.codes[indexes[: len(codes)]] = codes
            indexes = indexes[len(codes) :]
            yield successors

    def _look_up(self, edge: OutEdge, successors: Successors, rows: Ints) -> Ints:
        target = edge.target
        codes = target.codes.take(target.index.rank(successors.options, rows, edge.swaps))
        return target.palette.after_move(
            codes, edge.passes_turn, self._hides_draws and edge.is_inside
        )

    def _refusal(self, tier: Unsolved, successors: Successors, row: int) -> Error:
        rules = self._rules
        entry = int(successors.starts.searchsorted(row, side="right")) - 1
        route = rules.routes(tier.tier)[successors.routes[row] - FIRST_ROUTE]
        return rules.leads_to_refused(
            rules.tiers.position(tier.tier, successors.masks[entry]),
            rules.tiers.position(route.tier, successors.options[row]),
        )

    # The rounds

    def _rounds(self, of_draws: bool) -> None:
        """Pass back each value of the palette, as that grows: the draws, or the wins and losses."""
        waiting: list[tuple[int, int]] = []  # packed values, which are in order of remoteness
        seen = 0
        while True:
            for code, packed in enumerate(self._palette.values[seen:], seen + 1):
                if packed != ENDLESS and (packed & ENDING == DRAWN) == of_draws:
                    heapq.heappush(waiting, (packed, code))
                seen = code
            if not waiting:
                return
            self._round(*heapq.heappop(waiting))

    def _round(self, packed: int, code: int) -> None:
        counts = self._on_slices(partial(self._mark, code))
        found = {part.of for part, count in zip(self._slices, counts, strict=True) if count}
        edges = [edge for tier in found for edge in self._in_edges[tier]]
        for edge in edges:
            if edge.unmoves is None:
                edge.source.marks.fill(np.iinfo(np.uint64).max)
        move_values = {FOLD.after_move(packed, 0, edge.route.passes_turn) for edge in edges}
        sources = {edge.source for edge in edges}
        self._on_slices(partial(self._evaluate_marked, move_values), sources)
        for source in sources:
            source.marks.fill(0)

    def _mark(self, code: int, part: Slice, advance: Advance) -> int:
        """Mark what may move to the entries of a slice that have a code. Count those entries."""
        tier, kernels, count = part.of, self._rules.tiers.kernels, 0

        def with_the_code(first: int, last: int) -> Ints:
            return first + np.flatnonzero(tier.codes[first:last] == code)

        for batch in self._batches(part, with_the_code):
            _, masks = tier.index.unrank(batch)
            for source, edge, undo in self._in_edges[tier]:
                for rows in undo.predecessors(masks) if undo else ():
                    indexes = source.index.rank(rows, np.arange(len(rows)), edge.swaps)
                    kernels.run(unmoves.set_marks, source.marks, indexes)
            count += len(batch)
            advance(len(batch))
        return count

    def _evaluate_marked(self, move_values: set[int], part: Slice, advance: Advance) -> None:
        """Evaluate the marked entries that a move to one of some values may change."""
        tier = part.of

        def changeable(first: int, last: int) -> Ints:
            indexes = unmoves.marked(tier.marks, first, last)
            indexes = indexes[: indexes.searchsorted(last)]
            current = self._palette.preferences(tier.codes.take(indexes))
            may_change = np.zeros(len(indexes), bool)
            for packed in move_values:
                if packed & ENDING == LOST:  # an open entry may now be lost, and a lost one sooner
                    may_change |= (preference(packed) < current) & (current <= OPEN)
                else:
                    may_change |= current < preference(packed)
            return indexes[may_change]

        for batch in self._batches(part, changeable):
            for _ in self._evaluate(tier, batch, self._out_edges[tier]):
                advance(0)


@kernel
def best_moves(
    shape: Shape,
    starts: IntArray,
    routes: Array16,
    by_route: IntArray,
    by_option: IntArray,
    best: IntArray,
) -> int:
    """Find the greatest preference of each entry's moves: by route, or else by option."""
    for entry in range(len(best)):
        greatest = 0
        for option in range(starts[entry], starts[entry + 1]):
            of_route, own = by_route[routes[option]], by_option[option]
            greatest = max(greatest, own if of_route == LOOKED_UP else of_route)
        best[entry] = greatest
    return 0


def _call(work: Callable[[Slice, Advance], R], part: Slice, _: None, advance: Advance) -> R:
    return work(part, advance)
