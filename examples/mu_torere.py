import math

import cgt

RING = "12345678"  # clockwise from the top
POINTS = {
    name: (math.sin(n * math.pi / 4), math.cos(n * math.pi / 4)) for n, name in enumerate(RING)
}
BOARD = cgt.Layout(POINTS | {"c": (0, 0)}, [[*RING, RING[0]], *([name, "c"] for name in RING)])
CENTRE = BOARD.cell("c")


class MuTorere(cgt.Game[cgt.Pieces]):
    """Mū tōrere, a Māori game. Slide a stone to the empty point; who cannot move loses.

    A stone enters the centre only if an enemy is beside it.
    A position is the ring and then the centre, with :w if White is to move: bbbbwwww.
    """

    def start(self):
        return BOARD.pieces("bbbbwwww.", sides="bw")

    def options(self, stones):
        for gap in stones.empty:
            for point in BOARD.neighbours[gap] & stones.cells(stones.mover):
                if gap != CENTRE or BOARD.neighbours[point] & stones.cells(stones.opponent):
                    yield stones.move(point, gap).next()
