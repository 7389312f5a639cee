"""The stand-ins that compiled code uses for the built-in spaces, against those spaces."""

from itertools import product
from random import Random

import numpy as np
import pytest

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.program import Program
from cgt.compiler.spaces import OUTSIDE, compilable
from cgt.spaces import Box, Partitions


def unrank_into(ranking, cursor, out, rank):
    position = ranking.unrank(rank, cursor)
    for index in range(len(position)):
        out[index] = position[index]
    return len(position)


def rank_into(ranking, entries, out):
    out[0] = ranking.rank(tuple([entries[index] for index in range(len(entries))]))
    return 0


@pytest.mark.parametrize(
    "space",
    [
        Box(()),
        Box((2, 0, 3, 1)),
        Partitions(0, 3, length=2),
        Partitions(1, 3),
        Partitions(3, 3, length=4),
    ],
    ids=repr,
)
def test_a_stand_in_agrees_with_its_space(space):
    ranking, context, length = compilable(space), Context(), len(space.unrank(0))
    program = Program([Entry(unrank_into, (ranking,), "aai"), Entry(rank_into, (ranking,), "aa")])
    cursor, out = np.zeros(ranking.cursor_words, np.int64), np.zeros(length + 1, np.int64)

    jumps = Random(0).choices(range(space.size), k=200)  # with repeats, and steps after a jump
    for rank in [*range(space.size), *jumps]:
        assert program.call("unrank_into", context, cursor, out, rank) == length
        assert tuple(out[:length]) == space.unrank(rank)

    for position in [*product(range(-1, 5), repeat=length), (0,) * (length + 1)]:
        assert program.call("rank_into", context, np.array(position, np.int64), out) == 0
        assert out[0] == (space.rank(position) if position in space else OUTSIDE)
