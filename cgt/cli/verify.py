"""cgt verify"""

import json
from typing import Annotated

import typer
from typer import Argument

from cgt.certificates.files import in_words
from cgt.certificates.watching import place_of
from cgt.cli import terminal
from cgt.cli.command import Command
from cgt.cli.request import Debug, Json, Memory, TimeLimit, short_name
from cgt.protocol import parameters
from cgt.runtime.limits import Limits
from cgt.runtime.units import plural
from cgt.solving.catalogue import GAMES
from cgt.study.certificate import Verdict, verify_certificate
from cgt.views import text


def verify(
    game: Annotated[str, Argument(metavar="GAME", help="A game's name, file.py or file.py:Class.")],
    file: Annotated[
        str, Argument(metavar="FILE", help="As written by `cgt solve --certificate FILE`.")
    ],
    as_json: Json = False,
    memory: Memory = None,
    time_limit: TimeLimit = None,
    debug: Debug = False,
) -> None:
    """Check a certificate by the game's plain rules.

    The certificate has the parameters and the position. The exit status is 1 if its strategy fails.
    """
    kind, limits = GAMES.find(game), Limits(memory, time_limit)
    with terminal.working(limits):
        verdict = verify_certificate(kind, file, limits)
    name = short_name(game)
    terminal.print_verdict(_as_json(name, verdict) if as_json else _as_text(name, verdict))
    if verdict.fault is not None:
        raise typer.Exit(terminal.FAULT)


def _position(verdict: Verdict) -> str:
    """Return the text that the position was read from, as `format` may not tell it from others."""
    written = verdict.header.position
    return verdict.rules.format(verdict.rules.start()) if written is None else written.strip()


def _as_text(name: str, verdict: Verdict) -> str:
    rules, header, count, fault = verdict
    claim = in_words(header.claim)
    lines = [
        text.title(name, rules.game),
        f"Position: {_position(verdict)}{', the start' if header.position is None else ''}",
    ]
    if fault is None:
        lines.append(f"Verified, by the rules alone, in {plural(count, 'position')}: {claim}.")
    else:
        lines.append(f"FAULT  At {place_of(fault, rules)}: {fault}.")
        lines.append(f"The certificate does not show that {claim}.")
    return "\n".join(lines)


def _as_json(name: str, verdict: Verdict) -> str:
    rules, header, count, fault = verdict
    record: dict[str, object] = {
        "game": name,
        "parameters": parameters.shown_values(rules.game),
        "position": _position(verdict),
        "claim": header.claim,
        "ok": fault is None,
        "positions": count,
        "fault": None,
    }
    if fault is not None:
        position, side, _ = fault.node
        mover = {"player": side} if side else {}
        record["fault"] = {"position": rules.format(position), **mover, "problem": str(fault)}
    return json.dumps(record, default=repr)


def register(app: typer.Typer) -> None:
    app.command(cls=Command)(verify)
