"""Places where a compiler might easily part ways with Python.

Each case is pinned: it is refused for a given reason, or it gives a value or a trap for n = 0 to 4.
"""

import functools
import math
import sys

import pytest
from compiler.harness import Compiled, Trapped, exactly

from cgt.compiler.source import NotCompiled

TRAP = object()
REFUSED, COMPILED = [], []

STOP = [3, 0]
ROWS = [[1, 2], [3, 4]]
RAGGED = ((0,), (1, 1), ())
FLAGS = [n != 3 for n in range(200)]
WORD = "abaabbabab" * 3
LARGE = 1 << 60


def refused(reason):
    def pin(function):
        REFUSED.append(pytest.param(function, reason, id=function.__name__))
        return function

    return pin


def gives(*values):
    def pin(function):
        COMPILED.append(pytest.param(function, values, id=function.__name__))
        return function

    return pin


# What the cases call


def tries(board):
    for take in [1, 2]:
        board[0] -= take
        yield [take][0]
        board[0] += take


def twice(entries):
    return sum(entries) + sum(entries)


def index_or_none(n):
    return n - 2 if n > 1 else None


def push(entries, entry):
    entries.append(entry)
    return entry


def drain(entries):
    while entries:
        yield entries.pop()


def parts(entries):
    return (entries[0] + i for i in range(3))


def remember(entry, entries=[]):  # noqa: B006
    entries.append(entry)
    return len(entries)


def less(a, b=1):
    return a - b


def weigh(entries, weight):
    total = 0
    for entry in entries:
        total += entry * weight
    return total


# Narrowing


@gives(0, 1, 2, 3, 4)
def float_into_ints(n):
    halves = [0] * 3
    halves[0] += n / 2
    halves[0] += n / 2
    return int(halves[0])


@gives(0, 1, 2, 3, 4)
def int_into_bools(n):
    flags = [False] * 3
    flags[0] = n
    return flags[0] + 0


@gives(0, 1, 2, 3, 4)
def floats_appended(n):
    parts = [0]
    parts += [n / 2, n / 2]
    return int(sum(parts))


@gives(0.0, 0.5, 1.0, 1.5, 2.0)
def float_into_a_tuple(n):
    pairs = [(0, 0)]
    pairs[0] = (n / 2, 1)
    return pairs[0][0]


@gives(0.0, 0.5, 1.0, 1.5, 2.0)
def float_into_a_row(n):
    grid = [[0]]
    grid[0][0] = n / 2
    return grid[0][0]


@gives(TRAP, TRAP, TRAP, TRAP, TRAP)
def root_of_a_float(n):
    return math.isqrt(n / 2)


@gives(1.5, 2.5, 3.5, 4.5, 5.5)
def widening(n):
    halves = [0.5, 0]
    halves[1] = n
    halves += [n > 2]
    return sum(halves) + (n / 2 in [0, 1]) + (n in [True])


# Ints that become floats


@gives(1, 2, 3, 4, 5)
def large_int_that_may_be_a_float(n):
    x = (1 << 60) + n
    if n > 1000:
        x = 0.5
    return int(x % 7)


@gives(TRAP, TRAP, TRAP, TRAP, TRAP)
def rounding(n):
    return min(math.inf, (1 << 60) + n) == 1 << 60


@gives(1, 0, 1, 0, 1)
def sum_that_reaches_the_limit(n):
    x = 0.5 if n > 1000 else (1 << 53) - 3
    return divmod(x + n, 2)[1]


@gives(True, False, False, False, False)
def rounded_in_a_tuple(n):
    x = 0.5 if n > 1000 else LARGE + n
    return (x, 0) == (LARGE, 0)


@gives(1, 0, 0, 0, 0)
def rounded_and_counted(n):
    return [LARGE + n, 0.5].count(LARGE)


@gives(TRAP, TRAP, TRAP, TRAP, TRAP)
def rounded_and_ordered(n):
    pairs = [(LARGE + n, 0), (LARGE, 1), (0.5, 2)]
    return max(pairs)[1]


@gives(
    2.357947691000002, 2.5937424601000023, 2.8531167061100025, 3.138428376721003, 3.452271214393104
)
def float_power(n):
    return 1.1 ** (n + 9)


@gives(0, 0.1, 0.2, *([TRAP, TRAP] if sys.version_info >= (3, 12) else [0.30000000000000004, 0.4]))
def sum_that_rounds(n):
    return sum([0.1] * n)


# Generator expressions


@gives(1, 1, 2, 3, 3)
def extend_reads_itself(n):
    kept = [0]
    kept.extend(x % 3 for x in range(n) if x % 3 not in kept)
    return len(kept)


@gives(0, 1, 2, 3, 4)
def filter_sees_the_loop(n):
    seen, count = [0] * 4, 0
    for k in (x % 4 for x in range(n) if not seen[x % 4]):
        seen[k] = 1
        count += 1
    return count


@gives(0, 0, 1, 3, 6)
def one_shot(n):
    return twice(i for i in range(n))


@gives(-3, -1, 1, 3, 5)
def make_and_undo(n):
    board, total = [n], 0
    for _ in tries(board):
        total += board[0]
    return total


@gives(0, 0, 1, 7, 37)
def reassigned_under_enumerate(n):
    total = 0
    for i, k in enumerate(x + total for x in range(n)):
        total += i * k
    return total


@gives(1, 1, 2, 3, 4)
def generator_that_pops(n):
    stack = [1, 2, 3, 4]
    found = n in (stack.pop() for _ in range(3))
    return len(stack) + found


@gives(1, 2, 3, 3, 3)
def changed_by_another_name(n):
    kept = [0]
    same = kept
    for k in (x for x in range(n) if len(kept) < 3):
        push(same, k)
    return len(kept)


@gives(3, 3, 3, 3, 3)
def any_stops_early(n):
    stack = [1, n, 4]
    return any(drain(stack)) + len(stack)


@gives(4, 12, 20, 28, 36)
def returned_generator(n):
    entries = [n]
    for part in parts(entries):
        entries[0] += part
    return entries[0]


@gives(110, 201, 111, 200, 108)
def laziness_that_does_not_show(n):
    heaps, counts, found = [1, n], [0, 0], []
    for k in (weigh(heaps, x) % 2 for x in heaps):
        counts[k] += 1
        found.append(k)
    for k in (x for x in range(n)):
        n -= k
    return 100 * counts[0] + 10 * sum(found) + n


# Lists


@gives(False, False, False, False, False)
def list_constant(n):
    return (n, 0) == STOP


@gives(False, False, False, False, False)
def ragged_row(n):
    return [n, 1] == RAGGED[1]


@gives(2, 4, 6, 8, 10)
def reversed_list(n):
    entries, total = [0, 1, n], 0
    for entry in reversed(entries):
        entries[0] += entry
        total += entry
    return total


@gives(1, 1, 1, 1, 1)
def own_slice(n):
    entries = [0, 1, n]
    entries[1:] = entries
    return entries[2]


@gives(0, 11, 22, 33, 44)
def stores_by_another_name(n):
    grid = [[0, 0] for _ in range(2)]
    for row in grid:
        row[0] = n
    twins = [[0] * 2] * 2
    twins[0][1] = n
    return 10 * grid[1][0] + twins[1][1]


@refused("outlasts the call")
def constant_changed_and_restored(n):
    stop = STOP
    stop[1] = n
    seen = STOP[1]
    stop[1] = 0
    return seen


@refused("outlasts the call")
def default_that_grows(n):
    return remember(n)


@gives(3, 11, 11, 19, 19)
def constants_only_read(n):
    a, b = ROWS[n % 2]
    a += b
    own = STOP[:]
    own[0] = n
    return a + weigh(STOP, n) + sum(own)


@gives(1, 0, -1, -2, -3)
def keywords_out_of_order(n):
    stack = [1, n]
    return less(b=stack.pop(), a=stack.pop())


@gives(0, 0, 0, 0, 0)
def index_worked_out_twice(n):
    counts, stack = [0, 0, 0], [1, n]
    counts[len(stack)] += stack.pop()
    return counts[1]


@gives(TRAP, TRAP, TRAP, TRAP, TRAP)
def length_that_wraps(n):
    entries = [n, 0, 0, 0]
    entries *= 1 << 62
    return len(entries)


# The rest


@gives(0, 0, 1, 1, 1)
def count_of_a_substring(n):
    return WORD[:n].count("ab")


@gives(0, 1, 1, 2, 3)
def count_of_a_letter(n):
    return WORD[:n].count("a")


@gives(False, False, False, True, False)
def identity(n):
    return FLAGS[n] is False


@gives(1, 1, TRAP, TRAP, 2)
def unbound(n):
    if n < 2:
        taken = 1
    elif n > 3:
        taken = 2
    return taken


@gives(4, 4, 4, 4, 4)
def long_range(n):
    return len(range(-(1 << 62), 1 << 62, 1 << 61))


@gives(TRAP, TRAP, TRAP, 3, 3)
def unbound_beside_a_comprehension(n):
    if n > 2:
        x = 1
    return len([x + 1 for x in range(2)]) + x


@gives(15, 15, 18, 96, 3)
def everyday(n):
    found = index_or_none(n)
    total = 100 * (found == 1) + 10 * (not found) + (n in {1, 2}) + (1 if RAGGED[n % 3] else 5)
    if found and n != 4:
        total += max((i for i in range(n) if i > 2), default=-7)
    return total + min((n, 2), (2, n))[1] + max(STOP) + ~n


def compiled(function):
    return functools.partial(Compiled(lambda n, _: function(n)), b=0)


@pytest.mark.parametrize(("function", "reason"), REFUSED)
def test_refused(function, reason):
    with pytest.raises(NotCompiled, match=reason):
        compiled(function)


@pytest.mark.parametrize(("function", "expected"), COMPILED)
def test_pythons_value_or_a_trap(function, expected):
    translated = compiled(function)
    for n, value in enumerate(expected):
        if value is TRAP:
            with pytest.raises(Trapped):
                translated(n)
        else:
            assert exactly(translated(n)) == exactly(function(n)) == exactly(value)
