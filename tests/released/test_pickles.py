"""What users have pickled with a release opens in every later one. Never make a fixture again."""

import pickle
from pathlib import Path

import cgt
from cgt import Move, Outcome
from cgt.games import Chomp, Domineering, Kalah, Nim, Octal, Senet, TicTacToe
from cgt.values import parse

HERE = Path(__file__).parent

STORED = {
    "values": [parse(text) for text in ("{2|1} + ^*", "3/4", "*5", "+-{1|*}")],
    "outcome": Outcome.WIN,
    "move": Move("a", (1, 2), Outcome.LOSS, value=parse("^")),
    "board": cgt.Board(["xo"], caption="c"),
    "games": [Nim((1, 2)), TicTacToe(), Octal("0.07"), Domineering(), cgt.Sum([Nim(), Octal()])],
}


def test_pickles_of_the_first_release_open():
    stored = pickle.loads((HERE / "first.pickle").read_bytes())
    assert stored == STORED
    assert stored["games"][0].parse("4 5") == (4, 5)


def test_pickles_that_name_the_modules_in_their_folders_open():
    stored = pickle.loads((HERE / "second.pickle").read_bytes())
    assert stored == STORED | {"more games": [Chomp(3, 4), Kalah(3, 2), Senet(2, misere=True)]}
    assert stored["games"][1].parse("x../.o./...") == TicTacToe().parse("x../.o./...")
