"""Any text gives a result or a clear error, and what is printed is read back."""

from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import cgt
from cgt import InputError, LimitError, games
from cgt.cli.ranges import Ranges
from cgt.cli.words import Parameters
from cgt.model.kinds import rules_of
from cgt.runtime.units import format_bytes, parse_bytes
from cgt.solving.catalogue import create
from cgt.views.calculator import calculate
from cgt.views.text import parameter

NUMBERS = ["0", "1", "2", "3", "7", "12", "000", "-1", "9" * 30, "٣", "３", "²", "½"]  # noqa: RUF001
MARKS = [*" ,;/|.()[]{}^+-_'\"#:\t\n\0\u00a0\ud800"]
WORDS = ["x", "o", "t", "f", "l", "r", " to ", " from ", "heap", "off", "south", "first", " + "]
PYTHON = ["frozenset(", "int(", "tuple(", "True", "None", "1.5", "'a'", "\\", "if", "0x", "="]
VALUES = [*"*v·↑±<>", "+-", "{1|0}", "{-1|1}", "Tiny(", "heat(", "norton(", "canonical("]
QUESTIONS = ["", "", ".MisereOutcomeClass", ".LeftIncentives", ".latex", " > 0"]


def texts(*words):
    return st.lists(st.sampled_from([*NUMBERS, *MARKS, *words]), max_size=7).map("".join)


def edited(text, edits):
    """The text with some pieces put in, each in the place of none or one of its characters."""
    for place, piece, replaces in edits:
        place %= len(text) + 1
        text = text[:place] + piece + text[place + replaces :]
    return text


pieces = st.sampled_from(["", *NUMBERS, *MARKS, *WORDS, *PYTHON])
edits = st.lists(st.tuples(st.integers(0, 50), pieces, st.booleans()), max_size=2)

GAMES = [getattr(games, name)() for name in games.__all__]
GAMES.append(cgt.Sum([games.Nim(), games.Domineering(2, 2)]))
RULES = [rules_of(game) for game in GAMES]


def check_position(rules, text):
    try:
        position = rules.read(text)
    except InputError:
        return
    assert rules.read(rules.format(position)) == position


def check_move(rules, position, case, text):
    try:
        option = rules.read_move(position, text, case)
    except InputError:
        return
    assert option in rules.options(position, case)
    assert rules.read_move(position, rules.name_move(position, option, case), case) == option


def check_value(text):
    try:
        facts = calculate(text, False).facts
    except (InputError, LimitError):
        return
    if "value" in facts:
        assert calculate(facts["value"], False).facts == facts


def check_parameter(kind, name, text):
    def game_with(text):
        parameters = Parameters(kind, ())
        parameters.set(name, text)
        return create(kind, parameters.values)

    with suppress(InputError):
        Ranges(kind, ()).set(name, text)
    try:
        game = game_with(text)
    except InputError:
        return
    if not (shown := parameter(getattr(game, name))).endswith("..."):
        assert game_with(shown) == game


def check_memory(text):
    try:
        size = parse_bytes(text)
    except InputError:
        return
    assert parse_bytes(format_bytes(size)) == pytest.approx(size, rel=0.05)


@settings(max_examples=25)
@given(texts(*WORDS, *PYTHON), edits, st.integers(0, 99))
def test_positions_and_moves_of_every_built_in_game(text, edits, choice):
    for rules in RULES:
        start = rules.start()
        cases = rules.cases_at(start)
        case = cases[choice % len(cases)]
        options = rules.some_options(start, 100, case)
        option = options[choice % len(options)]
        name = rules.name_move(start, option, case)
        assert rules.read(rules.format(option)) == option
        assert rules.read_move(start, name, case) == option
        for typed in (text, edited(rules.format(option), edits), edited(name, edits)):
            check_position(rules, typed)
            check_move(rules, start, case, typed)


@settings(max_examples=60)
@given(texts(*VALUES * 3), st.sampled_from(QUESTIONS))
def test_the_calculator(text, question):
    check_value(text + question)


PARAMETERS = [
    (games.Nim, "heaps", "1..3,5"),
    (games.Waldo, "rows", "2..4,7"),
    (games.Waldo, "misere", "true,no"),
    (games.Subtraction, "takes", "1,3"),
    (games.Octal, "code", "0.13[7]"),
]


@settings(max_examples=60)
@given(texts("..", "…", "0.", "F", "kayles", "true", "%"), edits)
def test_parameters_ranges_and_octal_codes(text, edits):
    for kind, name, usual in PARAMETERS:
        check_parameter(kind, name, text)
        check_parameter(kind, name, edited(usual, edits))


@given(texts("GB", "k", "MiB", "e", "inf", "nan"), edits)
@example("999999999999999900000", [])
def test_sizes_of_memory(text, edits):
    check_memory(text)
    check_memory(edited("1.5 GB", edits))


@pytest.mark.parametrize(
    ("text", "heaps"),
    [
        ("1_0..12,5", [(10, 5), (11, 5), (12, 5)]),
        ("(1 .. 2; 4…5)", [(1, 4), (1, 5), (2, 4), (2, 5)]),
        ("\u22121..0", [(-1,), (0,)]),
    ],
)
def test_a_range_within_a_tuple_has_whole_numbers_for_ends(text, heaps):
    ranges = Ranges(games.Nim, ())
    ranges.set("heaps", text)
    assert list(ranges.family().ranges["heaps"]) == heaps


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1\u2009200", "thousands"),
        ("()", "empty"),
        (f"{10**400}..{10**400 + 1}", "at most 300 digits"),
        ("9" * 100_001, "at most 100,000 digits"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_range_says_why(text, reason):
    with pytest.raises(InputError, match=reason):
        Ranges(games.Waldo, ()).set("rows", text)


def test_words_in_another_order_are_not_misread():
    nim, senet = games.Nim((3, 3, 3)), games.Senet()
    for text in ("take 2 from heap 3", "2 from 3", "2, heap 3", "2 3"):
        assert nim.parse_move(nim.start(), text) == (3, 3, 1)
    with pytest.raises(ValueError, match="2 from 3"):
        nim.parse_move(nim.start(), "from heap 3 take 2")
    with pytest.raises(ValueError, match="square that the piece leaves"):
        senet.parse_move(senet.start(), "to 9", 2)
