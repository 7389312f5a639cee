"""Where a picture puts the cells, lines and labels of a layout. Every view draws from this."""

import functools
import math
import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from cgt.protocol.boards.equipment import Equipment
    from cgt.protocol.boards.layouts import Layout

Place: TypeAlias = tuple[float, float]  # across, and down

WIDEST_GAP = 4  # across a band of the picture that holds no point
LIGHT_SYMBOLS = "oOwW○◯⚪♔♕♖♗♘♙"


class Label(NamedTuple):
    place: Place
    text: str


class Geometry(NamedTuple):
    """A layout, scaled so that the cells are at least 1 apart, with the top left at (0, 0)."""

    places: list[Place]
    edges: list[tuple[int, int]]  # to be drawn: squares and hexagons show theirs by touching
    # Letters above and numbers to the left, if each cell's name is its letter and its number.
    letters: list[Label]
    numbers: list[Label]

    @property
    def size(self) -> Place:
        return max(x for x, _ in self.places), max(y for _, y in self.places)


@functools.lru_cache(16)
def geometry_of(layout: "Layout") -> Geometry:
    places: list[Place] = [(x, -y) for x, y in layout.points.values()]
    if layout.tile == "point":
        places = _from_the_corner(_spread(places))
        edges = sorted({(min(pair), max(pair)) for path in layout.paths for pair in pairwise(path)})
        return Geometry(places, edges, *_axes(layout.names, places))
    places, rows = _from_the_corner(places), layout.written_rows
    letters = [Label((places[n][0], -1), layout.names[n].rstrip("0123456789")) for n in rows[0]]
    numbers = [
        Label((places[row[0]][0] - 1, places[row[0]][1]), layout.names[row[0]][1:]) for row in rows
    ]
    return Geometry(places, [], letters, numbers)


def side_colours(equipment: "Equipment") -> tuple[str, str]:
    """Name the sides' colours. The first is black, unless its symbols stand for white."""
    first, second = equipment.sides
    is_light = first[0] in LIGHT_SYMBOLS or first == second.upper()  # as in the notation of chess
    return ("white", "black") if is_light else ("black", "white")


def paints(equipment: "Equipment", colours: tuple[str, str]) -> dict[str, tuple[str, str]]:
    """Map each symbol to its colour, and to the text on it: none, if the colour tells all."""
    found = {symbol: ("grey", symbol) for symbol in equipment.neutral}
    for side, colour in zip(equipment.sides, colours, strict=True):
        found |= {symbol: (colour, symbol if len(side) > 1 else "") for symbol in side}
    return found


def _from_the_corner(places: list[Place]) -> list[Place]:
    left, top = min(x for x, _ in places), min(y for _, y in places)
    return [(round(x - left, 6), round(y - top, 6)) for x, y in places]


def _spread(places: list[Place]) -> list[Place]:
    """Scale some points to be 1 apart. Crowded ones are moved aside, and far ones drawn in."""
    if len(places) == 1:
        return places
    nearest = sorted(min(math.dist(a, b) for b in places if b is not a) for a in places)
    median = nearest[len(nearest) // 2]
    unit = nearest[0] if nearest[0] >= median / 2.5 else 0.75 * median
    across, down = (_closed_up(axis, unit) for axis in zip(*places, strict=True))
    spread: list[Place] = []
    for wanted in zip(across, down, strict=True):
        free = (at for at in _around(wanted) if all(math.dist(at, to) > 0.999 for to in spread))
        spread.append(next(free))
    return spread


def _closed_up(values: Sequence[float], unit: float) -> list[float]:
    """Measure coordinates in units, with no gap wider than the widest allowed."""
    scaled = {min(values): 0.0}
    for low, high in pairwise(sorted(set(values))):
        scaled[high] = scaled[low] + min((high - low) / unit, WIDEST_GAP)
    return [scaled[value] for value in values]


def _around(place: Place) -> Iterator[Place]:
    """Yield a place, and then others on ever wider circles round it."""
    yield place
    for ring in count(1):
        for step in range(8 * ring):
            angle = math.tau * step / (8 * ring)
            yield place[0] + ring / 2 * math.cos(angle), place[1] + ring / 2 * math.sin(angle)


def _axes(names: Sequence[str], places: list[Place]) -> tuple[list[Label], list[Label]]:
    """Label the columns and rows, if the points are named as in chess. If not, return no labels."""
    letters, numbers = set(), set()
    for name, (x, y) in zip(names, places, strict=True):
        if not (found := re.fullmatch(r"([a-zA-Z])([0-9]+)", name)):
            return [], []
        letters.add(Label((x, -1), found[1]))
        numbers.add(Label((-1, y), found[2]))
    for labels in (sorted(letters), sorted(numbers)):
        is_crowded = any(math.dist(a.place, b.place) < 0.5 for a, b in pairwise(labels))
        if is_crowded or len({label.text for label in labels}) < len(labels):
            return [], []
    return sorted(letters), sorted(numbers)
