"""A picture of a position, described once for every view."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import TypeAlias

from cgt.protocol.boards.pieces import Pieces

Rows: TypeAlias = tuple[tuple[str, ...], ...]

MOST_DRAWN = 40  # rows or columns of a built-in game; a larger board is shown as text

# For Jupyter. No colour of text or background is set, so every theme works.
STYLES = {
    "td": "border: 1px solid #8888; min-width: 2em; height: 2em; padding: 0; text-align: center",
    "th": "border: none; padding: 0 0.4em; text-align: center; font-weight: normal; opacity: 0.7",
    "tr": "background: none",
    "table": "border-collapse: collapse; font-family: monospace",
}


@dataclass(frozen=True, init=False)
class Board:
    """Rows of cells from the top, each holding the symbol of its piece, or "." for none.

    Rows may differ in length, and a string serves as a row of one-letter cells. Where a
    position knows only the mover and the other, `sides` gives their two symbols, and in play each
    player keeps the same one. In place of rows, a `Pieces` gives the picture of its layout,
    and is kept as `pieces`.

    The browser tints the cells of `highlight`, such as a winning line. They are numbered from 0 in
    reading order, as those of a layout are.

    >>> cgt.Board(["x.", ".o"], column_labels="ab").cells
    (('x', '.'), ('.', 'o'))
    """

    cells: Rows
    row_labels: tuple[str, ...]
    column_labels: tuple[str, ...]
    caption: str
    sides: tuple[str, str] | None
    # These have defaults, as a stored pickle may lack them.
    highlight: tuple[int, ...] = ()
    pieces: Pieces | None = field(default=None, compare=False, repr=False)  # that the cells show

    def __init__(
        self,
        cells: Sequence[Sequence[str]] | Pieces,
        *,
        row_labels: Iterable[object] = (),
        column_labels: Iterable[object] = (),
        caption: str = "",
        sides: tuple[str, str] | None = None,
        highlight: Iterable[int] = (),
        pieces: Pieces | None = None,
    ) -> None:
        if sides is not None and len(set(sides)) != 2:
            raise ValueError("the sides of a Board are two different symbols")
        rows, tinted = _rows_of(cells), set(highlight)
        if not tinted <= set(range(count := sum(map(len, rows)))):
            raise ValueError(f"the highlight of this Board holds cells from 0 to {count - 1}")
        labels = (tuple(map(str, row_labels)), tuple(map(str, column_labels)))
        if isinstance(cells, Pieces):
            pieces, labels = cells, labels if any(labels) else _labels_of(cells)
        elif pieces is not None and _rows_of(pieces) != rows:  # as `replace` gave other cells
            pieces = None
        vars(self).update(
            cells=rows,
            row_labels=labels[0],
            column_labels=labels[1],
            caption=str(caption),
            sides=sides,
            highlight=tuple(sorted(map(int, tinted))),
            pieces=None if sides else pieces,
        )

    def _repr_html_(self) -> str:
        return as_html(self)


def pieces_as_labelled(board: Board) -> Pieces | None:
    """Return a board's `Pieces`, unless it has other labels than their layout's."""
    labels = (board.row_labels, board.column_labels)
    return board.pieces if board.pieces is not None and labels == _labels_of(board.pieces) else None


def _labels_of(pieces: Pieces) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the labels of a grid's rows and columns. Any other layout has none."""
    from cgt.protocol.boards.geometry import geometry_of

    if pieces.layout.tile == "point":
        return (), ()
    geometry = geometry_of(pieces.layout)
    numbers, letters = geometry.numbers, geometry.letters
    return tuple(each.text for each in numbers), tuple(each.text for each in letters)


def _rows_of(cells: Sequence[Sequence[str]] | Pieces) -> Rows:
    if isinstance(cells, Pieces):
        symbols = tuple(cells)
        return tuple(symbols[row.start : row.stop] for row in cells.layout.written_rows)
    rows = cells.splitlines() if isinstance(cells, str) else cells
    try:
        return tuple(tuple("." if cell is None else str(cell) for cell in row) for row in rows)
    except TypeError:
        raise TypeError("the cells of a Board are rows, each a sequence of symbols") from None


def for_player(board: Board, player: int) -> Board:
    """Return the board as it is shown when the first player (0) or the second (1) is to move."""
    if board.sides is None:
        return board
    swap = dict(zip(board.sides, board.sides[::-1], strict=True)) if player else {}
    cells = tuple(tuple(swap.get(cell, cell) for cell in row) for row in board.cells)
    caption = f"{board.caption}\n{board.sides[player]} to move".strip()
    return replace(board, cells=cells, caption=caption, sides=None)


def as_html(board: Board) -> str:
    """Return a board as an HTML table, or the picture of its layout, above its caption."""
    if (pieces := pieces_as_labelled(board)) is not None:
        from cgt.protocol.boards.svg import pieces_svg

        return f"<div>{pieces_svg(pieces)}</div>{html_block('pre', board.caption)}"
    board = for_player(board, 0)
    rows = [_row("", "th", board.column_labels)] if board.column_labels else []
    for cells, label in zip_longest(board.cells, board.row_labels[: len(board.cells)]):
        symbols = ("" if cell == "." else cell for cell in cells)
        rows.append(_row(label or "", "td", symbols))
    return _styled("table", "".join(rows)) + html_block("pre", board.caption)


def _row(label: object, tag: str, cells: Iterable[object]) -> str:
    shown = "".join(_styled(tag, _literal(cell)) for cell in cells)
    return _styled("tr", _styled("th", _literal(label)) + shown)


def _styled(tag: str, html: str) -> str:
    return f'<{tag} style="{STYLES[tag]}">{html}</{tag}>'


def html_block(tag: str, words: str) -> str:
    """Return an HTML element that holds some text, or nothing if the text is empty."""
    return f"<{tag}>{_literal(words)}</{tag}>" if words else ""


def _literal(words: object) -> str:
    """Escape text, so that it is read neither as HTML nor, between dollar signs, as TeX."""
    from html import escape  # which is slow to import

    return escape(str(words)).replace("$", "<span>$</span>")
