"""cgt games"""

import dataclasses
import json
from typing import Any

import typer

from cgt.cli.request import Json
from cgt.errors import Error
from cgt.protocol import parameters
from cgt.solving.catalogue import GAMES
from cgt.views import text


def games(as_json: Json = False) -> None:
    """List the installed games."""
    records = [_describe(name) for name in GAMES.installed()]
    if as_json:
        print(json.dumps({"games": records}, default=repr))
        return
    width = max((len(record["name"]) for record in records), default=0)
    for record in records:
        about = f"BROKEN: {record['error']}" if "error" in record else record["summary"]
        print(f"{record['name']:<{width}}  {about}")
    print("\n`cgt solve GAME --help` shows a game's parameters; `cgt new NAME` starts your own.")


def _describe(name: str) -> dict[str, Any]:
    try:
        kind = GAMES.find(name)
        defaults = {key: _default(field) for key, field in parameters.fields(kind).items()}
    except Error as error:
        return {"name": name, "error": str(error).partition("\n")[0]}
    summary = text.description(kind).partition("\n")[0]
    return {"name": name, "summary": summary, "parameters": defaults}


def _default(field: dataclasses.Field[Any]) -> object:
    # A factory is not called, since it may be slow.
    return None if field.default is dataclasses.MISSING else parameters.shown(field.default)


def register(app: typer.Typer) -> None:
    app.command()(games)
