"""cgt graph"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.out_file import OutFile
from cgt.cli.request import Request, add_game_command


def graph(
    request: Request,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Required: a .graphml, .dot or .json file.")
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="Only the positions within this many moves.")
    ] = None,
) -> None:
    """Write a game's solved positions and moves as a graph file.

    It may have up to 20,000 positions and 200,000 moves.
    """
    from cgt.solving.graph import outline
    from cgt.views.graph_files import FORMATS, export

    file = OutFile(out, FORMATS)
    with terminal.working(request.limits):
        if request.table is None:  # a table may bring a start of its own
            outline(request.job(), depth)
        contents = export(request.solve(), depth, file.format)
    file.write(contents)


def register(app: typer.Typer) -> None:
    add_game_command(app, graph)
