"""A quotient in writing: letters that generate it, a word for each element, and relations."""

from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np

from cgt.solvers.tuned.quotients.candidate import IDENTITY, Candidate, Heaps, Ints, least_positions


class Presentation:
    """The generators and relations of a quotient.

    The generators are the elements of some heaps, none of which the others generate. An element's
    word is its least position. Replacing the left side of a relation by the right, for as long as
    that is possible, turns any product into its word.
    """

    def __init__(self, monoid: Candidate) -> None:
        self._monoid = monoid
        least = least_positions(_generators(monoid), monoid.order, monoid.times)
        self._positions = {int(e): least.position(index) for index, e in enumerate(least.elements)}
        heaps = np.unique(least.generators[1:]).tolist()
        self._letters = {heap: _letter(number) for number, heap in enumerate(heaps)}

    @property
    def generators(self) -> list[str]:
        return list(self._letters.values())

    def word(self, element: int) -> str:
        return self._spelt(self._positions[element])

    def losses(self) -> list[str]:
        return [self.word(each) for each in self._positions if self._monoid.losses[each]]

    def relations(self) -> list[str]:
        """List a relation for each product that is no word, but is one with any letter left out."""
        words = set(self._positions.values())
        longer = {(heap, *word) for word in words for heap in self._letters if (heap,) >= word[:1]}
        return [
            f"{self._spelt(product)} = {self.word(self._element(product))}"
            for product in sorted(longer - words)
            if words.issuperset(_shortened(product))
        ]

    def _element(self, position: Heaps) -> int:
        return self._monoid.product(self._monoid.elements[heap] for heap in position)

    def _spelt(self, position: Heaps) -> str:
        powers = Counter(self._letters[heap] for heap in reversed(position))
        return "".join(f"{letter}^{n}" if n > 1 else letter for letter, n in powers.items()) or "1"


def _generators(monoid: Candidate) -> Ints:
    """Return the heaps' elements, with the identity in place of each that the others generate."""
    needed = least_positions(monoid.elements, monoid.order, monoid.times).generators[1:]
    elements = np.full_like(monoid.elements, IDENTITY)
    elements[needed] = monoid.elements[needed]
    for heap in np.unique(needed):
        elements[heap] = IDENTITY
        if len(least_positions(elements, monoid.order, monoid.times).elements) < monoid.order:
            elements[heap] = monoid.elements[heap]
    return elements


def _shortened(product: Heaps) -> Iterator[Heaps]:
    return (product[:index] + product[index + 1 :] for index in range(len(product)))


def _letter(number: int) -> str:
    """Name a generator: a to z, then a', b' and so on."""
    primes, letter = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[letter] + "'" * primes
