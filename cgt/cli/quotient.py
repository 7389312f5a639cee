"""cgt quotient"""

import json
import sys
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Json, Request, add_game_command
from cgt.errors import InputError, LimitError
from cgt.protocol import parameters
from cgt.runtime.units import plural
from cgt.solvers.tuned.heaps.rules import no_single_heaps
from cgt.views.heaps import by_heap

if TYPE_CHECKING:
    from cgt.solvers.tuned.quotients.quotient import Quotient

UP_TO, UP_TO_FOR_PROOF = 30, 1000  # the last heap, by default
MOST_UNASKED = 60.0  # seconds, if neither a heap nor a time limit is given


def quotient(
    request: Request,
    up_to: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help=f"The last heap. Default: {UP_TO}, or {UP_TO_FOR_PROOF} in search of a period; "
            f"and then at most {MOST_UNASKED:g} s, without --time-limit.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find and verify the misère quotient of a heap game, which gives the outcome of every sum.

    If a limit is reached, the quotient up to the last heap finished is shown, with exit status 3.
    """
    from cgt.solvers.tuned.quotients.quotient import Quotient

    if request.position is not None:
        raise InputError("A quotient has no position. Give its last heap as --up-to N.")
    if request.shared.misere is False:
        raise InputError("A quotient is for misère play. For normal play, use `cgt sequence`.")
    job = request.job()
    if reason := no_single_heaps(job):
        raise InputError(f"{job.rules.name} has no quotient of heaps: {reason}.")
    found, limits, stopped = Quotient(job), job.limits, None
    seconds = limits.time_limit
    if up_to is None:
        up_to = UP_TO_FOR_PROOF if found.rules.proves_periods else UP_TO
        seconds = limits.time_limit or MOST_UNASKED
    started = limits.now()
    try:
        with terminal.progress(limits), limits.clock(seconds):
            found.reach(up_to)
    except LimitError as error:
        stopped = error
    facts = {
        "game": request.name,
        "parameters": parameters.shown_values(job.game) | {"misere": True},
        "up_to": found.last if stopped else up_to,
        "complete": not stopped,
        **_facts(found),
        "seconds": round(limits.now() - started, 6),
    }
    print(json.dumps(facts, default=repr) if as_json else _in_words(facts, found))
    if stopped:
        sys.stdout.flush()
        raise LimitError(f"Heap {found.last:,} is the last that was finished. {stopped}")


def _facts(found: "Quotient") -> dict[str, Any]:
    from cgt.solvers.tuned.quotients.presentation import Presentation

    written = Presentation(found.monoid)
    return {
        "order": found.monoid.order,
        "p_portion": len(losses := written.losses()),
        "period": found.period.length if found.period else None,
        "preperiod": found.period.start if found.period else None,
        "generators": written.generators,
        "relations": written.relations(),
        "losses": losses,
        "elements": [written.word(found.element([heap])) for heap in range(found.last + 1)],
    }


def _in_words(facts: dict[str, Any], found: "Quotient") -> str:
    extent, shown = f"the heaps up to {found.last:,}", facts["elements"]
    if period := found.period:
        extent, shown = "all heaps", shown[: period.start + period.length]
        verdict = f"Proven: period {period.length:,} from heap {period.start:,} on."
    elif found.rules.proves_periods:
        verdict = "No period is proven by these heaps."
    else:
        verdict = (
            "No period is claimed: they are proven only for subtraction games and codes that end."
        )
    return "\n".join(
        [
            f"The misère quotient of {facts['game']}, for {extent}, has order {facts['order']:,}.",
            "",
            _listed("Generators", facts["generators"]),
            _listed("Relations", facts["relations"]),
            _listed(f"P-portion, of {plural(facts['p_portion'], 'element')}", facts["losses"]),
            "",
            "Each heap's element:",
            *by_heap(shown),
            verdict,
        ]
    )


def _listed(heading: str, entries: list[str]) -> str:
    unbroken = ", ".join(entry.replace(" ", "\0") for entry in entries) or "none"
    return textwrap.fill(f"{heading}: {unbroken}", 100, subsequent_indent="  ").replace("\0", " ")


def register(app: typer.Typer) -> None:
    without = ("solver", "no_symmetry", "compile", "tolerance", "threads")
    add_game_command(app, quotient, without=(*without, "table", "accept_edit", "cluster"))
