"""Read a table in the layout `gaps`, one block at a time."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from cgt.compiler.source import NotCompiled
from cgt.model.codecs import Misfit
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.model.theories import Theory
from cgt.protocol import P
from cgt.solvers.keyed.gaps import BLOCK, DIGIT, DIGIT_BITS, MORE, Gaps, SortedCodes, number_in
from cgt.solvers.packed_solution import PackedSolution
from cgt.tables import cells
from cgt.tables.table import Table

if TYPE_CHECKING:
    from cgt.solving.bulk.chunks import Chunk

MOST_IN_PYTHON = 50_000  # codes, which are not worth compiling for


class GapsReader:
    """Reads the codes and the values of a table of `SortedCodes`. A look-up decodes one block."""

    def __init__(self, layout: SortedCodes, table: Table) -> None:
        self._files, self._layout = table.files, layout
        self._firsts = [int(each, 16) for each in table.manifest.layout["first_codes"]]
        self._width = layout.code_words + 1  # of a block's entry
        self._sections = list(map(layout.sections, range(layout.shards)))

    def value_of(self, key: object) -> int | None:
        try:
            code = self._layout.codec.encode(key)
        except Misfit:
            return None
        if code < self._firsts[0]:
            return None
        shard = bisect_right(self._firsts, code) - 1
        words = self._files.probe(shard)
        values, _ = self._sections[shard]
        width = self._width

        def first_code(entry: int) -> int:
            return number_in([words[at] for at in range(entry, entry + width - 1)])

        key = words.__getitem__ if width == 2 else first_code
        block = bisect_right(range(0, values, width), code, key=key) - 1
        for place, found in enumerate(self.codes(shard, block), block * BLOCK):
            if found == code:
                bits = self._layout.value_bits
                return cells.read(words, 64 * values // bits + place, bits)
            if found > code:
                break
        return None

    def codes(self, shard: int, block: int) -> Iterator[int]:
        """Yield the codes of one block. The zeros that pad a shard repeat its last."""
        words, (values, gaps) = self._files.probe(shard), self._sections[shard]
        entry, following = block * self._width, (block + 1) * self._width
        *first, start = (words[at] for at in range(entry, following))
        stop = words[following + self._width - 1] if following < values else 8 * (len(words) - gaps)
        yield (code := number_in(first))
        shift = 0
        for byte in words.bytes_between(8 * gaps + start, 8 * gaps + stop):
            code += (byte & DIGIT) << shift
            if byte & MORE:
                shift += DIGIT_BITS
            else:
                shift = 0
                yield code

    @property
    def size(self) -> int:
        return self._layout.positions

    def at(self, numbers: Sequence[int]) -> Iterator[Any]:
        """Yield the positions at some places in the whole table, which rise."""
        for number, places in groupby(numbers, lambda place: place // BLOCK):
            codes = list(self.codes(*divmod(number, self._layout.span // BLOCK)))
            yield from (self._layout.codec.decode(codes[place % BLOCK]) for place in places)

    def chunks(self, job: Job[P], theory: Theory[Any]) -> "Iterator[Chunk[P]]":
        """Yield all the positions in chunks, with their values as they are stored.

        The first chunk is short and is decoded in Python, so that it comes at once.
        """
        from cgt.solvers.keyed.kernels import TAG_BITS, Shape  # a query needs no compiler
        from cgt.solving.bulk.chunks import FEW, LENGTH, Chunk, Records

        layout, length, program = self._layout, FEW, None
        shape, reader = Shape.of(layout), Records[P](Packing(layout.codec, TAG_BITS))
        for shard in range(layout.shards):
            words = self._files.read(shard)
            size = len(layout.places(shard))
            first = 0
            while first < size:
                last = min(first + length, size)
                records, values = shape.between(program, words, size, first, last)
                yield Chunk(reader, records, theory, values)
                if shard == first == 0 and self.size > MOST_IN_PYTHON and job.compile is not False:
                    with suppress(NotCompiled):
                        program = shape.compiled(job.limits, shape.listing)
                first, length = last, LENGTH


class GapsSolution(PackedSolution[P]):
    """A solution that is read from a table in the layout `gaps`."""

    stores_all = True

    def __init__(self, job: Job[P], table: Table) -> None:
        super().__init__(job, table.manifest.remoteness)
        self.merges_twins, self._counts = job.merges_twins, table.manifest.counts or {}
        self._layout = Gaps.of(job, table)
        self._reader = GapsReader(self._layout, table)

    def stored_counts(self) -> Mapping[str, int]:
        return self._counts

    def packed_value(self, position: P) -> int | None:
        return self._reader.value_of(self.job.key(position))

    def stored_chunks(self) -> "Iterator[Chunk[P]]":
        for chunk in self._reader.chunks(self.job, self.stored_theory):
            assert chunk.values is not None
            yield replace(chunk, values=chunk.values.view(np.int64))

    def stored_order(self) -> GapsReader:
        return self._reader
