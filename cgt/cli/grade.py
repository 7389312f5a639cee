"""cgt grade"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Annotated, Any, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.functions import ARGUMENTS, FunctionRequest
from cgt.cli.request import Json, Roots, Shared, add_game_command
from cgt.cli.words import Parameters
from cgt.errors import InputError
from cgt.protocol.parameters import shown_values
from cgt.runtime.notes import note
from cgt.solving.solution import Solution
from cgt.study import grade as grading
from cgt.study.grade.policy import Policy
from cgt.study.grade.size import solve_if_few
from cgt.views.grading import grade_text


class PolicyRequest(FunctionRequest):
    command, noun = "grade", "policy"

    def __init__(self, shared: Shared, parameters: Parameters) -> None:
        with _printing_aside():
            super().__init__(shared, parameters)


def grade(
    request: PolicyRequest,
    sample: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Count blunders on a sample of so many positions."),
    ] = None,
    seed: Annotated[int | None, Option(metavar="S", help="Picks the sample. Default: 0.")] = None,
    all: Annotated[bool, Option("--all", help="Try every position, however many.")] = False,
    second: Annotated[
        bool, Option("--second", help="Find the line with the policy moving second.")
    ] = False,
    player: Annotated[
        Literal["left", "right"] | None,
        Option(case_sensitive=False, help="The side that the policy plays, in a partizan game."),
    ] = None,
    show: Annotated[
        int, Option(min=0, metavar="N", help="How many of the worst mistakes to show.")
    ] = grading.SHOWN,
    budget: Annotated[
        int | None,
        Option(min=0, metavar="N", help="The most positions to search for that line."),
    ] = None,
    roots: Roots = None,
    as_json: Json = False,
) -> None:
    """Count a policy's blunders, and find the line that beats it.

    A policy is a function that chooses a move. Give it after the game, as FILE.py:FUNCTION. It
    takes a position; in a partizan game also the player, and in a game of chance the throw. It
    returns the next position, or a move's name.
    """
    if sample is None and seed is not None:
        raise InputError("--seed picks a sample. Give --sample N too.")
    if sample is not None and all:
        raise InputError("Give --sample or --all, not both.")
    if sample is not None and request.table is None:
        # A policy need not be symmetric, and a stored twin may be a form that play never gives.
        request.shared.no_symmetry = True
    request.read_roots(roots)
    Policy(request.function, request.job(), player)  # so that a misfit is refused before the solve
    with _printing_aside(), terminal.working(request.limits):
        solution = _solve(request, is_any_size=all or sample is not None)
        graded = grading.grade(
            solution,
            request.function,
            positions=None if sample is None else solution.sample(sample, seed or 0),
            player=player,
            second=second,
            show=show,
            budget=budget,
            all=all,
        )
    if graded.worst.value is None and budget is None:
        note("--budget N searches more positions for the worst case.")
    if not as_json:
        print(grade_text(graded, request.name))
        return
    job = solution.job
    record = {
        "game": request.name,
        "parameters": shown_values(job.shown_game(job.position)),
        "position": job.rules.format(job.position),
    }
    print(json.dumps(record | graded.as_json(), default=repr))


def _solve(request: PolicyRequest, is_any_size: bool) -> Solution[Any]:
    if is_any_size or (request.table and request.table.is_complete):
        return request.solve(all=True)
    return solve_if_few(request.job(), lambda: request.solve(all=True))


@contextmanager
def _printing_aside() -> Iterator[None]:
    """Send to standard error what a policy prints, or any program that it runs."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()  # which a logger may have kept hold of
        os.dup2(saved, 1)
        os.close(saved)


def register(app: typer.Typer) -> None:
    add_game_command(app, grade, request=PolicyRequest, arguments=ARGUMENTS)
