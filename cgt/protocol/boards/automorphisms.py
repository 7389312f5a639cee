"""Find the permutations of a layout's cells that keep its lines, by backtracking."""

from collections.abc import Iterator, Sequence

from cgt.protocol.boards.cells import Cells
from cgt.protocol.boards.symmetries import MOST_SYMMETRIES

MOST_STEPS = 1_000_000
LIST_THEM = "Give the game some of them, each as a cgt.Symmetry"


def automorphisms(neighbours: Sequence[Cells], lines: Sequence[Cells]) -> list[tuple[int, ...]]:
    """List every permutation that takes neighbours to neighbours, and lines to lines."""
    order = _breadth_first(neighbours)
    colours = _colours(neighbours, lines)
    lines_ending_at: list[list[Cells]] = [[] for _ in order]
    places = {cell: place for place, cell in enumerate(order)}
    for line in lines:
        lines_ending_at[max(line, key=places.__getitem__)].append(line)
    all_lines = set(lines)
    images: dict[int, int] = {}  # of the first cells of the order
    free = set(order)  # the cells that are no image yet

    def candidates(cell: int) -> Iterator[int]:
        """Yield the images that a cell can have, given those of the cells before it."""
        around = {images[each] for each in neighbours[cell] if each in images}
        for image in (free & neighbours[min(around)]) if around else list(free):
            if (
                colours[image] == colours[cell]
                and neighbours[image] - free == around
                and all(
                    frozenset(images.get(each, image) for each in line) in all_lines
                    for line in lines_ending_at[cell]
                )
            ):
                yield image

    found: list[tuple[int, ...]] = []
    untried = [candidates(order[0])]  # for each of those cells, and for the next
    for _ in range(MOST_STEPS):
        if not untried:
            return sorted(found)
        cell = order[len(untried) - 1]
        if cell in images:
            free.add(images.pop(cell))
        image = next(untried[-1], None)
        if image is None:
            untried.pop()
            continue
        images[cell] = image
        free.remove(image)
        if free:
            untried.append(candidates(order[len(images)]))
            continue
        found.append(tuple(map(images.__getitem__, range(len(order)))))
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
