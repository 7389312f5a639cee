"""The parts of `Pieces` that loop over text. The rest are intrinsics."""

from collections.abc import Iterable

from cgt.compiler.library.intrinsics import index_of, is_known, trap
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import compile_time
from cgt.protocol.boards import Pieces
from cgt.protocol.boards.equipment import EMPTY, Equipment


def chosen_symbols(choices: str, symbols: Iterable[str]) -> int:
    """Return a bit for each of the choices that is among some symbols."""
    if is_known(symbols) and isinstance(symbols, (str, tuple)):
        return _chosen_constants(choices, symbols)
    chosen = 0
    for symbol in symbols:
        if not isinstance(symbol, str):
            trap()
        index = index_of(choices, symbol)
        if index == ABSENT:
            raise ValueError
        chosen |= 1 << index
    return chosen


@compile_time
def _chosen_constants(choices: str, symbols: Iterable[str]) -> int:
    return sum({1 << list(choices).index(symbol) for symbol in symbols})


def read_pieces(equipment: Equipment, text: str) -> Pieces:
    """Read a symbol for each cell, with all the usual slashes or none. Python reads other texts."""
    pieces, cell = _no_pieces(equipment), 0
    usual = str(pieces)
    if type(text) is not str or len(text) not in (equipment.size, len(usual)):
        trap()
    for index, mark in enumerate(text):
        is_slash = len(text) != equipment.size and usual[index] == "/"
        if mark not in ("/" if is_slash else equipment.symbols + EMPTY):
            trap()
        if not is_slash:
            pieces = pieces.put(cell, mark)
            cell += 1
    return pieces


@compile_time
def _no_pieces(equipment: Equipment) -> Pieces:
    return Pieces(equipment, (0,) * len(equipment.symbols), 0)
