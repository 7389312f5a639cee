"""cgt positions"""

import csv
import json
import sys
from typing import Annotated, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.cells import guarded
from cgt.cli.request import Grundy, Remoteness, Request, Roots, add_game_command
from cgt.model.theories import Facts
from cgt.protocol import P
from cgt.solving.book import Book


def positions(
    request: Request,
    outcome: Annotated[
        Literal["win", "loss", "draw", "left", "right", "first", "second"] | None,
        Option(
            case_sensitive=False, help="Only those with this outcome, or partizan outcome class."
        ),
    ] = None,
    format: Annotated[
        Literal["text", "csv", "jsonl"],
        Option(case_sensitive=False, help="text is the bare position; the others add its outcome."),
    ] = "text",
    remoteness: Remoteness = False,
    grundy: Grundy = False,
    roots: Roots = None,
    all: Annotated[bool, Option("--all", hidden=True)] = True,
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """List positions, one a line."""
    request.read_roots(roots)
    format = "jsonl" if as_json else format
    with terminal.working(request.limits):
        book = request.solve(all=True, remoteness=remoteness, grundy=grundy)
        listed = book.labelled(outcome)
        names = list(_columns(book, book.job.position))
    if format == "text":
        names = [name for name in names if name in ("remoteness", "grundy")]
    if format == "csv" or (format == "text" and names):
        print("position", *names, sep="," if format == "csv" else "\t")
    known = {"outcome": outcome} if outcome else {}
    needs_worths = not known.keys() >= set(names)
    table = csv.writer(sys.stdout, lineterminator="\n")
    with request.limits.clock():
        for position in listed:
            request.limits.check_time()
            written = book.rules.format(position)
            facts = _columns(book, position) if needs_worths else known
            if format == "jsonl":
                print(json.dumps({"position": written, **facts}))
            elif format == "csv":
                table.writerow([guarded(written), *facts.values()])
            else:
                sys.stdout.write("\t".join([written, *(str(facts[name]) for name in names)]) + "\n")


def _columns(book: Book[P], position: P) -> Facts:
    columns: Facts = {}
    for theory in book.job.theories:
        columns |= theory.columns(book.worth(position, theory))
    return columns


def register(app: typer.Typer) -> None:
    add_game_command(app, positions, yielding=("roots",))
