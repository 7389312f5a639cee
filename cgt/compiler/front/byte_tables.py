"""Move the bits of a mask to other places, by a lookup for each of its bytes."""

from collections.abc import Iterable, Sequence

import numpy as np

from cgt.compiler import ir
from cgt.compiler.front.state import State
from cgt.compiler.ir import POINTER, WORD, MachineType, Operand, Region
from cgt.protocol.boards.cells import tables_by_byte

ENTRIES = 256  # of the table for one byte
CACHE_LINE = 64


class ByteTables:
    """Some maps of bits, one after another in memory. Each has a table for each byte of a mask.

    A map lists a value for each bit, and a mask is taken to the `|` of those of its bits.
    """

    def __init__(self, maps: Iterable[Sequence[int]], entry_bytes: int) -> None:
        self.entry_bytes, content = entry_bytes, bytearray()
        for of_bits in maps:
            tables = tables_by_byte(of_bits)
            self.bytes_of_mask = len(tables)
            for table in tables:
                entries = b"".join([entry.to_bytes(entry_bytes, "little") for entry in table])
                content += entries.ljust(ENTRIES * entry_bytes, b"\0")
        self._memory = np.zeros(len(content) + CACHE_LINE, np.uint8)
        skipped = -self._memory.ctypes.data % CACHE_LINE
        self._memory[skipped : skipped + len(content)] = np.frombuffer(content, np.uint8)
        self._address = self._memory.ctypes.data + skipped

    def look_up(self, state: State, which: Operand, mask: Operand, kind: MachineType) -> Operand:
        """Emit the image of a mask under the map of some index. `kind` is that of an entry."""
        code, table_bytes = state.code, ENTRIES * self.entry_bytes
        state.module.held.append(self)
        skipped = code.binary("mul", which, self.bytes_of_mask * table_bytes)
        first = code.offset(ir.constant(POINTER, self._address), skipped)
        entries = []
        for index in range(self.bytes_of_mask):
            byte = code.binary("and", code.resize(code.binary("lshr", mask, 8 * index), WORD), 0xFF)
            entry = code.offset(first, code.binary("mul", byte, self.entry_bytes))
            entries.append(code.load(kind, entry, index * table_bytes, Region.ITEMS))
        image = entries[0]
        for entry in entries[1:]:
            image = code.binary("or", image, entry)
        return image
