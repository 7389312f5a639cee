"""Where Numba and Python part ways, a translated function raises or is refused."""

import math

import pytest

from cgt.compiler import loader
from cgt.compiler.program import Program
from cgt.compiler.source import NotCompiled

STOP = [3, 0]
RAGGED = ((0,), (1, 1), ())
FLAGS = [n != 3 for n in range(200)]


def tries(board):
    for take in [1, 2]:
        board[0] -= take
        yield [take][0]
        board[0] += take


def twice(entries):
    return sum(entries) + sum(entries)


def index_or_none(n):
    return n - 2 if n > 1 else None


def list_constant(n):
    return (n, 0) == STOP


def ragged_row(n):
    return [n, 1] == RAGGED[1]


def make_and_undo(n):
    board, total = [n], 0
    for _ in tries(board):
        total += board[0]
    return total


def identity(n):
    return FLAGS[n] is False


def unbound(n):
    if n < 2:
        taken = 1
    elif n > 3:
        taken = 2
    return taken


def one_shot(n):
    return twice(i for i in range(n))


def reversed_list(n):
    entries, total = [0, 1, n], 0
    for entry in reversed(entries):
        entries[0] += entry
        total += entry
    return total


def rounding(n):
    return min(math.inf, (1 << 60) + n) == 1 << 60


def own_slice(n):
    entries = [0, 1, n]
    entries[1:] = entries
    return entries[2]


def long_range(n):
    return len(range(-(1 << 62), 1 << 62, 1 << 61))


def everyday(n):
    found = index_or_none(n)
    total = 100 * (found == 1) + 10 * (not found) + (n in {1, 2}) + (1 if RAGGED[n % 3] else 5)
    if found and n != 4:
        total += max((i for i in range(n) if i > 2), default=-7)
    return total + min((n, 2), (2, n))[1] + max(STOP) + ~n


def outcomes(call):
    for n in range(5):
        try:
            yield call(n)
        except Exception:
            yield "raises"


def compiled(function):
    program = Program(0)
    program.entry(function)
    return loader.load(program, [(0,)])[0]


@pytest.mark.parametrize(
    "function",
    [
        *(list_constant, ragged_row, make_and_undo, identity, unbound, one_shot),
        *(reversed_list, rounding, own_slice, long_range),
    ],
)
def test_no_other_answer_than_pythons(function):
    try:
        found = list(outcomes(compiled(function)))
    except NotCompiled:
        return
    for answer, expected in zip(found, outcomes(function), strict=True):
        assert answer in (expected, "raises")


def test_everyday_python_compiles():
    assert list(map(compiled(everyday), range(7))) == list(map(everyday, range(7)))
