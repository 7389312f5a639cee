"""Clobber on rows of strings, with parts and twins: a partizan game in ordinary Python."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import cgt

Rows = tuple[str, ...]
Cell = tuple[int, int]


@dataclass(frozen=True)
class Clobber(cgt.PartizanGame[Rows]):
    """Move a stone onto an enemy stone next to it, which is removed. Left is x, Right is o.

    The move 1,1-1,2 goes from row 1, column 1 to row 1, column 2. A position is xox/ox.
    """

    rows: int = cgt.start_parameter(2)
    columns: int = cgt.start_parameter(4)
    _rules_version = 1

    def start(self) -> Rows:
        return tuple(
            "".join("xo"[(row + column) % 2] for column in range(self.columns))
            for row in range(self.rows)
        )

    def left_options(self, position: Rows) -> Iterator[Rows]:
        return captures(position, "x", "o")

    def right_options(self, position: Rows) -> Iterator[Rows]:
        return captures(position, "o", "x")

    def parts(self, position: Rows) -> Iterator[Rows]:
        """The connected groups that have stones of both colours."""
        rest = stones(position)
        while rest:
            cells = [next(iter(rest))]
            group = {cells[0]: rest.pop(cells[0])}
            for cell in cells:
                for near in rest.keys() & neighbours(cell):
                    group[near] = rest.pop(near)
                    cells.append(near)
            if len(set(group.values())) == 2:
                yield drawn(group, position)

    @cgt.symmetric
    def normalize(self, position: Rows) -> Rows:
        """The least of the eight turns and reflections, without the empty margins."""
        twins = []
        for _ in range(8):
            while len(position) > 1 and not position[0].strip("."):
                position = position[1:]
            position = tuple(map("".join, zip(*position[::-1], strict=True)))
            twins += [position, position[::-1]]
        return min(twins[8:])  # the first four turns trim the four sides

    def validate(self, position: Rows) -> Rows:
        if len(set(map(len, position))) != 1 or not all(
            re.fullmatch("[xo.]+", row) for row in position
        ):
            raise ValueError("write rows of one length, of x, o and dots, such as xox/ox.")
        return tuple(position)

    def fitted_to(self, position: Rows) -> "Clobber":
        return Clobber(len(position), len(position[0]))

    def parse(self, text: str) -> Rows:
        return tuple(re.split(r"[\s/]+", text.lower()))

    def format(self, position: Rows) -> str:
        return "/".join(position)

    def name_move(self, position: Rows, option: Rows) -> str:
        before, after = stones(position), stones(option)
        [source] = before.keys() - after.keys()
        [target] = [cell for cell in after if after[cell] != before[cell]]
        return "-".join(f"{row + 1},{column + 1}" for row, column in (source, target))

    def board(self, position: Rows) -> cgt.Board:
        rows, columns = range(1, len(position) + 1), range(1, len(position[0]) + 1)
        return cgt.Board(position, row_labels=rows, column_labels=columns)


def captures(position: Rows, mine: str, theirs: str) -> Iterator[Rows]:
    board = stones(position)
    for cell, stone in board.items():
        for near in neighbours(cell):
            if stone == mine and board.get(near) == theirs:
                yield drawn(board | {cell: ".", near: mine}, position)


def neighbours(cell: Cell) -> list[Cell]:
    row, column = cell
    return [(row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)]


def stones(position: Rows) -> dict[Cell, str]:
    return {
        (row, column): mark
        for row, marks in enumerate(position)
        for column, mark in enumerate(marks)
        if mark != "."
    }


def drawn(board: dict[Cell, str], like: Rows) -> Rows:
    return tuple(
        "".join(board.get((row, column), ".") for column in range(len(marks)))
        for row, marks in enumerate(like)
    )
