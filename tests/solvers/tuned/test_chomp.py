"""The shadow sweep, against the plain solver and published results."""

import json
import subprocess
import sys
from itertools import islice, pairwise
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain import ROOT, plain_solver

import cgt
from cgt import Outcome
from cgt.games import Chomp
from cgt.model.job import Job
from cgt.solvers.retrograde import Retrograde
from cgt.solvers.tuned.chomp import ChompSweep, layout
from cgt.solvers.tuned.partition import Partition
from cgt.spaces import Partitions

SOURCES = json.loads((ROOT / "benchmarks" / "chomp.json").read_text())["sources"]
SMALL = [
    entry
    for entries in SOURCES.values()
    for entry in entries
    if comb(entry["rows"] + entry["width"], entry["rows"]) < 10**7
]

both_ways = pytest.mark.parametrize("compiled", [False, True])


@pytest.fixture
def many_shards(monkeypatch):
    monkeypatch.setattr(layout, "SHARD_POSITIONS", 16)


def solve(rows, width, position=None, misere=True, **options):
    return cgt.solve(Chomp(rows, width, misere=misere), position, solver="partition", **options)


def shards_of(sweep, advance=lambda _: None):
    shards = []
    for index in range(len(sweep.shards)):
        shards.append(sweep.solve(index, shards.__getitem__, advance))
        shards[-1].flags.writeable = False
    return shards


def losses_of(rows, width, compiled, step=None):
    sweep = ChompSweep(rows, width, True, compiled)
    sweep.step = step or sweep.step
    return np.concatenate(shards_of(sweep)).tolist()


def shapes(box):
    return [box.unrank(rank) for rank in range(box.size)]


def assert_agrees(solution):
    plain, everything = plain_solver(solution.game), shapes(solution.job.space)
    assert [solution.outcome(shape) for shape in everything] == [plain(s)[0] for s in everything]
    for outcome in Outcome:
        expected = [shape for shape in everything if plain(shape)[0] == outcome]
        assert sorted(solution.positions(outcome)) == expected
        assert solution.counts[str(outcome)] == len(expected)
    for shape in everything[:20] + everything[-20:]:
        winning = {option for option in solution.game.options(shape) if plain(option)[0] < 0}
        assert {move.to for move in solution.best_moves(shape)} == winning


@given(st.lists(st.integers(0, 6), min_size=1, max_size=7), st.integers(0, 2), st.booleans())
def test_any_position_agrees_with_the_plain_solver(lengths, padding, misere):
    position = (*sorted(lengths, reverse=True), *[0] * padding)
    assert_agrees(solve(len(position), 6, position, misere))


@pytest.mark.parametrize("misere", [True, False])
@pytest.mark.parametrize("board", [(1, 70), (70, 1), (2, 70), (30, 2), (5, 7), (7, 5)])
def test_a_board_in_many_shards_agrees(many_shards, board, misere):
    assert_agrees(solve(*board, misere=misere, threads=2))


@pytest.mark.parametrize("board", [(2, 2), (2, 130), (3, 20), (4, 14), (5, 10), (7, 8)])
def test_every_way_of_sweeping_finds_the_plain_losses(board):
    game, lost, expected = Chomp(*board), set(), []
    for rank, shape in enumerate(shapes(Partitions(*board))):  # every move lowers the rank
        if rank and lost.isdisjoint(game.options(shape)):  # the empty board is a win
            lost.add(shape)
            expected.append(rank)
    for compiled in (False, True):
        for step in (None, 64, 192):
            assert losses_of(*board, compiled, step) == expected


@pytest.mark.parametrize("board", [(3, 140), (4, 70), (5, 68)])
def test_wide_boards_follow_the_rules(board):
    game, box, losses = Chomp(*board), Partitions(*board), losses_of(*board, compiled=True)
    lost, random = set(losses), np.random.default_rng(0)
    for rank in [*random.integers(box.size // 2, box.size, 300).tolist(), *losses[-100:]]:
        options = game.options(box.unrank(rank))
        assert (rank in lost) == lost.isdisjoint(map(box.rank, options))


@pytest.mark.parametrize("board", [(3, 140), (4, 70)])
def test_wide_boards_are_the_same_uncompiled(board):
    assert losses_of(*board, compiled=False) == losses_of(*board, compiled=True)


@both_ways
@pytest.mark.parametrize("board", [(1, 40), (2, 70), (3, 30), (4, 12), (8, 6)])
def test_a_cold_start_at_any_shard_gives_the_same_shard(many_shards, board, compiled):
    steps = []
    sweep = ChompSweep(*board, True, compiled)
    shards = shards_of(sweep, steps.append)
    assert len(shards) > 1
    assert sum(steps) == sum(shard.positions for shard in sweep.shards) == Partitions(*board).size
    for index, shard in enumerate(shards):
        cold = ChompSweep(*board, True, compiled)
        cold.step = 128
        assert np.array_equal(cold.solve(index, shards[:index].__getitem__, steps.append), shard)


def test_an_interrupted_shard_can_be_solved_again(many_shards):
    def interrupt(_):
        if len(steps) == 3:
            raise KeyboardInterrupt
        steps.append(None)

    sweep, steps = ChompSweep(5, 8, True), []
    sweep.step = 64
    *earlier, last = shards_of(sweep)
    sweep.solve(len(earlier) - 1, earlier.__getitem__, lambda _: None)
    with pytest.raises(KeyboardInterrupt):
        sweep.solve(len(earlier), earlier.__getitem__, interrupt)
    assert np.array_equal(sweep.solve(len(earlier), earlier.__getitem__, lambda _: None), last)


def test_the_layout_is_the_released_one():
    assert losses_of(3, 3, compiled=False) == [1, 5, 8, 12, 13]
    for board, span, shards in [((4, 7), 7, 1), ((42, 10), 1, 42), ((4, 1000), 16, 63)]:
        laid = layout.Layout(*board)
        assert (laid.span, laid.shards) == (span, shards)
        bounds = [laid.ranks(index) for index in range(shards)]
        assert (bounds[0][0], bounds[-1][1]) == (0, laid.box.size)
        assert all(before[1] == after[0] for before, after in pairwise(bounds))


def test_the_published_small_boards(monkeypatch):
    monkeypatch.setattr("cgt.solvers.tuned.chomp.sweep.NUMBA_SECONDS", 0)  # so that compiling pays
    for entry in SMALL:
        solution = cgt.solve(Chomp(entry["rows"], entry["width"]), all=True)
        assert (solution.solver, solution.compiled) == ("partition", entry["rows"] > 1)
        if "losses" in entry:
            assert solution.counts["loss"] == entry["losses"]
        else:
            openings = {f"{row},{column}" for row, column in entry["winning_openings"]}
            assert {move.name for move in solution.best_moves()} == openings


@pytest.mark.parametrize(
    ("rows", "width", "opening", "losses"),
    [(1, 10**6, "1,2", 1), (2, 5000, "2,5000", 5000), (300, 2, "300,2", 300)],
)
def test_thin_boards(rows, width, opening, losses):
    solution = solve(rows, width)
    assert [move.name for move in solution.best_moves()] == [opening]
    assert solution.counts["loss"] == len(list(solution.positions("loss"))) == losses


def test_normal_play_needs_no_sweep():
    solution = solve(100, 100, misere=False)
    assert [move.name for move in solution.best_moves()] == ["1,1"]
    assert list(solution.positions("loss")) == [(0,) * 100]
    assert [shape[:2] for shape in islice(solution.positions("win"), 2)] == [(1, 0), (1, 1)]


def test_small_boards_do_not_import_numba():
    script = (
        "import sys, cgt; from cgt.games import Chomp\n"
        "for board in (4, 7), (9, 9), (2, 5000), (200, 3): cgt.solve(Chomp(*board)).counts\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("side", [30, 2000])
def test_a_huge_board_is_refused(side):
    with pytest.raises(cgt.LimitError, match="needs"):
        solve(side, side)


def test_losses_that_outgrow_their_estimate_stop_the_sweep(monkeypatch):
    monkeypatch.setattr(ChompSweep, "expected_losses", lambda self, positions: 1)
    with pytest.raises(cgt.LimitError, match="outgrew"):
        solve(8, 8, memory=4000)


@given(st.integers(0, 300), st.integers(1, 300), st.booleans())
def test_it_is_cheaper_than_retrograde(rows, width, misere):
    job = Job(Chomp(300, 300, misere=misere), (width,) * rows + (0,) * (300 - rows))
    assert Partition().cost(job) < Retrograde().cost(job)
