"""The part of `Pieces.cells` that reads any iterable of symbols."""

from collections.abc import Iterable

from cgt.compiler.library.intrinsics import index_of, is_known, trap
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import compile_time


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
