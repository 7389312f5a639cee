"""The library's containers and iterators give what CPython gives, or else decline.

The cases are in containers/, and `container_cases` says how they are written.
"""

import collections
import copy
import functools
import re
import types

import pytest
from compiler.container_cases import ARGUMENTS, CAUGHT, DEFINITIONS, SECTIONS
from compiler.harness import Compiled, Trapped, exactly, load
from hypothesis import given, settings

import cgt
from cgt.compiler.front.intrinsics import python
from cgt.compiler.front.intrinsics.registry import INTRINSICS, intrinsic_for
from cgt.compiler.library import copies, dicts, helpers, iterators, itertools_, sequences
from cgt.compiler.library.stand_ins import FUNCTIONS, METHODS
from cgt.compiler.source import NotCompiled

CASES = [case for section in SECTIONS.values() for case in section]
MODULES = {each.__name__ for each in (copies, dicts, helpers, iterators, itertools_, sequences)}
CLASSES = {  # the stand-in for each class, by the name that the cases give it
    **{cls.__name__: stand_in for cls, stand_in in METHODS.items()},
    "proxy": dicts.Proxy,
    "keys": dicts.KeysView,
    "values": dicts.ValuesView,
    "items": dicts.ItemsView,
}
TRAP = "a trap"


@functools.cache
def _defined():
    return load(DEFINITIONS)


def _loaded(case):
    names = load(case.source)
    names.update(_defined())
    return names


def stand_in_for(name):
    """The function of the library, or the intrinsic, that a case's comment names."""
    owner, _, method = name.partition(".")
    if owner in CLASSES and hasattr(CLASSES[owner], method):
        return getattr(CLASSES[owner], method)
    function = eval(name, _defined())
    function = getattr(function, "__func__", function)
    return FUNCTIONS.get(function) or intrinsic_for(function).write


class Trial:
    """A case that has been compiled, to be run on many arguments."""

    def __init__(self, case):
        self.case, self.names = case, _loaded(case)
        self.compiled = Compiled(self.names["f"], fast_codegen=True)
        self.has_given_a_value = self.has_trapped = False

    def check(self, a, b):
        try:
            found = exactly(self.compiled(a, b))
        except Trapped:
            found = TRAP
        if self.names["must_trap"](a, b):
            assert found == TRAP, (self.case.title, a, b)
            self.has_trapped = True
        else:
            result, inputs = self.names["f"](a, b)
            assert found == exactly((result, inputs)), (self.case.title, a, b)
            self.has_given_a_value |= getattr(result, "__name__", "") not in CAUGHT

    def reaches(self, name):
        """Whether the compiled code uses what the case says that it covers."""
        stand_in = stand_in_for(name)
        if stand_in.__module__ == python.__name__:
            return name.split(".")[-1] in self.case.body
        return stand_in in self.compiled.state.inference.sources


@pytest.fixture(scope="module")
def arguments():
    """Pairs of ints, drawn once and shared by every case."""
    drawn = []

    @settings(max_examples=100)
    @given(ARGUMENTS)
    def draw(pair):
        drawn.append(pair)

    draw()
    return drawn


@pytest.mark.parametrize("heading", SECTIONS)
def test_compiled_code_gives_what_python_does(heading, arguments):
    trials = [Trial(case) for case in SECTIONS[heading] if not case.obstacle]
    for trial in trials:
        for a, b in arguments:
            trial.check(a, b)
        # The arguments must reach both sides of each case.
        assert trial.has_given_a_value == (trial.case.declines != "traps"), trial.case.title
        assert trial.has_trapped == bool(trial.case.declines), trial.case.title
        assert [name for name in trial.case.covers if not trial.reaches(name)] == []


def test_every_function_is_covered_by_a_case():
    classes = [cls for cls in CLASSES.values() if cls.__module__ in MODULES]
    methods = [getattr(cls, name) for cls in classes for name in dir(cls)]
    written = [
        each
        for each in (*FUNCTIONS.values(), *methods)
        if isinstance(each, types.FunctionType) and each.__module__ in MODULES
    ]
    covered = {stand_in_for(name) for case in CASES for name in case.covers}
    generated = {each for each in vars(dicts.View).values() if callable(each)} - {
        dicts.View.__len__
    }
    assert {each.__qualname__ for each in set(written) - generated - covered} == set()

    builtins = {
        function: intrinsic.write
        for function, intrinsic in INTRINSICS.items()
        if intrinsic.write.__module__ == python.__name__
        and not getattr(function, "__module__", "").startswith("cgt.")
    }
    assert [function for function, write in builtins.items() if write not in covered] == []


@pytest.mark.parametrize("case", [each for each in CASES if each.obstacle], ids=lambda c: c.title)
def test_what_is_not_imitated_is_an_obstacle(case):
    with pytest.raises(NotCompiled, match=re.escape(case.obstacle)):
        Compiled(_loaded(case)["f"])


@pytest.mark.skipif(not hasattr(functools, "Placeholder"), reason="it came with Python 3.14")
@pytest.mark.parametrize("call", ["CONSTANT(a)", "functools.partial(pair, HOLE, b)(a)"])
def test_a_placeholder_is_not_taken_for_an_argument(call):
    names = load(f"""
        def pair(*given):
            return given[0]
        HOLE = functools.Placeholder
        CONSTANT = functools.partial(pair, HOLE, 1)
        def f(a, b):
            return {call}
    """)
    with pytest.raises(NotCompiled, match="Placeholder"):
        Compiled(names["f"])


class LooksAhead(cgt.Game[int]):
    """Take one or two counters. One rare rule empties a deep copy of the moves."""

    def start(self):
        return 2400

    def options(self, heap):
        takes = collections.defaultdict(list)
        takes["plain"].append(1)
        takes["plain"].append(2)
        if heap == 301:
            trial = copy.deepcopy(takes)
            trial["plain"].clear()
        for n in takes["plain"]:
            if n <= heap:
                yield heap - n


def test_rules_may_change_a_deep_copy():
    solution = cgt.solve(LooksAhead(), compile=True)
    assert (solution.compiled, str(solution.outcome())) == (True, "loss")
