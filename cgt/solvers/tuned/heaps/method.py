"""What a Grundy sequence needs from the rules of its game."""

from array import array
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

Values: TypeAlias = "array[int]"  # unsigned, of 32 bits
Pair: TypeAlias = tuple[int, int]
Settle: TypeAlias = Callable[[Values, int, int], int]
"""Fills in the heaps from `first`, at most up to `last`, and returns the first that it left."""


class Period(NamedTuple):
    """G(n + length) = G(n) for every n from `start` on."""

    length: int
    start: int


class Method:
    compile_seconds: float  # roughly
    proves_periods = False

    def options(self, values: Values, heap: int) -> set[int]:
        """The values that one move reaches, given those of all smaller heaps."""
        raise NotImplementedError

    def compile(self, values: Values, known: int) -> Settle:
        """A faster way to go on from so many known values. May raise NotCompiled."""
        raise NotImplementedError

    def splits_worth(
        self, heap: int, wanted: int, value: Callable[[int], int], period: Period | None
    ) -> Iterator[Pair]:
        """The splits of a heap that have the wanted value, in the game's order."""
        raise NotImplementedError

    def fewest_heaps(self, heap: int) -> int:
        """How many values it takes, at the least, to know that of a heap."""
        return heap + 1

    def period(self, values: Values, known: int) -> Period | None:
        """The least period, if so many known values prove it."""
        return None
