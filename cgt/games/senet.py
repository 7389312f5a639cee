"""Senet, by the rules of Jim Hall's Senet for FreeDOS. Squares count from 1."""

import dataclasses
import math
import re
from collections.abc import Iterator
from enum import IntEnum
from random import Random
from typing import Self

from cgt.games._pieces import store_count
from cgt.protocol import Board, ChanceGame, Outcome, start_parameter
from cgt.protocol.notation import format_ints, parse_ints, plain

Pieces = tuple[int, int]  # the mover's squares and the other's, with bit s - 1 for square s
Sticks = tuple[bool, ...]  # True for a white side

REBIRTH, GATE, TRAP, OFF = 15, 26, 27, 31
CHANCES = (1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16)  # of throwing 0 to 4
SIGNS = {REBIRTH: "@", GATE: "=", TRAP: "~", 28: "3", 29: "2", 30: "1"}
TRACK = (tuple(range(1, 11)), tuple(range(20, 10, -1)), tuple(range(21, 31)))  # as it is laid out
LEGEND = "= 26: land here exactly   ~ 27: the trap, back to @ 15   3 2 1: the throw to leave"

# For `estimate`: how much a piece on each square holds its side back, and the value of the move.
# Fitted by least squares to the log-odds of the four-piece solution, along well-played games.
BURDENS = (
    *(5.2, 5.1, 5.0, 4.9, 4.7, 4.6, 4.5, 4.3, 4.2, 4.0),
    *(3.8, 3.7, 3.5, 3.3, 3.1, 2.9, 2.7, 2.5, 2.3, 2.1),
    *(1.9, 1.7, 1.5, 1.4, 1.5, 0.8, 0.0, -0.4, -0.6, -1.2),
)
TEMPO = 0.3


class Legality(IntEnum):
    """Whether a move is allowed, and whether it captures."""

    ILLEGAL, PLAIN, CAPTURE = range(3)


def throw_sticks(random: Random) -> Sticks:
    """Throw the four sticks. True is a white side."""
    return tuple(random.random() < 0.5 for _ in range(4))


def draw_sticks(sticks: Sticks) -> str:
    """Draw the sticks side by side: thick for white, thin for black."""
    return "\n".join([" ".join("█" if white else "│" for white in sticks)] * 2)


def distance(sticks: Sticks) -> int:
    """Return the throw that some sticks show: how many are white."""
    return sum(sticks)


def bit(square: int) -> int:
    return 0 if square == OFF else 1 << (square - 1)


def squares(side: int) -> tuple[int, ...]:
    return tuple(square for square in range(1, OFF) if side & bit(square))


def landing(square: int, throw: int) -> int:
    """Return the square on which a move ends. The trap sends a piece back."""
    return REBIRTH if square + throw == TRAP else square + throw


def legality(position: Pieces, square: int, throw: int) -> Legality:
    """Tell whether the mover may move the piece on a square by a throw, and if it captures."""
    mine, theirs = position
    target = square + throw
    if not (0 < throw <= 4 and 0 < square < OFF and mine & bit(square)) or square < GATE < target:
        return Legality.ILLEGAL
    if square > TRAP:
        return Legality.PLAIN if target == OFF else Legality.ILLEGAL
    if not (mine | theirs) & bit(landing(square, throw)):
        return Legality.PLAIN
    return Legality.CAPTURE if target <= GATE and theirs & bit(target) else Legality.ILLEGAL


def first_movable(position: Pieces, throw: int) -> int | None:
    """Return the square of the mover's hindmost piece that can move, if any can."""
    return next((s for s in squares(position[0]) if legality(position, s, throw)), None)


def turns_left(square: int) -> float:
    """Estimate how many turns a lone piece needs to leave the board from this square."""
    return 1 / CHANCES[OFF - square] if square > TRAP else 6 + (GATE - square) / 2


@dataclasses.dataclass(frozen=True)
class Senet(ChanceGame[Pieces]):
    """Race along 30 squares by the throw of four sticks; the first to bear off every piece wins.

    Landing on an enemy swaps the two. A move is 9-12 or 30-off, and may be typed as 9.
    A position is the mover's squares and then the other's: 1,3,5/2,4,6.
    """

    pieces: int = start_parameter(5)
    _rules_version = 1

    def __post_init__(self) -> None:
        store_count(self, "pieces", most=5)

    def start(self) -> Pieces:
        odd = sum(bit(2 * piece + 1) for piece in range(self.pieces))
        return (odd, odd << 1)

    def throws(self, position: Pieces) -> Iterator[tuple[int, float]]:
        if position[0] and position[1]:
            yield from enumerate(CHANCES)

    def options(self, position: Pieces, throw: int) -> Iterator[Pieces]:  # type: ignore[override]
        mine, theirs = position
        waiting, moved = mine, False
        while waiting:
            piece = waiting & -waiting
            waiting ^= piece
            if kind := legality(position, piece.bit_length(), throw):
                path = piece | bit(landing(piece.bit_length(), throw))
                yield (theirs ^ path if kind == Legality.CAPTURE else theirs, mine ^ path)
                moved = True
        if not moved:
            yield (theirs, mine)

    def result(self, position: Pieces) -> Outcome:
        return Outcome.LOSS if position[0] else Outcome.WIN

    def estimate(self, position: Pieces) -> float:
        mine, theirs = map(squares, position)
        lag = sum(BURDENS[s - 1] for s in mine) - sum(BURDENS[s - 1] for s in theirs) - TEMPO
        return 1 / (1 + math.exp(lag / math.sqrt(sum(map(turns_left, mine + theirs)))))

    def validate(self, position: Pieces) -> Pieces:
        mine, theirs = position
        if not 0 < mine | theirs < 1 << 30:
            raise ValueError("there must be a piece, and all on the squares 1 to 30")
        if mine & theirs:
            raise ValueError(f"two pieces share square {squares(mine & theirs)[0]}")
        if (mine | theirs) & bit(TRAP):
            raise ValueError(f"no piece rests on square {TRAP}, the trap")
        if max(mine.bit_count(), theirs.bit_count()) > 5:
            raise ValueError("a side has at most five pieces")
        return (mine, theirs)

    def fitted_to(self, position: Pieces) -> Self:
        return dataclasses.replace(self, pieces=max(side.bit_count() for side in position))

    def parse(self, text: str) -> Pieces:
        if text.count("/") != 1:
            raise ValueError("write the mover's squares, a slash, and the other's: 1,3,5/2,4,6")
        mine, theirs = (parse_ints(side.strip() or "()") for side in text.split("/"))
        for side in (mine, theirs):
            for square in side:
                if not 1 <= square < OFF or side.count(square) > 1:
                    raise ValueError(f"square {square} is repeated, or not from 1 to 30")
        return (sum(map(bit, mine)), sum(map(bit, theirs)))

    def format(self, position: Pieces) -> str:
        return "/".join(format_ints(squares(side)) for side in position)

    def name_move(self, position: Pieces, option: Pieces, throw: int) -> str:  # type: ignore[override]
        for square in squares(position[0] & ~option[1]):
            target = landing(square, throw)
            return f"{square}-{'off' if target == OFF else target}"
        return "pass"

    def parse_move(self, position: Pieces, text: str, throw: int) -> Pieces:  # type: ignore[override]
        text = plain(text).lower()
        words = re.findall(r"\d+|off|pass", text)
        if re.match(r"\D*(\bto\b|-|>)", text):
            raise ValueError("give first the square that the piece leaves, as in 9 or 9-11")
        for option in self.options(position, throw):
            named = self.name_move(position, option, throw).split("-")
            if words in (named, named[:1]):
                return option
        raise ValueError(f"no such move can be made with a throw of {throw}")

    def show_throw(self, throw: int) -> str:
        return f"{draw_sticks(tuple(stick < throw for stick in range(4)))}   {throw}"

    def board(self, position: Pieces) -> Board:
        marks = dict.fromkeys(squares(position[0]), "x") | dict.fromkeys(squares(position[1]), "o")
        return Board(
            [[marks.get(square, SIGNS.get(square, ".")) for square in row] for row in TRACK],
            row_labels=["1 > 10", "20 < 11", "21 > 30"],
            caption=LEGEND,
            sides=("x", "o"),
        )
