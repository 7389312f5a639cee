"""A new kind of game is its base class, its theory and one line, as docs/architecture.md says."""

import pytest

import cgt
from cgt.model import kinds
from cgt.model.cases import Cases
from cgt.model.theories.outcomes import WinLossDraw


class PointsGame(cgt.Game):
    def points(self, position, option):
        raise NotImplementedError


class Leads(WinLossDraw):
    """The mover's final lead."""

    noun = "lead"
    needs_an_end = True
    rated_by = ("outcome",)

    def for_opponent(self, position, option, value):
        return value - self.rules.game.points(position, option)

    def finished(self, position):
        return 0

    def combine(self, options):
        ((_, leads),) = options
        return -min(leads)

    def rate(self, position, case, option, value):
        return {"outcome": self.outcome(-self.for_opponent(position, option, value))}

    def best(self, value, case, options):
        return [option for option, lead in options if lead == -value]

    def outcome(self, value, player=None):
        return cgt.Outcome(max(-1, min(value, 1)))

    def facts(self, value):
        return {"outcome": str(self.outcome(value)), "lead": value}

    def brief(self, value):
        return f"lead of {value}"


class Coins(PointsGame):
    """Take a coin from either end of the row."""

    def start(self):
        return (8, 15, 3, 7)

    def options(self, position):
        return [position[1:], position[:-1]] if position else []

    def points(self, position, option):
        return sum(position) - sum(option)


@pytest.fixture(autouse=True)
def _joined(monkeypatch):
    line = kinds.Kind(PointsGame, Cases, (Leads,), "a game of points")
    monkeypatch.setattr(kinds, "KINDS", (line, *kinds.KINDS))
    monkeypatch.setattr("cgt.solving.catalogue.GAMES.find", lambda name: Coins)


def test_it_is_solved_listed_and_checked(run):
    # The first player takes 7 and then 15; the second gets 8 and 3.
    answer = run("solve", "coins", "--all", "--compile", "--json").json
    assert (answer["solver"], answer["lead"], answer["positions"]) == ("dfs", 11, 11)
    assert answer["best_moves"] == [{"move": "8,15,3", "to": "8,15,3"}]
    assert "The position is a lead of 11." in run("solve", "coins").out
    assert '"8,15,3",loss,-4' in run("positions", "coins", "--format", "csv").out
    assert "dfs agrees with the rules on all 11 positions." in cgt.check_game(Coins())


def test_the_machine_finds_the_best_move_and_the_graph_has_its_facts(run):
    assert "My move: 8,15,3" in run("play", "coins", "--second").out
    assert cgt.solve(Coins()).to_networkx().nodes[15, 3]["lead"] == 12
