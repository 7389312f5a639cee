"""Waldo's Nim, a game by James Dow Allen."""

from collections.abc import Iterator
from dataclasses import dataclass

from cgt.games._pieces import RowGame, Rows, count_filled, sizes
from cgt.protocol import Board, replace, start_parameter
from cgt.protocol.board import MOST_DRAWN
from cgt.protocol.notation import parse_pair


@dataclass(frozen=True)
class Waldo(RowGame):
    """Take the same number of beans from each of the smallest rows; the last bean loses.

    The move 3x2 takes 2 beans from each of the 3 smallest rows that are not empty.
    A position lists its rows in any order: 12,12,7 or 12^2,7.
    """

    rows: int = start_parameter(12)
    width: int = start_parameter(12)
    misere: bool = True
    _rules_version = 1

    def options(self, position: Rows) -> Iterator[Rows]:
        smallest = count_filled(position) - 1
        for beans in range(position[smallest], 0, -1):
            option = position
            for row in range(smallest, -1, -1):
                option = replace(option, row, position[row] - beans)
                yield option

    def validate(self, position: Rows) -> Rows:
        return self._padded(tuple(sorted(sizes(position), reverse=True)))

    def name_move(self, position: Rows, option: Rows) -> str:
        taken = [old - new for old, new in zip(position, option, strict=True) if old != new]
        return f"{len(taken)}x{taken[0]}"

    def parse_move(self, position: Rows, text: str) -> Rows:
        rows, beans = parse_pair(text, "3x2 for 2 beans from each of the 3 smallest rows")
        filled = count_filled(position)
        if not 1 <= rows <= filled:
            raise ValueError(f"the number of rows must be from 1 to {filled}")
        if not 1 <= beans <= position[filled - 1]:
            raise ValueError(f"the number of beans must be from 1 to {position[filled - 1]}")
        return tuple(
            length - beans if filled - rows <= row < filled else length
            for row, length in enumerate(position)
        )

    def board(self, position: Rows) -> Board | None:
        rows = position[: count_filled(position)]
        if max(len(rows), position[0]) > MOST_DRAWN:
            return None
        return Board(["o" * length for length in rows], row_labels=rows)
