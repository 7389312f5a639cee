"""The page of `cgt serve`, in Chromium."""

import os
import re

import pytest
from browsing import (
    button,
    cell,
    enter,
    expect,
    expect_position,
    expect_status,
    held,
    let_go,
    opened,
    served,
)

pytestmark = pytest.mark.slow

COUNTDOWN = """
from dataclasses import dataclass

import cgt

@dataclass(frozen=True)
class Countdown(cgt.Game):
    heap: int = {heap}

    def start(self):
        return self.heap

    def options(self, heap):
        return [heap - {step}] if heap >= {step} else []
"""


def test_hover_click_undo_and_reload(page):
    page.goto("/?game=chomp&set.rows=3&set.width=5")
    expect(page.locator('.move[data-mark="win"]')).to_have_text(["3,4 ✓ wins in 12"])
    expect(page.locator("#line")).to_contain_text("Best play: 3,4 → ")
    expect(cell(page, 2, 3).locator(".badge")).to_have_text("✓")
    cell(page, 1, 3).hover()
    expect(page.locator(".taken")).to_have_count(4)
    cell(page, 1, 3).click()
    expect(page.locator("#last-moves")).to_have_text("Player 1: 2,4")
    expect(page.locator("#board .last")).to_have_count(4)
    button(page, "Undo").click()
    expect_position(page, "5,5,5")
    cell(page, 2, 3).click()
    expect_status(page, "Player 2 to move")
    page.reload()
    expect(page.locator("#verdict")).to_have_text("Player 2 loses against best play.")
    page.get_by_label("Show marks").uncheck()
    expect(page.locator("section, aside").filter(has_text=re.compile("✗|loses"))).to_have_count(0)


def test_keyboard_against_the_machine(page):
    page.goto("/?game=nim&position=2,2&machine=1")
    cell(page, 0, 0).focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#played li")).to_have_count(2)
    expect_position(page, "1,1")
    page.keyboard.press("u")
    expect_position(page, "2,2")
    page.keyboard.press("Enter")
    expect_status(page, "Player 2 (machine) has won")


def test_the_focus_stays_near_a_cell_that_has_gone(page):
    page.goto("/?game=chomp&marks=off")
    cell(page, 2, 3).press("Enter")
    expect_status(page, "Player 2 to move")
    page.keyboard.press("Enter")
    expect_position(page, "7,3,3,3")


def test_a_second_click_chooses_among_moves_and_a_domino_keeps_its_owner(page):
    page.goto("/?game=domineering&position=.../.../...")
    cell(page, 1, 1).click()
    expect(page.locator(".move:visible")).to_have_count(2)
    cell(page, 2, 1).click()
    expect_status(page, "Right (red) to move")
    expect_position(page, ".../.#./.#.")
    expect(page.locator('.cell[data-colour="blue"]')).to_have_count(2)
    expect(cell(page, 1, 1)).to_have_attribute("data-joins", "down")


@pytest.mark.parametrize(("pin", "left"), [(1, "9"), (3, "7,2"), (5, "5,4"), (8, "7,2")])
def test_every_pin_can_be_knocked_down(page, pin, left):
    page.goto("/?game=kayles&marks=off")
    cell(page, 0, pin - 1).click()
    expect(page.locator("#prompt")).to_contain_text("The same cell again")
    cell(page, 0, pin - 1).click()
    expect_position(page, left)


def test_the_controls_and_the_board_stay_put(page):
    page.goto("/?game=chomp&marks=off")

    def places():
        return button(page, "Undo").bounding_box(), cell(page, 0, 0).bounding_box()

    before = places()
    for count, row in enumerate((3, 2), start=1):
        cell(page, row, 0).click()
        expect(page.locator("#played li")).to_have_count(count)
    assert places() == before
    button(page, "Undo").dblclick()
    expect_position(page, "7,7,7,7")


def test_back_and_restart_after_a_reload(page):
    page.goto("/?game=nim&set.heaps=1,1&marks=off")
    cell(page, 0, 0).click()
    expect_status(page, "Player 2 to move")
    page.go_back()
    expect_position(page, "1,1")
    page.go_forward()
    expect_status(page, "Player 2 to move")
    cell(page, 1, 0).click()
    expect_status(page, "Player 2 has won")
    finished = page.url
    page.reload()
    button(page, "Restart").click()
    expect_position(page, "1,1")
    page.goto(finished)  # as from a bookmark, with no moves behind it
    button(page, "Restart").click()
    expect_position(page, "1,1")


def test_a_switch_is_in_play_at_once(page):
    page.goto("/?game=nim&position=1")
    page.get_by_label("misère").check()
    expect(page.locator("#verdict")).to_have_text("Player 1 loses against best play.")
    cell(page, 0, 0).click()
    expect_status(page, "Player 2 has won")


def test_misere_turns_the_points_so_far_round_and_a_player_keeps_their_colour(page):
    page.goto("/?game=kalah&marks=off")
    cell(page, 1, 2).click()
    expect_status(page, "Player 2 (North) to move, behind by 1")
    page.get_by_label("misère").check()
    expect_status(page, "Player 2 (North) to move, ahead by 1")
    enter(page, "1,1,1,1/1,1,1,1 south")
    expect_status(page, "Player 1 (South) to move")


def test_nothing_acts_on_a_turn_that_is_not_yet_shown(page):
    page.goto("/?game=wythoff.py&position=3,4&marks=off")
    expect(page.locator("#board")).to_have_text("3,4")
    page.goto("/?game=domineering&position=./.&marks=off")
    expect_status(page, "Left (blue) to move")
    waiting = held(page, "turn")
    page.locator(".move").click()
    expect(button(page, "Swap who moves")).to_be_disabled()
    let_go(page, "turn", waiting)
    expect_status(page, "Left (blue) has won")


def test_typing_does_not_stop_the_machine_nor_the_machine_the_typing(page):
    waiting = held(page, "reply")
    page.goto("/?game=nim&position=1,2&machine=0")
    expect(page.locator("#verdict.working")).to_be_visible()
    enter(page, "<b>bold</b>")
    expect(page.locator("#error")).to_contain_text("<b>bold</b>")
    let_go(page, "reply", waiting)
    expect_status(page, "Player 2 to move")
    expect_position(page, "<b>bold</b>")


def test_a_double_click_drops_one_disc_and_a_preview_is_a_ghost(page):
    page.goto("/?game=connect-four&marks=off")
    cell(page, 0, 1).dblclick(delay=60)
    expect_status(page, "Player 2 (yellow) to move")
    expect(cell(page, 2, 1)).to_have_class(re.compile("ghost"))
    expect_position(page, "..../..../..../.x..")


def test_a_resting_pointer_gets_a_preview_once_the_machine_has_moved(page):
    waiting = held(page, "reply")
    page.goto("/?game=nim&position=5,4&machine=0&marks=off")
    cell(page, 1, 1).hover()
    expect(page.locator(".taken")).to_have_count(0)
    let_go(page, "reply", waiting)
    expect(page.locator(".taken")).to_have_count(3)


def test_the_mover_and_the_winner_stay_who_they_are(page):
    page.goto("/?game=senet&position=24/26&player=1&throw=2&marks=off")
    expect_status(page, "Player 2 (gold) to move")
    button(page, "Go").click()
    enter(page, "23/26")
    expect(cell(page, 2, 2)).to_have_attribute("data-symbol", "o")
    page.goto("/?game=domineering&position=./.&player=1")
    expect_status(page, "Left (blue) has won")


def test_the_machines_throws_and_moves_stay_in_view(page):
    page.goto("/?game=senet&position=26/29&throw=1&machine=0&marks=off")
    expect(page.locator(".stick.white")).to_have_count(1)
    told = "Player 1 threw 1: 26-15 – falls into the trap at 27, and goes back to 15"
    expect(page.locator("#last-moves")).to_have_text(told)
    expect(cell(page, 1, 5).locator(".number")).to_have_text("15")


def test_the_flagship_fits_the_window(page):
    page.goto("/?game=waldo&marks=off")
    for corner in (cell(page, 0, 0), cell(page, 11, 11)):
        expect(corner).to_be_in_viewport(ratio=1)


def test_a_tap_shows_a_move_before_it_is_made(phone):
    phone.goto("/?game=waldo&position=12^3")
    expect(cell(phone, 2, 10)).to_have_attribute("data-mark", "loss")
    expect(cell(phone, 2, 10).locator(".badge")).to_be_hidden()
    cell(phone, 2, 9).tap()
    expect(phone.locator(".taken")).to_have_count(3)
    expect_position(phone, "12,12,12")
    cell(phone, 2, 9).tap()
    expect_position(phone, "12,12,9")
    enter(phone, "nonsense")
    expect(phone.locator("#error")).to_be_in_viewport(ratio=1)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_first_page_and_a_plugin_without_a_board(page):
    page.goto("/")
    expect(page.locator("#board")).to_have_text("20,30")
    page.get_by_role("link", name="cgt").click()
    page.get_by_role("link", name="Dawson's Chess").click()
    page.get_by_label("Game", exact=True).select_option(label="Chomp")
    page.get_by_label("rows", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect_position(page, "7,7")


def test_points_are_kept_through_a_game_and_a_reload(page):
    page.goto("/?game=dots-and-boxes&set.rows=1&position=xx/x.x/x.+first")
    expect(page.locator(".move")).to_have_text([re.compile(r"wins \(\+2\)"), re.compile("−2")])
    cell(page, 1, 2).click()
    expect_status(page, "Player 1 (blue) to move, ahead by 1")
    page.reload()
    expect_status(page, "Player 1 (blue) to move, ahead by 1")
    cell(page, 2, 3).click()
    expect_status(page, "Player 1 (blue) has won by 2")


def test_a_graph_is_drawn_and_a_node_is_clicked(page):
    page.goto("/?game=snort&set.graph=path:3&marks=off")
    expect(page.locator("#board line")).to_have_count(2)
    cell(page, 0, 1).click()
    expect_status(page, "Left (blue) has won")


def test_an_edit_is_followed_and_a_board_too_large_is_played_by_hand(browser, tmp_path):
    (path := tmp_path / "countdown.py").write_text(COUNTDOWN.format(heap=5, step=1))

    def edit(time, **rules):
        path.write_text(COUNTDOWN.format(**rules))
        os.utime(path, (time, time))

    with served(path, "--time-limit", 1) as address, opened(browser, address) as page:
        page.goto("/?game=countdown.py&marks=off")
        expect_position(page, "5")
        edit(1, heap=8, step=1)
        expect(page.get_by_label("heap")).to_have_value("8")
        expect(page.locator(".move")).to_have_text(["7"])
        edit(2, heap=8, step=3)
        page.locator(".move").dispatch_event("click")
        expect(page.locator("#notice")).to_contain_text("edited")
        expect(page.locator(".move")).to_have_text(["5"])

        page.goto("/?game=domineering&set.rows=8&set.columns=8")
        expect(page.locator("#verdict.working")).to_be_visible()
        page.locator(".move").first.click()
        expect_status(page, "Right (red) to move")
        expect(page.locator("#verdict")).to_contain_text("You can play on by hand")
        page.get_by_label("Machine plays").select_option("1")
        expect(page.locator("#last-moves")).to_contain_text("not proved")


RAID = """
import cgt

STAR = cgt.Layout({"hub": (0, 0), "n": (0, 1), "e": (1, 0), "s": (0, -1), "w": (-1, 0)},
                  [("n", "hub", "s"), ("w", "hub", "e")])

class Raid(cgt.Game):
    def start(self):
        return STAR.pieces(".xoo.")

    def options(self, men):
        for at in men.cells(men.mover):
            for to in STAR.neighbours[at] & men.empty:
                for taken in men.cells(men.opponent):
                    yield men.move(at, to).remove(taken).next()
"""


def test_pieces_are_clicked_in_order(browser, tmp_path):
    (tmp_path / "raid.py").write_text(RAID)
    with served(tmp_path / "raid.py") as address, opened(browser, address) as page:

        def click(*names):
            for name in names:
                page.locator(f'.cell[data-name="{name}"]').click()

        page.goto("/")
        expect_status(page, "Player 1 (black) to move")
        expect(page.locator('.piece[data-colour="white"]')).to_have_count(2)
        expect(page.locator('[data-name="n"] .badge')).to_have_text("✓")
        click("hub", "e", "w")
        expect(page.locator(".begun")).to_have_count(0)
        click("n", "w", "e")
        expect(page.locator("#prompt")).to_have_text("Pick where it goes.")
        click("hub")
        expect(page.locator(".next")).to_have_count(2)
        click("s")
        expect(page.locator("#last-moves")).to_have_text("Player 1: n-hubxs")
        expect_position(page, "x.o..:o")
        expect_status(page, "Player 1 (black) has won")


def test_an_edge_of_hackenbush_is_clicked_anywhere_along_it(page):
    page.goto("/?game=hackenbush&set.graph=ground-a:blue+a-b:red+ground-c:green")
    expect(cell(page, 0, 0)).to_have_class(re.compile("playable"))
    stalk = cell(page, 0, 0).locator(".stroke").bounding_box()
    page.mouse.click(stalk["x"] + stalk["width"] / 2, stalk["y"] + 0.85 * stalk["height"])
    expect_position(page, "3")
    expect(cell(page, 0, 1)).to_have_attribute("data-symbol", ".")


def test_a_sum_is_played_on_the_boards_of_its_games(browser, plugin):
    source = "game = cgt.games.Nim((2,)) + 1 - cgt.games.Hackenbush('ground-a:blue a-b:red')"
    with served(plugin(source)) as address, opened(browser, address) as page:
        page.goto("/")
        expect(page.locator(".term")).to_have_count(3)
        cell(page, 1, 1).click()
        expect_position(page, "2 + 1 + 1")
        expect(cell(page, 1, 0)).to_have_class(re.compile("playable"))
        cell(page, 0, 1).click()
        expect_position(page, "1 + 1 + 1")
