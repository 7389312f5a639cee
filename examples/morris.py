"""Nine Men's Morris, on a board that is no grid.

The full game has billions of positions, too many to search. With three men each, the first mill
wins, and that is solved in seconds: cgt solve examples/morris.py --men 3
"""

from dataclasses import dataclass
from typing import NamedTuple

import cgt

ACROSS = "a7 d7 g7, b6 d6 f6, c5 d5 e5, a4 b4 c4, e4 f4 g4, c3 d3 e3, b2 d2 f2, a1 d1 g1"
UPRIGHT = "a1 a4 a7, b2 b4 b6, c3 c4 c5, d5 d6 d7, d1 d2 d3, e3 e4 e5, f2 f4 f6, g1 g4 g7"
MILLS = [line.split() for line in ACROSS.split(",") + UPRIGHT.split(",")]
POINTS = {name: ("abcdefg".index(name[0]), int(name[1])) for mill in MILLS for name in mill}
BOARD = cgt.Layout(POINTS, MILLS)


class Position(NamedTuple):
    men: cgt.Pieces
    unplaced: int  # of both players


def in_mill(point, men):
    return any(mill <= men for mill in BOARD.lines_through[point])


@dataclass(frozen=True)
class Morris(cgt.Game[Position]):
    """Place your men, then slide them; three may fly. A mill takes a man. Two men lose."""

    men: int = cgt.start_parameter(9)
    symmetries = (*BOARD.symmetries, cgt.SWAP)

    def __post_init__(self):
        if not 3 <= self.men <= 12:
            raise ValueError("men must be from 3 to 12")

    def start(self):
        return Position(BOARD.pieces(), 2 * self.men)

    def options(self, position):
        men, unplaced = position
        mine, theirs = men.cells(men.mover), men.cells(men.opponent)
        in_hand = (unplaced + 1) // 2  # the players place by turns
        if len(mine) + in_hand < 3:
            return
        if in_hand:
            steps = [(men.put(to, men.mover), to) for to in men.empty]
        elif len(mine) == 3:
            steps = [(men.move(at, to), to) for at in mine for to in men.empty]
        else:
            steps = [
                (men.move(at, to), to) for at in mine for to in BOARD.neighbours[at] & men.empty
            ]
        unplaced = max(unplaced - 1, 0)
        for moved, to in steps:
            if theirs and in_mill(to, moved.cells(men.mover)):
                # A man in a mill is safe, unless they all are in mills.
                for man in [man for man in theirs if not in_mill(man, theirs)] or theirs:
                    yield Position(moved.remove(man).next(), unplaced)
            else:
                yield Position(moved.next(), unplaced)
