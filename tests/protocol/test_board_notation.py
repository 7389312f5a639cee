"""The default notation and move names of games on `Pieces`."""

import pickle
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgt
from cgt.model.kinds import rules_of

GRID = cgt.Grid(2, 3)
EMPTY = GRID.pieces()
SOME = GRID.pieces("x../.o.:o")


class Phase(Enum):
    PLACE = 1
    SLIDE = 2


class Hand(NamedTuple):
    men: cgt.Pieces
    left: int
    phase: Phase


@dataclass(frozen=True)
class Noted:
    note: str
    board: cgt.Pieces
    last: object


@dataclass(frozen=True)
class Listed(cgt.Game):
    """A game with one position that has moves."""

    first: object = None
    reached: tuple = ()

    def start(self):
        return self.first

    def options(self, position):
        return self.reached if position == self.first else ()


def full_width(text):
    return "".join("\u3000" if mark == " " else chr(ord(mark) + 0xFEE0) for mark in text)


HAND = Listed(Hand(EMPTY, 4, Phase.PLACE))


@pytest.mark.parametrize(
    ("start", "position", "text"),
    [
        (EMPTY, SOME, "x../.o.:o"),
        (EMPTY, "won", "str('won')"),
        (HAND.first, Hand(SOME, -1, Phase.SLIDE), "x../.o.:o left=-1 phase=SLIDE"),
        ((0, EMPTY, ()), (7, SOME, (1, 2)), "x../.o.:o 7 (1, 2)"),
        (Noted("", EMPTY, 0), Noted("a = (", SOME, None), "x../.o.:o note='a = (' last=None"),
        (Noted("", EMPTY, 0), Noted("", SOME, EMPTY), "x../.o.:o note='' last=Pieces('.../...')"),
        ((EMPTY, cgt.Grid(1, 1).pieces()), (SOME, cgt.Grid(1, 1).pieces("x")), None),
        (((EMPTY, 1), 2), ((SOME, 3), 4), None),
    ],
)
def test_positions_are_written_and_read_back(start, position, text):
    game = Listed(start)
    assert game.format(position) == (text or repr(position))
    assert game.parse(game.format(position)) == position
    assert pickle.loads(pickle.dumps(game)).parse(game.format(position)) == position


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from("'\"(),;=<$1a♔\uff58\\"), min_size=2, max_size=2, unique=True),
    st.data(),
)
def test_any_symbols_are_read_back(sides, data):
    text = data.draw(st.text([*sides, "."], min_size=3, max_size=3))
    pieces = cgt.Grid(1, 3).pieces(text, sides)
    for position in (pieces, (pieces.next(), 1), Noted("b c", pieces, (1,))):
        game = Listed(position)
        assert game.parse(game.format(position)) == position


@pytest.mark.parametrize(
    "text",
    [
        "x../.o.:o phase=SLIDE left=3",
        "left = 3, phase = Phase.SLIDE, x.. / .o. : o",
        "x . . . o . :o 3 SLIDE",
        "x../.o.:o,3,<Phase.SLIDE: 2>",
        "'x../.o.:o left=3 phase=SLIDE'",
        "“x../.o.:o” left='3' phase=SLIDE",
        "men=x../.o.:o left=03 phase=SLIDE",
        full_width("x../.o.:o left=3 phase=SLIDE"),
        "('x../.o.:o', 3, SLIDE)",
        repr(Hand(SOME, 3, Phase.SLIDE)),
    ],
)
def test_positions_are_read_as_people_type_them(text):
    assert HAND.parse(text) == Hand(SOME, 3, Phase.SLIDE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x../.o.", "left and phase are missing; .* form '.../... left=4 phase=PLACE'$"),
        ("Pieces('x../.o.') left=1", "phase is missing"),
        ("x../.o. left=1 phase=PLACE age=2", "no field 'age'"),
        ("x../.o. left=1 left=1 phase=PLACE", "left is given twice"),
        ("x../.o. 1 left=1", "left is given twice"),
        ("x../.o. 1 PLACE 2", "'2' is one value too many"),
        ("x../.o. left=many phase=PLACE", "'many' is no value for left"),
        ("x../.o. left=print(1) phase=PLACE", "no value for left"),
        ("x../.o. left=1.5 phase=PLACE", "left is a whole number"),
        ("x../.o left=1 phase=PLACE", "rows of 3, 2 cells"),
        ("x../.z. 1 PLACE", "'z' is no symbol"),
        ("left=1 phase=PLACE", "the board is missing"),
        ("Hand(Pieces('x'), 1, Phase.PLACE)", "has 1 cells"),
    ],
)
def test_a_faulty_position_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        HAND.parse(text)


class Counts(NamedTuple):
    board: cgt.Pieces
    left: int
    taken: int = 0


@dataclass(frozen=True)
class Flagged:
    board: cgt.Pieces
    is_over: bool = False
    seen: tuple = field(default_factory=tuple)


def test_a_field_left_out_has_the_default_of_its_class_and_not_of_the_start():
    counts, flagged = Listed(Counts(EMPTY, 4, 9)), Listed(Flagged(EMPTY, True, (1,)))
    for text in ("x../.o.:o left=2", "x../.o.:o 2", "x . . . o . :o 2"):
        assert counts.parse(text) == Counts(SOME, 2, 0)
    assert flagged.parse("x../.o.:o") == Flagged(SOME, False, ())
    assert flagged.parse("seen=(2,) x../.o.:o") == Flagged(SOME, False, (2,))
    with pytest.raises(ValueError, match=r"^left is missing"):
        counts.parse("x../.o.:o taken=1")


def test_a_string_may_lose_its_quotes_in_a_shell():
    game = Listed(Noted("", EMPTY, 0))
    assert game.parse("x../.o.:o note=12 last=12") == Noted("12", SOME, 12)
    assert game.parse("x../.o.:o note=late last=none") == Noted("late", SOME, None)


def game_of(before, *afters):
    first, *reached = (GRID.pieces(text, ("xX", "oO"), neutral="#") for text in (before, *afters))
    return Listed(first, tuple(reached))


@pytest.mark.parametrize(
    ("before", "named"),
    [
        (".../...", {"b2": ".x./...", "pass": ".../...:o", "a2,b2": "xx./..."}),
        (".../...", {"b2=x": ".x./...", "b2=o": ".o./...", "a1": ".../o.."}),
        ("xo./.o.", {"a2-a1": ".o./xo.", "a2-b2": ".x./.o.", "a2-c2xb2": "..x/.o."}),
        ("xo./.o.", {"c1xb2": "x../.ox", "xb1": "xo./...", "xb2xb1": "x../..."}),
        ("xo./.o.", {"a2-a1=X": ".o./Xo.", "a2-c2xb2=X": "..X/.o.", "a2": "Xo./.o."}),
        ("xo./.o.", {"c2": "xxx/.o.", "a2-a1": ".x./xx.", "a2-b2": "ox./.o."}),
        ("xo./.o.", {"c2/b2": "xxx/.o.", "c2/b1": "xox/.x."}),
        ("xo./...", {"a2-b2": ".xo/..."}),
        ("xx./...", {"a2-c2xb2": "..x/...", "a2-a1,b2-b1": ".../xx."}),
        ("x../...", {"a2-b2/c2": ".x#/...", "a2-b2/b1": ".x./.#.", "a2-b2/a2": "#x./..."}),
        ("x../...", {"a2-b2": "#x./...", "a2-a1": "#../x.."}),
        (".../...", {"b2": ".x./...:o", "b2 again": ".x./..."}),
        ("xo./...", {"a2=o,b2=.,c2=x": "o.x/...:o", "a2-b2": ".xo/...:o"}),
        (".o./...", {"a2=o,b2=.,c2=x": "o.x/...:o", "b2=x,c2=o": ".xo/...:o"}),
        ("xo./...", {"b2-c2": "x.o/...:o", "a2=.,b2=.,a1=x,b1=o": ".../xo."}),
        ("xo./ox.", {"a2=o,b2=x,a1=x,b1=o": "ox./xo.:o"}),
        ("o../...", {"a2-b2/c2": ".o#/..."}),
    ],
)
def test_moves_are_named_by_what_changes(before, named):
    game = game_of(before, *named.values())
    assert [game.name_move(game.first, option) for option in game.reached] == list(named)
    assert tuple(game.parse_move(game.first, name) for name in named) == game.reached


def test_other_fields_are_named_only_to_tell_moves_apart():
    placed, place = EMPTY.put(0, "x"), Phase.PLACE
    named = {
        "b2": Hand(EMPTY.put(1, "x"), 3, place),
        "a2 left=1": Hand(placed, 1, place),
        "a2 left=-1": Hand(placed, -1, place),
        "pass": Hand(EMPTY.next(), 4, place),
        "phase=SLIDE": Hand(EMPTY.next(), 4, Phase.SLIDE),
    }
    game = Listed(HAND.first, tuple(named.values()))
    assert {game.name_move(game.first, option): option for option in game.reached} == named
    assert game.parse_move(game.first, "A2 left = -1") == named["a2 left=-1"]


ODD = cgt.Layout({name: (x, 0) for x, name in enumerate(["a", "xa", "a-xa", "pass"])})
ON_ODD = st.builds(
    lambda text, mover, count: (ODD.pieces(text + mover, ("xX", "o"), neutral="-"), count),
    st.text("xXo-..", min_size=4, max_size=4),
    st.sampled_from(["", ":o"]),
    st.integers(-1, 1),
)


@settings(max_examples=50)
@given(ON_ODD, st.lists(ON_ODD, max_size=20, unique=True))
def test_any_options_have_names_of_their_own(position, options):
    game = Listed(position, tuple(options))
    names = [game.name_move(position, option) for option in options]
    assert [game.parse_move(position, name) for name in names] == options


def test_moves_are_read_loosely_but_never_guessed():
    game = game_of("xo./.o.", ".x./.o.", "..x/.o.", "..x/.o.", ".../xo.", ".o./x..")
    for text in ("a2 b2", "A2B2", "a2xb2", full_width("a2-b2"), "a2 -> b2", ".x./.o."):
        assert game.parse_move(game.first, text) == game.reached[0]
    with pytest.raises(ValueError, match=r"you may mean 'a2-a1xb1' or 'a2-a1xb2'$"):
        game.parse_move(game.first, "a2 a1")
    with pytest.raises(ValueError, match="are 'a2-a1xb1', 'a2-a1xb2', 'a2-b2' and 'a2-c2xb2'"):
        game.parse_move(game.first, "c1")
    numbered = cgt.Layout({name: (x, 0) for x, name in enumerate(["1", "2", "11", "12"])})
    game = Listed(numbered.pieces("x.x."), (numbered.pieces("xx.."),))
    with pytest.raises(ValueError, match="you may mean '11-2'"):
        game.parse_move(game.first, "1-12")


@pytest.mark.parametrize(
    ("before", "after", "texts", "refused"),
    [
        (
            "xo./oo.",
            "..X/.o.",
            ["a2-c2", "a2xc2", "a2-c2xa1xb2", "A2 C2 x a1 x b2 = X", "a2c2a1b2", "a2xc2xa1xb2"],
            ["c2-a2", "a2-a1xc2xb2", "a2-c2xa1xb1", "a2-c2xa1xa1"],
        ),
        (".../...", "xx./x..", ["a1 a2 b2", "b2,a1,a2", "B2A2A1"], ["a1 a2", "a1 a1 a2"]),
        (".o./...", "x../...", ["a2", "a2 b2"], ["b2 a2"]),
        ("xx./...", ".../xx.", ["b2-b1 a2-a1"], ["b1-b2 a1-a2"]),
        ("x../...", ".x#/#..", ["a2-b2", "a2-b2/a1/c2"], ["a2-c2/b2/a1", "a2xb2"]),
        ("xo./...", "o.x/...:o", ["c2=x a2=o b2=.", "c2 b2 a2"], ["b2-a2", "a2=x,b2=.,c2=o"]),
    ],
)
def test_a_move_may_be_cut_short_or_reordered(before, after, texts, refused):
    game = game_of(before, after, f"{before}:o")
    assert {game.parse_move(game.first, text) for text in texts} == {game.reached[0]}
    for text in refused:
        with pytest.raises(ValueError, match="not one of the legal moves"):
            game.parse_move(game.first, text)


def test_a_whole_name_is_not_taken_for_the_start_of_another():
    game = game_of("xo./.o.", ".x./...", ".x./.o.")
    for text in ("a2-b2", "a2 b2", "a2xb2"):
        assert game.parse_move(game.first, text) == game.reached[1]


def test_a_cell_with_a_comma_in_its_name_is_not_reordered():
    layout = cgt.Layout({"1,2": (1, 2), "2,1": (2, 1)})
    game = Listed(layout.pieces(".o"), (layout.pieces("xo"),))
    with pytest.raises(ValueError, match="which are '1,2'"):
        game.parse_move(game.first, "2,1")


class Claim(cgt.PartizanGame):
    def start(self):
        return EMPTY

    def left_options(self, pieces):
        return [pieces.put(cell, "x") for cell in pieces.empty]

    def right_options(self, pieces):
        return [pieces.put(cell, "o") for cell in pieces.empty]


class Thrown(cgt.ChanceGame):
    def start(self):
        return EMPTY

    def throws(self, pieces):
        return [("x", 0.5), ("o", 0.5)] if pieces.empty else []

    def options(self, pieces, throw):
        return [pieces.put(cell, throw) for cell in pieces.empty]


@pytest.mark.parametrize("game", [Claim(), Thrown()])
def test_each_player_or_throw_has_its_own_names(game):
    rules = rules_of(game)
    for case, symbol in zip(rules.cases_at(EMPTY), "xo", strict=True):
        assert rules.name_move(EMPTY, EMPTY.put(0, symbol), case) == "a2"
        assert rules.read_move(EMPTY, "A2", case) == EMPTY.put(0, symbol)
        assert rules.read_move(EMPTY, f"a2={symbol}", case) == EMPTY.put(0, symbol)


def test_a_sum_keeps_the_notation_and_names():
    game = game_of("x../...", ".x./...")
    total = cgt.Sum((game, HAND))
    option = (game.reached[0], HAND.first)
    assert total.parse(total.format(option)) == option
    assert total.name_move(total.start(), option) == "a2-b2 in game 1"
    assert total.parse_move(total.start(), "A2B2 in game 1") == option


def test_the_options_are_listed_once_for_all_their_names():
    calls = []

    class Counted(Listed):
        def options(self, position):
            calls.append(position)
            return self.reached

    game = Counted(EMPTY, tuple(EMPTY.put(cell, "x") for cell in range(6)))
    assert tuple(game.name_move(EMPTY, option) for option in game.reached) == GRID.names
    assert calls == [EMPTY]


def test_a_game_that_has_no_use_for_its_start_is_not_asked_for_a_board():
    class Countdown(cgt.Game):
        def start(self):
            raise NotImplementedError

        def options(self, heap):
            return range(max(heap - 2, 0), heap)

        def format(self, heap):
            return f"#{heap}"

    assert Countdown().board(4) is None
    assert [move.name for move in cgt.solve(Countdown(), 4).moves()] == ["#2", "#3"]
