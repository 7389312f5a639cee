"""The genus of an impartial game in misère play, as in Winning Ways, chapter 13.

A genus is a Grundy value with a row of exponents: the misère Grundy values of the position beside
no, one, two... Nim heaps of 2. In the end they alternate, so only the first few are kept.
"""

from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from cgt.errors import InputError
from cgt.values.memo import remember
from cgt.values.mex import mex


class Genus(NamedTuple):
    """How a position plays in misère sums with Nim heaps.

    >>> genus = cgt.solve(cgt.games.Octal("kayles", 5, misere=True)).genus()
    >>> genus, genus.grundy, genus.misere, genus.is_tame
    (4^146, 4, 1, False)
    >>> [genus.exponent(heaps) for heaps in range(5)]
    [1, 4, 6, 4, 6]

    Attributes:
        grundy: The Grundy value in normal play.
        exponents: The first few values of `exponent`. The last two repeat for ever.
        nim_heap: The Nim heap that it equals in every misère sum, or None.
        is_tame: Whether it plays like some position of Nim. Tame genera add with `+`.
    """

    grundy: int
    exponents: tuple[int, ...]
    nim_heap: int | None
    is_tame: bool

    @property
    def misere(self) -> int:
        """The misère Grundy value, which is 0 for a loss."""
        return self.exponents[0]

    def exponent(self, heaps: int) -> int:
        """Return the misère Grundy value of the position beside so many Nim heaps of 2."""
        if heaps < len(self.exponents):
            return self.exponents[heaps]
        return self.exponents[-2 + (heaps - len(self.exponents)) % 2]

    def __add__(self, other: object) -> "Genus":
        """Return the genus of the sum of two tame games."""
        if not isinstance(other, Genus):
            raise TypeError("Only a genus can be added to a genus.")
        if not (self.is_tame and other.is_tame):
            raise InputError("A wild genus does not decide a sum. Add the games' forms instead.")
        return add_tame(self, other)

    def __repr__(self) -> str:
        """Write 3 for a Nim heap, 3^3 for another tame game, and 3^1431 for a wild one."""
        if self.nim_heap is not None:
            return str(self.nim_heap)
        shown = self.exponents[:1] if self.is_tame else self.exponents
        if max(shown) > 9:
            return f"{self.grundy}^({','.join(map(str, shown))})"
        return f"{self.grundy}^{''.join(map(str, shown))}"


def genus_of_nim_heap(size: int) -> Genus:
    return _tame(size, is_fickle=size < 2, nim_heap=size)


def add_tame(a: Genus, b: Genus) -> Genus:
    """Return the genus of a sum of tame games, which is that of the Nim positions like them."""
    nim_heap = None
    if a.nim_heap is not None and b.nim_heap is not None and min(a.nim_heap, b.nim_heap) < 2:
        nim_heap = a.nim_heap ^ b.nim_heap
    return _tame(a.grundy ^ b.grundy, a.grundy != a.misere and b.grundy != b.misere, nim_heap)


def _tame(grundy: int, is_fickle: bool, nim_heap: int | None) -> Genus:
    """A tame game is *fickle* if it plays like some heaps of 1."""
    exponents = (grundy ^ 1, grundy ^ 2, grundy) if is_fickle else (grundy, grundy ^ 2)
    return Genus(grundy, exponents, nim_heap, is_tame=True)


class Pair(NamedTuple):
    """The two Grundy values, normal and misère, that determine a tame genus."""

    grundy: int
    misere: int


class Summary(NamedTuple):
    """All of a position that bears on the genus of one with a move to it."""

    genus: Genus
    # Those of its options that are Nim heaps, or tame, by which a move to it can be reversed.
    nim_options: frozenset[int]
    tame_options: frozenset[Pair]  # which are needed only of a wild position


_SUMMARIES: dict[frozenset[Summary], Summary] = {}


def summary_of(options: frozenset[Summary]) -> Summary:
    """Return the summary of a position, given that of each option."""
    if known := _SUMMARIES.get(options):
        return known
    genera = {option.genus for option in options}
    grundy = mex({genus.grundy for genus in genera})
    misere = mex({genus.misere for genus in genera}) if genera else 1
    nims = frozenset(genus.nim_heap for genus in genera if genus.nim_heap is not None)
    tame = frozenset(Pair(genus.grundy, genus.misere) for genus in genera if genus.is_tame)
    nim_heap = _nim_heap(options, nims, misere)
    if nim_heap is not None or _is_tame(options, tame, grundy, misere):
        summary = Summary(_tame(grundy, grundy != misere, nim_heap), nims, frozenset())
    else:
        summary = Summary(Genus(grundy, _exponents(genera, misere), None, False), nims, tame)
    return remember(_SUMMARIES, options, summary)


def summary_of_tame_sum(a: Summary, b: Summary) -> Summary:
    """Return the summary of a sum of tame games. Only two Nim heaps can add up to a Nim heap."""
    nims = set()
    for moved, other in ((a, b.genus.nim_heap), (b, a.genus.nim_heap)):
        if other is not None:
            nims |= {heap ^ other for heap in moved.nim_options if min(heap, other) < 2}
    return Summary(add_tame(a.genus, b.genus), frozenset(nims), frozenset())


def _exponents(options: Collection[Genus], misere: int) -> tuple[int, ...]:
    found = [misere]
    settled = max((len(option.exponents) for option in options), default=0)
    for index in count(1):
        # A heap of 2 may also be taken whole, or left as a heap of 1, which flips the last bit.
        found.append(mex({found[-1], found[-1] ^ 1, *(each.exponent(index) for each in options)}))
        if index > max(settled, 1) and found[-1] == found[-3]:
            break
    while len(found) > 2 and found[-1] == found[-3]:
        found.pop()
    return tuple(found)


def _nim_heap(options: Collection[Summary], nims: frozenset[int], misere: int) -> int | None:
    """Return the Nim heap that a position equals, if any.

    By Conway's rule, each smaller Nim heap is an option, and any other move is reversible.
    """
    size = mex(nims)
    if size == 0 and misere == 0:  # unlike a heap of 0, it is a loss
        return None
    others = (each for each in options if each.genus.nim_heap is None)
    return size if all(size in option.nim_options for option in others) else None


def _is_tame(options: Collection[Summary], tame: frozenset[Pair], grundy: int, misere: int) -> bool:
    """Return whether a position is tame.

    Its tame options alone must give it a Nim position's genus, and wild moves must be reversible.
    """
    if grundy != misere and {grundy, misere} != {0, 1}:
        return False
    if mex({pair.grundy for pair in tame}) != grundy:
        return False
    if mex({pair.misere for pair in tame}) != misere:
        return False
    return all(
        any(pair.grundy == grundy for pair in option.tame_options)
        and any(pair.misere == misere for pair in option.tame_options)
        for option in options
        if not option.genus.is_tame
    )
