"""The order of a check's stages, and the one listing of the game that they share."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

import pytest
from plain import TakeAway

import cgt
from cgt.cli.check import _Stages
from cgt.games import Nim
from cgt.model.kinds import rules_of
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter
from cgt.solving.entry import new_job
from cgt.study.check import checks, remembered, rules, sample
from cgt.study.check.remembered import RememberedRules

GRID = cgt.Grid(2, 2)


class Fill(cgt.Game):
    symmetries = (GRID.mirror, GRID.flip)

    def start(self):
        return GRID.pieces()

    def options(self, pieces):
        return [pieces.put(cell, pieces.mover).next() for cell in pieces.empty]


class Unequal(cgt.PartizanGame):
    def start(self):
        return 5

    def left_options(self, heap):
        return [heap - 1, heap - 1] if heap else []

    def right_options(self, heap):
        return range(heap - 1)


@pytest.mark.parametrize("most_bytes", [0, 2000, 1 << 20])
@pytest.mark.parametrize("game", [Fill(), Unequal(), Nim((2, 3))])
def test_remembered_rules_answer_as_the_game_does(game, most_bytes, monkeypatch):
    monkeypatch.setattr(remembered, "MOST_BYTES", most_bytes)
    original = rules_of(game)
    copy, queue = RememberedRules(original, Limits()), [game.start()]
    for position in queue:
        list(islice(copy.options(position), 1))  # which must not pass for all of them
        for case in [None, *original.cases_at(position)] * 2:
            assert list(copy.options(position, case)) == list(original.options(position, case))
            assert copy.normalize(position) == original.normalize(position)
        queue += set(original.options(position)) - set(queue)


@pytest.mark.parametrize(("most_bytes", "expected"), [(0, 3), (1 << 20, 1)])
def test_options_are_listed_once_while_there_is_room(most_bytes, expected, monkeypatch):
    monkeypatch.setattr(remembered, "MOST_BYTES", most_bytes)
    calls = Counter()

    class Counted(TakeAway):
        def options(self, heap):
            calls[heap] += 1
            return super().options(heap)

    copy = RememberedRules(rules_of(Counted()), Limits())
    for _ in range(3):
        list(copy.options(5))
    assert calls == {5: expected}


@dataclass(frozen=True)
class Heap:
    size: int
    taken: int = field(default=0, compare=False)


def test_names_and_points_may_read_a_field_that_is_not_compared():
    class Takings(cgt.ScoringGame):
        def start(self):
            return Heap(6)

        def options(self, heap):
            return [Heap(heap.size - taken, taken) for taken in (1, 2) if taken <= heap.size]

        def points(self, heap, option):
            return option.taken

        def name_move(self, heap, option):
            return str(option.taken)

    lines = cgt.check_game(Takings(), compile=False)
    assert lines[-1].endswith("with the rules on all 7 positions.")


def test_symmetries_are_reported_before_any_solver_runs(monkeypatch):
    monkeypatch.setattr(sample, "NEAR_START", sample.Size(5, 500))
    monkeypatch.setattr(sample, "PLAYOUTS", 0)
    events = []
    for line in checks(new_job(Fill(), None, compile=False), [], 0, events.append):
        events.append(line)
    assert [each for each in events if "symmetries" in each or each == "solving by dfs"][:4] == [
        "testing symmetries",
        "The symmetries hold on a sample of 5 positions.",
        "The symmetries hold on all 35 positions.",
        "solving by dfs",
    ]


def test_a_whole_sample_gives_one_line_on_symmetries():
    lines = cgt.check_game(Fill(), compile=False)
    assert [line for line in lines if "symmetries" in line] == [lines[1]]
    assert lines[1] == "The symmetries hold on all 35 positions."


def test_only_default_names_are_sampled_and_the_line_says_so(monkeypatch):
    class Named(Fill):
        def name_move(self, pieces, option):
            return "last" if str(pieces) == "xo/.." else str(option)

    monkeypatch.setattr(rules, "NAMED_BY_DEFAULT", 1)
    assert cgt.check_game(Fill(), compile=False)[2].endswith("distinct names in a sample of 1.")
    with pytest.raises(cgt.RulesError, match=r"calls two moves from xo/\.\. 'last'"):
        cgt.check_game(Named(), compile=False)


def test_the_line_of_progress_names_the_stage():
    limits = Limits()
    stages = _Stages(limits)
    with stages.progress():
        stages.begin("compiling the rules")
        assert limits.status == "compiling the rules"
        stages.begin("testing twins")
        Meter(limits, total=2000).advance(2000)
        assert limits.status == "testing twins, 100% of 2,000 positions"
