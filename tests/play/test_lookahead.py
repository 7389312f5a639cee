"""The machine player where it cannot solve, against the plain solver."""

import math
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain import Digraph, digraphs, plain_solver

from cgt.games import ConnectFour
from cgt.play import lookahead
from cgt.play.lookahead import look_ahead
from cgt.play.referee import Turn
from cgt.solving.entry import new_job


def chosen(game, position, seconds=math.inf):
    return look_ahead(new_job(game, position).rules, Turn(position, 0), seconds)


def outcome_of_move(game, position, option):
    moves_again = hasattr(game, "turns") and game.turn(position) == game.turn(option)
    return plain_solver(game)(option)[0] * (1 if moves_again else -1)


def count_moves_as_seconds(patch):
    patch.setattr(lookahead, "monotonic", count().__next__)


def misled(game):
    """The same game, with an estimate that means nothing."""
    kind = type("Misled", (type(game),), {"estimate": lambda _, node: node * 7919 % 5 - 2})
    return kind(**vars(game))


@given(digraphs(acyclic=True), st.booleans())
def test_with_time_enough_it_wins_fast_and_loses_slowly(game, has_estimate):
    plain = plain_solver(game)
    for position in filter(game.options, range(len(game.edges))):
        option, is_proved = chosen(misled(game) if has_estimate else game, position)
        outcome, moves = plain(position)
        assert (is_proved, outcome_of_move(game, position, option)) == (True, outcome)
        assert plain(option)[1] == moves - 1 or outcome == 0


@given(digraphs(acyclic=True), st.integers(0, 60), st.booleans())
def test_a_move_that_is_called_proved_is_best(game, moves, has_estimate):
    plain = plain_solver(game)
    played = misled(game) if has_estimate else game
    with pytest.MonkeyPatch.context() as patch:
        count_moves_as_seconds(patch)
        for position in filter(game.options, range(len(game.edges))):
            option, is_proved = chosen(played, position, moves)
            assert option in game.options(position)
            assert outcome_of_move(game, position, option) == plain(position)[0] or not is_proved


@pytest.mark.parametrize("estimate", [ConnectFour.estimate, None])
@pytest.mark.parametrize(
    ("played", "columns", "is_proved"),
    [("4747115571466", "4", True), ("6435532323747", "3", True), ("473", "25", False)],
)
def test_connect_four(played, columns, is_proved, estimate, monkeypatch):
    count_moves_as_seconds(monkeypatch)
    game = type("Four", (ConnectFour,), {"estimate": estimate})(7, 6)
    position = game.parse(played)
    choice = chosen(game, position, 3000)
    assert game.name_move(position, choice.option) in columns
    assert choice.is_proved == is_proved


@pytest.mark.parametrize("moves", [16, 20, 28, 100, 3000])
@pytest.mark.parametrize("played", ["542653513", "24562253466", "572542756"])
def test_it_blocks_a_line_even_in_a_lost_game(played, moves, monkeypatch):
    count_moves_as_seconds(monkeypatch)
    game = ConnectFour(7, 6)
    option, _ = chosen(game, game.parse(played), 2 * moves)
    assert not any(game.has_four(reply[1]) for reply in game.options(option))


@pytest.mark.parametrize("moves", range(4, 8))
def test_a_move_that_is_seen_to_lose_is_given_up_whenever_the_time_ends(moves, monkeypatch):
    count_moves_as_seconds(monkeypatch)
    # From 9, the move to 1 looks best and loses at once. That to 8 starts a long line.
    edges = ((), (0,), (0,), (2,), (3,), (4,), (5,), (6,), (7,), (1, 8))
    game = type("Misled", (Digraph,), {"estimate": lambda _, node: node})(edges)
    assert chosen(game, 9, moves).option == 8


def test_no_move_is_proved_among_options_that_were_left_out(monkeypatch):
    monkeypatch.setattr(lookahead, "LOOKED_AT", 2)
    assert not chosen(Digraph(((), (0,), (0,), (1, 2, 0))), 3).is_proved


def test_a_game_that_cannot_be_solved_in_time_is_played(run):
    words = "play connect-four --columns 9 --rows 9 --second --think 0.2"
    result = run(*words.split(), typed="hint\nquit")
    assert (result.status, result.out.count("(not proved)")) == (0, 2)
