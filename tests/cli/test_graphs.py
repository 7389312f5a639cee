"""Graphs as parameters, and the games on them."""

import functools
import json

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgt
from cgt.games import ArcKayles, Col, NodeKayles, Snort
from cgt.values import Value

PAIRS = [(a, b) for a in "abcde" for b in "abcde" if a < b]
graphs = st.lists(st.sampled_from(PAIRS), max_size=7).map(nx.Graph)


@given(graphs)
def test_kayles_on_a_graph_has_its_rules(graph):
    def grundy(takes):
        @functools.cache
        def of(nodes):
            values = {of(nodes - set(taken)) for taken in takes(graph.subgraph(nodes))}
            return min(set(range(len(values) + 1)) - values)

        return of(frozenset(graph))

    assert cgt.solve(NodeKayles(graph)).grundy() == grundy(lambda g: ([n, *g[n]] for n in g))
    assert cgt.solve(ArcKayles(graph)).grundy() == grundy(lambda g: g.edges)


@given(graphs, st.sampled_from([Snort, Col]))
def test_snort_and_col_have_their_rules(graph, kind):
    def free(mine, theirs):
        barred = theirs if kind is Snort else mine
        return [node for node in graph.nodes - mine - theirs if barred.isdisjoint(graph[node])]

    @functools.cache
    def value(blue, red):
        left = [value(blue | {node}, red) for node in free(blue, red)]
        return Value(left, [value(blue, red | {node}) for node in free(red, blue)])

    assert cgt.solve(kind(graph)).value() == value(frozenset(), frozenset())


def test_node_kayles_on_grids_is_a316632(run):
    result = run("tabulate", "node-kayles", "--graph", "grid:3x1..8", "--json", "--threads", "1")
    assert [json.loads(line)["grundy"] for line in result.out.splitlines()] == [
        2,
        1,
        1,
        0,
        3,
        3,
        2,
        2,
    ]


def test_each_player_names_their_own_node_though_both_reach_one_option(run):
    moves = run("solve", "snort", "--graph", "path:2", "lr", "--moves", "--json").json["moves"]
    assert [(move["player"], move["move"], move["to"]) for move in moves] == [
        ("left", "0", "##"),
        ("right", "1", "##"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "0 1\n1 2\n2 3\n",
        "\ufeffSource,Target\r\n2,3\r\n0,1\r\n1,2\r\n",
        "# a path\n0 1 {}\n1 2 {'weight': 3}\n\n2 3 {}  # last\n",
        "0 -- 1;\n1 -- 2;\n2 -- 3;",
        "0\t1\t0.5\n1\t2\t2\n2\t3\t1\n",
        ">>graph6<<Ch\n",
        ">A geng\nCh\n>Z 1 graphs\n",
        nx.to_sparse6_bytes(nx.path_graph(4)).decode(),
        "\n".join(nx.generate_graphml(nx.path_graph(4))),
    ],
)
def test_ways_to_save_a_graph(run, tmp_path, content):
    (path := tmp_path / "graph.txt").write_bytes(content.encode())
    moves = run("solve", "arc-kayles", "--graph", path, "--moves", "--json").json["moves"]
    assert [move["move"] for move in moves] == ["0,1", "1,2", "2,3"]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("0 1\n1 2 3\n2 3\n", "line 2"),
        ("0 1\n\n2\n3 4\n", "line 3"),
        ("Ch\nCh\nC\n", "line 3"),
        (">>graph6<<Ch\nC h\nCh\n", "line 2"),
        (":~~~~~~~~\n", "at most 10,000 nodes"),
        ("\n<graphml>\n<graph>\n</graphml>", "line 4"),
        ("Ch\nCh\n", "holds 2 graphs"),
        ("0 0\n", "to itself"),
        ("\n", "no graph"),
    ],
)
def test_a_malformed_graph_gets_its_line_named(run, tmp_path, content, named):
    (path := tmp_path / "graph.txt").write_text(content)
    result = run("solve", "col", "--graph", path)
    assert (result.status, result.out) == (2, "")
    assert named in result.err


def test_graph6_on_standard_input_is_a_range(run):
    result = run("tabulate", "snort", "--graph", "-", "--format", "csv", typed="A_\nBw\n")
    assert result.out.splitlines() == ["graph,value", "g6:A_,'+-1", "g6:Bw,'+-2"]


def test_a_table_knows_its_graph(run, tmp_path):
    solve = functools.partial(run, "solve", "node-kayles", "--table", tmp_path / "table", "--json")
    made = solve("--graph", "path:5", "--all").json
    assert solve().json["counts"] == solve("--graph", "g6:DhC").json["counts"] == made["counts"]
    assert "another graph" in solve("--graph", "cycle:5").err
    assert run("table", "verify", tmp_path / "table").status == 0


def test_a_game_keeps_the_graph_that_it_was_given():
    game = NodeKayles(graph := nx.grid_2d_graph(1, 3))
    graph.clear()
    assert cgt.solve(game).grundy({(0, 0), (0, 2)}) == 0
    assert game.format(game.start()) == "0_0,0_1,0_2"
