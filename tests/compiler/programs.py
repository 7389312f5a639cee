"""Random programs, each of which defines `f(a, b)`, made from the typed forms in grammar/.

A line `[list T]` there heads the forms of that type, one a line. T and U stand for any type, H and
K for a hashable one, and O for an ordered one. A form that starts with `.` is a leaf, `3*` makes
one three times as likely, and `|` continues the line before. In a form:

    <list T>          an expression of that type
    <int|x:T,y:int>   one that can see $x and $y
    <@list T>         a variable, declared at the top of f if need be
    <=int>            a variable that may be assigned
    <^>               the form's last such variable again
    <table list H>    a constant of the module
    <let x:T>         nothing, but later statements can see $x
    <block> <loop>    statements; those of a loop may break or continue
    <body>            the statements of an inner function
    $x                a fresh name
    `+ - not~in`      one of these words, in which ~ is a space
"""

import ast
import re
import textwrap
import warnings
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st

GRAMMAR = Path(__file__).with_name("grammar")
HOLE = re.compile(r"<([a-zA-Z@^][^<>]*|=[a-zA-Z][^<>]*)>")

ORDERED = ["int"] * 14 + ["str", "pair"] * 2 + ["bool", "float", "number", "point", "piece", "row"]
HASHABLE = [*ORDERED, "colour", "maybe", "mixed", "group"]
ANY = [*HASHABLE, "ints", "ints"]
RANGES = {"T": ANY, "U": ANY, "H": HASHABLE, "K": HASHABLE, "O": ORDERED}
# A type within a type is one word.
ALIASES = {"row": "tuple int", "group": "frozenset int", "ints": "list int"}
SHORT = {long: short for short, long in ALIASES.items()}
DATA = [
    *("int", "int", "T", "T", "T", "str", "float", "number", "mixed", "point", "piece"),
    *("list T", "list T", "tuple T", "tuple T", "set H", "frozenset H", "dict H T"),
    *("deque T", "counter H"),
]
UNREADABLE = ("function", "tally")
ARGUMENTS = [*range(-3, 10), *range(1, 6)]
EXTREMES = [2**63 - 1, -(2**63), 2**62, 2**53 + 1, 2**32, -(2**31), 255, 64, 63, -100]


class Program(NamedTuple):
    source: str
    calls: list[tuple[int, int]]


class Form(NamedTuple):
    head: list[str]
    text: str
    is_leaf: bool
    needs_brackets: bool


def needs_brackets(text):
    plain = HOLE.sub("x", re.sub(r"`(\S*).*?`", r"\1", text)).replace("$", "")
    plain = re.sub(r"(?<=.)~", " ", plain)
    with suppress(SyntaxError):
        node = ast.parse(plain, mode="eval").body
        return isinstance(
            node, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.Lambda
        )
    return False


def read_forms():
    forms = defaultdict(list)
    for name in ("scalars", "containers", "statements"):
        text = (GRAMMAR / f"{name}.txt").read_text(encoding="utf-8")
        for line in re.split(r"\n(?!\|)", text):
            if heading := re.fullmatch(r"\[([a-z]+( [A-Z]| [a-z]+)*|[A-Z])\]", line):
                head = heading[1].split()
            elif line and not line.startswith("#"):
                leaf, weight, body = re.fullmatch(r"(\. )?(?:(\d+)\* )?(.*)", line, re.S).groups()
                body = body.replace("\n| ", "\n")
                form = Form(head, body, bool(leaf), needs_brackets(body))
                forms[head[0]] += [form] * int(weight or 1)
    return forms


FORMS = read_forms()
DEFINITIONS = {
    re.search(r"(?:class|def) (\w+)", block)[1]: block
    for block in (GRAMMAR / "definitions.txt").read_text(encoding="utf-8").strip().split("\n\n")
}


def fits(form, words):
    return all(
        word in RANGES[wanted] if wanted in RANGES else word == wanted
        for wanted, word in zip(form.head[1:], words[1:], strict=True)
    )


class Writer:
    def __init__(self, random):
        self.random, self.numbers = random, count()
        self.tables, self.declarations = [], []
        self.outermost = {"a": "int", "b": "int"}  # the variables that all of f can see
        self.owners = {"a": 0, "b": 0}  # of those that may be assigned: how deep their function is
        self.level, self.assigned = 0, set()
        self.is_constant = self.in_loop = False

    def fresh(self, stem):
        return f"{stem}{next(self.numbers)}"

    def visible(self, type_, scope):
        variables = {} if self.is_constant else self.outermost | scope
        return [name for name, its_type in variables.items() if its_type == type_]

    def variable(self, type_, scope, to_assign):
        names = [
            name for name in self.visible(type_, scope) if name in self.owners or not to_assign
        ]
        if not names:
            value, names = self.expression(type_, {}, 0), [self.fresh("v")]
            self.declarations.append(f"{names[0]} = {value}")
            self.outermost[names[0]], self.owners[names[0]] = type_, 0
        name = self.random.choice(names)
        if to_assign:
            self.assigned.add(name)
        return name

    def table(self, type_):
        before, self.is_constant = self.is_constant, True
        name, value = self.fresh("TABLE"), self.expression(type_, {}, 0)
        self.is_constant = before
        self.tables.append(f"{name} = {value}")
        return name

    def expression(self, type_, scope, depth):
        random, words = self.random, type_.split()
        names = self.visible(type_, scope)
        if names and random.random() < (0.7 if depth <= 0 else 0.1):
            return random.choice(names[-3:] if random.random() < 0.5 else names)
        word = SHORT.get(type_, type_)
        if depth > 0 and word in ANY and random.random() < 0.2:
            form = random.choice(
                [form for key in "THO" if word in RANGES[key] for form in FORMS[key]]
            )
            bound = {form.head[0]: word}
        else:
            form = random.choice(FORMS[words[0]])
            while not fits(form, words) or (depth <= 0 and not form.is_leaf):
                form = random.choice(FORMS[words[0]])
            bound = dict(zip(form.head[1:], words[1:], strict=True))
        # A kind that only groups others, such as `iterable`, costs no depth.
        text = self.fill(form, bound, scope, depth if HOLE.fullmatch(form.text) else depth - 1)
        return f"({text})" if form.needs_brackets else text

    def block(self, scope, depth, length):
        forms = FORMS["statement"] + FORMS["jump"] * self.in_loop
        forms = [form for form in forms if depth > 0 or form.is_leaf]
        chosen = self.random.choices(forms, k=length)
        return "\n".join(self.fill(form, {}, scope, depth, is_statement=True) for form in chosen)

    def inner_block(self, kind, scope, depth):
        before = self.in_loop, self.level, self.assigned
        self.in_loop = kind == "loop" or (kind == "block" and self.in_loop)
        if kind == "body":
            self.level, self.assigned = self.level + 1, set()
        text = self.block(scope, depth - 1, self.random.choice([1, 1, 1, 2]))
        outer = sorted(name for name in self.assigned if self.owners[name] < self.level)
        if kind == "body" and outer:
            text = f"nonlocal {', '.join(outer)}\n{text}"
            before[2].update(outer)
        self.in_loop, self.level, self.assigned = before
        return text

    def fill(self, form, bound, scope, depth, is_statement=False):
        random, names, variables = self.random, {}, []

        def name_for(stem):
            return names.get(stem) or names.setdefault(stem, self.fresh(stem))

        def one_of(words):
            return random.choice(words.split()).replace("~", " ").strip()

        def resolved(pattern):
            if pattern == "data":
                pattern = bound.setdefault("data", random.choice(DATA))
            words = [
                bound.setdefault(word, random.choice(RANGES[word])) if word in RANGES else word
                for word in pattern.split()
            ]
            return ALIASES.get(words[0], " ".join(words))

        def declared(listed):
            pairs = (each.split(":") for each in listed.split(",") if each)
            return {name_for(stem): resolved(pattern) for stem, pattern in pairs}

        def filled(hole):
            pattern, _, extra = hole[1].partition("|")
            inner = scope | declared(extra)
            if pattern == "^":
                return variables[-1]
            if pattern[0] in "@=":
                variables.append(self.variable(resolved(pattern[1:]), inner, pattern[0] == "="))
                return variables[-1]
            if pattern.startswith("let "):
                new = declared(pattern.removeprefix("let "))
                scope.update(new)
                self.owners.update(dict.fromkeys(new, self.level))
                return ""
            if pattern.startswith("table "):
                return self.table(resolved(pattern.removeprefix("table ")))
            if pattern in ("block", "loop", "body"):
                indent = hole.string[: hole.start()].rpartition("\n")[2]
                return self.inner_block(pattern, inner, depth).replace("\n", "\n" + indent)
            if is_statement:
                depths = [1, 1, 1, 2, 2, 3] if "<let" in form.text and form.is_leaf else [0, 0, 1]
                return self.expression(resolved(pattern), inner, random.choice(depths))
            shallower = depth > 0 and random.random() < 0.25
            return self.expression(resolved(pattern), inner, depth - shallower)

        text = re.sub(r"`(.*?)`", lambda words: one_of(words[1]), form.text)
        text = re.sub(r"\$([a-z]+)", lambda stem: name_for(stem[1]), text)
        return HOLE.sub(filled, text)

    def source(self):
        scope, length = {}, self.random.choice([1] * 14 + [2] * 7 + [3, 3, 4, 6])
        body = self.block(scope, self.random.choice([1, 1, 1, 2]), length)
        results = [
            f"list({name})" if type_.startswith("iterator") else name
            for name, type_ in (self.outermost | scope).items()
            if not type_.startswith(UNREADABLE)
            and (name not in ("a", "b") or name in self.assigned)
        ]
        body = "\n".join([*self.declarations, body, f"return {', '.join(results or ['a'])}"])
        text = "\n".join([*self.tables, "def f(a, b):", textwrap.indent(body, "    ")])
        for name, definition in reversed(DEFINITIONS.items()):
            if re.search(rf"\b{name}\b", text):
                text = f"{definition}\n{text}"
        return text + "\n"


def program(random):
    while True:
        source = Writer(random).source()
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(source, "<program>", "exec")
        except SyntaxError as error:
            if not re.search("assignment expression|nonlocal", error.msg):  # a misplaced `:=`
                raise
            continue
        calls = [(random.choice(ARGUMENTS), random.choice(ARGUMENTS)) for _ in range(7)]
        extreme = random.choice(EXTREMES), random.choice(EXTREMES + ARGUMENTS)
        return Program(source, [*calls, extreme[:: random.choice([1, -1])]])


# Hypothesis draws only a seed: a draw for each choice would cost more than the rest of the writing.
programs = st.randoms(use_true_random=True).map(program)
