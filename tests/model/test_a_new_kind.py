"""A new kind of game is its base class, its theory and one line, as docs/architecture.md says."""

import functools
from dataclasses import dataclass

import pytest
from bucketing import force_buckets
from plain import reachable

import cgt
from cgt.model import kinds
from cgt.model.cases import Cases
from cgt.model.packed_values import pack_signed, unpack_signed
from cgt.model.scoring import ScoringRules
from cgt.model.theories import Minimax
from cgt.solvers.buckets.solution import BucketSolution
from cgt.solving.cache import first_of


class StakesGame(cgt.Game):
    """Each move gains points, and doubles the stakes of all that follow."""

    def points(self, position, option):
        raise NotImplementedError

    def score(self, position):
        return 0


class Leads(Minimax):
    """The mover's final lead."""

    noun = "lead"
    reads_points = True
    pack, unpack = staticmethod(pack_signed), staticmethod(unpack_signed)

    @staticmethod
    def finished(score):
        return score

    @staticmethod
    def after_move(lead, points, passes_turn):
        return points - 2 * lead if passes_turn else points + 2 * lead

    @staticmethod
    def better(a, b):
        return max(a, b)


@pytest.fixture(autouse=True)
def join(monkeypatch):
    def join(theory):
        line = kinds.Kind(StakesGame, Cases, (theory,), "a game of stakes", rules=ScoringRules)
        monkeypatch.setattr(kinds, "KINDS", (line, *kinds.KINDS))

    join(Leads)
    monkeypatch.setattr("cgt.solving.catalogue.GAMES.find", lambda name: Coins)
    return join


@dataclass(frozen=True)
class Coins(StakesGame):
    """Take up to `most` coins from one end of the row. A position is the span that is left."""

    row: tuple[int, ...] = (8, 15, 3, 7)
    most: int = 1

    def start(self):
        return (0, len(self.row))

    def options(self, position):
        first, stop = position
        for taken in range(1, min(self.most, stop - first) + 1):
            yield first + taken, stop
            yield first, stop - taken

    def points(self, position, option):
        return sum(self.row[position[0] : option[0]]) + sum(self.row[option[1] : position[1]])


ROW = (8, -900_000, 15, 3, 0, 700_001, -7, -40)


def plain_leads(game):
    @functools.cache
    def lead(position):
        gains = (game.points(position, to) - 2 * lead(to) for to in game.options(position))
        return max(gains, default=0)

    return {position: lead(position) for position in reachable(game, game.start())}


def assert_right(solution, game):
    assert dict(solution.stored_items()) == plain_leads(game)


def test_it_is_solved_listed_and_checked(run):
    # The coins go 7, 3, 15, 8, for a lead of 7 - 2 * 3 + 4 * 15 - 8 * 8.
    answer = run("solve", "coins", "--all", "--json").json
    assert (answer["solver"], answer["lead"], answer["positions"]) == ("dfs", -3, 15)
    assert answer["best_moves"] == [{"move": "0,3", "to": "0,3"}]
    assert "The position is a lead of -3." in run("solve", "coins").out
    assert '"0,3",win,5' in run("positions", "coins", "--format", "csv").out
    assert "dfs and compiled dfs agree with the rules" in cgt.check_game(Coins())[-1]


def test_the_machine_finds_the_best_move_and_the_graph_has_its_facts(run):
    assert "My move: 0,3" in run("play", "coins", "--second").out
    assert cgt.solve(Coins()).to_networkx().nodes[1, 3]["lead"] == 9


def test_it_is_compiled():
    solution = cgt.solve(game := Coins(ROW), all=True, compile=True)
    assert solution.compiled
    assert_right(solution, game)
    leads = plain_leads(game).values()
    assert min(leads) < -(10**6) < 10**6 < max(leads)


@pytest.mark.parametrize("most", [1, 2], ids=["by levels", "by countdown"])
def test_it_is_solved_by_buckets_on_two_threads(monkeypatch, most):
    force_buckets(monkeypatch)
    solution = cgt.solve(game := Coins(ROW, most), all=True, compile=True, threads=2)
    assert (type(solution), solution.compiled) == (BucketSolution, True)
    assert_right(solution, game)


@pytest.mark.parametrize("by_buckets", [False, True])
def test_it_is_saved_and_reopened(monkeypatch, tmp_path, by_buckets):
    if by_buckets:
        force_buckets(monkeypatch)
    cgt.solve(game := Coins(ROW), table=tmp_path, compile=by_buckets, threads=2)
    monkeypatch.setattr(Leads, "after_move", None)  # so that nothing can be solved again
    assert_right(first_of(cgt.solve(game, table=tmp_path)), game)


def test_leads_that_outgrow_a_word_are_left_to_python(monkeypatch):
    force_buckets(monkeypatch, room=1 << 16)
    solution = cgt.solve(game := Coins((-5,) * 70), all=True, compile=True, threads=2)
    assert not solution.compiled
    assert_right(solution, game)
    assert abs(plain_leads(game)[game.start()]) > 2**64


class Unpacked(Minimax):
    noun = "lead"
    reads_points = True
    finished, after_move = staticmethod(Leads.finished), staticmethod(Leads.after_move)
    better = staticmethod(max)


class Uncompiled(Leads):
    @staticmethod
    def better(a, b):
        return eval("max")(a, b)


@pytest.mark.parametrize(
    ("theory", "reason"),
    [(Unpacked, "a lead has no packing"), (Uncompiled, "needs the fold of a lead compiled")],
)
def test_any_other_fold_is_solved_in_python_and_refused_a_table(join, tmp_path, theory, reason):
    join(theory)
    solution = cgt.solve(game := Coins(ROW), all=True, compile=True)
    assert not solution.compiled
    assert_right(solution, game)
    with pytest.raises(cgt.InputError, match=reason):
        cgt.solve(game, table=tmp_path)
