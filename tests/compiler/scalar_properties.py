"""The expressions on numbers, text and constant tables that are held against CPython.

Each row is an expression and its domain: a condition under which compiled code may not trap.
Outside the domain it may trap, but must still give Python's result if it gives any.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from cgt.compiler.front.types import (
    BOOL,
    CHAR,
    FLOAT,
    INT,
    SCALARS,
    STR,
    Known,
    Struct,
    Union,
    Vector,
)

DEFINITIONS = '''
import re
import numpy as np
from cgt.compiler.library.strings import is_plain

class Level(enum.IntEnum):
    LOW = -1
    HIGH = 2

    def __neg__(self):
        return Level.LOW if self is Level.HIGH else Level.HIGH

class Bits(enum.IntFlag):
    ONE = 1
    TWO = 2

class Mark(enum.StrEnum):
    X = "x"

class Odd(int):
    """Equals every odd number."""
    def __eq__(self, other):
        return other % 2 == 1
    __hash__ = int.__hash__

class Clock(int):
    def __add__(self, other):
        return (int(self) + other) % 12
    __radd__ = __add__

class Box:
    """Has operators of its own, which a builtin must neither skip nor call in place of another."""
    def __init__(self, n): self.n = n
    def __eq__(self, other): return self.n == other
    def __gt__(self, other): return "gt"
    def __or__(self, other): return 1
    def __neg__(self): return 1
    def __rsub__(self, other): return "rsub"
    def __floordiv__(self, other): return 1
    def __mod__(self, other): return 1
    def __abs__(self): return "abs"
    def __int__(self): return self.n + 1
    def __float__(self): return self.n / 2
    def __str__(self): return "box"

class Shown(Box):
    def __format__(self, spec): return "shown"

class Wrong(Box):
    def __float__(self): return self.n
    def __str__(self): return self.n

class Point(NamedTuple):
    x: int
    y: int

@dataclass(frozen=True)
class Cell:
    n: int

@dataclass(frozen=True)
class Loose:
    n: int
    def __eq__(self, other): return self.n == other

NEAR = (3, -2, 7, 0, 9, 12, 5)
FAR = (3, -2, 7, 0, 10**6, 2**62, -(2**63))
WORDS = {"": 0, "a": 1, "ab": 2, "ba": 3, "é": 4, "aa": 5}
LETTERS = {"a": 1, "b": 2, "●": 3}
MIXED = {(0, 1): 0, (1, "a"): 1, None: 2, Level.HIGH: 3, Cell(1): 4, frozenset({0, 1}): 5, True: 6}
LOOSE = (*map(Loose, range(6)), "a")
ODD = (Odd(1), 0, 2, 4, 6, 8, 10)
SWAP = str.maketrans("ab", "ba")
DROP = str.maketrans({"a": None, "b": "xy", "A": 66})
ROTATE = bytes(range(1, 256)) + bytes(1)
GRID = np.arange(12).reshape(3, 4) * 5 % 12
TINY = np.array([2, 0, -1, 1], np.int8)
SPARSE = frozenset(FAR)
PAIRS = {(x, y): x - y for x in range(3) for y in range(3)}
SINGLES = np.array([0.1, 0.2, 0.3], np.float32)
SYMBOLS = np.array(["x", "o", "x"])
GROUPS = re.compile("(?P<first>a+)(b)?")

def small(*numbers):
    return all(number is None or abs(number) < 1 << 15 for number in numbers)

def modest(*numbers):
    return all(number == 0 or 1e-9 < abs(number) < 1e9 for number in numbers)

def plain(text):
    return all(is_plain(ord(character)) for character in text)

def is_window(text, start, stop):
    first, last, _ = slice(start, stop).indices(len(text))
    return first <= last and (start or 0) <= len(text)
'''


class Parameter(NamedTuple):
    type: object
    values: st.SearchStrategy


class Group(NamedTuple):
    """Expressions of the same parameters. Each one's domain is within that of the group."""

    parameters: dict[str, Parameter]
    domain: str
    rows: dict[str, str]


def either(*parameters):
    types, values = zip(*parameters, strict=True)
    return Parameter(Union(types), st.one_of(values))


def of_numpy(cls, values):
    return Parameter(SCALARS[cls], values.map(cls))


def mostly(usual, rare):
    return st.integers(0, 5).flatmap(lambda roll: rare if roll == 5 else usual)


EDGES = [sign * (2**bits + off) for bits in (31, 53, 62) for off in (-1, 0, 1) for sign in (1, -1)]
HUGE = st.sampled_from([*EDGES, 63, 64, 2**63 - 1, -(2**63)]) | st.integers(-(2**63), 2**63 - 1)
REALS = st.sampled_from([0.0, -0.0, 0.5, -1.5, 2.5, 1.0, -2.0, 3.0, 0.1]) | st.floats(-99, 99)
RATIOS = st.builds(Fraction, st.integers(-9, 9), mostly(st.integers(1, 4), st.just(2**62 + 1)))
STEPS = st.sampled_from([1, 1, -1, 2, -3])
CHARACTERS = mostly(
    st.sampled_from("aaabbAB1 \n-●"), st.sampled_from("+'\\\t\x1c\0éßİ²\x85\ud800😀")
)

NONE = Parameter(Known(None), st.none())
TRUTH = Parameter(BOOL, st.booleans())
WHOLE = Parameter(INT, mostly(st.integers(-4, 9), HUGE))
REAL = Parameter(FLOAT, mostly(REALS, st.floats(allow_nan=False) | st.just(math.inf)))
BOUND = either(NONE, WHOLE)
RATIO = Parameter(Struct(Fraction, (INT, INT)), RATIOS)
COMPLEX = Parameter(Struct(complex, (FLOAT, FLOAT)), st.builds(complex, REAL.values, REAL.values))
RANGE = Parameter(Struct(range, (INT,) * 3), st.builds(range, WHOLE.values, WHOLE.values, STEPS))
CHARACTER = Parameter(CHAR, CHARACTERS)
TEXT = Parameter(STR, mostly(st.text("aabAB1 \n-●", max_size=7), st.lists(CHARACTERS).map("".join)))
PART = Parameter(STR, st.text("aab ", max_size=2))
NUMERAL = Parameter(
    STR, mostly(st.from_regex("-?[0-2az]{1,4}", fullmatch=True), st.text("0b1x_ +-٣"))
)
BYTES = Parameter(
    Vector(bytes, INT), st.lists(st.sampled_from([0, 1, 2, 255]), max_size=4).map(bytes)
)
ALWAYS = "True"

GROUPS = {
    "ints": Group(
        {"a": WHOLE, "b": WHOLE, "c": WHOLE, "t": TRUTH},
        "small(a, b, c)",
        {
            "a + b, a - b, a * b, a & b, a | b, a ^ b, -a, +a, ~a, a < b, a == b": ALWAYS,
            "a // b, a % b, divmod(a, b), a / b": ALWAYS,
            "a // 4, a % 4, a // 7, a % 7, a // -2": ALWAYS,
            "t & t, t | (a > b), t ^ a, t + t, -t, t << 2, t * a, t / 2, t**2, 2**t": ALWAYS,
            "a << b, 1 << b": "b < 40",
            "a >> b": ALWAYS,
            "a**b, pow(a, b), 2**b, a**2": "0 <= b < 10 and abs(a) < 10",
            "pow(a, b, c), pow(base=t, exp=b, mod=c)": "b >= 0 and c != 0",
            "abs(a), abs(t), round(a), round(t), math.floor(a), math.ceil(t), float(a)": ALWAYS,
            "a.bit_count(), a.bit_length(), t.bit_length(), int(a), int(t)": ALWAYS,
            "math.gcd(a, b, c), math.gcd(t), math.gcd(), math.lcm(a, b, c), math.lcm(t)": ALWAYS,
            "math.isqrt(a)": ALWAYS,
            "math.comb(a, b), math.comb(a, t)": "a < 40",
            "math.perm(a, b), math.perm(a, None)": "a < 20",
            "math.factorial(a)": "a < 20",
            "sum((a, b, t), c), sum([t, t]), sum([], t), math.prod((a, b), start=c)": ALWAYS,
            "a + Level.HIGH, Level.LOW * a, a < Level.HIGH, a == Bits.ONE, Bits.TWO - a": ALWAYS,
            "abs(a or Level.LOW), round(a or Bits.ONE), math.gcd(a, Bits.TWO)": ALWAYS,
            "pow(Level.HIGH, b, 5), divmod(Level.LOW, a)": "b >= 0",
            "a == Odd(1), Odd(1) == a, a - Clock(11)": ALWAYS,
            "abs(Box(a)), int(Box(a)), float(Box(a))": ALWAYS,
        },
    ),
    "floats": Group(
        {"x": REAL, "y": REAL, "n": WHOLE},
        "modest(x, y, n)",
        {
            "x + y, x - y, x * y, -x, +x, x + n, n - x, x < y, x == y, x != y, x <= n": ALWAYS,
            "x / y, n / y": ALWAYS,
            "x // y, x % y, divmod(n, y)": ALWAYS,
            "(2.0**53 + 2 * n) // 3.0, (2.0**54 + 4 * n) // 5.0": ALWAYS,
            "x**y, math.pow(x, y), pow(x, n), 2**x": "0 < x < 99 and abs(y) < 9 and abs(n) < 10",
            "abs(x), math.fabs(x), math.fabs(n), float(x), x.is_integer()": ALWAYS,
            "math.isinf(x), math.isfinite(x), math.isinf(n)": ALWAYS,
            "int(x), round(x), round(number=x, ndigits=None), math.floor(x), math.ceil(x)": ALWAYS,
            "math.sqrt(x), math.sqrt(n)": ALWAYS,
            "math.copysign(x, y), math.copysign(n, n)": "y != 0",
            "math.exp(x)": "x < 700",
            "math.log(x), math.log2(x)": "x > 0",
            "math.log(n, y), math.log2(n)": "n > 0 and y > 0",
            "sum([x, y, x]), sum((n, y), x)": "(2 * x).is_integer() and (2 * y).is_integer()",
            "math.prod([x, y], start=n)": ALWAYS,
        },
    ),
    "numbers of several classes": Group(
        {"x": either(WHOLE, TRUTH, REAL), "y": either(WHOLE, REAL)},
        "modest(x, y)",
        {
            "x + y, x * y, x < y, x == y, abs(x), round(x), int(x), float(x)": ALWAYS,
            "divmod(x, y)": ALWAYS,
        },
    ),
    "fractions": Group(
        {"p": RATIO, "q": RATIO, "n": WHOLE, "x": REAL},
        "small(p.denominator, q.denominator, n)",
        {
            "p + q, n + p, p - q, n - p, p * q, n * p, -p, abs(p), bool(p), int(p)": ALWAYS,
            "p / q, n / p": ALWAYS,
            "Fraction(n, p), Fraction(n > 0), Fraction(numerator=p, denominator=2)": ALWAYS,
            "p**n": "0 <= n < 10",
            "p == q, p != n, p < q, p <= n, n > p, p > q, p >= q, p == None": ALWAYS,
            "float(p), p + x, p - x, x - p, x * p, p / x, x / p": "modest(x)",
            "p == x, p < x, x <= p": "float(p) != x",
            "p - Box(n), p < Box(n), p == Box(n)": ALWAYS,
            "p in range(n), p in NEAR": ALWAYS,
        },
    ),
    "complex numbers": Group(
        {"z": COMPLEX, "w": COMPLEX, "x": either(WHOLE, REAL)},
        "modest(z.real, z.imag, w.real, w.imag, x)",
        {
            "z + w, z - w, z * w, -z, z.conjugate(), bool(z), z == w, z != w": ALWAYS,
            "z + x, x + z, z - x, x - z, z * x, x * z, z == x, z == None": ALWAYS,
            "complex(x), complex(x, z.imag), complex(imag=x), z - Box(x)": ALWAYS,
            "sum([z, w, z])": "z == 0",
            "z in range(3)": ALWAYS,
        },
    ),
    "ranges": Group(
        {"r": RANGE, "s": RANGE, "n": WHOLE, "x": REAL, "i": BOUND, "j": BOUND, "k": BOUND},
        "small(r.start, r.stop, s.start, s.stop, n, i, j, k)",
        {
            "len(r), bool(r), n in r, (n > 0) in r, Level.HIGH in r[:9], i in r[:9]": ALWAYS,
            "x in (few := r[:9]), Box(n) in few, Odd(1) in few, 'a' in few": ALWAYS,
            "r[n], r[n > 0]": ALWAYS,
            "r[i:j:k]": ALWAYS,
            "r.index(n)": ALWAYS,
            "list(reversed(r)), r == s, r != s, r == (n,)": ALWAYS,
            "slice(i, j, k).indices(n)": ALWAYS,
        },
    ),
    "searching text": Group(
        {"s": TEXT, "p": PART, "q": PART, "c": CHARACTER, "i": BOUND, "j": BOUND},
        ALWAYS,
        {
            "p in s, c in s, s.count(p), s.count(c), s.find(p), s.find(c), s.rfind(c)": ALWAYS,
            "s.count(p, i, j), s.find(p, i, j), s.rfind(p, i, j)": "is_window(s, i, j)",
            "s.index(p, i, j), s.index(c)": "is_window(s, i, j)",
            "s.rindex(p, i, j)": "is_window(s, i, j)",
            "s.startswith(p, i, j), s.endswith(p, i, j)": "is_window(s, i, j)",
            "s.startswith((p, c)), s.endswith((c, p)), s.startswith(())": ALWAYS,
            "s.removeprefix(p), s.removesuffix(p), c.removeprefix(p)": ALWAYS,
            "s.partition(p), s.partition(c)": ALWAYS,
            "s.rpartition(p)": ALWAYS,
            "s.strip(p), s.lstrip(c), s.rstrip(p + q)": ALWAYS,
            "s.strip(), s.lstrip(None), s.split(), s.rsplit()": "plain(s)",
            "s.splitlines()": "plain(s) and s.replace('\\n', '').isprintable()",
            "s == p, s < p, c >= p, s + c, s[i:j], ord(c), p.join([s, q, c]), ''.join(s)": ALWAYS,
        },
    ),
    "changing text": Group(
        {"s": TEXT, "p": PART, "q": PART, "c": CHARACTER, "n": WHOLE},
        "small(n)",
        {
            "s * n, n * c, s * (n > 0), p.join(each for each in s)": ALWAYS,
            "s.replace(p, q), s.replace(p, c, n), s.replace('a', c), c.replace(c, 'b')": "p",
            "s.split(p), s.split(sep=p, maxsplit=n)": ALWAYS,
            "s.rsplit(p, n)": ALWAYS,
            "s.ljust(n), s.rjust(n, c), s.center(n, c), s.zfill(n), s.center(n > 0)": ALWAYS,
            "s.ljust(n, p)": "len(p) == 1",
            "s.translate(SWAP), c.translate(SWAP), s.translate(DROP)": ALWAYS,
            "s.translate({97: p, 98: n, 49: None}), chr(n)": "n >= 0",
            "s.translate({-1: 'x', 97: 'b'}), s.translate({'a': 'b', 98.0: 'c'})": ALWAYS,
            "s.upper(), s.lower(), s.casefold(), s.swapcase()": "plain(s)",
            "s.capitalize(), s.title()": "plain(s)",
            "s.isupper(), s.islower(), s.isalpha(), s.isalnum(), s.isspace()": "plain(s)",
            "s.isdigit(), s.isdecimal(), s.isnumeric()": "plain(s)",
        },
    ),
    "writing values": Group(
        {"n": WHOLE, "t": TRUTH, "s": TEXT, "i": BOUND},
        "small(n, i)",
        {
            "str(n), str(t), str(s), str(i), repr(n), repr(i), str(Box(n))": ALWAYS,
            "bin(n), hex(n), bin(t), hex(n or Level.LOW)": ALWAYS,
            "repr(s), f'{s!r:>9}'": 'repr(s) == "\'" + s + "\'" and s.isascii()',
            "str((n, t)), str((i,)), repr([n, n])": ALWAYS,
            "f'{n:>010b}', f'{t}|{t:3}|{t!s:3}|{i}|{Box(n)}', format(n)": ALWAYS,
            "f'{n or cgt.Outcome.WIN:3}', str(n or Level.LOW), f'{s or Mark.X:>2}'": ALWAYS,
            "'{}{{:{:03d}'.format(s, n), '{1}{0:x}{1}'.format(n, t)": ALWAYS,
            "'{}{}'.format(n)": ALWAYS,
            "'%d{%s}%s' % (n, s, n), '%s' % n, '%d%d' % Point(n, 1)": ALWAYS,
        },
    ),
    "reading ints": Group(
        {"s": NUMERAL, "base": Parameter(INT, st.sampled_from([10, 36, 3, 2, 16, 0, 1, 37, -2]))},
        "len(s) < 9",
        {
            "int(s)": "re.fullmatch('-?[0-9]+', s)",
            "int(s, base), int(s, base=base)": (
                "2 <= base <= 36 and re.fullmatch('-?[0-9a-z]+', s)"
                " and all(int(each, 36) < base for each in s.lstrip('-'))"
            ),
        },
    ),
    "bytes": Group(
        {"u": BYTES, "v": BYTES, "n": WHOLE, "i": BOUND, "j": BOUND},
        "small(n)",
        {
            "bytes(u), bytearray(u), bytes(list(u)), bytes(each // 2 for each in u)": ALWAYS,
            "bytes(n), bytearray(n > 0)": ALWAYS,
            "bytes([n, n > 0]), bytes(range(n))": "0 <= n < 256",
            "u[n], bytearray(u)[n]": ALWAYS,
            "u[i:j], bytearray(u)[::-1], u + v, bytearray(u) + v, u * n, n * bytearray(u)": ALWAYS,
            "u == v, u != bytearray(v), u < v, u <= v, u > v, u >= v, u == tuple(u)": ALWAYS,
            "n in u, u.count(n), u.find(n), u.find(n, i, j)": "0 <= n < 256",
            "v in u, u.count(v), u.index(v, i, j)": "len(v) == 1",
            "u.translate(ROTATE), bytearray(u).translate(ROTATE)": ALWAYS,
            "u.translate(v)": ALWAYS,
            "(w := bytearray(u)).append(n), w.reverse(), w.copy(), w.pop(), w": "0 <= n < 256",
            "(w := bytearray(u)).__setitem__(i or 0, n), w": "0 <= n < 256",
            "(w := bytearray(u)).pop(n), w": ALWAYS,
        },
    ),
    "constant tables": Group(
        {"a": WHOLE, "b": WHOLE, "s": PART, "c": CHARACTER},
        ALWAYS,
        {
            "a in NEAR, (a > 0) in NEAR, s in NEAR, a in FAR, s in FAR, (a, b) in FAR": ALWAYS,
            "FAR.index(a)": ALWAYS,
            "WORDS.get(s), WORDS.get(c), LETTERS.get(s), LETTERS.get(c), c in 'ab●'": ALWAYS,
            "MIXED.get(a), MIXED.get((a, s)), MIXED.get(Point(a, b)), MIXED.get(Cell(a))": ALWAYS,
            "MIXED.get(frozenset((a, b))), MIXED.get(a or None), MIXED.get(a or Bits.TWO)": ALWAYS,
            "a in LOOSE, a in ODD, Box(a) in NEAR, (a or Odd(1)) in NEAR": ALWAYS,
        },
    ),
    "NumPy's numbers": Group(
        {
            "a": of_numpy(np.int64, WHOLE.values),
            "b": of_numpy(np.int8, mostly(st.integers(-4, 5), st.sampled_from([-128, 64, 127]))),
            "u": of_numpy(np.uint8, mostly(st.integers(0, 9), st.just(255))),
            "t": of_numpy(np.bool, TRUTH.values),
            "x": of_numpy(np.float64, REAL.values),
            "n": WHOLE,
        },
        "all(abs(int(each)) < 10 for each in (a, b, u, n)) and modest(x)",
        {
            "a + n, n + b, a - b, n - b, b * u, n * b, t + n, 2 * x, x - a, 0.5 * b, b + x": ALWAYS,
            "u - n": "0 <= n <= u",
            "-b, ~a, abs(b), -x, abs(x), abs(t)": ALWAYS,
            "a // b, n // b, a % b, n % b, divmod(u, b), a / b, n / b": "b != 0",
            "x // n, x % n, x / n, u / n": "n != 0",
            "a << n, 1 << b, a >> n, n >> b": "n >= 0 and 0 <= b < 7",
            "a**n, 2**b": "n >= 0 and 0 <= b < 7",
            "a & b, n & b, a | u, n | a, b ^ u, n ^ b": ALWAYS,
            "t + t, t * t, t & (n > 0), (n > 0) | t, ~t, not t, t is True, sum([t, t])": ALWAYS,
            "a == n, u != n, b < u, a <= n, x > a, t >= 0.5, a == Level.HIGH, a == None": ALWAYS,
            "int(b), int(x), int(t), float(u), bool(a), a.item(), t.item(), str(b)": ALWAYS,
            "int(max(a, n)), float(max(b, n)), abs(max(a, n)), round(max(a, n))": ALWAYS,
            "isinstance(a, int), isinstance(x, float), isinstance(t, bool), type(b)": ALWAYS,
            "round(a), round(x), math.floor(a), math.gcd(a, b), bin(u), f'{b:03}'": ALWAYS,
            "(0,) * b, b * 'ab', [*range(b)], 'abc'[b], b in range(3), max(a, n)": ALWAYS,
            "a in NEAR, a in SPARSE, PAIRS.get((u, b)), t in NEAR, (a, b) == (n, 1)": ALWAYS,
            "GRID[n, b], GRID[b][TINY[n]], sum(GRID[n]), TINY[TINY[n]], SINGLES[n] * 3": ALWAYS,
            "list({a, b, u, n})": ALWAYS,
            "SYMBOLS[n], SYMBOLS[n] == 'x'": ALWAYS,
        },
    ),
    "regular expressions": Group(
        {"s": TEXT, "p": PART, "n": WHOLE, "m": WHOLE},
        ALWAYS,
        {
            "[bool(find('a+b?', s)) for find in (re.search, re.match, re.fullmatch)]": ALWAYS,
            "re.findall('a|', s), re.findall('(a)|b', s), re.findall(GROUPS, s)": ALWAYS,
            "[(e[0], e.group(), e.groups('-'), e.end(2)) for e in re.finditer(GROUPS, s)]": ALWAYS,
            "(e := GROUPS.search(s)) and (e.group('first', 2), e.start(n), e.span(n))": ALWAYS,
            "(e := GROUPS.match(s, n, m)) and e.span(), GROUPS.findall(s, n, m)": "n <= m",
            "(e := GROUPS.fullmatch(s, pos=n)) and e.span()": ALWAYS,
            "re.sub('a*', p, s, count=n), GROUPS.sub(r'\\2\\g<first>\\n', s)": ALWAYS,
            "GROUPS.sub(lambda e: e[0] * 2, s)": ALWAYS,
            "re.split('a*', s, maxsplit=n), GROUPS.split(s)": ALWAYS,
        },
    ),
}
