"""Give each part in a graph its value, by Smith's rule, in the Python that compiles.

Each strongly connected component is done in *rounds*, for the values 0, 1, 2 and so on. In round n,
a position gets the value n if it has no move to an n, and each of its options that has no finite
value so far has such a move. An option that has none *blocks* it, and wakes it on gaining one. A
position that ends the round with neither that value nor a move to it is infinite.

The order in which values are given is their *rank*. A move to a higher value, or to none, can
always be answered by one back to the same value at a lower rank.
"""

from typing import NamedTuple

import numpy as np

from cgt.model.arrays import Ints, Numbers
from cgt.model.flags import FLAG_BITS, LAST, NUMBER
from cgt.model.job import Job
from cgt.model.theories.grundy import PACKED_ESCAPES
from cgt.protocol import P
from cgt.solvers.graph import MOST_POSITIONS, reversed_moves
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.solvers.numbered import Adjacency, without_known
from cgt.solvers.smith.components import components

INFINITE = -1  # in place of a value, until a finite one is given
NONE, SEVERAL = (1 << 32) - 1, (1 << 32) - 2  # in place of a position's number
WINDOW = PACKED_ESCAPES  # values that one mask has bits for
LARGER = 1 << WINDOW  # the bit of a mask that stands for all the values beyond
BYTES_EACH = 80  # for each position, and 4 for each move

# The state that is kept between calls. The positions in `order[FIRST:OPEN]` may yet be finite.
FIRST, OPEN, ROUND, RANK, HAS_CYCLE = range(5)
PAUSED, DONE, SPLITS_ON_A_CYCLE = range(3)


class Labels(NamedTuple):
    """A graph of parts, as `Layout.PARTS` lists them, with the values that they have so far."""

    starts: Ints
    bits: Numbers  # 1 if some option has no parts
    links: Ints
    values: Ints
    reached: Ints  # a mask of the finite values of its options
    ranks: Numbers

    def option_at(self, link: int) -> tuple[int, int, int]:
        """Read the option that starts at a link.

        Return the link after it, the XOR of its finite parts, and its infinite part: or NONE, or
        SEVERAL.
        """
        total, infinite = 0, NONE
        while True:
            part, is_last = self.links[link] >> FLAG_BITS, self.links[link] & LAST
            link += 1
            if self.values[part] != INFINITE:
                total ^= self.values[part]
            else:
                infinite = part if infinite == NONE else SEVERAL
            if is_last:
                return link, total, infinite

    def mask_of(self, number: int, least: int) -> int:
        """Return a mask of the finite values of a position's options, from the `least` up."""
        mask: int = self.bits[number] if least == 0 else 0
        link = self.starts[number]
        while link < self.starts[number + 1]:
            link, total, infinite = self.option_at(link)
            if infinite == NONE and total >= least:
                mask |= 1 << min(total - least, WINDOW)
        return mask

    def reaches(self, number: int, value: int) -> bool:
        """Return whether a position of a finished component has an option of some value."""
        if value < WINDOW:
            return bool(self.reached[number] >> value & 1)
        return bool(self.mask_of(number, value) & 1)


class Labeller(NamedTuple):
    """The arrays for the rounds. In the component in hand, the masks move up with the round."""

    labels: Labels
    firsts: Ints  # with `sources`, the moves into each position
    sources: Numbers
    order: Numbers
    ends: Numbers  # of each position's component, in `order`
    places: Ints  # the link of the first option that may block a position
    blockers: Numbers
    first_blocked: Numbers  # of the list of those that a position blocks, which is linked by...
    next_in_list: Numbers  # ...this, as is the list of those that are ready to be looked at
    state: Ints

    def splits_on_a_cycle(self, first: int, last: int) -> bool:
        """Return whether some move stays in a component, and leaves more than 0 beside it."""
        labels = self.labels
        for at in range(first, last):
            start = labels.starts[self.order[at]]  # of the option in hand
            for link in range(start, labels.starts[self.order[at] + 1]):
                is_last = labels.links[link] & LAST
                if self.ends[labels.links[link] >> FLAG_BITS] == last:
                    self.state[HAS_CYCLE] = 1
                    if link > start or not is_last:
                        _, total, infinite = labels.option_at(start)
                        if total or infinite == SEVERAL:
                            return True
                if is_last:
                    start = link + 1
        return False

    def fill_masks(self, first: int, last: int, least: int) -> None:
        for at in range(first, last):
            self.labels.reached[self.order[at]] = self.labels.mask_of(self.order[at], least)

    def run_round(self, first: int, open_end: int, value: int) -> None:
        """Give a value to all of `order[first:open_end]` that can have it."""
        labels, bit, ready = self.labels, 1 << value % WINDOW, NONE
        for at in range(first, open_end):
            number = self.order[at]
            self.places[number], self.blockers[number] = labels.starts[number], number
            if not labels.reached[number] & bit:
                self.next_in_list[number], ready = ready, number
        while ready != NONE:
            number, ready = ready, self.next_in_list[ready]
            if labels.reached[number] & bit or self.is_blocked(number, value, bit):
                continue
            self.state[RANK] += 1
            labels.values[number], labels.ranks[number] = value, self.state[RANK]
            for move in range(self.firsts[number], self.firsts[number + 1]):
                source = self.sources[move] >> 1
                if self.ends[source] == self.ends[number] and not labels.reached[source] & bit:
                    labels.reached[source] |= bit
                    ready = self.woken(source, ready)

    def is_blocked(self, number: int, value: int, bit: int) -> bool:
        """Return whether some option blocks a position. If it may cease to, wait on its list."""
        labels, link = self.labels, self.places[number]
        while link < labels.starts[number + 1]:
            link, total, part = labels.option_at(link)
            if part == NONE:
                continue
            if part == SEVERAL:
                return True
            if self.ends[part] != self.ends[number]:
                if not labels.reaches(part, value ^ total):
                    return True
            elif not labels.reached[part] & bit:
                self.places[number], self.blockers[number] = link, part
                self.next_in_list[number] = self.first_blocked[part]
                self.first_blocked[part] = number
                return True
        return False

    def woken(self, blocker: int, ready: int) -> int:
        """Move the positions that one has blocked to the list `ready`, and return its new head."""
        number = self.first_blocked[blocker]
        self.first_blocked[blocker] = NONE
        while number != NONE:
            following = self.next_in_list[number]
            self.next_in_list[number] = ready
            ready, number = number, following
        return ready

    def still_open(self, first: int, open_end: int, value: int) -> int:
        """Move to the front the positions that may have a higher value, and return their end."""
        kept = first
        for at in range(first, open_end):
            number = self.order[at]
            self.first_blocked[self.blockers[number]] = NONE
            if self.labels.reached[number] >> value % WINDOW & 1:
                self.order[at] = self.order[kept]
                self.order[kept] = number
                kept += 1
        return kept


def label(
    starts: Ints,
    bits: Numbers,
    links: Ints,
    values: Ints,
    reached: Ints,
    ranks: Numbers,
    firsts: Ints,
    sources: Numbers,
    order: Numbers,
    ends: Numbers,
    places: Ints,
    blockers: Numbers,
    first_blocked: Numbers,
    next_in_list: Numbers,
    state: Ints,
    work: int,
) -> int:
    """Run rounds until they have looked at about `work` positions, and say why it stopped."""
    labels = Labels(starts, bits, links, values, reached, ranks)
    labeller = Labeller(
        labels, firsts, sources, order, ends, places, blockers, first_blocked, next_in_list, state
    )
    first, open_end, value = state[FIRST], state[OPEN], state[ROUND]
    while work > 0 and first < len(order):
        last = ends[order[first]]
        if value == 0:
            if values[order[first]] != INFINITE:  # it was known beforehand, and has no links
                first = last
                continue
            if labeller.splits_on_a_cycle(first, last):
                return SPLITS_ON_A_CYCLE
            open_end = last
        if value % WINDOW == 0:
            labeller.fill_masks(first, last, value)
        work -= open_end - first
        labeller.run_round(first, open_end, value)
        open_end = labeller.still_open(first, open_end, value)
        value += 1
        if open_end == first:
            if value > WINDOW:
                labeller.fill_masks(first, last, 0)
            first, value = last, 0
    state[FIRST], state[OPEN], state[ROUND] = first, open_end, value
    return DONE if first == len(order) else PAUSED


def labelled(job: Job[P], adjacency: Adjacency, compiled: bool) -> tuple[Labels, bool] | None:
    """Return the values of a graph's parts, and whether it has a cycle.

    Return None if a part can come back with more than 0 beside it, as that needs whole positions.
    """
    size, limits = len(adjacency.bits), job.limits
    if size > MOST_POSITIONS:
        raise limits.out_of_memory("The graph is too large, and", limits.allowance())
    limits.require(BYTES_EACH * size + 4 * len(adjacency.links), "Finding the Grundy values")
    values = np.full(size, INFINITE)
    if np.bitwise_or.reduce(adjacency.links) & NUMBER:
        adjacency, known, given = without_known(adjacency)
        values[known] = given
    run_rounds = LazyKernel(limits, compiled, label)
    labels = Labels(*adjacency, values, np.zeros(size, np.int64), np.zeros(size, np.uint32))
    with limits.meter(size) as meter:
        order, ends = components(adjacency, compiled, meter)
        moves = reversed_moves(adjacency, compiled, meter)
        lists = (np.full(size, NONE, np.uint32) for _ in range(3))
        state = np.zeros(HAS_CYCLE + 1, np.int64)
        arrays = *labels, *moves, order, ends, np.zeros(size, np.int64), *lists, state
        while (status := run_rounds(*arrays, meter.stride)) == PAUSED:
            meter.advance(int(state[FIRST]) - meter.done)
    return (labels, bool(state[HAS_CYCLE])) if status == DONE else None
