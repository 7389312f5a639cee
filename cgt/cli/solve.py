"""cgt solve"""

import functools
import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.batch import Batch
from cgt.cli.request import Grundy, Json, Remoteness, Request, add_game_command
from cgt.errors import Error, InputError, TableError
from cgt.model.kinds import rules_of
from cgt.model.solution import Solution
from cgt.runtime.notes import note
from cgt.solving.registry import cheapest
from cgt.views import text
from cgt.views.answer import Answer, answer_for


def solve(
    request: Request,
    all: Annotated[
        bool, Option("--all", help="Settle and count the whole space, or all that is reachable.")
    ] = False,
    moves: Annotated[bool, Option("--moves", help="Rate every legal move.")] = False,
    remoteness: Remoteness = False,
    grundy: Grundy = False,
    show: Annotated[int, Option(min=0, metavar="N", help="The most best moves to list.")] = 100,
    batch: Annotated[
        str | None,
        Option(metavar="FILE", help="Solve a position a line; - for standard input."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Say who wins, and every best move."""
    solve_at = functools.partial(request.solve, all=all, remoteness=remoteness, grundy=grundy)
    view = _json if as_json else text.report if batch is None else text.summary

    def answer(solution: Solution[Any] | None, position: Any) -> Solution[Any]:
        with terminal.working(request.limits):
            solution = solution or solve_at(position)
            position = solution.position if position is None else position
            counts = all or batch is None  # or one line's keys would depend on the other lines
            if request.table and not solution._covers(position):
                raise TableError(f"{solution.job.rules.show(position)} is outside the table.")
            result = view(answer_for(request.name, solution, position, show, moves, counts))
        print(result)
        if not solution.exact and batch is None:
            words = [*request.typed, *(f"--set={each}" for each in request.shared.settings or ())]
            words += ["--misere"] * request.game.misere + ["--all"]
            words += ["--table", "DIR"] * cheapest(solution.job)[1]._saves.startswith("shards")
            note(f"This is an estimate. For the exact answer: cgt solve {shlex.join(words)}")
        return solution

    if batch is None:
        answer(None, None)
    elif request.position is not None:
        raise InputError("Give a position or --batch, not both.")
    else:
        _answer_batch(
            request,
            Batch(batch, rules_of(request.game)),
            solve_at,
            answer,
            share=not all or bool(request.table),
        )


def _json(answer: Answer[Any]) -> str:
    return json.dumps(answer.as_json(), default=repr)


def _answer_batch(
    request: Request,
    batch: Batch[Any],
    solve_at: Callable[[Any], Solution[Any]],
    answer: Callable[[Solution[Any] | None, Any], Solution[Any]],
    share: bool,
) -> None:
    """Answer every line that can be answered, and name the others."""
    status = terminal.BAD_INPUT if batch.errors else 0
    for message in batch.errors:
        terminal.say(f"Error: {message}")
    solution = None
    if request.table:
        with terminal.working(request.limits):
            solution = solve_at(None)
    elif share and batch.positions:
        # One sweep of the largest space answers most of the others.
        largest = max(batch.positions.values(), key=batch.size_of_space)
        with suppress(Error), terminal.working(request.limits):
            solution = solve_at(largest) if batch.size_of_space(largest) else None
    for line, position in batch.positions.items():
        try:
            solution = answer(solution if share else None, position)
        except Error as error:
            terminal.say(f"Error: {batch.where(line)}: {error}")
            status = status or terminal.status_of(error)
    if status:
        raise typer.Exit(status)


def register(app: typer.Typer) -> None:
    add_game_command(app, solve)
