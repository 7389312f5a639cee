"""After a solve: lines of best play and histograms. And partizan games that have no value."""

import tempfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import ROOT, TwoDigraphs, by_horizon, digraphs, partizan_digraphs, plain_sides, reachable

import cgt
from cgt import Outcome
from cgt.games import Domineering, Nim, ToadsAndFrogs
from cgt.solving.catalogue import GAMES
from cgt.values import parse

SUBTRACTION = ROOT / "tests/compiler/ordinary/partizan_subtraction.py"


@settings(max_examples=150)
@given(
    digraphs(acyclic=False) | digraphs(acyclic=True),
    st.sampled_from(["all", "winner", "remoteness"]),
)
def test_a_line_keeps_the_outcome_and_ends(game, wanted):
    plain, position = by_horizon(game, range(len(game.edges))), game.start()
    line = cgt.solve(game, **{wanted: True}).line()
    for move in line:
        assert move.to in game.options(position)
        turns = getattr(game, "turns", None)
        again = turns and turns[position] == turns[move.to]
        assert move.outcome == plain[position][0] == plain[move.to][0] * (1 if again else -1)
        position = move.to
    outcome, moves = plain[game.start()]
    assert outcome == 0 or not game.options(position)
    if wanted == "remoteness" and moves is not None:
        assert len(line) == moves


@settings(max_examples=100)
@given(partizan_digraphs(), st.sampled_from([0, 1]))
def test_a_partizan_line_ends_with_the_right_winner(game, first):
    players, outcome = (
        ("left", "right"),
        plain_sides(game, range(len(game.left)))[game.start()][first],
    )
    line = cgt.solve(game).line(player=players[first])
    assert [move.player for move in line] == [players[(first + n) % 2] for n in range(len(line))]
    if outcome:
        last = line[-1].to if line else game.start()
        assert not (game.left, game.right)[(first + len(line)) % 2][last]
        assert (outcome == 1) == (len(line) % 2 != game.misere)


@given(digraphs(acyclic=False) | digraphs(acyclic=True), st.booleans())
def test_a_histogram_counts_each_remoteness(game, through_a_table):
    with tempfile.TemporaryDirectory() as folder:
        solution = cgt.solve(
            game, remoteness=through_a_table, table=folder if through_a_table else None
        )
        plain = by_horizon(game, list(solution.positions()))
        rows = {
            (row["outcome"], row["remoteness"]): row["positions"] for row in solution.histogram()
        }
        assert rows == Counter((str(Outcome(outcome)), moves) for outcome, moves in plain.values())
        longest = max((worth for worth in plain.values() if worth[0] == 1), default=None)
        assert plain.get(solution.longest()) == longest


@pytest.mark.parametrize("solver", ["dfs", "graph", "retrograde"])
def test_compiled_histograms_agree(run, solver):
    words = "solve", "chomp", "--rows", 3, "--width", 4, "--histogram", "--json"
    found = run(*words, "--solver", solver, "--compile").json
    assert (found["compiled"], found["histogram"]) == (True, run(*words).json["histogram"])
    assert run(*words[:2], found["longest"], "--remoteness", "--json").json["remoteness"] == max(
        row["remoteness"] for row in found["histogram"] if row["outcome"] == "win"
    )


def test_both_in_text(run):
    out = run("solve", "nim", "1,2", "--line", "--histogram").out
    assert "  1. 1 from 2  leaves 1,1  (2 moves to go)\n" in out
    assert "      win           3          1\n" in out
    assert "A longest win is from 1,2" in out


@pytest.mark.parametrize(
    ("words", "is_best"),
    [
        ("nim 3,4 --winner", False),
        ("nim 3,4", False),
        ("domineering --rows 2 --columns 3", False),
        ("nim 3,4 --winner --remoteness", True),
        ("dots-and-boxes --rows 1 --columns 2 --winner", True),
    ],
)
def test_a_line_is_called_best_play_only_if_it_is(run, words, is_best):
    words = "solve", *words.split(), "--line"
    assert run(*words, "--json").json["line_is_best_play"] is is_best
    out = run(*words).out
    assert ("under best play:" in out, "need not hurry" in out) == (is_best, not is_best)


def test_games_without_lines_or_histograms_say_so(run):
    assert "game of chance" in run("solve", "senet", "--pieces", 1, "--line").err
    assert "has no histogram" in run("solve", "domineering", "--histogram").err


@given(partizan_digraphs())
def test_partizan_positions_by_class(game):
    plain = plain_sides(game, reachable(game, game.start()))
    solution = cgt.solve(game, all=True)
    classes = {"left": (1, -1), "right": (-1, 1), "first": (1, 1), "second": (-1, -1)}
    for name, sides in classes.items():
        expected = {position for position in plain if plain[position] == sides}
        assert (set(solution.positions(name)), solution.counts[name]) == (expected, len(expected))
    assert set(solution.positions("draw")) == {each for each in plain if 0 in plain[each]}


def test_outcomes_without_a_value(run):
    for flag, outcome_class in (("--winner", "first"), ("--misere", "second")):
        answer = run("solve", "domineering", "--rows", 2, "--columns", 2, flag, "--json").json
        assert (answer["value"], answer["outcome_class"]) == (None, outcome_class)
    assert answer["outcomes"] == {"left": "loss", "right": "loss"}
    assert run("positions", "domineering", "./.", "--outcome", "left").out == "./.\n"


@pytest.mark.parametrize(("heap", "cause"), [(152, "nested too deeply"), (30, "left out")])
def test_a_value_that_is_too_large_leaves_the_outcome(run, heap, cause):
    result = run("solve", SUBTRACTION, "--heap", heap)
    assert (result.status, len(result.out) < 1000, cause in result.err) == (0, True, True)
    answer = run("solve", SUBTRACTION, "--heap", heap, "--json").json
    assert (answer["value"], answer["outcomes"]) == (None, {"left": "win", "right": "loss"})


def test_a_sum_adds_partizan_games():
    total = cgt.Sum([Domineering(2, 3), ToadsAndFrogs(), Nim((2,))])
    solution = cgt.solve(total)
    assert solution.value() == parse("{2|-1/2} + * + *2")
    assert {move.name[-6:] for move in solution.best_moves()} == {"game 1"}
    misere = cgt.Sum([Domineering(2, 2), Nim((2,))], misere=True)
    plain = plain_sides(misere, reachable(misere, misere.start()))[misere.start()]
    assert tuple(cgt.solve(misere).outcome(None, side) for side in ("left", "right")) == plain
    assert cgt.check_game(cgt.Sum([Domineering(2, 2), Nim((2,))]))


def test_each_line_of_a_batch_has_its_value_if_it_can(run):
    for typed in ("3\n152\n4\n", "152\n3\n4\n"):
        lines = run("solve", SUBTRACTION, "--batch", "-", "--json", typed=typed).lines
        assert {each["position"] for each in lines if each["value"]} == {"3", "4"}
        assert len(lines) == 3


def test_a_sum_names_a_pass():
    total = cgt.Sum([Nim((1,)), TwoDigraphs(left=((0,),))])
    assert [move.name for move in cgt.solve(total).moves(player="left")] == [
        "1 from 1 in game 1",
        "0 in game 2",
    ]


def test_a_later_position_may_have_no_value():
    solution = cgt.solve(GAMES.find(str(SUBTRACTION))())
    assert [move.to for move in solution.best_moves(300)] == [299, 297]
    assert solution.line(300)[-1].player == "left"
    assert solution.best_moves()[0].value is not None
