"""The ordinary Hex of the tests, with an `estimate` added."""

from dataclasses import dataclass
from pathlib import Path

from cgt.solving.catalogue import GAMES

Hex = GAMES.find(str(Path(__file__).parents[1] / "tests/compiler/ordinary/hex.py"))


@dataclass(frozen=True)
class HintedHex(Hex):
    def estimate(self, position):
        """Who is nearer to joining their sides, and by more ways."""
        black, white = (sum(1 << r * (self.cols + 1) + c for r, c in each) for each in position)
        lead = self.distance(white, black, 1) - self.distance(black, white, 0)
        return lead if len(position[0]) == len(position[1]) else -lead

    def cells(self, axis, line):
        cells = [(r, c) for r in range(self.rows) for c in range(self.cols)]
        return sum(1 << r * (self.cols + 1) + c for r, c in cells if line in (None, (r, c)[axis]))

    def around(self, cells):
        down = self.cols + 1
        sideways = cells << 1 | cells >> 1
        return sideways | cells << down | cells >> down | cells << down - 1 | cells >> down - 1

    def layers(self, mine, empty, side):
        """The empty cells that take one stone to join to a side, then at most two, and so on."""
        reached, found = 0, []
        while True:
            while fresh := (side | self.around(reached)) & mine & ~reached:
                reached |= fresh
            if not (fresh := (side | self.around(reached)) & empty & ~reached):
                return found
            reached |= fresh
            found.append(fresh)

    def distance(self, mine, theirs, axis):
        empty = self.cells(0, None) & ~(mine | theirs)
        near = self.layers(mine, empty, self.cells(axis, 0))
        far = self.layers(mine, empty, self.cells(axis, (self.rows, self.cols)[axis] - 1))
        least, ways = 20, 0
        for one, cells in enumerate(near):
            for other, others in enumerate(far):
                if cells & others and one + other <= least:
                    ways = (cells & others).bit_count() + (ways if one + other == least else 0)
                    least = one + other
        return least + 1.5 * (least + 1) / max(ways, 1)
