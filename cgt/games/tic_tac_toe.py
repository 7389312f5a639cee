"""Tic-tac-toe."""

import re
from collections.abc import Iterator

from cgt.games._boards import in_line, on_grid
from cgt.protocol import Board, Game, Outcome, replace, symmetric

Cells = tuple[int, ...]  # in reading order

EMPTY, X, O = 0, 1, 2  # noqa: E741
MARKS = ".xo"
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def has_line(cells: Cells, mark: int) -> bool:
    return any(cells[a] == cells[b] == cells[c] == mark for a, b, c in LINES)


def mover(cells: Cells) -> int:
    return X if cells.count(X) == cells.count(O) else O


class TicTacToe(Game[Cells]):
    """Mark an empty cell, x first; three in a line win.

    The cells are numbered 1 to 9 in reading order. A position lists its rows: x.o/.x./...
    """

    _rules_version = 1
    _start_is_symmetric = True

    def start(self) -> Cells:
        return (EMPTY,) * 9

    def options(self, position: Cells) -> Iterator[Cells]:
        if self.result(position) != Outcome.LOSS:
            for cell in range(9):
                if position[cell] == EMPTY:
                    yield replace(position, cell, mover(position))

    def result(self, position: Cells) -> Outcome:
        return Outcome.LOSS if has_line(position, X + O - mover(position)) else Outcome.DRAW

    def estimate(self, position: Cells) -> int:
        """Count the mover's lead in lines that are still open."""
        mine, theirs = mover(position), X + O - mover(position)
        lines = [(position[a], position[b], position[c]) for a, b, c in LINES]
        return sum((theirs not in line) - (mine not in line) for line in lines)

    @symmetric
    def normalize(self, position: Cells) -> Cells:
        least = position
        for _ in range(4):
            a, b, c, d, e, f, g, h, i = position
            position = (g, d, a, h, e, b, i, f, c)
            least = min(least, position, (c, b, a, f, e, d, i, h, g))
        return least

    def validate(self, position: Cells) -> Cells:
        if len(position) != 9 or not set(position) <= {EMPTY, X, O}:
            raise ValueError("a board is nine cells, each 0 (empty), 1 (x) or 2 (o)")
        if position.count(X) - position.count(O) not in (0, 1):
            raise ValueError("x moves first, so it has as many marks as o, or one more")
        if has_line(position, mover(position)):
            raise ValueError(f"a move was made after {MARKS[mover(position)]} had won")
        return tuple(position)

    def parse(self, text: str) -> Cells:
        marks = re.sub(r"[\s/,;|]", "", text.lower()).translate(str.maketrans("-_0", "..o"))
        if not re.fullmatch(r"[.xo]{9}", marks):
            raise ValueError("write three rows of x, o and dots, such as x.o/.x./...")
        return tuple(map(MARKS.index, marks))

    def format(self, position: Cells) -> str:
        marks = "".join(MARKS[cell] for cell in position)
        return f"{marks[:3]}/{marks[3:6]}/{marks[6:]}"

    def name_move(self, position: Cells, option: Cells) -> str:
        return next(str(cell + 1) for cell in range(9) if position[cell] != option[cell])

    def board(self, position: Cells) -> Board:
        side, rows = MARKS[mover(position)], self.format(position).split("/")
        marks = on_grid(rows, "xo", side)
        return Board(
            rows,
            row_labels=["1 2 3", "4 5 6", "7 8 9"],
            caption=f"{side} to move" if any(self.options(position)) else "",
            highlight=in_line(marks, 3),
            pieces=marks,
        )
