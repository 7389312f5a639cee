"""The scene of every game on `Pieces`: drawn from its layout, and clicked cell by cell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from cgt.model.cases import LEFT, RIGHT, Case
from cgt.model.theories import Facts
from cgt.play.referee import Turn
from cgt.protocol import P
from cgt.protocol.board_captions import tells_the_mover
from cgt.protocol.boards import Layout, Pieces
from cgt.protocol.boards.changes import Change, change_between, changed_cells
from cgt.protocol.boards.forms import Form
from cgt.protocol.boards.geometry import geometry_of, paints, side_colours
from cgt.protocol.boards.move_names import is_comparable
from cgt.protocol.game import form_of
from cgt.views.web.scenes.scene import Scene, key

MOST_REORDERED = 3  # pieces that move at once, and may be clicked in any order
MOST_OPTIONS = 2000  # of a player, that are looked at for the colour of their pieces


class Stage(NamedTuple):
    """Some cells of a move, which are clicked in any order."""

    cells: Sequence[int]
    least: int  # clicks that are needed even if no other move is left to choose
    asks_for: str


class PiecesScene(Scene[P]):
    """Shows the `Pieces` of a position. A `board` of the game's own is left to the plain scene."""

    @cached_property
    def form(self) -> Form:
        form = form_of(self.rules.game)
        assert form
        return form

    def _shown(self, position: P) -> Pieces | None:
        """Return a position's pieces, if they are what its board shows."""
        board = self.rules.board(position)
        if board and self.form.fits(position) and board.pieces == self.form.pieces(position):
            return board.pieces
        return None

    def picture(self, turn: Turn[P], options: list[P]) -> Facts | None:
        pieces, board = self._shown(turn.position), self.board(turn)
        if pieces is None or board is None:
            return super().picture(turn, options)
        keys = _keys(pieces.layout)
        afters = [self._after(turn.position, option) for option in options]
        orders = [list(_paths(change_between(pieces, after))) for after in afters]
        # The page takes way n for the first way to make move n.
        ways = [(move, paths[0]) for move, paths in enumerate(orders)]
        ways += [(move, path) for move, paths in enumerate(orders) for path in paths[1:]]
        changes = [{keys[n]: after[n] for n in changed_cells(pieces, after)} for after in afters]
        clicks = defaultdict(list)
        for way, (_, path) in enumerate(ways):
            for cell in path[0].cells if path else ():
                clicks[keys[cell]].append(way)
        return {
            "look": f"layout {pieces.layout.tile}",
            "cells": board.cells,
            "row_labels": board.row_labels,
            "column_labels": board.column_labels,
            "caption": f"{board.caption}\n{_legend(pieces)}".strip(),
            "layout": _described(pieces.layout, keys),
            "paints": paints(pieces.equipment),
            "changes": [changes[move] for move, _ in ways],
            "plays": [move for move, _ in ways],
            "clicks": dict(clicks),
            "paths": [
                [stage._asdict() | {"cells": [keys[n] for n in stage.cells]} for stage in path]
                for _, path in ways
            ],
        }

    def _after(self, position: P, option: P) -> Pieces:
        """Return the pieces after a move. One that leaves the board behind changes no cell."""
        return self.form.pieces(option if is_comparable(self.form, position, option) else position)

    def colours(self, turn: Turn[P]) -> Sequence[str] | None:
        if (pieces := self._shown(turn.position)) is None:
            return super().colours(turn)
        colours = side_colours(pieces.equipment)
        if self.rules.cases.players:
            first = self._side_of_left(turn.position)
            return None if first is None else (colours[first], colours[1 - first])
        try:
            has_a_mover = tells_the_mover(self.rules.game, self.form, turn.position)
        except Exception as error:
            raise self.rules.blame(error, turn.position) from error
        if not has_a_mover:
            return None
        return colours if pieces.turn == turn.player else colours[::-1]

    def _side_of_left(self, position: P) -> int | None:
        """Find whose pieces Left plays, if each player keeps to one side, here and at the start."""
        left, right = (
            self._sides_played(position, case) | self._sides_played(self.form.start, case)
            for case in (LEFT, RIGHT)
        )
        return min(left) if len(left) == len(right) == 1 and left != right else None

    def _sides_played(self, position: P, case: Case) -> set[int]:
        """Return the sides whose pieces a player can move or place."""
        before, symbols = self.form.pieces(position), set()
        for option in self.rules.some_options(position, MOST_OPTIONS, case):
            after = self._after(position, option)
            change = change_between(before, after)
            symbols |= {after[step.target] for step in change.steps}
            symbols |= {after[cell] for cell in change.placed}
        return {n for n, side in enumerate(before.equipment.sides) if symbols.intersection(side)}


def _paths(change: Change) -> Iterator[list[Stage]]:
    """Yield the orders in which a move's cells may be clicked."""
    steps, placed, removed, pushed, replaced = change
    effects = sorted({*replaced, *(step.target for step in pushed)})
    is_all = not (steps or placed or removed)
    rest = [
        Stage(placed, len(placed), "a cell to fill"),
        Stage(removed, 1, "a piece to take"),
        Stage(effects, int(is_all), "another cell that the move changes"),
    ]
    for order in permutations(steps) if len(steps) <= MOST_REORDERED else [steps]:
        stages = []
        for origin, target in order:
            stages += [Stage([origin], 1, "a piece to move"), Stage([target], 1, "where it goes")]
        yield [stage for stage in stages + rest if stage.cells]


def _keys(layout: Layout) -> list[str]:
    """Return the page's key for each cell."""
    rows = enumerate(layout.written_rows)
    return [key((number, column)) for number, row in rows for column in range(len(row))]


def _described(layout: Layout, keys: list[str]) -> Facts:
    geometry = geometry_of(layout)
    return {
        "places": dict(zip(keys, geometry.places, strict=True)),
        "names": dict(zip(keys, layout.names, strict=True)),
        "edges": [(keys[one], keys[other]) for one, other in geometry.edges],
        "labels": [tuple(label) for label in geometry.letters + geometry.numbers],
        "size": geometry.size,
    }


def _legend(pieces: Pieces) -> str:
    """Say which symbols of the notation have which colour."""
    pairs = zip(side_colours(pieces.equipment), pieces.equipment.sides, strict=True)
    return "; ".join(f"{colour}: {' '.join(side)}" for colour, side in pairs)
