import functools
import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain import plain_solver

import cgt
from cgt.games import Chomp, Domineering, Kalah, Nim, NodeKayles, Waldo
from cgt.solving import planner
from cgt.study.tabulate import schedule
from cgt.study.tabulate.periods import apparent_period


@dataclass(frozen=True)
class Take(cgt.Game):
    heap: int = 5
    most: int = 2

    def __post_init__(self):
        if self.heap < 0:
            raise ValueError("heap is negative")

    def start(self):
        return self.heap

    def options(self, heap):
        return range(max(0, heap - self.most), heap)


class Half(Take):
    def options(self, heap):
        return range(max(0, heap - self.heap // 2), heap)


class ByHelper(Take):
    def options(self, heap):
        return range(max(0, heap - self.start() // 2), heap)


class ByReflection(Take):
    def options(self, heap):
        most = getattr(self, "he" + "ap")
        return range(max(0, heap - (2 if most < 30 else 3)), heap)


class ByAttribute(Take):
    def __post_init__(self):
        object.__setattr__(self, "limit", 2 if self.heap < 30 else 3)

    def options(self, heap):
        return range(max(0, heap - self.limit), heap)


class ByDispatch(Take):
    @functools.singledispatchmethod
    def options(self, heap):
        return range(max(0, heap - (2 if heap < 35 or self.heap < 36 else 3)), heap)


class ByFormat(Take):
    def options(self, heap):
        return range(max(0, heap - len(f"{self}") % 5 - 1), heap)


class ByResult(Take):
    def result(self, heap):
        return cgt.Outcome.WIN if self.heap > 30 else cgt.Outcome.LOSS


class NarrowChomp(Chomp):
    def options(self, position):
        return [to for to in super().options(position) if sum(position) - sum(to) <= self.width]


@pytest.fixture
def solves(monkeypatch):
    made, solve = [], planner.solve
    monkeypatch.setattr(planner, "solve", lambda job, *more: made.append(job) or solve(job, *more))
    return made


@pytest.mark.parametrize(
    ("kind", "ranges"),
    [
        *((kind, {"heap": range(40)}) for kind in (Half, ByHelper, ByReflection, ByAttribute)),
        *((kind, {"heap": range(40)}) for kind in (ByResult, ByDispatch, ByFormat)),
        (Take, {"most": range(1, 4), "heap": range(80), "misere": [False, True]}),
        (Waldo, {"rows": range(1, 5), "width": [4, 1, 3]}),
        (Chomp, {"width": range(1, 4), "rows": range(1, 4), "misere": [False, True]}),
        (NarrowChomp, {"rows": range(1, 4), "width": range(1, 5)}),
    ],
)
def test_each_cell_is_what_the_plain_solver_says(kind, ranges):
    for row in cgt.tabulate(kind, ask="outcome", threads=1, **ranges):
        game = kind(**{name: row[name] for name in ranges})
        assert row["outcome"] == str(cgt.Outcome(plain_solver(game)(game.start())[0])), row


@pytest.mark.parametrize(
    ("kind", "ranges", "count"),
    [
        (Waldo, {"rows": range(1, 9), "width": range(1, 9)}, 1),
        (Take, {"heap": range(100), "most": [2, 3]}, 2),
        (Half, {"heap": range(10)}, 10),
    ],
)
def test_settings_that_differ_only_in_their_start_share_a_solve(solves, kind, ranges, count):
    list(cgt.tabulate(kind, threads=1, **ranges))
    assert len(solves) == count


@pytest.mark.parametrize(
    ("kind", "ranges", "row"),
    [
        (Nim, {"heaps": [(1, 2)]}, {"heaps": (1, 2), "grundy": 3}),
        (Waldo, {"rows": 2, "width": [2]}, {"width": 2, "outcome": "loss"}),
        (Domineering, {"rows": 2, "columns": [2]}, {"columns": 2, "value": "+-1"}),
        (Kalah, {"pits": 1, "seeds": [1]}, {"seeds": 1, "score": 0}),
        (NodeKayles, {"graph": ["path:3"]}, {"graph": "path:3", "grundy": 2}),
    ],
)
def test_what_is_asked_by_default_suits_the_game(kind, ranges, row):
    assert list(cgt.tabulate(kind, **ranges)) == [row]


def test_a_list_a_matrix_and_the_other_formats(run):
    def table(*more):
        return run("tabulate", "nim", "--heaps", *more).out.splitlines()

    assert table("1..2,3") == ["heaps  grundy", "1,3    2", "2,3    1"]
    assert table("1..2,0..1")[1:] == [
        "heaps m,n: m \\ n  0  1",
        "1                 1  0",
        "2                 2  3",
    ]
    words = ["tabulate", "subtraction", "--takes", "1,2..3", "--heap", "2,3"]
    assert run(*words).out.splitlines()[2:] == ["1,2           2  0", "1,3           0  1"]
    assert table("3..4,3", "--format", "b-file") == ["3 0", "4 7"]
    assert table("3..3,3", "--format", "csv", "--ask", "outcome,remoteness") == [
        "heaps,outcome,remoteness",
        '"3,3",loss,6',
    ]
    (line,) = table("1..1,2", "--json", "--ask", "best_moves,positions")
    assert json.loads(line) == {
        "heaps": [1, 2],
        "best_moves": [{"move": "1 from 2", "to": "1,1"}],
        "positions": 6,
    }


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("waldo --rows 8..1", "backwards"),
        ("waldo --rows 1..99999999999999999999", "1,000,000 settings"),
        ("waldo --rows 1..2000 --width 1..2000", "1,000,000 settings"),
        ("waldo --rows 1..", "FIRST..LAST"),
        ("waldo --rows 1-8", "FIRST..LAST"),
        ("waldo --rows 1,000", "thousands"),
        ("waldo --rows 1..2 --rows 3", "twice"),
        ("waldo --rows 1..2 3,3", "no position"),
        ("waldo --rows 1..2 --ask grundy", "misère"),
        ("waldo --rows 1..2 --ask outcomme", "Did you mean outcome"),
        ("waldo --rows 1..2 --format b-file", "whole numbers"),
        ("waldo --rows -3..-1", "rows"),
        ("col --graph cycle:1..5", "from 3"),
    ],
)
def test_bad_input_is_refused_before_any_output(run, words, named):
    result = run("tabulate", *words.split())
    assert (result.status, result.out) == (2, "")
    assert named in result.err


@pytest.mark.parametrize("typed", ["1..3", "1 .. 3", "1...3", "1…3", "1, 2, 3", "1;2;3", "1..2,3"])
def test_ways_to_write_a_range(run, typed):
    result = run("tabulate", "kayles", "--heap", *typed.split(), "--format", "b-file")
    assert result.out.splitlines() == ["1 1", "2 2", "3 3"]


def test_python_refuses_at_the_call():
    for ranges, named in [({"heap": []}, "empty"), ({"heap": range(10**12)}, "1,000,000")]:
        with pytest.raises(cgt.InputError, match=named):
            cgt.tabulate(Take, **ranges)
    with pytest.raises(cgt.InputError, match="Did you mean heap"):
        cgt.tabulate(Take, heep=[1])


def test_a_cell_past_a_limit_is_marked_and_the_rest_go_on(run):
    words = "tabulate waldo --width 3,40,2 --rows 30 --memory 50MB --threads 1 --json"
    result = run(*words.split())
    assert result.status == 3
    assert [json.loads(line)["outcome"] for line in result.out.splitlines()] == ["win", None, "win"]
    assert "width 40: " in result.err


def test_an_invalid_setting_is_marked():
    assert list(cgt.tabulate(Take, heap=[-1, 1])) == [
        {"heap": -1, "outcome": None, "error": "Take: heap is negative."},
        {"heap": 1, "outcome": "win"},
    ]


def test_workers_give_the_same_rows_in_the_same_order(monkeypatch):
    ranges = {"rows": range(1, 4), "columns": range(1, 4), "ask": "value,outcome"}
    here = list(cgt.tabulate(Domineering, threads=1, **ranges))
    monkeypatch.setattr(schedule, "QUICK", 0)
    monkeypatch.setattr(planner, "solve", None)  # so that nothing can be solved here
    assert list(cgt.tabulate(Domineering, threads=2, **ranges)) == here


def test_a_worker_that_dies_costs_one_cell_and_a_fault_stops_the_table(run, plugin):
    path = plugin("""
        import os

        @dataclass(frozen=True)
        class Frail(cgt.Game):
            size: int = 1
            def start(self): return 1
            def options(self, heap):
                print("noise")
                if self.size == 1 and os.getpid() != PARENT:
                    os._exit(9)
                return range(heap // (3 - self.size) * 0 + heap)
        """)
    path.write_text(path.read_text() + f"PARENT = {os.getpid()}\n")
    result = run("tabulate", path, "--size", "0..3", "--time-limit", "60", "--format", "csv")
    assert result.out.splitlines() == ["size,outcome", "0,win", "1,", "2,win"]
    assert result.status == 2
    assert "At size 3: ZeroDivisionError" in result.err


def test_a_parameter_keeps_its_column_beside_a_fact_of_its_name():
    @dataclass(frozen=True)
    class Named(Take):
        outcome: int = 0

    assert list(cgt.tabulate(Named, outcome=[7])) == [{"outcome_": 7, "outcome": "win"}]


@given(
    st.lists(st.integers(100, 200), max_size=5, unique=True),
    st.lists(st.integers(0, 50), min_size=1, max_size=6, unique=True),
    st.sampled_from([0, 1000]),
)
def test_a_period_is_found_with_its_step(before, cycle, step):
    values = before + [value + step * lap for lap in range(12) for value in cycle]
    period = apparent_period(values)
    assert (period.start, period.length, period.step) == (len(before), len(cycle), step)


def test_no_period_is_reported_without_one_and_any_is_unproven(run):
    assert apparent_period([n * n for n in range(50)]) is None
    assert apparent_period([1, 2, 3, 4, 5, 1, 2, 3, 4]) is None
    assert run("tabulate", "nim", "--heaps", "0..9").out.splitlines()[-1] == (
        "Apparent period of grundy: 1, adding 1 each time, from heaps 0 on. This is unproven."
    )
