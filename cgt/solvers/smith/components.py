"""Tarjan's search for the strongly connected components of a numbered graph."""

import numpy as np

from cgt.model.arrays import Ints, Numbers
from cgt.model.flags import FLAG_BITS
from cgt.runtime.progress import Meter
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.solvers.numbered import Adjacency

# A lowlink is one of these, or 1 more than the lowest place on the stack that it is known to reach.
UNSEEN, POPPED = 0, (1 << 32) - 1
ROOT, DEPTH, TOP, LISTED = range(4)  # the state that is kept between calls
PAUSED, DONE = range(2)


def components(adjacency: Adjacency, compiled: bool, meter: Meter) -> tuple[Numbers, Numbers]:
    """Return the positions in an order, and for each, where its component ends in that order.

    The positions of a component stand together, after all those of the others that they reach.
    """
    starts, bits, links = adjacency
    order, ends, lowlinks, path, stack = (np.zeros(len(bits), np.uint32) for _ in range(5))
    arrays = starts, links, starts[:-1].copy(), order, ends, lowlinks, path, stack
    state = np.zeros(4, np.int64)
    search = LazyKernel(meter.limits, compiled, find_components)
    while search(*arrays, state, meter.stride) == PAUSED:
        meter.advance(0)
    return order, ends


def find_components(
    starts: Ints,
    links: Ints,
    places: Ints,
    order: Numbers,
    ends: Numbers,
    lowlinks: Numbers,
    path: Numbers,
    stack: Numbers,
    state: Ints,
    work: int,
) -> int:
    """Search depth first for `work` steps. `places` has how far each position's links are done."""
    root, depth, top, listed = state[ROOT], state[DEPTH], state[TOP], state[LISTED]
    for _ in range(work):
        if depth:
            number = path[depth - 1]
            place, end, lowest = places[number], starts[number + 1], lowlinks[number]
            while place < end and lowlinks[links[place] >> FLAG_BITS] != UNSEEN:
                lowest = min(lowest, lowlinks[links[place] >> FLAG_BITS])
                place += 1
            places[number], lowlinks[number] = place, lowest
            if place == end:
                depth -= 1
                if stack[lowest - 1] == number:  # the first of its component
                    last = listed + top - (lowest - 1)
                    while listed < last:
                        top -= 1
                        member = stack[top]
                        order[listed], ends[member], lowlinks[member] = member, last, POPPED
                        listed += 1
                continue
            unseen = links[place] >> FLAG_BITS
        else:
            while root < len(order) and lowlinks[root] != UNSEEN:
                root += 1
            if root == len(order):
                return DONE
            unseen = root
        path[depth], stack[top], lowlinks[unseen] = unseen, unseen, top + 1
        depth, top = depth + 1, top + 1
    state[ROOT], state[DEPTH], state[TOP], state[LISTED] = root, depth, top, listed
    return PAUSED
