"""A family of games: one class, with some parameters fixed and others that range.

A cell is one member of the family. Cells are numbered row by row: the last range runs fastest.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from cgt.errors import InputError
from cgt.protocol import Game, Position
from cgt.solving.catalogue import create

Setting: TypeAlias = dict[str, object]  # values of parameters, by name

MOST_CELLS = 1_000_000


def require_few(cells: int, what: str) -> None:
    """Refuse too large a table. `what` begins the message, as in "The range of heap gives"."""
    if cells > MOST_CELLS:
        raise InputError(
            f"{what} more than {MOST_CELLS:,} settings, which is the most for a table."
        )


@dataclass(frozen=True)
class Family:
    kind: type[Game[Position]]
    fixed: Setting
    ranges: Mapping[str, Sequence[object]]

    def __post_init__(self) -> None:
        for name, values in self.ranges.items():
            if not values:
                raise InputError(f"The range of {name} is empty.")
        require_few(len(self), "Together the ranges give")

    def __len__(self) -> int:
        return math.prod(map(len, self.ranges.values()))

    def step(self, name: str) -> int:
        """Return by how much a cell's number grows from one value of a range to the next."""
        later = list(self.ranges.values())[list(self.ranges).index(name) + 1 :]
        return math.prod(map(len, later))

    def setting(self, cell: int) -> Setting:
        """Return a cell's values of the parameters that range."""
        return {
            name: values[cell // self.step(name) % len(values)]
            for name, values in self.ranges.items()
        }

    def game(self, setting: Setting) -> Game[Position]:
        return create(self.kind, self.fixed | setting)

    def cells_along(self, names: Collection[str], first: int = 0) -> Iterator[int]:
        """Yield the cells that are reached from `first` by running through just these ranges."""
        offsets = [
            range(0, len(values) * self.step(name), self.step(name))
            for name, values in self.ranges.items()
            if name in names
        ]
        return (first + sum(each) for each in product(*offsets))
