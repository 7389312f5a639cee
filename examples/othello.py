"""Othello, scored by the discs at the end. Try: cgt solve examples/othello.py"""

from dataclasses import dataclass
from functools import cached_property

import cgt

STEPS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
OTHER = {"x": "o", "o": "x"}


@dataclass(frozen=True)
class Othello(cgt.ScoringGame[tuple[str, str]]):
    """Place a disc so as to enclose some of the other's, which turn over; x starts.

    A player who cannot must pass. The score is the lead in discs, not counting empty squares.
    """

    rows: int = 4
    columns: int = 4

    def __post_init__(self):
        if not (2 <= self.rows <= 26 and 2 <= self.columns <= 26):
            raise ValueError("rows and columns must be from 2 to 26")

    def start(self):
        cells = ["."] * (self.rows * self.columns)
        corner = (self.rows // 2 - 1) * self.columns + self.columns // 2 - 1
        cells[corner : corner + 2] = "ox"
        cells[corner + self.columns : corner + self.columns + 2] = "xo"
        return "".join(cells), "x"

    @cached_property
    def rays(self):
        """For each square, the squares in each direction from it."""
        return [
            [ray for step in STEPS if len(ray := self.ray(square, *step)) > 1]
            for square in range(self.rows * self.columns)
        ]

    def ray(self, square, down, right):
        row, column = divmod(square, self.columns)
        squares = []
        while 0 <= row + down < self.rows and 0 <= column + right < self.columns:
            row, column = row + down, column + right
            squares.append(row * self.columns + column)
        return squares

    def turned(self, board, square, player):
        other, found = OTHER[player], []
        for ray in self.rays[square]:
            length = 0
            while length < len(ray) and board[ray[length]] == other:
                length += 1
            if 0 < length < len(ray) and board[ray[length]] == player:
                found += ray[:length]
        return found

    def placements(self, board, player):
        for square, cell in enumerate(board):
            if cell == "." and (turned := self.turned(board, square, player)):
                cells = list(board)
                for each in (square, *turned):
                    cells[each] = player
                yield square, "".join(cells)

    def moves(self, position):
        board, player = position
        can_move = False
        for square, after in self.placements(board, player):
            can_move = True
            row, column = divmod(square, self.columns)
            yield f"{chr(ord('a') + column)}{row + 1}", (after, OTHER[player])
        if not can_move and any(self.placements(board, OTHER[player])):
            yield "pass", (board, OTHER[player])

    def score(self, position):
        board, player = position
        return board.count(player) - board.count(OTHER[player])

    def board(self, position):
        board, player = position
        return cgt.Board(
            [board[at : at + self.columns] for at in range(0, len(board), self.columns)],
            row_labels=range(1, self.rows + 1),
            column_labels=[chr(ord("a") + column) for column in range(self.columns)],
            caption=f"{player} to move",
        )
