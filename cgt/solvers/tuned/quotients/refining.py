"""Make a better candidate from one that fails (Plambeck and Siegel).

1. Enlarge the monoid, so that it also counts the heaps of the least position that fails. That
   position is then the least of its element.
2. Give each element the outcome of its least position. All up to the failure are now right.
3. Merge the elements that no sum tells apart.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cgt.errors import LimitError
from cgt.solvers.tuned.quotients.candidate import (
    IN_PYTHON,
    PRODUCT,
    SORTING,
    Bools,
    Candidate,
    Heaps,
    Ints,
    Least,
    Work,
    elements_of,
    least_positions,
)

MOST_ORDER = 8000  # of a candidate
MOST_ENLARGED = 20_000_000
BYTES_EACH = 100  # roughly, for each element of an enlarged monoid


class Enlarged:
    """A candidate's monoid, enlarged to count the heaps of a position at which it fails.

    Its elements are pairs, each written as one number: an old element, and counts of heaps. A heap
    that the failure has m times is counted up to m + 1, and past that by parity alone. Then every
    position with the failure's counts contains the failure, and so is no less.
    """

    def __init__(self, old: Candidate, failure: Heaps) -> None:
        self._old = old
        self._counts = np.zeros((1, 1), np.int64)  # the table of their sums
        counted = np.zeros_like(old.elements)
        for heap, times in Counter(failure).items():
            size, span = len(self._counts), times + 2
            if old.order * size * span > MOST_ENLARGED or size * span > MOST_ORDER:
                raise LimitError("The quotient grows too large. It may be infinite.")
            sums = np.add.outer(np.arange(span), np.arange(span))
            sums = np.where(sums < span, sums, times + (sums - times) % 2)
            both = sums[:, None, :, None] * size + self._counts[None, :, None, :]
            self._counts, counted[heap] = both.reshape(size * span, -1), size
        self.size = old.order * len(self._counts)
        self.elements = old.elements + old.order * counted

    def times(self, a: Ints, b: Ints | int) -> Ints:
        counts_a, old_a = divmod(a, self._old.order)
        counts_b, old_b = divmod(b, self._old.order)
        counts: Ints = self._counts[counts_a, counts_b]
        return counts * self._old.order + self._old.times(old_a, old_b)


def refined(old: Candidate, failure: Heaps, splits: Sequence[Ints], work: Work) -> Candidate:
    """Return a candidate that is right for all positions up to the one at which `old` fails."""
    monoid = Enlarged(old, failure)
    work.limits.require(BYTES_EACH * monoid.size, "The quotient")
    least = least_positions(monoid.elements, monoid.size, monoid.times)
    index_of = np.zeros(monoid.size, np.int64)
    index_of[least.elements] = np.arange(len(least.elements))
    heaps = np.unique(least.generators[1:])
    # For each heap that is needed: by index, the element that adding it gives.
    steps = {h: index_of[monoid.times(least.elements, monoid.elements[h])] for h in heaps.tolist()}
    work.count(len(least.elements) * (2 * SORTING + len(heaps) * PRODUCT), 2 * len(least.layers))
    losses = _outcomes(monoid, least, index_of, steps, splits, work)
    classes = _classes(losses, list(steps.values()), work)
    work.limits.require(4 * int(classes.max()) ** 2, "The quotient")
    merged = _merged(classes, losses, least, steps, index_of[monoid.elements])
    work.count(merged.order * (IN_PYTHON + merged.order) + len(classes) * SORTING)
    return merged


def _outcomes(
    monoid: Enlarged,
    least: Least,
    index_of: Ints,
    steps: dict[int, Ints],
    splits: Sequence[Ints],
    work: Work,
) -> Bools:
    """Find whether each least position loses, by the elements that its moves reach."""
    moves = []
    for heap in steps:
        having, rests = _without(heap, least, steps)
        options = elements_of(splits[heap], monoid.elements, monoid.times)
        reached = index_of[monoid.times(least.elements[rests][:, None], options)]
        moves.append((having, reached))
        work.count(reached.size * PRODUCT + 2 * len(least.elements), 3 + len(least.layers) // 4)
    count = len(least.elements)
    is_loss, is_win = np.zeros((2, count), bool)
    is_win[0] = True  # the empty position
    # A move leads to an earlier element, so each round settles some more.
    while not (is_loss | is_win).all():
        work.count(
            sum(reached.size + SORTING * len(having) for having, reached in moves), len(moves)
        )
        is_open = np.zeros(count, bool)
        for number, (having, reached) in enumerate(moves):
            is_win[having[is_loss[reached].any(axis=1)]] = True
            waits = ~is_win[having] & ~is_win[reached].all(axis=1)
            is_open[having[waits]] = True
            moves[number] = having[waits], reached[waits]
        is_loss = ~is_win & ~is_open
    return is_loss


def _without(heap: int, least: Least, steps: dict[int, Ints]) -> tuple[Ints, Ints]:
    """Return the indexes of the least positions that have a heap, and of the same without it."""
    rests = np.where(least.generators == heap, least.parents, -1)
    for layer in least.layers:
        if (larger := int(least.generators[layer.start])) > heap:
            before = rests[least.parents[layer]]
            rests[layer] = np.where(before < 0, -1, steps[larger][before])
    having = np.flatnonzero(rests >= 0)
    return having, rests[having]


def _classes(losses: Bools, steps: list[Ints], work: Work) -> Ints:
    """Split the losses and the wins until adding a heap never parts two elements of a class."""
    classes, count = losses.astype(np.int64), 0
    while classes.max() >= count:
        count = int(classes.max()) + 1
        for step in steps:
            work.count(len(classes) * SORTING)
            _, classes = np.unique(classes * len(classes) + classes[step], return_inverse=True)
    return classes


def _merged(
    classes: Ints, losses: Bools, least: Least, steps: dict[int, Ints], heaps: Ints
) -> Candidate:
    """Return the candidate that has one element for each class."""
    firsts = np.sort(np.unique(classes, return_index=True)[1])
    if len(firsts) > MOST_ORDER:
        raise LimitError(f"The quotient grows past {MOST_ORDER:,} elements. It may be infinite.")
    numbers = np.zeros(len(firsts), np.int16)
    numbers[classes[firsts]] = np.arange(len(firsts))
    element_at = numbers[classes]
    added = {heap: element_at[step[firsts]] for heap, step in steps.items()}
    table = np.zeros((len(firsts), len(firsts)), np.int16)
    table[0] = np.arange(len(firsts))
    for element, index in enumerate(firsts[1:], start=1):
        table[element] = added[least.generators[index]][table[element_at[least.parents[index]]]]
    return Candidate(table, losses[firsts], element_at[heaps].astype(np.int64))
