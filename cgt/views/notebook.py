"""A solution as HTML, for Jupyter."""

from cgt.errors import LimitError
from cgt.protocol import P
from cgt.protocol.board import as_html
from cgt.protocol.markup import block
from cgt.runtime.units import format_count
from cgt.solving.book import Book
from cgt.solving.report import Contents, Report
from cgt.views import text

SHOWN = 20  # best moves


def solution_html(book: Book[P]) -> str:
    """The board, who wins, and how."""
    rules, position = book.rules, book.job.position
    board = rules.board(position)
    parts = [
        block("h4", text.title(rules.name, book.job.shown_game(position))),
        as_html(board) if board else "",
        block("p", f"Position: {rules.show(position)}"),
        _verdict(book, position),
    ]
    return f"<div>{''.join(parts)}</div>"


def _verdict(book: Book[P], position: P) -> str:
    rules = book.rules
    try:
        report = Report(rules.name, book, position, Contents(SHOWN))
    except LimitError as error:  # rating the moves can take more than the solve did
        theory, worth = book.verdict(position).worths[0]
        return block("p", theory.sentence(worth)) + block("p", str(error))
    if rules.is_over(position):
        return block("p", report.ending())
    moves = text.move_table(rules, report.best_moves)
    if report.more_moves:
        moves.append(f"  and {format_count(report.more_moves)} more")
    return block("p", f"{report.sentence()} {report.heading()}") + block("pre", "\n".join(moves))
