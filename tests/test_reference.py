"""The API reference has every public name, and the examples in their docstrings run."""

import doctest
import inspect
import re
from itertools import takewhile

import pytest
from plain import ROOT

import cgt

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (cgt, cgt.games, cgt.spaces, cgt.values)
    for name in module.__all__
    if not inspect.ismodule(getattr(module, name))
}
REFERENCE = "".join(page.read_text("utf-8") for page in (ROOT / "site" / "api").glob("*.rst"))

FUNCTIONS = [name for name, each in PUBLIC.items() if inspect.isfunction(each)]
CLASSES = """
    Game ChanceGame DigraphGame HeapGame PartizanGame ScoringGame Sum Solution Solver
    Board Grid HexGrid Layout Pieces Symmetry spaces.Box spaces.Partitions
    values.Genus values.MisereForm values.Thermograph values.Value
"""


def test_every_public_name_has_an_entry():
    entries = re.findall(r"^\.\. (?:auto|py:)\w+:: ([\w.]+)", REFERENCE, re.MULTILINE)
    assert PUBLIC.keys() - entries == set()


def test_the_entry_of_a_solution_lists_all_that_a_user_may_ask():
    listed = re.search(r"cgt\.Solution\(\)\s+:members:(.*?)\n\n", REFERENCE, re.DOTALL)[1]
    # The members for users come first, and those for solvers begin with `merges_twins`.
    members = takewhile(lambda name: name != "merges_twins", vars(cgt.Solution))
    public = [name for name in members if not name.startswith("_")]
    assert re.findall(r"\w+", listed) == public[public.index("game") :]


@pytest.mark.parametrize("name", FUNCTIONS + [f"cgt.{name}" for name in CLASSES.split()])
def test_a_docstring_has_an_example_that_runs(name):
    """An example may use `cgt`, and what the example of its class has defined."""
    runner, names = doctest.DocTestRunner(), {"cgt": cgt}
    for test in doctest.DocTestFinder().find(PUBLIC[name], globs={}):
        test.globs |= names
        runner.run(test, clear_globs=False)
        if test.name == PUBLIC[name].__name__:
            names = test.globs
    assert runner.tries > runner.failures == 0
