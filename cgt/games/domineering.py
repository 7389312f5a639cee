"""Domineering, a game by Göran Andersson."""

from collections.abc import Iterator

from cgt.games._grid import Grid, GridGame, least_reflection, placements
from cgt.protocol import PartizanGame, symmetric


class Domineering(GridGame, PartizanGame[Grid]):
    """Left places dominoes upright, Right flat; the last to place one wins.

    The move "2,3 down" covers row 2, column 3 and the cell below; Right plays "2,3 across".
    A position lists its rows from the top, with # for a filled cell: ..#/...
    """

    _rules_version = 1

    def left_options(self, position: Grid) -> Iterator[Grid]:
        return placements(position, upright=True)

    def right_options(self, position: Grid) -> Iterator[Grid]:
        return placements(position, upright=False)

    def estimate(self, position: Grid) -> int:
        """Count Left's lead in dominoes that fit. Those that cannot be blocked count twice."""
        _, columns, empty = position
        stride = columns + 1
        upright, flat = empty & (empty >> stride), empty & (empty >> 1)
        only_upright = empty & ~(flat | (flat << 1))
        only_flat = empty & ~(upright | (upright << stride))
        fitting = _count_disjoint(upright, stride) - _count_disjoint(flat, 1)
        safe = _count_disjoint(only_upright & (only_upright >> stride), stride)
        safe -= _count_disjoint(only_flat & (only_flat >> 1), 1)
        return 4 * (fitting + safe) + upright.bit_count() - flat.bit_count()

    @symmetric
    def normalize(self, position: Grid) -> Grid:
        rows, columns, empty = position
        return (rows, columns, least_reflection(rows, columns, empty))


def _count_disjoint(places: int, step: int) -> int:
    """Count the dominoes that fit at once, given the first cell of each that fits by itself."""
    count = 0
    while places:
        firsts = places & ~(places << step)
        count += firsts.bit_count()
        places &= ~(firsts | (firsts << step))
    return count
