"""The genus of each heap in misère play, as in Winning Ways, chapter 13.

A genus is a Grundy value with a row of exponents: the misère Grundy values of the position beside
no, one, two... Nim heaps of 2. In the end they alternate, so only the first few are kept.
"""

from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from cgt.model.job import Job
from cgt.model.theories.grundy import mex
from cgt.model.walk import WATCHED
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.tuned.heaps.rules import Split, heap_rules


class Pair(NamedTuple):
    """The two Grundy values, normal and misère, that determine a tame genus."""

    grundy: int
    misere: int


class Genus(NamedTuple):
    """The genus of a position, and what is needed to find whether others are tame."""

    grundy: int
    exponents: tuple[int, ...]  # the last two repeat for ever
    nim_heap: int | None  # the one that it equals in every misère sum, if any
    is_tame: bool
    # Those of its options that are Nim heaps, or tame, by which a move to it can be reversed.
    nim_options: frozenset[int]
    tame_options: frozenset[Pair]

    @property
    def misere(self) -> int:
        """The misère Grundy value, which is 0 for a loss."""
        return self.exponents[0]

    def exponent(self, index: int) -> int:
        if index < len(self.exponents):
            return self.exponents[index]
        return self.exponents[-2 + (index - len(self.exponents)) % 2]

    def __str__(self) -> str:
        """Write 3 for a Nim heap, 3^3 for another tame game, and 3^1431 for a wild one."""
        if self.nim_heap is not None:
            return str(self.nim_heap)
        shown = self.exponents[:1] if self.is_tame else self.exponents
        if max(shown) > 9:
            return f"{self.grundy}^({','.join(map(str, shown))})"
        return f"{self.grundy}^{''.join(map(str, shown))}"


def genus_of(options: Collection[Genus]) -> Genus:
    """Return the genus of a position, given that of each option."""
    grundy, exponents = mex({option.grundy for option in options}), _exponents(options)
    nims = frozenset(option.nim_heap for option in options if option.nim_heap is not None)
    tame = frozenset(Pair(option.grundy, option.misere) for option in options if option.is_tame)
    nim_heap = _nim_heap(options, nims, exponents[0])
    is_tame = nim_heap is not None or _is_tame(options, tame, grundy, exponents[0])
    return Genus(grundy, exponents, nim_heap, is_tame, nims, tame)


def _exponents(options: Collection[Genus]) -> tuple[int, ...]:
    found = [mex({option.misere for option in options}) if options else 1]
    settled = max((len(option.exponents) for option in options), default=0)
    for index in count(1):
        # A heap of 2 may also be taken whole, or left as a heap of 1, which flips the last bit.
        found.append(mex({found[-1], found[-1] ^ 1, *(each.exponent(index) for each in options)}))
        if index > max(settled, 1) and found[-1] == found[-3]:
            break
    while len(found) > 2 and found[-1] == found[-3]:
        found.pop()
    return tuple(found)


def _nim_heap(options: Collection[Genus], nims: frozenset[int], misere: int) -> int | None:
    """Return the Nim heap that a position equals, if any.

    By Conway's rule, each smaller Nim heap is an option, and any other move is reversible.
    """
    size = mex(set(nims))
    others = [each for each in options if each.nim_heap is None or each.nim_heap > size]
    if size == 0 and misere == 0:  # unlike a heap of 0, it is a loss
        return None
    return size if all(size in option.nim_options for option in others) else None


def _is_tame(options: Collection[Genus], tame: frozenset[Pair], grundy: int, misere: int) -> bool:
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
        if not option.is_tame
    )


class Genera:
    """Finds the genus of each heap, by a search of all the sums that it can break into."""

    def __init__(self, job: Job[P]) -> None:
        self._rules, self._limits = heap_rules(job), job.limits
        self._known: dict[Split, Genus] = {(): genus_of(())}
        self._by_options: dict[frozenset[Genus], Genus] = {}
        # Heaps that equal one Nim heap are alike in every sum, so the first stands for them all.
        self._first_of = {0: 0}
        self._standing_for = [0]
        self._splits: list[set[Split]] = [set()]

    def up_to(self, last: int) -> Iterator[Genus]:
        """Yield the genus of each heap from 0 to `last`."""
        yield self._known[()]
        with self._limits.meter() as meter:
            meter.describe = lambda _: f"heap {len(self._standing_for):,} of {last:,}"
            for heap in range(1, last + 1):
                splits = meter.each(self._rules.splits(heap))
                self._splits.append(set(map(self._simplified, splits)))
                genus = self._search((heap,), meter)
                size = genus.nim_heap
                self._standing_for.append(
                    heap if size is None else self._first_of.setdefault(size, heap)
                )
                yield genus

    def _simplified(self, split: Split) -> Split:
        """Replace each heap by the one that stands for it, and leave out those that equal 0."""
        return tuple(filter(None, (self._standing_for[heap] for heap in split)))

    def _options(self, position: Split) -> set[Split]:
        options, one = set(), self._first_of.get(1, 0)
        for heap in set(position):
            rest = list(position)
            rest.remove(heap)
            for split in self._splits[heap]:
                option = sorted([*rest, *split])
                if (ones := option.count(one)) > 1:  # two heaps of 1 are as good as none
                    at = option.index(one)
                    del option[at : at + ones - ones % 2]
                options.add(tuple(option))
        return options

    def _search(self, root: Split, meter: Meter) -> Genus:
        known, stack = self._known, [(root, self._options(root))]
        while stack:
            _, options = stack[-1]
            if new := next((option for option in options if option not in known), None):
                stack.append((new, self._options(new)))
                continue
            genera = frozenset(map(known.__getitem__, options))
            if genera not in self._by_options:
                self._by_options[genera] = genus_of(genera)
            known[stack.pop()[0]] = self._by_options[genera]
            meter.advance(1)
            if len(known) % WATCHED == 0:
                meter.watch_memory()
        return known[root]
