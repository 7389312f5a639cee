"""`retrograde` in Python and compiled, in memory and from a file."""

from dataclasses import dataclass

import pytest
from plain import plain_solver
from tabling import contents

import cgt
from cgt.games import Waldo
from cgt.solvers.retrograde import compiled, sweep


@dataclass(frozen=True)
class Corner(cgt.Game):
    """A game on a Box, with ties and extra turns."""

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


@pytest.mark.parametrize("remoteness", [False, True])
def test_compiled_shards_agree_with_a_plain_solver(monkeypatch, remoteness):
    monkeypatch.setattr(sweep, "LEAST_SHARD", 2048)
    game = Corner(60)
    truth = plain_solver(game)
    solved = cgt.solve(game, all=True, remoteness=remoteness, solver="retrograde", compile=True)
    assert solved.compiled
    space = game.space(game.start())
    for position in map(space.unrank, range(space.size)):
        assert solved.outcome(position) == truth(position)[0]
        if remoteness:
            assert solved.remoteness(position) == truth(position)[1]


class Overflowing(Waldo):
    """Waldo's Nim, but its compiled rules trap at a few positions, which Python then evaluates."""

    def options(self, position):
        if position[1:4] == (5, 3, 3) and (position[0] + 2) ** 300 < 0:
            return
        yield from Waldo.options(self, position)


def test_a_compiled_sweep_goes_on_after_traps_and_audits(monkeypatch):
    monkeypatch.setattr(compiled, "RANKS_BETWEEN_AUDITS", 101)
    in_python, write_cell = [], sweep.write_cell

    def recorded(cells, bits, rank, packed):
        in_python.append(rank)
        write_cell(cells, bits, rank, packed)

    monkeypatch.setattr(sweep, "write_cell", recorded)
    game, root = Overflowing(6, 7), (7, 7, 7, 7, 7, 0)
    solved = cgt.solve(game, root, all=True, remoteness=True, solver="retrograde", compile=True)
    space, truth = game.space(root), plain_solver(game)
    assert in_python == [space.rank(each) for each in space if each[1:4] == (5, 3, 3)]
    for position in space:
        assert (solved.outcome(position), solved.remoteness(position)) == truth(position)[:2]


def test_the_ranks_that_are_audited_are_fixed(monkeypatch):
    """Python is made to disagree at one rank, which the first test does not sample."""
    monkeypatch.setattr(compiled, "RANKS_BETWEEN_AUDITS", 101)

    class Countdown(cgt.Game):
        def start(self):
            return 1000

        def space(self, root):
            return cgt.spaces.Box(root)

        def options(self, heap):
            return [heap - 1] if heap else []

    class Disagreeing(compiled.PlainRanking):
        def rank(self, heap):
            return 0 if heap == 301 else heap

    monkeypatch.setattr(compiled, "PlainRanking", Disagreeing)
    with pytest.raises(cgt.RulesError, match=r"position 302\. .*--no-compile"):
        cgt.solve(Countdown(), all=True, solver="retrograde", compile=True)


def test_a_move_that_ascends_is_named():
    class Ascending(Corner):
        def options(self, position):
            return [(120, 120, 0)] if position == (40, 9, 0) else [*Corner.options(self, position)]

    with pytest.raises(cgt.RulesError, match="from 40,9,0 to 120,120,0"):
        cgt.solve(Ascending(), all=True, solver="retrograde", compile=True)


def test_threads_and_a_cluster_give_the_same_table(plugin, run, tmp_path):
    heap = plugin("""
        class Heap(cgt.Game):
            def start(self): return 200
            def space(self, root): return cgt.spaces.Box(root)
            def options(self, n): return range(max(0, n - 3), n)
    """)
    words = ["solve", heap, "--solver", "retrograde", "--no-compile", "--table"]
    assert "cluster" not in run(*words, tmp_path / "one", "--threads", 1).err
    result = run(*words, tmp_path / "many", "--threads", 3, "--cluster", "local")
    assert result.err.count("runs on this machine") == 1
    assert contents(tmp_path / "many") == contents(tmp_path / "one")


def test_past_memory_it_goes_on_from_disk(tmp_path, monkeypatch):
    trims, trim = [], sweep.PagedWords.trim
    monkeypatch.setattr(sweep.PagedWords, "trim", lambda self: trims.append(trim(self)))
    wanted = {"all": True, "remoteness": True, "solver": "retrograde"}
    with pytest.raises(cgt.LimitError, match="With --table DIR"):
        cgt.solve(Corner(), memory="50kB", **wanted)
    cgt.solve(Corner(), table=tmp_path / "held", **wanted)
    assert not trims
    cgt.solve(Corner(), table=tmp_path / "paged", memory="50kB", **wanted)
    assert trims
    assert contents(tmp_path / "paged") == contents(tmp_path / "held")
