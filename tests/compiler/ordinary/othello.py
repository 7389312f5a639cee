"""Othello. Style: a (string board, player) pair."""

from dataclasses import dataclass

import cgt

DIRECTIONS = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if dr or dc]
OTHER = {"B": "W", "W": "B"}


@dataclass(frozen=True)
class Othello(cgt.Game[tuple[str, str]]):
    """Outflank discs to turn them over. Most discs wins."""

    rows: int = 4
    cols: int = 4

    def start(self):
        cells = ["."] * (self.rows * self.cols)
        corner = (self.rows // 2 - 1) * self.cols + self.cols // 2 - 1
        cells[corner] = cells[corner + self.cols + 1] = "W"
        cells[corner + 1] = cells[corner + self.cols] = "B"
        return "".join(cells), "B"

    def flips(self, board, square, player):
        row, col = divmod(square, self.cols)
        flipped = []
        for dr, dc in DIRECTIONS:
            run = []
            r, c = row + dr, col + dc
            while (
                0 <= r < self.rows
                and 0 <= c < self.cols
                and board[r * self.cols + c] == OTHER[player]
            ):
                run.append(r * self.cols + c)
                r, c = r + dr, c + dc
            if (
                run
                and 0 <= r < self.rows
                and 0 <= c < self.cols
                and board[r * self.cols + c] == player
            ):
                flipped.extend(run)
        return flipped

    def placements(self, board, player):
        for square, cell in enumerate(board):
            if cell == "." and (flipped := self.flips(board, square, player)):
                cells = list(board)
                for i in [square, *flipped]:
                    cells[i] = player
                yield "".join(cells)

    def options(self, position):
        board, player = position
        boards = list(self.placements(board, player))
        if not boards and any(self.placements(board, OTHER[player])):
            boards = [board]  # pass
        return [(b, OTHER[player]) for b in boards]

    def result(self, position):
        board, player = position
        lead = board.count(player) - board.count(OTHER[player])
        if lead == 0:
            return cgt.Outcome.DRAW
        return cgt.Outcome.WIN if lead > 0 else cgt.Outcome.LOSS
