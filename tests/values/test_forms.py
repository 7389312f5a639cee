"""What depends on a game's form, against plain trees of options that are never simplified."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgt import InputError, LimitError
from cgt.values import Value, parse
from cgt.views.calculator import calculate


def tree(left, right):
    return frozenset(left), frozenset(right)


@cache
def canonical(value):
    return tree(map(canonical, value.left), map(canonical, value.right))


@cache
def value_of(game):
    return Value(map(value_of, game[0]), map(value_of, game[1]))


@cache
def minus(game):
    return tree(map(minus, game[1]), map(minus, game[0]))


@cache
def plus(g, h):
    return tree(*({plus(x, h) for x in g[s]} | {plus(g, y) for y in h[s]} for s in (0, 1)))


@cache
def colon(g, h):
    return tree(*(g[side] | {colon(g, y) for y in h[side]} for side in (0, 1)))


@cache
def wins_in_misere(game, side):
    return not game[side] or not all(wins_in_misere(option, 1 - side) for option in game[side])


def in_braces(left, right):
    texts = [",".join(text for text, _ in side) for side in (left, right)]
    return f"{{{texts[0]}|{texts[1]}}}", tree((g for _, g in left), (g for _, g in right))


def compounds(games):
    sides = st.lists(games, max_size=2)
    return st.one_of(
        st.builds(in_braces, sides, sides),
        st.builds(lambda g: (f"-({g[0]})", minus(g[1])), games),
        st.builds(lambda g: (f"+-({g[0]})", tree([g[1]], [minus(g[1])])), games),
        st.builds(lambda g: (f"(-2·({g[0]}))", minus(plus(g[1], g[1]))), names),
        st.builds(lambda g: (f"canonical({g[0]})", canonical(value_of(g[1]))), games),
        st.builds(lambda g, h: (f"({g[0]} + {h[0]})", plus(g[1], h[1])), games, games),
        st.builds(lambda g, h: (f"({g[0]} - {h[0]})", plus(g[1], minus(h[1]))), games, games),
        st.builds(lambda g, h: (f"({g[0]}:{h[0]})", colon(g[1], h[1])), games, games),
    )


NAMES = ["0", "1", "-1", "3", "-2", "1/2", "*", "*2", "^", "v*", "1*", "Tiny(1)"]
names = st.sampled_from([(text, canonical(parse(text))) for text in NAMES])
written = st.recursive(names, compounds, max_leaves=4)  # a text, and its tree


@settings(max_examples=120)
@given(written, names, names)
def test_ordinal_sums_and_misere_play_go_by_the_form_written(g, h, k):
    assert parse(f"{g[0]}:{h[0]}:{k[0]}") == value_of(colon(colon(g[1], h[1]), k[1]))
    classes = [["second", "right"], ["left", "first"]]
    outcome = classes[wins_in_misere(g[1], 0)][wins_in_misere(g[1], 1)]
    assert calculate(f"misere_outcome_class({g[0]})", False).text == outcome


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("{-1|1}:1", "1/2"),
        ("{0|2}:1", "3/2"),
        ("(({-1|1})):1", "1/2"),
        ("-{0|2}:-1", "-3/2"),
        ("ordinal_sum({0|2}, 1)", "3/2"),
        ("{0|2}.OrdinalSum(1)", "3/2"),
        ("({-1|1}:0):1", "1/2"),
        ("(1 - 1):1", "1/2"),
        ("1:{-1|1}", "1"),
        ("canonical({-1|1}):1", "1"),
        ("{0|2}.CanonicalForm:1", "2"),
        ("{0|1000000000000}:1000000000000", "3999999999999/4"),
        ("{-1000000000000*|0}:-999999999999", "-1000000000000"),
        ("(" * 40 + "{-1|1}" + ":1)" * 40, f"{2**40 - 1}/{2**40}"),
        ("misere_outcome_class(*2 + *2)", "second"),
        ("misere_outcome_class(canonical(*2 + *2))", "first"),
        ("norton(1/2, canonical({1/2|}))", "1/2"),
        ("norton(1/2, ^ + ^) = norton(1/2, ^^)", "true"),
        ("left_incentives(1 + *)", "*"),
        ("heat(1 + *, 2)", "{3|-1}"),
    ],
    ids=lambda text: text[:40],
)
def test_each_operation_uses_the_form_that_is_documented(expression, answer):
    assert calculate(expression, False).text.splitlines()[0] == answer


@pytest.mark.parametrize(
    "expression", ["norton(1/2, {1/2|})", "left_incentives({-1|1})", "right_incentives(v + *)"]
)
def test_a_result_that_differs_between_two_forms_is_refused(expression):
    with pytest.raises(InputError, match=r"as it is written.*canonical\("):
        calculate(expression, False)


def test_misere_play_of_a_large_form_is_refused(monkeypatch):
    monkeypatch.setattr("cgt.values.written.MOST_MOVES", 100)
    with pytest.raises(LimitError, match="at most 100 moves"):
        calculate("misere_outcome_class(*20 + *20)", False)
