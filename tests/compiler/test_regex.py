"""Compiled regular expressions give what `re` does, or are declined."""

import functools
import re
from typing import NamedTuple

import pytest
from compiler.harness import TypedCompiled
from hypothesis import example, given, settings
from hypothesis import strategies as st

import cgt
from cgt.compiler.front.types import INT, STR, Struct, Vector
from cgt.compiler.library.regex_machine import _find, _matches
from cgt.compiler.library.regex_parser import parsed
from cgt.games import ToadsAndFrogs

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")


class Program(NamedTuple):
    """What the machine reads of a `Regex`. As an argument, it lets one compile run them all."""

    program: tuple[int, ...]
    slots: int
    groups: int


def spans(found, groups):
    return None if found is None else [found.span(group) for group in range(groups + 1)]


def by_machine(regex, text, start):
    return (
        [spans(found, regex.groups) for found in _matches(regex, text, start)],
        spans(_find(regex, text, start, start, 0), regex.groups),
        spans(_find(regex, text, start, start, len(text)), regex.groups),
    )


def by_re(pattern, text, start):
    return (
        [spans(found, pattern.groups) for found in pattern.finditer(text, start)],
        spans(pattern.match(text, start), pattern.groups),
        spans(pattern.fullmatch(text, start), pattern.groups),
    )


@functools.cache
def machine():
    return TypedCompiled(by_machine, [Struct(Program, (Vector(tuple, INT), INT, INT)), STR, INT])


def assert_matches_as_re_does(regex, texts):
    program = Program(regex.program, regex.slots, regex.groups)
    for text in texts:
        for start in range(min(len(text), 1) + 1):
            assert machine()(program, text, start) == by_re(regex.pattern, text, start)


ATOMS = [*"abab.", r"\.", r"\n", r"\x61", r"\141", r"\d", r"\w", r"\s", r"\W", "{", "]"]
SETS = ["[ab]", "[^a]", "[]a-]", r"[^\d\s]", "[.-a]", r"[\b\n-1]"]
ANCHORS = [r"^", r"$", r"\A", r"\Z", r"\b", r"(?<=a)", r"(?<!b.)", r"(?<=(a|b))"]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,2}", "{,2}?", "{2,}", "{,}"]
FORMS = ["{}{}", "{}{}", "(?:{}|{})", "({}){}", "({}|{})", "(?={}){}", r"({}){}\1", "{}(?:{}|)"]
SYNTAX = [
    *"ab1 \n.^$*+?{}[]()|\\-,:=!<>#P0278é●",
    *("(?:", "(?=", "(?!", "(?<=", "(?<!", "(?P<n>", "(?P=n)", "(?(1)", "(?>", "(?i)", "(?#"),
    *(r"\1", r"\b", r"\B", r"\d", r"\S", r"\u0061", r"\N{DIGIT ONE}", "[^", "{1,2}", "(a)", "(b*)"),
]
TEXTS = st.lists(st.text("aaabbb1 \n.-]{●", max_size=8), min_size=4, max_size=4)


def larger(patterns):
    # Every repeat takes a character, and no group is captured in a negative lookaround.
    return (
        st.builds(str.format, st.sampled_from(FORMS), patterns, patterns)
        | st.builds("(?:{}[^\n]){}".format, patterns, st.sampled_from(REPEATS))
        | st.builds("{}(?!{})".format, patterns, st.sampled_from(ATOMS + SETS))
    )


def unless_refused_by_re(pattern):
    try:
        return re.compile(pattern)
    except re.error:
        return None


SUPPORTED = larger(st.recursive(st.sampled_from(ATOMS + SETS + ANCHORS), larger, max_leaves=6))


@settings(max_examples=150)
@given(SUPPORTED.filter(unless_refused_by_re), TEXTS)
@example(r"(\w)\1+?|(?<![ab])\s*$|\b", ["aab ", "b1 \n"])
@example(r"(?:(a)|(?=(b+))b){1,3}[^\d.]|^", ["abba", "bb1"])
def test_supported_patterns_match_as_in_python(pattern, texts):
    assert_matches_as_re_does(parsed(pattern, 0), texts)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(SYNTAX), max_size=8).map("".join), TEXTS)
def test_any_text_is_declined_or_matches_as_in_python(pattern, texts):
    regex = parsed(pattern, 0)
    if isinstance(regex, str):
        assert regex.endswith("does not compile") == bool(unless_refused_by_re(pattern))
    else:
        assert_matches_as_re_does(regex, texts)


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("(?:(?:a{99}){99}){99}", "so long a repeat"),
        ("a{4000}" * 1000, "so many parts"),
        ("a{4000}|" * 1000, "so many parts"),
        ("(?:)" * 3000, "so many parts"),
        ("(" * 4900 + ")" * 4900, "nests so deeply"),
    ],
    ids=["repeats", "sequence", "alternatives", "length", "depth"],
)
def test_a_huge_pattern_is_declined(pattern, reason):
    assert reason in parsed(pattern, 0)


def test_toads_and_frogs_compiles():
    assert cgt.solve(ToadsAndFrogs(), compile=True).compiled
