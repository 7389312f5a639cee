"""cgt plot"""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.out_file import OutFile
from cgt.cli.request import Request, add_game_command
from cgt.errors import InputError
from cgt.protocol.notation import parse_int


def plot(
    request: Request,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Required: a .png, .svg or .pdf file.")
    ] = None,
    kind: Annotated[
        Literal["losses", "grundy", "sequence", "thermograph", "squares", "moves"] | None,
        Option(case_sensitive=False, help="What to draw. Default: what suits the game."),
    ] = None,
    x: Annotated[
        int | None,
        Option("--x", metavar="N", help="The coordinate across: a position's Nth number."),
    ] = None,
    y: Annotated[int | None, Option("--y", metavar="N", help="The coordinate upward.")] = None,
    fix: Annotated[
        list[str] | None,
        Option(metavar="N=VALUE", help="Fix a coordinate. Those left over are projected."),
    ] = None,
    up_to: Annotated[
        int | None, Option(min=0, metavar="N", help="The last heap of a sequence.")
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help='The title; "" for none.')] = None,
    xlabel: Annotated[
        str | None, Option(metavar="TEXT", help="The label of the axis across.")
    ] = None,
    ylabel: Annotated[
        str | None, Option(metavar="TEXT", help="The label of the axis upward.")
    ] = None,
) -> None:
    """Plot losses, Grundy values, a thermograph or win chances.

    It needs the extra "plot".
    """
    from cgt.views.plots import FORMATS, Subject, render

    file = OutFile(out, FORMATS)
    job = request.job()
    solve = partial(request.solve, job.position)  # never the start of a table instead
    subject = Subject(
        request.name, job, solve, x, y, _fixed(fix or []), up_to, title, xlabel, ylabel
    )
    with terminal.working(request.limits):
        contents = render(subject, kind, file.format)
    file.write(contents)


def _fixed(settings: list[str]) -> dict[int, int]:
    fixed = {}
    for setting in settings:
        try:
            coordinate, value = map(parse_int, setting.split("="))
        except ValueError:
            raise InputError(f"--fix takes two numbers, such as 3=0, not {setting!r}.") from None
        if coordinate in fixed:
            raise InputError(f"Coordinate {coordinate} is fixed twice.")
        fixed[coordinate] = value
    return fixed


def register(app: typer.Typer) -> None:
    add_game_command(app, plot)
