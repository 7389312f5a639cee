"""A sequence whose entries are made when they are wanted."""

from collections.abc import Callable, Sequence
from typing import TypeVar, overload

S = TypeVar("S")
T = TypeVar("T")


class Mapped(Sequence[T]):
    """Like `map(make, sources)`, but with a length and indexing.

    >>> Mapped(str, range(10**9))[-1]
    '999999999'
    """

    def __init__(self, make: Callable[[S], T], sources: Sequence[S]) -> None:
        self._make, self._sources = make, sources

    def __len__(self) -> int:
        return len(self._sources)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        if isinstance(index, slice):
            return Mapped(self._make, self._sources[index])
        return self._make(self._sources[index])
