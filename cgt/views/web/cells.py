"""What a move takes and which cells stand for it, from the boards before and after."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

from cgt.play.referee import Referee, Turn
from cgt.protocol import Board, P, defines
from cgt.protocol.board import for_player

Cell: TypeAlias = tuple[int, int]  # row, column
Rows: TypeAlias = Sequence[Sequence[str]]
Change: TypeAlias = dict[Cell, str]  # the new symbols, with GONE for a cell that leaves the board

EMPTY, GONE = ".", ""


def picture(referee: Referee[P], turn: Turn[P], options: list[P]) -> dict[str, Any] | None:
    """The board, with each option's `changes`, and the options that `clicks` on a cell begin."""
    if (board := _shown(referee, turn)) is None:
        return None
    changes = [_change(referee, board, referee.after(turn, option)) for option in options]
    names = [referee.name(turn, option) for option in options]
    clicks = _column_clicks(board, names, changes) | _clicks(changes)
    return {
        "cells": board.cells,
        "row_labels": board.row_labels,
        "column_labels": board.column_labels,
        "caption": board.caption,
        "changes": [{_key(cell): new for cell, new in change.items()} for change in changes],
        "clicks": {_key(cell): moves for cell, moves in clicks.items()},
    }


def _key(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"


def _shown(referee: Referee[P], turn: Turn[P]) -> Board | None:
    board = referee.rules.board(turn.position)
    return for_player(board, turn.player) if board else None


def _change(referee: Referee[P], before: Board, following: Turn[P]) -> Change:
    if (after := _shown(referee, following)) is None:
        return {}
    game, rows = referee.rules.game, after.cells
    if referee.rules.cases.of_heaps and not defines(game, "board"):
        rows = _in_place(before.cells, rows)
    return {
        (row, column): new
        for row, symbols in enumerate(before.cells)
        for column, old in enumerate(symbols)
        if (new := _symbol(rows, row, column)) != old
    }


def _symbol(rows: Rows, row: int, column: int) -> str:
    return rows[row][column] if row < len(rows) and column < len(rows[row]) else GONE


def _in_place(before: Rows, after: Rows) -> Rows:
    """Heaps after a move, each on its old row: what is left of a split one goes to its two ends."""
    row = next((row for row, heap in enumerate(before) if after[row : row + 1] != (heap,)), None)
    count = len(after) - len(before) + 1
    if row is None or count not in (0, 2):
        return after
    left, right = after[row : row + count] or ((), ())
    gap = [GONE] * (len(before[row]) - len(left) - len(right))
    return [*after[:row], [*left, *gap, *right], *after[row + count :]]


def _clicks(changes: list[Change]) -> dict[Cell, list[int]]:
    """A cell begins the smallest moves that change it, and any that would have no cell else."""
    touching = defaultdict(list)
    for move, change in enumerate(changes):
        for cell in change:
            touching[cell].append(move)
    smallest = {}
    for cell, moves in touching.items():
        least = min(len(changes[move]) for move in moves)
        smallest[cell] = {move for move in moves if len(changes[move]) == least}
    placed = set().union(*smallest.values())
    return {
        cell: [move for move in moves if move in smallest[cell] or move not in placed]
        for cell, moves in touching.items()
    }


def _column_clicks(board: Board, names: list[str], changes: list[Change]) -> dict[Cell, list[int]]:
    """A move that bears the label of the one column it changes has all its empty cells."""
    clicks = {}
    for move, (name, change) in enumerate(zip(names, changes, strict=True)):
        columns = {column for _, column in change}
        if name in board.column_labels and columns == {column := board.column_labels.index(name)}:
            for row in range(len(board.cells)):
                if _symbol(board.cells, row, column) == EMPTY:
                    clicks[row, column] = [move]
    return clicks
