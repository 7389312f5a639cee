"""Domineering, a game by Göran Andersson."""

from collections.abc import Iterator

from cgt.games._grid import Grid, GridGame, least_reflection, placements
from cgt.protocol import PartizanGame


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

    def normalize(self, position: Grid) -> Grid:
        rows, columns, empty = position
        return (rows, columns, least_reflection(rows, columns, empty))
