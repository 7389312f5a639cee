"""The scene of every board of `Pieces`: drawn from its layout, and clicked cell by cell."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, permutations

from cgt.model.cases import LEFT, RIGHT, Case
from cgt.model.theories import Facts
from cgt.play.referee import Turn
from cgt.protocol import Board, P
from cgt.protocol.board import pieces_as_labelled
from cgt.protocol.board_captions import tells_the_mover
from cgt.protocol.boards import Pieces
from cgt.protocol.boards.changes import Step, change_between
from cgt.protocol.boards.geometry import Label, geometry_of, paints, side_colours
from cgt.views.web.scenes.scene import Change, Scene, Square, Stage, key, squares, step

MOST_REORDERED = 3  # pieces that move at once, and may be clicked in any order
MOST_OPTIONS = 2000  # of a player, that are looked at for the colour of their pieces


class PiecesScene(Scene[P]):
    """Shows a board that was made from `Pieces`. One of plain rows is left to the plain scene."""

    def paths(self, before: Board, after: Board | None, change: Change) -> list[list[Stage]]:
        old = before.pieces
        new = after.pieces if after else None
        if old is None or new is None or old.equipment != new.equipment:
            return super().paths(before, after, change)
        return list(_paths(old, new, squares(before)))

    def extras(self, turn: Turn[P], board: Board) -> Facts:
        if (pieces := board.pieces) is None:
            return {}
        colours = self._side_colours(pieces)
        legend = _legend(pieces, colours) if self._has_sides(turn.position) else ""
        return {
            "look": f"layout {pieces.layout.tile} {self.style.look}".strip(),
            "caption": " · ".join(filter(None, [board.caption, legend])),
            "layout": _layout(board, pieces),
            "paints": paints(pieces.equipment, colours),
        }

    def colours(self, turn: Turn[P], board: Board) -> Sequence[str] | None:
        if (pieces := board.pieces) is None:
            return super().colours(turn, board)
        colours = self._side_colours(pieces)
        if self.rules.cases.players:
            first = self._side_of_left(turn.position)
            return None if first is None else (colours[first], colours[1 - first])
        try:
            has_a_mover = tells_the_mover(self.rules.game, self._shown, turn.position)
        except Exception as error:
            raise self.rules.blame(error, turn.position) from error
        if not (has_a_mover and self._has_sides(turn.position)):
            return None
        return colours if pieces.turn == turn.player else colours[::-1]

    def _side_colours(self, pieces: Pieces) -> tuple[str, str]:
        return self.style.colours or side_colours(pieces.equipment)

    def _shown(self, position: P) -> Pieces | None:
        board = self.board_at(position)
        return board.pieces if board else None

    def _has_sides(self, position: P) -> bool:
        """Whether a piece that is not neutral is on the board, now or after some move."""
        options = islice(self.rules.options(position), MOST_OPTIONS)
        for each in chain([position], options):
            pieces = self._shown(each)
            if pieces is not None and pieces.cells(pieces.mover + pieces.opponent):
                return True
        return False

    def _side_of_left(self, position: P) -> int | None:
        """Find whose pieces Left plays, if each player keeps to one side, here and at the start."""
        sides = self._sides_at_start | self._sides_of_left(position)
        return min(sides) if len(sides) == 1 else None

    @cached_property
    def _sides_at_start(self) -> set[int]:
        return self._sides_of_left(self.rules.start())

    def _sides_of_left(self, position: P) -> set[int]:
        """Return the sides that Left plays, and the opposites of those that Right does."""
        opposites = {1 - side for side in self._sides_played(position, RIGHT)}
        return self._sides_played(position, LEFT) | opposites

    def _sides_played(self, position: P, case: Case) -> set[int]:
        """Return the sides whose pieces a player can move or place."""
        if (before := self._shown(position)) is None:
            return set()
        symbols = set()
        for option in self.rules.some_options(position, MOST_OPTIONS, case):
            after = self._shown(option)
            if after is not None and after.equipment == before.equipment:
                change = change_between(before, after)
                symbols |= {after[each.target] for each in change.steps}
                symbols |= {after[cell] for cell in change.placed}
        return {n for n, side in enumerate(before.equipment.sides) if symbols.intersection(side)}


def _paths(before: Pieces, after: Pieces, square_of: list[Square]) -> Iterator[list[Stage]]:
    """Yield the orders in which a move's cells may be clicked."""
    steps, placed, removed, pushed, replaced = change_between(before, after)
    effects = sorted({*replaced, *(each.target for each in pushed)})
    are_jumped = all(any(_passes(before, each, cell) for each in steps) for cell in removed)
    has_only_effects = not (steps or placed or removed)
    rest = [
        Stage([square_of[cell] for cell in cells], least, asks_for)
        for cells, least, asks_for in (
            (placed, len(placed), "a cell to fill"),
            (removed, 0 if are_jumped else 1, "a piece to take"),
            (effects, 1 if has_only_effects else 0, "another cell that the move changes"),
        )
        if cells
    ]
    for order in permutations(steps) if len(steps) <= MOST_REORDERED else [steps]:
        stages = []
        for origin, target in order:
            stages += step([square_of[origin]], [square_of[target]])
        yield stages + rest


def _passes(pieces: Pieces, jump: Step, cell: int) -> bool:
    """Whether a cell lies on the straight line from a step's origin to its target."""
    layout = pieces.layout
    origin, target, point = (layout.points[layout.names[each]] for each in (*jump, cell))
    detour = math.dist(origin, point) + math.dist(point, target)
    return math.isclose(detour, math.dist(origin, target))


def _layout(board: Board, pieces: Pieces) -> Facts:
    layout, keys = pieces.layout, list(map(key, squares(board)))
    geometry = geometry_of(layout)
    labels = geometry.letters + geometry.numbers
    has_own_labels = layout.tile != "point" and pieces_as_labelled(board) is None
    if has_own_labels:
        labels = _relabelled(geometry.letters, board.column_labels)
        labels += _relabelled(geometry.numbers, board.row_labels)
    return {
        "places": dict(zip(keys, geometry.places, strict=True)),
        "names": {} if has_own_labels else dict(zip(keys, layout.names, strict=True)),
        "edges": [(keys[one], keys[other]) for one, other in geometry.edges],
        "labels": labels,
        "size": geometry.size,
    }


def _relabelled(labels: list[Label], texts: Sequence[object]) -> list[Label]:
    return [Label(label.place, str(text)) for label, text in zip(labels, texts, strict=False)]


def _legend(pieces: Pieces, colours: tuple[str, str]) -> str:
    """Say which symbols of the notation have which colour, unless they are drawn as they are."""
    pairs = zip(colours, pieces.equipment.sides, strict=True)
    return "; ".join(
        f"{colour}: {' '.join(side)}" for colour, side in pairs if colour.lower() != side
    )
