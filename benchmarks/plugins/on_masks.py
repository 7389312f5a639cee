"""Three board games on hand-written bit masks, for the same games on `Pieces` to be timed against.

A position has the first player's mask, the second's, and the turn, so it is one for one the same.
"""

from dataclasses import dataclass
from functools import cached_property

import cgt


@dataclass(frozen=True)
class Breakthrough(cgt.Game):
    rows: int = 5
    columns: int = 3

    @cached_property
    def left_edge(self):
        return sum(1 << row * self.columns for row in range(self.rows))

    def start(self):
        two_rows = (1 << 2 * self.columns) - 1
        return two_rows << (self.rows - 2) * self.columns, two_rows, 0

    def options(self, position):
        first, second, turn = position
        width, top = self.columns, (1 << self.columns) - 1
        if first & top or second >> (self.rows - 1) * width:
            return
        mine, theirs = (second, first) if turn else (first, second)
        for aside, able, open_cells in (
            (-1, mine & ~self.left_edge, ~mine),
            (0, mine, ~(mine | theirs)),
            (1, mine & ~(self.left_edge << width - 1), ~mine),
        ):
            shift = width + aside if turn else width - aside
            targets = (able << shift if turn else able >> shift) & open_cells
            while targets:
                to = targets & -targets
                targets ^= to
                if turn:
                    yield first & ~to, second ^ to ^ to >> shift, 0
                else:
                    yield first ^ to ^ to << shift, second & ~to, 1


@dataclass(frozen=True)
class Hex(cgt.Game):
    rows: int = 4
    columns: int = 4

    @cached_property
    def left_edge(self):
        return sum(1 << row * self.columns for row in range(self.rows))

    def start(self):
        return 0, 0, 0

    def joins(self, stones, one_edge, other_edge):
        width, left = self.columns, self.left_edge
        found, before = stones & one_edge, 0
        while found != before:
            before = found
            leftward, rightward = found & ~left, found & ~(left << width - 1)
            found |= found << width | found >> width | leftward >> 1 | rightward << 1
            found = (found | leftward << width - 1 | rightward >> width - 1) & stones
        return found & other_edge

    def options(self, position):
        first, second, turn = position
        width, top = self.columns, (1 << self.columns) - 1
        if turn and self.joins(first, top, top << (self.rows - 1) * width):
            return
        if not turn and self.joins(second, self.left_edge, self.left_edge << width - 1):
            return
        empty = (1 << self.rows * width) - 1 ^ first ^ second
        while empty:
            cell = empty & -empty
            empty ^= cell
            yield (first, second | cell, 0) if turn else (first | cell, second, 1)


ACROSS = [(cell, cell + 1, cell + 2) for cell in range(0, 24, 3)]
DOWN = [(0, 9, 21), (3, 10, 18), (6, 11, 15), (1, 4, 7)]
LINES = ACROSS + DOWN + [(23 - a, 23 - b, 23 - c) for a, b, c in DOWN]
MILLS = [tuple(sum(1 << c for c in line) for line in LINES if cell in line) for cell in range(24)]
EDGES = [{a, b} for line in LINES for a, b in (line[:2], line[1:])]
NEAR = [sum(1 << other for other in range(24) if {cell, other} in EDGES) for cell in range(24)]
POINTS = (1 << 24) - 1


def bits(mask):
    while mask:
        bit = mask & -mask
        mask ^= bit
        yield bit


def in_mill(bit, men):
    one, other = MILLS[bit.bit_length() - 1]
    return men & one == one or men & other == other


@dataclass(frozen=True)
class Morris(cgt.Game):
    men: int = 3

    def start(self):
        return 0, 0, 0, 2 * self.men

    def steps(self, mine, empty, unplaced):
        for at in bits(1 << 24 if unplaced else mine):
            flies = unplaced or mine.bit_count() == 3
            for to in bits(empty if flies else NEAR[at.bit_length() - 1] & empty):
                yield mine & ~at | to, to

    def options(self, position):
        first, second, turn, unplaced = position
        mine, theirs = (second, first) if turn else (first, second)
        if not unplaced and mine.bit_count() < 3:
            return
        left = max(unplaced - 1, 0)
        for moved, to in self.steps(mine, POINTS ^ mine ^ theirs, unplaced):
            if theirs and in_mill(to, moved):
                exposed = sum(man for man in bits(theirs) if not in_mill(man, theirs))
                for man in bits(exposed or theirs):
                    yield (theirs ^ man, moved, 0, left) if turn else (moved, theirs ^ man, 1, left)
            else:
                yield (theirs, moved, 0, left) if turn else (moved, theirs, 1, left)
