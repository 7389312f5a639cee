"""The board games of examples/ and of `cgt new`, against known results and other rules."""

from random import Random

import pytest
from plain import EXAMPLES, ROOT

import cgt
from cgt.solving.catalogue import GAMES

Hex, Morris, Breakthrough = (
    GAMES.find(str(EXAMPLES / f"{name}.py")) for name in ("hex", "morris", "breakthrough")
)


def random_positions(game, count):
    random, position = Random(0), game.start()
    for _ in range(count):
        yield position
        position = random.choice(list(game.options(position)) or [game.start()])


@pytest.mark.parametrize(
    ("size", "openings"), [(2, "a1 b2"), (3, "a1 a2 b2 c2 c3"), (4, "a1 b2 c3 d4")]
)
def test_the_winning_openings_of_hex(size, openings):
    # They are the short diagonal and, at 3×3, the row across the middle.
    solution = cgt.solve(Hex(size), compile=size == 4)
    assert sorted(move.name for move in solution.best_moves()) == openings.split()


def test_breakthrough_has_the_counts_of_a_plain_solver():
    solution = cgt.solve(Breakthrough(5, 2), all=True, compile=False)
    assert solution.counts == {"win": 1499, "loss": 1848, "draw": 0}


def test_morris_ends_once_a_player_cannot_have_three_men():
    game, unending = Morris(4), GAMES.find(str(ROOT / "tests/boards/morris.py"))(4)
    lost = game.parse("xxx/o../.../....../.../.../...:o unplaced=1")
    assert list(game.options(lost)) == []
    for position in random_positions(game, 300):
        men, unplaced = position
        if len(men.cells(men.mover)) + len(range(0, unplaced, 2)) >= 3:
            assert set(game.options(position)) == set(unending.options(position))


def test_clobber_keeps_its_notation(run):
    answer = run("solve", EXAMPLES / "clobber.py", "xox/ox.", "--moves")
    assert "   1 2 3\n1  x o x\n2  o x .\n" in answer.out
    assert "1,1-2,1" in answer.out


def test_new_writes_a_board_game(run, tmp_path):
    path = tmp_path / "in_a_row.py"
    assert run("new", path, "--board").status == 0
    checked = run("check", path, "--rows", 2)
    assert checked.status == 0
    assert "The rules compile" in checked.out
    assert "The symmetries hold" in checked.out
    # Tic-tac-toe has 765 positions up to symmetry: OEIS A008907.
    answer = run("solve", path, "--all", "--no-compile", "--json").json
    assert (answer["outcome"], answer["positions"]) == ("draw", 765)
    assert "x../.../...:o" in run("play", path, "--two-players", typed="a3\nquit").out
