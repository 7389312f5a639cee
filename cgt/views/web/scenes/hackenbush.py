"""Hackenbush. The edges are the cells of one row, and each is drawn as a stroke of its own."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from cgt.games._drawings import GROUND, Drawing
from cgt.games.hackenbush import Hackenbush
from cgt.model.theories import Facts
from cgt.play.referee import Turn
from cgt.protocol import Board
from cgt.views.web.scenes.scene import EMPTY, Scene, Stage, Way, key

Point: TypeAlias = complex  # across, and up from the ground; an upright edge is 1j

MOST_EDGES = 300  # that are drawn
MARGIN = 0.3
BOW = 0.6  # of the control point of each further edge between two nodes
LOOP = 0.8  # how far the control points of a loop are from its node


class HackenbushScene(Scene[int]):
    """An edge stays in its place, so that the picture keeps its shape as the others fall."""

    @cached_property
    def game(self) -> Hackenbush:
        assert isinstance(self.rules.game, Hackenbush)
        return self.rules.game

    def board(self, turn: Turn[int]) -> Board | None:
        if not 0 < len(self.game.graph) <= MOST_EDGES:
            return None
        edges = enumerate(self.game.graph)
        return Board([[edge.colour if turn.position >> n & 1 else EMPTY for n, edge in edges]])

    def ways(self, turn: Turn[int], board: Board, options: list[int]) -> Iterator[Way]:
        for move, option in enumerate(options):
            cut = self.game.cut_edge(turn.position, option)
            yield Way(move, self.change(turn, option, board), [Stage([(0, cut)])])

    def extras(self, turn: Turn[int], board: Board) -> Facts:
        return self._drawn

    @cached_property
    def _drawn(self) -> Facts:
        curves = list(_curves(self.game.drawing))
        points = [curve.at(step / 8) for curve in curves for step in range(9)]
        left, top = min(p.real for p in points) - MARGIN, max(p.imag for p in points) + MARGIN

        def place(point: Point) -> tuple[float, float]:
            return round(point.real - left, 3), round(top - point.imag, 3)

        def stroke(curve: Curve) -> Facts:
            start, *others = ("{} {}".format(*place(point)) for point in curve.points)
            ends = [place(curve.points[0]), place(curve.points[-1])]
            return {"path": f"M {start} C {' '.join(others)}", "ends": ends}

        keys = [key((0, number)) for number in range(len(curves))]
        handles = [place(curve.at(curve.handle)) for curve in curves]
        return {
            "caption": "Blue edges are solid, red ones dashed and green ones dotted.",
            "strokes": list(map(stroke, curves)),
            "layout": {
                "places": dict(zip(keys, handles, strict=True)),
                "names": dict(zip(keys, self.game.names, strict=True)),
                "size": place(max(p.real for p in points) + MARGIN),
            },
        }


class Curve(NamedTuple):
    """A cubic Bézier curve."""

    points: tuple[Point, Point, Point, Point]
    handle: float = 0.5  # how far along it the edge's mark is

    def at(self, t: float) -> Point:
        weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
        return sum(weight * point for weight, point in zip(weights, self.points, strict=True))


def _curves(drawing: Drawing) -> Iterator[Curve]:
    """Yield a curve for each edge. Loops fan out from their node, and parallel edges bow."""
    places, parents = _places(drawing)
    alike = Counter(map(frozenset, drawing.ends))
    drawn: Counter[frozenset[int]] = Counter()
    free_ground = max((place.real for place in places.values()), default=-1) + 1
    for ends in drawing.ends:
        nodes = frozenset(ends)
        number, count = drawn[nodes], alike[nodes]
        drawn[nodes] += 1
        low, high = sorted(ends, key=lambda node: places.get(node, 0j).imag)
        if high == GROUND:
            yield _loop(complex(free_ground + 0.8 * number), 0, 1)
        elif low == high:
            yield _loop(places[low], number, count, is_crowded=low in parents.values())
        else:
            start, end = places.get(low, complex(places[high].real)), places[high]
            if start.imag == end.imag:  # it must pass over the nodes between
                bow = 1j * min(0.3 * abs(end - start), 0.8) * (1 + number)
            else:
                bow = 1j * (end - start) / abs(end - start) * BOW * (number - (count - 1) / 2)
            third = (end - start) / 3
            # Edges that cross would have their marks in one place, were both at the middle.
            handle = 0.5 if parents[high] == low or start.imag == end.imag else 0.7
            yield Curve((start, start + third + bow, end - third + bow, end), handle)


def _loop(node: Point, number: int, count: int, is_crowded: bool = False) -> Curve:
    """Return one of a node's loops. They keep to its sides if other edges rise from it."""
    if is_crowded:
        tilt = math.pi / 2 * (-1) ** number + 0.6 * (number // 2)
    else:
        tilt = min(1.3, 4.5 / count) * ((count - 1) / 2 - number)
    width = min(0.65, 2.5 / count)
    sides = (1j * LOOP * math.e ** (1j * (tilt + turn)) for turn in (width, -width))
    return Curve((node, node + next(sides), node + next(sides), node))


def _places(drawing: Drawing) -> tuple[dict[int, Point], dict[int, int]]:
    """Place each node but the ground at its distance from that, and find its parent.

    In the tree of a breadth-first search, leaves stand side by side, and a parent is centred under
    its children.
    """
    heights, parents, children = {GROUND: 0}, {}, defaultdict(list)
    order = [GROUND]
    for node in order:
        for _, neighbour in drawing.links[node]:
            if neighbour not in heights:
                heights[neighbour], parents[neighbour] = heights[node] + 1, node
                children[node].append(neighbour)
                order.append(neighbour)
    widths: dict[int, int] = {}
    for node in reversed(order):
        widths[node] = max(1, sum(widths[child] for child in children[node]))
    lefts = {GROUND: 0}
    for node in order:
        left = lefts[node]
        for child in children[node]:
            lefts[child], left = left, left + widths[child]
    places = {node: complex(lefts[node] + widths[node] / 2, heights[node]) for node in order[1:]}
    return places, parents
