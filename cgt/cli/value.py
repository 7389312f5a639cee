"""cgt value"""

import json
import re
from typing import Annotated

import typer
from typer import Argument, Option

from cgt.cli.request import Json
from cgt.errors import InputError
from cgt.runtime.limits import Limits
from cgt.values import parse
from cgt.values.memo import watched

OUTCOMES = {
    "left": "Left wins, whoever starts.",
    "right": "Right wins, whoever starts.",
    "first": "The first player wins.",
    "second": "The second player wins.",
}


def value(
    words: Annotated[
        list[str], Argument(metavar="EXPRESSION", help='Such as "{2|1} + ^* - 1/2", in quotes.')
    ],
    as_json: Json = False,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="Give up after this long.")
    ] = None,
    debug: Annotated[bool, Option("--debug", hidden=True)] = False,
) -> None:
    """Simplify a sum of game values, written in CGSuite's notation."""
    if unknown := [word for word in words if re.match("--(?!Tiny|Miny|v+\\b)[a-zA-Z]{2}", word)]:
        raise InputError(f"No such option: {unknown[0]}. There are --json and --time-limit.")
    limits = Limits(time_limit=time_limit)
    with limits.meter(), watched(limits.check_time):
        result = parse(" ".join(words))
        record = {
            "value": str(result),
            "outcome_class": result.outcome_class,
            "temperature": str(result.temperature),
            "mean": str(result.mean),
        }
    if as_json:
        print(json.dumps(record))
    else:
        print(record["value"])
        print(OUTCOMES[record["outcome_class"]], end=" ")
        print(f"Temperature {record['temperature']}, mean {record['mean']}.")


def register(app: typer.Typer) -> None:
    app.command(context_settings={"ignore_unknown_options": True})(value)
