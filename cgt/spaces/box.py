"""`Box`, the space of tuples whose entries only shrink, such as heaps."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from numbers import Integral
from operator import index, le, mul
from typing import Any

from cgt.protocol.space import Space, require_rank


class Box(Space[Any]):
    """The tuples from all zeros up to `root`, entry by entry, in lexicographic order.

    If `root` is an int, the ints from 0 up to it.

    >>> space = cgt.spaces.Box((1, 2))
    >>> space.size, space.rank((1, 2)), space.unrank(0)
    (6, 5, (0, 0))
    """

    def __init__(self, root: int | tuple[int, ...]) -> None:
        # Plain ints, because NumPy's would overflow in the size of a large space.
        self.root: int | tuple[int, ...]
        if isinstance(root, int | Integral):
            self.root = index(root)
            self.tops: tuple[int, ...] = (self.root,)
        else:
            self.tops = tuple(map(index, root))
            self.root = _shaped_like(root, self.tops)
        if min(self.tops, default=0) < 0:
            raise ValueError(f"a Box holds no negative entry, such as {min(self.tops)}")
        # A rank is a number in mixed radix: an entry weighs the product of the radices after it.
        radices = [top + 1 for top in reversed(self.tops)]
        *weights, self.size = accumulate(radices, mul, initial=1)
        self.weights = tuple(reversed(weights))

    def __repr__(self) -> str:
        return f"Box({self.root})"

    def __contains__(self, position: object) -> bool:
        if isinstance(self.root, int):
            return isinstance(position, int | Integral) and 0 <= index(position) <= self.root
        return (
            isinstance(position, tuple)
            and len(position) == len(self.tops)
            and all(map(le, position, self.tops))
            and min(position, default=0) >= 0
        )

    def rank(self, position: Any) -> int:
        if isinstance(self.root, int):
            return int(position)
        return int(sum(map(mul, position, self.weights)))

    def unrank(self, rank: int) -> Any:
        rank = index(rank)
        require_rank(rank, self.size)
        if isinstance(self.root, int):
            return rank
        entries = []
        for weight in self.weights:
            entry, rank = divmod(rank, weight)
            entries.append(entry)
        return _shaped_like(self.root, entries)


def _shaped_like(root: tuple[int, ...], entries: Iterable[int]) -> tuple[int, ...]:
    """Make a tuple of some entries, which is a named tuple if `root` is one."""
    make: Callable[..., tuple[int, ...]] = type(root)
    return make(*entries) if hasattr(root, "_fields") else tuple(entries)
