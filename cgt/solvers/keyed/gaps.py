"""The layout `gaps`: sorted codes, each held as its distance from the one before.

    a shard:   | for each block, its first code and where its gaps start | packed values | gaps |
    a gap:     bytes of | more bytes follow | 7 bits of the distance |, the lowest bits first

docs/tables.md specifies it. It depends only on the positions and their packed values.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cgt.model.arrays import Numbers
from cgt.model.codecs import Codec
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.model.packed_values import DRAWN, ENDING, LOST
from cgt.protocol import P
from cgt.runtime import compilers
from cgt.solvers.keyed.codes import Description, boards_of, described, read_codec
from cgt.solvers.lazy_kernel import LazyKernel
from cgt.tables import cells
from cgt.tables.files import write_shard
from cgt.tables.manifest import BOARDS_VERSION, Receipt
from cgt.tables.shards import Words
from cgt.tables.table import Table, page_size

BLOCK = 64  # positions
LEAST_SPAN, MOST_SHARDS = 1 << 20, 256
CHUNK = 1 << 15  # positions that are encoded at a time
FEW = 20_000  # positions, which are not worth compiling for
DIGIT_BITS, DIGIT, MORE = 7, 127, 128  # of a byte of a gap
LIMB_BITS = 32

Records = NDArray[np.uint64]


class StoredShard(NamedTuple):
    """A shard that has been written."""

    first_code: str
    receipt: Receipt


@dataclass(frozen=True)
class SortedCodes(ABC):
    """A table's codec, and how its positions are shared among its shards, whatever their values."""

    codec: Codec
    value_bits: int
    positions: int
    span: int  # positions to a shard

    @staticmethod
    def span_for(positions: int) -> int:
        return LEAST_SPAN << ((positions - 1) // (LEAST_SPAN * MOST_SHARDS)).bit_length()

    @property
    def code_words(self) -> int:
        return max(1, Packing(self.codec, 0).words)

    @property
    def shards(self) -> int:
        return -(-self.positions // self.span)

    def places(self, shard: int) -> range:
        """Return the places of a shard's positions, in the sorted list of all."""
        return range(shard * self.span, min(self.positions, (shard + 1) * self.span))

    def sections(self, shard: int) -> tuple[int, int]:
        """Return the words at which a shard's values and its gaps start."""
        count = len(self.places(shard))
        values = -(-count // BLOCK) * (self.code_words + 1)
        return values, values + cells.words_for(count, self.value_bits)

    def codes_in(self, records: Records, tag_bits: int) -> Records:
        codes = records >> np.uint64(tag_bits)
        codes[:, :-1] |= records[:, 1:] << np.uint64(64 - tag_bits)
        return codes[:, : self.code_words]

    def write_runs(
        self, job: Job[P], folder: Path, shard: int, runs: Iterable[tuple[Records, Words]]
    ) -> StoredShard:
        """Write a shard from its codes and their values, CHUNK at a time. It counts no outcomes."""
        compiles = self.positions > FEW and not compilers.obstacle(compilers.LLVMLITE)
        writer = LazyKernel(job.limits, compiles, write_gaps)
        blocks, values, gaps, size = [], [], [], 0
        for codes, packed in runs:
            data, starts = _encoded(codes, writer)
            blocks.append(np.column_stack([codes[::BLOCK], starts + np.uint64(size)]).ravel())
            values.append(cells.pack(packed, self.value_bits))
            gaps.append(data)
            size += len(data)
        words = np.concatenate([*blocks, *values, cells.as_words(np.concatenate(gaps))])
        receipt = write_shard(folder, shard, words, page_size(self.positions), tally=(0, 0))
        return StoredShard(f"{number_in(words[: self.code_words].tolist()):x}", receipt)

    def wanted(self, table: Table) -> list[int]:
        """Return the shards that are still to be written."""
        return list(range(self.shards)) if table.is_pending else table.manifest.missing

    def record(self, table: Table, written: Mapping[int, StoredShard]) -> None:
        """Enter the shards in the manifest, which then is complete."""
        if table.is_pending:
            shards = [written[shard] for shard in range(self.shards)]
            layout = self.describe() | {"first_codes": [each.first_code for each in shards]}
            if boards_of(self.codec):  # which need not be so of the table's first position
                table.manifest.version = BOARDS_VERSION
            table.publish(self.counted, layout, [each.receipt for each in shards])
            return
        first_codes = list(table.manifest.layout["first_codes"])
        for shard, stored in written.items():
            first_codes[shard] = stored.first_code
        table.require_layout(table.manifest.layout | {"first_codes": first_codes})
        for shard, stored in written.items():
            table.record(shard, stored.receipt)

    @abstractmethod
    def describe(self) -> Description:
        """Return the manifest's `layout`, but for the first codes."""

    @property
    @abstractmethod
    def counted(self) -> int:
        """The manifest's number of positions."""


@dataclass(frozen=True)
class Gaps(SortedCodes):
    """Sorted codes with packed values. Each shard's receipt counts its losses and draws."""

    @classmethod
    def fitting(cls, codec: Codec, highest_value: int, positions: int) -> Self:
        """Return the layout of a new table. Its bits and its span are powers of two."""
        value_bits = 1 << (tag_bits_for(highest_value) - 1).bit_length()
        return cls(codec, value_bits, positions, cls.span_for(positions))

    @classmethod
    def of(cls, job: Job[P], table: Table) -> Self:
        layout, positions = table.manifest.layout, table.manifest.positions
        return cls.read(job, layout, positions)

    @classmethod
    def read(cls, job: Job[P], layout: Description, positions: int) -> Self:
        codec = read_codec(job, layout["codec"])
        return cls(codec, layout["grade_bits"], positions, layout["span"])

    def describe(self) -> Description:
        sizes = {"grade_bits": self.value_bits, "span": self.span}
        return {"kind": "gaps", "codec": described(self.codec), **sizes}

    @property
    def counted(self) -> int:
        return self.positions

    def write(
        self, job: Job[P], folder: Path, shard: int, records: Records, tag_bits: int
    ) -> StoredShard:
        """Write a shard of `records`, which are sorted, and tagged with their packed values."""
        chunks = np.split(records, range(CHUNK, len(records), CHUNK))
        losses = draws = 0
        for chunk in chunks:
            endings = chunk[:, 0].astype(np.uint8) & ENDING
            losses += int(np.count_nonzero(endings == LOST))
            draws += int(np.count_nonzero(endings >= DRAWN))
        tag = np.uint64((1 << tag_bits) - 1)
        runs = ((self.codes_in(chunk, tag_bits), chunk[:, 0] & tag) for chunk in chunks)
        first_code, receipt = self.write_runs(job, folder, shard, runs)
        return StoredShard(first_code, receipt._replace(losses=losses, draws=draws))


def tag_bits_for(highest_value: int) -> int:
    return max(highest_value, ENDING).bit_length()


def number_in(words: list[int]) -> int:
    return sum(word << 64 * place for place, word in enumerate(words))


def _encoded(codes: Records, writer: LazyKernel) -> tuple[NDArray[np.uint8], Words]:
    """Return the bytes of the gaps between sorted codes, and where those of each block start."""
    gaps, borrow = np.zeros(codes.shape, np.uint64), np.zeros(len(codes) - 1, bool)
    for word in range(codes.shape[1]):
        after, before = codes[1:, word], codes[:-1, word]
        gaps[1:, word] = after - before - borrow
        borrow = (after < before) | (borrow & (after == before))
    limbs = gaps.view(np.uint32)
    width = limbs.size // len(limbs)
    data = np.empty(len(limbs) * (width * LIMB_BITS // DIGIT_BITS + 1), np.uint8)
    starts = np.empty(-(-len(codes) // BLOCK), np.int64)
    size = writer(limbs.ravel(), data, starts, width)
    return data[:size].copy(), starts.view(np.uint64)


def write_gaps(limbs: Numbers, data: Numbers, starts: Numbers, width: int) -> int:
    """Write each gap, which has `width` limbs of 32 bits, as a varint. Return the bytes used."""
    size = 0
    for row in range(len(limbs) // width):
        if row % BLOCK == 0:
            starts[row // BLOCK] = size
            continue
        top = (row + 1) * width - 1
        while top > row * width and not limbs[top]:
            top -= 1
        held, bits = 0, 0
        for limb in range(row * width, top):
            held |= limbs[limb] << bits
            bits += LIMB_BITS
            while bits >= DIGIT_BITS:
                data[size] = (held & DIGIT) | MORE
                held >>= DIGIT_BITS
                bits -= DIGIT_BITS
                size += 1
        held |= limbs[top] << bits
        while held > DIGIT:
            data[size] = (held & DIGIT) | MORE
            held >>= DIGIT_BITS
            size += 1
        data[size] = held
        size += 1
    return size
