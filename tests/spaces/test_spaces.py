from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgt.spaces import Box, Partitions


def assert_ranks(space, expected, outsiders):
    assert space.size == len(expected)
    assert list(space) == expected
    assert [space.rank(position) for position in expected] == list(range(space.size))
    assert [position for position in outsiders if position in space] == expected
    with pytest.raises(IndexError):
        space.unrank(space.size)


@given(st.lists(st.integers(0, 3), max_size=4).map(tuple))
def test_box(root):
    expected = list(product(*(range(top + 1) for top in root)))
    assert_ranks(Box(root), expected, [*product(range(-1, 5), repeat=len(root)), (0,) * 5, 1])


def test_box_of_ints():
    assert_ranks(Box(3), [0, 1, 2, 3], [*range(-2, 6), (1,)])


@given(st.integers(0, 3), st.integers(0, 4), st.integers(0, 2))
def test_partitions(rows, width, padding):
    shapes = product(range(width + 1), repeat=rows)
    expected = [p + (0,) * padding for p in shapes if list(p) == sorted(p, reverse=True)]
    tuples = product(range(-1, 6), repeat=rows + padding)
    assert_ranks(Partitions(rows, width, length=rows + padding), expected, [*tuples, (0,) * 9])
