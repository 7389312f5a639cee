"""What the two kernels share: their arguments, and a walk through the ways to fill some stacks.

A way is held as `totals`: the tokens on stacks 0 to i. By `ranks.terms`, a rank is a sum with one
term for each total. A move adds to the totals from the stack that it lands on up to the one below
the top, so only their terms change. The term of stack 0 is linear, so one move goes the same
distance from all the ways of a run.

The kernels work on bare addresses, and check none. In the shards they keep to the exact words. In
their own buffer they may go a word before the start, and a vector past the end.
"""

from typing import NamedTuple

from cgt.solvers.tuned.jit.kernel import inline
from cgt.solvers.tuned.waldo import packing
from cgt.solvers.tuned.waldo.ranks import Ints

words_for = inline(packing.words_for)


class Stacks(NamedTuple):
    """How the ways to fill the prefix, or a box, are ranked."""

    spans: Ints
    terms: Ints
    inner: int
    tokens: int


class Stretch(NamedTuple):
    """Boxes of one level with consecutive prefixes, and where they lie."""

    first: int
    boxes: int
    address: int
    batch: int  # how many of them go into lanes at a time


class Scratch(NamedTuple):
    union_bytes: int  # how much of a union is made at a time, unless one box is more
    buffer: int  # for a union of boxes, or for lanes
    squares: int
    totals: Ints
    distances: Ints  # that each move goes, from the current run
    sources: Ints  # for each stack of the prefix, the address that a move onto it leads to
    ends: Ints  # the first box after the shard that holds it
    origins: Ints  # where box 0 would be, if that shard began with it


@inline
def seek(totals: Ints, stacks: Stacks, rank: int) -> None:
    """Set the totals to the way with that rank."""
    spans = stacks.spans
    totals[len(spans) - 1] = stacks.tokens
    for top in range(len(spans) - 1, 0, -1):
        from_end, below = spans[top, totals[top]] - rank, 0
        while spans[top, below] < from_end:
            below += 1
        totals[top - 1], rank = below, spans[top, below] - from_end


@inline
def next_run(totals: Ints) -> int:
    """Step to the first way of the next run, if any. Gives the highest total that has changed."""
    changed = 1
    while not totals[changed]:
        changed += 1
    total = totals[changed] - 1
    for stack in range(changed + 1):
        totals[stack] = total
    return changed
