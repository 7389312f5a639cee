"""Read the cases in containers/, and make each into a function of two ints.

A case is a comment and some statements, of which the last is the result. The comment names, before
a colon, the functions of the library that the case covers. The statements read the names in
`INPUTS` and `DEFINITIONS`. A last line may say where the compiler declines:

    => traps if CONDITION       on the inputs
    => traps
    => obstacle: SOME WORDS
"""

import ast
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from hypothesis import strategies as st

FOLDER = Path(__file__).with_name("containers")
DEFINITIONS = (FOLDER / "definitions.txt").read_text(encoding="utf-8")

INPUTS = {
    "xs": "digits(a)",  # lists of ints from 0 to 7
    "ys": "digits(b >> 8)",
    "ms": "[MIXED[x] for x in digits(a)]",  # lists of numbers that are equal but not the same
    "ns": "[MIXED[y] for y in digits(b >> 8)]",
    "i": "(b & 15) - 7",  # ints from -7 to 8
    "j": "(b >> 4 & 15) - 7",
}

# The errors that compiled rules catch themselves. Any other must be a trap.
CAUGHT = ("ValueError", "IndexError", "KeyError", "StopIteration")


def _octal(digits):
    return int("1" + "".join(map(str, reversed(digits))), 8)


def _packed(xs, ys, i, j):
    return _octal(xs), _octal(ys) << 8 | (j + 7) << 4 | (i + 7)


_DIGITS = st.lists(st.integers(0, 7), max_size=8)
_SMALL = st.integers(-1, 3) | st.integers(-7, 8)
ARGUMENTS = st.builds(_packed, _DIGITS, _DIGITS, _SMALL, _SMALL)


@dataclass(frozen=True)
class Case:
    title: str
    body: str
    declines: str

    @property
    def covers(self):
        names, colon, _ = self.title.partition(":")
        return names.split() if colon else []

    @property
    def obstacle(self):
        return self.declines.partition("obstacle: ")[2]

    @property
    def source(self):
        """Define `f`, which gives the result and the inputs as they end up, and `must_trap`."""
        *statements, result = ast.parse(self.body).body
        attempt = [*map(ast.unparse, statements), f"result = {ast.unparse(result)}"]
        lines = ["try:", *(textwrap.indent(each, "    ") for each in attempt)]
        for error in CAUGHT:
            lines += [f"except {error}:", f"    result = {error}"]
        lines.append(f"return result, ({', '.join(_inputs_of(self.body))})")

        condition = {"": "False", "traps": "True"}.get(self.declines)
        condition = condition or self.declines.removeprefix("traps if ")
        trap = "" if self.obstacle else _function("must_trap", condition, [f"return {condition}"])
        return _function("f", self.body, lines) + trap


def _inputs_of(text):
    return [name for name in INPUTS if re.search(rf"\b{name}\b", text)]


def _function(name, text, lines):
    inputs = [f"{each} = {INPUTS[each]}" for each in _inputs_of(text)]
    return f"def {name}(a, b):\n" + textwrap.indent("\n".join([*inputs, *lines]), "    ") + "\n"


def _case(block):
    title, body, declines = re.fullmatch(r"# (.*?)\n(.*?)(?:\n=> (.*))?", block, re.S).groups("")
    return Case(title, body, declines)


def _sections():
    for path in sorted(FOLDER.glob("*.txt")):
        for section in re.split(r"^## ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
            heading, *blocks = section.strip().split("\n\n")
            yield f"{path.stem}: {heading}", list(map(_case, blocks))


SECTIONS = dict(_sections())
