"""The page of `cgt serve`, in Chromium."""

import re
import shutil
import subprocess

import pytest
from plain import COMMAND, EXAMPLES

pytest.importorskip("flask")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def address():
    words = [*COMMAND, "serve", str(EXAMPLES / "wythoff.py"), "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, address):
    """A page that must raise no error, break no policy and load nothing from outside."""
    page, faults = browser.new_page(base_url=address), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


def cell(page, row, column):
    return page.locator(f'[data-cell="{row},{column}"]')


def expect_position(page, text):
    expect(page.locator("#position")).to_have_value(text)


def test_hover_click_undo_and_reload(page):
    page.goto("/?game=chomp&set.rows=3&set.width=5")
    expect(page.locator('.move[data-mark="win"]')).to_have_text(["3,4 ✓ wins"])
    expect(cell(page, 2, 3).locator(".badge")).to_have_text("✓")
    cell(page, 1, 3).hover()
    expect(page.locator(".taken")).to_have_count(4)
    cell(page, 1, 3).click()
    expect_position(page, "5,3,3")
    page.get_by_role("button", name="Undo").click()
    expect_position(page, "5,5,5")
    cell(page, 2, 3).click()
    expect_position(page, "5,5,3")
    page.reload()
    expect(page.locator("#verdict")).to_have_text("Player 2 loses against best play.")
    page.get_by_label("Show marks").uncheck()
    expect(page.locator("main")).not_to_contain_text(re.compile("✗|loses against"))


def test_keyboard_against_the_machine(page):
    page.goto("/?game=nim&position=2,2&machine=1")
    cell(page, 0, 0).focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect_position(page, "1,1")
    page.keyboard.press("u")
    expect_position(page, "2,2")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Player 2 (machine) has won")


def test_a_second_click_chooses_among_moves(page):
    page.goto("/?game=domineering&position=.../.../...")
    cell(page, 1, 1).click()
    expect(page.locator(".move:visible")).to_have_count(2)
    cell(page, 2, 1).click()
    expect_position(page, ".../.#./.#.")
    expect(page.locator("#status")).to_have_text("Right to move")


def test_sticks_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/?game=senet&position=30/29&throw=1")
    expect(page.locator("#throw")).to_contain_text("█ │ │ │")
    expect(page.locator(".move")).to_have_text(["30-off 100.0%"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    cell(page, 2, 9).click()
    expect(page.locator("#status")).to_have_text("Player 1 has won")


def test_a_plugin_without_a_board_and_bad_input(page):
    page.goto("/")
    expect(page.locator("#board")).to_have_text("20,30")
    page.get_by_label("Position").fill("<b>bold</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("<b>bold</b>")
    page.get_by_label("Game").select_option("chomp")
    page.get_by_label("rows", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect_position(page, "7,7")
    expect(page.locator("#error")).to_be_hidden()


def test_points_are_kept_through_a_game_and_a_reload(page):
    page.goto("/?game=dots-and-boxes&set.rows=1&position=xx/x.x/x.+first")
    expect(page.locator(".move")).to_have_text([re.compile(r"wins \(\+2\)"), re.compile("−2")])
    cell(page, 1, 2).click()
    expect(page.locator("#status")).to_have_text("Player 1 to move, ahead by 1")
    page.reload()
    expect(page.locator("#status")).to_have_text("Player 1 to move, ahead by 1")
    cell(page, 2, 3).click()
    expect(page.locator("#status")).to_have_text("Player 1 has won by 2")
