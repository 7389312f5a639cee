"""Where the value of each Senet position is kept.

The *track* is squares 1 to 26, and the *haven* is 28 to 30. A *group* is the positions that agree
on each side's number of pieces on the track and on its squares in the haven. Groups are sorted by
their pieces in all, then those on the track, then the lesser of the group and its mirror, then the
group itself, as tuples of the fields of `Group`.

In a group, a *block* is the positions with the same occupied squares of the track, and they differ
in *colouring*: bit i is set if the i-th piece from the start is the mover's. Blocks ascend by the
bit mask of their squares, and the colourings of a block ascend too.

A value is the mover's chance in 65,535ths, in 16 bits, four to a word from the low end. Each group
starts a new shard, and takes as many of `span` values as it needs. Zeros fill its last word.
The manifest's facts hold the `tolerance`, and the unrounded `starts` by number of pieces.
"""

from collections.abc import Iterator
from itertools import product
from math import comb
from typing import NamedTuple, Self

TRACK = 26
HAVEN = 27  # the bit of square 28
CERTAIN = 0xFFFF
GUARD_BITS = 10  # kept beyond the stored 16; a sum in sixteenths still fits an int32
ONE = CERTAIN << GUARD_BITS
SPAN = 1 << 27

Position = tuple[int, int]


class Group(NamedTuple):
    """What the positions of one group have in common."""

    mine: int  # the mover's pieces on the track
    theirs: int
    my_haven: int  # bit 0 is square 28
    their_haven: int

    @property
    def mirror(self) -> Self:
        """The same boards with the other side to move."""
        return type(self)(self.theirs, self.mine, self.their_haven, self.my_haven)

    @property
    def pieces(self) -> tuple[int, int]:
        return self.mine + self.my_haven.bit_count(), self.theirs + self.their_haven.bit_count()

    @property
    def on_track(self) -> int:
        return self.mine + self.theirs

    @property
    def shape(self) -> tuple[int, int]:
        """The number of its blocks, and of the colourings of each."""
        return comb(TRACK, self.on_track), comb(self.on_track, self.mine)

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def order(self) -> tuple[int, int, Self, Self]:
        """A sort key that puts a group beside its mirror, and after all that it leads to."""
        return sum(self.pieces), self.on_track, min(self, self.mirror), self


Pair = tuple[Group, ...]  # a group and its mirror, or a group that is its own


class Layout:
    """The unfinished positions with up to so many pieces a side."""

    def __init__(self, pieces: int) -> None:
        self.pieces, self.span = pieces, SPAN
        counts, havens = range(pieces + 1), range(8)
        groups = map(Group._make, product(counts, counts, havens, havens))
        self.shards: dict[Group, range] = {}
        self.words: list[int] = []  # of each shard
        for group in sorted(filter(self._holds, groups), key=lambda group: group.order):
            sizes = [min(self.span, group.size - at) for at in range(0, group.size, self.span)]
            self.shards[group] = range(len(self.words), len(self.words) + len(sizes))
            self.words += [-(-size // 4) for size in sizes]
        self.size = sum(group.size for group in self.shards)

    def _holds(self, group: Group) -> bool:
        apart = not group.my_haven & group.their_haven
        return apart and all(1 <= count <= self.pieces for count in group.pieces)

    def pairs(self) -> Iterator[Pair]:
        for group in self.shards:
            if group <= group.mirror:
                yield (group,) if group == group.mirror else (group, group.mirror)


def start(pieces: int) -> Position:
    odd = (4**pieces - 1) // 3
    return odd, odd << 1


def locate(position: Position) -> tuple[Group, int]:
    """Return the group of a position, and its place there."""
    mover, other = position
    squares = [square for square in range(TRACK) if (mover | other) >> square & 1]
    mine = [piece for piece, square in enumerate(squares) if mover >> square & 1]
    group = Group(len(mine), len(squares) - len(mine), mover >> HAVEN, other >> HAVEN)
    return group, _rank(squares) * group.shape[1] + _rank(mine)


def _rank(bits: list[int]) -> int:
    """Count the smaller masks with as many bits as this one, which is given by its set bits."""
    return sum(comb(bit, count) for count, bit in enumerate(bits, 1))
