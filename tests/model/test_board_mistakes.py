"""The mistakes of board games, other than a false symmetry."""

from dataclasses import dataclass, replace

import pytest
from board_games import (
    GRID,
    Again,
    Company,
    Dominoes,
    Drop,
    InARow,
    Named,
    Record,
    Timed,
    TimedTuple,
)
from plain import TakeAway, plain_solver

import cgt
from cgt.compiler.successors import BareRules
from cgt.games import Nim
from cgt.model.job import Job

RARE = cgt.Grid(3, 3).pieces("ox./.xo/...")


def solve(game, position=None, **options):
    return cgt.solve(game, position, **{"compile": False} | options)


# next()


class Forgetful(InARow):
    """Just one move keeps the turn."""

    grid = RARE.layout
    symmetries = ()

    def options(self, pieces):
        for option in super().options(pieces):
            yield option.next() if pieces == RARE and option[2] != "." else option


@pytest.fixture
def no_samples(monkeypatch):
    """Leave it to the solver to meet the move."""
    monkeypatch.setattr(Job, "probe_once", lambda job: None)


@pytest.mark.usefixtures("no_samples")
@pytest.mark.parametrize(("solver", "compile"), [("dfs", False), ("graph", False), ("graph", True)])
def test_a_rare_move_without_next_is_shown_with_both_cures(solver, compile):
    game = Forgetful()
    with pytest.raises(cgt.RulesError) as raised:
        solve(game, all=True, solver=solver, compile=compile)
    move = f"{game.format(RARE)} to {game.format(RARE.put(2, 'x'))} keeps the turn"
    for expected in (move, "def turn(self, position): return position.turn", "add .next()"):
        assert expected in str(raised.value)


def test_the_other_expanders_raise_at_that_move():
    rules = BareRules(Job(Forgetful(), RARE))
    assert len(list(rules.options(RARE.next()))) == 5
    with pytest.raises(AssertionError):
        list(rules.options(RARE))
    with pytest.raises(AssertionError):
        rules.passes_turn(RARE, RARE.put(2, "x"))


@pytest.mark.parametrize("options", [{}, {"winner": True}, {"solver": "proof"}])
def test_a_late_position_is_compared_with_the_first_move_of_the_game(options):
    class Last(InARow):
        def options(self, pieces):
            for option in super().options(pieces):
                yield option if option.empty else option.next()

    with pytest.raises(cgt.RulesError, match="keeps the turn"):
        solve(Last(), GRID.pieces("xox/xo.:o"), **options)


def test_the_cure_names_the_field():
    class Hasty(Timed):
        def options(self, position):
            for left, pieces in super().options(position):
                yield Named(left, pieces.next() if left == 3 else pieces)

    with pytest.raises(cgt.RulesError, match=r"return position\.pieces\.turn"):
        solve(Hasty())


def test_other_kinds_of_game_are_checked():
    class Scoring(Company):
        def options(self, pieces):
            return [each if each[0] == "." else each.next() for each in super().options(pieces)]

    class Chance(Drop):
        def options(self, pieces, throw):
            return [each.next() if throw == 1 else each for each in super().options(pieces, throw)]

    for game in (Scoring(), Chance()):
        with pytest.raises(cgt.RulesError, match="keeps the turn"):
            solve(game, symmetry=False)


@pytest.mark.parametrize("game", [Again(), Dominoes(), cgt.Sum([Nim((2,)), Timed(2)])])
def test_a_game_with_turn_or_with_no_next_is_solved(game):
    solution = solve(game, remoteness=True)
    assert (solution.outcome(), solution.remoteness()) == plain_solver(game)(game.start())


def test_a_move_in_another_term_of_a_sum_needs_no_next():
    class Placing(Dominoes):
        def options(self, pieces):
            return [option.next() for option in super().options(pieces)]

    game = cgt.Sum([Placing(), TakeAway(2)])
    assert solve(game).outcome() == plain_solver(game)(game.start())[0]


def test_a_term_of_a_sum_is_checked():
    class Uneven(Dominoes):
        def options(self, pieces):
            return [each if each[4] == "." else each.next() for each in super().options(pieces)]

    with pytest.raises(cgt.RulesError, match="In Uneven, the move from"):
        solve(cgt.Sum([TakeAway(2), Uneven()]), symmetry=False)


# Positions from outside


@pytest.mark.parametrize(
    ("game", "position", "named"),
    [
        (InARow(), "x../...", "form of the start"),
        (InARow(), (GRID.pieces(), 1), "form of the start"),
        (InARow(), cgt.Grid(3, 2).pieces(), r"on Grid\(3, 2\)"),
        (InARow(), GRID.pieces(sides="XO"), "'X', 'O'"),
        (Timed(), GRID.pieces(), r"form of the start, Named\(left=4"),
        (Timed(), Record(2, GRID.pieces()), "form of the start"),
        (Timed(), Named(2, "x../..."), "form of the start"),
        (TimedTuple(), (GRID.pieces(),), "form of the start"),
        (TimedTuple(), (GRID.pieces(), 2), "form of the start"),
        (cgt.Sum([Dominoes(), Nim((1,))]), (GRID.pieces(), (1,)), r"on Grid\(2, 3\)"),
    ],
)
def test_a_position_of_another_form_is_refused(game, position, named):
    pattern = f"is not a position of .*{named}.*game.parse"
    with pytest.raises(cgt.InputError, match=pattern):
        solve(game, position)
    with pytest.raises(cgt.InputError, match=pattern):
        solve(game, roots=[game.start(), position])
    with pytest.raises(cgt.InputError, match=pattern):
        solve(game, symmetry=False).outcome(position)


def test_pieces_are_no_list_of_roots():
    with pytest.raises(cgt.InputError, match="roots are a list of positions"):
        solve(InARow(), roots=GRID.pieces())


def test_a_game_may_validate_for_itself():
    class Lenient(InARow):
        def validate(self, position):
            return GRID.pieces(position) if isinstance(position, str) else position

    assert solve(Lenient(), "xx./oo.").outcome() is cgt.Outcome.WIN


def test_a_game_may_be_fitted_to_another_board():
    class Fitted(InARow):
        def fitted_to(self, pieces):
            return replace(self, rows=pieces.layout.rows, columns=pieces.layout.columns)

    solution = solve(Fitted(), cgt.Grid(1, 4).pieces("xx.o"))
    assert (solution.game.columns, solution.outcome()) == (4, cgt.Outcome.WIN)


# The declaration


@pytest.mark.parametrize(
    ("members", "named"),
    [
        ({"start": lambda game: (GRID.pieces(), GRID.pieces())}, "the start has 2"),
        ({"symmetries": lambda game: (GRID.mirror,)}, "put @property above it"),
        ({"symmetries": (GRID.symmetries, cgt.SWAP)}, "it holds a tuple"),
        ({"symmetries": (cgt.Grid(3, 3).mirror,)}, "9 cells does not fit 6"),
        ({"options": lambda game, pieces: ["over"] * (pieces != "over")}, "play reaches 'over'"),
    ],
)
def test_symmetries_that_cannot_be_used(members, named):
    with pytest.raises(cgt.RulesError, match=f"Cannot use Faulty.symmetries.*{named}"):
        solve(type("Faulty", (InARow,), members)())


@pytest.mark.parametrize(
    ("members", "line"),
    [
        ({"symmetries": property(lambda game: [GRID.transpose])}, "GRID.transpose"),
        ({"symmetries": property(lambda game: [GRID.mirrored])}, "GRID.mirrored"),
        ({"start": lambda game: GRID.pieces("xx")}, 'GRID.pieces("xx")'),
    ],
)
def test_an_error_while_the_group_is_made_shows_its_line(members, line):
    with pytest.raises(cgt.RulesError, match=r"test_board_mistakes.py, line \d+") as raised:
        solve(type("Faulty", (InARow,), members)(), GRID.pieces())
    assert line in str(raised.value)


def test_any_other_game_may_have_a_member_named_symmetries():
    @dataclass(frozen=True)
    class Flagged(TakeAway):
        symmetries: bool = True

    class Startless(Flagged):
        def start(self):
            raise ValueError("give a position")

    assert solve(Flagged(8), all=True).counted == "reachable"
    assert solve(Startless(), 8).outcome() is cgt.Outcome.LOSS
