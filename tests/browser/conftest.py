"""One Chromium, and one server of every game, for the tests of the page."""

import shutil
import threading
from pathlib import Path

import pytest
from browsing import PHONE, opened
from plain import EXAMPLES
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from cgt.solving.catalogue import GAMES
from cgt.views.web.app import ADDRESS, application
from cgt.views.web.explorer import ServerOptions

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PLUGINS = Path(__file__).with_name("plugins.py")


@pytest.fixture(scope="module")
def address():
    games = {name: name for name in GAMES.installed()}
    games |= {path.name: str(path) for path in EXAMPLES.glob("*.py")}
    games |= {name: f"{PLUGINS}:{name}" for name in ("Hexapawn", "Pawns", "Flip", "Jump")}
    with application(games, ServerOptions(60, 10**9), "?game=wythoff.py") as app:
        server = make_server(ADDRESS, 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{ADDRESS}:{server.port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser, address):
    """One for most of the tests, since a new one takes longer than they do."""
    with opened(browser, address) as page:
        yield page


@pytest.fixture
def page(tab):
    yield tab
    tab.goto("about:blank")
    tab.unroute_all(behavior="ignoreErrors")
    tab.mouse.move(0, 0)


@pytest.fixture
def phone(browser, address):
    with opened(browser, address, **PHONE) as page:
        yield page
