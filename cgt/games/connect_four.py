"""Connect Four."""

import dataclasses
import re
from collections.abc import Iterator
from functools import cached_property

from cgt.games._boards import in_line, on_grid
from cgt.games._pieces import store_count
from cgt.protocol import Board, Game, Outcome, shortcut, symmetric
from cgt.protocol.board import MOST_DRAWN
from cgt.protocol.notation import plain

# A bit for each cell, and a spare one above each column, so that no line wraps round:
#
#      4   9  14      spare
#      3   8  13
#      2   7  12
#      1   6  11
#      0   5  10
Discs = tuple[int, int]  # the cells of the player to move, and those of the other

NUMBERS = re.compile(r"[\s,;]*\d+(?:[\s,;]+[+-]?\d+(?:\.\d+)?)*[\s,;]*")


@dataclasses.dataclass(frozen=True)
class ConnectFour(Game[Discs]):
    """Drop a disc into a column, x first; four in a line win.

    A move is a column, from 1. A position lists its rows from the top: ..../..../.o../.xx.
    or the columns played so far: 2,2,3.
    """

    columns: int = 4
    rows: int = 4
    _rules_version = 1
    _start_is_symmetric = True

    def __post_init__(self) -> None:
        store_count(self, "columns", most=MOST_DRAWN)
        store_count(self, "rows", most=MOST_DRAWN)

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

    @symmetric
    def normalize(self, position: Discs) -> Discs:
        return min(position, (self.mirror(position[0]), self.mirror(position[1])))

    @shortcut
    def by_threats(self, position: Discs) -> Outcome | None:
        """The mover wins by completing a line, and loses if every move lets the other do so."""
        mine, theirs = position
        playable = self._playable(mine | theirs)
        if self.threats(mine) & playable:
            return Outcome.WIN
        threats = self.threats(theirs) & ~mine
        forced = threats & playable
        if forced.bit_count() > 1 or not (forced or playable) & ~(threats >> 1):
            return Outcome.LOSS
        return None

    @shortcut
    def by_following(self, position: Discs) -> Outcome | tuple[Outcome, Outcome] | None:
        """Claimeven: the opponent answers each disc with one on top of it.

        That gives them every other empty cell, from the top. Where a column has an odd cell over,
        they answer it with another such cell, so the mover may get any of those.
        """
        mine, theirs = position
        empty = self.bands[0] & ~(mine | theirs)
        claimed = empty & self._followers_rows & ~self._playable(mine | theirs)
        if empty.bit_count() % 2 or self.has_four(mine | (empty ^ claimed)):
            return None
        return Outcome.LOSS if self.has_four(theirs | claimed) else (Outcome.LOSS, Outcome.DRAW)

    def estimate(self, position: Discs) -> int:
        """Rate a position lower for each of the opponent's threats and central discs.

        A threat counts most in a row that would fall to them, and not at all above the mover's.
        """
        mine, theirs = position
        empty = self.bands[0] & ~(mine | theirs)
        threats = self.threats(theirs) & empty & ~((self.threats(mine) & empty) << 1)
        rows = ~self._followers_rows if empty.bit_count() % 2 else self._followers_rows
        lasting = threats & rows & ~self._playable(mine | theirs)
        central = sum((theirs & band).bit_count() for band in self.bands)
        return -4 * threats.bit_count() - 8 * lasting.bit_count() - central

    def _playable(self, filled: int) -> int:
        """Return the lowest empty cell of each column."""
        return (filled + self._bottom_row) & self.bands[0]

    @cached_property
    def _bottom_row(self) -> int:
        return sum(1 << (column * self.height) for column in range(self.columns))

    @cached_property
    def _followers_rows(self) -> int:
        """The top row, and every second one below it."""
        return sum(self._bottom_row << row for row in range(self.rows - 1, -1, -2))

    def threats(self, discs: int) -> int:
        """Return the cells that would complete a line. Masking before a shift avoids overflow."""
        found = (discs & (discs >> 1) & (discs >> 2)) << 3  # above three in a column
        for step in (self.height - 1, self.height, self.height + 1):
            second, third, fourth = discs >> step, discs >> (2 * step), discs >> (3 * step)
            # A line of four may lack its first, second, third or fourth cell.
            found |= second & third & fourth
            found |= (discs & third & fourth) << step
            found |= (discs & second & fourth) << (2 * step)
            found |= (discs & second & third) << (3 * step)
        return found & self.bands[0]

    @cached_property
    def bands(self) -> list[int]:
        """The bitboards of the whole board, of all but its outer columns, and so on inwards."""
        column = (1 << self.rows) - 1
        return [
            sum(column << (each * self.height) for each in range(margin, self.columns - margin))
            for margin in range((self.columns + 1) // 2)
        ]

    def landing(self, filled: int, column: int) -> int:
        """Return the bit of the lowest empty cell of a column, or 0 if the column is full."""
        bottom = 1 << (column * self.height)
        return (filled + bottom) & (bottom * ((1 << self.rows) - 1))

    def has_four(self, discs: int) -> bool:
        for step in (1, self.height - 1, self.height, self.height + 1):
            pairs = discs & (discs >> step)
            if pairs & (pairs >> (2 * step)):
                return True
        return False

    def mirror(self, discs: int) -> int:
        mirrored, first_column = 0, (1 << self.rows) - 1
        for _ in range(self.columns):
            mirrored = (mirrored << self.height) | (discs & first_column)
            discs >>= self.height
        return mirrored

    def validate(self, position: Discs) -> Discs:
        mine, theirs = position
        filled = mine | theirs
        if mine & theirs or filled < 0 or self.mirror(self.mirror(filled)) != filled:
            raise ValueError("discs overlap, or lie outside the board")
        if filled & (filled + self._bottom_row):
            raise ValueError("a disc floats above an empty cell")
        if theirs.bit_count() - mine.bit_count() not in (0, 1):
            raise ValueError("x moves first, so it has as many discs as o, or one more")
        if self.has_four(mine):
            raise ValueError("a disc was dropped after the game was won")
        return (mine, theirs)

    def parse(self, text: str) -> Discs:
        text = plain(text)
        if NUMBERS.fullmatch(text):
            return self._after(self._columns_played(text))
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
                discs[mark] |= 1 << (column * self.height + row)
        x, o = discs["x"], discs["o"]
        return (x, o) if x.bit_count() <= o.bit_count() else (o, x)

    def _columns_played(self, text: str) -> list[str]:
        """Split `4455`, `4,4,5,5` or `44 55` into moves. Refuse what may end in a score."""
        first, *rest = re.split(r"([\s,;]+)", re.sub(r"^[\s,;]+|[\s,;]+$", "", text))
        gaps, numbers = rest[::2], [first, *rest[1::2]]
        if self.columns < 10 and len(first) > 1:
            groups = [list(number) for number in numbers]
        else:
            groups = [[first]]
            for gap, number in zip(gaps, numbers[1:], strict=True):
                if gap.strip(" ") != gaps[0].strip(" "):
                    groups.append([])
                groups[-1].append(number)
        columns = [column for group in groups for column in group]
        column_pattern = r"\d" if self.columns < 10 else r"\d+"
        are_columns = all(re.fullmatch(column_pattern, column) for column in columns)
        if not are_columns or (len(groups) > 1 and not self._are_groups_of_moves(groups)):
            raise ValueError(
                "it looks like moves followed by a score or other numbers; give the moves alone, "
                "as 2,2,3 with one kind of delimiter, and in a batch head their column 'position'"
            )
        return columns

    def _are_groups_of_moves(self, groups: list[list[str]]) -> bool:
        """Tell whether these are moves in groups of one size, and the second is no score."""
        size, second = len(groups[0]), groups[1]
        highest_score = (self.columns * self.rows + 1) // 2  # the discs of one player
        return (
            len(second) == size
            and all(len(group) == size for group in groups[:-1])
            and len(groups[-1]) <= size
            and int("".join(second)) > highest_score
        )

    def _after(self, columns: list[str]) -> Discs:
        """Return the position that these moves reach from the start."""
        position = self.start()
        for number, column in enumerate(columns, start=1):
            try:
                position = self.parse_move(position, column)
            except ValueError as error:
                raise ValueError(
                    f"move {number}, in column {column}, cannot be played: {error}. "
                    f"The board has {self.columns} columns and {self.rows} rows; "
                    "set its size with --columns and --rows"
                ) from None
        return position

    def parse_move(self, position: Discs, text: str) -> Discs:
        text = plain(text).strip()
        try:
            return super().parse_move(position, str(int(text)) if text.isdecimal() else text)
        except ValueError:
            if reason := self._why_illegal(position, text):
                raise ValueError(reason) from None
            raise

    def _why_illegal(self, position: Discs, column: str) -> str | None:
        mine, theirs = position
        if self.has_four(theirs):
            return "the game is already won"
        if not column.isdecimal():
            return f"a move is a column, from 1 to {self.columns}"
        if not 1 <= int(column) <= self.columns:
            return f"there is no such column, only 1 to {self.columns}"
        if not self.landing(mine | theirs, int(column) - 1):
            return "the column is full"
        return None

    def format(self, position: Discs) -> str:
        mine, theirs = position
        marks = ".xo" if mine.bit_count() == theirs.bit_count() else ".ox"
        cells = range(self.columns * self.height)
        return "/".join(
            "".join(
                marks[((mine >> c) & 1) + 2 * ((theirs >> c) & 1)]
                for c in cells[row :: self.height]
            )
            for row in reversed(range(self.rows))
        )

    def name_move(self, position: Discs, option: Discs) -> str:
        disc = option[1] ^ position[0]
        return str((disc.bit_length() - 1) // self.height + 1)

    def board(self, position: Discs) -> Board:
        mover = "xo"[(position[0] | position[1]).bit_count() % 2]
        rows = self.format(position).split("/")
        discs = on_grid(rows, "xo", mover)
        return Board(
            rows,
            column_labels=range(1, self.columns + 1),
            caption=f"{mover} to move" if any(self.options(position)) else "",
            highlight=in_line(discs, 4),
            pieces=discs,
        )
