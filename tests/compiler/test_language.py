"""Each case in cases/ is the body of `f(a, b)`, or defines it.

After `=>` stands what f(7, 3) gives: a value, `traps`, or `obstacle:` and some words of the note.
"""

import re
import textwrap
from pathlib import Path

import pytest
from compiler.harness import Compiled, Trapped, exactly, load

from cgt.compiler.source import NotCompiled

OTHER_ARGUMENTS = [(0, 0), (1, 1), (4, 5), (6, 2), (-3, 2), (8, 4)]


def cases(kind):
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            title, source, expected = re.fullmatch(r"# (.*?)\n(.*)\n=> (.*)", block, re.S).groups()
            if "def f(a, b):" not in source:
                source = "def f(a, b):\n" + textwrap.indent(source, "    ")
            if re.match("traps|obstacle|", expected)[0] == kind:
                yield pytest.param(source, expected, id=f"{path.stem}: {title}")


@pytest.mark.parametrize(("source", "expected"), [*cases("")])
def test_compiled_code_gives_what_python_does(source, expected):
    names = load(source)
    python, compiled = names["f"], Compiled(names["f"])
    assert exactly(compiled(7, 3)) == exactly(python(7, 3)) == exactly(eval(expected, names))
    for a, b in OTHER_ARGUMENTS:
        try:
            found = compiled(a, b)
        except Trapped:
            continue
        assert exactly(found) == exactly(python(a, b))


@pytest.mark.parametrize(("source", "expected"), [*cases("traps")])
def test_what_would_differ_is_left_to_python(source, expected):
    compiled = Compiled(load(source)["f"])
    with pytest.raises(Trapped):
        compiled(7, 3)


@pytest.mark.parametrize(("source", "expected"), [*cases("obstacle")])
def test_obstacles_are_named(source, expected):
    words = expected.removeprefix("obstacle: ").split(" ... ")
    with pytest.raises(NotCompiled, match="(?s)" + ".*".join(map(re.escape, words))):
        Compiled(load(source)["f"])
