"""A candidate for a misère quotient: a monoid, which of its elements lose, and each heap's element.

Positions are compared by how many they have of the largest heap, then of the next, and so on. Every
move makes a position less. The *least position* of an element is the least that the element has.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.runtime.progress import Meter

Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Heaps: TypeAlias = tuple[int, ...]  # a position, with its heaps descending: so < compares two

IDENTITY = 0  # the element of the empty position

# The cost of some work on one entry of an array, in plain reads of an entry.
PRODUCT = 6  # in a monoid
SORTING = 14
IN_PYTHON = 600
READS_A_POSITION = 5000  # that take as long as a search spends on one position


class Work:
    """Counts work on arrays as positions, so that a plan's budget bounds it."""

    def __init__(self, meter: Meter) -> None:
        self.limits, self._meter = meter.limits, meter
        self._reads = 0  # that do not yet make a position

    def count(self, reads: int = 0, positions: int = 1) -> None:
        """Count reads of entries, and `positions` for the fixed cost of a few calls of NumPy."""
        whole, self._reads = divmod(self._reads + reads, READS_A_POSITION)
        self._meter.advance(positions + whole)


@dataclass(frozen=True)
class Candidate:
    """A finite commutative monoid, whose elements are the numbers below its order."""

    table: NDArray[np.int16]  # of the products
    losses: Bools  # the P-portion
    elements: Ints  # of the heaps from 0 on; a heap that an earlier one stands in for has IDENTITY

    @classmethod
    def trivial(cls) -> "Candidate":
        """Return the quotient of no heaps, in which the player to move has won."""
        return cls(np.zeros((1, 1), np.int16), np.zeros(1, bool), np.zeros(1, np.int64))

    @property
    def order(self) -> int:
        return len(self.losses)

    def with_heap(self, element: int) -> "Candidate":
        return Candidate(self.table, self.losses, np.append(self.elements, element))

    def product(self, elements: Iterable[int]) -> int:
        product = IDENTITY
        for element in elements:
            product = int(self.table[product, element])
        return product

    def times(self, a: Ints, b: Ints | int) -> Ints:
        return np.asarray(self.table[a, b], np.int64)


def elements_of(splits: Ints, elements: Ints, times: Callable[[Ints, Ints], Ints]) -> Ints:
    """Return the different elements of some splits, which are rows of heaps."""
    products = np.full(len(splits), IDENTITY)
    for heaps in splits.T:
        products = times(products, elements[heaps])
    return np.unique(products)


class Least(NamedTuple):
    """Every element that some generators give, in the order of their least positions."""

    elements: Ints
    # The least position of each is that of the element at an earlier index, and one generator.
    parents: Ints
    generators: Ints
    layers: list[slice]  # in each, one generator is added to elements before the layer

    def position(self, index: int) -> Heaps:
        """Return the least position of the element at an index."""
        position = []
        while index:
            position.append(int(self.generators[index]))
            index = self.parents[index]
        return tuple(position)


def least_positions(
    generators: Sequence[int] | Ints, size: int, times: Callable[[Ints, int], Ints]
) -> Least:
    """Find each element's least position, in a monoid whose elements are numbers below `size`."""
    elements, parents, last = np.zeros((3, size), np.int64)
    is_found, count = np.zeros(size, bool), 1
    is_found[IDENTITY] = True
    layers = []
    for number, generator in enumerate(generators):
        if is_found[generator]:
            continue
        layer = np.arange(count)  # then with one of this generator, with two, and so on
        while len(layer):
            products, firsts = np.unique(times(elements[layer], generator), return_index=True)
            is_new = ~is_found[products]
            order = np.argsort(firsts[is_new])
            new = np.arange(count, count + len(order))
            elements[new], parents[new] = products[is_new][order], layer[firsts[is_new][order]]
            last[new], is_found[products] = number, True
            if len(new):
                layers.append(slice(count, count + len(new)))
            layer, count = new, count + len(new)
    return Least(elements[:count], parents[:count], last[:count], layers)
