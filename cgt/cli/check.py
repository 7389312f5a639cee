"""cgt check"""

import json
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.command import TABLE_OPTIONS
from cgt.cli.request import Json, Request, add_game_command
from cgt.errors import RulesError
from cgt.runtime.limits import Limits
from cgt.solving.catalogue import find_solver
from cgt.study.check import checks


def check(
    request: Request,
    solvers: Annotated[
        list[str] | None,
        Option("--solver", metavar="FILE", help="Also test this solver of your own; repeatable."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Picks the sample of a large game.")] = 0,
    as_json: Json = False,
) -> None:
    """Test a game's rules, and that all the solvers agree on it.

    The exit status is 1 if there is a fault.
    """
    more = [find_solver(name) for name in solvers or ()]
    passed: list[str] = []
    fault = None
    try:
        stages = _Stages(request.limits)
        lines = checks(request.job(), more, seed, stages.begin)
        while True:
            with stages.progress():
                line = next(lines, None)
            if line is None:
                break
            passed.append(line)
            if not as_json:
                terminal.print_verdict(f"ok     {line}")
    except RulesError as error:
        fault = str(error)
        if request.shared.debug:
            traceback.print_exc()
    if as_json:
        terminal.print_verdict(
            json.dumps({"game": request.name, "ok": not fault, "passed": passed, "fault": fault})
        )
    else:
        terminal.print_verdict(f"FAULT  {fault}" if fault else "No fault found.")
    if fault:
        raise typer.Exit(terminal.FAULT)


class _Stages:
    """Puts the name of the stage under way in the line of progress."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._stage = limits, "getting ready"

    def begin(self, stage: str) -> None:
        self._stage = stage
        self._limits.status = None
        if self._limits.progress:
            self._limits.progress(0, None)

    @contextmanager
    def progress(self) -> Iterator[None]:
        """Show the progress of some work, if it lasts."""
        limits = self._limits
        with terminal.progress(limits):
            show = limits.progress
            assert show

            def show_with_stage(done: int, total: int | None) -> None:
                count = limits.status or terminal.progress_in_words(done, total)
                limits.status = f"{self._stage}, {count}" if count else self._stage
                show(done, total)

            limits.progress = show_with_stage
            self.begin(self._stage)
            yield


def register(app: typer.Typer) -> None:
    add_game_command(app, check, without=("solver", "no_symmetry", "no_shortcuts", *TABLE_OPTIONS))
