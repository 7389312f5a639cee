"""Mū tōrere, in which positions repeat. Try: cgt solve examples/mu_torere.py --all"""

import cgt

RING = "12345678"  # clockwise, from the top left
PLACES = [(0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0), (0, 1)]
BOARD = cgt.Layout(
    dict(zip(RING, PLACES, strict=True)) | {"centre": (1, 1)},
    [RING + RING[0], *((point, "centre") for point in RING)],
)
CENTRE = BOARD.cell("centre")


class MuTorere(cgt.Game[cgt.Pieces]):
    """Mū tōrere, a Māori game. Slide a stone to the empty point; who cannot move loses.

    A stone enters the centre only if an enemy is beside it. A position is the ring and then the
    centre, with :w if white is to move: bbb.wwwwb:w
    """

    def start(self):
        return BOARD.pieces("bbbbwwww.", sides="bw")

    def options(self, stones):
        mine, theirs = stones.cells(stones.mover), stones.cells(stones.opponent)
        for gap in stones.empty:
            for point in BOARD.neighbours[gap] & mine:
                if gap != CENTRE or BOARD.neighbours[point] & theirs:
                    yield stones.move(point, gap).next()

    def validate(self, stones):
        if len(stones.cells("b")) != 4 or len(stones.cells("w")) != 4:
            raise ValueError("each side has four stones")
        return stones
