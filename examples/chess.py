"""Chess endings without pawns, castling or the fifty-move rule.

Solve every position of one: cgt solve examples/chess.py --ending KBNK --tablebase
"""

import re
from dataclasses import dataclass

import cgt

BOARD = cgt.Grid(8, 8)
LINES = BOARD.STRAIGHT + BOARD.DIAGONAL
LEAPS = [(down, right) for down in (-2, -1, 1, 2) for right in (-2, -1, 1, 2) if (down + right) % 2]
WAYS = {"K": LINES, "Q": LINES, "R": BOARD.STRAIGHT, "B": BOARD.DIAGONAL, "N": LEAPS}


def reach(piece, at):
    """The squares that a piece attacks on an empty board."""
    most = 1 if piece in "KN" else 7
    return frozenset(to for way in WAYS[piece] for to in BOARD.ray(at, way)[:most])


def between(at, to):
    rays = [BOARD.ray(at, way) for way in LINES]
    return frozenset(square for ray in rays if to in ray for square in ray[: ray.index(to)])


SQUARES = range(64)
REACH = {piece: [reach(piece.upper(), at) for at in SQUARES] for piece in "KQRBNkqrbn"}
BETWEEN = [[between(at, to) for to in SQUARES] for at in SQUARES]


def can_take_king(men):
    return any(
        king in REACH[men[at]][at] and BETWEEN[at][king] <= men.empty
        for king in men.cells("K" if men.turn else "k")
        for at in men.cells(men.mover)
    )


@dataclass(frozen=True)
class Chess(cgt.Game[cgt.Pieces]):
    """Mate the other king. White's men are capitals, and Black's are small letters."""

    ending: str = cgt.start_parameter("KRK")
    symmetries = (*BOARD.symmetries, cgt.SWAP)

    def __post_init__(self):
        if not re.fullmatch("(K[QRBN]{0,3}){2}", self.ending):
            raise ValueError("an ending lists White's men and then Black's, as in KQKR")

    def start(self):
        men, black = BOARD.pieces(sides=("KQRBN", "kqrbn")), self.ending.rindex("K")
        white_men = zip(self.ending[:black], ("a1", "b1", "c1", "d1"), strict=False)
        black_men = zip(self.ending[black:].lower(), ("h8", "g8", "f8", "e8"), strict=False)
        for piece, square in (*white_men, *black_men):
            men = men.put(BOARD.cell(square), piece)
        return men

    def validate(self, men):
        if len(men.cells("K")) != 1 or len(men.cells("k")) != 1:
            raise ValueError("each side has one king")
        if can_take_king(men):
            raise ValueError("the player who has just moved is in check")
        return men

    def options(self, men):
        own = men.cells(men.mover)
        for at in own:
            for to in REACH[men[at]][at] - own:
                if BETWEEN[at][to] <= men.empty:
                    after = men.move(at, to).next()
                    if not can_take_king(after):
                        yield after

    def result(self, men):
        return cgt.Outcome.LOSS if can_take_king(men.next()) else cgt.Outcome.DRAW
