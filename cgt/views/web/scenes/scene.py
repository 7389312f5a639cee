"""How the page shows a game, and how its moves are clicked. This serves any game with a board."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeAlias

from cgt.model.theories import Facts
from cgt.play.referee import Referee, Turn
from cgt.protocol import Board, P
from cgt.protocol.board import for_player

Square: TypeAlias = tuple[int, int]  # row, column
Change: TypeAlias = dict[Square, str]  # the new symbols, with GONE for a cell that leaves the board

KEPT = 4096  # positions, as each is asked about again for every move that leads to it
EMPTY, GONE = ".", ""
PAINT = {"x": "black", "o": "gold"}  # as the page draws these symbols


class Stage(NamedTuple):
    """Some cells of a move, which are clicked in any order."""

    cells: Sequence[Square]
    least: int = 1  # clicks that are needed even if no other move is left to choose
    asks_for: str = "another cell of the move"


class Way(NamedTuple):
    """One way to make a move on the board. A pin may fall at either end of a row, for instance."""

    move: int  # its index among those listed
    change: Change
    path: Sequence[Stage] = ()  # with none, any changed cell will do that no smaller move changes
    name: str = ""  # where a move has several


class Style(NamedTuple):
    """How a game's board is painted."""

    look: str = ""  # a class in the style sheet
    colours: tuple[str, str] | None = None  # of the two sides


class Scene(Generic[P]):
    """Draws a `Board` of plain rows. A move's cells are those that differ after it."""

    def __init__(self, referee: Referee[P], style: Style) -> None:
        self.referee, self.rules, self.style = referee, referee.rules, style
        self.board_at = lru_cache(KEPT)(self.rules.board)

    # What a subclass may replace

    def board(self, turn: Turn[P]) -> Board | None:
        board = self.board_at(turn.position)
        return for_player(board, turn.player) if board else None

    def ways(self, turn: Turn[P], board: Board, options: list[P]) -> Iterator[Way]:
        """Yield the ways to click the moves."""
        afters = [self.board(self.referee.after(turn, option)) for option in options]
        changes = [difference(board, after) for after in afters]
        columns = self._columns(turn, board, options, changes)
        for move, change in enumerate(changes):
            if columns:
                yield Way(move, change, [Stage(columns[move])])
            else:
                for path in self.paths(board, afters[move], change):
                    yield Way(move, change, path)

    def paths(self, before: Board, after: Board | None, change: Change) -> list[list[Stage]]:
        """List the orders in which a move's cells may be clicked."""
        left = [cell for cell, new in change.items() if new == EMPTY]
        filled = [cell for cell in change if _symbol(before, cell) == EMPTY]
        reached = filled or [cell for cell, new in change.items() if new not in (EMPTY, GONE)]
        if left and reached:
            return [step(left, reached)]
        if 0 < len(filled) < len(change):  # the other cells only follow, as flipped discs do
            return [[Stage(filled)]]
        return [[]]  # one way, with no path

    def colours(self, turn: Turn[P], board: Board) -> Sequence[str] | None:
        """Return the colours of the first and the second player's pieces, if they are known."""
        unswapped = self.board_at(turn.position)
        if self.style.colours or not (unswapped and unswapped.sides):
            return self.style.colours
        return [PAINT.get(side, side) for side in unswapped.sides]

    def remark(self, turn: Turn[P], option: P) -> str:
        """Say what a move does that its name does not say."""
        if self.referee.is_lost_turn(turn):
            return "the turn is lost"
        remarks = []
        if points := self.rules.points(turn.position, option):
            remarks.append(f"scores {points}")
        if not (self.rules.passes_turn(turn.position, option) or self.rules.is_over(option)):
            remarks.append("moves again")
        return " and ".join(remarks)

    def extras(self, turn: Turn[P], board: Board) -> Facts:
        """Return further keys for the picture."""
        return {}

    # What follows from those

    def change(self, turn: Turn[P], option: P, before: Board) -> Change:
        return difference(before, self.board(self.referee.after(turn, option)))

    def _columns(
        self, turn: Turn[P], board: Board, options: list[P], changes: list[Change]
    ) -> list[list[Square]]:
        """List each move's column, or nothing unless every move is named after its own."""
        columns = []
        for option, change in zip(options, changes, strict=True):
            if not (column := _column_of(board, self.referee.name(turn, option), change)):
                return []
            columns.append(column)
        return columns

    def picture(self, turn: Turn[P], options: list[P]) -> Facts | None:
        """Return the board as the page takes it, if the game has one."""
        if (board := self.board(turn)) is None:
            return None
        ways, cells = list(self.ways(turn, board, options)), squares(board)
        return {
            "look": self.style.look,
            "cells": board.cells,
            "row_labels": board.row_labels,
            "column_labels": board.column_labels,
            "caption": board.caption,
            "highlight": [key(cells[cell]) for cell in board.highlight],
            "colours": self.colours(turn, board),
            "ways": list(map(_described, ways)),
            "clicks": {key(cell): begun for cell, begun in _clicks(ways).items()},
            **self.extras(turn, board),
        }


def key(cell: Square) -> str:
    return f"{cell[0]},{cell[1]}"


def squares(board: Board) -> list[Square]:
    """List a board's cells in reading order, as `Pieces` numbers them."""
    return [(row, column) for row, cells in enumerate(board.cells) for column in range(len(cells))]


def step(origins: Sequence[Square], targets: Sequence[Square]) -> list[Stage]:
    """Return the path of a piece that moves."""
    return [Stage(origins, 1, "a piece to move"), Stage(targets, 1, "where it goes")]


def difference(before: Board, after: Board | None) -> Change:
    if after is None:
        return {}
    return {
        (row, column): new
        for row, symbols in enumerate(before.cells)
        for column, old in enumerate(symbols)
        if (new := _symbol(after, (row, column))) != old
    }


def _symbol(board: Board, cell: Square) -> str:
    rows, (row, column) = board.cells, cell
    return rows[row][column] if row < len(rows) and column < len(rows[row]) else GONE


def _column_of(board: Board, name: str, change: Change) -> list[Square]:
    """Return the cells to click for a move that is named after the one column that it changes.

    As in Connect Four, any empty cell of the column will do. For other moves, return none.
    """
    if name not in board.column_labels:
        return []
    column = board.column_labels.index(name)
    if {cell[1] for cell in change} != {column}:
        return []
    cells = [(row, column) for row in range(len(board.cells))]
    return [cell for cell in cells if cell in change or _symbol(board, cell) == EMPTY]


def _described(way: Way) -> Facts:
    path = way.path or [Stage(list(way.change))]
    return {
        "move": way.move,
        "change": {key(cell): new for cell, new in way.change.items()},
        "path": [stage._asdict() | {"cells": list(map(key, stage.cells))} for stage in path],
        **({"name": way.name} if way.name else {}),
    }


def _clicks(ways: list[Way]) -> dict[Square, list[int]]:
    """Map each cell to the indexes of the ways that a click on it may begin.

    Of those with no path, it begins the smallest, and any that no other cell would offer.
    """
    begun, changing = defaultdict(list), defaultdict(list)
    for number, way in enumerate(ways):
        for cell in way.path[0].cells if way.path else ():
            begun[cell].append(number)
        for cell in () if way.path else way.change:
            changing[cell].append(number)
    smallest = {}
    for cell, numbers in changing.items():
        least = min(len(ways[number].change) for number in numbers)
        smallest[cell] = {number for number in numbers if len(ways[number].change) == least}
    offered = set().union(*smallest.values())
    for cell, numbers in changing.items():
        begun[cell] += [n for n in numbers if n in smallest[cell] or n not in offered]
    return begun
