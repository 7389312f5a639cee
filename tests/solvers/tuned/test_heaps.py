"""Heap games, their Grundy sequences and their periods."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import count
from operator import xor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgt
from cgt.games.octal import Kayles, Octal
from cgt.games.subtraction import Subtraction
from cgt.protocol import HeapGame
from cgt.solvers.tuned.heaps import Heaps
from cgt.solving.entry import new_job
from cgt.study.sequence import grundy_sequence

# code:period:preperiod, from TrivialGames.md and SolvedGames.md in github.com/tczajka/octal-games.
# The last two are from CGSuite's GameHeapTest.scala and OEIS A002187.
PERIODS = """
    4.:2:1  0.1:1:2  0.4:34:54  0.02:4:1  0.11:1:3  0.12:4:1  0.15:10:1  0.17:34:33  0.22:3:1
    0.26:4:1  0.31:2:3  0.32:3:1  0.34:8:7  0.35:6:1  0.44:24:143  0.51:1:1  0.52:4:4  0.53:9:11
    0.54:7:3  0.57:4:1  0.71:2:3  0.72:4:1  0.75:2:1  0.77:12:71  4.3:2:2  0.002:6:1  0.017:60:15
    0.022:5:1  0.044:36:214  0.051:48:48  0.101:1:4  0.102:6:1  0.111:1:4  0.112:6:1  0.115:14:1
    0.121:4:4  0.122:5:1  0.123:5:5  0.124:62:122  0.131:4:4  0.132:5:1  0.134:62:60  0.141:11:14
    0.144:10:4  0.145:9:3  0.147:8:3  0.152:48:2  0.153:14:16  0.154:11:4  0.157:6:1  0.171:11:12
    0.173:40:21  0.176:8:24  0.226:5:21  0.312:2:5  0.316:12:4  0.331:3:4  0.332:4:1  0.351:8:1
    0.353:2:4  0.373:28:2  0.375:18:37  0.512:6:3  0.532:5:7  0.536:5:1  0.772:4:8  4.12:7:6
    4.72:3:1  4.024:60:2  4.102:10:8  4.122:7:6  4.304:21:25  4.323:4:4  4.444:24:143  4.722:4:4
    4.766:20:19  0.45:20:498  0.156:349:3479  0.356:142:7315  0.16:149459:105351  0.56:144:326640
    0.127:4:46578  0.07:34:53  0.137:34:52
"""

VALUES = [
    ("0.77", 0, "0 1 2 3 1 4 3 2 1 4 2 6 4 1 2 7 1 4 3 2 1 4 6 7 4 1 2 8"),  # OEIS A002186
    ("0.137", 0, "0 1 1 2 0 3 1 1 0 3 3 2 2 4 0 5 2 2 3 3 0 1 1 3 0 2 1 1"),  # OEIS A002187
    ("0.07", 1, "0 1 1 2 0 3 1 1 0 3 3 2 2 4 0 5 2 2 3 3 0 1 1 3 0 2 1 1"),  # OEIS A002187
    ("0.007", 3, "1 1 1 2 2 0 3 3 1 1 1 0 4 3 3 3 2 2 2 4 4 0 5 5 2 2 2 3"),  # OEIS A071426
    ("0.6", 0, "0 0 1 2 0 1 2 3 1 2 3 4 0 3 4 2 1 3 2 1 0 2 1 4 5 1 4 5"),  # OEIS A046695
    ("0.106", 1, "1 0 0 0 1 2 2 2 1 4 4 0 1 0 6 2 1 2 4 2 1 0 4 5 1 6 6 5"),  # OEIS A071458
    ("0.127", 1, "1 0 2 2 1 0 4 4 1 2 2 0 1 4 4 6 1 7 7 0 1 2 2 6 1 4 4 8"),  # OEIS A071464
    ("0.56", 1, "1 0 2 2 4 1 1 3 2 4 4 6 6 2 1 1 7 6 8 4 1 1 6 5 4 8 1 1"),  # OEIS A071436
]
GRUNDYS_GAME = "0 0 0 1 0 2 1 0 2 1 0 2 1 3 2 1 3 2 4 3 0 4 3 0 4 3 0 4 1 2"  # OEIS A002188

octals = st.builds(
    lambda first, rest: Octal(f"{first}.{rest}"),
    st.sampled_from("04"),
    st.text("01234567", max_size=4),
)
subtractions = st.lists(st.integers(1, 30), max_size=4).map(Subtraction)
games = octals | subtractions


class Grundys(HeapGame):
    def splits(self, heap):
        for small in range(1, (heap + 1) // 2):
            yield heap - small, small


@dataclass(frozen=True)
class NimHeap(HeapGame):
    faulty: int = 0

    def splits(self, heap):
        for left in range(heap + (heap == self.faulty)):
            yield left, 0


def plain(game, up_to):
    values = [0]
    for heap in range(1, up_to + 1):
        seen = {values[left] ^ values[right] for left, right in game.splits(heap)}
        values.append(next(value for value in count() if value not in seen))
    return values


def sequence(game, up_to, **wanted):
    return grundy_sequence(new_job(game, None, **wanted), up_to)


@pytest.mark.parametrize("entry", PERIODS.split())
def test_published_periods(entry):
    code, period, preperiod = entry.split(":")
    found = sequence(Octal(code), 10**6)
    assert (found.period, found.preperiod) == (int(period), int(preperiod))


@pytest.mark.parametrize(("code", "first", "values"), VALUES)
def test_published_values(code, first, values):
    expected = [int(value) for value in values.split()]
    assert list(sequence(Octal(code), 40).values(40))[first:][: len(expected)] == expected


@given(games, st.booleans())
def test_fast_paths_agree_with_a_plain_mex(game, compile):
    assert list(sequence(game, 500, compile=compile).values(500)) == plain(game, 500)


@pytest.mark.parametrize("code", ["0.56", "0.16", "0.354", "0.376", "0.6", "4.56"])
def test_rare_values_agree_with_python_once_a_mask_is_of_use(code):
    fast, slow = (sequence(Octal(code), 2500, compile=compile) for compile in (True, False))
    assert list(fast.values(2500)) == list(slow.values(2500))


@given(games)
def test_a_claimed_period_is_true_and_least_however_few_heaps_are_known(game):
    values = plain(game, 400)
    claims = [sequence(game, up_to) for up_to in (*range(30), 45, 70, 100)]
    for period, start in {(found.period, found.preperiod) for found in claims if found.period}:
        assert values[start:-period] == values[start + period :]
        assert start == 0 or values[start - 1] != values[start - 1 + period]
        assert all(values[200:-less] != values[200 + less :] for less in range(1, period))


def test_a_period_waits_for_the_last_heap_of_its_proof():
    assert sequence(Kayles(), 166).period is None
    assert sequence(Kayles(), 167).period == 12


def test_a_long_run_is_no_period():
    assert sequence(Subtraction((1, 1000)), 900).period is None
    assert sequence(Subtraction((1, 1000)), 10**4).period == 1001


def test_changed_rules_get_no_period():
    class Capped(Kayles):
        def splits(self, heap):
            return super().splits(heap) if heap < 250 else ()

    found = sequence(Capped(), 300)
    assert found.period is None
    assert list(found.values(300)) == plain(Capped(), 300)


@given(games, st.lists(st.integers(0, 250), max_size=3).map(tuple))
def test_every_winning_move_is_found(game, heaps):
    values, solution = plain(game, 250), cgt.solve(game, heaps, solver=Heaps())
    options = dict.fromkeys(game.options(solution.position))
    winning = [to for to in options if not reduce(xor, (values[heap] for heap in to), 0)]
    assert [move.to for move in solution.best_moves()] == winning


@given(games, st.lists(st.integers(1, 8), min_size=1, max_size=4).map(tuple))
def test_just_the_legal_moves_parse(game, position):
    options, parsed = set(game.options(position)), set()
    assert all(game.parse_move(position, game.name_move(position, to)) == to for to in options)
    for index, heap in enumerate(position):
        for pair in (f"{left}+{right}" for left in range(9) for right in range(9)):
            with suppress(ValueError):
                parsed.add(game.parse_move(position, f"{heap} to {pair} heap {index + 1}"))
    assert parsed == options


def test_huge_heaps(run):
    answer = run("solve", "kayles", 10**18, "--grundy", "--json").json
    assert (answer["solver"], answer["grundy"], answer["more_moves"]) == ("sequence", 1, True)
    move = answer["best_moves"][-1]
    option = Kayles().parse_move((10**18,), move["move"])
    assert option == Kayles().parse(move["to"])
    assert cgt.solve(Kayles(), option).grundy() == 0
    (move,) = cgt.solve(Subtraction(heap=10**18 + 3)).best_moves()
    assert move.to == (10**18,)


@pytest.mark.parametrize(
    ("game", "limits"),
    [
        (Grundys(), {}),
        (Subtraction((10**17,)), {}),
        (Octal("officers"), {"memory": "100kB"}),
        (Octal("officers"), {"time_limit": 0.1}),
    ],
)
def test_heaps_out_of_reach_are_refused(game, limits):
    with pytest.raises(cgt.LimitError):
        cgt.solve(game, (10**18,), solver=Heaps(), **limits)


@pytest.mark.parametrize(
    ("code", "compile", "heaps"),
    [
        ("0.6", True, "17,470"),
        ("0.106", True, "19,653"),
        ("0.6", False, "2,362"),
        ("0.9E", False, "129"),
    ],
)
def test_the_search_for_a_period_ends_after_a_fixed_amount_of_work(
    monkeypatch, code, compile, heaps
):
    monkeypatch.setattr("cgt.solvers.tuned.heaps.sequence.MOST_UNASKED", 0.05)
    with pytest.raises(cgt.LimitError, match=f"no proven period within {heaps} heaps"):
        cgt.solve(Octal(code, 10**18), compile=compile)


@pytest.mark.parametrize("compile", [False, True])
def test_plugins(compile):
    found = sequence(Grundys(), 300, compile=compile)
    assert (found.compiled, found.period) == (compile, None)
    assert " ".join(map(str, found.values(29))) == GRUNDYS_GAME
    assert list(found.values(300)) == plain(Grundys(), 300)
    assert list(sequence(NimHeap(300), 299, compile=compile).values(299)) == list(range(300))
    with pytest.raises(cgt.RulesError, match=r"splits\(300\) yields \(300, 0\)"):
        sequence(NimHeap(300), 400, compile=compile)


@pytest.mark.parametrize("pair", [0, (1,), (0, 0, 1), (-1, 0), (0, 1), (0.0, 0), None])
def test_faulty_splits_are_named(pair):
    class Faulty(HeapGame):
        def splits(self, heap):
            yield pair

    with pytest.raises(cgt.RulesError, match=r"splits\(1\) yields"):
        sequence(Faulty(), 1)


def test_formats(run):
    words = ("sequence", "octal", "--code", "kayles")
    answer = run(*words, "--up-to", 10**18, "--show", 5, "--json").json
    assert (answer["values"], answer["period"], answer["preperiod"]) == ([0, 1, 2, 3, 1], 12, 71)
    assert run(*words, "--up-to", 2, "--format", "csv").out == "heap,grundy\n0,0\n1,1\n2,2\n"
    assert run(*words, "--up-to", 1000, "--format", "b-file").out.endswith("\n1000 1\n")
    assert "No period is proven" in run(*words, "--up-to", 100).out


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("nim", "HeapGame"),
        ("kayles 5", "--up-to"),
        ("octal --code 0.G", "digits from 0 to F"),
        ("octal --code 1.7", "digits from 0 to F"),
        ("subtraction --takes 0,1", "at least 1"),
    ],
)
def test_refusals(run, words, reason):
    result = run("sequence", *words.split())
    assert result.status == 2
    assert reason in result.err


def test_a_small_job_imports_no_compiler():
    script = (
        "import sys; from cgt import cli; cli.run(['sequence', 'kayles']);"
        "assert not {'numba', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
