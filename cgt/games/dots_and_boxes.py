"""Dots and Boxes, a game by Édouard Lucas."""

import dataclasses
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from cgt.games._pieces import store_count
from cgt.protocol import Board, ScoringGame, symmetric
from cgt.protocol.boards import Grid
from cgt.protocol.boards.cells import tables_by_byte

MOST_SIDE = 10
BYTE = 8

# The board is a grid in which dots, lines and boxes each have a cell. A line has a bit, in reading
# order:
#
#      o  0  o  1  o
#      2     3     4
#      o  5  o  6  o
Cell = tuple[int, int]  # row, column


class Lines(NamedTuple):
    """A position. It leaves out who owns the complete boxes, as those have been scored."""

    drawn: int
    player: int


@dataclasses.dataclass(frozen=True)
class DotsAndBoxes(ScoringGame[Lines]):
    """Draw a line between two dots; completing a box scores a point, and you must move again.

    Rows and columns count boxes. The move "1,2 across" starts at the dot in row 1, column 2, and
    "1,2 down" does too. A position lists the lines by rows, with x for those drawn, and then who
    moves: x./x../../.../.. first.
    """

    rows: int = 2
    columns: int = 2

    _rules_version = 1

    def __post_init__(self) -> None:
        store_count(self, "rows", most=MOST_SIDE)
        store_count(self, "columns", most=MOST_SIDE)

    @cached_property
    def bits(self) -> dict[Cell, int]:
        """The bit of each line, by its cell."""
        rows, columns = range(2 * self.rows + 1), range(2 * self.columns + 1)
        cells = [(row, column) for row in rows for column in columns if (row + column) % 2]
        return {cell: 1 << index for index, cell in enumerate(cells)}

    @cached_property
    def boxes(self) -> dict[Cell, int]:
        """The bits of the four lines around each box, by its cell."""
        bits = self.bits
        return {
            (r, c): bits[r - 1, c] | bits[r + 1, c] | bits[r, c - 1] | bits[r, c + 1]
            for r in range(1, 2 * self.rows, 2)
            for c in range(1, 2 * self.columns, 2)
        }

    @cached_property
    def beside(self) -> list[list[int]]:
        """For each line, the one or two boxes that it borders, as in `boxes`."""
        return [[box for box in self.boxes.values() if box & bit] for bit in self.bits.values()]

    def start(self) -> Lines:
        return Lines(0, 0)

    def turn(self, position: Lines) -> int:
        return position.player

    def options(self, position: Lines) -> Iterator[Lines]:
        drawn, player = position
        for line in range(len(self.bits)):
            if not (drawn >> line) & 1:
                after = drawn | (1 << line)
                yield Lines(after, player if self.completed(after, line) else 1 - player)

    def completed(self, drawn: int, line: int) -> int:
        """Count the boxes beside a line that have all four of their lines drawn."""
        return sum(drawn & box == box for box in self.beside[line])

    def points(self, position: Lines, option: Lines) -> int:
        return self.completed(option.drawn, (position.drawn ^ option.drawn).bit_length() - 1)

    def estimate(self, position: Lines) -> int:
        """Count the boxes that can be taken at once."""
        return sum((box & ~position.drawn).bit_count() == 1 for box in self.boxes.values())

    @symmetric
    def normalize(self, position: Lines) -> Lines:
        least = position.drawn
        for tables in self.reflections:
            image = 0
            for index, table in enumerate(tables):
                image |= table[(position.drawn >> (BYTE * index)) & 255]
            least = min(least, image)
        return Lines(least, 0)

    @cached_property
    def reflections(self) -> list[list[list[int]]]:
        """Lookup tables: for each symmetry and each byte of `drawn`, the image of each value."""
        grid = Grid(2 * self.rows + 1, 2 * self.columns + 1)
        bits = {row * grid.columns + column: bit for (row, column), bit in self.bits.items()}
        _, *symmetries = grid.symmetries  # without the identity
        return [tables_by_byte([bits[symmetry(line)] for line in bits]) for symmetry in symmetries]

    def validate(self, position: Lines) -> Lines:
        drawn, player = position
        if not 0 <= drawn < 1 << len(self.bits) or player not in (0, 1):
            raise ValueError("a position is (drawn lines, player); parse() makes one")
        return Lines(int(drawn), int(player))

    def parse(self, text: str) -> Lines:
        marks, *mover = re.split(r"(first|second)$", text.strip().lower())
        rows = re.split(r"[\s/,;]+", marks.rstrip())
        lengths = [self.columns + row % 2 for row in range(2 * self.rows + 1)]
        if list(map(len, rows)) != lengths or not re.fullmatch(r"[-|.x]+", "".join(rows)):
            raise ValueError(
                f"write the lines as in {self.format(self.start())}, with x for those drawn; "
                "or set --rows and --columns"
            )
        pairs = zip("".join(rows), self.bits.values(), strict=True)
        return Lines(sum(bit for mark, bit in pairs if mark != "."), int("second" in mover))

    def format(self, position: Lines) -> str:
        rows = [""] * (2 * self.rows + 1)
        for (row, _), bit in self.bits.items():
            rows[row] += "x" if position.drawn & bit else "."
        return f"{'/'.join(rows)} {'second' if position.player else 'first'}"

    def name_move(self, position: Lines, option: Lines) -> str:
        row, column = list(self.bits)[(position.drawn ^ option.drawn).bit_length() - 1]
        return f"{row // 2 + 1},{column // 2 + 1} {'down' if row % 2 else 'across'}"

    def cells(self, drawn: int) -> list[list[str]]:
        cells = [["+"] * (2 * self.columns + 1) for _ in range(2 * self.rows + 1)]
        for (row, column), bit in self.bits.items():
            cells[row][column] = "-|"[row % 2] if drawn & bit else "."
        for (row, column), box in self.boxes.items():
            cells[row][column] = "#" if drawn & box == box else " "
        return cells

    def board(self, position: Lines) -> Board:
        return Board(
            self.cells(position.drawn),
            row_labels=_dot_labels(self.rows),
            column_labels=_dot_labels(self.columns),
        )


def _dot_labels(boxes: int) -> list[str]:
    return ["" if cell % 2 else str(cell // 2 + 1) for cell in range(2 * boxes + 1)]
