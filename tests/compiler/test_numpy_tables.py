"""Games whose rules read NumPy tables compile, and agree with a plain solver."""

import numpy as np
from plain import plain_solver, reachable

import cgt

TAKES = np.array([[1, 2], [2, 3], [1, 4]], np.int8)
NEXT = np.array([2, 0, 1])


class Phases(cgt.Game[tuple[int, int]]):
    """What may be taken depends on a phase, which each move changes."""

    def start(self):
        return 40, 0

    def options(self, position):
        heap, phase = position
        for take in TAKES[NEXT[phase]]:
            if take <= heap:
                yield heap - take, NEXT[(phase + take) % 3]


class Gains(cgt.ScoringGame[int]):
    def start(self):
        return 9

    def options(self, heap):
        yield from range(max(heap - 2, 0), heap)

    def points(self, heap, option):
        return TAKES[heap % 3, option % 2]


def test_items_of_a_table_count_as_points(caplog):
    fast, plain = (cgt.solve(Gains(), compile=each) for each in (True, False))
    assert (fast.compiled, fast.score(), caplog.text) == (True, plain.score(), "")


def test_items_of_a_table_go_into_positions(caplog):
    game = Phases()
    solution, plain = cgt.solve(game, all=True, compile=True), plain_solver(game)
    assert (solution.compiled, caplog.text) == (True, "")
    for position in reachable(game, game.start()):
        assert solution.outcome(position) == plain(position)[0]
