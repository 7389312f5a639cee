"""Scoring games, through every solver and view."""

import json
import tempfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import EXAMPLES, plain_scores, reachable, scored_dags

import cgt
from cgt.games import DotsAndBoxes, Kalah
from cgt.solving.catalogue import GAMES

COINS = """
class Coins(cgt.ScoringGame):
    def start(self):
        return (8, 15, 3, 7)

    def moves(self, row):
        if row:
            yield "left", row[1:]
            yield "right", row[:-1]

    def points(self, row, option):
        return sum(row) - sum(option)
"""


def check(game, compile, through_a_table):
    plain, positions = plain_scores(game), reachable(game, game.start())
    with tempfile.TemporaryDirectory() as folder:
        wanted = {"all": True, "compile": compile, "table": folder if through_a_table else None}
        assert cgt.solve(game, **wanted).compiled == compile
        solution = cgt.solve(game, **wanted)
        assert [solution.score(each) for each in positions] == list(map(plain, positions))
        rows = {row["score"]: row["positions"] for row in solution.histogram()}
        assert rows == Counter(map(plain, positions))
        assert set(solution.positions("loss")) == {each for each in positions if plain(each) < 0}


@given(scored_dags(), st.booleans())
def test_random_games(game, through_a_table):
    check(game, False, through_a_table)


@settings(max_examples=8)
@given(scored_dags(), st.booleans())
def test_random_games_compiled(game, through_a_table):
    check(game, True, through_a_table)


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("solver", ["dfs", "proof"])
def test_built_in_games(solver, compile):
    for game in (DotsAndBoxes(2, 2), DotsAndBoxes(1, 3, misere=True), Kalah(3, 2, True)):
        solution = cgt.solve(game, solver=solver, compile=compile)
        assert (solution.score(), solution.compiled) == (plain_scores(game)(game.start()), compile)


def test_published_scores():
    """Kalah: two public solvers, with no empty capture."""
    assert [cgt.solve(Kalah(4, seeds), winner=True).score() for seeds in (2, 3)] == [6, 6]
    assert cgt.solve(GAMES.find(str(EXAMPLES / "othello.py"))()).score() == -8


@pytest.mark.parametrize("empty_capture", [False, True])
def test_kalahs_empty_capture(empty_capture):
    game = Kalah(3, empty_capture=empty_capture)
    (option,) = game.options(game.parse("1,0,0/0,0,1"))
    assert game.points(game.parse("1,0,0/0,0,1"), option) == empty_capture


def test_json_and_text(run, plugin):
    coins = plugin(COINS)
    answer = run("solve", coins, "--moves", "--line", "--json").json
    assert (answer["score"], answer["outcome"]) == (11, "win")
    assert answer["best_moves"] == [{"move": "right", "to": "8,15,3", "score": 11}]
    assert [(move["outcome"], move["score"]) for move in answer["moves"]] == [
        ("loss", -3),
        ("win", 11),
    ]
    assert [move["move"] for move in answer["line"]] == ["right", "left", "left", "left"]
    assert "the player to move wins by 11 points" in run("solve", coins).out
    assert '"15,3",win,12' in run("positions", coins, "--format", "csv").out


def test_play_keeps_the_points(run, plugin):
    out = run("play", plugin(COINS), typed="hint\nright\nleft\nn\n").out
    assert "Hint: right is best. It leads to a final score of +11." in out
    assert "Your lead is 7 points." in out
    assert "Your lead is 11 points.\nYou win!" in out


def test_graph_and_plot(run, plugin, tmp_path):
    assert run("graph", plugin(COINS), "--out", tmp_path / "coins.json").status == 0
    graph = json.loads((tmp_path / "coins.json").read_text())
    assert (graph["nodes"][0]["score"], graph["edges"][0]["points"]) == (11, 8)
    pytest.importorskip("matplotlib")
    assert run("plot", "kalah", "--pits", 3, "--seeds", 2, "--out", tmp_path / "k.svg").status == 0
    assert "Score after each move" in (tmp_path / "k.svg").read_text()


def test_a_table_notices_other_points(run, plugin, tmp_path):
    table = ("--table", tmp_path / "table")
    assert run("solve", plugin(COINS), *table).status == 0
    assert run("table", "verify", tmp_path / "table").status == 0
    edited = plugin(COINS.replace("sum(option)", "sum(option) + 1"), "other.py")
    assert "other moves or results" in run("solve", edited, *table, "--accept-edit").err


@pytest.mark.parametrize("flags", [[], ["--compile"], ["--winner"], ["--winner", "--compile"]])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("- sum(option)", "/ 2", "Coins.points() returns"),
        ("def points(self, row, option)", "def score(self, row, option='x')", "TypeError in Coins"),
        (
            "def points(self, row, option):",
            "def score(self, row):\n        return None\n\n    def x(self):",
            "Coins.score() returns None",
        ),
        ("row[:-1]", "row[::-1]", "has a cycle"),
        ("def points(self, row, option)", "def result(self, row, option=())", "Define score()"),
    ],
)
def test_mistakes_are_named(run, plugin, flags, old, new, message):
    result = run("solve", plugin(COINS.replace(old, new)), *flags)
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize("solver", ["dfs", "proof"])
def test_scores_too_large_to_compile_are_still_right(plugin, solver):
    game = GAMES.find(str(plugin(COINS)))()
    row = (8 * 10**20, 15 * 10**20, 3, 7)
    assert cgt.solve(game, row, solver=solver, compile=True).score() == plain_scores(game)(row)


def test_check_names_a_cycle(run, plugin):
    result = run("check", plugin(COINS.replace("row[:-1]", "row[::-1]")))
    assert (result.status, "FAULT  Coins has a cycle" in result.out) == (1, True)
