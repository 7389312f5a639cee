"""cgt positions"""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.out_file import OutFile
from cgt.cli.positions.rows import columns_of, require_coordinates, rows_of
from cgt.cli.positions.selection import Selection
from cgt.cli.positions.writers import IN_TEXT, WRITERS, printing_to, save_arrays
from cgt.cli.request import Grundy, Remoteness, Request, Roots, add_game_command
from cgt.errors import InputError

ENDINGS = {"txt": "text", "csv": "csv", "jsonl": "jsonl", "tex": "latex", "npz": "npz"}


def positions(
    request: Request,
    outcome: Annotated[
        Literal["win", "loss", "draw", "left", "right", "first", "second"] | None,
        Option(
            case_sensitive=False, help="Only those with this outcome, or partizan outcome class."
        ),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=0, help="Only so many, drawn uniformly at random.")
    ] = None,
    seed: Annotated[
        int | None,
        Option(metavar="S", min=0, help="Picks the sample. Default: 0."),
    ] = None,
    format: Annotated[
        Literal["text", "csv", "jsonl", "latex", "npz"] | None,
        Option(
            case_sensitive=False,
            help="text, the default, is the bare position; the others add its outcome. "
            "npz is NumPy's arrays.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write to this file, whose ending gives the format."),
    ] = None,
    moves: Annotated[
        bool, Option("--moves", help="With npz, add the legal and the best moves.")
    ] = False,
    remoteness: Remoteness = False,
    grundy: Grundy = False,
    roots: Roots = None,
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
    sort: Annotated[
        bool, Option("--sort", help="Sort them by their numbers, or else by their text.")
    ] = False,
    coordinates: Annotated[
        bool, Option("--coordinates", help="Give each number of a position its own column.")
    ] = False,
) -> None:
    """List positions, one a line, or save them as arrays."""
    request.read_roots(roots)
    if as_json and format not in (None, "jsonl"):
        raise InputError(f"Give --json or --format {format}, not both.")
    chosen, file = _output("jsonl" if as_json else format, out)
    if seed is not None and sample is None:
        raise InputError("--seed is for a sample. Give --sample N too.")
    if moves and chosen != "npz":
        raise InputError("--moves is for arrays. Give --out FILE.npz too.")
    if chosen == "npz":
        if coordinates:
            raise InputError("--coordinates is for text. Arrays have the columns of `features`.")
        from cgt.solving.bulk.features import layout_of

        layout_of(request.job())  # to refuse before a long solve
    elif coordinates:
        require_coordinates(request.job())
    with terminal.working(request.limits):
        solution = request.solve(all=True, remoteness=remoteness, grundy=grundy)
        selection = Selection(solution, outcome, sample, seed or 0, sort)
        if chosen == "npz":
            assert file
            save_arrays(selection, moves, file)
            return
        columns = columns_of(selection, coordinates, grundy)
        listed = selection.positions()
    if chosen == "text":
        columns = columns.only(IN_TEXT)
    with request.limits.clock(), printing_to(file):
        WRITERS[chosen](columns, rows_of(solution, listed, columns, outcome))


def _output(format: str | None, out: Path | None) -> tuple[str, OutFile | None]:
    """Return the format, which a file's ending may give, and the file if there is one."""
    if out is None and format != "npz":
        return format or "text", None
    file = OutFile(out, [ending for ending in ENDINGS if format in (None, ENDINGS[ending])])
    return ENDINGS[file.format], file


def register(app: typer.Typer) -> None:
    add_game_command(app, positions)
