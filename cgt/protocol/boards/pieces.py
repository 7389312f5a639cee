"""What stands on each cell of a layout, and whose turn it is.

`compiler/front/intrinsics/pieces.py` has the same methods as machine code.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from cgt.protocol.boards.cells import Cells, checked_cell, set_of
from cgt.protocol.boards.equipment import EMPTY, Equipment

if TYPE_CHECKING:
    from cgt.protocol.boards.layouts import Layout


class Pieces:
    """The pieces on a board, and the side to move. It is immutable; `Layout.pieces` makes one.

    `pieces[cell]` is the symbol on a cell, or "." if it is empty. `len` counts the cells, and `str`
    gives the text that `Layout.pieces` reads.

    >>> pieces = cgt.Grid(2, 3).pieces("x../..o")
    >>> pieces[0], pieces.cells("o"), pieces.mover
    ('x', frozenset({5}), 'x')
    >>> print(pieces.move(0, 1).next())
    .x./..o:o
    """

    __slots__ = ("_equipment", "_masks", "_turn")

    def __init__(self, equipment: Equipment, masks: tuple[int, ...] = (), turn: int = 0) -> None:
        if not masks:  # as when a repr is pasted
            raise TypeError('pieces need a layout: write cgt.Grid(2, 3).pieces("x../..o")')
        self._equipment, self._masks, self._turn = equipment, masks, turn

    @property
    def equipment(self) -> Equipment:
        return self._equipment

    @property
    def masks(self) -> tuple[int, ...]:
        """The cells of each of the equipment's symbols, as a bit mask."""
        return self._masks

    @property
    def layout(self) -> "Layout":
        """The board that the pieces stand on."""
        return self.equipment.layout

    # Turns

    @property
    def turn(self) -> int:
        """0 if the first side is to move, and 1 if the second."""
        return self._turn

    @property
    def mover(self) -> str:
        """The symbols of the side to move."""
        first, second = self.equipment.sides
        return second if self.turn else first

    @property
    def opponent(self) -> str:
        """The symbols of the other side."""
        first, second = self.equipment.sides
        return first if self.turn else second

    def next(self) -> "Pieces":
        """Return the same pieces, with the other side to move."""
        return Pieces(self._equipment, self._masks, 1 - self._turn)

    # Reading

    def __getitem__(self, cell: int) -> str:
        """Return the symbol on a cell, or "." if it is empty."""
        equipment = self._equipment
        if type(cell) is not int or not 0 <= cell < equipment.size:  # a call costs more than this
            cell = checked_cell(cell, equipment.size)
        bit = 1 << cell
        for mask in self._masks:
            if mask & bit:  # so no other mask is equal to it
                return equipment.symbols[self._masks.index(mask)]
        return EMPTY

    def __len__(self) -> int:
        return self.equipment.size

    def __iter__(self) -> Iterator[str]:
        for cell in range(len(self)):
            yield self[cell]

    def cells(self, symbols: Iterable[str]) -> Cells:
        """Return the cells on which any of some symbols stand, as in `cells("KQ")`."""
        mask = 0
        for symbol in symbols:
            if symbol == EMPTY:
                mask |= self._free()
            else:
                mask |= self._masks[self._equipment.number_of(symbol)]
        return set_of(mask)

    @property
    def empty(self) -> Cells:
        """The cells on which nothing stands."""
        return self.cells(EMPTY)

    def _free(self) -> int:
        return (1 << self._equipment.size) - 1 - sum(self._masks)

    # Changing

    def put(self, cell: int, symbol: str) -> "Pieces":
        """Return the pieces with a symbol on a cell. What stood there is gone; the turn stays."""
        equipment = self._equipment
        bit = 1 << checked_cell(cell, equipment.size)
        masks = [mask & ~bit for mask in self._masks]
        if symbol != EMPTY:
            number = equipment.number_of(symbol)
            if not equipment.allowed[number] & bit:
                equipment.refuse(number, cell)
            masks[number] |= bit
        return Pieces(equipment, tuple(masks), self._turn)

    def remove(self, cell: int) -> "Pieces":
        """Return the pieces with a cell empty. The turn stays."""
        return self.put(cell, EMPTY)

    def move(self, origin: int, target: int) -> "Pieces":
        """Return the pieces with one moved. What stood on the target is gone; the turn stays."""
        symbol = self[origin]
        if symbol == EMPTY:
            raise ValueError(f"no piece can move from {self.layout.names[origin]}, as it is empty")
        return self.remove(origin).put(target, symbol)

    # As a value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pieces):
            return NotImplemented
        is_alike = self._masks == other._masks and self._turn == other._turn
        return is_alike and self._equipment is other._equipment

    def __lt__(self, other: "Pieces") -> bool:
        """Compare by the turn, and then by the masks. `min` of some images is then one twin."""
        if not isinstance(other, Pieces) or self._equipment is not other._equipment:
            return NotImplemented
        return (self._turn, self._masks) < (other._turn, other._masks)

    def __le__(self, other: "Pieces") -> bool:
        return self == other or self < other

    def __hash__(self) -> int:
        return hash((self._masks, self._turn))

    def __reduce__(self) -> tuple[object, ...]:
        return Pieces, (self._equipment, self._masks, self._turn)

    def __deepcopy__(self, memo: object) -> "Pieces":
        return self

    def __str__(self) -> str:
        """Write the text that `Layout.pieces` reads back."""
        symbols = "".join(self)
        text = "/".join(symbols[row.start : row.stop] for row in self.layout.written_rows)
        return f"{text}:{self.mover[0]}" if self.turn else text

    def __repr__(self) -> str:
        return f"Pieces({str(self)!r})"

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """Show the board at IPython's prompt, unless these pieces are within another value."""
        from cgt.protocol.boards.diagrams import diagram

        is_alone = len(printer.stack) == 1
        printer.text(f"{self!r}\n{diagram(self.layout, list(self))}" if is_alone else repr(self))

    def _repr_html_(self) -> str:
        from cgt.protocol.boards.svg import pieces_svg, text_html

        return f"<div>{pieces_svg(self)}{text_html(repr(self))}</div>"


def read_pieces(equipment: Equipment, text: str) -> Pieces:
    """Read a symbol or a dot for each cell, and then perhaps a colon and the side to move."""
    if not isinstance(text, str):
        raise TypeError(f'pieces are written as one string, such as "x../.o.", not {text!r}')
    text = "".join(mark if mark in equipment.numbers else _ordinary(mark) for mark in text)
    board, colon, mover = text.partition(":")
    rows = ["".join(row.split()) for row in re.split(r"[/\n]", board)]
    rows = [row for row in rows if row]
    equipment.layout.check_rows(rows)
    turn = _turn_of(equipment, mover.strip()) if colon else 0
    pieces = Pieces(equipment, (0,) * len(equipment.symbols), turn)
    for cell, symbol in enumerate("".join(rows)):
        if symbol != EMPTY:
            pieces = pieces.put(cell, symbol)
    return pieces


def _ordinary(mark: str) -> str:
    """Undo what keyboards and editors make of a character: a full-width form, or `…` for `...`."""
    if mark in "\ufe0e\ufe0f":  # these ask for the character before as text, or as an emoji
        return ""
    is_restyled = "\uff01" <= mark <= "\uff5e" or mark == "…"
    return unicodedata.normalize("NFKC", mark) if is_restyled else mark


def _turn_of(equipment: Equipment, mover: str) -> int:
    for turn, side in enumerate(equipment.sides):
        if mover and mover in side:
            return turn
    first, second = (side[0] for side in equipment.sides)
    raise ValueError(f"the side to move is written :{first} or :{second}, not {':' + mover!r}")
