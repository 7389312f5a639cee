"""Extend a solution of a whole game to positions outside it.

Only the new positions are solved, in Python. Wherever play leads back inside, it is looked up.
"""

from typing import Any

from cgt.model.theories import V
from cgt.protocol import P
from cgt.solving.solution import Solution


class Backed(dict[P, V]):
    """A dict of the values of new positions, whose `get` also looks in an earlier solution."""

    def __init__(self, inside: Solution[P]) -> None:
        self._inside = inside

    def get(self, key: P, _: None = None, /) -> V | None:  # type: ignore[override]
        return self[key] if key in self else self._inside.stored_value(key)


class Extension(Solution[P]):
    """A solution of a whole game, plus positions outside it. A subclass supplies `settle`."""

    def __init__(self, inside: Solution[P]) -> None:
        super().__init__(inside.job, inside.stored_theory)
        self.solver, self.seconds, self.compiled = inside.solver, inside.seconds, inside.compiled
        self.merges_twins, self.stores_all = inside.merges_twins, False
        self.could_compile = inside.job.compile is not False
        self.extends_count = sum(inside.stored_counts().values())
        self._values: Backed[P, Any] = Backed(inside)

    def settle(self, start: P) -> None:
        """Put a position that is not yet held into `_values`."""
        raise NotImplementedError

    def stored_value(self, position: P) -> object:
        return self._values.get(self.job.key(position))

    def store_also(self, position: P) -> None:
        if self.stored_value(position) is None:
            self.settle(position)
