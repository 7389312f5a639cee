"""`Space`, the base class of every ranking of positions."""

from collections.abc import Iterator
from typing import Generic, TypeVar

P = TypeVar("P")


class Space(Generic[P]):
    """A numbering of positions, in which every move lowers the number. `cgt.Game.space` gives one.

    A position's number is its *rank*. A subclass defines all four members below.

    Attributes:
        size: How many positions there are. Their ranks are from 0 to `size - 1`.
    """

    size: int

    def rank(self, position: P) -> int:
        """Return the rank of a position that is in the space."""
        raise NotImplementedError

    def unrank(self, rank: int) -> P:
        """Return the position that has a rank."""
        raise NotImplementedError

    def __contains__(self, position: object) -> bool:
        """Return whether a position is in the space."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[P]:
        return map(self.unrank, range(self.size))


def require_rank(rank: int, size: int) -> None:
    if not 0 <= rank < size:
        raise IndexError(f"rank {rank} is outside a space of {size} positions")
