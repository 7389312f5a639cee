"""cgt sequence"""

import json
import sys
from typing import Annotated, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.command import TABLE_OPTIONS
from cgt.cli.request import NAMING, Json, Request, add_game_command
from cgt.errors import InputError
from cgt.protocol import parameters
from cgt.runtime.progress import Meter
from cgt.solvers.tuned.heaps import GrundySequence
from cgt.study.genus import UP_TO_FOR_GENUS, genus_sequence
from cgt.study.sequence import (
    UP_TO,
    UP_TO_FOR_PROOF,
    default_up_to,
    grundy_sequence,
)
from cgt.views.heaps import NO_PERIOD_CLAIMED, by_heap, in_runs
from cgt.views.spreadsheet import CsvWriter

SHOWN = 100


def sequence(
    request: Request,
    up_to: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help=f"The last heap. Default: {UP_TO_FOR_PROOF} where a period can be proven, "
            f"{UP_TO_FOR_GENUS} in misère play, and otherwise {UP_TO}.",
        ),
    ] = None,
    format: Annotated[
        Literal["text", "csv", "b-file"],
        Option(case_sensitive=False, help="csv and b-file (for the OEIS) have a line a heap."),
    ] = "text",
    show: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help=f"The most values to list. Default: {SHOWN}; all in csv, b-file or misère play.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the Grundy values of a heap game, and prove their period.

    With --misere, list the misère Grundy value and the genus of each heap.
    """
    if request.position is not None:
        raise InputError("A sequence has no position. Give its last heap as --up-to N.")
    if as_json and format != "text":
        raise InputError(f"Give --json or --format {format}, not both.")
    job, started = request.job(), request.limits.now()
    if up_to is None:
        up_to = default_up_to(job)
    if show is None:
        show = SHOWN if format == "text" and not job.game.misere else up_to + 1
    if job.game.misere:
        _in_misere_play(request, up_to, show, "json" if as_json else format)
        return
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
            print(*by_heap(list(values)), _verdict(found, up_to), sep="\n")
        elif format == "csv":
            CsvWriter(sys.stdout, ["heap", "grundy"]).write_numbers(enumerate(values))
        else:
            sys.stdout.writelines(f"{heap} {value}\n" for heap, value in enumerate(values))


def _in_misere_play(request: Request, up_to: int, show: int, format: str) -> None:
    job = request.job()
    with terminal.working(job.limits):
        genera, stopped = genus_sequence(job, min(up_to, show - 1))
    last = len(genera) - 1
    values = [genus.misere for genus in genera]
    if format == "json":
        answer = {
            "game": request.name,
            "parameters": parameters.shown_values(job.game),
            "up_to": last,
            "values": values,
            "genus": list(map(str, genera)),
            "tame": [genus.is_tame for genus in genera],
            "period": None,
            "preperiod": None,
        }
        print(json.dumps(answer, default=repr))
    elif format == "text":
        print("Misère Grundy values, with 0 for a loss:", *by_heap(values), sep="\n")
        print("", "Genus:", *by_heap(genera), "", sep="\n")
        for kind, is_tame in (("Tame", True), ("Wild", False)):
            heaps = [heap for heap, genus in enumerate(genera) if genus.is_tame == is_tame]
            print(f"{kind} heaps up to {last}: {in_runs(heaps) or 'none'}.")
        print("`cgt quotient` gives the outcomes of sums.")
    elif format == "csv":
        table = CsvWriter(sys.stdout, ["heap", "misere_grundy", "genus", "tame"])
        for heap, genus in enumerate(genera):
            table.write([heap, genus.misere, str(genus), genus.is_tame])
    else:
        sys.stdout.writelines(f"{heap} {value}\n" for heap, value in enumerate(values))
    if stopped:
        sys.stdout.flush()
        raise stopped


def _verdict(found: GrundySequence, up_to: int) -> str:
    if found.period:
        return f"Proven: period {found.period:,} from heap {found.preperiod:,} on."
    if found.provable:
        return f"No period is proven by the heaps up to {up_to:,}. A larger --up-to may prove one."
    return NO_PERIOD_CLAIMED


def register(app: typer.Typer) -> None:
    without = ("solver", "no_symmetry", "no_shortcuts", "tolerance", "threads", *TABLE_OPTIONS)
    add_game_command(app, sequence, without, arguments=("GAME", NAMING))
