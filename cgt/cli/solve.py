"""cgt solve"""

import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Grundy, Json, Remoteness, Request, Roots, add_game_command
from cgt.errors import Error, InputError, TableError
from cgt.model.shapes import remark_on
from cgt.protocol import P
from cgt.runtime.notes import note
from cgt.solvers.solver import Saves, abilities_of
from cgt.solving import bids
from cgt.solving.book import Book
from cgt.solving.histogram import require_histogram
from cgt.solving.line import require_lines
from cgt.solving.report import Contents, Report
from cgt.views import text

if TYPE_CHECKING:
    from cgt.cli.batch import Batch


def solve(
    request: Request,
    all: Annotated[
        bool, Option("--all", help="Settle and count the whole space, or all that is reachable.")
    ] = False,
    moves: Annotated[bool, Option("--moves", help="Rate every legal move.")] = False,
    remoteness: Remoteness = False,
    grundy: Grundy = False,
    winner: Annotated[
        bool, Option("--winner", help="Do the least that settles who wins; find one best move.")
    ] = False,
    line: Annotated[
        bool, Option("--line", help="Also give a whole game; best play with --remoteness.")
    ] = False,
    histogram: Annotated[
        bool, Option("--histogram", help="Count all positions by remoteness, or by score.")
    ] = False,
    show: Annotated[int, Option(min=0, metavar="N", help="The most best moves to list.")] = 100,
    batch: Annotated[
        str | None,
        Option(metavar="FILE", help="Solve a position a line; - for standard input."),
    ] = None,
    roots: Roots = None,
    as_json: Json = False,
) -> None:
    """Say who wins, and every best move."""
    if roots == batch == "-":
        raise InputError("Only one of --roots and --batch can read standard input.")
    request.read_roots(roots, has_batch=batch is not None)
    view = _json if as_json else text.in_full if batch is None else text.in_brief
    if line:
        require_lines(request.job())
    if histogram:
        require_histogram(request.job())
        all, remoteness = True, remoteness or not request.rules.has_points
    wanted = {"all": all, "remoteness": remoteness, "grundy": grundy, "winner": winner}
    # In a batch, totals come only when asked for, or one line's keys would depend on the others.
    contents = Contents(show, moves, all or batch is None, line, histogram)
    answerer = Answerer(request, view, wanted, contents)
    if batch is None:
        book = answerer.answer(None, None)
        if not book.source.exact:
            _note_the_exact_command(request, book)
    elif request.position is not None:
        raise InputError("Give a position or --batch, not both.")
    elif status := answerer.answer_batch(request.read_batch(batch)):
        raise typer.Exit(status)


def _json(report: Report[P]) -> str:
    return json.dumps(report.as_json(), default=repr)


def _note_the_exact_command(request: Request, book: Book[P]) -> None:
    words = [*request.typed, *(f"--set={each}" for each in request.shared.settings or ())]
    if request.game.misere:
        words.append("--misere")
    words.append("--all")
    if abilities_of(bids.ranked_bids(book.job)[0].solver).saves is Saves.SHARDS:
        words += ["--table", "DIR"]
    note(f"This is an estimate. For the exact answer: cgt solve {shlex.join(words)}")


@dataclass
class Answerer:
    request: Request
    view: Callable[[Report[Any]], str]
    wanted: dict[str, bool]  # fields of the job
    contents: Contents

    def _solve(self, position: object) -> Book[Any]:
        return self.request.solve(position, **self.wanted)

    def answer(self, book: Book[Any] | None, position: object) -> Book[Any]:
        """Print the answer for a position, from a book or from a new one, which is returned."""
        request = self.request
        with terminal.working(request.limits):
            book = book or self._solve(position)
            position = book.job.position if position is None else position
            if request.table and not book.holds(position, book.theory):
                raise TableError(f"{book.rules.show(position)} is outside the table.")
            report = Report(request.name, book, position, self.contents)
            result = self.view(report)
        print(result)
        return book

    def answer_batch(self, batch: "Batch[Any]") -> int:
        """Answer every line that can be answered, and name the others. Returns the exit status."""
        status = terminal.BAD_INPUT if batch.errors else 0
        for message in batch.errors:
            terminal.say(f"Error: {message}")
        shares = not self.wanted["all"] or self.request.table or self.request.roots
        book = self._book_for(batch) if shares else None
        for line, position in batch.positions.items():
            try:
                remark_on(self.request.rules, position)
                if shares:
                    book = self.answer(book, position)
                    if book.job.has_no_value:  # though the next line may have one
                        book = None
                else:
                    self.answer(None, position)
            except Error as error:
                terminal.say(f"Error: {batch.where(line)}: {error}")
                status = status or terminal.status_of(error)
        return status

    def _book_for(self, batch: "Batch[Any]") -> Book[Any] | None:
        """The table, or one sweep of the largest space, which answers most of the other lines."""
        with terminal.working(self.request.limits):
            if self.request.table or self.request.roots:
                return self._solve(None)
            largest = max(batch.positions.values(), key=batch.size_of_space, default=None)
            with suppress(Error):
                if largest is not None and batch.size_of_space(largest):
                    return self._solve(largest)
        return None


def register(app: typer.Typer) -> None:
    add_game_command(app, solve, yielding=("winner", "line", "histogram", "roots"))
