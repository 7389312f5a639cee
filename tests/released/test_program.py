"""Programs written against the first release, and what they stored."""

import pickle
import runpy
from dataclasses import dataclass
from pathlib import Path

import pytest
from plain import TakeAway, plain_solver, reachable

import cgt
from cgt import Move, Outcome
from cgt.games import Chomp, Domineering, Nim, Octal, Senet, TicTacToe
from cgt.values import parse

HERE = Path(__file__).parent
BOUTON = runpy.run_path(str(HERE / "plugins" / "bouton.py"))


def test_an_impartial_game():
    solution = cgt.solve(Nim((1, 2)), remoteness=True, grundy=True)
    assert isinstance(solution, cgt.Solution)
    assert (solution.game, solution.position, solution.exact) == (Nim((1, 2)), (1, 2), True)
    assert solution.best_moves() == [Move("1 from 2", (1, 1), Outcome.WIN, 2, 0)]
    assert (solution.remoteness(), solution.grundy(), solution.value()) == (3, 3, parse("*3"))
    assert (solution.win_probability(), solution.win_probability(position=(1, 1))) == (1, 0)
    assert (solution.counted, solution.counts) == ("space", {"win": 4, "loss": 2, "draw": 0})
    assert sorted(solution.positions(outcome="loss")) == [(0, 0), (1, 1)]
    assert repr(solution).endswith("by retrograde: 1,2 is a win>")


def test_a_partizan_game():
    solution = cgt.solve(Domineering(2, 1))
    move = Move("1,1 down", (2, 1, 0), Outcome.WIN, player="left", value=parse("0"))
    assert solution.moves() == solution.best_moves(None, "left") == [move]
    assert solution.moves(player="right") == []
    assert (solution.outcome(player="left"), solution.outcome(None, "right")) == (1, -1)
    assert solution.counts == {"left": 1, "right": 0, "first": 0, "second": 1}
    assert repr(solution).endswith("by canonical: ./. is 1>")
    for question in (solution.outcome, solution.win_probability, solution.grundy):
        with pytest.raises(cgt.InputError):
            question()
    with pytest.raises(cgt.InputError, match="left or right"):
        solution.moves(player="up")


def test_a_game_of_chance():
    solution = cgt.solve(Senet(), Senet().parse("30/29"), solver="value-iteration")
    move = Move("30-off", Senet().parse("29/"), throw=1, win_probability=1)
    assert solution.best_moves(throw=1) == solution.moves(None, 1) == [move]
    assert (solution.counted, len(list(solution.positions()))) == ("unfinished", 4)
    assert repr(solution).endswith("30/29 is won with probability 0.47059>")
    for question in (
        solution.outcome,
        solution.value,
        solution.remoteness,
        lambda: solution.counts,
    ):
        with pytest.raises(cgt.InputError):
            question()
    with pytest.raises(cgt.InputError, match="7 cannot be thrown"):
        solution.moves(throw=7)


def test_a_third_party_solution_is_handed_back_as_it_is():
    solution = cgt.solve(Nim((3, 5)), solver=BOUTON["Bouton"]())
    assert isinstance(solution, BOUTON["Xored"])
    assert (solution.solver, solution.total(), solution.facts) == ("bouton", 6, "mine")
    assert (solution.outcome(), solution.outcome([4, 4])) == (Outcome.WIN, Outcome.LOSS)
    assert [move.to for move in solution.best_moves()] == [(3, 3)]
    assert (solution.counts["loss"], solution.grundy(), solution.remoteness()) == (4, 6, 7)
    assert len(solution.to_networkx()) == 24
    with pytest.raises(cgt.InputError, match="negative"):
        solution.outcome((1, -1))


def test_a_third_party_solver_runs_without_the_framework():
    solution = BOUTON["Bouton"]().solve(cgt.Job(Nim(), (2, 2)))
    assert (solution.outcome(), solution.best_moves()) == (Outcome.LOSS, [])


class Maker(cgt.Solver):
    name = "maker"

    def __init__(self, make):
        self.make, self.jobs = make, []

    def cost(self, job):
        return 0.0

    def solve(self, job):
        self.jobs.append(job)
        return self.make(job)


def test_a_third_party_solution_may_recurse_and_skip_the_constructor():
    class Recursive(cgt.Solution):
        def __init__(self, job):
            self.known = {}

        def outcome(self, position):
            if position not in self.known:
                replies = [-self.outcome(option) for option in self.game.options(position)]
                self.known[position] = max(replies, default=-1)
            return self.known[position]

    maker = Maker(Recursive)
    solution = cgt.solve(TakeAway(201), solver=maker, all=True, symmetry=False, threads=3)
    assert (solution.outcome(), solution.counts["loss"]) == (Outcome.WIN, 51)
    (job,) = maker.jobs
    assert (job.game, job.position, job.space) == (TakeAway(201), 201, None)
    assert (job.all, job.symmetry, job.compile, job.threads) == (True, False, None, 3)


def test_a_third_party_solution_may_refine_other_methods(run, plugin):
    solver = plugin("""
        class Huge(cgt.Solver):
            name = "huge"
            def cost(self, job): return 0
            def solve(self, job): return OneHeap(job)
        class OneHeap(cgt.Solution):
            def outcome(self, position): return cgt.Outcome(1 if position[0] else -1)
            def best_moves(self, position=None): return [cgt.Move("all", (0,), cgt.Outcome.WIN)]
            @property
            def counts(self): return {"win": self.position[0], "loss": 1, "draw": 0}
    """)
    answer = run("solve", "nim", 10**20, "--solver", solver, "--all", "--json").json
    assert ([move["to"] for move in answer["best_moves"]], answer["positions"]) == (
        ["0"],
        10**20 + 1,
    )


def test_a_third_party_solution_may_give_grundy_values_and_outlives_a_limit():
    class Formula(cgt.Solution):
        def outcome(self, position):
            return Outcome.WIN if position % 4 else Outcome.LOSS

        def grundy(self, position=None):
            position = self.position if position is None else position
            return position % 4 if position > 3 else super().grundy(position)

    solution = cgt.solve(
        TakeAway(10**12 + 1), solver=Maker(Formula), grundy=True, memory="9MB", compile=False
    )
    assert [move.grundy for move in solution.moves(3)] == [2, 1, 0]
    with pytest.raises(cgt.LimitError, match="memory"):
        solution.remoteness()
    assert [(move.to, move.grundy) for move in solution.best_moves()] == [(10**12, 0)]


@pytest.mark.parametrize(
    ("game", "wanted"),
    [(Senet(1), {}), (Domineering(2, 2), {}), (Nim(), {"remoteness": True}), (Nim(), {"table": 1})],
)
def test_a_third_party_solver_is_offered_only_the_jobs_that_it_knows(game, wanted, tmp_path):
    maker = Maker(None)
    wanted = {key: tmp_path if key == "table" else value for key, value in wanted.items()}
    with pytest.raises(cgt.InputError, match="cannot take this job"):
        cgt.solve(game, solver=maker, **wanted)
    assert maker.jobs == []


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("name", ["Fields", "Helpers"])
def test_a_plugins_members_are_its_own_whatever_they_are_called(name, compile):
    game = runpy.run_path(str(HERE / "plugins" / "namesake.py"))[name]()
    solution, plain = cgt.solve(game, remoteness=True, compile=compile), plain_solver(game)
    assert solution.compiled == compile
    for position in reachable(game, game.start()):
        assert (solution.outcome(position), solution.remoteness(position)) == plain(position)


def test_a_subclass_with_such_members_keeps_its_tuned_solver():
    @dataclass(frozen=True)
    class Scored(Chomp):
        score: int = 0
        line: int = 0

        def moves(self):
            return "mine"

    assert cgt.solve(Scored(8, 9)).solver == "partition"


STORED = {
    "values": [parse(text) for text in ("{2|1} + ^*", "3/4", "*5", "+-{1|*}")],
    "outcome": Outcome.WIN,
    "move": Move("a", (1, 2), Outcome.LOSS, value=parse("^")),
    "board": cgt.Board(["xo"], caption="c"),
    "games": [Nim((1, 2)), TicTacToe(), Octal("0.07"), Domineering(), cgt.Sum([Nim(), Octal()])],
}


def test_pickles_of_the_first_release_open():
    """Never make this fixture again."""
    stored = pickle.loads((HERE / "first.pickle").read_bytes())
    assert stored == STORED
    assert stored["games"][0].parse("4 5") == (4, 5)
