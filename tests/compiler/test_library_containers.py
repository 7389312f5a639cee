"""The library's containers and iterators give what CPython gives, or else decline.

The cases are in containers/, and `container_cases` says how they are written.
"""

import re

import pytest
from compiler.container_cases import ARGUMENTS, CAUGHT, DEFINITIONS, SECTIONS
from compiler.harness import Compiled, Trapped, exactly, load
from hypothesis import given, settings

from cgt.compiler.source import NotCompiled

CASES = [case for section in SECTIONS.values() for case in section]
TRAP = "a trap"


class Trial:
    """A case that has been compiled, to be run on many arguments."""

    def __init__(self, case):
        self.case, self.names = case, load(DEFINITIONS + case.source)
        self.compiled = Compiled(self.names["f"])
        self.has_given_a_value = self.has_trapped = False

    def check(self, a, b):
        try:
            found = exactly(self.compiled(a, b))
        except Trapped:
            found = TRAP
        if self.names["must_trap"](a, b):
            assert found == TRAP, self.case.title
            self.has_trapped = True
        else:
            result, inputs = self.names["f"](a, b)
            assert found == exactly((result, inputs)), self.case.title
            self.has_given_a_value |= getattr(result, "__name__", "") not in CAUGHT


@pytest.mark.parametrize("heading", SECTIONS)
def test_compiled_code_gives_what_python_does(heading):
    trials = [Trial(case) for case in SECTIONS[heading] if not case.obstacle]

    @settings(max_examples=100)
    @given(ARGUMENTS)
    def agree(arguments):
        for trial in trials:
            trial.check(*arguments)

    agree()
    for trial in trials:  # the arguments must reach both sides of each case
        assert trial.has_given_a_value == (trial.case.declines != "traps"), trial.case.title
        assert trial.has_trapped == bool(trial.case.declines), trial.case.title


@pytest.mark.parametrize("case", [each for each in CASES if each.obstacle], ids=lambda c: c.title)
def test_what_is_not_imitated_is_an_obstacle(case):
    with pytest.raises(NotCompiled, match=re.escape(case.obstacle)):
        Compiled(load(DEFINITIONS + case.source)["f"])
