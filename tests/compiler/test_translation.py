"""Where Numba and Python part ways, a translated function raises or is refused.

Each case is pinned to one outcome: refused for a given reason, or compiled, and then for each input
either Python's value or a trap.
"""

import math
import sys

import pytest

import cgt
from cgt.compiler import loader
from cgt.compiler.program import Program
from cgt.compiler.source import NotCompiled

INPUTS = range(5)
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


def compiles(traps=()):
    def pin(function):
        COMPILED.append(pytest.param(function, traps, id=function.__name__))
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


@refused("where ints are kept")
def float_into_ints(n):
    halves = [0] * 3
    halves[0] += n / 2
    halves[0] += n / 2
    return int(halves[0])


@refused("where ints are kept")
def int_into_bools(n):
    flags = [False] * 3
    flags[0] = n
    return flags[0] + 0


@refused("where ints are kept")
def floats_appended(n):
    parts = [0]
    parts += [n / 2, n / 2]
    return int(sum(parts))


@refused("where ints are kept")
def float_into_a_tuple(n):
    pairs = [(0, 0)]
    pairs[0] = (n / 2, 1)
    return pairs[0][0]


@refused("where ints are kept")
def float_into_a_row(n):
    grid = [[0]]
    grid[0][0] = n / 2
    return grid[0][0]


@refused("integer")
def root_of_a_float(n):
    return math.isqrt(n / 2)


@compiles()
def widening(n):
    halves = [0.5, 0]
    halves[1] = n
    halves += [n > 2]
    return sum(halves) + (n / 2 in [0, 1]) + (n in [True])


# Ints that become floats


@compiles(traps=INPUTS)
def large_int_that_may_be_a_float(n):
    x = (1 << 60) + n
    if n > 1000:
        x = 0.5
    return int(x % 7)


@compiles(traps=INPUTS)
def rounding(n):
    return min(math.inf, (1 << 60) + n) == 1 << 60


@compiles(traps=[3, 4])
def sum_that_reaches_the_limit(n):
    x = 0.5 if n > 1000 else (1 << 53) - 3
    return divmod(x + n, 2)[1]


@compiles(traps=INPUTS)
def rounded_in_a_tuple(n):
    x = 0.5 if n > 1000 else LARGE + n
    return (x, 0) == (LARGE, 0)


@compiles(traps=INPUTS)
def rounded_and_counted(n):
    return [LARGE + n, 0.5].count(LARGE)


@compiles(traps=INPUTS)
def rounded_and_ordered(n):
    pairs = [(LARGE + n, 0), (LARGE, 1), (0.5, 2)]
    return max(pairs)[1]


@compiles()
def float_power(n):
    return 1.1 ** (n + 9)


@compiles(traps=[3, 4] if sys.version_info >= (3, 12) else [])
def sum_that_rounds(n):
    return sum([0.1] * n)


# Generator expressions


@refused("changes while")
def extend_reads_itself(n):
    kept = [0]
    kept.extend(x % 3 for x in range(n) if x % 3 not in kept)
    return len(kept)


@refused("changes while")
def filter_sees_the_loop(n):
    seen, count = [0] * 4, 0
    for k in (x % 4 for x in range(n) if not seen[x % 4]):
        seen[k] = 1
        count += 1
    return count


@refused("only where it is used up")
def one_shot(n):
    return twice(i for i in range(n))


@refused("to or from a generator")
def make_and_undo(n):
    board, total = [n], 0
    for _ in tries(board):
        total += board[0]
    return total


@refused("changes while")
def reassigned_under_enumerate(n):
    total = 0
    for i, k in enumerate(x + total for x in range(n)):
        total += i * k
    return total


@refused("changes while")
def generator_that_pops(n):
    stack = [1, 2, 3, 4]
    found = n in (stack.pop() for _ in range(3))
    return len(stack) + found


@compiles(traps=[1, 2, 3, 4])
def changed_by_another_name(n):
    kept = [0]
    same = kept
    for k in (x for x in range(n) if len(kept) < 3):
        push(same, k)
    return len(kept)


@compiles(traps=INPUTS)
def any_stops_early(n):
    stack = [1, n, 4]
    return any(drain(stack)) + len(stack)


@refused("to or from a generator")
def returned_generator(n):
    entries = [n]
    for part in parts(entries):
        entries[0] += part
    return entries[0]


@compiles()
def laziness_that_does_not_show(n):
    heaps, counts, found = [1, n], [0, 0], []
    for k in (weigh(heaps, x) % 2 for x in heaps):
        counts[k] += 1
        found.append(k)
    for k in (x for x in range(n)):
        n -= k
    return 100 * counts[0] + 10 * sum(found) + n


# Lists


@refused("neither in a comparison")
def list_constant(n):
    return (n, 0) == STOP


@refused("neither in a comparison")
def ragged_row(n):
    return [n, 1] == RAGGED[1]


@refused("reversed")
def reversed_list(n):
    entries, total = [0, 1, n], 0
    for entry in reversed(entries):
        entries[0] += entry
        total += entry
    return total


@refused("assigning to a slice")
def own_slice(n):
    entries = [0, 1, n]
    entries[1:] = entries
    return entries[2]


@compiles()
def stores_by_another_name(n):
    grid = [[0, 0] for _ in range(2)]
    for row in grid:
        row[0] = n
    twins = [[0] * 2] * 2
    twins[0][1] = n
    return 10 * grid[1][0] + twins[1][1]


@refused("table outside")
def constant_changed_and_restored(n):
    stop = STOP
    stop[1] = n
    seen = STOP[1]
    stop[1] = 0
    return seen


@refused("table outside")
def default_that_grows(n):
    return remember(n)


@compiles()
def constants_only_read(n):
    a, b = ROWS[n % 2]
    a += b
    own = STOP[:]
    own[0] = n
    return a + weigh(STOP, n) + sum(own)


@refused("line of its own")
def keywords_out_of_order(n):
    stack = [1, n]
    return less(b=stack.pop(), a=stack.pop())


@refused("changes while")
def index_worked_out_twice(n):
    counts, stack = [0, 0, 0], [1, n]
    counts[len(stack)] += stack.pop()
    return counts[1]


@compiles(traps=INPUTS)
def length_that_wraps(n):
    entries = [n, 0, 0, 0]
    entries *= 1 << 62
    return len(entries)


# The rest


@compiles(traps=INPUTS)
def count_of_a_substring(n):
    return WORD[:n].count("ab")


@compiles()
def count_of_a_letter(n):
    return WORD[:n].count("a")


@refused("only before None")
def identity(n):
    return FLAGS[n] is False


@compiles(traps=[2, 3])
def unbound(n):
    if n < 2:
        taken = 1
    elif n > 3:
        taken = 2
    return taken


@compiles(traps=INPUTS)
def long_range(n):
    return len(range(-(1 << 62), 1 << 62, 1 << 61))


@compiles(traps=[0, 1, 2])
def unbound_beside_a_comprehension(n):
    if n > 2:
        x = 1
    return len([x + 1 for x in range(2)]) + x


@compiles()
def everyday(n):
    found = index_or_none(n)
    total = 100 * (found == 1) + 10 * (not found) + (n in {1, 2}) + (1 if RAGGED[n % 3] else 5)
    if found and n != 4:
        total += max((i for i in range(n) if i > 2), default=-7)
    return total + min((n, 2), (2, n))[1] + max(STOP) + ~n


def compiled(function):
    program = Program(0)
    program.entry(function)
    return loader.load(program, [(0,)])[0]


@pytest.mark.parametrize(("function", "reason"), REFUSED)
def test_refused(function, reason):
    with pytest.raises(NotCompiled, match=reason):
        compiled(function)


@pytest.mark.parametrize(("function", "traps"), COMPILED)
def test_pythons_value_or_a_trap(function, traps):
    translated = compiled(function)
    for n in INPUTS:
        if n in traps:
            with pytest.raises((ArithmeticError, AssertionError, RuntimeError)):
                translated(n)
        else:
            assert translated(n) == function(n)


class HalfPoints(cgt.Game):
    """Take 1 or 2. From one heap, which no sample meets, also take two half-bonuses."""

    def start(self):
        return 10_002

    def options(self, n):
        yield from range(max(0, n - 2), n)
        if n == 5_001:
            bonus = [0, 0]
            bonus[0] += 1.5
            bonus[0] += 1.5
            yield n - int(bonus[0])


class DistinctDigits(cgt.Game):
    """Take 1 or 2. From one heap, also take the number of its distinct digits."""

    def start(self):
        return 30_024

    def options(self, n):
        yield from range(max(0, n - 2), n)
        if n == 10_011:
            digits = [n % 10]
            digits.extend(n // 10**i % 10 for i in range(5) if n // 10**i % 10 not in digits)
            yield n - len(digits)


@pytest.mark.parametrize(
    ("game", "outcome", "line"),
    [(HalfPoints(), "WIN", "bonus[0] += 1.5"), (DistinctDigits(), "LOSS", "digits.extend")],
)
def test_a_game_that_is_refused_is_solved_in_python(game, outcome, line, caplog):
    solution = cgt.solve(game, compile=True)
    assert (solution.outcome().name, solution.compiled) == (outcome, False)
    assert line in caplog.text
