"""How the page shows a game, and how its moves are clicked. This serves any game with a board."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeAlias

from cgt.model.theories import Facts
from cgt.play.referee import Referee, Turn
from cgt.protocol import Board, P
from cgt.protocol.board import for_player

Square: TypeAlias = tuple[int, int]  # row, column
Change: TypeAlias = dict[Square, str]  # the new symbols, with GONE for a cell that leaves the board

EMPTY, GONE = ".", ""
PAINT = {"x": "black", "o": "gold"}  # as the page draws these symbols


class Way(NamedTuple):
    """One way to make a move on the board. A pin may fall at either end of a row, for instance."""

    move: int  # its index among those listed
    change: Change
    handles: Sequence[Square] = ()  # the cells that stand for it; by default, those that it changes


class Scene(Generic[P]):
    """Draws a game for the page, and finds a move's cells by comparing boards before and after.

    A subclass knows one game, and can do better.
    """

    look = ""  # a class in the style sheet

    def __init__(self, referee: Referee[P]) -> None:
        self.referee, self.rules = referee, referee.rules

    # What a subclass may replace

    def board(self, turn: Turn[P]) -> Board | None:
        board = self.rules.board(turn.position)
        return for_player(board, turn.player) if board else None

    def ways(self, turn: Turn[P], options: list[P]) -> Iterator[Way]:
        """Yield the ways to click the moves: at least one for each option."""
        board = self.board(turn)
        assert board
        for move, option in enumerate(options):
            change = self.change(turn, option, board)
            yield Way(move, change, _column_of(board, self.referee.name(turn, option), change))

    def colours(self, turn: Turn[P]) -> Sequence[str] | None:
        """Return the colours of the first and the second player's pieces, if they have any."""
        if self.rules.cases.players:
            return ("blue", "red")
        board = self.rules.board(turn.position)
        return [PAINT.get(side, side) for side in board.sides] if board and board.sides else None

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

    def extras(self, turn: Turn[P]) -> Facts:
        """Return further keys for the picture."""
        return {}

    # What follows from those

    def change(self, turn: Turn[P], option: P, before: Board) -> Change:
        if (after := self.board(self.referee.after(turn, option))) is None:
            return {}
        return {
            (row, column): new
            for row, symbols in enumerate(before.cells)
            for column, old in enumerate(symbols)
            if (new := _symbol(after, row, column)) != old
        }

    def picture(self, turn: Turn[P], options: list[P]) -> Facts | None:
        """Return the board as the page takes it, if the game has one.

        `changes` and `plays` have an entry for each way, and begin with one for each move.
        """
        if (board := self.board(turn)) is None:
            return None
        ways = _first_ways_first(list(self.ways(turn, options)))
        return {
            "look": self.look,
            "cells": board.cells,
            "row_labels": board.row_labels,
            "column_labels": board.column_labels,
            "caption": board.caption,
            "changes": [{key(cell): new for cell, new in way.change.items()} for way in ways],
            "plays": [way.move for way in ways],
            "clicks": {key(cell): begun for cell, begun in _clicks(ways).items()},
            **self.extras(turn),
        }


def key(cell: Square) -> str:
    return f"{cell[0]},{cell[1]}"


def _symbol(board: Board, row: int, column: int) -> str:
    rows = board.cells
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
    empty = [
        (row, column) for row in range(len(board.cells)) if _symbol(board, row, column) == EMPTY
    ]
    return list({*change, *empty})


def _first_ways_first(ways: list[Way]) -> list[Way]:
    firsts: dict[int, Way] = {}
    for way in ways:
        firsts.setdefault(way.move, way)
    others = [way for way in ways if way is not firsts[way.move]]
    return [firsts[move] for move in sorted(firsts)] + others


def _clicks(ways: list[Way]) -> dict[Square, list[int]]:
    """Map each cell to the indexes of the ways that a click on it may mean.

    Those are the ways that change the fewest cells, and any that no cell would otherwise offer.
    """
    standing_for = defaultdict(list)
    for number, way in enumerate(ways):
        for cell in way.handles or way.change:
            standing_for[cell].append(number)
    smallest = {}
    for cell, numbers in standing_for.items():
        least = min(len(ways[number].change) for number in numbers)
        smallest[cell] = {number for number in numbers if len(ways[number].change) == least}
    placed = set().union(*smallest.values())
    return {
        cell: [number for number in numbers if number in smallest[cell] or number not in placed]
        for cell, numbers in standing_for.items()
    }
