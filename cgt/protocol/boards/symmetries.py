"""Symmetries of a board, and the group that some of them generate."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property, lru_cache
from operator import index
from typing import overload

from cgt.protocol.boards.cells import Cells, cells_in, checked_cell, look_up, tables_by_byte
from cgt.protocol.boards.equipment import Equipment
from cgt.protocol.boards.pieces import Pieces

MOST_SYMMETRIES = 2000
MOST_TABLE_BITS = 1 << 30  # of a group's lookup table
TAKES = "a Symmetry takes a sequence of ints, the image of each cell"


class Symmetry:
    """A permutation of cells, which takes each cell to `images[cell]`.

    `a @ b` applies `b` and then `a`. Call one on a cell, a set of cells or a `Pieces`:

    >>> grid = cgt.Grid(2, 2)
    >>> grid.mirror
    Symmetry((1, 0, 3, 2))
    >>> (grid.mirror @ cgt.SWAP)(grid.pieces("x./.."))
    Pieces('.o/..:o')
    """

    __slots__ = ("_hash", "_images", "_key", "_swaps")

    def __init__(self, images: Iterable[int], swaps: bool = False) -> None:
        if isinstance(images, Mapping | Set):
            raise TypeError(f"{TAKES}, not a {type(images).__name__}")
        try:
            self._images = tuple(map(index, images))
        except TypeError:
            raise TypeError(TAKES) from None
        if missing := set(range(len(self._images))) - set(self._images):
            raise ValueError(
                f"a Symmetry is a permutation of the cells 0 to {len(self._images) - 1}, but none "
                f"goes to cell {min(missing)}"
            )
        self._swaps = bool(swaps)
        moves_a_cell = any(cell != image for cell, image in enumerate(self._images))
        self._key = self._images if moves_a_cell else (), self._swaps
        self._hash = hash(self._key)

    @property
    def images(self) -> tuple[int, ...]:
        """The image of each cell. `SWAP` has none: it moves no cell, on any board."""
        return self._images

    @property
    def swaps(self) -> bool:
        """Whether it also exchanges the sides and the turn."""
        return self._swaps

    def __matmul__(self, other: "Symmetry") -> "Symmetry":
        if not isinstance(other, Symmetry):
            return NotImplemented
        images = self._images or other._images
        if self._images and other._images:
            other._require_size(len(self._images))
            images = tuple([self._images[cell] for cell in other._images])
        return Symmetry(images, self._swaps != other._swaps)

    @overload
    def __call__(self, subject: int) -> int: ...
    @overload
    def __call__(self, subject: Pieces) -> Pieces: ...
    @overload
    def __call__(self, subject: Iterable[int]) -> Cells: ...
    def __call__(self, subject: int | Pieces | Iterable[int]) -> int | Pieces | Cells:
        # This is compiled with the rules that call it.
        if isinstance(subject, Pieces):
            return self.image_of_pieces(subject)
        if isinstance(subject, Iterable) and not isinstance(subject, str):
            return frozenset(self._image_of_cell(cell) for cell in subject)
        return self._image_of_cell(subject)

    def _image_of_cell(self, cell: int) -> int:
        return self.images[checked_cell(cell, len(self.images))] if self.images else cell

    def image_of_pieces(self, pieces: Pieces) -> Pieces:
        tables, order = _action(self, pieces.equipment)
        masks = [look_up(tables, pieces.masks[number]) for number in order]
        return Pieces(pieces.equipment, tuple(masks), pieces.turn ^ self._swaps)

    def require_fit(self, equipment: Equipment) -> None:
        """Raise ValueError unless this takes every position of some equipment to another."""
        self._require_size(equipment.size)
        first, second = equipment.sides
        if self._swaps and len(first) != len(second):
            raise ValueError(
                f"SWAP pairs the sides' symbols, but {first} and {second} differ in length"
            )
        names, symbols = equipment.layout.names, equipment.symbols
        for number, other in enumerate(symbol_order(equipment, self._swaps)):
            for cell in cells_in(equipment.allowed[number]):
                image = self._image_of_cell(cell)
                if not equipment.allowed[other] >> image & 1:
                    raise ValueError(
                        f"it takes {symbols[number]} on {names[cell]} to {symbols[other]} "
                        f"on {names[image]}, where `only` does not let it stand"
                    )

    def _require_size(self, size: int) -> None:
        if self._images and len(self._images) != size:
            raise ValueError(f"a symmetry of {len(self._images)} cells does not fit {size} cells")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Symmetry):
            return NotImplemented
        return self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Symmetry, (self._images, self._swaps)

    def __repr__(self) -> str:
        if not self._swaps:
            return f"Symmetry({self._images})"
        return f"Symmetry({self._images}) @ SWAP" if self._images else "SWAP"


SWAP = Symmetry((), swaps=True)
"""The symmetry that exchanges the two sides, symbol for symbol, and the turn."""


@lru_cache(256)
def _action(symmetry: Symmetry, equipment: Equipment) -> tuple[list[list[int]], list[int]]:
    """Return a symmetry's tables, and its `symbol_order`. Raise ValueError if it does not fit."""
    symmetry.require_fit(equipment)
    images = symmetry.images or range(equipment.size)
    return tables_by_byte([1 << cell for cell in images]), symbol_order(equipment, symmetry.swaps)


def symbol_order(equipment: Equipment, swaps: bool) -> list[int]:
    """List the number of the symbol that each symbol becomes."""
    numbers, half = list(range(len(equipment.symbols))), len(equipment.sides[0])
    return numbers[half : 2 * half] + numbers[:half] + numbers[2 * half :] if swaps else numbers


class Group:
    """All the products of some symmetries. It finds the least image of a `Pieces`.

    That is a lookup for each byte of a mask. A table's entry has the byte's image under every
    symmetry, side by side in *lanes*, so the `|` of a few entries has all the mask's images:

        tables[0][low byte]     | lane 0 | lane 1 | lane 2 | ...
        tables[1][next byte]    | lane 0 | lane 1 | lane 2 | ...
    """

    def __init__(self, equipment: Equipment, symmetries: Iterable[Symmetry]) -> None:
        self.equipment = equipment
        identity = Symmetry(range(equipment.size))
        self.elements = [identity]
        self.generators: list[Symmetry] = []  # those given, less any that earlier ones generate
        for symmetry in symmetries:
            symmetry.require_fit(equipment)
            if symmetry not in self.elements:
                self.generators.append(symmetry)
                self.elements = _generated(identity, self.generators)
        self.swaps = any(each.swaps for each in self.generators)
        self.lane_bits = 32 if equipment.size <= 32 else (equipment.size + 63) // 64 * 64
        if len(self.elements) * self.lane_bits * equipment.size * 32 > MOST_TABLE_BITS:
            raise ValueError(
                f"{len(self.elements):,} symmetries are too many for {equipment.size:,} cells"
            )

    def least(self, pieces: Pieces) -> Pieces:
        """Return the least of all the images of some pieces."""
        assert pieces.equipment is self.equipment
        # The least image has turn 0 if any has, so only half of such a group need be tried.
        swaps = self.swaps and pieces.turn == 1
        return Pieces(self.equipment, _least_masks(self, pieces.masks, swaps), pieces.turn ^ swaps)

    def least_masks(self, masks: tuple[int, ...], swaps: bool) -> tuple[int, ...]:
        """Return the least image of some masks under a `coset`."""
        tables = self._tables[swaps]
        images = [self._images(tables, masks[each]) for each in symbol_order(self.equipment, swaps)]
        return min(zip(*images, strict=True))

    def coset(self, swaps: bool) -> list[Symmetry]:
        """List the elements that exchange the sides, or those that do not."""
        return [each for each in self.elements if each.swaps == swaps]

    def _images(self, tables: list[list[int]], mask: int) -> list[int]:
        lanes, full = look_up(tables, mask), (1 << self.lane_bits) - 1
        return [lanes >> shift & full for shift in self._shifts]

    @cached_property
    def _shifts(self) -> range:
        return range(0, len(self.coset(False)) * self.lane_bits, self.lane_bits)

    @cached_property
    def _tables(self) -> list[list[list[int]]]:
        halves = (False, True) if self.swaps else (False,)
        return [tables_by_byte(lanes_by_cell(self.coset(each), self.lane_bits)) for each in halves]

    def __reduce__(self) -> tuple[object, ...]:
        return Group, (self.equipment, self.generators)  # and not the tables


_least_masks = lru_cache(4096)(Group.least_masks)  # many moves lead to one position


def lanes_by_cell(symmetries: Sequence[Symmetry], lane_bits: int) -> list[int]:
    """List the images of each cell as bits, with a lane for each symmetry."""
    return [
        sum(1 << (lane * lane_bits + image) for lane, image in enumerate(images))
        for images in zip(*(each.images for each in symmetries), strict=True)
    ]


def _generated(identity: Symmetry, generators: list[Symmetry]) -> list[Symmetry]:
    elements, seen = [identity], {identity}
    for element in elements:
        for generator in generators:
            if (product := generator @ element) not in seen:
                seen.add(product)
                elements.append(product)
        if len(elements) > MOST_SYMMETRIES:
            raise ValueError(f"they generate more than {MOST_SYMMETRIES:,} symmetries; list fewer")
    return elements
