from dataclasses import dataclass, replace
from typing import NamedTuple

import cgt

PATHS = {
    "x": ("d1", "c1", "b1", "a1", "a2", "b2", "c2", "d2", "e2", "f2", "g2", "h2", "h1", "g1"),
    "o": ("d3", "c3", "b3", "a3", "a2", "b2", "c2", "d2", "e2", "f2", "g2", "h2", "h3", "g3"),
}
NAMES = [file + rank for rank in "321" for file in "abcdefgh" if rank == "2" or file not in "ef"]
BOARD = cgt.Layout(
    {name: ("abcdefgh".index(name[0]), int(name[1])) for name in NAMES}, PATHS.values()
)
ROSETTES = frozenset(map(BOARD.cell, ("a1", "a3", "d2", "g1", "g3")))
LENGTH = len(PATHS["x"])


class Position(NamedTuple):
    board: cgt.Pieces
    waiting: int  # the mover's pieces that have yet to enter
    other_waiting: int


@dataclass(frozen=True)
class Ur(cgt.ChanceGame[Position]):
    """The Royal Game of Ur, by Finkel's rules. Race your pieces along your path, and off its end.

    Four two-sided dice say how far one piece moves. It sends any enemy that it lands on back to
    wait. A rosette (a1, a3, d2, g1, g3) is safe from that, and gives another throw.
    """

    pieces: int = 2

    symmetries = (BOARD.symmetries[1] @ cgt.SWAP,)  # the reflection that exchanges the paths

    def start(self):
        return Position(BOARD.pieces(), self.pieces, self.pieces)

    def turn(self, position):
        return position.board.turn

    def board(self, position):
        return replace(super().board(position), highlight=ROSETTES)

    def throws(self, position):
        board, _, other_waiting = position
        if other_waiting or board.cells(board.opponent):
            for throw, ways in enumerate((1, 4, 6, 4, 1)):
                yield throw, ways / 16

    def options(self, position, throw):
        board, waiting, other_waiting = position
        path, can_move = BOARD.paths[board.turn], False
        for step in range(-1 if waiting else 0, LENGTH - throw + 1 if throw else -1):
            if step >= 0 and board[path[step]] != board.mover:
                continue
            lifted = board.remove(path[step]) if step >= 0 else board
            left = waiting - (step < 0)
            if step + throw == LENGTH:
                option = Position(lifted.next(), other_waiting, left)
            else:
                to = path[step + throw]
                if board[to] == board.mover or (to in ROSETTES and board[to] != "."):
                    continue
                after, taken = lifted.put(to, board.mover), int(board[to] != ".")
                if to in ROSETTES:
                    option = Position(after, left, other_waiting)
                else:
                    option = Position(after.next(), other_waiting + taken, left)
            can_move = True
            yield option
        if not can_move:
            yield Position(board.next(), other_waiting, waiting)
