"""How each kind of board is shown and clicked, by mouse and by touch."""

import os
import re

import pytest
from browsing import button, cell, enter, expect, expect_position, expect_status, opened, served

pytestmark = pytest.mark.slow


@pytest.fixture(params=["mouse", "touch"])
def press(request):
    """Opens a game, and presses some cells. Returns the page."""
    page = request.getfixturevalue("page" if request.param == "mouse" else "phone")

    def press(query, *cells):
        if query:
            page.goto(f"/?game={query}&marks=off")
        for place in cells:
            cell(page, *place).click() if request.param == "mouse" else cell(page, *place).tap()
        return page

    return press


def expect_played(page, *moves):
    expect(page.locator("#played li")).to_have_text(list(moves))


@pytest.mark.parametrize(
    ("query", "piece", "target", "move"),
    [
        ("clobber.py&position=xoxo", (0, 0), (0, 1), "Left: 1,1-1,2"),
        ("Hexapawn", (2, 0), (1, 0), "Player 1: a1-a2"),
        ("mu_torere.py", (0, 0), (0, 8), "Player 1: 1-c"),
        ("toads-and-frogs", (0, 1), (0, 2), "Left: 2-3"),
        ("senet&position=1/20&throw=2", (0, 0), (0, 2), "Player 1 threw 2: 1-3"),
        ("Pawns", (0, 0), (0, 1), "Left: '.x..o'"),
        ("Jump", (0, 0), (0, 2), "Player 1: a1-c1xb1"),
    ],
)
def test_a_piece_with_one_move_waits_for_its_target(press, query, piece, target, move):
    page = press(query, piece)
    expect(page.locator("#prompt")).to_have_text("Pick where it goes.")
    press(None, target)
    expect_played(page, move)


@pytest.mark.parametrize(
    ("query", "status", "colours"),
    [
        ("clobber.py", "Left (black) to move", {"black", "white"}),
        (
            "Hexapawn&position=ooo/x../.xx:o&player=1",
            "Player 2 (white) to move",
            {"black", "white"},
        ),
        ("mu_torere.py", "Player 1 (black) to move", {"black", "white"}),
        ("chess.py", "Player 1 (white) to move", {"black", "white"}),
        ("toads-and-frogs", "Left (blue) to move", {"blue", "red"}),
        ("connect-four&position=1,2", "Player 1 (red) to move", {"red", "yellow"}),
        ("Pawns", "Left to move", set()),
    ],
)
def test_the_mover_has_a_colour_that_is_on_the_board(page, query, status, colours):
    page.goto(f"/?game={query}&marks=off")
    expect_status(page, status)
    painted = page.locator(".piece").evaluate_all("all => all.map(each => each.dataset.colour)")
    assert set(filter(None, painted)) == colours


@pytest.mark.parametrize(
    ("game", "occupied", "empty", "move"),
    [("othello.py", (1, 1), (0, 1), "Player 1: b4"), ("Flip", (0, 1), (0, 2), "Player 1: 'xxx.'")],
)
def test_a_disc_that_would_turn_over_is_no_move(page, game, occupied, empty, move):
    page.goto(f"/?game={game}&marks=off")
    cell(page, *occupied).click()
    expect(page.locator(".begun, .touched")).to_have_count(0)
    cell(page, *empty).click()
    expect_played(page, move)


def test_a_typed_position_keeps_its_colours(page):
    page.goto("/?game=othello.py&marks=off")
    expect_status(page, "Player 1 (black) to move")
    enter(page, ".x../.xx./.xo./....:o")
    expect_status(page, "Player 2 (white) to move")
    expect(cell(page, 0, 1).locator(".piece")).to_have_attribute("data-colour", "black")
    enter(page, "..../.ox./.xo./....")
    expect_status(page, "Player 1 (black) to move")


@pytest.mark.parametrize("game", ["node-kayles", "node_kayles.py"])
def test_a_node_is_played_under_its_own_name(page, game):
    page.goto(f"/?game={game}&set.graph=complete:3&marks=off")
    cell(page, 0, 2).hover()
    expect(page.locator(".move.touched")).to_have_text(["2"])
    cell(page, 0, 2).click()
    expect_played(page, "Player 1: 2")


def test_kalah_has_stores_and_a_last_sweep(page):
    page.goto("/?game=kalah&set.pits=2&position=0,3/2,2+south&marks=off")
    north, south = page.locator(".store").first, page.locator(".store").last
    cell(page, 1, 1).hover()
    expect(page.locator(".piece")).to_have_text(["2", "2", "0", "3"])
    expect(north).to_have_attribute("data-becomes", "6")
    expect(south).to_have_attribute("data-becomes", "1")
    cell(page, 1, 1).click()
    expect_status(page, "Player 2 (North) has won by 5")
    expect(page.locator("#caption")).to_have_text("The last sweep gives North 6 seeds.")
    page.goto(page.url + "&from=bookmark")
    expect(page.locator(".store")).to_have_text(["North6", "South1"])
    expect(page.locator(".piece")).to_have_text(["0"] * 4)


def test_kalah_and_its_rules_fit_a_phone(phone):
    phone.goto("/?game=kalah&set.pits=6&marks=off")
    for _ in range(2):
        cell(phone, 1, 5).tap()
    expect_status(phone, "Player 2 (North) to move, behind by 1")
    for part in (*phone.locator(".store").all(), phone.locator("#summary")):
        expect(part).to_be_in_viewport(ratio=1)
    assert phone.locator("#status").evaluate("line => line.scrollWidth <= line.clientWidth")


def test_a_box_is_shown_in_the_colour_of_who_would_take_it(page):
    page.goto("/?game=dots-and-boxes&position=x./x../../.../..+first&marks=off")
    cell(page, 1, 2).click()
    expect_status(page, "Player 2 (red) to move")
    cell(page, 2, 1).hover()
    expect(cell(page, 1, 1)).to_have_attribute("data-colour", "red")


def test_a_counter_of_dawsons_chess_goes_with_its_neighbours(page):
    page.goto("/?game=dawsons-chess&marks=off")
    cell(page, 0, 3).click()
    expect_position(page, "5,2")


def test_a_second_tap_elsewhere_shows_another_move(phone):
    phone.goto("/?game=nim&position=5&marks=off")
    cell(phone, 0, 1).tap()
    cell(phone, 0, 3).tap()
    expect(phone.locator("#prompt")).to_have_text("The same cell again plays 2 from 1")


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("tic-tac-toe&position=xo./ox./..x", ["0,0", "1,1", "2,2"]),
        ("connect-four&position=1,1,2,2,3,3,4", ["3,0", "3,1", "3,2", "3,3"]),
        ("hex.py&set.size=2&position=xo/x.:o", ["0,0", "1,0"]),
    ],
)
def test_the_winning_line_is_marked(page, query, line):
    page.goto(f"/?game={query}&player=1")
    expect(page.locator("#status")).to_contain_text("has won")
    marked = page.locator(".cell.highlight")
    assert marked.evaluate_all("all => all.map(each => each.dataset.cell)") == line


def test_a_position_has_a_value_though_the_mover_has_no_move(page):
    page.goto("/?game=domineering&position=./.&player=1")
    expect(page.locator("#verdict")).to_have_text("The value is 1.")
    button(page, "Swap who moves").click()
    page.locator(".move").click()
    expect_status(page, "Left (blue) has won")
    expect(button(page, "Swap who moves")).to_be_disabled()


def test_a_click_that_leaves_a_begun_move_plays_no_other(page):
    page.goto("/?game=cram&position=.../.%23%23&marks=off")
    cell(page, 0, 0).click()
    cell(page, 0, 2).click()
    expect(page.locator("#prompt")).to_have_text("The same cell again plays 1,2 across")
    cell(page, 0, 2).click()
    expect_played(page, "Player 1: 1,2 across")


def test_typed_parameters_start_with_a_switch(page):
    page.goto("/?game=nim&marks=off")
    page.get_by_label("heaps").fill("1,2")
    page.get_by_label("misère").check()
    expect_position(page, "1,2")
    expect(page.locator("#reversal")).to_contain_text("In misère play")
    expect(page.get_by_label("heaps")).to_have_value("1,2")


def test_an_error_can_be_closed_and_goes_once_the_plugin_is_mended(browser, plugin):
    rules = (
        "class Once(cgt.Game):\n    def start(self): return {}\n    def options(self, n): return []"
    )
    path = plugin(rules.format(1))

    def edit(time, start):
        plugin(rules.format(start))
        os.utime(path, (time, time))

    with served(path) as address, opened(browser, address) as page:
        edit(1, "(")
        page.goto("/")
        expect(page.locator("#error")).to_contain_text("never closed")
        edit(2, "2")
        expect_position(page, "2")
        expect(page.locator("#trouble")).to_be_hidden()
        edit(3, "1 // 0")
        expect(page.locator("#error")).to_contain_text("ZeroDivisionError")
        button(page, "Close").click()
        expect(page.locator("#trouble")).to_be_hidden()
        path.unlink()
        expect(page.locator("#error")).to_contain_text("Cannot read")
        edit(4, "4")
        expect_position(page, "4")


@pytest.mark.parametrize(
    ("played", "reply"),
    [
        ("4747115571466", "4"),
        ("6435532323747", "3"),
        ("473", "[25] – not proved"),
        ("4", r"\d – not proved"),
    ],
)
def test_the_machine_at_connect_four(page, played, reply):
    page.goto(f"/?game=connect-four&set.columns=7&set.rows=6&position={played}&machine=0&marks=off")
    expect(page.locator("#verdict.working")).to_contain_text("The machine is thinking")
    expect(page.locator("#last-moves")).to_have_text(re.compile(f"^Player 1: {reply}$"))
