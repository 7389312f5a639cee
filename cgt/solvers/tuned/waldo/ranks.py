"""Number the ways to put tokens on stacks, in colex order: the highest stack is most significant.

A table of `spans` has, at [top, tokens], the room that the ways to put `tokens` on stacks 0 to
`top` take. Those with at least m on `top` come last, and are the ways to put `tokens − m`. So a
rank is a sum of differences of spans, one a stack.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.solvers.tuned.jit import Buffer

Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]


def count_table(stacks: int, tokens: int) -> Ints:
    """Return the spans with no padding: C(top + tokens, top)."""
    counts = np.ones((stacks, tokens + 1), np.int64)
    for line, following in pairwise(counts if stacks <= tokens else counts.T):
        np.cumsum(line, out=following)
    return counts


def rank(spans: Buffer, tokens: int, lengths: Iterable[int]) -> int:
    """Rank one way, given as its row lengths and then the length of the row after the last."""
    total = 0
    for top, (length, following) in enumerate(pairwise(lengths), 1):
        if not length:
            break
        if length != following:
            total += spans[top, tokens - following] - spans[top, tokens - length]
    return total


def unrank(spans: Ints, tokens: int | Ints, ranks: Ints) -> tuple[Ints, Bools]:
    """Return the ways that have some ranks, and which of those ranks are not padding.

    The first has, at [i, n], the tokens on stacks 0 to i of way ranks[n].
    """
    totals = np.full((len(spans), len(ranks)), tokens)
    for top in range(len(spans) - 1, 0, -1):
        from_end = spans[top][totals[top]] - ranks
        totals[top - 1] = spans[top].searchsorted(from_end)
        ranks = spans[top][totals[top - 1]] - from_end
    return totals, ranks == 0


def ways(counts: Ints, tokens: int) -> Ints:
    """Return every way, in order and in the form that `unrank` gives."""
    return unrank(counts, tokens, np.arange(counts[-1, tokens]))[0]


def terms(spans: Ints) -> Ints:
    """Return the table by which a rank is a sum.

    A way's rank is the last rank, plus terms[i, tokens on stacks 0 to i] for each i below the top.
    """
    return spans[:-1] - spans[1:]


def ranks_after_adding(counts: Ints, totals: Ints, added: int | Ints) -> Ints:
    """Return, at [j, n], the rank of the way totals[:, n] with `added` more tokens on stack j."""
    table, below_top = terms(counts), np.arange(len(totals) - 1)[:, None]
    before, after = table[below_top, totals[:-1]], table[below_top, totals[:-1] + added]
    onto_lowest = counts[len(totals) - 1, totals[-1] + added] - 1 + after.sum(axis=0)
    return np.vstack([onto_lowest, before - after]).cumsum(axis=0)
