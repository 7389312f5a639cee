"""Graph files as people and programs write them, and graphs' names."""

import json
import re
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgt.cli.graph_files import read_graph, read_graphs
from cgt.cli.graph_files.opening import FORMATS
from cgt.cli.words import reading
from cgt.errors import InputError

PATH = nx.path_graph(4)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="graph.txt", encoding="utf-8"):
    """Write a file, in which ` / ` is a line break."""
    with open(name, "wb") as file:
        file.write(text.replace(" / ", "\n").encode(encoding))
    return name


def shape(graph):
    """The edges, and then the nodes that have none: `0-1 1-2 3`."""
    edges = sorted("-".join(sorted(map(str, edge))) for edge in graph.edges)
    return " ".join([*edges, *map(str, nx.isolates(graph))])


def graphml(*graphs):
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{"".join(graphs)}</graphml>'


READ = {
    "0-1 1-2 2-3": [
        "0,1 / 1,2 / 2,3",
        "0 1 / 1,2 / 2;3",
        "u,v / 0,1 / 1,2 / 2,3",
        "Von;Nach / 0;1 / 1;2 / 2;3",
        "0,1 / , / 1,2 / 2,3,,",
        "0,1,road / 1,2, / 2,3,main road",
        "0 1 0.5 road / 1 2 1.5 rail / 2 3 2 road",
        "(0, 1), / (1, 2), / (2, 3)",
        "0E+00,1 / 1.000e+00,\uff12 / 2,3",
        "0 -> 1 / 1 -> 2 / 2 -> 3",
        "A path of 4 nodes / left right / 0 1 / 1 2 / 2 3",
        "Roads from here to there / 0 1 / 1 2 / 2 3",
        "Roads;; / ;; / Saved;today / ID;TARGET;SOURCE / 7;1;0 / 8;2;1 / 9;3;2",
        "Title,, / ,0,1 / ,1,2 / ,2,3",
        ",0,1 / 0,0.0,1.0 / 1,1.0,2.0 / 2,2.0,3.0",
        ",Unnamed: 0,a,b / 0,0,0,1 / 1,1,1,2 / 2,2,2,3",
        '"","V1","V2" / "1",0,1 / "2",1,2 / "3",2,3',
        '"V1" "V2" / "1" 0 1 / "2" 1 2 / "3" 2 3',
        "from to / 1 0 1 / 2 1 2 / 3 2 3",
        'u,v,remark / 0,1,"one / 5,6" / 1,2, / 2,3,',
        f"0{' ' * 200_000}1 / 1 2{' ' * 200_000}{{}} / 2 3",
        f"0,1{' ' * 200_000} / 1,{' ' * 200_000}2 / 2,3",
        "Neighbours: / 0: [1] / 1: [0, 2] / 2: [1, 3] / 3: [2]",
        ",0,1,2,3 / 0,0,1,0,0 / 1,1,0,1,0 / 2,0,1,0,1 / 3,0,0,1,0",
        "Graph 1, order 4. /   0 : 1; /   1 : 0 /  2; /   2 : 1 3; /   3 : 2;",
        "Graph 1, order 4. / 0100 / 1010 / 0101 / 0010",
        "Graph 1, order 4. / 4 3 / 0 1  1 2  2 3",
        "\n".join(nx.generate_gml(PATH)),
        "\n".join(nx.generate_pajek(PATH)),
    ],
    "10-11 11-12 12-13": [",source,target / 0,10,11 / 1,11,12 / 2,12,13"],
    "1-2 1-5 2-3 3-4 4-5": ["1: 2 5 / 2: 1 3 / 3: 2 4 / 4: 3 5 / 5: 1 4"],
    "1-2 2-3 4": [
        "c a path / p edge 4 2 / e 1 2 / e 2 3",
        "A path / P;COL;4;4 / E;1;2 / E;2;1 / E;2;3 / E;3;2",
        "1:2 / 2:1,3 / 3:2 / 4:",
        "*Vertices 4 / *Edges / 1 2 / 2 3",
        "Version 1 / graph / [ / node [ id 1 ] node [ id 2 ] node [ id 3 ] node [ id 4 ] / "
        "edge [ source 1 target 2 ] edge [ source 2 target 3 ] ]",
    ],
    "Boston-New York Boston-Salem": [
        "New York,Boston / Boston,Salem",
        "My roads / New York;Boston;by air / Boston;Salem;by road",
        '"New York" Boston / Boston Salem',
        "New York -- Boston / Boston -- Salem",
        "U,V / New York,Boston / Boston,Salem",
        "0,1 / New York,Boston / Boston,Salem",
        "Boston: New York, Salem / Salem: Boston",
        ",SALEM,BOSTON,NEW YORK / Boston,1,0,1 / New York,0,1,0 / Salem,0,1,0",
    ],
    "u-v v-w": ["u v / v w", '"u" "v" "w" / "u" 0 1 0 / "v" 1 0 1 / "w" 0 1 0'],
    "1-2 a-b b-c": ["a b / b c / 1 2"],
    "Gate #1-a Gate #2-a": ["a,Gate #1 / a,Gate #2 # last"],
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [pytest.param(text, graph, id=text[:30]) for graph, texts in READ.items() for text in texts],
)
def test_a_file_with_one_reading_is_read(text, expected):
    for name in ("graph.txt", "graph.csv"):
        assert shape(read_graph(saved(text, name))) == expected


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("5 2 / 0 1 / 1 2", {"edges+counts": "0-1 1-2 3 4", "edges+no-header": "0-1 1-2 2-5"}),
        ("x,y / a,b", {"edges+header": "a-b", "edges+no-header": "a-b x-y"}),
        ("0,1 / 2,3", {"edges+header": "2-3", "edges+no-header": "0-1 2-3"}),
        ("v1 v2 / v3 v4", {"edges+header": "v3-v4", "edges+no-header": "v1-v2 v3-v4"}),
        ("from,to / to,a", {"edges+header": "a-to", "edges+no-header": "a-to from-to"}),
        ("0 1 0 / 1 0 1 / 0 1 0", {"matrix": "0-1 1-2", "edges": "0-1"}),
        ("0,7,8 / 1,8,9", {"edges+index": "7-8 8-9", "edges+no-index": "0-7 1-8"}),
        ("id,a,b / 1,7,8 / 2,8,9", {"edges+index": "7-8 8-9", "edges+no-index": "1-7 2-8"}),
        ("id,a,b / 1,2,5 / 2,3,6", {"edges+index": "2-5 3-6", "edges+no-index": "1-2 2-3"}),
        ('"V1","V2" / "V1","a"', {"edges+header": "V1-a", "edges+no-header": "V1-V2 V1-a"}),
        ("1 2 3 / 3 4 5", {"adjlist": "1-2 1-3 3-4 3-5", "edges+no-index": "1-2 3-4"}),
        ("0 1 2 / 1 3", {"adjlist": "0-1 0-2 1-3", "edges+no-index": "0-1 1-3"}),
        ("a b c / c b", {"adjlist": "a-b a-c b-c", "edges+no-index": "a-b b-c"}),
        ("x: y / a: b", {"adjlist+header": "a-b", "adjlist+no-header": "a-b x-y"}),
    ],
)
def test_a_file_with_two_readings_is_refused_and_each_can_be_chosen(text, readings):
    with pytest.raises(InputError, match="two ways") as refusal:
        read_graph(saved(text))
    assert re.findall(r"(\S+):graph\.txt", str(refusal.value)) == list(readings)
    assert {format: shape(read_graph(f"{format}:graph.txt")) for format in readings} == readings


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("0 1 2 / 1 2 / 2 / 3", "g.adjlist", "0-1 0-2 1-2 3"),
        ("0 1 0 / 1 0 1 / 0 1 0", "G.MATRIX", "0-1 1-2"),
        ("Roads / 0,1,2 / 0,1,0 / 1,0,1 / 0,1,0", "g.matrix", "0-1 1-2"),
        ("a;0;0,5 / b;0,5;0", "g.matrix", "a-b"),
        ("0 1 0 / 1 0 1 / 0 1 0", "g.edgelist", "0-1"),
    ],
)
def test_a_suffix_gives_the_format(text, name, expected):
    assert shape(read_graph(saved(text, name))) == expected


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("p edge 3 3 / e 1 2 / e 2 3", "g.txt", "the file has 2 edges"),
        ("p edge 3 1 / e 0 1", "g.txt", "line 2.*from 1 to 3"),
        ("p edge 999999999999 0", "g.txt", "over 10,000 nodes"),
        ("e 1 2", "g.col", "p edge 3 2 must come first"),
        ("0 1 0 / 1 0 / 0 1 0", "g.matrix", "line 2"),
        (",a,b / x,0,1 / y,1,0", "g.matrix", "name different nodes"),
        ("4 / 0 1 / 1 2", "g.txt", "line 1"),
        ("a / b c", "g.txt", "line 1"),
        ("a b / b,c", "g.txt", "line 1"),
        ("a,b / New York / b,c", "g.txt", "line 2"),
        ("0 1 0,5", "g.txt", "not the name of one node"),
        ("[(0, 1), (1, 2)]", "g.txt", "not the name of one node"),
        ("0 | 1 / 1 | 2", "g.txt", "an edge is two nodes"),
        ("1: 2(5) / 2: 1 / 3: 1", "g.txt", "not the number of a node"),
        ("u,v / 0,1 / NA,1", "g.txt", "line 3"),
        ("0,1 / #REF!,1 / 1,2", "g.txt", "line 2"),
        ("u,v / -,- / 0,1", "g.txt", "line 2"),
        (",a,b / a,0,1 / b,1,0 / Total,1,1", "g.txt", "adjacency matrix"),
        ("0 1 0 0 / 1 0 1 0 / 0 1 0 1", "g.txt", "adjacency matrix"),
        ("1-2, 2-3, 3-4", "g.txt", "one edge on each line"),
        ("a b; b c", "g.txt", "one edge on each line"),
        (",x,y / a,1,0 / b,0,1 / c,1,0", "g.csv", "same names on its rows"),
        ("s t / 1 2 / 2 3", "g.edgelist", "two ways"),
        ("graph [ node [ id", "g.txt", "as GML"),
        ("PK\3\4\0\0", "g.xlsx", "is not text"),
        ("graph G { / a -- b; / b -- c; / }", "g.gv", "cannot read DOT"),
        ('// roads / /* old / ones */ strict digraph "A B" / { a -> b }', "g.txt", "read DOT"),
        ('{"directed": true, "nodes": []}', "g.json", "cannot read JSON"),
    ],
)
def test_a_malformed_file_is_refused(text, name, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(text, name))


@pytest.mark.parametrize(
    "text", ["0 1 5 / 1 2 0.5", "weight,from,to / 5,0,1 / 0.5,1,2", ",0,1,2 / 0,0,1,5 / 1,1,2,0.5"]
)
def test_weights_are_kept(text):
    assert list(read_graph(saved(text)).edges(data="weight")) == [(0, 1, 5), (1, 2, 0.5)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("text", "expected"), [("é,è", "è-é"), ("Köln;Zürich", "Köln-Zürich")])
def test_encodings(text, expected, encoding):
    assert shape(read_graph(saved(text, encoding=encoding))) == expected


@pytest.mark.parametrize("node", ["3×4", "±1", "↑*", "−1", "№", "€"])
def test_utf_8_is_never_taken_for_another_encoding(node):
    assert list(read_graph(saved(f"{node},a"))) == [node, "a"]


@pytest.mark.parametrize("attributes", ["{}", "{'weight': 2}"])
def test_a_node_named_graph_starts_no_dot_file(attributes):
    assert shape(read_graph(saved(f"graph tree {attributes}", "g.edgelist"))) == "graph-tree"


@pytest.mark.parametrize(("game", "advice"), [("digraph", "GraphML"), ("hackenbush", "colour")])
def test_a_dot_file_gets_advice_that_suits_the_game(run, game, advice):
    run("graph", "nim", 2, "--out", "nim.dot")
    result = run("solve", game, "--graph", "nim.dot")
    assert result.status == 2
    assert "cannot read DOT" in result.err
    assert advice in result.err


def test_a_name_may_start_with_a_tilde():
    assert shape(read_graph(saved("0 1", "~roads.txt"))) == "0-1"


def test_a_format_is_named_for_any_parameter_and_for_standard_input(run, plugin):
    path = plugin("""
        import networkx as nx
        @dataclass(frozen=True)
        class Edges(cgt.Game):
            roads: nx.Graph
            def start(self): return self.roads.number_of_edges()
            def options(self, n): return range(n)
    """)
    typed = "0 1 0\n1 0 1\n0 1 0\n"
    assert run("solve", path, "--roads", "matrix:-", "--json", typed=typed).json["position"] == "2"
    table = run("tabulate", "node-kayles", "--graph", "MATRIX:-", "--json", typed=typed)
    assert table.json["grundy"] == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [("matrx:g.txt", "the formats are"), ("edges+headers:-", "+header,"), ("gml+index:-", "no op")],
)
def test_a_mistyped_format_is_named(run, name, message):
    result = run("solve", "col", "--graph", name)
    assert result.status == 2
    assert message in result.err


THREE = '<graph><node id="a"/><node id="b"/><node id="c"/><edge source="a" target="b"/>'
THREE += '<edge source="b" target="c"/></graph>'


@pytest.mark.parametrize(
    "text",
    [
        graphml('<graph><node id="x"/></graph>', THREE),
        graphml(f'<graph><node id="x">{THREE}</node></graph>'),
        "Graph 1, order 1. / 0 : ; /  / Graph 2, order 3. / 0 : 1; / 1 : 0 2; / 2 : 1;",
    ],
)
def test_several_graphs_are_all_for_tabulate(run, text):
    table = run("tabulate", "node-kayles", "--graph", saved(text), "--json", "--threads", 1)
    rows = list(map(json.loads, table.out.splitlines()))
    assert rows == [{"graph": "g6:@", "grundy": 1}, {"graph": "g6:Bg", "grundy": 2}]
    with pytest.raises(InputError, match="holds 2 graphs"):
        read_graph("graph.txt")


def test_nested_graphs_that_share_an_edge_are_refused():
    text = graphml(f'<graph><node id="x">{THREE}</node><edge source="x" target="a"/></graph>')
    with pytest.raises(InputError, match="nested graphs"):
        read_graphs(saved(text))


def texts(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def assert_graphs_or_refusal(name):
    with suppress(InputError):
        with reading("graph", name):
            graphs = read_graphs(name)
        assert {type(graph) for graph in graphs} == {nx.Graph}


@settings(max_examples=150)
@given(
    st.sampled_from(["path", "Cycle", "star", "complete", "grid", "petersen", "g6"]),
    texts([*"0123x?@~:_ -²３×\n", "99999", "~~"], 6),
)
def test_any_name_gives_a_graph_or_a_refusal(family, size):
    assert_graphs_or_refusal(f"{family}:{size}")


@settings(max_examples=150)
@given(
    st.sampled_from(["", "edges+counts:", "edges+header+index:", *(f"{f}:" for f in FORMATS)]),
    texts(
        [*'01 ,;:\t\n"#a(é\r', "0 1\n", "1,0\n", "u,v\n", "p edge 2 1\n", "Graph 1, order 2.\n"], 12
    ),
)
def test_any_file_gives_graphs_or_a_refusal(prefix, text):
    assert_graphs_or_refusal(prefix + saved(text))
