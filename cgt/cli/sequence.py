"""cgt sequence"""

import json
import sys
from collections.abc import Iterator
from typing import Annotated, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Json, Request, add_game_command
from cgt.errors import InputError
from cgt.protocol import parameters
from cgt.runtime.progress import Meter
from cgt.solvers.tuned.heaps import GrundySequence
from cgt.study.sequence import UP_TO, UP_TO_FOR_PROOF, default_up_to, grundy_sequence

SHOWN = 100
ROW = 20  # values in a line of text


def sequence(
    request: Request,
    up_to: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help=f"The last heap. Default: {UP_TO}, or {UP_TO_FOR_PROOF} in search of a period.",
        ),
    ] = None,
    format: Annotated[
        Literal["text", "csv", "b-file"],
        Option(case_sensitive=False, help="csv and b-file (for the OEIS) have a line a heap."),
    ] = "text",
    show: Annotated[
        int | None,
        Option(
            min=0, metavar="N", help=f"The most values to list. Default: {SHOWN}, or all in a file."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the Grundy values of a heap game, and prove their period."""
    if request.position is not None:
        raise InputError("A sequence has no position. Give its last heap as --up-to N.")
    if as_json and format != "text":
        raise InputError(f"Give --json or --format {format}, not both.")
    job, started = request.job(), request.limits.now()
    if up_to is None:
        up_to = default_up_to(job)
    if show is None:
        show = SHOWN if format == "text" else up_to + 1
    with terminal.working(job.limits):
        found = grundy_sequence(job, up_to)
    seconds = job.limits.now() - started
    with job.limits.clock():
        values = Meter(job.limits).each(found.values(min(up_to, show - 1)))
        if as_json:
            answer = {
                "game": request.name,
                "parameters": parameters.shown_values(job.game),
                "up_to": up_to,
                "values": list(values),
                "period": found.period,
                "preperiod": found.preperiod,
                "compiled": found.compiled,
                "seconds": round(seconds, 6),
            }
            print(json.dumps(answer, default=repr))
        elif format == "text":
            print(*_table(list(values)), _verdict(found, up_to), sep="\n")
        else:
            header, gap = ("heap,grundy\n", ",") if format == "csv" else ("", " ")
            sys.stdout.write(header)
            sys.stdout.writelines(f"{heap}{gap}{value}\n" for heap, value in enumerate(values))


def _table(values: list[int]) -> Iterator[str]:
    margin, width = len(str(len(values) - 1)), len(str(max(values, default=0)))
    for heap in range(0, len(values), ROW):
        row = " ".join(f"{value:{width}}" for value in values[heap : heap + ROW])
        yield f"{heap:{margin}}: {row}"


def _verdict(found: GrundySequence, up_to: int) -> str:
    if found.period:
        return f"Proven: period {found.period:,} from heap {found.preperiod:,} on."
    if found.provable:
        return f"No period is proven by the heaps up to {up_to:,}. A larger --up-to may prove one."
    return "No period is claimed: they are proven only for octal and subtraction games."


def register(app: typer.Typer) -> None:
    add_game_command(
        app,
        sequence,
        without=(
            "solver",
            "no_symmetry",
            "tolerance",
            "table",
            "accept_edit",
            "cluster",
            "threads",
        ),
    )
