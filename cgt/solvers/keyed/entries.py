"""Unpack the records of a compiled search into rows of ints, in the Python that compiles."""

from cgt.compiler.library.primitives import restart
from cgt.compiler.packing import unpack
from cgt.model.keys import Ints, Packing


def write_entries(packing: Packing, length: int | None, records: Ints, out: Ints) -> int:
    """Unpack records of ints, or of plain tuples of so many. Anything else traps."""
    for row in range(len(records) // packing.words):
        restart()
        position = unpack(packing, records, row * packing.words)
        entries = (position,) if length is None else position
        assert type(entries) is tuple
        assert len(entries) == (length or 1)
        for column, entry in enumerate(entries):
            assert isinstance(entry, int)
            assert -(2**62) <= entry // 2 < 2**62
            out[row * len(entries) + column] = int(entry)
    return 0
