"""Dōbutsu shōgi: 246,803,167 positions, with cycles. Solve it once, which takes minutes, and play:

cgt solve examples/dobutsu.py --remoteness --table dobutsu
cgt play examples/dobutsu.py --table dobutsu
"""

import re
from typing import NamedTuple

import cgt

DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
STRAIGHT = [(-1, 0), (1, 0), (0, -1), (0, 1)]
# For the chick, elephant, giraffe, lion and hen: so many rows ahead, and so many columns aside.
STEPS = {
    "C": [(1, 0)],
    "E": DIAGONAL,
    "G": STRAIGHT,
    "L": DIAGONAL + STRAIGHT,
    "H": [*STRAIGHT, (1, -1), (1, 1)],
}
SQUARES = [column + row for row in "4321" for column in "abc"]  # from the first player's side
ROW = "[.CEGHLceghl]{3}"
NOTATION = re.compile(f"({ROW}/{ROW}/{ROW}/{ROW}) (-|[CEGceg]+) (first|second)")


class Position(NamedTuple):
    """As the player to move sees it, who has the capitals."""

    cells: str  # from that player's home row
    hand: str
    other_hand: str
    is_first: bool


def turned(cells):
    return cells[::-1].swapcase()


def steps(cells):
    for origin, piece in enumerate(cells):
        if piece.isupper():
            row, column = divmod(origin, 3)
            for ahead, aside in STEPS[piece]:
                to = origin + 3 * ahead + aside
                if 0 <= row + ahead < 4 and 0 <= column + aside < 3 and not cells[to].isupper():
                    yield origin, to


def can_catch_lion(cells):
    return any(cells[to] == "l" for _, to in steps(cells))


def upright(position):
    """The rows from the top, as the first player sees them; and all that is in hand."""
    cells, first, second, is_first = position
    if not is_first:
        cells, first, second = turned(cells), second, first
    return [cells[at : at + 3] for at in (9, 6, 3, 0)], first + second.lower()


class Dobutsu(cgt.Game[Position]):
    """Catch the lion, or bring your own safely to the far row. What you take, you may drop.

    The first player has the capitals. Cb3-b2 is a step, Cb3xb2 takes, and C*a2 is a drop.
    The game is over as soon as a lion can be caught.
    """

    def start(self):
        return Position("ELG.C..c.gle", "", "", True)

    def moves(self, position):
        cells, hand, other_hand, is_first = position
        if can_catch_lion(cells) or "l" in cells[:3]:
            return

        def square(at):
            return SQUARES[at if is_first else 11 - at]

        for origin, to in steps(cells):
            piece, taken, after = cells[origin], cells[to].upper(), list(cells)
            after[origin], after[to] = ".", "H" if piece == "C" and to >= 9 else piece
            held = "".join(sorted(hand + taken.replace("H", "C").replace(".", "")))
            name = f"{piece}{square(origin)}{'-' if taken == '.' else 'x'}{square(to)}"
            yield name, Position(turned("".join(after)), other_hand, held, not is_first)
        for piece in "CEG":
            for to, cell in enumerate(cells if piece in hand else ""):
                if cell == ".":
                    after = turned(cells[:to] + piece + cells[to + 1 :])
                    held = hand.replace(piece, "", 1)
                    yield f"{piece}*{square(to)}", Position(after, other_hand, held, not is_first)

    def result(self, position):
        return cgt.Outcome.WIN if can_catch_lion(position.cells) else cgt.Outcome.LOSS

    @cgt.symmetric
    def normalize(self, position):
        cells, hand, other_hand, _ = position
        mirrored = "".join(cells[at : at + 3][::-1] for at in range(0, 12, 3))
        return Position(min(cells, mirrored), hand, other_hand, True)

    def format(self, position):
        rows, hands = upright(position)
        return f"{'/'.join(rows)} {hands or '-'} {'first' if position.is_first else 'second'}"

    def parse(self, text):
        if not (match := NOTATION.fullmatch(" ".join(text.split()))):
            raise ValueError(f"Give the rows, the hands and who moves: {self.format(self.start())}")
        rows, hands, mover = match.groups()
        cells = "".join(reversed(rows.split("/")))
        first = "".join(sorted(filter(str.isupper, hands)))
        second = "".join(sorted(filter(str.islower, hands))).upper()
        if mover == "first":
            return Position(cells, first, second, True)
        return Position(turned(cells), second, first, False)

    def board(self, position):
        rows, hands = upright(position)
        mover = "Capitals" if position.is_first else "Small letters"
        return cgt.Board(
            rows,
            row_labels="1234",
            column_labels="abc",
            caption=f"{mover} to move; in hand: {' '.join(hands) or 'nothing'}",
        )
