"""Extend a solution of a whole game to positions outside it.

Only the new positions are solved, in Python. Wherever play leads back inside, it is looked up.
"""

from typing import Any

from cgt.model.theories import V
from cgt.protocol import P
from cgt.solving.cache import ADDED_IN_PYTHON
from cgt.solving.solution import Solution

SHARE_ADDED = 0.02  # of the positions of the whole solution


class LayeredValues(dict[P, V]):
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
        self.on_demand.plan = inside.on_demand.plan
        # Past this many new positions in all, a new solve does better than one in Python.
        count = sum(inside.stored_counts().values())
        self.on_demand.left_in_python = max(ADDED_IN_PYTHON, int(SHARE_ADDED * count))
        self.could_compile = True
        self._values: LayeredValues[P, Any] = LayeredValues(inside)

    def settle(self, start: P) -> None:
        """Put a position that is not yet held into `_values`."""
        raise NotImplementedError

    def stored_value(self, position: P) -> object:
        return self._values.get(self.job.key(position))

    def store_also(self, position: P) -> None:
        if self.stored_value(position) is None:
            self.settle(position)
