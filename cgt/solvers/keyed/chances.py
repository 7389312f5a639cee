"""The layout `chances`: that of `gaps`, with a win probability in place of each packed value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from cgt.model.codecs import Codec
from cgt.model.counted import UNFINISHED
from cgt.model.job import Job
from cgt.model.theories.probabilities import ROUNDING_SHARE
from cgt.protocol import P
from cgt.solvers.keyed.codes import Description, described, read_codec
from cgt.solvers.keyed.gapped import GapsReader
from cgt.solvers.keyed.gaps import SortedCodes
from cgt.solving.solution import Solution
from cgt.tables.shards import Words
from cgt.tables.table import Table

if TYPE_CHECKING:
    from cgt.solving.bulk.chunks import Chunk

NARROW, WIDE = 32, 64  # the bits of a probability


@dataclass(frozen=True)
class Chances(SortedCodes):
    """Sorted codes with win probabilities. Finished positions are held, but not counted."""

    unfinished: int

    @classmethod
    def of_solve(cls, codec: Codec, positions: int, unfinished: int, tolerance: float) -> Self:
        bits = NARROW if tolerance * ROUNDING_SHARE >= 2**-NARROW else WIDE
        return cls(codec, bits, positions, cls.span_for(positions), unfinished)

    @classmethod
    def of(cls, job: Job[P], table: Table) -> Self:
        layout, unfinished = table.manifest.layout, table.manifest.positions
        codec = read_codec(job, layout["codec"])
        return cls(codec, layout["bits"], layout["entries"], layout["span"], unfinished)

    def describe(self) -> Description:
        sizes = {"bits": self.value_bits, "entries": self.positions, "span": self.span}
        return {"kind": "chances", "codec": described(self.codec), **sizes}

    @property
    def counted(self) -> int:
        return self.unfinished

    @property
    def one(self) -> float:
        """The number that stands for a sure win."""
        return float(1 << (self.value_bits - 1))

    def packed(self, probabilities: NDArray[np.float64]) -> Words:
        return np.rint(probabilities * self.one).astype(np.uint64)

    @property
    def least_bytes(self) -> int:
        return self.positions * (self.value_bits // 8 + 1)


class ChancesSolution(Solution[P]):
    """A solution that is read from a table of `Chances`. A query decodes only one block."""

    stores_all = True

    def __init__(self, job: Job[P], table: Table) -> None:
        super().__init__(job, job.theory)
        self.merges_twins, self._layout = job.merges_twins, Chances.of(job, table)
        self._reader = GapsReader(self._layout, table)

    def stored_value(self, position: P) -> float | None:
        packed = self._reader.value_of(self.job.key(position))
        return None if packed is None else packed / self._layout.one

    def stored_chunks(self) -> "Iterator[Chunk[P]]":
        for chunk in self._reader.chunks(self.job, self.stored_theory):
            assert chunk.values is not None
            yield replace(chunk, values=chunk.values / self._layout.one)

    def stored_order(self) -> GapsReader:
        return self._reader

    @cached_property
    def stored_size(self) -> int:
        return self._layout.positions

    def stored_counts(self) -> Mapping[str, int]:
        return {UNFINISHED: self._layout.unfinished}
