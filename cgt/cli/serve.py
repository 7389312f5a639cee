"""cgt serve"""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer
from typer import Argument, Option

from cgt.cli.terminal import INTERRUPTED
from cgt.runtime import extras
from cgt.runtime.limits import Limits
from cgt.runtime.units import parse_bytes
from cgt.solving.catalogue import GAMES


def serve(
    game: Annotated[
        str | None,
        Argument(metavar="GAME", help="The game to open: a name, file.py or file.py:Class."),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8765,
    memory: Annotated[str, Option(metavar="SIZE", help="The most for one request.")] = "1GB",
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="Give up on a request after this long.")
    ] = 20,
) -> None:
    """Explore and play games in a browser, on this machine only."""
    extras.require("flask", "web")
    from cgt.views.web.app import application, listen

    Limits(memory, time_limit)  # refuses bad ones now, and not at the first request
    games = {name: name for name in GAMES.installed()}
    query = ""
    if game is not None:
        GAMES.find(game)
        name = Path(game).name if ".py" in game.lower() else game.lower().replace("_", "-")
        games = {name: game} | {other: other for other in games if other != name}
        query = "?" + urlencode({"game": name})

    def announce(address: str) -> None:
        print(f"Open {address}{query} in a browser. Ctrl-C stops the server.", flush=True)

    with application(games, time_limit, parse_bytes(memory)) as app:
        listen(app, port, announce)
    raise typer.Exit(INTERRUPTED)  # the server returns only on Ctrl-C


def register(app: typer.Typer) -> None:
    app.command()(serve)
