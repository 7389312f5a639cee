"""cgt positions"""

import csv
import json
import re
import sys
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Grundy, Remoteness, Request, add_game_command
from cgt.model.chance import ChanceSolution
from cgt.model.partizan import PartizanSolution
from cgt.model.solution import Solution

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
    grundy: Grundy = False,
    all: Annotated[bool, Option("--all", hidden=True)] = True,
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """List positions, one a line."""
    with terminal.working(request.limits):
        solution = request.solve(all=True, remoteness=remoteness, grundy=grundy)
    columns = _columns(solution)
    format = "jsonl" if as_json else format
    if format == "text":
        columns = {name: columns[name] for name in ("remoteness", "grundy") if name in columns}
    table = csv.writer(sys.stdout, lineterminator="\n")
    if format == "csv" or (format == "text" and columns):
        print("position", *columns, sep="," if format == "csv" else "\t")
    if outcome and "outcome" in columns:
        columns["outcome"] = lambda position: outcome
    job = solution.job
    # A table may hold more than this position's own space.
    space = job.space if job.table else None
    with request.limits.clock():
        for position in solution.positions(outcome):
            job.limits.check_time()
            if space is not None and position not in space:
                continue
            name, values = job.rules.format(position), [read(position) for read in columns.values()]
            if format == "jsonl":
                print(json.dumps({"position": name, **dict(zip(columns, values, strict=True))}))
            elif format == "csv":
                table.writerow(["'" + name if FORMULA.match(name) else name, *values])
            else:
                sys.stdout.write("\t".join([name, *map(str, values)]) + "\n")


def _columns(solution: Solution[Any]) -> dict[str, Callable[[Any], Any]]:
    if isinstance(solution, ChanceSolution):
        return {"win_probability": solution.win_probability}
    if isinstance(solution, PartizanSolution):
        return {
            "outcome": lambda position: solution.value(position).outcome_class,
            "value": lambda position: str(solution.value(position)),
        }
    asked = [name for name in ("remoteness", "grundy") if getattr(solution.job, name)]
    outcome = {"outcome": lambda position: str(solution._outcome(position))}
    return outcome | {name: getattr(solution, name) for name in asked}


def register(app: typer.Typer) -> None:
    add_game_command(app, positions)
