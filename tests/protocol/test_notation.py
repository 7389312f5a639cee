import pickle
from dataclasses import dataclass
from enum import Enum, Flag, IntEnum, IntFlag, StrEnum
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgt
from cgt.games import Chomp, ConnectFour, Cram, Nim, Octal, Senet, Subtraction, Waldo
from cgt.protocol import parameters
from cgt.protocol.notation import Notation, parse_ints
from cgt.spaces import Box, Partitions


@pytest.mark.parametrize("game", [Waldo(), Chomp()])
@pytest.mark.parametrize(
    ("text", "rows"), [("12²,7", (12, 12, 7)), ("3¹⁰", (3,) * 10), ("4²3²", (4, 4, 3, 3))]
)
def test_a_superscript_repeats_a_row(game, text, rows):
    assert game.parse(text) == rows


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("subtraction 10⁶", "superscript six"),
        ("nim 1₂,3", "subscript two"),
        ("nim 1½", "one half"),
        ("nim ①②", "circled digit one"),
        ("nim --heaps 2³,1", "superscript three"),
        ("waldo ²", "superscript two"),
        ("waldo --rows 1²", "superscript two"),
        ("octal --code 0.7²", "superscript two"),
        ("senet 1²/3", "superscript two"),
        ("connect-four 1²", "superscript two"),
    ],
)
def test_other_numerals_are_refused_by_name(run, words, named):
    result = run("solve", *words.split())
    assert (result.status, result.out) == (2, "")
    assert named in result.err


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (Nim(), ["1 from 1²"]),
        (Waldo(), ["1x1²"]),
        (Chomp(), ["1²,1"]),
        (Octal(), ["10 to 3²"]),
        (ConnectFour(), ["1²"]),
        (Senet(), ["9²", 2]),
    ],
)
def test_a_superscript_in_a_move_is_refused_by_name(game, words):
    with pytest.raises(ValueError, match="superscript two"):
        game.parse_move(game.start(), *words)


@pytest.mark.parametrize(
    "text",
    ["1 000", "2 050", "1 200;8", "8,1 200", "1 200\t8", "1\u2009200", "1\u2019200", "1,200 1,500"],
)
def test_grouped_thousands_are_ambiguous(text):
    with pytest.raises(ValueError, match=r"ambiguous.*thousands"):
        parse_ints(text)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1 200", (1, 200)),
        ("1, 200, 300", (1, 200, 300)),
        ("1,200", (1, 200)),
        ("1\t200", (1, 200)),
        ("3\u00a05", (3, 5)),
        ("001 002", (1, 2)),
        ("\uff11\uff12\uff0c\uff13", (12, 3)),
    ],
)
def test_lists_that_are_clear(text, numbers):
    assert parse_ints(text) == numbers


@pytest.mark.parametrize("text", ["4 4 5 5 6", "4, 4,5,5,6,", "44 55 6", "4,4 5,5 6"])
def test_ways_to_write_connect_four_moves(text):
    game = ConnectFour(7, 6)
    assert game.format(game.parse(text)).endswith("/...oo../...xxx.")
    assert game.parse(text) == game.parse("44556")


@pytest.mark.parametrize("text", ["44 12", "4 -1", "4 12", "4,4,5 1", "4 4 5\t1", "445 0.5"])
def test_a_score_after_few_moves_is_refused(text):
    with pytest.raises(ValueError, match="followed by a score"):
        ConnectFour(7, 6).parse(text)


@pytest.mark.parametrize(
    ("size", "text", "move", "reason"),
    [
        ((7, 6), "1111111", "move 7, in column 1", "the column is full"),
        ((7, 6), "12121212", "move 8, in column 2", "the game is already won"),
        ((7, 6), "1230", "move 4, in column 0", "no such column"),
        ((4, 4), "4455", "move 3, in column 5", "no such column"),
        ((12, 4), "12,1,13", "move 3, in column 13", "no such column"),
    ],
)
def test_an_illegal_connect_four_move_is_explained(size, text, move, reason):
    board = f"{size[0]} columns and {size[1]} rows.*--columns and --rows"
    with pytest.raises(ValueError, match=f"{move}.*{reason}.*{board}"):
        ConnectFour(*size).parse(text)


class Color(Enum):
    RED = 1
    BLUE = "a, 'b'>"


class Level(IntEnum):
    LOW = 0
    HIGH = 1


class Word(StrEnum):
    YES = "yes"


class Side(Flag):
    N = 1
    E = 2


class Bits(IntFlag):
    A = 1


class Mark(Enum):
    EMPTY = "."
    CROSS = "x"
    DISC = "●"

    def __repr__(self):
        return self.value


class Digit(Enum):
    ONE = 1
    TWO = 2

    def __repr__(self):
        return str(self.value)


class Wall(Flag):
    UP = 1
    DOWN = 2

    def __repr__(self):
        return f"wall-{self.value}"


class Spot(NamedTuple):
    x: int
    mark: Mark


@dataclass(frozen=True)
class Piece:
    color: Color


@dataclass
class Mutable:
    size: int


@dataclass(frozen=True)
class From(cgt.Game):
    first: object

    def start(self):
        return self.first


MEMBERS = [*Color, *Level, *Word, *Mark, Side.N, Side.N | Side.E, Side(0), Bits(9), Wall(3)]


@pytest.mark.parametrize("value", [*MEMBERS, Spot(-1, Mark.CROSS), Piece(Color.RED)], ids=repr)
@pytest.mark.parametrize("start", [None, 0, "a", (), (0, 0), (None, "a")], ids=repr)
def test_members_and_records_parse_back(start, value):
    for position in (value, (value, "<Color.RED: 1>, x", frozenset({value}))):
        game = From(position if start is None else start)
        read = game.parse(game.format(position))
        assert (read, repr(read)) == (position, repr(position))


@pytest.mark.parametrize(
    ("start", "text", "position"),
    [
        ((3, Color.BLUE), "(2, Color.RED)", (2, Color.RED)),
        ((3, Color.BLUE), "2, RED", (2, Color.RED)),
        ((3, 0), "2,Level.HIGH", (2, Level.HIGH)),
        ((3, Level.LOW), "(1, 1)", (1, Level.HIGH)),
        ((3, Digit.ONE), "(2, 2)", (2, Digit.TWO)),
        (Word.YES, "yes", Word.YES),
        (Word.YES, "Word.YES", Word.YES),
        (Side.N, "Side.N | Side.E", Side(3)),
        (Side.N, "Side.N|E", Side(3)),
    ],
)
def test_ways_to_write_a_member(start, text, position):
    read = From(start).parse(text)
    assert (read, repr(read)) == (position, repr(position))


@pytest.mark.parametrize(
    "text",
    [
        "(1, Color.GREEN)",
        "(1, <Color.RED: 2>)",
        "(1, <Side.N: 2>)",
        "(1, Color.__class__)",
        "(1, Color('New', 'A B'))",
        "(1, Mutable(1))",
        "(1, From(1))",
        "(1, print(1))",
        "Color.RED",
    ],
)
def test_text_names_nothing_else(text):
    with pytest.raises(ValueError, match="in the form"):
        From((0, Color.RED)).parse(text)


class Pair(NamedTuple):
    low: int
    high: int


STARTS = [
    0,
    (),
    (0, 0),
    Pair(0, 0),
    "ab",
    ((0,), "a"),
    frozenset({1}),
    Word.YES,
    Spot(0, Mark.DISC),
]
GAMES = [From(start) for start in STARTS]
positions = st.recursive(
    st.sampled_from([0, 5, -1, 1.5, True, "", "5", "int(5)", "'", b"a", Color.RED, Pair(1, 2)]),
    lambda parts: st.lists(parts, max_size=3).map(tuple) | st.frozensets(parts, max_size=3),
    max_leaves=4,
)


@given(positions)
def test_a_position_parses_back_whatever_the_start_is_like(position):
    for game in GAMES:
        assert game.parse(game.format(position)) == position


@pytest.mark.parametrize(
    ("start", "position", "text"),
    [
        ((3, 4), 5, "int(5)"),
        ((3, 4), (5,), "5"),
        ((3, 4), "won", "'won'"),
        (3, (5,), "tuple((5,))"),
        (Pair(1, 2), (), "tuple(())"),
        ("ab", ("a", 1), "tuple(('a', 1))"),
        ("ab", "(1, 2)", "'(1, 2)'"),
    ],
)
def test_a_position_unlike_the_start_is_told_from_a_shorthand(start, position, text):
    assert (From(start).format(position), From(start).parse(text)) == (text, position)


@pytest.mark.parametrize(
    ("start", "text"), [(3, "1.5"), (3, "(1, 2)"), (((1,), 2), "5"), (3, "int('5')"), (3, "0x5")]
)
def test_a_slip_is_no_position_of_another_type(start, text):
    with pytest.raises(ValueError, match=r"number|in the form"):
        From(start).parse(text)


@pytest.mark.parametrize(
    ("position", "text"),
    [
        (np.int64(3), "3"),
        ((np.int64(3), np.uint8(4)), "3,4"),
        (((np.int64(0), np.True_), frozenset({np.int8(-1)})), "((0, True), frozenset({-1}))"),
        (Spot(np.int64(1), Mark.CROSS), "Spot(x=1, mark=x)"),
    ],
)
def test_numpy_numbers_are_written_as_pythons(position, text):
    game = From(position)
    assert (game.format(position), game.parse(text)) == (text, position)


def test_members_written_alike_are_told_apart_or_refused():
    one, other = (Enum(name, "NONE") for name in ("One", "Other"))
    one.__repr__ = other.__repr__ = lambda member: "-"
    notation = Notation((one.NONE, other.NONE))
    assert notation.parse("(-, -)") == (one.NONE, other.NONE)
    with pytest.raises(ValueError, match=r"ambiguous; write One\.NONE or Other\.NONE"):
        notation.parse("(-, -, -)")


def test_check_passes_a_game_whose_start_holds_no_member(run, plugin):
    plugin("import enum\nColor = enum.Enum('Color', 'RED BLUE')", "paints.py")
    path = plugin("""
        import paints
        @dataclass(frozen=True)
        class Dab:
            color: paints.Color
        class Paint(cgt.Game):
            def start(self): return ()
            def options(self, row):
                return [(*row, Dab(color)) for color in paints.Color if len(row) < 3]
    """)
    result = run("check", path)
    assert result.status == 0, result.err


def test_a_notation_pickled_with_only_its_example_still_reads():
    notation = Notation.__new__(Notation)
    vars(notation).update(example=((1,), 2), flat=False)
    assert notation.parse("((3,), 4)") == ((3,), 4)
    assert pickle.loads(pickle.dumps(notation)).parse("((), 4)") == ((), 4)


@pytest.mark.parametrize("number", [np.int64, np.uint8])
def test_numpy_integers_are_stored_as_ints(number):
    def made(n):
        games = [Chomp(n(3), n(4)), Waldo(n(3), n(4)), Cram(n(9), n(9)), ConnectFour(n(7), n(6))]
        games += [Nim((n(1),)), Octal(heap=n(5)), Subtraction((n(2),), n(9)), Senet(n(2))]
        spaces = [Box(n(255)), Box((n(255),) * 9), Partitions(n(200), n(200), length=n(201))]
        return repr([*map(parameters.values, games), *map(vars, spaces)])

    assert made(number) == made(int)
