"""A board as SVG, for a notebook. It has a background of its own, so every theme works."""

import math
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from cgt.protocol.boards.geometry import Place, geometry_of, paints, side_colours

if TYPE_CHECKING:
    from cgt.protocol.boards.layouts import Layout
    from cgt.protocol.boards.pieces import Pieces

UNIT = 40  # pixels between neighbours
MARGIN, LABELLED_MARGIN = 0.85, 1.4  # in units
INK, WOOD, LINE = "#1d232a", "#f0dfb8", "#8a6a3f"
FILLS = {"black": INK, "white": "#ffffff", "grey": "#b4bac1"}
CORNERS = {"square": (4, math.tau / 8, math.sqrt(0.5)), "hexagon": (6, math.tau / 12, 3**-0.5)}


def layout_svg(layout: "Layout") -> str:
    """Draw a layout with its name on each cell."""
    shapes = []
    for place, name in zip(geometry_of(layout).places, layout.names, strict=True):
        if layout.tile == "point":
            shapes.append(_disc(place, 0.38, WOOD, LINE))
        shapes.append(_text(place, name, size=min(0.36, 1.5 / len(name))))
    return _picture(layout, shapes, repr(layout), MARGIN)


def pieces_svg(pieces: "Pieces") -> str:
    """Draw the pieces in their sides' colours, and say what the cells are called."""
    layout, painted = pieces.layout, paints(pieces.equipment, side_colours(pieces.equipment))
    geometry = geometry_of(layout)
    shapes = [_text(place, text, size=0.32) for place, text in geometry.letters + geometry.numbers]
    for (x, y), name, symbol in zip(geometry.places, layout.names, pieces, strict=True):
        if symbol in painted:
            colour = painted[symbol][0]
            shapes.append(_disc((x, y), 0.36, FILLS[colour], INK))
            shapes.append(_text((x, y), symbol, 0.42, "#ffffff" if colour == "black" else INK))
        elif layout.tile == "point":
            shapes.append(_disc((x, y), 0.1, LINE, LINE))
        if not geometry.letters:
            shapes.append(_text((x, y + 0.5), name, size=min(0.24, 1.7 / len(name))))
    return _picture(layout, shapes, str(pieces), LABELLED_MARGIN if geometry.letters else MARGIN)


def text_html(words: str) -> str:
    """Return some text to stand below a picture."""
    return f"<pre>{escape(words).replace('$', '<span>$</span>')}</pre>"


def _picture(layout: "Layout", shapes: list[str], title: str, margin: float) -> str:
    """Draw shapes on an empty board. `margin` is the room above and to the left of the cells."""
    width, height = (_pixels(margin + extent + MARGIN) for extent in geometry_of(layout).size)
    corner = _pixels(-margin)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" '
        f'viewBox="{corner} {corner} {width} {height}" style="max-width: 100%; height: auto" '
        f'aria-label="{escape(title)}" font-family="sans-serif" text-anchor="middle">'
        f'<rect x="{corner}" y="{corner}" width="{width}" height="{height}" rx="6" fill="{WOOD}"/>'
        f"{''.join(_cells_or_lines(layout))}{''.join(shapes)}</svg>"
    )


def _cells_or_lines(layout: "Layout") -> Iterator[str]:
    geometry = geometry_of(layout)
    outlines = [[geometry.places[cell] for cell in edge] for edge in geometry.edges]
    if layout.tile in CORNERS:
        count, first, radius = CORNERS[layout.tile]
        angles = [first + math.tau * corner / count for corner in range(count)]
        for x, y in geometry.places:
            outlines.append([(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles])
    for outline in outlines:
        points = " ".join(f"{_pixels(x)},{_pixels(y)}" for x, y in outline)
        yield f'<polygon points="{points}" fill="none" stroke="{LINE}"/>'


def _disc(place: Place, radius: float, fill: str, stroke: str) -> str:
    x, y = map(_pixels, place)
    return f'<circle cx="{x}" cy="{y}" r="{_pixels(radius)}" fill="{fill}" stroke="{stroke}"/>'


def _text(place: Place, words: str, size: float, fill: str = INK) -> str:
    x, y = map(_pixels, place)
    literal = escape(words).replace("$", "<tspan>$</tspan>")  # or a notebook would look for TeX
    style = f'font-size="{_pixels(size)}" fill="{fill}" dominant-baseline="central"'
    return f'<text x="{x}" y="{y}" {style}>{literal}</text>'


def _pixels(units: float) -> str:
    return f"{units * UNIT:.1f}"
