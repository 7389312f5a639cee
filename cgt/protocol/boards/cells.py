"""Cells, and sets of them as bit masks. The cells {0, 2, 3} are the mask 0b1101."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from operator import index
from typing import SupportsIndex, TypeAlias, TypeVar

T = TypeVar("T")

Cells: TypeAlias = frozenset[int]


class OffBoard(IndexError, ValueError):
    """Something that is no cell of a layout was given as one."""


def checked_cell(cell: SupportsIndex, count: int) -> int:
    """Return a cell of a layout of `count` cells as a plain int, or raise OffBoard."""
    if type(cell) is int and 0 <= cell < count:  # which is nearly always so
        return cell
    if cell is None:
        raise OffBoard("None is no cell: step() and at() give it for a place off the board")
    if isinstance(cell, str):
        raise OffBoard(f"a cell is an int, not a name: write layout.cell({cell!r})")
    if not hasattr(cell, "__index__"):
        raise OffBoard(f"a cell is an int, from 0 to {count - 1}, not {cell!r}")
    number = index(cell)
    if not 0 <= number < count:
        raise OffBoard(f"cell {number} is off the board, whose cells are 0 to {count - 1}")
    return number


class ByCell(tuple[T, ...]):
    """A tuple with an entry for each cell. Any other index, even -1, raises OffBoard."""

    def __getitem__(self, cell: SupportsIndex) -> T:  # type: ignore[override]
        return self.entries[checked_cell(cell, len(self.entries))]

    @functools.cached_property
    def entries(self) -> list[T]:
        """The same as a plain list, which compiled rules hold as a table."""
        return list(self)


def mask_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in set(cells))


def cells_in(mask: int) -> Iterator[int]:
    """Yield the cells of a mask, in rising order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


@functools.lru_cache(4096)
def set_of(mask: int) -> Cells:
    """Return the cells of a mask as a set.

    They are added in rising order, so the set's own order depends on the mask alone, and compiled
    rules can reproduce it.
    """
    return frozenset(cells_in(mask))


def tables_by_byte(of_bits: Sequence[int]) -> list[list[int]]:
    """Extend a value for each bit of a mask to one for each of its bytes, by `|`."""
    tables = []
    for first in range(0, len(of_bits), 8):
        table = [0]
        for value in of_bits[first : first + 8]:
            table += [entry | value for entry in table]
        tables.append(table)
    return tables


def look_up(tables: list[list[int]], mask: int) -> int:
    """Return the `|` of the values of a mask's bits, from their `tables_by_byte`."""
    image = 0
    for table in tables:
        image |= table[mask & 0xFF]
        mask >>= 8
    return image
