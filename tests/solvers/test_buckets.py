"""Solves by buckets, each held against a solver that knows only the rules."""

import dataclasses
import gc
import pickle
import weakref
from collections import Counter
from dataclasses import dataclass

import pytest
from bucketing import Chase, LateLoop, Purses, force_buckets, start_by_buckets
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import TakeAway, by_horizon, digraphs, plain_scores, plain_solver, reachable, scored_dags
from tabling import contents

import cgt
from cgt.errors import OutOfMemory
from cgt.games import ConnectFour, Nim, TicTacToe
from cgt.solvers.buckets import forward, solve
from cgt.solvers.buckets.solution import BucketSolution
from cgt.solvers.graph import Graph
from cgt.solvers.keyed import gaps
from cgt.solvers.packed import table as hash_table
from cgt.solvers.search import DepthFirst
from cgt.solving import runner
from cgt.solving.cache import first_of
from cgt.solving.entry import new_job, open_solution, open_table

pytestmark = pytest.mark.slow


@pytest.fixture
def solves(monkeypatch):
    return force_buckets(monkeypatch)


def solution_of(game, table=None, **wanted):
    """Return the solver's own solution, which solves nothing on demand."""
    table = table and open_table(table)
    return first_of(open_solution(new_job(game, None, all=True, threads=2, table=table, **wanted)))


def assert_timed(solution, game, truth):
    keys = {solution.job.key(position) for position in truth}
    for position, (outcome, remoteness) in truth.items():
        value = solution.stored_value(position)
        assert (value.outcome, value.remoteness) == (outcome, remoteness)
    assert Counter(solution.stored_positions()) == Counter(keys)
    assert +Counter(solution.stored_counts()) == Counter(
        str(cgt.Outcome(truth[key][0])) for key in keys
    )


def truth_of(game):
    return {position: plain_solver(game)(position) for position in reachable(game, game.start())}


@settings(max_examples=16)
@given(st.booleans().flatmap(digraphs), st.sampled_from(["auto", "graph"]))
def test_random_games(tmp_path_factory, game, solver):
    folder = tmp_path_factory.mktemp("t")
    with pytest.MonkeyPatch.context() as patch:
        solves = force_buckets(patch, room=64)
        roots = range(len(game.edges))
        solved = cgt.solve(
            game, roots=roots, solver=solver, remoteness=True, table=folder, compile=False
        )
    assert solves
    for node, value in by_horizon(game, list(roots)).items():
        assert (solved.outcome(node), solved.remoteness(node)) == value


@settings(max_examples=15)
@given(scored_dags())
def test_random_scoring_games(tmp_path_factory, game):
    with pytest.MonkeyPatch.context() as patch:
        solves = force_buckets(patch, room=64)
        solution = solution_of(game, tmp_path_factory.mktemp("t"), compile=False)
    assert solves == ["dfs"]
    for node in reachable(game, game.start()):
        assert solution.stored_value(node) == plain_scores(game)(node)


@pytest.mark.parametrize(
    "game",
    [ConnectFour(3, 3), TicTacToe(misere=True), TakeAway(40), Chase(), Chase(5, scale=2**40)],
    ids=repr,
)
def test_compiled_in_memory_and_on_disk(game, tmp_path, monkeypatch):
    monkeypatch.setattr(gaps, "LEAST_SPAN", 100)
    solution_of(game, tmp_path / "alone", remoteness=True, compile=False)
    solves, truth = (
        force_buckets(monkeypatch, room=4096),
        by_horizon(game) if isinstance(game, Chase) else truth_of(game),
    )
    held = solution_of(game, remoteness=True, compile=True)
    assert (type(held), held.compiled) == (BucketSolution, True)
    assert_timed(held, game, truth)
    assert_timed(pickle.loads(pickle.dumps(held)), game, truth)
    solves.clear()
    assert_timed(
        solution_of(game, tmp_path / "buckets", remoteness=True, compile=True), game, truth
    )
    assert solves
    assert contents(tmp_path / "buckets") == contents(tmp_path / "alone")


@pytest.mark.parametrize("game", [Purses(), cgt.games.DotsAndBoxes(1, 2, misere=True)], ids=repr)
def test_scores_compiled(game, solves):
    solution, truth = solution_of(game, compile=True), plain_scores(game)
    assert type(solution) is BucketSolution
    for position in reachable(game, game.start()):
        assert solution.stored_value(position) == truth(position)


def test_a_space_is_listed_whole(solves):
    solved = cgt.solve(Nim((3, 4, 5)), solver="dfs", all=True, compile=True)
    assert (solves, solved.counted, solved.counts["loss"], solved.size) == (
        ["dfs"],
        "space",
        18,
        120,
    )


def test_a_late_cycle_is_named_or_handed_over(solves, monkeypatch, tmp_path):
    with pytest.raises(
        cgt.RulesError, match=r"has a cycle, (1,0 -> 2,0 -> 1,0|2,0 -> 1,0 -> 2,0),"
    ):
        cgt.solve(LateLoop(), solver="dfs", table=tmp_path, compile=False)
    assert not (tmp_path / "scratch").exists()
    listed = []
    finish = forward.expand
    monkeypatch.setattr(
        forward, "expand", lambda keys, workspace: listed.extend(keys) or finish(keys, workspace)
    )
    solution = solution_of(LateLoop(), tmp_path, compile=False)
    assert (solves, solution.solver) == (["dfs", "dfs", "graph"], "graph")
    assert sum(piece.items for piece in listed) == 35  # each position once, for both solvers
    assert_timed(solution, LateLoop(), by_horizon(LateLoop()))


@dataclass(frozen=True)
class Outlier(cgt.Game):
    """One position, which no sample meets, has an option of another size and an overflow."""

    def start(self):
        return (30, 30)

    def options(self, position):
        a, b = position
        if position == (29, 3):
            yield (-(2**40) * a**20 // a**20, 0)
        if a > 0:
            yield (a - 1, b)
            for less in range(max(0, b - 1), b):
                yield (a, less)


@pytest.mark.parametrize("compiles", [True, False])
def test_keys_are_widened_for_a_larger_position(solves, tmp_path, monkeypatch, compiles):
    starts, begun = [], solve.fitted
    monkeypatch.setattr(solve, "fitted", lambda *given: starts.append(given[-1]) or begun(*given))
    solution = solution_of(Outlier(), tmp_path, compile=compiles)
    assert (starts, solution.compiled) == ([0, 1], compiles)
    for position, (outcome, _) in truth_of(Outlier()).items():
        assert solution.stored_value(position) == outcome


def test_a_mistake_in_the_rules_is_named(solves, plugin, run):
    path = plugin("""
        class Faulty(cgt.Game):
            def start(self): return (30, 30)
            def options(self, p):
                if p == (29, 3): yield p[2]
                if min(p): yield from [(p[0] - 1, p[1]), (p[0], p[1] - 1)]
    """)
    result = run("solve", path, "--all", "--compile", "--solver", "graph")
    assert (solves, result.status) == (["graph"], 2)
    assert "at position 29,3" in result.err
    assert "line 6" in result.err


class Wide(TakeAway):
    def options(self, position):
        return range(position)


@pytest.mark.parametrize("game", [TakeAway(20_000, 2), Wide(3000)], ids=["deep", "wide"])
def test_buckets_leave_some_games_to_a_search(game, monkeypatch):
    tried, run = [], solve.BucketSolve.run
    monkeypatch.setattr(solve.BucketSolve, "run", lambda self: tried.append(self) or run(self))
    start_by_buckets(monkeypatch)
    solution = solution_of(game, compile=True)
    assert (len(tried), type(solution).__name__) == (1, "CompiledSearch")
    assert solution.stored_counts()["loss"] == (1 if isinstance(game, Wide) else 6667)


def test_the_search_that_buckets_replace_is_freed_before_they_start(monkeypatch):
    tables, allocate, run = [], hash_table.SlotMemory, solve.BucketSolve.run

    def watched(*given):
        pages = allocate(*given)
        tables.append(weakref.ref(pages.slots))
        return pages

    def checked(self):
        assert {table() is None for table in tables} == {True}
        return run(self)

    monkeypatch.setattr(hash_table, "SlotMemory", watched)
    monkeypatch.setattr(solve.BucketSolve, "run", checked)
    monkeypatch.setattr("cgt.solvers.listing.MOST_COMPILED_IN_MEMORY", 2000)
    gc.disable()
    try:
        assert type(solution_of(ConnectFour(4, 3), compile=True)) is BucketSolution
    finally:
        gc.enable()


def test_past_memory_a_table_is_advised_and_serves(run, tmp_path):
    words = ["solve", "connect-four", "--columns", 5, "--all", "--no-symmetry", "--memory", "8MB"]
    refused = run(*words)
    assert (refused.status, "With --table DIR" in refused.err) == (3, True)
    answer = run(*words, "--table", tmp_path, "--json").json
    assert (answer["positions"], answer["outcome"]) == (3_945_711, "draw")
    assert sum(map(len, contents(tmp_path).values())) < 4 * 3_945_711
    assert "agrees with the rules" in run("table", "verify", tmp_path).out


def test_a_trial_in_python_does_not_keep_a_table_from_being_compiled(tmp_path, monkeypatch):
    def out_of_memory(compiled):
        raise OutOfMemory("It does not fit.")

    monkeypatch.setattr(DepthFirst, "begin_in_memory", lambda *_: out_of_memory)
    solution = cgt.solve(TakeAway(40), solver="dfs", table=tmp_path)
    assert (solution.size, solution.job.history.compiled) == (41, True)


def test_buckets_that_use_an_earlier_jobs_compiled_rules_solve_their_own_job(monkeypatch):
    force_buckets(monkeypatch)
    game = TakeAway(40)
    first = new_job(game, 30, all=True, compile=True)
    runner.solve(first)
    solution = runner.solve(dataclasses.replace(first, position=31))
    assert (solution.job.position, sum(solution.stored_counts().values())) == (31, 32)


def test_work_kept_by_buckets_is_removed_if_the_table_is_finished_in_memory(tmp_path, monkeypatch):
    start_by_buckets(monkeypatch)
    monkeypatch.setattr(Graph, "begin", Graph.begin_in_memory)
    assert cgt.solve(LateLoop(), table=tmp_path, compile=False).solver == "graph"
    assert not (tmp_path / "scratch").exists()
