"""Value iteration by components, against a solver that knows only the rules."""

import pickle
import re
from dataclasses import dataclass

import pytest
from dicing import Tangle, plain_chances, shrink_the_work
from hypothesis import given, settings
from hypothesis import strategies as st

import cgt
from cgt.runtime import progress
from cgt.runtime.limits import Limits
from cgt.solving import runner

tangles = st.builds(Tangle, st.integers(0, 10**6), st.integers(4, 60), misere=st.booleans())


def chances_by(game, solver="value-iteration", **options):
    solution = cgt.solve(game, solver=solver, **options)
    return {each: solution.win_probability(each) for each in solution.positions()}


@given(tangles, st.sampled_from([0.1, 1e-3, 1e-9]))
@settings(max_examples=25)
def test_every_chance_is_within_the_tolerance(game, tolerance):
    found = chances_by(game, tolerance=tolerance, compile=False)
    assert found == pytest.approx(plain_chances(game), abs=tolerance, rel=0)


@pytest.mark.parametrize("game", [Tangle(1, 200), Tangle(2, 130, misere=True)], ids=repr)
def test_no_bit_depends_on_how_the_work_is_done(game, monkeypatch):
    expected = chances_by(game, compile=False)
    assert expected == pytest.approx(plain_chances(game), abs=1e-6, rel=0)
    assert chances_by(game, compile=True) == expected
    assert chances_by(game, compile=False, roots=sorted(expected)) == expected
    shrink_the_work(monkeypatch)
    assert chances_by(game, compile=True, threads=1) == expected
    assert chances_by(game, compile=True, threads=3) == expected
    assert chances_by(game, compile=True, solver="auto") == expected  # which has a budget


@dataclass(frozen=True)
class Stairs(cgt.ChanceGame):
    """One player goes down a step now and then. At the bottom, that player has won."""

    steps: int
    chance: float

    def start(self):
        return self.steps

    def turn(self, step):
        return 0

    def throws(self, step):
        return [(0, 1 - self.chance), (1, self.chance)] if step else []

    def options(self, step, throw):
        yield step - throw

    def result(self, step):
        return cgt.Outcome.WIN


@pytest.mark.parametrize("tolerance", [0.01, 1e-6])
def test_errors_do_not_add_up_along_a_chain_of_components(tolerance):
    solution = cgt.solve(Stairs(30_000, 0.5), tolerance=tolerance, compile=True, all=True)
    assert 0 < 1 - solution.win_probability() <= tolerance
    assert solution.size == 30_000


def test_a_game_that_hardly_ever_ends_is_estimated():
    job = cgt.Job(Stairs(1, 1e-9), 1, exact_budget=5000)
    assert runner.solve(job).solver == "expectimax"


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("is_large", [False, True])
def test_a_tolerance_that_floats_cannot_reach_is_refused_at_once(compile, is_large, monkeypatch):
    class Trap(Stairs):  # whose endless play would be met only after the first step has stalled
        def options(self, step, throw):
            yield from (1, 2) if step == 2 else (step - throw,)

    if is_large:
        shrink_the_work(monkeypatch)
    with pytest.raises(cgt.LimitError, match="Floats cannot reach"):
        cgt.solve(Trap(2, 0.1), tolerance=1e-17, all=True, compile=compile)


def test_rounding_is_held_to_the_tolerance_where_nothing_repeats():
    class Drop(Stairs):
        def throws(self, step):
            return [(throw, 0.1) for throw in range(10)] if step else []

        def options(self, step, throw):
            yield 0

    with pytest.raises(cgt.LimitError, match="Floats cannot reach"):
        cgt.solve(Drop(1, 1), tolerance=1e-17, all=True)


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("is_large", [False, True])
def test_endless_play_is_named_where_it_can_begin(compile, is_large, monkeypatch):
    class Trap(Stairs):
        def options(self, step, throw):
            yield {4: 5, 5: 4}.get(step, step - 1)
            yield 0 if step != 9 else 8

    if is_large:
        shrink_the_work(monkeypatch)
    with pytest.raises(cgt.RulesError, match=r"need never end: from [45],"):
        cgt.solve(Trap(9, 0.5), compile=compile, all=is_large)


def test_positions_that_trap_or_outgrow_their_keys():
    class Leap(Stairs):
        def options(self, step, throw):
            yield step - throw if step < 10**6 else 5
            if step == 700 and throw:
                yield 10**7 + (step**9) % 2  # an overflow, and a position unlike any sampled

    solution = cgt.solve(Leap(900, 0.5), compile=True, all=True)
    assert (solution.compiled, solution.size) == (True, 901)
    assert solution.win_probability(10**7) == pytest.approx(1, abs=1e-6)


def test_a_compiled_solution_can_be_pickled():
    solution = cgt.solve(Tangle(1, 200), compile=True)
    copy = pickle.loads(pickle.dumps(solution))
    assert all(copy.stored_value(each) == solution.stored_value(each) for each in range(200))


def test_progress_shows_the_convergence(monkeypatch):
    shrink_the_work(monkeypatch)
    monkeypatch.setattr(progress, "STEP", -1)  # so that every step is reported
    statuses = {}
    limits = Limits(progress=lambda *_: statuses.setdefault(limits.status))
    runner.solve(cgt.Job(Stairs(1, 0.5), 1, compile=False, limits=limits))
    pattern = r"2 positions, 0 settled; a component of 1, sweep \d+: gap (\S+), to reach 5.0e-07"
    gaps = [float(match[1]) for each in statuses if (match := re.fullmatch(pattern, each or ""))]
    assert gaps == pytest.approx([0.5**sweep for sweep in range(1, 21)], rel=0.05)


def test_the_limit_of_memory_is_kept():
    with pytest.raises(cgt.LimitError, match="ran out of memory"):
        cgt.solve(Stairs(10**6, 0.5), all=True, compile=True, memory="4MB")
