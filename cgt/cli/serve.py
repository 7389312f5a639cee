"""cgt serve"""

from pathlib import Path
from typing import Annotated, Any, cast
from urllib.parse import urlencode

import typer
from typer import Argument, Option

from cgt.cli.command import GameCommand
from cgt.cli.play import Think
from cgt.cli.request import Misere, Request, Settings, Shared
from cgt.cli.terminal import INTERRUPTED
from cgt.cli.words import Parameters
from cgt.errors import InputError
from cgt.protocol import parameters
from cgt.protocol.edge_notation import Digraph, digraph_notation
from cgt.protocol.graph_notation import as_notation, is_graph
from cgt.runtime import extras
from cgt.runtime.limits import Limits
from cgt.runtime.units import parse_bytes
from cgt.solving.catalogue import GAMES
from cgt.views.text import words as in_words


def serve(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="[GAME [POSITION]]",
            help="The game to open: a name, file.py or file.py:Class; then its parameters, as "
            "--NAME VALUE, and a position other than its start.",
        ),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8765,
    memory: Annotated[str, Option(metavar="SIZE", help="The most for one request.")] = "1GB",
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="Give up on a request after this long.")
    ] = 20,
    table: Annotated[
        str | None, Option(metavar="DIR", help="Answer from this finished table of the game.")
    ] = None,
    think: Think = None,
    settings: Settings = None,
    misere: Misere = None,
) -> None:
    """Explore and play games in a browser, on this machine only. It needs the extra "web"."""
    extras.require("flask", "web")
    from cgt.views.web.app import application, listen
    from cgt.views.web.explorer import ServerOptions

    Limits(memory, time_limit)  # refuses bad ones now, and not at the first request
    games = {name: name for name in GAMES.installed()}
    query = ""
    if words:
        game = words[0]
        name = Path(game).name if ".py" in game.lower() else game.lower().replace("_", "-")
        games = {name: game} | {other: other for other in games if other != name}
        shared = Shared(words, settings, misere, table=table)
        query = "?" + urlencode({"game": name, **_opening(shared, context.obj)}, safe=",/:")
    elif table or settings or misere is not None:
        raise InputError("Name the game first: cgt serve GAME, and then its parameters or table.")

    def announce(address: str) -> None:
        print(f"Open {address}{query} in a browser. Ctrl-C stops the server.", flush=True)

    options = ServerOptions(time_limit, parse_bytes(memory), table, think)
    with application(games, options, query) as app:
        listen(app, port, announce)
    raise typer.Exit(INTERRUPTED)  # the server returns only on Ctrl-C


def _opening(shared: Shared, given: Parameters) -> dict[str, str]:
    """Check the parameters and the position, and return them as the query of the page's URL."""
    assert shared.words
    if not (shared.words[1:] or shared.settings or shared.table or shared.misere is not None):
        return {}  # a parameter that has no default can be given on the page
    request = Request(shared, given)
    position = request.position
    if request.table:
        if not request.table.is_complete:
            raise InputError(
                f"{shared.table} is no finished table. Make it with `cgt solve --all`."
            )
        position = request.solve().job.position if position is None else position
    opening = {
        f"set.{name}": _as_typed(value)
        for name, value in given.values.items()
        if value is not None and parameters.reader(given.fields[name])
    }
    return opening if position is None else opening | {"position": request.rules.format(position)}


def _as_typed(value: Any) -> str:
    """Write a parameter in whole, as the page reads no file."""
    if not is_graph(value):
        return in_words(value)
    return digraph_notation(cast(Digraph, value)) if value.is_directed() else as_notation(value)


def register(app: typer.Typer) -> None:
    app.command(cls=GameCommand)(serve)
