"""`retrograde` with helpers that run its rules, and with its packed values in a file."""

from dataclasses import dataclass

import pytest
from plain import plain_solver
from tabling import contents

import cgt
from cgt.solvers.ranks import relay, sweep
from cgt.solvers.ranks.paged import Paged


@dataclass(frozen=True)
class Corner(cgt.Game):
    """With ties and extra turns."""

    side: int = 120

    def start(self):
        return (self.side, self.side, 1)

    def space(self, root):
        return cgt.spaces.Box((root[0], root[1], 1))

    def options(self, position):
        a, b, turn = position
        if (a * 7 + b) % 23:
            for left, down in ((1, 0), (0, 2), (3, 1)):
                if left <= a and down <= b:
                    yield a - left, b - down, turn if (a + b) % 5 == 0 else 1 - turn

    def turn(self, position):
        return position[2]

    def result(self, position):
        return cgt.Outcome(position[0] % 3 - 1)


@pytest.fixture
def surveyed(monkeypatch):
    """How many ranks each survey has covered."""
    counts, by_survey = [], sweep.RankSweep.by_survey

    def counted(self, survey, advance):
        counts.append(len(survey.ends))
        by_survey(self, survey, advance)

    monkeypatch.setattr(sweep.RankSweep, "by_survey", counted)
    for name, value in {"TIMED": 0, "WORTH_HELP": 0, "LEAST_SHARD": 8192}.items():
        monkeypatch.setattr(sweep, name, value)
    monkeypatch.setattr(relay, "LAP", 0.001)
    monkeypatch.setattr(relay, "MOST_MOVES", 500)  # so that the first survey stops short
    monkeypatch.setattr(relay, "FIRST_RANKS", 256)
    return counts


@pytest.mark.parametrize("remoteness", [False, True])
def test_helpers_change_nothing(surveyed, remoteness):
    game, truth = Corner(), plain_solver(Corner())
    solved = cgt.solve(
        game, all=True, remoteness=remoteness, solver="retrograde", compile=True, threads=3
    )
    assert sum(surveyed) > 100
    space = game.space(game.start())
    for position in map(space.unrank, range(space.size)):
        assert solved.outcome(position) == truth(position)[0]
        if remoteness:
            assert solved.remoteness(position) == truth(position)[1]


def test_a_move_that_ascends_is_still_named(surveyed):
    class Ascending(Corner):
        def options(self, position):
            return [(120, 120, 0)] if position == (40, 9, 0) else [*Corner.options(self, position)]

    with pytest.raises(cgt.RulesError, match="from 40,9,0 to 120,120,0"):
        cgt.solve(Ascending(), all=True, solver="retrograde", compile=True, threads=2)
    assert surveyed


def test_past_memory_it_goes_on_from_disk(tmp_path, monkeypatch):
    trims, trim = [], Paged.trim
    monkeypatch.setattr(Paged, "trim", lambda self: trims.append(trim(self)))
    wanted = {"all": True, "remoteness": True, "solver": "retrograde"}
    with pytest.raises(cgt.LimitError, match="With --table DIR"):
        cgt.solve(Corner(), memory="50kB", **wanted)
    cgt.solve(Corner(), table=tmp_path / "held", **wanted)
    assert not trims
    cgt.solve(Corner(), table=tmp_path / "paged", memory="50kB", **wanted)
    assert trims
    assert contents(tmp_path / "paged") == contents(tmp_path / "held")
