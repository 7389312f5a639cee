"""Canonical forms, against published values and against the definitions."""

import copy
import pickle
from fractions import Fraction
from functools import cache

import pytest
from forms import numbers, values
from hypothesis import given, settings
from hypothesis import strategies as st

from cgt.errors import InputError, LimitError
from cgt.values import Value, parse

# Text, the same in plain braces, temperature, mean, outcome class. Sources are on GitHub.
CALLS = ["heat(", "norton(", "cool(", "reduced(", "atomic_weight(", ".Heat(", " heat ", "{1|0}"]
PUBLISHED = [
    # aaron-siegel/cgsuite CanonicalShortGameTestCase.scala
    ("0", "0", "-1", "0", "second"),
    ("5", "5", "-1", "5", "left"),
    ("-1/2", "-1/2", "-1/2", "-1/2", "right"),
    ("25/16", "25/16", "-1/16", "25/16", "left"),
    ("*8", None, "0", "0", "first"),
    ("9/8*", "{9/8|9/8}", "0", "9/8", "left"),
    ("^", "{0|{0|0}}", "0", "0", "left"),
    ("v*", "{0|0,{0|0}}", "0", "0", "first"),
    ("6^*", "{6,{6|6}|6}", "0", "6", "left"),
    ("^*6", None, "0", "0", "left"),
    ("73/16v9*8", None, "0", "73/16", "left"),
    ("^[4]", "{{{{0|{0|0}}|{0|0}}|{0|0}}|{0|0}}", "0", "0", "left"),
    ("{0|^<2>}", "{0|{0|{0|0,{0|0}}}}", "0", "0", "left"),
    (
        "{0||0,v*|vv|||{0||0,v*|vv|||vv,{0,v*|vv}},{0||0,v*|vv}|{0||0,v*|vv|||vv,{0,v*|vv}||||vv}}",
        "{{0|{0,{0|0,{0|0}}|{{0|0,{0|0}}|0}}}|{{0|{0,{0|0,{0|0}}|{{0|0,{0|0}}|0}}},{{0|{0,{0|"
        "0,{0|0}}|{{0|0,{0|0}}|0}}}|{0,{0|0,{0|0}}|{{0|0,{0|0}}|0}},{{0|0,{0|0}}|0}}|{{{0|{0,"
        "{0|0,{0|0}}|{{0|0,{0|0}}|0}}}|{0,{0|0,{0|0}}|{{0|0,{0|0}}|0}},{{0|0,{0|0}}|0}}|{{0|0"
        ",{0|0}}|0}}}}",
        "0",
        "0",
        "left",
    ),
    (
        "{0,*,*2,*3,{0,*,*2,*3,*4||*4,v*5|vv*4}||{0,*,*2,*3,*4||*4,v*5|vv*4|||vv*4,{*4,v*5|vv"
        "*4}},{0,*,*2,*3,*4||*4,v*5|vv*4}|{0,*,*2,*3,*4||*4,v*5|vv*4|||vv*4,{*4,v*5|vv*4}||||"
        "vv*4}}",
        None,
        "0",
        "0",
        "first",
    ),
    ("{0||0|v3}", "{0|{0|{{{{0|0}|0}|0}|0}}}", "0", "0", "left"),
    ("{^3|vv}", "{{0|{0|{0|{0|0}}}}|{{0|0,{0|0}}|0}}", "0", "0", "first"),
    ("Tiny(3/2)", "{0|{0|-3/2}}", "0", "0", "left"),
    ("Tiny({3|1})", "{0|{0|{-1|-3}}}", "0", "0", "left"),
    ("Miny({5||3|1})", "{{{5|{3|1}}|0}|0}", "0", "0", "right"),
    ("{1|^^||^}", "{{1|{0|{0,{0|0}|0}}}|{0|{0|0}}}", "0", "0", "left"),
    ("{1|^3||^}", "{{1|{0|{0|{0|{0|0}}}}}|{0|{0|0}}}", "0", "0", "left"),
    ("{3||2*|1*}", "{3|{{2|2}|{1|1}}}", "3/4", "9/4", "left"),
    (
        "{3/2*|1/2||{0|-3},{-1*,{-1/2|-1*}|-5/2}}",
        "{{{3/2|3/2}|1/2}|{0|-3},{{-1/2|{-1|-1}},{-1|-1}|-5/2}}",
        "21/16",
        "-5/16",
        "first",
    ),
]

trees = st.recursive(
    st.just(((), ())),
    lambda options: st.tuples(*[st.lists(options, max_size=3).map(tuple)] * 2),
    max_leaves=25,
)


@cache
def at_most(g, h):
    """The definition, on pairs of tuples of options."""
    return not any(at_most(h, to) for to in g[0]) and not any(at_most(to, g) for to in h[1])


@cache
def value_of(tree):
    return Value(map(value_of, tree[0]), map(value_of, tree[1]))


@cache
def tree_of(value):
    return tuple(map(tree_of, value.left)), tuple(map(tree_of, value.right))


@pytest.mark.parametrize(("text", "plain", "temperature", "mean", "outcome"), PUBLISHED)
def test_published(text, plain, temperature, mean, outcome):
    value = parse(text)
    assert value == parse(plain or text) == parse(str(value))
    assert (value.temperature, value.mean) == (Fraction(temperature), Fraction(mean))
    assert value.outcome_class == outcome


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("{|}", "0"),
        ("{1/4|1}", "1/2"),
        ("{*|*}", "0"),
        ("{999|}", "1000"),
        ("*40+*23", "*63"),
        ("^1000 + v999 + *", "^*"),
        ("{0|^1000}", "^1001*"),
        ("^1000 + +-1", "{1^1000|-1^1000}"),
        ("{2|1} + ^* - 1/2", "{3/2^*|1/2^*}"),
        ("{3|{2|1}}", "{3||2|1}"),
        ("{0||0|-2}", "Tiny(2)"),
        ("-(1 + Tiny(2))", "-1Miny(2)"),
        ("{1*|-1*}", "+-(1*)"),
        ("{^,*|*,v}", "+-{*,^}"),
        ("3+-1", "{4|2}"),
        ("3 + -1", "2"),
        ("-1^", "-1^"),
        ("2-1^", "1v"),
        ("^[3] - ^<3> - ^<2>", "^"),
    ],
)
def test_notation(text, shown):
    assert str(parse(text)) == shown


@settings(max_examples=80)
@given(trees, trees)
def test_order_is_that_of_plain_search(g, h):
    assert (value_of(g) <= value_of(h)) == at_most(g, h)
    canonical = tree_of(value_of(g))
    assert at_most(g, canonical)
    assert at_most(canonical, g)


@given(values, values)
def test_short_cuts_agree_with_the_definitions(g, h):
    assert (g <= h) == at_most(tree_of(g), tree_of(h))
    assert [g < h, g == h, g > h, g.confused_with(h)].count(True) == 1
    assert g == Value(g.left, g.right)
    assert g.birthday == max((to.birthday + 1 for to in g.left + g.right), default=0)
    assert g + h == Value(
        [to + h for to in g.left] + [g + to for to in h.left],
        [to + h for to in g.right] + [g + to for to in h.right],
    )


@given(values, values, values)
def test_ordered_group(g, h, k):
    assert (g + h) + k == g + (k + h)
    assert g + 0 == g
    assert g - g == 0
    assert (g <= h) == (g + k <= h + k) == (-h <= -g)
    assert g <= k or not g <= h <= k


@given(values, values, numbers.map(abs))
def test_cooling(g, h, tax):
    assert (g + h).cool(tax) == g.cool(tax) + h.cool(tax)
    assert (g + h).mean == g.mean + h.mean
    assert (g + h).temperature <= max(g.temperature, h.temperature)
    assert all(g.cool(t).left_stop == x for x, t in g.thermograph.left)
    assert all(g.cool(t).right_stop == x for x, t in g.thermograph.right)
    assert g.is_number or not g.cool(g.temperature).is_number


def test_thermograph():
    walls = parse("{3||2|0}").thermograph
    assert walls.left == ((3, 0), (2, 1))
    assert walls.right == ((2, 0), (2, 1))


@given(values, values)
def test_round_trips(g, h):
    for value in (g, g + h):
        copies = {parse(str(value)), pickle.loads(pickle.dumps(value)), copy.deepcopy(value)}
        assert copies == {value}


def test_mixes_with_numbers():
    assert {Value.of(3), Value([0], [1])} == {3, Fraction(1, 2)}
    assert Fraction(1, 2) < 1 - parse("^") < 1
    assert Value.of(10**30).left == (10**30 - 1,)
    assert parse("1/2") != Fraction(1, 3)
    with pytest.raises(InputError, match="power of two"):
        Value() + Fraction(1, 3)
    with pytest.raises(AttributeError):
        Value().left = ()


@settings(max_examples=250)
@given(
    st.lists(st.sampled_from([*"{}{}|||,()+-*^v/0123 []<>", "+-", "Tiny(", "{1|0}"])).map("".join)
    | st.lists(st.sampled_from([*"012*^,():.·↑↓⇑∗±−½²₂+ ", *CALLS]), max_size=8).map("".join)
    | st.text(max_size=5)
)
def test_any_text_is_read_or_refused(text):
    try:
        value = parse(text)
    except (InputError, LimitError):
        return
    assert parse(str(value)) == value


@pytest.mark.parametrize(
    ("text", "place"),
    [("", 1), ("{1|2", 5), ("{1}", 3), ("1/3", 3), ("1/0", 3), ("{2|1|0}", 5), ("1 2", 3)],
)
def test_mistakes_are_marked(text, place):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert str(caught.value).splitlines()[-1] == " " * (place + 1) + "^"


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000,
        "{" * 5000,
        "+-" * 5000,
        "9" * 5000,
        f"1/{2**1025}",
        "^[9999]",
        "*999 + +-1",
        "heat(" * 5000,
        "*:99999999999",
        "1:-99999999999",
        "heat(^5000, 1)",
        f"{2**1000}·{2**100}",
    ],
    ids=lambda text: text[:10],
)
def test_limits(text):
    with pytest.raises(LimitError):
        parse(text)


def test_long_arithmetic_needs_a_time_limit(run, monkeypatch):
    monkeypatch.setattr("cgt.values.memo.MOST_STEPS", 300)
    with pytest.raises(LimitError, match="over 300 steps"):
        parse("^[70] + Tiny(11) + *77")
    refused = run("value", "^[70] + Tiny(13) + *77")
    assert (refused.status, "--time-limit" in refused.err) == (3, True)
    assert run("value", "^[9] + Tiny(17) + *9", "--time-limit", 600).status == 0


def test_deepest_value_is_usable():
    value = Value()
    for level in range(100):
        value = Value([level + 1], [value])
    assert parse(str(value)) == pickle.loads(pickle.dumps(value)) == value
    assert value.cool(value.temperature + 1) == value.mean


def test_command(run):
    assert run("value", "-1/2", "+", "{2|1}", "--json").json == {
        "value": "{3/2|1/2}",
        "outcome_class": "left",
        "temperature": "1/2",
        "mean": "1",
        "atomic_weight": None,
        "reduced": "{3/2|1/2}",
    }
    assert run("value", "{1|").status == run("value", "1", "--jsno").status == 2
    assert run("value", "^[90] + Tiny(7) + *99", "--time-limit", "0.001").status == 3
