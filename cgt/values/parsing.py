"""Parse CGSuite's notation into a game in the form that is written. The grammar is this:

compared = sum relation sum
sum      = product {("+" | "-") product | "+-" product} | product "&" product
product  = ordinal {"·" ordinal | name ordinal}, as in 3·^ and * heat 2
ordinal  = term {":" term}
term     = ("+" | "-" | "+-") term | "+-{" list "}" | primary {"." name ["(" list ")"]}
primary  = "(" sum ")" | [label] "{" list {bars list} "}" | label | name "(" list ")" | atom
atom     = [number] [ups | word] [nimber] [("Tiny" | "Miny") "(" sum ")"], without spaces
list     = [option {"," option}]
option   = sum | "pass"
"""

import re
from fractions import Fraction
from functools import cache, reduce
from typing import NamedTuple

from cgt.errors import InputError, LimitError
from cgt.values import dyadic
from cgt.values.forms import MOST_DEPTH, ZERO, simple, too_deep
from cgt.values.functions import FUNCTIONS, Function, function_named
from cgt.values.loopy.values import AnyValue, add, build, joined, named, negate
from cgt.values.printing import require_short
from cgt.values.typography import as_typed
from cgt.values.written import (
    PASS,
    Canonical,
    Unfinished,
    Written,
    braces,
    negative,
    ordinal_sum,
    plus,
    times,
)

MOST_DIGITS = 1000
CONTEXT = 30  # characters on each side of a mistake
BRACKETS_FOR_SIDES = "beside & a sum needs brackets, as in (s & t) + u or s & (t + u)"

_compiled = cache(re.compile)  # which is quicker than its own cache
SPACE = re.compile(r"\s*")
PLUS_MINUS = r"\+-|±"
RELATION = r"<=|>=|==|!=|<>|\|\||[<>=]"
WORD = r"(?:on|off|over|under|upon|dud)(?![a-zA-Z_])"
ATOM_OF_LETTERS = rf"v+(?:Tiny|Miny|(?![a-zA-Z_]))|Tiny|Miny|{WORD}"  # these are no names
LABEL = rf"(?!{ATOM_OF_LETTERS}|pass\b)[a-zA-Z][a-zA-Z0-9_]*"
NAME = rf"(?!{ATOM_OF_LETTERS})(?P<name>[a-zA-Z][a-zA-Z_]+)"
METHOD, OPERATOR = rf"\.{NAME}", rf"·|{NAME}"
ATOM = re.compile(
    rf"""(?: (?P<numerator>-?[0-9]+) (?: \s*/\s* (?P<denominator>[0-9]+) )? )?
        (?: (?P<arrow>[v^]) (?: (?P<count>[0-9]+) | \[(?P<sum>[0-9]+|on)\]
                              | <(?P<power>[0-9]+|on)> | (?P<more>(?P=arrow)*) )
            | (?P<word>{WORD}) )?
        (?: (?P<star>\*) (?P<nimber>[0-9]+)? )?
        (?: (?P<tiny>Tiny|Miny) \s*\( )?""",
    re.VERBOSE,
)


class Bars(NamedTuple):
    length: int
    place: int


def read(text: str) -> Written:
    parser = Parser(text)
    game = parser.sum(0)
    parser.end()
    return game


def read_comparison(text: str) -> tuple[Written, str, Written] | Written:
    """Read two games with a relation between them, or else one game."""
    parser = Parser(text)
    game = parser.sum(0)
    relation = parser.take(RELATION)
    compared = (game, relation[0], parser.sum(0)) if relation else game
    parser.end()
    return compared


class Parser:
    """A recursive descent parser. `depth` counts the brackets around the place being read."""

    def __init__(self, text: str) -> None:
        require_short(len(text))
        if re.search(f"(?<![0-9])[0-9]{{{MOST_DIGITS + 1}}}", text):
            raise LimitError(f"A number may have at most {MOST_DIGITS:,} digits.")
        self.text = as_typed(text)
        self.place = 0
        self.labels: dict[str, Unfinished] = {}  # of the braces around that place

    def end(self) -> None:
        if not self.take(r"\Z"):
            hint = "; write 0.5 as 1/2" if self.peek(r"\.[0-9]") else ""
            if self.peek(r"\|"):
                hint = "; options stand in braces, as in {1|0}"
            raise self.error(f"expected +, - or the end{hint}")

    def peek(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if space := SPACE.match(self.text, self.place):
            self.place = space.end()
        return _compiled(pattern).match(self.text, self.place)

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if match := self.peek(pattern):
            self.place = match.end()
        return match

    def error(self, problem: str, place: int | None = None) -> InputError:
        place = self.place if place is None else place
        start = max(place - CONTEXT, 0)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : place + CONTEXT])
        return InputError(
            f"Cannot read the value at character {place + 1}: {problem}.\n"
            f"  {shown}\n  {' ' * (place - start)}^"
        )

    def sum(self, depth: int) -> Written:
        total = self.product(depth)
        if self.take("&"):
            total = Canonical(joined(total.value, self.product(depth).value))
            if self.peek("[-+±&]"):
                raise self.error(BRACKETS_FOR_SIDES)
        while self.peek("[-+±]"):
            # A minus between terms takes all of the next: 2-1^ is 2-(1^), though -1^ is (-1)+^.
            term = negative(self.product(depth)) if self.take("-") else self.product(depth)
            total = plus(total, term)
        if self.peek("&"):
            raise self.error(BRACKETS_FOR_SIDES)
        return total

    def product(self, depth: int) -> Written:
        game = self.ordinal(depth)
        while operator := self.take(OPERATOR):
            other = self.ordinal(depth)
            game = times(game, other) if operator[0] == "·" else self.call(operator, [game, other])
        return game

    def ordinal(self, depth: int) -> Written:
        """Read a chain of ordinal sums. They are associative, and cheaper from the right."""
        terms = [self.term(depth)]
        while self.take(":"):
            terms.append(self.term(depth))
        return reduce(lambda branch, base: ordinal_sum(base, branch), reversed(terms))

    def term(self, depth: int) -> Written:
        is_negated = False
        while sign := self.take(r"\+(?!-)|-(?![0-9])"):
            is_negated ^= sign[0] == "-"
        if depth > MOST_DEPTH:
            raise too_deep()
        if self.take(PLUS_MINUS):
            options = self.in_braces(depth + 1, listing=True) if self.take("{") else None
            options = options or [self.term(depth + (not self.peek(r"\(")))]
            game = braces(options, [*map(negative, options)])
        elif self.take("{"):
            [game] = self.in_braces(depth + 1)
        elif label := self.take(rf"({LABEL})\{{"):
            game = self.labelled(label[1], depth + 1)
        elif (label := self.peek(LABEL)) and label[0] in self.labels:
            self.place, game = label.end(), self.labels[label[0]]
        elif self.take(r"\("):
            game = self.closed(self.sum(depth + 1))
        elif name := self.take(NAME):
            self.function(name)
            game = self.call(name, self.arguments(depth + 1))
        else:
            is_negative = self.peek("-")
            game = Canonical(self.atom(depth))
            if is_negative and self.peek(METHOD):
                raise self.error(
                    "put brackets to show which comes first, as in (-1).birthday or -(1.birthday)"
                )
        while method := self.take(METHOD):
            game = self.call(method, [game, *self.arguments(depth + 1)])
        return negative(game) if is_negated else game

    def labelled(self, name: str, depth: int) -> Written:
        """Read a game up to its closing brace, within which a name stands for it."""
        outer, self.labels = self.labels, self.labels | {name: Unfinished()}
        [game] = self.in_braces(depth, label=self.labels[name])
        self.labels = outer
        return game

    def arguments(self, depth: int) -> list[Written]:
        if not self.take(r"\(") or self.take(r"\)"):
            return []
        games = [self.sum(depth)]
        while self.take(","):
            games.append(self.sum(depth))
        self.closed(games[-1])
        return games

    def function(self, name: re.Match[str]) -> Function:
        if function := function_named(name["name"]):
            return function
        if name["name"] == "pass":
            raise self.error("pass can only be an option, as in {0|pass}", name.start("name"))
        problem = f"expected a value, or one of the functions {', '.join(FUNCTIONS)}"
        raise self.error(problem, name.start("name"))

    def call(self, name: re.Match[str], arguments: list[Written]) -> Written:
        apply, parameters = self.function(name)
        if len(arguments) != len(parameters.split(",")):
            raise self.error(f"write {name['name']}({parameters})", name.start("name"))
        return apply(*arguments)

    def closed(self, game: Written) -> Written:
        if not self.take(r"\)"):
            raise self.error("expected )")
        return game

    def in_braces(
        self, depth: int, listing: bool = False, label: Unfinished | None = None
    ) -> list[Written]:
        """Read the game up to the closing brace or, if `listing` allows it, a list without bars."""
        lists: list[list[Written]] = [[]]
        bars: list[Bars] = []
        while True:
            if not self.peek(r"[|}]|\Z"):
                lists[-1].append(self.option(depth))
                while self.take(","):
                    lists[-1].append(self.option(depth))
            if not (run := self.take(r"\|+")):
                break
            bars.append(Bars(len(run[0]), run.start()))
            lists.append([])
        if not bars and not (listing and lists[0]):
            raise self.error("expected |")
        if not self.take("}"):
            raise self.error("expected a comma, | or }")
        return self.split(lists, bars, label)

    def option(self, depth: int) -> Written:
        return PASS if self.take(r"pass\s*(?=[,|}])") else self.sum(depth)

    def split(
        self, lists: list[list[Written]], bars: list[Bars], label: Unfinished | None = None
    ) -> list[Written]:
        """Divide at the longest run of bars, which binds most loosely."""
        if not bars:
            return lists[0]
        longest = max(run.length for run in bars)
        at, *ties = [index for index, run in enumerate(bars) if run.length == longest]
        if ties:
            raise self.error("equal runs of bars are ambiguous; add braces", bars[ties[0]].place)
        left = self.split(lists[: at + 1], bars[:at])
        return [braces(left, self.split(lists[at + 1 :], bars[at + 1 :]), label)]

    def atom(self, depth: int) -> AnyValue:
        atom = self.take(ATOM)
        if not atom or not atom[0]:
            raise self.error("expected a value, such as 1/2, ^*, *3, +-1, {2|1} or Tiny(2)")
        denominator = int(atom["denominator"] or 1)
        number = Fraction(int(atom["numerator"] or 0), denominator) if denominator else None
        if number is None or not dyadic.is_dyadic(number):
            raise self.error("a denominator must be a power of two", atom.start("denominator"))
        nimber = int(atom["nimber"] or 1) if atom["star"] else 0
        form: AnyValue = simple(dyadic.from_fraction(number), 0, nimber)
        if atom["word"]:
            form = add(form, named(atom["word"]))
        if atom["arrow"]:
            ups = self.ups(atom)
            form = add(form, ups if atom["arrow"] == "^" else negate(ups))
        if atom["tiny"]:
            size = self.closed(self.sum(depth + 1)).value
            tiny = build([ZERO], [build([ZERO], [negate(size)])])
            form = add(form, tiny if atom["tiny"] == "Tiny" else negate(tiny))
        return form

    def ups(self, atom: re.Match[str]) -> AnyValue:
        if "on" in (atom["sum"], atom["power"]):
            return named("upon" if atom["sum"] else "uponth")
        if atom["sum"]:
            return _sum_of_powers(int(atom["sum"]))
        if atom["power"]:
            if not (power := int(atom["power"])):
                raise self.error("the powers of up start at 1", atom.start("power"))
            return build([ZERO], [add(simple(0, 0, 1), negate(_sum_of_powers(power - 1)))])
        return simple(0, int(atom["count"] or 1 + len(atom["more"])))


def _sum_of_powers(count: int) -> AnyValue:
    """Return ^[n], the sum of ^<1> to ^<n>, which is {^[n-1] | *}."""
    form: AnyValue = ZERO
    for _ in range(count):
        form = build([form], [simple(0, 0, 1)])
    return form
