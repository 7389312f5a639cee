"""The library's numbers, text and constant tables give what CPython gives, or are declined."""

import ast
import functools
import inspect
import re
import sys
from collections import Counter

import pytest
from compiler.harness import Compiled, Trapped, TypedCompiled, exactly, load
from compiler.scalar_properties import DEFINITIONS, GROUPS, TEXT, TRUTH, WHOLE
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from cgt.compiler.front.types import CHAR
from cgt.compiler.library import (
    arithmetic,
    buffers,
    formats,
    numpy_scalars,
    other_numbers,
    ranges,
    regex_machine,
    stand_ins,
    strings,
)
from cgt.compiler.source import NotCompiled

MODULES = (
    arithmetic,
    buffers,
    formats,
    numpy_scalars,
    other_numbers,
    ranges,
    regex_machine,
    strings,
)
ERRORS = (ZeroDivisionError, OverflowError, ValueError, IndexError, KeyError, TypeError)


@functools.cache
def definitions():
    return load(DEFINITIONS)


def function_of(parameters, expression):
    """Make a function that gives each item of an expression, or the class of what that raises."""
    items = ast.parse(f"({expression},)", mode="eval").body.elts
    lines = [f"def f({', '.join(parameters)}):"]
    for number, item in enumerate(items):
        lines.append(f"    try: item{number} = ({ast.unparse(item)})")
        lines += [f"    except {each.__name__}: item{number} = {each.__name__}" for each in ERRORS]
    lines.append("    return " + "".join(f"item{number}, " for number in range(len(items))))
    names = load("\n".join(lines) + "\n")
    names.update({name: value for name, value in definitions().items() if name not in names})
    return names["f"]


class Row:
    """An expression, compiled once, and the condition under which it may not trap."""

    def __init__(self, parameters, expression, domain):
        self.expression, self.python = expression, function_of(parameters, expression)
        self.compiled = TypedCompiled(self.python, [each.type for each in parameters.values()])
        self.domain = eval(f"lambda {', '.join(parameters)}: {domain}", definitions())

    def check(self, *arguments):
        """Hold it against Python, and say whether the arguments were in its domain."""
        is_in_domain = bool(self.domain(*arguments))
        try:
            found = self.compiled(*arguments)
        except Trapped:
            assert not is_in_domain, f"`{self.expression}` traps"
        else:
            assert exactly(found) == exactly(self.python(*arguments)), self.expression
        return is_in_domain


@functools.cache
def rows_of(name):
    group = GROUPS[name]
    return [
        Row(group.parameters, expression, f"{group.domain} and ({domain})")
        for expression, domain in group.rows.items()
    ]


@pytest.mark.filterwarnings("ignore:overflow encountered")  # a float that becomes infinite
@pytest.mark.parametrize("name", GROUPS)
def test_each_expression_gives_what_python_does(name):
    rows, in_domain = rows_of(name), Counter()

    @settings(max_examples=150, phases=[Phase.generate])
    @given(st.tuples(*(each.values for each in GROUPS[name].parameters.values())))
    def check(arguments):
        for row in rows:
            in_domain[row.expression] += row.check(*arguments)

    check()
    assert [row.expression for row in rows if not in_domain[row.expression]] == []


def library_functions():
    """What the table offers from these modules, by the names that rules know them by."""
    offered = {repr(each): stand_in for each, stand_in in stand_ins.FUNCTIONS.items()}
    for cls, methods in stand_ins.METHODS.items():
        for name, method in inspect.getmembers(methods, inspect.isfunction):
            offered[f"{cls.__module__}.{cls.__name__}.{name}"] = method
    return {name: each for name, each in offered.items() if sys.modules[each.__module__] in MODULES}


def test_every_function_and_method_is_in_some_property():
    rows = [row for name in GROUPS for row in rows_of(name)]
    compiled = {function for row in rows for function in row.compiled.state.inference.sources}
    assert [name for name, each in library_functions().items() if each not in compiled] == []


def specs(*parts):
    return st.lists(st.tuples(*map(st.sampled_from, parts)).map("".join), min_size=4, max_size=4)


FILLS, WIDTHS = ["", "", "<", ">", "^", "*<", "0>", "●^", "\n>", "<<"], ["", "1", "6", "07", "0"]
NUMBER_SPECS = specs([*FILLS, "=", "_="], ["", *"+- "], ["", "#"], WIDTHS, ["", *"bdoxX"])


@settings(max_examples=6, phases=[Phase.explicit, Phase.generate])
@given(NUMBER_SPECS, specs(FILLS, WIDTHS, ["", "s"]))
@example([">010b", "<05", "^+06", "#06X", "*=+#8o", " 03d"], ["05", ">05", "*^4s"])
def test_formats_give_what_python_does(of_numbers, of_text):
    calls = [f"format(n, {spec!r})" for spec in of_numbers]
    calls += [f"format(t, {of_numbers[0]!r})", *(f"format(s, {spec!r})" for spec in of_text)]
    row = Row({"n": WHOLE, "t": TRUTH, "s": TEXT}, ", ".join(calls), "True")
    for n in (0, 1, -1, 42, -301, 0xBEEF, 2**63 - 1):
        row.check(n, n > 0, "é●abcde"[: n % 8])


def test_every_plain_character_has_pythons_class_and_case():
    methods = "upper lower casefold swapcase title isupper islower isalpha isalnum isdigit"
    methods += " isdecimal isnumeric isspace"
    python = function_of("c", ", ".join(f"c.{method}()" for method in methods.split()))
    compiled = TypedCompiled(python, [CHAR])
    plain = [chr(code) for code in range(0x10000) if strings.is_plain(code)]
    assert list(map(compiled, plain)) == list(map(python, plain))
    assert not re.search(r"[\d\s\w]", "".join(plain[0x80:]))


# With a = 7 and s = "ab", Python raises at each of these, or gives what the library does not.
TRAPS = """
pow(a, 2, 0)
pow(a, -1, 5)
pow(a / 2, 2, 5)
pow(a, 2, 5.0)
pow(Fraction(a), 2, 5)
divmod(Box(a), 2)
round(Box(a))
math.floor(Box(a))
math.gcd(Box(a))
math.comb(-a, 1.5)
math.perm(-a, 1.5)
math.sqrt(Box(a))
math.log(a, None)
math.inf - math.inf * a
float(Wrong(a))
sum([s], "")
sum([bytes(a)], b"")
Fraction(a) * 1j
complex(a) + Fraction(1)
range(a)[a * 2.0]
range(a).index(a - 5.0)
slice(a).indices(2.0)
bin(Box(a))
int(s, 37)
int(str(a), None)
int(s, 16.0)
int("0" * 1000 * a)
str(Wrong(a))
format(a, None)
"%d%d" % (a, "x")
s.replace("z", 1)
s.replace("a", "b", -1.0)
s.strip(["a"])
s[a:].rstrip(1)
s.ljust(a / 1)
s.translate({97: ("x",)})
s.translate({97: -1})
s.startswith(Mark.X)
"-".join([s, Mark.X])
bytes(a).translate(list(range(256)))
bytes(a).translate((1, 2))
bytes(s[a:])
bytes(np.eye(2, dtype=int)[a % 2])
bytes(a).find(0, 0.0)
bytearray(a).__setitem__(a, 256)
bytearray(a).__setitem__(a / 1, 0)
Box(a) in FAR
(Fraction(a), 1) in MIXED
(a and Odd(1) or 0) in FAR
GROUPS.search(s, 0, None)
GRID[0, b] // (a - 7)
GRID[0, b] / (a - 7)
GRID[0, b] >> -a
TINY[b] * 1000
TINY[b - 2] << a
TINY[b] + (a << 8)
GRID[0, b] == (10,)
GRID[0, b] in ((10,), (1,), (2,), (3,), (4,), (5,), (6,))
pow(GRID[0, b], 2, 5)
"""
OBSTACLES = {
    "a + Clock(11)": "`Clock.__radd__`",
    "a | Bits.ONE": "`Bits.__ror__`",
    "a + math.nan": "a NaN",
    "round(a / 2, 1)": "round()",
    "float(s)": "reading a float",
    "abs(number=a)": "`number`",
    "pow(a, exponent=2)": "`exponent`",
    "math.comb(a, k=2)": "`k`",
    "Fraction(a / 2)": "made of whole numbers",
    "complex(s)": "two real numbers",
    "repr(TINY[b])": "as text",
    "TINY[b] + (1, 2)": "a number of NumPy's",
    "(TINY[b] > 0) - (TINY[b] < 0)": "a number of NumPy's",
    "Fraction(TINY[b])": "made of whole numbers",
    "f'{Shown(a)}'": "this format",
    "f'{a:,}'": "this format",
    "f'{a:_b}'": "this format",
    "f'{a:c}'": "this format",
    "f'{a:s}'": "this format",
    "f'{s:+}'": "this format",
    "f'{s:=5}'": "this format",
    "f'{s:.1}'": "this format",
    "f'{a:{a}}'": "this format",
    "'{}{0}'.format(a)": "this format",
    "'{3} {'.format(a)": "this format",
    "'%3d' % a": "this format",
    "s.translate(defaultdict(lambda: 'x', {97: 'y'}))": "a plain dict",
    "s.translate(Counter([97]))": "a plain dict",
    "s.translate('xyz')": "a plain dict",
}


def compiled_with_text(expression):
    return Compiled(
        function_of("ab", f"[({expression}) for s in ['abc'[:b]]][0]"), fast_codegen=True
    )


@pytest.mark.parametrize("expression", TRAPS.strip().splitlines())
def test_what_would_differ_is_left_to_python(expression):
    compiled = compiled_with_text(expression)
    with pytest.raises(Trapped):
        compiled(7, 2)


@pytest.mark.parametrize("expression", OBSTACLES)
def test_what_is_not_imitated_is_an_obstacle(expression):
    with pytest.raises(NotCompiled, match=re.escape(OBSTACLES[expression])):
        compiled_with_text(expression)
