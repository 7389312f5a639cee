"""What a board game is played with: a layout, and the symbols of each side."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

from cgt.protocol.boards.cells import cells_in, checked_cell, mask_of

if TYPE_CHECKING:
    from cgt.protocol.boards.layouts import Layout

EMPTY = "."
RESERVED = "./:"  # by the notation

_made: dict[tuple[object, ...], "Equipment"] = {}


class Equipment:
    """All of a `Pieces` that no move changes. Make one by `equipment`, which shares equal ones."""

    def __init__(
        self, layout: "Layout", sides: tuple[str, str], neutral: str, allowed: tuple[int, ...]
    ) -> None:
        self.layout, self.sides, self.neutral = layout, sides, neutral
        self.symbols = sides[0] + sides[1] + neutral  # in the order of a position's masks
        self.allowed = allowed  # for each symbol, the mask of the cells where it may stand
        self.size = len(layout.names)
        self.numbers = {symbol: number for number, symbol in enumerate(self.symbols)}

    @property
    def only(self) -> dict[str, tuple[int, ...]]:
        """The cells of each symbol that may not stand just anywhere."""
        masks = zip(self.symbols, self.allowed, strict=True)
        everywhere = (1 << self.size) - 1
        return {symbol: tuple(cells_in(mask)) for symbol, mask in masks if mask != everywhere}

    def number_of(self, symbol: str) -> int:
        """Return the index of a symbol's mask, or raise ValueError."""
        if not isinstance(symbol, str) or symbol not in self.numbers:
            known = ", ".join(self.symbols)
            raise ValueError(f"{symbol!r} is no symbol here: use one of {known}, or {EMPTY!r}")
        return self.numbers[symbol]

    def refuse(self, number: int, cell: int) -> NoReturn:
        """Raise for a symbol, given by its number, on a cell that `only` denies it."""
        name = self.layout.names[cell]
        raise ValueError(f"{self.symbols[number]} may not stand on {name}, as `only` leaves it out")

    def __reduce__(self) -> tuple[object, ...]:
        return equipment, (self.layout, self.sides, self.neutral, self.only)

    def __repr__(self) -> str:
        neutral = f", neutral={self.neutral!r}" if self.neutral else ""
        only = f", only={self.only}" if self.only else ""
        return f"{self.layout!r} with sides={self.sides}{neutral}{only}"


def equipment(
    layout: "Layout", sides: Sequence[str], neutral: str, only: Mapping[str, Iterable[int]]
) -> Equipment:
    """Check the arguments of `Layout.pieces`, and return the one Equipment for them."""
    if not isinstance(neutral, str):
        raise ValueError(f'neutral is a string of symbols, as "#", not {neutral!r}')
    if not isinstance(only, Mapping):
        raise ValueError(f'only is a dict, as {{"x": cells}}, not {only!r}')
    is_pair = isinstance(sides, Sequence) and len(sides) == 2
    if not is_pair or not all(isinstance(side, str) and side for side in sides):
        raise ValueError(
            f'sides are two strings of symbols, as "xo" or ("KQ", "kq"), not {sides!r}'
        )
    symbols = sides[0] + sides[1] + neutral
    for symbol in symbols:
        if symbol in RESERVED or symbol.isspace() or not symbol.isprintable():
            raise ValueError(
                f"{symbol!r} cannot be a symbol, as the notation has another use for it"
            )
        if symbols.count(symbol) > 1:
            raise ValueError(
                f"the symbol {symbol} is given twice. If neither side owns it, write "
                f"neutral={symbol!r} and leave it out of the sides"
            )
    size = len(layout.names)
    allowed = dict.fromkeys(symbols, (1 << size) - 1)
    for symbol, cells in only.items():
        if symbol not in allowed:
            raise ValueError(f"`only` has {symbol!r}, but the symbols are {', '.join(symbols)}")
        allowed[symbol] = mask_of(checked_cell(cell, size) for cell in cells)
    key = layout, (sides[0], sides[1]), neutral, tuple(allowed.values())
    return _made.get(key) or _made.setdefault(key, Equipment(*key))
