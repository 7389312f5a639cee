"""Chomp, a game by David Gale."""

from collections.abc import Iterator
from dataclasses import dataclass

from cgt.games._pieces import RowGame, Rows, count_filled, sizes
from cgt.protocol import Board, replace, start_parameter
from cgt.protocol.board import MOST_DRAWN
from cgt.protocol.notation import parse_pair


@dataclass(frozen=True)
class Chomp(RowGame):
    """Bite a square and all below it and to its right; the poisoned top left square loses.

    The move 3,4 bites at row 3, column 4; the poison is at 1,1.
    A position lists its rows from the top: 5,5,3.
    """

    rows: int = start_parameter(4)
    width: int = start_parameter(7)
    misere: bool = True
    _rules_version = 1

    def options(self, position: Rows) -> Iterator[Rows]:
        for column in range(position[0]):
            option = position
            for row in range(len(position) - 1, -1, -1):
                if position[row] > column:
                    option = replace(option, row, column)
                    yield option

    def validate(self, position: Rows) -> Rows:
        rows = sizes(position)
        for row in range(1, len(rows)):
            if rows[row] > rows[row - 1]:
                raise ValueError(f"row {row + 1} is longer than the row above it")
        return self._padded(rows)

    def name_move(self, position: Rows, option: Rows) -> str:
        row = next(row for row, length in enumerate(option) if length != position[row])
        return f"{row + 1},{option[row] + 1}"

    def parse_move(self, position: Rows, text: str) -> Rows:
        row, column = parse_pair(text, "3,4 for row 3, column 4")
        if not (1 <= row <= len(position) and 1 <= column <= position[row - 1]):
            raise ValueError(f"there is no square at row {row}, column {column}")
        return position[: row - 1] + tuple(min(old, column - 1) for old in position[row - 1 :])

    def board(self, position: Rows) -> Board | None:
        rows = position[: count_filled(position)]
        if max(len(rows), position[0]) > MOST_DRAWN:
            return None
        return Board(
            [("#" if row else "X") + "#" * (length - 1) for row, length in enumerate(rows)],
            row_labels=range(1, len(rows) + 1),
            column_labels=range(1, position[0] + 1),
        )
