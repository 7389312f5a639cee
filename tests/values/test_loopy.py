"""Loopy values: against CGSuite's published results, and against play on random graphs."""

import copy
import pickle
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import TwoDigraphs, plain_sides

import cgt
from cgt.values import Value, parse
from cgt.values.loopy import order

# From CGSuite's tests: a game, and how its value is printed.
PRINTED = [
    ("{pass|pass}", "dud"),
    ("on & off", "dud"),
    ("x{0|x}", "over"),
    ("over + ^", "over"),
    ("{0|pass} + 5", "5over"),
    ("over - 5", "-5over"),
    ("{pass|3/2}", "3/2under"),
    ("a{{|a}|}", "1 & 0"),
    ("a{1||a|0}", "2 & +-1"),
    ("{0|{dud|},*}", "^ & v*"),
    ("{2&-2|1&-2}", "{2|1} & -2*"),
    ("{pass|*}", "^[on]"),
    ("upon", "^[on]"),
    ("5 + {pass,0|0}", "5^[on]*"),
    ("{-1/4 + *|pass}", "-1/4v[on]"),
    ("{0||0|0,pass}", "^<on>"),
    ("{0,*||*|pass}", "^<on>*"),
    ("5 + {0,pass|0||0}", "5v<on>"),
    ("{on|0||0}", "Miny(on)"),
    ("{0||0|under}", "Tiny(over)"),
    ("{0|||0||0|off}", "{0|Tiny(on)}"),
    ("+-{0|pass}", "+-over"),
    ("+-{5|pass}", "+-(5over)"),
    ("+-{{0|^<on>},{0|^<on>*}}", "+-{{0|^<on>},{0|^<on>*}}"),
    ("+-(^<on> + *)", "0"),
    ("{-1|1}:on", "1under"),
    ("x{0||||0|||x|*||*}", "a{0||||0|||a|*||*}"),
    ("degree(on)", "on"),
    ("degree(over)", "over"),
    ("degree(-1/4v[on])", "^<on>"),
    ("degree({on|0||0})", "Tiny(on)"),
    ("degree({0|Tiny(on)})", "{0||||0|||Miny(on)|0||off}"),
    ("a{0||||0|||a|*||*}.Degree", "{0|a{0|0,{0|||a|0||0}}}"),
    ("a{0,{1|1,{*,{1*|1*,a}|*}}|0}", "a{1|1,{1*|a||*}||0} & a{0,{1|||1*|a||*}|0}"),
    ("a{0,{1|1,{*,{1*|1*,a}|*}}|0} + 1", "a{2|2,{2*|a||1*}||1} & a{1,{2|||2*|a||1*}|1}"),
    ("onside(a{0,{1|1,{*,{1*|1*,a}|*}}|0})", "a{1|1,{1*|a||*}||0}"),
    ("offside(a{0,{1|1,{*,{1*|1*,a}|*}}|0})", "a{0,{1|||1*|a||*}|0}"),
    2 * ("{0|{0||||-1|||-1*,a{0||0|a|||-1*||||-1*}||-2|b{-2,{-1,-1*||-1*|b|||-2}|-2}}}",),
]


@pytest.mark.parametrize(("text", "printed"), PRINTED)
def test_published_values(text, printed):
    value = parse(text)
    assert str(value) == printed
    assert {parse(printed), pickle.loads(pickle.dumps(value)), copy.deepcopy(value)} == {value}


def test_the_attributes_of_a_loopy_value():
    on, over, dud = map(parse, ["on", "over", "dud"])
    assert (over.left, over.right, on.right) == ((0,), (over,), ())
    assert (on - on, over - over) == (dud, parse("over & under"))
    assert (over.upsum(-over), over.downsum(-over), (dud + 5).offside) == (over, -over, -on)
    assert [each.is_stopper for each in (Value.of(1), over, dud)] == [True, True, False]
    assert [each.is_loopfree for each in (over + on - on, parse("{under|1}"))] == [False, True]
    assert [each.is_infinitesimal for each in (over, over - over, on)] == [True, True, False]
    assert [each.outcome_class for each in (over, parse("+-on"), dud)] == ["left", "first", None]
    assert (on + 10**300, 1000 * over, Value([over], [1])) == (on, over, parse("1/2"))
    assert parse("^^^^") < over < parse("1/1024") < on
    assert dud.confused_with(0)
    assert parse("2 & 1") > parse("1 & 0")


def test_latex():
    assert parse("1/2over & v[on]").latex() == (
        r"\frac{1}{2}\mathbf{over} \mathbin{\&} {\downarrow}^{[\mathbf{on}]}"
    )
    assert parse("{0|*,pass}").latex() == r"\{0\mid {*},\mathbf{pass}\}"


@pytest.mark.parametrize(
    "ask",
    [
        *(
            pytest.param(lambda value, name=name: getattr(value, name), id=name)
            for name in (
                *("birthday", "left_stop", "right_stop", "mean", "temperature", "thermograph"),
                *("atomic_weight", "reduced", "is_all_small", "misere_outcome_class"),
                *("left_incentives", "right_incentives"),
            )
        ),
        lambda value: value.cool(1),
        lambda value: Value.of(nimber=1).heat(value),
        lambda value: parse(f"birthday({value})"),
        lambda value: parse(f"norton(1/2, {value})"),
    ],
)
def test_what_is_not_defined_is_an_error(ask):
    for text in ("over", "1 & 0"):
        with pytest.raises(cgt.InputError, match="is defined only for a loopfree value"):
            ask(parse(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pass", "pass can only be an option"),
        ("{1|0+pass}", "pass can only be an option"),
        ("a{0|a+1}", "A label can stand only as an option"),
        ("a{0|a} + a", "expected a value"),
        ("0 & 1", "the onside s must be at least the offside t"),
        ("1 & 0 + 1", "beside & a sum needs brackets"),
        ("1 + 1 & 0", "beside & a sum needs brackets"),
        ("degree(dud)", "no stopper, so it has no degree"),
        ("dud:1", "no stopper, so it has no canonical options"),
        ("{0|pass}:1", "written with a cycle"),
        ("-1.birthday", r"\(-1\).birthday or -\(1.birthday\)"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(cgt.InputError, match=message):
        parse(text)


def test_a_limit_gives_an_error_and_leaves_no_wrong_value(monkeypatch):
    text = "a{0||||0|||a|*||*} + 3/8^[on] - b{1||||1|||b|1*||1*}"
    with monkeypatch.context() as patch:
        patch.setattr(order, "MOST_PAIRS", 5)
        with pytest.raises(cgt.LimitError, match="at most 5 comparisons"):
            parse(text)
    assert parse(text).onside == parse("degree(a{0||||0|||a|*||*})").upsum(parse("-5/8^[on]"))


# Against play


@st.composite
def graphs(draw, most=5):
    """A small partizan graph, whose start is its last node. Some edges only lead down."""
    size = draw(st.integers(1, most))

    def edges():
        tops = [draw(st.sampled_from([node, node + 1, size])) for node in range(size)]
        lists = (
            st.lists(st.integers(0, top - 1), max_size=2) if top else st.just([]) for top in tops
        )
        return tuple(tuple(draw(each)) for each in lists)

    return TwoDigraphs(edges(), edges())


def value_of(game):
    return cgt.solve(game, compile=False).value()


def graph_sum(g, h):
    pairs = list(product(range(len(g.left)), range(len(h.left))))

    def edges(ones, others):
        reached = ([(to, b) for to in ones[a]] + [(a, to) for to in others[b]] for a, b in pairs)
        return tuple(tuple(map(pairs.index, each)) for each in reached)

    return TwoDigraphs(edges(g.left, h.left), edges(g.right, h.right))


def onside_at_most(g, h):
    """Whether Left, second in H - G, can always reply and not stay in G for ever."""
    pairs = list(product(range(len(g.left)), range(len(h.left))))
    alive = set(pairs)
    while True:
        leaving = set()

        def survives(a, b, alive=alive, leaving=leaving):
            return all(
                any((back, b) in leaving for back in g.right[to])
                or any((to, other) in alive for other in h.left[b])
                for to in g.left[a]
            ) and all(
                any((a, back) in alive for back in h.left[to])
                or any((other, to) in alive for other in g.right[a])
                for to in h.right[b]
            )

        while new := {pair for pair in pairs if pair not in leaving and survives(*pair)}:
            leaving |= new
        if leaving == alive:
            return (g.start(), h.start()) in alive
        alive = leaving


def plain_at_most(g, h):
    return onside_at_most(g, h) and onside_at_most(mirror(h), mirror(g))


def mirror(game):
    return TwoDigraphs(game.right, game.left)


def outcomes(value):
    """How each player fares moving first, by the sides: endless play is Left's on the onside."""
    left = -1 if value.onside.onside <= 0 else int(not value.offside.offside <= 0)
    right = -1 if value.offside.offside >= 0 else int(not value.onside.onside >= 0)
    return left, right


@settings(max_examples=150)
@given(graphs(), graphs())
def test_comparisons_agree_with_play(g, h):
    a, b = value_of(g), value_of(h)
    assert (a <= b, b <= a) == (plain_at_most(g, h), plain_at_most(h, g))
    assert (a == b) == (str(a) == str(b)) == (a <= b <= a)
    assert (parse(str(a)), pickle.loads(pickle.dumps(a)), -a) == (a, a, value_of(mirror(g)))


@settings(max_examples=80)
@given(graphs(4), graphs(4))
def test_sums_agree_with_play(g, h):
    both, total = graph_sum(g, h), value_of(g) + value_of(h)
    solution = cgt.solve(both, compile=False)
    played = plain_sides(both, range(len(both.left)))[both.start()]
    assert (solution.outcome(player="left"), solution.outcome(player="right")) == played
    assert solution.value() == total
    if total.onside.is_stopper and total.offside.is_stopper:
        assert outcomes(total) == played


@settings(max_examples=80)
@given(graphs(6), st.randoms(use_true_random=False))
def test_graphs_that_play_alike_print_alike(game, random):
    """Each edge of a doubled graph leads to either copy. Then a game worth 0 is added."""
    size = len(game.left)

    def doubled(edges):
        return tuple(tuple(to + size * random.randrange(2) for to in each) for each in edges * 2)

    zero = TwoDigraphs(((), (0,), (1,)), ((), (0,), (1,)))
    other = graph_sum(TwoDigraphs(doubled(game.left), doubled(game.right)), zero)
    assert str(value_of(other)) == str(value_of(game))


@settings(max_examples=40)
@given(graphs(3), graphs(4))
def test_ordinal_sums_agree_with_play(base, branch):
    below, size = cgt.solve(base, compile=False), len(base.left)

    def edges(own, others):
        return own + tuple((*own[-1], *(size + to for to in each)) for each in others)

    whole = TwoDigraphs(edges(base.left, branch.left), edges(base.right, branch.right))
    left, right = (
        ",".join(f"({below.value(to)})" for to in side[-1]) for side in (base.left, base.right)
    )
    assert parse(f"{{{left}|{right}}}:({value_of(branch)})") == value_of(whole)


def test_work_that_is_stopped_within_a_cycle_leaves_equal_values_equal(monkeypatch):
    def stop(*_):
        raise cgt.LimitError("Stopped.")

    text = "a{55|{55|{55|{{a|55*}|55*}}}}"
    with monkeypatch.context() as patch:
        patch.setattr(order.Order, "are_equal", stop)
        with pytest.raises(cgt.LimitError) as error:  # which keeps alive what was made
            parse(text)
    reached = [parse(text)]
    for value in reached:
        reached += [to for to in value.left + value.right if to not in reached]
    assert ([parse(str(value)) for value in reached], str(error.value)) == (reached, "Stopped.")


@settings(max_examples=60)
@given(graphs(), st.sampled_from(["1/2", "-2", "*3", "1^^^", "-3/4v*3"]))
def test_a_number_ups_and_a_nimber_add_as_their_graph_does(game, text):
    forms = [parse(text)]
    for form in forms:
        forms += [to for to in form.left + form.right if to not in forms]
    forms.reverse()
    left, right = (
        tuple(tuple(map(forms.index, getattr(form, side))) for form in forms)
        for side in ("left", "right")
    )
    assert value_of(game) + parse(text) == value_of(graph_sum(game, TwoDigraphs(left, right)))


def test_large_numbers_and_nimbers_are_not_unfolded():
    assert parse("over + *5000 + ^900") == parse("over")
    assert str(parse("upon + 1000000")) == "1000000^[on]"
