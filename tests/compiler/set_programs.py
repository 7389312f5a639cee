"""Random programs that loop over small sets and the lists made from them.

Most of what they return hides order, so the compiler may use masks, and must notice each of the
few ways in which order can still show.
"""

import re
import textwrap
from random import Random

SOURCE = """
GRID = cgt.Grid(6, 8)
START = GRID.pieces()
NEAR = tuple(frozenset({{x // 2, x * 7 % 48, x * 9 % 48}}) for x in range(48))
def first(items):
    for x in items:
        if x % 3:
            return x
    return 0
def has_large(items):
    for x in items:
        if x > 40:
            return True
    return False
def halves(items):
    for x in items:
        if x == 17:
            return
        yield x // 2
def two_answers(items):
    for x in items:
        if x % 4 == 1:
            return 1
        if x % 4 == 2:
            return 2
    return 0
def f(a, b):
    row = [(a >> x) % 48 for x in range(b)]
    pieces = START
    for cell in row[::2]:
        pieces = pieces.put(cell, "x")
    s, t, u, v = set(row), set(row[1::2]), pieces.cells("x"), frozenset(row[:3])
    k, m, n, flag, x = [], [], 0, False, 0
{body}
    return {result}
"""
GRAMMAR = {
    "frozen": [
        *("u", "v", "NEAR[<int>]", "(<frozen> & <set>)", "(<frozen> | <set>)"),
        *("(<frozen> - <set>)", "(<frozen> ^ <set>)", "frozenset(<bag>)", "(u if <test> else v)"),
        *("pieces.cells('x')", "GRID.flood(<frozen>, <frozen>)"),
    ],
    "set": ["s", "t", "<frozen>", "<frozen>", "{<int>}", "{y // 2 for y in <bag>}", "(s & <set>)"],
    "list": ["k", "m", "k", "m", "[y for y in <bag> if y % 3]", "list(<bag>)", "sorted(<bag>)"],
    "bag": ["<set>", "<set>", "<list>", "<list>", "(<list> or <set>)", "halves(<set>)"],
    "int": [
        *("x", "x", "x", "(x * 5 + 1) % 48", "b % 48", "n % 48", "len(<set>) % 48"),
        *("len(<list>) % 48", "sum(<bag>) % 48", "min(<bag>, default=0)", "first(<bag>)"),
        "two_answers(<bag>)",
    ],
    "test": [
        *("x % 2", "x % 3", "x > 20", "<int> in <set>", "<int> in <list>", "flag", "<list>"),
        *("<set> <= <set>", "has_large(<bag>)", "any(y > 30 for y in <bag>)"),
        *("any(m.append(y) or y > 30 for y in u)", "s.isdisjoint(<bag>)"),
    ],
    "step": [
        *("k.append(<int>)", "k.append(<int>)", "m.append(<int>)", "m.extend(<set>)"),
        *("k += [y for y in <set>]", "m += list(k)", "s.add(<int>)", "t.add(<int>)"),
        *("t.discard(<int>)", "s |= <set>", "t -= <set>", "t &= <set>", "s.update(k)"),
        *("u = <frozen>", "v |= <set>", "n += <int>", "n ^= x", "n = (n * 3 + x) % 1000"),
        *("flag = True", "k = list(<bag>)", "t = set(<bag>)", "del k[1:]", "k, m = m, k"),
    ],
    "result": [
        *("len(k), sum(k), set(k), set(m), s, t, u, v, n, flag",) * 5,
        *("k, s, n", "set(k), list(u), n", "m[:2], sorted(t), v"),
    ],
}


def expanded(random, symbol, depth=0):
    choices = GRAMMAR[symbol]
    text = random.choice(choices if depth < 2 else choices[:2])
    for each in GRAMMAR:
        while f"<{each}>" in text:
            text = text.replace(f"<{each}>", expanded(random, each, depth + 1), 1)
    return text


def block(random, variable="x", loops=0):
    """Write some statements, in which `variable` is the innermost loop's, and takes x's place."""

    def text(symbol):
        return re.sub(r"(?<!')\bx\b", variable, expanded(random, symbol, 1))

    lines = []
    for _ in range(random.randint(1, 2)):
        choice = random.random()
        if choice < (0.7, 0.15, 0)[loops]:
            # A list is copied first, so that a loop which appends to it ends.
            items = random.choice([text("set")] * 4 + ["[y for y in k]", "[y for y in m]"])
            inner = random.choice([f"x{random.randrange(1000)}"] * 9 + ["x"])
            body = textwrap.indent(block(random, inner, loops + 1), "    ")
            lines += [f"for {inner} in {items}:", body]
        elif choice < 0.8:
            lines.append(text("step"))
        else:
            steps = [text("step")] * 4 + (["break", "continue"] if loops else [])
            lines.append(f"if {text('test')}: {random.choice(steps)}")
    return "\n".join(lines)


def set_program(seed):
    random = Random(seed)
    body = textwrap.indent(block(random), "    ")
    return SOURCE.format(body=body, result=expanded(random, "result"))
