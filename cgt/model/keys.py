"""Positions as machine words. A record is a packed position, with a tag in its lowest bits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

WORD, SHIFT, MASK, LEAST = range(4)


class Field(NamedTuple):
    """One entry of a position is stored, less `least`, in `bits` bits from `shift` of `word`."""

    word: int
    shift: int
    bits: int
    least: int


@dataclass(frozen=True)
class Packing:
    """The low `tag_bits` of a record's first word are left for its tag."""

    tag_bits: int
    fields: tuple[Field, ...]

    @classmethod
    def fitting(cls, positions: Iterable[Sequence[int]], tag_bits: int) -> Self:
        """A packing that holds these positions, with all spare bits shared among the entries."""
        ranges = [(min(0, *column), max(column)) for column in zip(*positions, strict=True)]
        needs = [max(1, (most - least).bit_length()) for least, most in ranges]
        words: list[list[int]] = [[]]
        spare = [64 - tag_bits]
        for index, bits in enumerate(needs):
            if bits > spare[-1]:
                words.append([])
                spare.append(64)
            words[-1].append(index)
            spare[-1] -= bits
        fields = []
        for word, members in enumerate(words):
            shift = tag_bits if word == 0 else 0
            for index in members:
                least, bits = ranges[index][0], needs[index] + spare[word] // len(members)
                if least < 0:  # what has gone negative may go further
                    least -= ((1 << bits) - (1 << needs[index])) // 2
                least = -(2**63) if bits == 64 else max(least, -(2**63))
                fields.append(Field(word, shift, bits, least))
                shift += bits
        return cls(tag_bits, tuple(fields))

    @property
    def words(self) -> int:
        return self.fields[-1].word + 1

    def pack(self, entries: Sequence[int]) -> list[int] | None:
        """The words of a record with a tag of zero, or None if the position does not fit."""
        record = [0] * self.words
        for entry, (word, shift, bits, least) in zip(entries, self.fields, strict=True):
            if (entry - least) >> bits:
                return None
            record[word] |= (entry - least) << shift
        return record

    def pack_all(self, entries: Ints, tags: Ints) -> NDArray[np.uint64]:
        """A record for each row of entries, all of which must fit."""
        records = np.zeros((len(entries), self.words), np.int64)
        records[:, 0] = tags
        for column, (word, shift, _, least) in zip(entries.T, self.fields, strict=True):
            records[:, word] |= column - np.int64(least) << shift
        return records.view(np.uint64)

    def unpack(self, records: NDArray[np.uint64]) -> Ints:
        """The entries of each row of records."""
        columns = [
            (records[:, word] >> np.uint64(shift) & np.uint64((1 << bits) - 1)).view(np.int64)
            + np.int64(least)
            for word, shift, bits, least in self.fields
        ]
        return np.stack(columns, axis=1)

    def for_kernels(self) -> Ints:
        """A row for each entry, with the columns WORD, SHIFT, MASK and LEAST."""
        rows = [
            (w, s, -1 if bits == 64 else (1 << bits) - 1, low) for w, s, bits, low in self.fields
        ]
        return np.array(rows, np.int64)
