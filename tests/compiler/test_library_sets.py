"""Compiled sets hold what Python's do, and in Python's order wherever the rules can see it."""

import functools
import textwrap

import pytest
from compiler.harness import Compiled, Trapped, exactly, load
from hypothesis import given, settings
from hypothesis import strategies as st

from cgt.compiler.library import hash_tables, sets
from cgt.compiler.source import NotCompiled

# What each method is given. `s` and `t` are sets, `frozen` a frozenset, `row` a list, `x` an item.
STEPS = {
    "add": ["s.add(x)"],
    "discard": ["s.discard(x)"],
    "remove": ["s.remove(x)"],
    "pop": ["seen.append([s.pop()])"],
    "clear": ["s.clear()"],
    "copy": ["s = t.copy()", "s = set(frozen.copy())", "t = s", "s = set(CONSTANTS[x % 2])"],
    "update": ["s.update(row, t)", "s.update(dict.fromkeys(row))"],
    "intersection_update": ["s.intersection_update(row)"],
    "difference_update": ["s.difference_update(row)"],
    "symmetric_difference_update": ["s.symmetric_difference_update(row)"],
    "union": ["s = s.union(row)", "s = {x, *t, *row}"],
    "intersection": ["s = s.intersection(t, row)"],
    "difference": ["s = s.difference(dict.fromkeys(row), t)", "s = s.difference(row)"],
    "symmetric_difference": ["s = s.symmetric_difference(row)"],
    "__or__": ["s = s | t", "frozen = frozen | s"],
    "__and__": ["s = s & t"],
    "__sub__": ["s = s - t", "frozen = frozenset(t) - {x}"],
    "__xor__": ["s = s ^ t"],
    "__ior__": ["s |= t"],
    "__iand__": ["s &= frozen"],
    "__isub__": ["s -= t"],
    "__ixor__": ["s ^= t"],
}
QUESTIONS = {
    "__contains__": "x in s",
    "issubset": "s.issubset(row), s.issubset(t)",
    "issuperset": "s.issuperset(row), s.issuperset(t)",
    "isdisjoint": "s.isdisjoint(row), s.isdisjoint(t)",
    "__eq__": "s == frozen, s != t",
    "__le__": "s <= t",
    "__lt__": "s < t",
    "__ge__": "s >= frozen",
    "__gt__": "s > frozen",
}
HISTORY = """
CONSTANTS = (frozenset(range(0, 90, 8)), frozenset(range(40)) - frozenset(range(3, 36)))
def f(seed, spread):
    s, t, frozen, seen = set(), set(), frozenset(), []
    for _ in range(40):
        numbers = []
        for _ in range(2 + seed % 5 * (seed % 7)):
            seed = seed * 48271 % 2147483647
            numbers.append(seed >> 4)
        step, x, *row = numbers[0] % {count}, *[n % spread - 2 for n in numbers[1:]]
        if x % 3 == 0:
            s, t = t, set(row)
        try:
{steps}
        except KeyError:
            seen.append([])
        seen += [{view}(s), {view}(frozen), [int(each) for each in ({questions})]]
    return seen
"""
SEEDS = st.integers(1, 2**31 - 2)


@functools.cache
def compiled_with_python(source):
    function = load(source)["f"]
    return Compiled(function, fast_codegen=True), function


def test_every_method_is_covered():
    public = {name for name in dir(set) if not name.startswith("_")}
    written = {name for cls in (sets.Set, sets.Frozenset) for name in vars(cls)}
    written = {name for name in written if callable(getattr(sets.Set, name))}
    assert public <= written == {*STEPS, *QUESTIONS}


def history(view, left_out=()):
    steps = [step for name in STEPS if name not in left_out for step in STEPS[name]]
    lines = [f"if step == {index}: {step}" for index, step in enumerate(steps)]
    return HISTORY.format(
        count=len(steps),
        steps=textwrap.indent("\n".join(lines), " " * 12),
        view=view,
        questions=", ".join(QUESTIONS.values()),
    )


@settings(max_examples=100, deadline=None)
@given(SEEDS, st.sampled_from([6, 12, 40, 300, 10**8]))
def test_a_listed_set_has_pythons_order_after_any_history(seed, spread):
    compiled, python = compiled_with_python(history("list"))
    assert compiled(seed, spread) == python(seed, spread)


@settings(max_examples=100, deadline=None)
@given(SEEDS, st.sampled_from([6, 12, 40, 300]))
def test_a_set_that_is_only_sorted_keeps_no_order_and_holds_the_same(seed, spread):
    compiled, python = compiled_with_python(history("sorted", left_out=["pop"]))
    assert not compiled.module.keeps_set_order
    assert compiled(seed, spread) == python(seed, spread)


# Each is a function of `s`, a set of ints, and of `row`, the list that it was made from.
SHOWS_ORDER = [
    "tuple(s), [*s], next(iter(s)), [*zip(s, row)], [*enumerate(s)], [x for x in s]",
    "list(frozenset(s)), list({x // 2 for x in s}), list(dict.fromkeys(s)), list(deque(s))",
    "min(s, key=lambda x: x % 2)",
    "sorted(s, key=lambda x: x % 2)",
    "sum(((x,) for x in s), ())",
    "max(x % 2 == 1 if x % 3 else x % 2 for x in s)",
    "{x % 2 if x % 3 else x % 2 * 1.0 for x in s}",
    "functools.reduce(operator.sub, s)",
    "first(s)",
    "last(s)",
    "last_parity(s)",
    "first_by_a_flag(s)",
    "unpacked(s)",
    "through_a_call(s)",
    "[list(part) for part in [frozenset(s), frozenset(s) - {row[0]}]]",
    "cgt.components({frozenset([x]) for x in s}, {frozenset([x]): () for x in range(50)})",
    "list(cached(row[0]) | s)",
]
HIDES_ORDER = [
    "len(s), min(s), max(s), sum(s), sorted(s), any(x > 9 for x in s), all(s), 3 in s",
    "{(x, x % 3) for x in s}, sorted((x % 3, x) for x in s), sum(x > 9 for x in s), has_odd(s)",
    "cgt.components(s, NEAR), [near for x in row for near in NEAR[x]]",
]
USES = """
NEAR = tuple(frozenset({x // 2, x * 7 % 50, x * 9 % 50}) for x in range(50))
def first(s):
    for x in s:
        if x % 3:
            return x
def last(s):
    for x in s:
        pass
    return x
def last_parity(s):
    is_odd = None
    for x in s:
        if x % 2: is_odd = True
        else: is_odd = False
    return is_odd
def first_by_a_flag(s):
    def firsts():
        is_new = True
        for x in s:
            if is_new: yield x
            is_new = False
    return set(firsts())
def has_odd(s):
    found = False
    for x in s:
        if x % 2: found = True
    return found
def unpacked(s):
    *others, x = s
    return x, others
def through_a_call(s):
    row = []
    def note(x, depth):
        if depth: return note(x, depth - 1)
        row.append(x)
    for x in s:
        note(x, 1)
    return row
@functools.cache
def cached(x):
    return {x, x + 8, x + 16}
def f(a, b):
    row = [(a >> x) % 50 for x in range(b)]
    s = set(row)
    return USE
"""


@pytest.mark.parametrize("use", SHOWS_ORDER + HIDES_ORDER)
def test_order_is_kept_just_where_it_can_show(use):
    compiled, python = compiled_with_python(USES.replace("USE", use))
    assert compiled.module.keeps_set_order == (use in SHOWS_ORDER)
    for size in range(1, 30):
        assert exactly(compiled(7**21, size)) == exactly(python(7**21, size))


HASHED = """
class Cell(NamedTuple):
    x: int
    y: tuple
@dataclass(frozen=True)
class Stone:
    x: int
    y: bool
class Side(enum.IntEnum):
    LEFT = 11
def item(n):
    return [
        n, n % 9 * 1.0, n % 2 == 0, Side.LEFT, None, Cell(n, (n % 3,) * (n % 4)),
        Stone(n, n > 0), frozenset((n, -1, n % 5)),
    ][n % 8]
def f(a, b):
    return list({item(a - x * 9) for x in range(b)})
"""


@settings(max_examples=60, deadline=None)
@given(st.integers(-(2**62), 2**62) | st.integers(0, 99), st.integers(0, 25))
def test_items_of_each_kind_are_hashed_as_in_python(first, count):
    compiled, python = compiled_with_python(HASHED)
    assert exactly(compiled(first, count)) == exactly(python(first, count))


def test_wide_ints_are_hashed_as_in_python():
    python = load("def f(a, b): return list({(a << x, x)[: x % 2 + 1] for x in range(b)})")["f"]
    compiled = Compiled(python, 128)
    assert [compiled(a, 90) for a in (1, -3)] == [python(a, 90) for a in (1, -3)]


@settings(max_examples=60, deadline=None)
@given(SEEDS, st.integers(0, 255))
def test_the_views_of_a_dict_and_deep_copies_have_pythons_order(seed, sizes):
    compiled, python = compiled_with_python("""
        def f(a, b):
            d = {(a >> x) % 50: 0 for x in range(b % 16)}
            row = [(a >> x) % 50 for x in range(b // 16, 0, -1)]
            keys, others, s = d.keys(), dict.fromkeys(row).keys(), set(row)
            made = [keys & row, keys & s, others & keys, keys | row, s | keys, keys - s, row - keys]
            return [list(each) for each in made], list(copy.deepcopy(frozenset(s)))
    """)
    assert compiled(seed, sizes) == python(seed, sizes)


def test_displays_and_constants_have_pythons_order():
    compiled, python = compiled_with_python("""
        HOLED = set(range(100))
        HOLED -= set(range(3, 90))
        def f(a, b):
            grown = {32, 16, 8, 0, 24}
            grown.add(a)
            looped = [x + a for x in {56, 48, 40, 8, 1}]
            for x in {1, 8, 40, 48, 56, 64}:
                looped += [x + y * z for y in {17, 1} for z in {25, 1, 9, 41, 33}]
            return list({64, 48, 32, 16, 0}), list(grown), looped, list({*HOLED, a}), list({9, 1})
    """)
    assert [compiled(a, 0) for a in range(40)] == [python(a, 0) for a in range(40)]


@pytest.mark.parametrize(
    "body",
    [
        "return {a}.difference([[b]])",
        "return {frozenset([a])}.isdisjoint([{a}])",
        "return {slice(a, [b])}",
        "return list({a / 2, b / 2})",
        "s = frozenset((a, b))\nreturn list(s & frozenset((b, a)))",
        "s = {a, b}\nfor x in s:\n    s.remove(x)\n    s.add(x + 1)\nreturn s",
        "s = {a, b}\ns.difference_update(x for x in s)\nreturn s",
    ],
)
def test_the_rest_is_left_to_python(body):
    compiled, _ = compiled_with_python("def f(a, b):\n" + textwrap.indent(body, "    "))
    with pytest.raises(Trapped):
        compiled(7, 3)


def test_on_an_unknown_python_only_rules_that_see_no_order_compile(monkeypatch):
    monkeypatch.setattr(hash_tables, "IS_PYTHON_KNOWN", False)
    assert Compiled(load("def f(a, b): return min({a, b})")["f"])(7, 3) == 3
    with pytest.raises(NotCompiled, match="order of a set"):
        Compiled(load("def f(a, b): return {a, b}.pop()")["f"])
