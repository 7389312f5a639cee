"""cgt quotient"""

import json
import sys
from typing import Annotated

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.command import TABLE_OPTIONS
from cgt.cli.request import NAMING, Json, Request, add_game_command
from cgt.errors import InputError
from cgt.protocol import parameters
from cgt.study.quotient import MOST_UNASKED, UP_TO, UP_TO_FOR_PROOF, Quotient
from cgt.views import text
from cgt.views.heaps import quotient_facts, quotient_in_words


def quotient(
    request: Request,
    up_to: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help=f"The last heap. Default: {UP_TO_FOR_PROOF} where a period can be proven, and "
            f"otherwise {UP_TO}. Without this or --time-limit, the work stops after "
            f"{MOST_UNASKED:,} positions.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find and verify the misère quotient of a heap game.

    The quotient says who wins every sum of heaps. If a limit is reached, the quotient up to the
    last heap finished is shown, with exit status 3.
    """
    if request.position is not None or "--heap" in request.typed:
        raise InputError("A quotient has no position. Give its last heap as --up-to N.")
    if request.shared.misere is False:
        raise InputError("A quotient is for misère play. For normal play, use `cgt sequence`.")
    job = request.job()
    limits = job.limits
    started = limits.now()
    with terminal.progress(limits):
        found = Quotient(job, up_to)
    rules = {name: value for name, value in parameters.values(job.game).items() if name != "heap"}
    facts = {
        "game": request.name,
        "parameters": parameters.shown_values(job.game) | {"misere": True},
        "up_to": found.up_to,
        "complete": not found.stopped,
        **quotient_facts(found),
        "seconds": round(limits.now() - started, 6),
    }
    settings = [
        f"{name} {text.parameter(value)}" for name, value in rules.items() if name != "misere"
    ]
    title = ": ".join(filter(None, [request.name, ", ".join(settings)]))
    print(json.dumps(facts, default=repr) if as_json else quotient_in_words(title, found))
    if found.stopped:
        sys.stdout.flush()
        raise found.stopped


def register(app: typer.Typer) -> None:
    without = (
        "solver",
        "no_symmetry",
        "no_shortcuts",
        "compile",
        "tolerance",
        "threads",
        *TABLE_OPTIONS,
    )
    add_game_command(app, quotient, without, arguments=("GAME", NAMING))
