import math
from collections import Counter
from dataclasses import dataclass
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain import EXAMPLES

import cgt
from cgt.games import Senet, senet
from cgt.games.senet import Legality
from cgt.play.referee import Referee
from cgt.solvers import iteration
from cgt.solvers.expectimax import Expectimax
from cgt.solvers.iteration import kernels, narrowing
from cgt.solving import runner

GAME = Senet()


def moves(text, throw):
    position = GAME.parse(text)
    options = GAME.options(position, throw)
    return {GAME.name_move(position, to, throw): GAME.format(to) for to in options}


def test_rules_1_and_2_the_track_and_the_start():
    assert GAME.format(GAME.start()) == "1,3,5,7,9/2,4,6,8,10"
    rows = ["".join(row) for row in GAME.board(GAME.parse("1,11/20,21")).cells]
    assert rows == ["x.........", "o....@...x", "o....=~321"]


def test_rule_3_the_sticks():
    assert [chance * 16 for _, chance in GAME.throws(GAME.start())] == [1, 4, 6, 4, 1]
    random = Random(1)
    counts = Counter(senet.distance(senet.throw_sticks(random)) for _ in range(16_000))
    chi_square = sum(
        (counts[n] - 16_000 * p) ** 2 / (16_000 * p) for n, p in enumerate(senet.CHANCES)
    )
    assert chi_square < 18.5  # the 0.1% point, with four degrees of freedom
    assert senet.throw_sticks(Random(5)) == senet.throw_sticks(Random(5))
    assert senet.draw_sticks((True, False, False, True)).splitlines()[0] == "█ │ │ █"


@pytest.mark.parametrize(
    ("rule", "position", "throw", "expected"),
    [
        (4, "1,5/20", 3, {"1-4": "20/4,5", "5-8": "20/1,8"}),
        (4, "1/20", 0, {"pass": "20/1"}),
        (5, "1,3/20", 2, {"3-5": "20/1,5"}),
        (5, "1/3", 2, {"1-3": "1/3"}),
        (5, "22,26/1", 4, {"26-30": "1/22,30"}),
        (5, "24/26", 2, {"24-26": "24/26"}),
        (6, "25/1", 2, {"pass": "1/25"}),
        (7, "26/1", 1, {"26-15": "1/15"}),
        (7, "26/15", 1, {"pass": "15/26"}),
        (7, "15,26/1", 1, {"15-16": "1/16,26"}),
        (7, "26/15", 2, {"26-28": "15/28"}),
        (8, "26/28", 2, {"pass": "28/26"}),
        (8, "28,29,30/1", 1, {"30-off": "1/28,29"}),
        (8, "28,29,30/1", 2, {"29-off": "1/28,30"}),
        (8, "28,29,30/1", 3, {"28-off": "1/29,30"}),
        (8, "28,29,30/1", 4, {"pass": "1/28,29,30"}),
        (9, "30/1", 1, {"30-off": "1/()"}),
    ],
)
def test_the_rules_of_moving(rule, position, throw, expected):
    assert moves(position, throw) == expected


def test_rule_9_and_the_small_functions():
    assert cgt.solve(GAME, GAME.parse("1/")).win_probability() == 0
    position = GAME.parse("1,2,25/3")
    kinds = [senet.legality(position, square, 1) for square in (1, 2, 3, 25)]
    assert kinds == [Legality.ILLEGAL, Legality.CAPTURE, Legality.ILLEGAL, Legality.PLAIN]
    assert [senet.first_movable(position, throw) for throw in (0, 1, 2)] == [None, 2, 1]


@pytest.mark.parametrize(("text", "named"), [("27/1", "27"), ("3/3", "share"), ("31/1", "31")])
def test_an_illegal_position(run, text, named):
    result = run("solve", "senet", text)
    assert (result.status, named in result.err) == (2, True)


# Computed for this project by plain value iteration in float64, to a change under 1e-12.
@pytest.mark.parametrize(
    ("text", "chance", "compile"),
    [("30/29", 0.4705882353, False), ("1/2", 0.5009579905, False), ("1,3/2,4", 0.4937714576, True)],
)
def test_value_iteration_on_senet(text, chance, compile):
    solution = cgt.solve(GAME, GAME.parse(text), solver="value-iteration", compile=compile)
    assert solution.compiled == compile
    assert solution.win_probability() == pytest.approx(chance, abs=1e-6)


def test_pig(run):
    # Neller and Presser 2004 give 0.5306; recomputed as 0.530592725.
    answer = run("solve", EXAMPLES / "pig.py", "--all", "--compile", "--json").json
    assert answer["win_probability"] == pytest.approx(0.530592725, abs=1e-6)
    assert (answer["exact"], answer["best_moves"][1]["throw"]) == (True, 2)
    assert run("check", EXAMPLES / "pig.py", "--goal", 12, "--no-compile").status == 0


@dataclass(frozen=True)
class Dice(cgt.ChanceGame):
    """A throw of 0 steps down, so play ends. Position 0 is lost, and 1 is drawn."""

    choices: tuple = ()
    turns: tuple = ()
    down: float = 0.3

    def start(self):
        return len(self.choices) - 1

    def throws(self, position):
        return [(0, self.down), (1, 0.7)] if position > 1 else []

    def options(self, position, throw):
        return self.choices[position] if throw else [position - 2]

    def turn(self, position):
        return self.turns[position]

    def result(self, position):
        return cgt.Outcome(position - 1)


@pytest.mark.parametrize(("compile", "expected"), [(None, [False, True]), (False, [False])])
def test_long_sweeps_are_compiled_even_if_the_rules_are_not(compile, expected, monkeypatch):
    made, make = [], kernels.LazyKernel
    monkeypatch.setattr(narrowing, "MOST_IN_PYTHON", 20)
    monkeypatch.setattr(kernels, "IN_PYTHON", kernels.IN_PYTHON._replace(work=4))
    monkeypatch.setattr(kernels, "LazyKernel", lambda *given: made.append(given[1]) or make(*given))
    game = Dice(((0,), (0,), (2,), (2, 3)), (0, 0, 1, 0))
    job = cgt.Job(game, 2, compile=compile, tolerance=1e-12)
    solution = iteration.ValueIteration().begin(job)(False)
    assert (made, solution.stored_value(2)) == (expected, pytest.approx(1, abs=1e-12))


@st.composite
def dice(draw):
    size = draw(st.integers(3, 8))
    choices = st.lists(st.integers(0, size - 1), min_size=1, max_size=3).map(tuple)
    turns = draw(st.tuples(*[st.integers(0, 1)] * size))
    return Dice(draw(st.tuples(*[choices] * size)), turns, misere=draw(st.booleans()))


@given(dice())
def test_value_iteration_keeps_its_tolerance(game):
    values = [float(game.misere), 0.5] + [0.5] * (len(game.choices) - 2)
    for _ in range(3000):
        for n in range(2, len(values)):
            after = [v if game.turn(m) == game.turn(n) else 1 - v for m, v in enumerate(values)]
            values[n] = sum(
                p * max(after[m] for m in game.options(n, t)) for t, p in game.throws(n)
            )
    solution = cgt.solve(game, tolerance=1e-4)
    assert [solution.win_probability(n) for n in range(len(values))] == pytest.approx(
        values, abs=1e-4
    )


def test_faulty_chances_are_named():
    class Endless(Dice):
        def options(self, position, throw):
            return [position, 0]

    class Stuck(Dice):
        def options(self, position, throw):
            return []

    shape = (((), (), (0,)), (0, 1, 0))
    for game, named in [
        (Dice(*shape, down=0.2), "sum to 0.9"),
        (Endless(*shape), "need never end"),
        (Stuck(*shape), "A lost turn is a move too"),
    ]:
        with pytest.raises(cgt.RulesError, match=named):
            cgt.solve(game)


def test_a_large_game_is_estimated_and_says_so(run):
    result = run("solve", "senet", "--time-limit", 0.3, "--json")
    assert (result.json["solver"], result.json["exact"]) == ("expectimax", False)
    assert "cgt solve senet --all --table" in result.err
    assert "only estimates" in run("solve", "senet", "--solver", "expectimax", "--all").err


def test_search_uses_the_exact_values_that_it_has():
    exact = cgt.solve(GAME, GAME.parse("1,3/2,4"))
    job = exact.job.about(position := GAME.parse("5,9/7,20"), exact.job.theory)
    estimated = runner.solve(job, Expectimax())
    assert math.isclose(
        estimated.stored_value(position), exact.win_probability(position), abs_tol=1e-4
    )


def test_play_is_repeatable_and_explains_itself(run):
    typed = "hint\n" + "".join(f"{square}\n" for square in range(1, 31)) * 60
    first, second = (
        run("play", "senet", "--pieces", 1, "--seed", 5, typed=typed) for _ in range(2)
    )
    assert first.out == second.out
    for words in (
        "█",
        "Legal moves:",
        "chance of winning",
        "turn is lost: no move",
        "Another game",
    ):
        assert words in first.out
    assert "wins!" in run("play", "senet", "28/29", "--two-players", typed="28\n29\n" * 9).out


def test_an_exact_solution_never_guesses():
    solution = cgt.solve(Senet(1), time_limit=20)
    solution.job.limits.time_limit = 0.2
    with pytest.raises(cgt.LimitError, match="outside this exact solution"):
        solution.win_probability(GAME.start())


def test_equal_throws_add_up():
    class TwoCoins(Dice):
        def throws(self, position):
            return [(a * b, 0.25) for a in (0, 1) for b in (0, 1)] * (position > 1)

    solution = cgt.solve(TwoCoins(((), (), (1,)), (0, 1, 0)))
    assert [move.throw for move in solution.moves()] == [0, 1]
    referee = Referee(solution.job.rules, seed=0)
    assert 200 < sum(referee.begin(2).case.throw for _ in range(1000)) < 300


def test_a_fine_tolerance_is_kept(run):
    answer = run("solve", "senet", "28/30", "--tolerance", 1e-9, "--json").json
    assert answer["win_probability"] == pytest.approx(4 / 7, abs=1e-9)
