import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgt

PATH = [[1], [0, 2], [1, 3], [2]]


@pytest.mark.parametrize("neighbours", [PATH, dict(enumerate(PATH)), nx.path_graph(4)])
@pytest.mark.parametrize("collection", [frozenset, list, iter])
def test_a_node_outside_the_set_joins_nothing(neighbours, collection):
    parts = cgt.components(collection([0, 1, 3]), neighbours)
    assert parts == [{0, 1}, {3}]
    assert {type(part) for part in parts} == {frozenset}


def test_no_nodes_have_no_parts():
    assert cgt.components(frozenset(), PATH) == []


@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_it_agrees_with_networkx(nodes):
    grid = nx.grid_2d_graph(4, 4)
    expected = nx.connected_components(grid.subgraph(nodes))
    assert sorted(map(sorted, cgt.components(nodes, grid))) == sorted(map(sorted, expected))


def test_the_parts_of_a_set_come_in_rising_order_and_any_node_will_do():
    nodes = [1, 8, "a", "b", (0, 9), (1, 0), (None, 1)]
    assert cgt.components(set(nodes), dict.fromkeys(nodes, ())) == [{node} for node in nodes]
