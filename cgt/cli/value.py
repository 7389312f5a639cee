"""cgt value"""

import json
import re
from contextlib import nullcontext
from typing import Annotated

import typer
from typer import Argument, Option

from cgt.cli.command import Command
from cgt.cli.request import Json, TimeLimit
from cgt.errors import InputError
from cgt.runtime.limits import Limits
from cgt.values.memo import bounded, watched
from cgt.views.calculator import calculate


def value(
    words: Annotated[
        list[str], Argument(metavar="EXPRESSION", help='Such as "{2|1} + ^* - 1/2", in quotes.')
    ],
    as_json: Json = False,
    time_limit: TimeLimit = None,
    debug: Annotated[bool, Option("--debug", hidden=True)] = False,
) -> None:
    """Simplify or compare game values.

    Write them in CGSuite's notation, or as papers print them: "{1|0} > 0", "1:1", "heat(↑∗, 2)"
    or "is_all_small(^)".
    """
    if unknown := [word for word in words if re.match("--(?!Tiny|Miny|v+\\b)[a-zA-Z]{2}", word)]:
        raise InputError(f"No such option: {unknown[0]}. There are --json and --time-limit.")
    limits = Limits(time_limit=time_limit)
    steps = nullcontext() if time_limit else bounded("To go further, give a --time-limit.")
    with limits.meter(), watched(limits.check_time), steps:
        answer = calculate(" ".join(words), as_json)
    print(json.dumps(answer.facts) if as_json else answer.text)


def register(app: typer.Typer) -> None:
    app.command(cls=Command, context_settings={"ignore_unknown_options": True})(value)
