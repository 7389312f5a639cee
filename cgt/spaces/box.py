"""Tuples whose entries only shrink, such as heaps."""

from itertools import accumulate
from operator import le, mul
from typing import Any

from cgt.protocol.space import Space, require_rank


class Box(Space[Any]):
    """The tuples from all zeros up to `root`, entry by entry, in lexicographic order.

    If `root` is an int, the ints from 0 up to it.
    """

    def __init__(self, root: int | tuple[int, ...]) -> None:
        self.root = root
        self._tops = (root,) if isinstance(root, int) else tuple(root)
        if min(self._tops, default=0) < 0:
            raise ValueError(f"a Box holds no negative entry, such as {min(self._tops)}")
        *weights, self.size = accumulate((top + 1 for top in self._tops[::-1]), mul, initial=1)
        self._weights = tuple(weights[::-1])

    def __repr__(self) -> str:
        return f"Box({self.root})"

    def __contains__(self, position: object) -> bool:
        if isinstance(self.root, int):
            return isinstance(position, int) and 0 <= position <= self.root
        return (
            isinstance(position, tuple)
            and len(position) == len(self._tops)
            and all(map(le, position, self._tops))
            and min(position, default=0) >= 0
        )

    def rank(self, position: Any) -> int:
        if isinstance(self.root, int):
            return int(position)
        return int(sum(map(mul, position, self._weights)))

    def unrank(self, rank: int) -> Any:
        require_rank(rank, self.size)
        if isinstance(self.root, int):
            return rank
        entries = []
        for weight in self._weights:
            entry, rank = divmod(rank, weight)
            entries.append(entry)
        kind: Any = type(self.root)
        return tuple(entries) if kind is tuple else kind(*entries)  # a named tuple keeps its names
