"""Cram: Domineering in which both players may place a domino either way."""

from collections.abc import Iterator

from cgt.games._grid import Grid, GridGame, least_reflection, placements
from cgt.protocol import symmetric


class Cram(GridGame):
    """Place a domino on two empty cells; the last to place one wins.

    The moves "2,3 down" and "2,3 across" cover row 2, column 3 and the next cell that way.
    A position lists its rows from the top, with # for a filled cell: ..#/...
    """

    _rules_version = 1

    def options(self, position: Grid) -> Iterator[Grid]:
        yield from placements(position, True)
        yield from placements(position, False)

    @symmetric
    def normalize(self, position: Grid) -> Grid:
        rows, columns, empty = position
        least = least_reflection(rows, columns, empty)
        if turned := transpose(rows, columns, least):
            least = min(least, least_reflection(rows, columns, turned))
        return (rows, columns, least)


def transpose(rows: int, columns: int, cells: int) -> int:
    """Exchange the rows and columns of a shape. Return 0 if it would then leave the board."""
    turned, stride = 0, columns + 1
    while cells:
        row, column = divmod(cells.bit_length() - 1, stride)
        if row >= columns or column >= rows:
            return 0
        cells ^= 1 << (row * stride + column)
        turned |= 1 << (column * stride + row)
    return turned
