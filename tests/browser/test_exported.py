"""The file that `cgt export` writes, opened from the disk."""

import re
from contextlib import contextmanager

import pytest
from browsing import PHONE, button, cell, enter, expect, expect_position, expect_status, opened
from plain import EXAMPLES

pytestmark = pytest.mark.slow

HOSTILE = '''
class Hostile(cgt.Game):
    """</script><img src=x onerror="document.title='ran'"> /static/page.js <!-- $& <title>"""

    def start(self):
        return "</script>😀"

    def moves(self, position):
        return [("<b>\\\\1</b>", "\\uffee"), ("plain", "__proto__")] if position[0] == "<" else []

    def parse(self, text):
        return text

    def format(self, position):
        return position
'''


@pytest.fixture
def exported(browser, run, tmp_path):
    @contextmanager
    def exported(*words, query="", **device):
        assert run("export", *words, "--out", tmp_path / "game.html").status == 0
        address = (tmp_path / "game.html").as_uri()
        with opened(browser, address, **device) as page:
            page.goto(address + query)
            yield page

    return exported


def test_it_marks_moves_and_plays_them(exported):
    with exported("chomp", "--rows", 3, "--width", 5, query="?machine=1") as page:
        expect(page.locator('.move[data-mark="win"]')).to_have_text(["3,4 ✓ wins in 12"])
        expect(page.locator("#line")).to_contain_text("Best play: 3,4 → ")
        expect(page.locator("#setup")).to_be_hidden()
        cell(page, 0, 1).click()
        expect_position(page, "1")
        page.reload()
        button(page, "Undo").click()
        expect_position(page, "5,5,5")
        enter(page, "6,6")
        expect(page.locator("#error")).to_contain_text('does not hold "6,6"')
        enter(page, "5,5,4")
        expect_status(page, "Player 2 (machine) to move")


def test_it_keeps_the_points_on_a_phone(exported):
    with exported("kalah", "--pits", 2, "--seeds", 1, **PHONE) as page:
        for _ in range(2):
            cell(page, 1, 1).tap()
        expect_status(page, "Player 1 (South) to move, ahead by 1")
        expect(page.locator(".move")).to_have_text(["1 ✓ wins (+2)"])


def test_either_player_may_move_in_a_partizan_game(exported):
    with exported(EXAMPLES / "clobber.py", "xxo") as page:
        expect(page.locator("#verdict")).to_have_text("Left wins with best play. The value is ^.")
        button(page, "Swap who moves").click()
        expect(page.locator(".move")).to_have_text(["1,3-1,2 ✗ loses"])


def test_it_throws_the_dice(exported):
    with exported(EXAMPLES / "pig.py", "--goal", 4, query="?throw=1") as page:
        expect(page.locator("#verdict")).to_have_text(re.compile(r"Player 1 has a \d+\.\d% chance"))
        page.locator(".move").click()
        expect_status(page, "Player 2 to move")
        expect(page.locator("#throw")).to_have_text(re.compile("^[1-6]$"))


def test_a_plugins_text_stays_text(exported, plugin):
    with exported(plugin(HOSTILE)) as page:
        expect(page.locator("#summary")).to_have_text(HOSTILE.split('"""')[1])
        expect(page.locator("#board")).to_have_text("</script>😀")
        expect(page.locator(".move")).to_have_text([r"<b>\1</b> ✓ wins in 1", "plain ✓ wins in 1"])
        page.locator(".move").first.click()
        expect_status(page, "Player 1 has won")
        expect(page.locator("img, main b")).to_have_count(0)
