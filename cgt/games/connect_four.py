"""Connect Four."""

import dataclasses
import re
from collections.abc import Iterator

from cgt.games._pieces import MOST_DRAWN, require_count
from cgt.protocol import Board, Game, Outcome

# A bit for each cell, and a spare one above each column, so that no line wraps round:
#
#      4   9  14      spare
#      3   8  13
#      2   7  12
#      1   6  11
#      0   5  10
Discs = tuple[int, int]  # the cells of the player to move, and those of the other


@dataclasses.dataclass(frozen=True)
class ConnectFour(Game[Discs]):
    """Drop a disc into a column, x first; four in a line win.

    A move is a column, from 1. A position lists its rows from the top: ..../..../.o../.xx.
    or the columns played so far: 2,2,3.
    """

    columns: int = 4
    rows: int = 4
    _rules_version = 1

    def __post_init__(self) -> None:
        require_count("columns", self.columns, most=MOST_DRAWN)
        require_count("rows", self.rows, most=MOST_DRAWN)

    @property
    def height(self) -> int:
        return self.rows + 1

    def start(self) -> Discs:
        return (0, 0)

    def options(self, position: Discs) -> Iterator[Discs]:
        mine, theirs = position
        if not self.has_four(theirs):
            for column in range(self.columns):
                if disc := self.landing(mine | theirs, column):
                    yield (theirs, mine | disc)

    def result(self, position: Discs) -> Outcome:
        return Outcome.LOSS if self.has_four(position[1]) else Outcome.DRAW

    def normalize(self, position: Discs) -> Discs:
        return min(position, (self.mirror(position[0]), self.mirror(position[1])))

    def landing(self, filled: int, column: int) -> int:
        """The lowest empty cell of a column, or 0 if it is full."""
        bottom = 1 << column * self.height
        return (filled + bottom) & bottom * ((1 << self.rows) - 1)

    def has_four(self, discs: int) -> bool:
        for step in (1, self.height - 1, self.height, self.height + 1):
            pairs = discs & discs >> step
            if pairs & pairs >> 2 * step:
                return True
        return False

    def mirror(self, discs: int) -> int:
        mirrored = 0
        for _ in range(self.columns):
            mirrored = mirrored << self.height | discs & (1 << self.rows) - 1
            discs >>= self.height
        return mirrored

    def validate(self, position: Discs) -> Discs:
        mine, theirs = position
        filled = mine | theirs
        if mine & theirs or filled < 0 or self.mirror(self.mirror(filled)) != filled:
            raise ValueError("discs overlap, or lie outside the board")
        floor = sum(1 << column * self.height for column in range(self.columns))
        if filled & (filled + floor):
            raise ValueError("a disc floats above an empty cell")
        if theirs.bit_count() - mine.bit_count() not in (0, 1):
            raise ValueError("x moves first, so it has as many discs as o, or one more")
        if self.has_four(mine):
            raise ValueError("a disc was dropped after the game was won")
        return (mine, theirs)

    def parse(self, text: str) -> Discs:
        if re.fullmatch(r"[\d\s,;]+", text):
            position = self.start()
            for column in re.findall(r"\d" if self.columns < 10 else r"\d+", text):
                position = self.parse_move(position, column)
            return position
        rows = re.split(r"[\s/,;|]+", text.strip().lower())
        if len(rows) != self.rows or not all(
            re.fullmatch(f"[.xo]{{{self.columns}}}", row) for row in rows
        ):
            raise ValueError(
                f"write {self.rows} rows of {self.columns} cells, each x, o or a dot, "
                "or set --rows and --columns"
            )
        discs = dict.fromkeys(".xo", 0)
        for row, marks in enumerate(reversed(rows)):
            for column, mark in enumerate(marks):
                discs[mark] |= 1 << column * self.height + row
        x, o = discs["x"], discs["o"]
        return (x, o) if x.bit_count() <= o.bit_count() else (o, x)

    def format(self, position: Discs) -> str:
        mine, theirs = position
        marks = ".xo" if mine.bit_count() == theirs.bit_count() else ".ox"
        cells = range(self.columns * self.height)
        return "/".join(
            "".join(
                marks[(mine >> c & 1) + 2 * (theirs >> c & 1)] for c in cells[row :: self.height]
            )
            for row in reversed(range(self.rows))
        )

    def name_move(self, position: Discs, option: Discs) -> str:
        disc = option[1] ^ position[0]
        return str((disc.bit_length() - 1) // self.height + 1)

    def board(self, position: Discs) -> Board:
        mover = "xo"[(position[0] | position[1]).bit_count() % 2]
        return Board(
            self.format(position).split("/"),
            column_labels=range(1, self.columns + 1),
            caption=f"{mover} to move" if any(self.options(position)) else "",
        )
