"""The web server. It runs no game itself: each query goes to a worker."""

import logging
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from cgt.errors import Error, InputError, LimitError
from cgt.views.web.answers import title_of
from cgt.views.web.explorer import ServerOptions
from cgt.views.web.query import Query
from cgt.views.web.supervisor import Displaced, Supervisor

ADDRESS = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


@contextmanager
def application(
    games: Mapping[str, str], options: ServerOptions, opening: str = ""
) -> Iterator[Flask]:
    """Serve `games`, which maps each name on the page to an entry point or a file.

    `opening` is the query of the page that is shown when the address has none.
    """
    app = Flask(__name__)
    # A foreign Host is another site's name, rebound to this machine.
    app.config.update(TRUSTED_HOSTS=[ADDRESS, "localhost"], MAX_CONTENT_LENGTH=1 << 20)
    # With a worker each, the board still moves during a long solve.
    rules, solver = Supervisor(options), Supervisor(options)
    workers = dict.fromkeys(("game", "turn", "guess"), rules)
    workers |= dict.fromkeys(("ratings", "depths", "reply"), solver)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/catalogue")
    def catalogue() -> dict[str, object]:
        return {"titles": [(name, title_of(name)) for name in games], "opening": opening}

    @app.post("/api/edition")
    def edition() -> dict[str, object]:
        """Return a stamp that changes with a game's file: text, as JavaScript would round it."""
        edited_at = Query.read(request.get_json(), games).edited_at()
        return {"edition": None if edited_at is None else str(edited_at)}

    @app.post(f"/api/<any({', '.join(workers)}):topic>")
    def ask(topic: str) -> dict[str, object]:
        # Only JSON is taken, which another site's page cannot send without permission.
        return workers[topic].ask(topic, Query.read(request.get_json(), games))

    @app.errorhandler(Error)
    def refuse(error: Error) -> tuple[dict[str, object], int]:
        kinds = {"limit": isinstance(error, LimitError), "displaced": isinstance(error, Displaced)}
        return {"error": str(error), **kinds}, 422

    @app.errorhandler(HTTPException)
    def reject(error: HTTPException) -> tuple[dict[str, str], int]:
        return {"error": error.description or error.name}, error.code or 500

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        if request.path.endswith(".js") and response.status_code == 200:
            response.mimetype = "text/javascript"  # Windows may have it registered as plain text
        return response

    with closing(rules), closing(solver):
        yield app


def listen(app: Flask, port: int, announce: Callable[[str], object]) -> None:
    """Announce the page's address, and serve it until Ctrl-C."""
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        raise InputError(f"Port {port} is taken or barred. Give another, or --port 0.") from error
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with listener:
        server = make_server(ADDRESS, port, app, threaded=True, fd=listener.fileno())
        announce(f"http://{ADDRESS}:{listener.getsockname()[1]}/")
        server.serve_forever()
