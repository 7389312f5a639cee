"""Boards and solutions as HTML, for Jupyter. No colour is set, so that every theme works."""

from collections.abc import Iterable
from html import escape
from itertools import zip_longest

from cgt.errors import LimitError
from cgt.model.solution import Solution
from cgt.protocol import P
from cgt.protocol.board import Board
from cgt.runtime.units import format_count
from cgt.views import text
from cgt.views.answer import answer_for

SHOWN = 20  # best moves
STYLES = {
    "td": "border: 1px solid #8888; min-width: 2em; height: 2em; padding: 0; text-align: center",
    "th": "border: none; padding: 0 0.4em; text-align: center; font-weight: normal; opacity: 0.7",
    "tr": "background: none",
    "table": "border-collapse: collapse; font-family: monospace",
}


def board_html(board: Board) -> str:
    board = board._for_player(0)
    rows = [_row("", "th", board.column_labels)] if board.column_labels else []
    for cells, label in zip_longest(board.cells, board.row_labels[: len(board.cells)]):
        rows.append(_row(label or "", "td", ("" if cell == "." else cell for cell in cells)))
    return _styled("table", "".join(rows)) + _block("pre", board.caption)


def solution_html(solution: Solution[P]) -> str:
    """The board, who wins, and how."""
    rules, position = solution.job.rules, solution.position
    board = rules.board(position)
    parts = [
        _block("h4", text.title(rules.name, solution.job.shown_game(position))),
        board_html(board) if board else "",
        _block("p", f"Position: {rules.show(position)}"),
        _verdict(solution),
    ]
    return f"<div>{''.join(parts)}</div>"


def _verdict(solution: Solution[P]) -> str:
    rules, position = solution.job.rules, solution.position
    if rules.is_over(position):
        return _block("p", text.ENDINGS[rules.result(position)])
    try:
        answer = answer_for(rules.name, solution, position, SHOWN, False, False)
    except LimitError as error:  # rating the moves can take more than the solve did
        return _block("p", repr(solution)) + _block("p", str(error))
    moves = text.move_table(rules, answer.best_moves)
    if answer.more_moves:
        moves.append(f"  and {format_count(answer.more_moves)} more")
    heading = answer.heading(len(answer.best_moves) + answer.more_moves)
    return _block("p", f"{answer.sentence()} {heading}") + _block("pre", "\n".join(moves))


def _row(label: object, tag: str, cells: Iterable[object]) -> str:
    shown = "".join(_styled(tag, _literal(cell)) for cell in cells)
    return _styled("tr", _styled("th", _literal(label)) + shown)


def _styled(tag: str, html: str) -> str:
    return f'<{tag} style="{STYLES[tag]}">{html}</{tag}>'


def _block(tag: str, words: str) -> str:
    return f"<{tag}>{_literal(words)}</{tag}>" if words else ""


def _literal(words: object) -> str:
    """Text that is read neither as HTML nor, between two dollar signs, as TeX."""
    return escape(str(words)).replace("$", "<span>$</span>")
