"""cgt export"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.out_file import OutFile
from cgt.cli.request import Request, add_game_command
from cgt.model.theories import Remoteness
from cgt.runtime.units import format_bytes, plural


def export(
    request: Request,
    out: Annotated[Path | None, Option(metavar="FILE", help="Required: an .html file.")] = None,
) -> None:
    """Write one web page that plays the solved game, with no server.

    The game may have up to 50,000 positions and 300,000 moves.
    """
    from cgt.views.web.export import page, positions_in_play

    file = OutFile(out, ("html", "htm"))
    with terminal.working(request.limits):
        job = request.job()
        players = positions_in_play(job)
        solution = request.solve(all=True, remoteness=not job.lacks(Remoteness))
        contents = page(request.name, solution, players)
    file.write(contents)
    print(f"Wrote {out}: {plural(len(players), 'position')}, {format_bytes(len(contents))}.")


def register(app: typer.Typer) -> None:
    for_large_games = ("table", "accept_edit", "tablebase", "endgames", "cluster")
    add_game_command(app, export, without=for_large_games)
