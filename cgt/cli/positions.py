"""cgt positions"""

import csv
import json
import re
import sys
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Remoteness, Request, add_game_command
from cgt.solution import Solution

# A spreadsheet runs a cell that starts like a formula. Plain negative numbers are safe.
FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d,-]+$)")


def positions(
    request: Request,
    outcome: Annotated[
        Literal["win", "loss", "draw"] | None,
        Option(case_sensitive=False, help="Only those with this outcome for the player to move."),
    ] = None,
    format: Annotated[
        Literal["text", "csv", "jsonl"],
        Option(case_sensitive=False, help="text is the bare position; the others add its outcome."),
    ] = "text",
    remoteness: Remoteness = False,
    all: Annotated[bool, Option("--all", hidden=True)] = True,
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """List positions, one a line."""
    with terminal.working(request.limits):
        solution = request.solve(all=True, remoteness=remoteness)
    with request.limits.clock():
        if as_json or format == "jsonl":
            for record in _records(solution, outcome):
                sys.stdout.write(json.dumps(record) + "\n")
        elif format == "csv":
            table = csv.writer(sys.stdout, lineterminator="\n")
            table.writerow(["position", "outcome", *["remoteness"] * remoteness])
            for record in _records(solution, outcome):
                name, *values = record.values()
                table.writerow(["'" + name if FORMULA.match(name) else name, *values])
        else:
            sys.stdout.write("position\tremoteness\n" * remoteness)
            for name, position in _named(solution, outcome):
                left = f"\t{solution.remoteness(position)}" if remoteness else ""
                sys.stdout.write(f"{name}{left}\n")


def _named(solution: Solution[Any], outcome: str | None) -> Iterator[tuple[str, Any]]:
    for position in solution.positions(outcome):
        solution.job.limits.check_time()
        yield solution.job.rules.format(position), position


def _records(solution: Solution[Any], outcome: str | None) -> Iterator[dict[str, Any]]:
    for kind in [outcome] if outcome else ["loss", "draw", "win"]:
        if solution.counts[kind]:
            for name, position in _named(solution, kind):
                record: dict[str, Any] = {"position": name, "outcome": kind}
                if solution.job.remoteness:
                    record["remoteness"] = solution.remoteness(position)
                yield record


def register(app: typer.Typer) -> None:
    add_game_command(app, positions)
