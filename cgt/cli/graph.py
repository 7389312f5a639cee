"""cgt graph"""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Request, add_game_command
from cgt.errors import InputError


def graph(
    request: Request,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Required: a .graphml, .dot or .json file.")
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="Only the positions within this many moves.")
    ] = None,
) -> None:
    """Write the solved game as a graph, of at most 20,000 positions and 200,000 moves."""
    from cgt.views.graph import FORMATS, export, outline

    file = OutFile(out, FORMATS)
    with terminal.working(request.limits):
        if request.table is None:  # a table may bring a start of its own
            outline(request.job(), depth)
        contents = export(request.solve(), depth, file.format)
    file.write(contents)


class OutFile:
    """The file of --out: checked before the work begins, and untouched unless it succeeds."""

    def __init__(self, path: Path | None, formats: Collection[str]) -> None:
        if path is None or path.suffix[1:].lower() not in formats:
            endings = " or ".join(f".{format}" for format in formats)
            raise InputError(f"Give --out FILE, with a name that ends in {endings}.")
        self.path, self.format = path.resolve(), path.suffix[1:].lower()
        if not self.path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {self.path.parent}.")
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"Cannot write {path}: it is not a plain file.")

    def write(self, contents: bytes) -> None:
        from cgt.tables.files import write_whole

        write_whole(self.path, [contents])


def register(app: typer.Typer) -> None:
    add_game_command(app, graph)
