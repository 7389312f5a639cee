"""Solutions as graphs, and graphs as games."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import pytest
from plain import EXAMPLES

import cgt
from cgt.solving import graph as view
from cgt.solving.catalogue import GAMES

AWKWARD = r"""
    class Awkward(cgt.Game):
        def start(self):
            return 'a "b" <c> &lt; é\\'

        def options(self, position):
            return ["end"] * 2 * (position != "end")

        def format(self, position):
            return position
"""


def read(path):
    if path.suffix == ".json":
        record = json.loads(path.read_text())
        graph = nx.MultiDiGraph() if record["multigraph"] else nx.DiGraph()
        graph.add_nodes_from((node.pop("id"), node) for node in record["nodes"])
        graph.add_edges_from((e.pop("source"), e.pop("target"), e) for e in record["edges"])
        return graph
    return nx.read_graphml(path)


@pytest.fixture
def export(run, tmp_path):
    def export(*words, ending="json"):
        result = run("graph", *words, "--out", path := tmp_path / f"game.{ending}")
        assert result.status == 0, result.err
        return path

    return export


@pytest.mark.parametrize("ending", ["json", "graphml"])
def test_nim_has_every_move_and_boutons_outcomes(export, ending):
    graph = read(export("nim", "2,3", ending=ending))
    assert (len(graph), graph.size()) == (12, 30)
    assert {name for name, outcome in graph.nodes("outcome") if outcome == "loss"} == {
        "0,0",
        "1,1",
        "2,2",
    }
    assert graph.edges["2,3", "2,2"] == {"move": "1 from 2"}


def test_depth_counts_moves_and_symmetry_never_shows():
    solution = cgt.solve(cgt.games.TicTacToe())
    assert [len(solution.to_networkx(depth)) for depth in range(3)] == [1, 10, 82]
    with pytest.raises(cgt.InputError, match="depth"):
        solution.to_networkx(-1)


@pytest.mark.parametrize("ending", ["json", "graphml"])
def test_each_throw_has_its_own_edges(export, ending):
    graph = read(export(EXAMPLES / "pig.py", "--goal", 3, "--depth", 1, ending=ending))
    throws = {facts["throw"]: facts["probability"] for *_, facts in graph.edges(data=True)}
    assert throws == pytest.approx(dict.fromkeys(range(1, 7), 1 / 6))
    assert graph.number_of_edges("0,0,0,0", "0,3,0,1") == 4
    assert graph.nodes["0,3,0,1"] == {"depth": 1, "win_probability": 0, "exact": True, "turn": 1}


def test_an_estimate_is_marked(export, monkeypatch):
    monkeypatch.setattr("cgt.solvers.expectimax.BUDGET", 100)
    assert "about 0." in export("senet", "--depth", 0, ending="dot").read_text()


def test_a_partizan_graph_has_values_and_players():
    solution = cgt.solve(cgt.games.Domineering(2, 2))
    graph = solution.to_networkx(1)
    assert graph.nodes[solution.position]["outcome"] == "first"
    edges = [(player, graph.nodes[to]["value"]) for _, to, player in graph.edges(data="player")]
    assert edges == [("left", "1")] * 2 + [("right", "-1")] * 2


def test_a_games_text_stays_text(export, plugin):
    game, name = plugin(AWKWARD), 'a "b" <c> &lt; é\\'
    for ending in ("json", "graphml"):
        assert list(read(export(game, ending=ending)).edges) == [(name, "end")]
    dot = export(game, ending="dot").read_text(encoding="utf-8")
    assert dot.count(r'"a \"b\" <c> &lt; é" + <\> -> "end"') == 1
    assert r'label="a \"b\" <c> &amp;lt; é\\: win"' in dot


def named(plugin, names):
    """A game that goes through these names, one by one."""
    return plugin(f"""
        NAMES = {names!a}
        class Named(cgt.Game):
            def start(self): return 0
            def options(self, n): return range(n + 1, len(NAMES))[:1]
            def format(self, n): return NAMES[n]
    """)


@pytest.mark.skipif(not shutil.which("gvpr"), reason="needs Graphviz")
def test_graphviz_reads_the_names_as_they_were(export, plugin):
    names = ["a\\b", "c\\", '\\"d', "e\\\\", "\\", 'f"\\n', "<g>&amp;"]
    script = "N { print($.name) } E { print($.move) }"
    dot = export(named(plugin, names), ending="dot")
    lines = subprocess.check_output(["gvpr", script, dot], text=True).splitlines()
    assert sorted(lines) == sorted(names + names[1:])


def test_what_xml_cannot_hold_is_spelt_out(export, plugin, run, tmp_path):
    game = named(plugin, ["a\ufffe", "b\x01", "c\ud800"])
    assert list(read(export(game, ending="graphml"))) == [r"a\ufffe", r"b\x01", r"c\ud800"]
    assert run("plot", game, "--kind", "moves", "--out", tmp_path / "moves.svg").status == 0
    assert r"from a\ufffe" in "".join(
        ElementTree.parse(tmp_path / "moves.svg").getroot().itertext()
    )


@pytest.mark.parametrize("limit", ["MOST_POSITIONS", "MOST_MOVES"])
def test_too_large_a_graph_is_refused_before_the_solve(run, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(view, limit, 50)
    monkeypatch.delattr("cgt.solving.runner.solve")
    (path := tmp_path / "old.dot").write_text("precious")
    result = run("graph", "waldo", "--out", path)
    assert (result.status, path.read_text()) == (3, "precious")
    assert "over 50" in result.err


def test_the_help_states_the_limits(run):
    text = " ".join(run("graph", "--help").out.split())
    assert f"{view.MOST_POSITIONS:,} positions and {view.MOST_MOVES:,} moves" in text


@pytest.mark.parametrize("name", ["game.txt", "missing/game.dot", "folder.dot"])
def test_a_bad_file_is_refused(run, tmp_path, name):
    (tmp_path / "folder.dot").mkdir()
    assert run("graph", "nim", "--out", tmp_path / name).status == 2


def test_a_graph_plays_as_the_game_that_it_came_from():
    original = cgt.solve(cgt.games.Nim((2, 3, 4)))
    graph = original.to_networkx()
    copy = cgt.solve(cgt.DigraphGame(graph, original.position))
    assert all(copy.grundy(node) == original.grundy(node) for node in graph)


@pytest.mark.parametrize(
    "nodes", [range(4), [1, "1", (1,), frozenset()], ["", " a", "b\nc", -1], [object, max, 0.5, 0]]
)
def test_a_digraph_may_have_cycles_and_any_nodes(nodes):
    a, b, c, d = nodes
    graph = nx.MultiDiGraph([(a, b), (a, b), (b, a), (b, c), (c, d)])
    game = cgt.DigraphGame(graph, a)
    graph.clear()
    solution = cgt.solve(game)
    assert [str(solution.outcome(node)) for node in nodes] == ["draw", "draw", "win", "loss"]
    assert [game.parse(game.format(node)) for node in nodes] == list(nodes)
    with pytest.raises(cgt.InputError, match="no such node"):
        solution.outcome("elsewhere")


def test_a_digraph_game_passes_the_checks():
    cgt.check_game(cgt.DigraphGame(nx.DiGraph([(0, 1), (1, 2), (0, 2)]), 0))


def test_a_digraph_game_refuses_bad_input():
    with pytest.raises(cgt.InputError, match="to_directed"):
        cgt.DigraphGame(nx.path_graph(2), 0)
    with pytest.raises(cgt.InputError, match="not a node"):
        cgt.DigraphGame(nx.DiGraph([(0, 1)]), 2)


def test_node_kayles_on_a_path_is_dawsons_chess():
    kayles = GAMES.find(str(EXAMPLES / "node_kayles.py"))
    values = [cgt.solve(kayles(nx.path_graph(size))).grundy() for size in range(10)]
    assert values == [0, 1, 1, 2, 0, 3, 1, 1, 0, 3]
    cgt.check_game(kayles(nx.cycle_graph(5)))
