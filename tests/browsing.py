"""Helpers for the tests that drive Chromium."""

import re
import subprocess
from contextlib import contextmanager

from plain import COMMAND
from playwright.sync_api import expect

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}


@contextmanager
def served(*words):
    words = [*COMMAND, "serve", *map(str, words), "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def opened(browser, address, **device):
    """A page that must raise no error, break no policy and load nothing from outside."""
    device = device or {"viewport": {"width": 1280, "height": 800}}
    page, faults = browser.new_page(base_url=address, **device), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


def cell(page, row, column):
    return page.locator(f'[data-cell="{row},{column}"]')


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_position(page, text):
    expect(page.locator("#position")).to_have_value(text)


def expect_status(page, text):
    expect(page.locator("#status")).to_have_text(text)


def enter(page, position):
    page.get_by_label("Position").fill(position)
    page.keyboard.press("Enter")


def held(page, topic):
    """The requests on a topic, which wait until they are let go."""
    waiting = []
    page.route(f"**/api/{topic}", lambda route: waiting.append(route))
    return waiting


def let_go(page, topic, waiting):
    while not waiting:
        page.wait_for_timeout(20)
    page.unroute(f"**/api/{topic}")  # which lets those that wait go on
