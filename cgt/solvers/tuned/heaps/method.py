"""How the Grundy values of a game's heaps are computed."""

from collections.abc import Callable
from typing import TypeAlias

from cgt.solvers.tuned.heaps.periods import Values

Settle: TypeAlias = Callable[[Values, int, int], int]
"""Fills in the heaps from `first`, at most up to `last`, and returns the first that it left."""


class Method:
    compile_seconds: float  # roughly

    def options(self, values: Values, heap: int) -> set[int]:
        """The values that one move reaches, given those of all smaller heaps."""
        raise NotImplementedError

    def compile(self, values: Values, known: int) -> Settle:
        """A faster way to go on from so many known values. May raise NotCompiled."""
        raise NotImplementedError
