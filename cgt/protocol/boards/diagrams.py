"""A board as text: rows of squares, slanted rows of hexagons, or points joined by lines."""

import math
from collections.abc import Sequence
from itertools import combinations, zip_longest
from typing import TYPE_CHECKING, TypeAlias

from cgt.protocol.boards.geometry import Geometry, geometry_of

if TYPE_CHECKING:
    from cgt.protocol.boards.layouts import Layout

Spot: TypeAlias = tuple[int, int]  # line, and column

WIDTH = 79  # columns that a diagram keeps to, if it can
GUTTER = "     "


def diagram(layout: "Layout", symbols: Sequence[str]) -> str:
    """Draw a symbol on each cell, and say what the cells are called."""
    if layout.tile != "point":
        return "\n".join(_rows(layout, symbols))
    geometry = geometry_of(layout)
    board = _points(geometry, symbols, has_axes=bool(geometry.letters))
    if geometry.letters:
        return "\n".join(board)
    key, width = _points(geometry, layout.names), max(map(_width, board))
    if width + len(GUTTER) + max(map(_width, key)) > WIDTH:
        return "\n".join([*board, "", *key])
    pairs = zip_longest(board, key, fillvalue="")
    return "\n".join(f"{_padded(left, width)}{GUTTER}{right}".rstrip() for left, right in pairs)


def diagram_of_names(layout: "Layout") -> str:
    """Draw a layout with its name on each cell."""
    if layout.tile == "point":
        return "\n".join(_points(geometry_of(layout), layout.names))
    return diagram(layout, layout.names)


def _width(text: str) -> int:
    """Count the columns that some text takes at a terminal."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _rows(layout: "Layout", symbols: Sequence[str]) -> list[str]:
    geometry = geometry_of(layout)
    letters = [label.text for label in geometry.letters]
    pitch = 1 + max(map(_width, [*letters, *symbols]))
    slant = 0
    if layout.tile == "hexagon":
        pitch += pitch % 2
        slant = pitch // 2
    margin = len(geometry.numbers[0].text)

    def line(indent: int, label: str, cells: Sequence[str]) -> str:
        row = "".join(_padded(cell, pitch) for cell in cells)
        return f"{label:>{margin + indent}}  {row}".rstrip()

    rows = enumerate(zip(geometry.numbers, layout.written_rows, strict=True))
    return [
        line(0, "", letters),
        *(line(n * slant, label.text, symbols[row.start : row.stop]) for n, (label, row) in rows),
    ]


def _points(geometry: Geometry, texts: Sequence[str], has_axes: bool = False) -> list[str]:
    across, down = _scale(geometry, max(map(_width, texts)))
    middle = [extent / 2 for extent in geometry.size]  # so that both halves are rounded alike

    def spot(x: float, y: float) -> Spot:
        line, column = (y - middle[1]) * down, (x - middle[0]) * across
        return math.floor(line + 0.501), math.floor(column + 0.501)

    canvas = Canvas()
    spots = [spot(*place) for place in geometry.places]
    for one, other in geometry.edges:
        canvas.join(spots[one], spots[other])
    for (line, column), text in zip(spots, texts, strict=True):
        canvas.write(line, column - (_width(text) - 1) // 2, text)
    if has_axes:
        top, left = spot(0, 0)
        for place, text in geometry.letters:
            canvas.write(top - 1, spot(*place)[1], text)
        for place, text in geometry.numbers:
            canvas.write(spot(*place)[0], left - 2 - len(text), text)
    return canvas.lines()


def _scale(geometry: Geometry, widest: int) -> tuple[float, float]:
    """Choose the columns and the lines for each unit, so that no two texts of a width meet."""
    # A character is about twice as high as wide. Any two points are this far apart on one axis.
    pairs = combinations(geometry.places, 2)
    apart = min((max(abs(x - u), abs(y - v)) for (x, y), (u, v) in pairs), default=1)
    xs, ys = zip(*geometry.places, strict=True)
    is_in_rows = _are_multiples(ys, apart)
    is_square = is_in_rows and _are_multiples(xs, apart)
    is_triangular = is_in_rows and not is_square and _are_multiples(xs, 0.5)
    width, height = (extent / apart for extent in geometry.size)
    # Lines at odd angles need more room. A large board gets only as much as parts its points.
    for lines in (2, 1) if is_square or is_triangular else (4, 2, 1):
        columns = max(2 * lines, widest + (2 if lines > 1 else 1))
        if 2 * lines * max(width, height) < (WIDTH if lines <= 2 else WIDTH / 2):
            break
    return columns / (1 if is_triangular else apart), lines / apart


def _are_multiples(numbers: Sequence[float], unit: float) -> bool:
    return all(abs(number / unit - round(number / unit)) < 0.01 for number in numbers)


class Canvas:
    """Characters by line and column, either of which may be negative."""

    def __init__(self) -> None:
        self._marks: dict[Spot, str] = {}

    def write(self, line: int, column: int, text: str) -> None:
        for offset in range(max(1, _width(text))):
            self._marks[line, column + offset] = "" if offset else text

    def join(self, start: Spot, end: Spot) -> None:
        """Draw a line between two spots. Where it crosses another, it has a plus."""
        down, across = end[0] - start[0], end[1] - start[1]
        if abs(across) > 3 * abs(down) or (abs(down) == 1 and abs(across) > 2):
            stroke, steps = "-", abs(across)
        elif 2 * abs(across) < abs(down):
            stroke, steps = "|", abs(down)
        else:
            stroke, steps = "\\" if down * across > 0 else "/", abs(down)
        for step in range(1, steps):
            at = start[0] + round(down * step / steps), start[1] + round(across * step / steps)
            self._marks[at] = stroke if self._marks.get(at, stroke) == stroke else "+"

    def lines(self) -> list[str]:
        lines, columns = (
            range(min(axis), max(axis) + 1) for axis in zip(*self._marks, strict=True)
        )
        rows = ([self._marks.get((line, column), " ") for column in columns] for line in lines)
        return ["".join(row).rstrip() for row in rows]
