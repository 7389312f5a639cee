"""Compiled regular expressions give what `re` does."""

import random
import re

from compiler.harness import Compiled, exactly, load
from hypothesis import HealthCheck, Phase, assume, example, given, seed, settings
from hypothesis import strategies as st

import cgt
from cgt.compiler.library.regex_parser import parsed
from cgt.compiler.library.strings import is_plain
from cgt.games import ToadsAndFrogs

LETTERS = "aaabbb1 \n."
SOURCE = """
import re
PATTERN = re.compile({pattern!r})
def f(a, b):
    text = "".join([{letters!r}[a // 10**place % 10] for place in range(b)])
    whole, later = PATTERN.fullmatch(text), PATTERN.match(text, 1)
    return (
        [(found.span(), found.groups()) for found in PATTERN.finditer(text)],
        whole and whole.groups(),
        later and later.span(),
        PATTERN.sub("-", text),
    )
"""
ATOMS = [*"abab.", r"\.", r"\n", r"\x61", r"\d", r"\w", r"\s", r"\W", r"\1"]
SETS = ["[ab]", "[^a]", "[]a-]", r"[^\d\s]", "[.-a]"]
ANCHORS = [r"^", r"$", r"\A", r"\Z", r"\b", r"(?<=a)", r"(?<!b.)", r"(?<=(a|b))"]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{,2}?", "{2,}"]
FORMS = ["{}{}", "{}{}", "{}|{}", "({}){}", "({}|{})", "(?={}){}", "{}(?!{})"]


def larger(patterns):
    joined = st.builds(str.format, st.sampled_from(FORMS), patterns, patterns)
    return joined | st.builds("(?:{}){}".format, patterns, st.sampled_from(REPEATS))


PATTERNS = larger(st.recursive(st.sampled_from(ATOMS + SETS + ANCHORS), larger, max_leaves=8))


@seed(1)
@settings(
    max_examples=3,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(PATTERNS, min_size=3, max_size=3).map("|".join))
@example(r"(\w)\1+?|(?<![ab])\s*$|\b")
@example(r"(?:(a)|(?=(b+))b){1,3}[^\d.]|^")
def test_random_patterns_match_as_in_python(pattern):
    assume(not isinstance(parsed(pattern, 0), str))
    python = load(SOURCE.format(pattern=pattern, letters=LETTERS))["f"]
    compiled, choices = Compiled(python), random.Random(0)
    for _ in range(200):
        text = choices.randrange(10**8), choices.randrange(9)
        assert exactly(compiled(*text)) == exactly(python(*text))


def test_plain_symbols_are_in_no_category():
    symbols = "".join(chr(code) for code in range(0x80, 0x3000) if is_plain(code))
    assert not re.search(r"[\d\s\w]", symbols)


def test_toads_and_frogs_compiles():
    assert cgt.solve(ToadsAndFrogs(), compile=True).compiled
