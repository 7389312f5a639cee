"""Games written with no thought of a compiler. The benchmarks take their larger boards."""

import json
from pathlib import Path

import pytest
from plain import plain_solver, reachable

import cgt
from cgt.compiler.rules import check_compiles
from cgt.solving.catalogue import GAMES

FOLDER = Path(__file__).with_name("ordinary")
SMALL = [
    entry
    for entry in json.loads((FOLDER / "expected.json").read_text())["entries"]
    if entry["positions"] < 100_000
]


def game_in(file, **parameters):
    return GAMES.find(str(FOLDER / file))(**parameters)


@pytest.mark.parametrize("entry", SMALL, ids=lambda entry: entry["file"])
def test_every_position_is_solved_compiled(entry, caplog):
    solution = cgt.solve(game_in(entry["file"], **entry["parameters"]), all=True, compile=True)
    assert (solution.compiled, caplog.text) == (True, "")
    assert (str(solution.outcome()), solution.counts) == (entry["outcome"], entry["counts"])


@pytest.mark.parametrize(
    ("file", "parameters", "solver"),
    [
        ("kalah.py", {"pits": 2, "seeds": 3}, "graph"),
        ("hex.py", {"rows": 2, "cols": 3}, "dfs"),
        ("circular_nim.py", {"n": 4, "height": 3}, "retrograde"),
    ],
)
def test_each_position_is_as_plain_search_has_it(file, parameters, solver):
    game = game_in(file, **parameters)
    solution = cgt.solve(game, solver=solver, remoteness=True, compile=True)
    plain = plain_solver(game)
    assert solution.compiled
    for position in reachable(game, game.start()):
        assert (solution.outcome(position), solution.remoteness(position)) == plain(position)


def test_the_compiled_graph_has_pythons_draws_and_remoteness():
    game = game_in("achi.py", men=3)
    fast, plain = (
        cgt.solve(game, all=True, remoteness=True, compile=each) for each in (True, False)
    )
    assert fast.compiled
    for position in plain.positions():
        assert fast.outcome(position) == plain.outcome(position)
        assert fast.remoteness(position) == plain.remoteness(position)


@pytest.mark.parametrize(
    "game",
    [
        game_in("snort.py"),
        game_in("partizan_subtraction.py", heap=30),
        cgt.games.Domineering(3, 4),
    ],
    ids=lambda game: type(game).__name__,
)
def test_partizan_values_are_the_same_compiled(game):
    fast, plain = cgt.solve(game, compile=True), cgt.solve(game, compile=False)
    assert (fast.compiled, fast.value()) == (True, plain.value())
    assert fast.moves() == plain.moves()


def test_a_board_of_more_than_a_word_compiles():
    game = cgt.games.Domineering(2, 40)
    corner = game.parse("#" * 35 + "...../" + "#" * 35 + ".....")
    solution = cgt.solve(game, corner, compile=True)
    assert (solution.compiled, str(solution.value())) == (True, "1/2")


def test_a_misere_heap_game_compiles():
    game = cgt.games.Octal("0.77", heap=14, misere=True)
    solution, plain = cgt.solve(game, compile=True), plain_solver(game)
    assert solution.compiled
    for position in reachable(game, (9,)):
        assert solution.outcome(position) == plain(position)[0]


def test_dobutsu_shogi_compiles():
    game = game_in("dobutsu.py")
    job = cgt.Job(game, game.start())
    check_compiles(job)
    assert job.history.compiled
