"""`Space`, the base class of every ranking of positions."""

from collections.abc import Iterator
from typing import Generic, TypeVar

P = TypeVar("P")


class Space(Generic[P]):
    """Numbers its positions from 0 to `size - 1`, so that every move lowers the number."""

    size: int

    def rank(self, position: P) -> int:
        """The number of a position that is in the space."""
        raise NotImplementedError

    def unrank(self, rank: int) -> P:
        """The position that has this number."""
        raise NotImplementedError

    def __contains__(self, position: object) -> bool:
        raise NotImplementedError

    def __iter__(self) -> Iterator[P]:
        return map(self.unrank, range(self.size))


def require_rank(rank: int, size: int) -> None:
    if not 0 <= rank < size:
        raise IndexError(f"rank {rank} is outside a space of {size} positions")
