"""cgt games"""

import dataclasses
import json

import typer

from cgt.cli.columns import aligned
from cgt.cli.command import Command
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
    rows = []
    for record in records:
        about = f"BROKEN: {record['error']}" if "error" in record else record["summary"]
        rows.append([str(record["name"]), str(about)])
    print(*aligned(rows), sep="\n")
    print("\n`cgt solve GAME --help` shows a game's parameters; `cgt new NAME` starts your own.")


def _describe(name: str) -> dict[str, object]:
    try:
        kind = GAMES.find(name)
        defaults = {key: _default(field) for key, field in parameters.fields(kind).items()}
    except Error as error:
        return {"name": name, "error": str(error).partition("\n")[0]}
    summary = text.description(kind).partition("\n")[0]
    return {"name": name, "summary": summary, "parameters": defaults}


def _default(field: dataclasses.Field[object]) -> object:
    # A factory is not called, since it may be slow.
    return None if field.default is dataclasses.MISSING else parameters.shown(field.default)


def register(app: typer.Typer) -> None:
    app.command(cls=Command)(games)
