"""cgt check"""

import json
import traceback
from typing import Annotated

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.command import TABLE_OPTIONS
from cgt.cli.request import Json, Request, add_game_command
from cgt.errors import RulesError
from cgt.solving.catalogue import find_solver
from cgt.study.check import checks


def check(
    request: Request,
    solvers: Annotated[
        list[str] | None,
        Option("--solver", metavar="FILE", help="A further solver to hold against the others."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Picks the sample of a large game.")] = 0,
    as_json: Json = False,
) -> None:
    """Test a game's rules, then hold the solvers against each other."""
    more = [find_solver(name) for name in solvers or ()]
    passed: list[str] = []
    fault = None
    try:
        lines = checks(request.job(), more, seed)
        while True:
            with terminal.progress(request.limits):
                line = next(lines, None)
            if line is None:
                break
            passed.append(line)
            if not as_json:
                _report(f"ok     {line}")
    except RulesError as error:
        fault = str(error)
        if request.shared.debug:
            traceback.print_exc()
    if as_json:
        _report(
            json.dumps({"game": request.name, "ok": not fault, "passed": passed, "fault": fault})
        )
    else:
        _report(f"FAULT  {fault}" if fault else "No fault found.")
    if fault:
        raise typer.Exit(1)


def _report(line: str) -> None:
    """Print a line. If the pipe has closed the check goes on, as its status is the verdict."""
    try:
        print(line, flush=True)
    except BrokenPipeError:
        terminal.abandon_output()


def register(app: typer.Typer) -> None:
    add_game_command(app, check, without=("solver", "no_symmetry", *TABLE_OPTIONS))
