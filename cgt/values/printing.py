"""Canonical forms as text, in CGSuite's notation."""

from collections.abc import Iterable
from typing import NamedTuple

from cgt.errors import LimitError
from cgt.values.arithmetic import add, negate
from cgt.values.dyadic import to_fraction
from cgt.values.forms import Form, Options, Simple, simple

MOST_CHARACTERS = 1_000_000
MOST_BARS = 4  # in a row; past that, braces read better


class Text(NamedTuple):
    body: str
    bars: int = 0  # the longest run in a body that still lacks its braces

    def __str__(self) -> str:
        return f"{{{self.body}}}" if self.bars else self.body


def show(g: Form) -> str:
    return str(Printer().text(g))


def in_order(options: Iterable[Form]) -> list[Form]:
    """Options as they are printed, which does not depend on how they were found."""
    return Printer().in_order(options)


def require_short(length: int) -> None:
    if length > MOST_CHARACTERS:
        raise LimitError(f"The text of a value may have at most {MOST_CHARACTERS:,} characters.")


class Printer:
    def __init__(self) -> None:
        self._texts: dict[Form, Text] = {}
        self._ranks: dict[Form, tuple[object, ...]] = {}

    def text(self, g: Form) -> Text:
        if g not in self._texts:
            name = _simple(g) if isinstance(g, Simple) else self._switch(g) or self._tiny(g)
            self._texts[g] = Text(name) if name else self._barred(g)
            require_short(len(str(self._texts[g])))
        return self._texts[g]

    def in_order(self, options: Iterable[Form]) -> list[Form]:
        return sorted(options, key=self._rank)

    def _rank(self, g: Form) -> tuple[object, ...]:
        if isinstance(g, Simple):
            return (0, g.number, abs(g.ups), g.nimber, g.ups)
        if g not in self._ranks:
            sides = [sorted(map(self._rank, side)) for side in (g.left, g.right)]
            self._ranks[g] = (g.depth, g.left_stop, g.right_stop, *sides)
        return self._ranks[g]

    def _list(self, options: Options) -> str:
        return ",".join([str(self.text(option)) for option in self.in_order(options)])

    def _switch(self, g: Form) -> str | None:
        if g.left_stop != -g.right_stop or negate(g) is not g:
            return None
        options = self._list(g.left)
        if len(g.left) > 1:
            return f"+-{{{options}}}"
        bare = g.left[0].is_number or options.startswith("{")
        return f"+-{options}" if bare else f"+-({options})"

    def _tiny(self, g: Form) -> str | None:
        """x + Tiny(G) is {x || x | x-G}, for G greater than some positive number."""
        number = g.left_stop
        for name, form in (("Tiny", g), ("Miny", negate(g))):
            base = simple(form.left_stop)
            if form.left != (base,) or len(form.right) > 1 or form.right[0].depth == 0:
                continue
            threat = form.right[0]
            if threat.left == (base,) and len(threat.right) == 1:
                size = add(base, negate(threat.right[0]))
                if size.right_stop > 0:
                    return f"{to_fraction(number) or ''}{name}({self.text(size)})"
        return None

    def _barred(self, g: Form) -> Text:
        left, right = self._side(g.left), self._side(g.right)
        bars = max(left.bars, right.bars) + 1
        return Text(left.body + "|" * bars + right.body, bars)

    def _side(self, options: Options) -> Text:
        if len(options) == 1 and (only := self.text(options[0])).bars < MOST_BARS:
            return only
        return Text(self._list(options))


def _simple(g: Simple) -> str:
    arrow, count = "^" if g.ups > 0 else "v", abs(g.ups)
    ups = arrow * count if count < 3 else f"{arrow}{count}"
    star = "*" * g.nimber if g.nimber < 2 else f"*{g.nimber}"
    return f"{to_fraction(g.number) or ''}{ups}{star}" or "0"
