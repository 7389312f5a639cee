"""Positions as machine words. A *record* is a position's code, above a *tag* of a few bits."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cgt.model.arrays import Ints
from cgt.model.codecs import Codec
from cgt.model.fitting import Unpackable, fit, roomier

MOST_WORDS = 128  # of a record
FEW_OVERFLOWS = 2
STEPS = (1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56)  # of room, that are tried


@dataclass(frozen=True, eq=False)
class Packing:
    """A codec and a width of tag. A record's words run from the lowest, so the tag is first.

    word 0                        word 1
    | low bits of code | tag |    | higher bits of code |    ...    (each word high bits first)
    """

    codec: Codec
    tag_bits: int

    @classmethod
    def fitting(cls, positions: Iterable[object], tag_bits: int, overflows: int = 0) -> Self:
        """Choose a packing for a sample of positions.

        It leaves more room for each key overflow so far, and also takes any room that costs no
        further word.
        """
        least = fit(positions)
        packing = cls(roomier(least, overflows, False), tag_bits)
        if overflows <= FEW_OVERFLOWS and packing.words > cls(least, tag_bits).words:
            packing, overflows = cls(least, tag_bits), 0  # that room is not yet worth a word
        if (words := packing.words) > MOST_WORDS:
            raise Unpackable(f"one takes more than {8 * MOST_WORDS} bytes.")
        for is_free in (False, True):
            wider = packing
            for steps in (overflows + more for more in STEPS):
                roomy = cls(roomier(least, steps, is_free), tag_bits)
                if roomy.words > words:
                    break
                wider = roomy
            packing = wider
        return packing

    @cached_property
    def words(self) -> int:
        """The length of a record."""
        bits = (self.codec.size - 1).bit_length() + self.tag_bits
        return (bits + 63) // 64

    def pack(self, positions: Sequence[object], tags: Iterable[int] | None = None) -> Ints:
        """Return a row of words for each position. Raise Misfit if one does not fit."""
        numbers = [self.codec.encode(position) << self.tag_bits for position in positions]
        if tags is not None:
            numbers = [number | tag for number, tag in zip(numbers, tags, strict=True)]
        return self.rows_of(numbers)

    def rows_of(self, numbers: Iterable[int]) -> Ints:
        """Split each record, given as one int, into a row of words."""
        content = b"".join([number.to_bytes(8 * self.words, sys.byteorder) for number in numbers])
        return np.frombuffer(content, np.int64).reshape(-1, self.words)

    def numbers_of(self, records: NDArray[np.generic]) -> list[int]:
        """Join the words of each record into one int."""
        content, size = records.tobytes(), 8 * self.words
        starts = range(0, len(content), size)
        return [int.from_bytes(content[at : at + size], sys.byteorder) for at in starts]

    def unpack(self, records: NDArray[np.generic]) -> list[Any]:
        """Return the position of each record."""
        return [self.codec.decode(number >> self.tag_bits) for number in self.numbers_of(records)]
