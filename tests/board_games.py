"""Small games on `Pieces`, of every kind, whose declared symmetries are true."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cgt
from cgt.solving.catalogue import GAMES

FOLDER = Path(__file__).with_name("boards")
Breakthrough, Morris = (
    GAMES.find(str(FOLDER / f"{name}.py")) for name in ("breakthrough", "morris")
)


@dataclass(frozen=True)
class InARow(cgt.Game):
    """Place a piece. Whoever has so many in a row has won."""

    rows: int = 2
    columns: int = 3
    run: int = 3

    @property
    def grid(self):
        return cgt.Grid(self.rows, self.columns)

    @property
    def symmetries(self):
        return (*self.grid.symmetries, cgt.SWAP)

    def start(self):
        return self.grid.pieces()

    def is_lost(self, pieces):
        return any(run <= pieces.cells(pieces.opponent) for run in self.grid.runs(self.run))

    def targets(self, pieces):
        return pieces.empty

    def options(self, pieces):
        if not self.is_lost(pieces):
            for cell in self.targets(pieces):
                yield pieces.put(cell, pieces.mover).next()

    def result(self, pieces):
        return cgt.Outcome.LOSS if self.is_lost(pieces) else cgt.Outcome.DRAW


GRID = cgt.Grid(2, 3)
EVERY = (*GRID.symmetries, cgt.SWAP)


class Sliding(cgt.Game):
    """Slide a piece to a free neighbour. It has cycles."""

    symmetries = EVERY

    def start(self):
        return GRID.pieces("xx./.oo")

    def options(self, pieces):
        for cell in pieces.cells(pieces.mover):
            for to in GRID.neighbours[cell] & pieces.empty:
                yield pieces.move(cell, to).next()


class Again(InARow):
    """A piece in the middle column earns another move."""

    def options(self, pieces):
        if not any(run <= pieces.cells(side) for run in GRID.runs(3) for side in "xo"):
            for cell in pieces.empty:
                placed = pieces.put(cell, pieces.mover)
                yield placed if GRID.column(cell) == 1 else placed.next()

    def turn(self, pieces):
        return pieces.turn


class Validated(InARow):
    """The first player has begun, so no image under SWAP is valid."""

    def validate(self, pieces):
        if len(pieces.cells("x")) - len(pieces.cells("o")) != pieces.turn:
            raise ValueError("x moves first")
        return pieces


class Dominoes(cgt.Game):
    """Cram, which never calls next()."""

    grid = cgt.Grid(3, 3)
    symmetries = grid.symmetries

    def start(self):
        return self.grid.pieces(neutral="#")

    def options(self, pieces):
        for cell in pieces.empty:
            for other in self.grid.neighbours[cell] & pieces.empty:
                if cell < other:
                    yield pieces.put(cell, "#").put(other, "#")


class Regions(Dominoes):
    def parts(self, pieces):
        left = pieces.empty
        while left:
            region = self.grid.flood({min(left)}, left)
            left -= region
            text = "".join("." if cell in region else "#" for cell in range(9))
            yield self.grid.pieces(text, neutral="#")


class Clobber(cgt.PartizanGame):
    """SWAP negates a value, so it must not be used."""

    symmetries = EVERY

    def start(self):
        return GRID.pieces("xox/oox")

    def _takes(self, pieces, mine, theirs):
        for cell in pieces.cells(mine):
            for to in GRID.neighbours[cell] & pieces.cells(theirs):
                yield pieces.move(cell, to)

    def left_options(self, pieces):
        return self._takes(pieces, "x", "o")

    def right_options(self, pieces):
        return self._takes(pieces, "o", "x")


class Company(cgt.ScoringGame):
    """A piece scores for each neighbour of its side."""

    symmetries = EVERY

    def start(self):
        return GRID.pieces()

    def options(self, pieces):
        for cell in pieces.empty:
            yield pieces.put(cell, pieces.mover).next()

    def points(self, pieces, option):
        (cell,) = pieces.empty - option.empty
        return len(GRID.neighbours[cell] & pieces.cells(pieces.mover))


class Drop(cgt.ChanceGame):
    """A throw picks one of the columns with room. Two neighbours win, as does the last move."""

    symmetries = EVERY
    weights = (0.1, 0.7, 0.1)

    def start(self):
        return GRID.pieces()

    def throws(self, pieces):
        theirs = pieces.cells(pieces.opponent)
        if any(GRID.neighbours[cell] & theirs for cell in theirs):
            return []
        columns = sorted({GRID.column(cell) for cell in pieces.empty})
        total = sum(self.weights[column] for column in columns)
        return [(column, self.weights[column] / total) for column in columns]

    def options(self, pieces, throw):
        for cell in pieces.empty:
            if GRID.column(cell) == throw:
                yield pieces.put(cell, pieces.mover).next()


class Named(NamedTuple):
    left: int
    pieces: cgt.Pieces


@dataclass(frozen=True)
class Record:
    left: int
    pieces: cgt.Pieces

    def __iter__(self):
        return iter((self.left, self.pieces))


@dataclass(frozen=True)
class Timed(cgt.Game):
    """Place a piece apart from your own, for so many moves."""

    length: int = cgt.start_parameter(4)
    symmetries = EVERY
    make = Named

    def start(self):
        return self.make(self.length, GRID.pieces())

    def options(self, position):
        left, pieces = position
        for cell in pieces.empty:
            if left and not GRID.neighbours[cell] & pieces.cells(pieces.mover):
                yield self.make(left - 1, pieces.put(cell, pieces.mover).next())


class TimedRecord(Timed):
    make = Record


class TimedTuple(Timed):
    @staticmethod
    def make(left, pieces):
        return left, pieces
