"""A family of games: one class, with some parameters fixed and others that range.

A cell is one member of the family. Cells are numbered row by row: the last range runs fastest.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from cgt.errors import InputError
from cgt.protocol import Game
from cgt.solving.catalogue import create

MOST_CELLS = 1_000_000


def require_few(cells: int, what: str) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"{what} more than {MOST_CELLS:,} settings, which is the most for a table."
        )


@dataclass(frozen=True)
class Family:
    kind: type[Game[Any]]
    fixed: dict[str, Any]
    ranges: dict[str, Sequence[Any]]

    def __post_init__(self) -> None:
        for name, values in self.ranges.items():
            if not values:
                raise InputError(f"The range of {name} is empty.")
        require_few(len(self), "Together the ranges give")

    def __len__(self) -> int:
        return math.prod(map(len, self.ranges.values()))

    def step(self, name: str) -> int:
        """By how much a cell's number grows from one value of a range to the next."""
        later = list(self.ranges.values())[list(self.ranges).index(name) + 1 :]
        return math.prod(map(len, later))

    def setting(self, cell: int) -> dict[str, Any]:
        """The values of the parameters that range."""
        return {
            name: values[cell // self.step(name) % len(values)]
            for name, values in self.ranges.items()
        }

    def game(self, setting: dict[str, Any]) -> Game[Any]:
        return create(self.kind, self.fixed | setting)

    def cells_along(self, names: Collection[str], first: int = 0) -> Iterator[int]:
        """The cells that are reached from `first` by running through just these ranges."""
        offsets = [
            range(0, len(values) * self.step(name), self.step(name))
            for name, values in self.ranges.items()
            if name in names
        ]
        return (first + sum(each) for each in product(*offsets))
