"""Find the permutations of a layout's cells that keep its lines, by backtracking."""

from collections.abc import Sequence

from cgt.protocol.boards.cells import Cells
from cgt.protocol.boards.symmetries import MOST_SYMMETRIES

MOST_STEPS = 500_000
LIST_THEM = "Give the game some of them, each as a cgt.Symmetry"


def automorphisms(neighbours: Sequence[Cells], lines: Sequence[Cells]) -> list[tuple[int, ...]]:
    """List every permutation that takes neighbours to neighbours, and lines to lines."""
    order = _breadth_first(neighbours)
    colours = _colours(neighbours, lines)
    lines_ending_at: list[list[Cells]] = [[] for _ in order]
    for line in lines:
        lines_ending_at[max(line, key=order.index)].append(line)
    all_lines = set(lines)

    def candidates(cell: int, images: dict[int, int]) -> list[int]:
        """List the images that a cell can have, given those of the cells before it."""
        taken = set(images.values())
        around = {images[each] for each in neighbours[cell] if each in images}
        return [
            image
            for image in (neighbours[min(around)] if around else order)
            if image not in taken
            and colours[image] == colours[cell]
            and neighbours[image] & taken == around
            and all(
                frozenset(images.get(each, image) for each in line) in all_lines
                for line in lines_ending_at[cell]
            )
        ]

    found: list[tuple[int, ...]] = []
    waiting: list[dict[int, int]] = [{}]
    for _ in range(MOST_STEPS):
        if not waiting:
            return sorted(found)
        images = waiting.pop()
        if len(images) < len(order):
            cell = order[len(images)]
            waiting += [images | {cell: image} for image in candidates(cell, images)]
            continue
        found.append(tuple(images[cell] for cell in range(len(order))))
        if len(found) > MOST_SYMMETRIES:
            raise ValueError(f"this layout has over {MOST_SYMMETRIES:,} symmetries. {LIST_THEM}")
    raise ValueError(f"the symmetries of this layout take too long to find. {LIST_THEM}")


def _breadth_first(neighbours: Sequence[Cells]) -> list[int]:
    """Order the cells so that each follows a neighbour if it can, which leaves it few images."""
    order: dict[int, None] = {}
    for first in range(len(neighbours)):
        queue = [first]
        for cell in queue:
            if cell not in order:
                order[cell] = None
                queue += neighbours[cell]
    return list(order)


def _colours(neighbours: Sequence[Cells], lines: Sequence[Cells]) -> list[int]:
    """Colour the cells by colour refinement. A symmetry takes each cell to one of its colour."""
    colours = [sum(cell in line for line in lines) for cell in range(len(neighbours))]
    while True:
        numbers: dict[tuple[int, ...], int] = {}
        signatures = [
            (colour, *sorted(colours[each] for each in around))
            for colour, around in zip(colours, neighbours, strict=True)
        ]
        refined = [numbers.setdefault(signature, len(numbers)) for signature in signatures]
        if len(numbers) == len(set(colours)):
            return refined
        colours = refined
