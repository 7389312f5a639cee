"""Many starts as one solve, and later questions outside what has been settled."""

import dataclasses
from collections import Counter

import pytest
from bucketing import Chase, Purses
from hypothesis import given
from hypothesis import strategies as st
from plain import EXAMPLES, TakeAway, by_horizon, digraphs, plain_scores, plain_sides, reachable

import cgt
from cgt.games import Domineering, Nim, TicTacToe
from cgt.solving import runner
from cgt.solving.catalogue import GAMES


def union(game, roots):
    return {position for root in roots for position in reachable(game, root)}


@given(st.booleans().flatmap(digraphs), st.data())
def test_roots_and_later_questions(tmp_path_factory, game, data):
    nodes = list(range(len(game.edges)))
    roots = data.draw(st.lists(st.sampled_from(nodes), min_size=1, max_size=3))
    table = tmp_path_factory.mktemp("t") if data.draw(st.booleans()) else None
    is_timed, truth = data.draw(st.booleans()), by_horizon(game, nodes)
    solved = cgt.solve(game, roots=roots, table=table, remoteness=is_timed)
    assert (solved.position, solved.counted) == (roots[0], "reachable")
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(runner, "solve")  # so every question must be answered from what is held
        for node in data.draw(st.permutations(nodes)):
            assert solved.outcome(node) == truth[node][0]
            if is_timed:
                assert solved.remoteness(node) == truth[node][1]
        assert Counter(solved.positions()) == Counter(union(game, roots))
        assert solved.size == len(union(game, roots))


def test_a_later_question_asks_the_rules_only_of_new_positions():
    asked = []

    class Watched(Chase):
        def options(self, position):
            asked.append(position)
            return [(1, 3, True)] if position[0] == 99 else super().options(position)

    solved = cgt.solve(Watched(), remoteness=True, compile=False)
    truth = by_horizon(Watched(), reachable(Watched(), (99, 0, False)))
    asked.clear()
    assert solved.remoteness((99, 0, False)) == truth[99, 0, False][1]
    assert set(asked) == {(99, 0, False)}


def test_later_scores(tmp_path, monkeypatch):
    solved = cgt.solve(Purses(), table=tmp_path)
    monkeypatch.delattr(runner, "solve")
    assert solved.score((7, 6, 1)) == plain_scores(Purses())((7, 6, 1))


@pytest.mark.parametrize("compiles", [False, True])
def test_other_kinds_of_game(compiles):
    game = Domineering(2, 3, misere=True)
    roots = [game.parse("#../..."), game.parse(".../..#")]
    solved = cgt.solve(game, roots=roots, symmetry=False, compile=compiles)
    truth = plain_sides(game, union(game, roots))
    assert set(solved.positions()) == set(truth)
    for position, sides in truth.items():
        assert (solved.outcome(position, "left"), solved.outcome(position, "right")) == sides
    normal = cgt.solve(Domineering(2, 3), roots=roots, symmetry=False, compile=compiles)
    assert normal.size == len(truth)


def test_a_game_of_chance():
    game = dataclasses.replace(GAMES.find(str(EXAMPLES / "pig.py"))(), goal=6)
    whole = cgt.solve(game, all=True, symmetry=False)
    roots = sorted(whole.positions())[-9::4]
    solved = cgt.solve(game, roots=roots, symmetry=False)
    assert set(solved.positions()) == {
        each
        for root in roots
        for each in cgt.solve(game, root, all=True, symmetry=False).positions()
    }
    assert solved.win_probability(roots[1]) == pytest.approx(
        whole.win_probability(roots[1]), abs=1e-5
    )


def test_a_table_of_roots_on_the_command_line(run, tmp_path):
    (roots := tmp_path / "roots.csv").write_text('\ufeffposition\r\n"3,0"\r\n"0,2"\r\n')
    table = ["--table", tmp_path / "t"]
    answer = run("solve", "--roots", roots, "nim", *table, "--json").json
    assert (answer["position"], answer["positions"], answer["counted"]) == ("3,0", 6, "reachable")
    assert len(run("positions", "nim", *table).out.split()) == 6
    assert sorted(run("positions", "nim", "0,2", *table).out.split()) == ["0,0", "0,1", "0,2"]
    batch = run("solve", "nim", "--batch", "-", *table, typed="0,2\n")
    assert batch.out == "0,2: win; best: 2 from 2\n"
    assert run("solve", "nim", "--roots=-", *table, typed="2,0\n0,1\n").status == 0
    outside = run("solve", "nim", "--roots", "-", *table, typed="2,0\n1,1\n")
    assert outside.status == 2
    assert "1,1 is outside" in outside.err
    assert "its 2 roots" in outside.err
    shard = tmp_path / "t" / "shard-00000.npy"
    whole = shard.read_bytes()
    shard.unlink()
    assert "Rebuilding" in run("solve", "nim", "--all", *table).err
    assert shard.read_bytes() == whole
    assert "agrees with the rules" in run("table", "verify", tmp_path / "t").out


def test_twins_among_the_roots():
    game = TicTacToe()
    roots = [game.parse(text) for text in ("xo./.x./o..", ".ox/.x./..o")]
    assert cgt.solve(game, roots=roots).size == cgt.solve(game, roots[0], all=True).size


@pytest.mark.parametrize(
    ("typed", "named"),
    [("1,2\n3,x\n", "standard input, line 2"), ("\n", "There are no roots")],
)
def test_bad_roots_solve_nothing(run, tmp_path, typed, named):
    result = run("solve", "nim", "--roots", "-", "--table", tmp_path / "t", typed=typed)
    assert (result.status, result.out, named in result.err) == (2, "", True)
    assert not (tmp_path / "t").exists()


def test_what_is_refused(run):
    assert "'--roots' requires an argument" in run("solve", "nim", "--roots").err
    with pytest.raises(cgt.InputError, match="a list of positions"):
        cgt.solve(TakeAway(), roots="roots.txt")
    with pytest.raises(cgt.InputError, match="only one start"):
        cgt.solve(Nim(), roots=[(1, 2)], solver="formula")


def test_any_root_of_an_odd_shape_gets_a_note(run, plugin):
    path = plugin("""
        class Heaps(cgt.Game):
            def start(self): return (2, 2)
            def options(self, p): return [(p[0] - 1, *p[1:])] if p[0] else []
    """)
    result = run("solve", path, "--roots", "-", typed="1,2\n3,4\n1,2,3")
    assert "it has 3 entries, not 2" in result.err


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_histogram_covers_all_the_roots(tmp_path, is_saved):
    solution = cgt.solve(TakeAway(3, 2), roots=[3, 10], table=tmp_path if is_saved else None)
    assert sum(row["positions"] for row in solution.histogram()) == solution.size == 11
    assert solution.longest() == 10
