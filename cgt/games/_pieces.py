"""What several built-in games share: counting pieces, and rows of them."""

import dataclasses
from collections.abc import Iterable
from numbers import Integral
from operator import index
from typing import Self, TypeAlias

from cgt.protocol import Game
from cgt.protocol.notation import MOST_ROWS, format_ints, parse_rows
from cgt.spaces import Partitions

Rows: TypeAlias = tuple[int, ...]


def require_count(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """Check a count, and return it as a plain int: NumPy's overflow, and JSON cannot hold them."""
    if not isinstance(value, int | Integral) or index(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}")
    if most is not None and index(value) > most:
        raise ValueError(f"{name} must be at most {most:,}, not {index(value):,}")
    return index(value)


def store_count(game: object, name: str, least: int = 1, most: int | None = None) -> None:
    """Check a parameter of a game that is being made, and keep it as a plain int."""
    object.__setattr__(game, name, require_count(name, getattr(game, name), least, most))


def sizes(position: Iterable[int]) -> Rows:
    """Check the sizes of some rows or heaps, and return them as plain ints."""
    try:
        entries = tuple(map(index, position))
    except TypeError:
        raise ValueError("a position is a tuple of whole numbers") from None
    if entries and min(entries) < 0:
        raise ValueError(f"{min(entries)} is negative")
    return entries


def count_filled(position: Rows) -> int:
    """Count the rows that are not empty."""
    filled = 0
    for length in position:
        filled += length > 0
    return filled


@dataclasses.dataclass(frozen=True)
class RowGame(Game[Rows]):
    """A game on rows of pieces, longest first, that starts from a full rectangle."""

    rows: int
    width: int

    def __post_init__(self) -> None:
        store_count(self, "rows", most=MOST_ROWS)
        store_count(self, "width")

    def start(self) -> Rows:
        return (self.width,) * self.rows

    def space(self, root: Rows) -> Partitions:
        return Partitions(count_filled(root), root[0], length=len(root))

    def fitted_to(self, position: Rows) -> Self:
        rows, width = count_filled(position), position[0]
        return dataclasses.replace(self, rows=rows, width=width) if rows else self

    def parse(self, text: str) -> Rows:
        return parse_rows(text)

    def format(self, position: Rows) -> str:
        return format_ints(position[: len(position) - position.count(0)] or (0,))

    def _padded(self, position: Rows) -> Rows:
        """Add or drop empty rows at the end, to make up `rows`. No filled row is dropped."""
        if len(position) == self.rows:
            return position
        filled = len(position) - position.count(0)
        return position[:filled] + (0,) * (self.rows - filled)
