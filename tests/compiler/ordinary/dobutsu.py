"""Dobutsu shogi. Style: a string board turned round after each move, and hands as sorted strings."""

import cgt

DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
STRAIGHT = [(-1, 0), (1, 0), (0, -1), (0, 1)]
STEPS = {
    "C": [(1, 0)],
    "E": DIAGONAL,
    "G": STRAIGHT,
    "L": DIAGONAL + STRAIGHT,
    "H": STRAIGHT + [(1, -1), (1, 1)],
}


class Dobutsu(cgt.Game):
    """Catch the lion, or bring your own safely to the far row. The mover has the capitals."""

    def start(self):
        return "ELG.C..c.gle", "", ""

    def steps(self, board):
        for origin, piece in enumerate(board):
            if piece.isupper():
                row, column = divmod(origin, 3)
                for ahead, aside in STEPS[piece]:
                    if 0 <= row + ahead < 4 and 0 <= column + aside < 3:
                        to = origin + 3 * ahead + aside
                        if not board[to].isupper():
                            yield origin, to

    def catches_lion(self, board):
        return any(board[to] == "l" for _, to in self.steps(board))

    def options(self, position):
        board, mine, theirs = position
        if self.catches_lion(board) or "l" in board[:3]:
            return
        for origin, to in self.steps(board):
            cells = list(board)
            cells[origin] = "."
            cells[to] = "H" if board[origin] == "C" and to >= 9 else board[origin]
            taken = board[to].upper().replace("H", "C").replace(".", "")
            yield "".join(cells)[::-1].swapcase(), theirs, "".join(sorted(mine + taken))
        for piece in set(mine):
            for to, cell in enumerate(board):
                if cell == ".":
                    dropped = board[:to] + piece + board[to + 1 :]
                    yield dropped[::-1].swapcase(), theirs, mine.replace(piece, "", 1)

    def result(self, position):
        return cgt.Outcome.WIN if self.catches_lion(position[0]) else cgt.Outcome.LOSS

    @cgt.symmetric
    def normalize(self, position):
        board, mine, theirs = position
        mirror = "".join(board[at : at + 3][::-1] for at in range(0, 12, 3))
        return min(board, mirror), mine, theirs
