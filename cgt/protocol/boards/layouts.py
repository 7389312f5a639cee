"""The shapes of boards: any points joined by lines, and grids of squares or of hexagons.

A method that takes a cell is compiled with the rules that call it, so it keeps to plain Python.
"""

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from numbers import Integral, Real
from operator import index
from types import MappingProxyType
from typing import Any, ClassVar, NoReturn, Self, TypeAlias

from cgt.protocol.boards.automorphisms import automorphisms
from cgt.protocol.boards.cells import ByCell, Cells, OffBoard, checked_cell
from cgt.protocol.boards.equipment import equipment
from cgt.protocol.boards.pieces import Pieces, read_pieces
from cgt.protocol.boards.symmetries import Symmetry

Point: TypeAlias = tuple[float, float]
Way: TypeAlias = tuple[int, int]  # rows down, and columns to the right

MOST_CELLS = 1024
LETTERS = "abcdefghijklmnopqrstuvwxyz"

_made: dict[tuple[object, ...], "Layout"] = {}  # by their classes and arguments


class Layout:
    """A board of any shape. Its *cells* are the ints from 0, in the order of the points.

    `points` maps each name to `(x, y)`, with y upwards. A line is a sequence of names, each a
    neighbour of the next.

    >>> corner = cgt.Layout({"a": (0, 0), "b": (1, 0), "c": (1, 1)}, [("a", "b"), ("b", "c")])
    >>> corner.neighbours[corner.cell("b")], len(corner.symmetries)
    (frozenset({0, 2}), 2)

    Attributes:
        points: The `(x, y)` of each name.
        paths: The cells of each line, in order.
    """

    # Equal layouts are one object, so their tables are made once, however often a game asks.
    _arguments: tuple[object, ...]
    points: Mapping[str, Point]
    paths: tuple[tuple[int, ...], ...]
    tile: ClassVar[str] = "point"  # how a cell is drawn

    def __new__(cls, points: Mapping[str, Point], lines: Iterable[Sequence[str]] = ()) -> Self:
        checked = _checked_points(points)
        named = tuple(_checked_line(line, checked) for line in lines)
        return cls._shared((tuple(checked.items()), named), lambda: (checked, named))

    @classmethod
    def _shared(
        cls,
        arguments: tuple[object, ...],
        describe: Callable[[], tuple[dict[str, Point], Sequence[Sequence[str]]]],
    ) -> Self:
        """Return the one layout that has these arguments. `describe` gives its points and lines."""
        if (cls, *arguments) not in _made:
            points, lines = describe()
            cells = {name: cell for cell, name in enumerate(points)}
            paths = tuple(tuple(cells[name] for name in line) for line in lines)
            new = object.__new__(cls)
            vars(new).update(_arguments=arguments, points=MappingProxyType(points), paths=paths)
            _made.setdefault((cls, *arguments), new)
        layout = _made[cls, *arguments]
        assert isinstance(layout, cls)
        return layout

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError("a layout cannot be subclassed: write a function that returns one")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a layout never changes, so `{name}` cannot be set")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a layout never changes, so `{name}` cannot be deleted")

    def __reduce__(self) -> tuple[object, ...]:
        return Layout, (dict(self.points), self._arguments[1])

    def __repr__(self) -> str:
        return f"<Layout of {len(self.points)} points and {len(self.lines)} lines>"

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """Show the names in their places at IPython's prompt, unless this is within a value."""
        from cgt.protocol.boards.diagrams import diagram_of_names

        is_alone = len(printer.stack) == 1
        printer.text(f"{self!r}\n{diagram_of_names(self)}" if is_alone else repr(self))

    def _repr_html_(self) -> str:
        from cgt.protocol.boards.svg import layout_svg

        return layout_svg(self)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each cell."""
        return tuple(self.points)

    @cached_property
    def cells(self) -> Cells:
        """All the cells."""
        return frozenset(range(len(self.points)))

    def cell(self, name: str) -> int:
        """Return the cell that has a name."""
        if name not in self._cells_by_name:
            names = f"{self.names[0]} to {self.names[-1]}"
            raise OffBoard(f"no cell is named {name!r}: they run from {names}")
        return self._cells_by_name[name]

    @cached_property
    def _cells_by_name(self) -> dict[str, int]:
        return {name: cell for cell, name in enumerate(self.names)}

    @cached_property
    def lines(self) -> tuple[Cells, ...]:
        """The cells of each line."""
        return tuple(dict.fromkeys(frozenset(path) for path in self.paths))

    @cached_property
    def lines_through(self) -> ByCell[tuple[Cells, ...]]:
        """For each cell, the lines that it is on."""
        cells = range(len(self.names))
        return ByCell(tuple(line for line in self.lines if cell in line) for cell in cells)

    @cached_property
    def neighbours(self) -> ByCell[Cells]:
        """For each cell, those next to it on some line."""
        found: list[list[int]] = [[] for _ in self.names]
        for path in self.paths:
            for one, other in pairwise(path):
                found[one].append(other)
                found[other].append(one)
        return ByCell(frozenset(sorted(cells)) for cells in found)

    def flood(self, starts: Iterable[int], within: Cells) -> Cells:
        """Return the cells of `within` that a chain of its cells joins to any of `starts`.

        >>> cgt.Grid(1, 5).flood({0}, within=frozenset({0, 1, 3}))
        frozenset({0, 1})
        """
        found = frontier = frozenset(starts) & frozenset(within)
        while frontier:
            around: set[int] = set()
            for cell in frontier:
                around.update(self.neighbours[cell])
            frontier = (frozenset(around) & frozenset(within)) - found
            found |= frontier
        return found

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """Every permutation of the cells that keeps lines and neighbours, the identity first."""
        return tuple(map(Symmetry, automorphisms(self.neighbours, self.lines)))

    def pieces(
        self,
        text: str = "",
        sides: Sequence[str] = "xo",
        only: Mapping[str, Iterable[int]] = MappingProxyType({}),
        neutral: str = "",
    ) -> Pieces:
        """Return a `Pieces` on this board. The first side is to move, unless `text` ends as ":o".

        `text` has a symbol or a dot for each cell, and may have slashes and spaces. With no text
        the board is empty. `sides` has the symbols of each side, as in `("KQ", "kq")`, and
        `neutral` those of neither. `only` maps a symbol to the cells where it can ever stand.
        """
        return read_pieces(equipment(self, sides, neutral, only), text or "." * len(self.names))

    @cached_property
    def written_rows(self) -> tuple[range, ...]:
        """The runs of cells that a text puts slashes between: rows, if they come from the top."""
        heights = [y for _, y in self.points.values()]
        if heights != sorted(heights, reverse=True):
            return (range(len(heights)),)
        rows = [list(row) for _, row in groupby(range(len(heights)), heights.__getitem__)]
        return tuple(range(row[0], row[-1] + 1) for row in rows)

    def check_rows(self, rows: list[str]) -> None:
        """Raise ValueError unless the pieces of a text, split at its slashes, fill the board."""
        count = sum(map(len, rows))
        if count != len(self.names):
            raise ValueError(f"the text has {count} cells, but the board has {len(self.names)}")


def _checked_points(points: Mapping[str, Point]) -> dict[str, Point]:
    if not isinstance(points, Mapping) or not points:
        raise ValueError('the points of a layout are a dict such as {"a1": (0, 0), "b1": (1, 0)}')
    _require_few(len(points))
    names: dict[Point, str] = {}
    for name, place in points.items():
        if not isinstance(name, str) or name.split() != [name]:
            raise ValueError(f"the name of a point is a string with no spaces, not {name!r}")
        pair = tuple(place) if isinstance(place, Iterable) else ()
        if len(pair) != 2 or not all(isinstance(n, Real) and math.isfinite(n) for n in pair):
            raise ValueError(f"the point {name} needs two numbers, (x, y), not {place!r}")
        x, y = (int(number) if number == int(number) else float(number) for number in pair)
        if names.setdefault((x, y), name) != name:
            raise ValueError(f"the points {names[x, y]} and {name} are both at {(x, y)}")
    return {name: place for place, name in names.items()}


def _checked_line(line: Sequence[str], points: dict[str, Point]) -> tuple[str, ...]:
    if isinstance(line, set | frozenset) or not isinstance(line, Iterable):
        raise ValueError(f"a line is a sequence of names, in their order, not {line!r}")
    names = tuple(line)
    for name in names:
        if name not in points:
            raise ValueError(f"the line {line!r} goes through {name!r}, which is no point")
    if len(names) < 2 or any(one == other for one, other in pairwise(names)):
        raise ValueError(f"a line goes from each point to another, but {line!r} does not")
    return names


def _require_few(cells: int) -> None:
    if cells > MOST_CELLS:
        raise ValueError(f"a board may have at most {MOST_CELLS:,} cells, not {cells:,}")


def _checked_way(way: Way) -> Way:
    if isinstance(way, int) or len(way) != 2:
        raise ValueError(f"a way is (down, right), such as (-1, 0) for up, not {way!r}")
    return way


class Grid(Layout):
    """A rectangle of squares. Its cells are in reading order, and named as in chess::

        cells   0  1  2       names   a2 b2 c2
                3  4  5               a1 b1 c1

    Its lines are its rows and columns, so a cell's neighbours are those that share a side with it.

    >>> grid = cgt.Grid(2, 3)
    >>> grid.at(1, 0), grid.step(3, (-1, 1)), grid.step(3, (1, 0)), grid.ray(3, (0, 1))
    (3, 1, None, (4, 5))

    Attributes:
        STRAIGHT: The four ways along a row or a column, each as `(down, right)`.
        DIAGONAL: The four diagonal ways.
    """

    tile = "square"
    STRAIGHT: ClassVar[tuple[Way, ...]] = ((-1, 0), (0, -1), (0, 1), (1, 0))
    DIAGONAL: ClassVar[tuple[Way, ...]] = ((-1, -1), (-1, 1), (1, -1), (1, 1))
    _ALONG_LINES: ClassVar[tuple[Way, ...]] = ((0, 1), (1, 0))
    _ALONG_RUNS: ClassVar[tuple[Way, ...]] = ((0, 1), (1, 0), (1, 1), (1, -1))

    _arguments: tuple[int, int]

    def __new__(cls, rows: int, columns: int) -> Self:
        for name, count in (("rows", rows), ("columns", columns)):
            if not isinstance(count, int | Integral) or count < 1:
                raise ValueError(f"a grid's {name} are a whole number, at least 1, not {count!r}")
        rows, columns = int(rows), int(columns)
        _require_few(rows * columns)
        return cls._shared((rows, columns), lambda: cls._described(rows, columns))

    @classmethod
    def _described(cls, rows: int, columns: int) -> tuple[dict[str, Point], list[list[str]]]:
        names = {
            (row, column): f"{column_name(column)}{rows - row}"
            for row in range(rows)
            for column in range(columns)
        }
        lines = []
        for down, right in cls._ALONG_LINES:
            for row, column in names:
                if (row - down, column - right) not in names:  # a line starts here
                    places = ((row + k * down, column + k * right) for k in range(rows + columns))
                    lines.append([names[place] for place in places if place in names])
        points = {name: cls._point(row, column, rows) for (row, column), name in names.items()}
        return points, [line for line in lines if len(line) > 1]

    @staticmethod
    def _point(row: int, column: int, rows: int) -> Point:
        return column, rows - 1 - row

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.rows}, {self.columns})"

    _repr_pretty_ = Layout._repr_pretty_  # or IPython would prefer the nearer `__repr__`

    @cached_property
    def rows(self) -> int:
        """How many rows there are."""
        return self._arguments[0]

    @cached_property
    def columns(self) -> int:
        """How many columns there are."""
        return self._arguments[1]

    def at(self, row: int, column: int) -> int | None:
        """Return the cell in a row, counted from the top, and a column; or None off the board."""
        row, column = index(row), index(column)
        if 0 <= row < self.rows and 0 <= column < self.columns:
            return row * self.columns + column
        return None

    def row(self, cell: int) -> int:
        """Return a cell's row, from 0 at the top."""
        return self._places[cell][0]

    def column(self, cell: int) -> int:
        """Return a cell's column, from 0 at the left."""
        return self._places[cell][1]

    @cached_property
    def _places(self) -> ByCell[tuple[int, int]]:
        return ByCell(divmod(cell, self.columns) for cell in range(len(self.names)))

    def step(self, cell: int, way: Way) -> int | None:
        """Return the cell that is `way`, as `(down, right)`, from another; None off the board."""
        row, column = self._places[cell]
        down, right = _checked_way(way)
        return self.at(row + down, column + right)

    def ray(self, cell: int, way: Way) -> tuple[int, ...]:
        """Return the cells that repeated steps reach, nearest first. The start is left out."""
        down, right = _checked_way(way)
        if down == 0 and right == 0:
            raise ValueError("a ray needs a way that moves, not (0, 0)")
        if -1 <= down <= 1 and -1 <= right <= 1:
            return self._rays[checked_cell(cell, len(self._places)) * 9 + down * 3 + right + 4]
        return self._walk(cell, way)

    @cached_property
    def _rays(self) -> list[tuple[int, ...]]:
        """For each cell, the rays in the nine ways from (-1, -1) to (1, 1)."""
        ways = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
        cells = range(len(self.names))
        return [self._walk(cell, way) if any(way) else () for cell in cells for way in ways]

    def _walk(self, cell: int, way: Way) -> tuple[int, ...]:
        found = []
        following = self.step(cell, way)
        while following is not None:
            found.append(following)
            following = self.step(following, way)
        return tuple(found)

    def runs(self, length: int) -> tuple[Cells, ...]:
        """Return every set of so many cells in a row: across, down or diagonally.

        >>> len(cgt.Grid(3, 3).runs(3))
        8
        """
        if length < 1:
            raise ValueError(f"a run has at least 1 cell, not {length!r}")
        return _runs(self, self._ALONG_RUNS, length)

    # Symmetries

    def _symmetry(self, image: Callable[[int, int], tuple[int, int]]) -> Symmetry:
        places = (image(row, column) for row, column in self._places)
        return Symmetry(row * self.columns + column for row, column in places)

    @cached_property
    def mirror(self) -> Symmetry:
        """The symmetry that exchanges left with right."""
        return self._symmetry(lambda row, column: (row, self.columns - 1 - column))

    @cached_property
    def flip(self) -> Symmetry:
        """The symmetry that exchanges top with bottom."""
        return self._symmetry(lambda row, column: (self.rows - 1 - row, column))

    @cached_property
    def half_turn(self) -> Symmetry:
        """The symmetry that exchanges both left with right and top with bottom."""
        return self.mirror @ self.flip

    @cached_property
    def transpose(self) -> Symmetry:
        """The symmetry that exchanges rows with columns. Only a square grid has it."""
        if self.rows != self.columns:
            raise ValueError(f"{self!r} is not square, so its rows cannot become its columns")
        return self._symmetry(lambda row, column: (column, row))

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The turns and reflections that keep the grid's lines, the identity first."""
        found = [Symmetry(range(len(self.names))), self.mirror, self.flip, self.half_turn]
        if self.rows == self.columns:
            found += [each @ self.transpose for each in found]
        lines = set(self.lines)
        return tuple(dict.fromkeys(each for each in found if set(map(each, lines)) == lines))

    def check_rows(self, rows: list[str]) -> None:
        lengths = list(map(len, rows))
        if len(rows) > 1 and lengths != [self.columns] * self.rows:
            raise ValueError(
                f"the text has rows of {', '.join(map(str, lengths))} cells, but the board has "
                f"{self.rows} by {self.columns}"
            )
        super().check_rows(rows)


class HexGrid(Grid):
    """A rhombus of hexagons, as in Hex. Each row lies half a cell to the right of that above::

        0 1 2
         3 4 5
          6 7 8

    >>> sorted(cgt.HexGrid(3, 3).neighbours[4])
    [1, 2, 3, 5, 6, 7]
    """

    tile = "hexagon"
    _ALONG_LINES = _ALONG_RUNS = ((0, 1), (1, 0), (1, -1))

    @staticmethod
    def _point(row: int, column: int, rows: int) -> Point:
        return column + row / 2, (rows - 1 - row) * math.sqrt(3) / 2


@functools.cache
def _runs(grid: Grid, ways: tuple[Way, ...], length: int) -> tuple[Cells, ...]:
    cells = range(len(grid.names))
    rays = [(cell, *grid.ray(cell, way)) for way in ways for cell in cells]
    return tuple(dict.fromkeys(frozenset(ray[:length]) for ray in rays if len(ray) >= length))


def column_name(column: int) -> str:
    """Name a column as a spreadsheet does: a to z, then aa."""
    before, last = divmod(column, len(LETTERS))
    return (column_name(before - 1) if before else "") + LETTERS[last]
