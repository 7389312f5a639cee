"""Read a table in the layout `gaps`, one block at a time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice

import numpy as np

from cgt.model.arrays import Ints
from cgt.model.codecs import Misfit
from cgt.model.job import Job
from cgt.model.packed_values import ENDING
from cgt.protocol import Outcome, P
from cgt.solvers.keyed.gaps import BLOCK, DIGIT, DIGIT_BITS, MORE, Gaps, SortedCodes, number_in
from cgt.solvers.packed_solution import PackedSolution, endings_of
from cgt.tables import cells
from cgt.tables.table import Table


class GapsReader:
    """Reads the codes and the values of such a table. A look-up decodes only one block."""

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
        words, (values, _), width = self._files.probe(shard), self._sections[shard], self._width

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

    def all_codes(self) -> Iterator[int]:
        for shard in range(self._layout.shards):
            count = len(self._layout.places(shard))
            for first in range(0, count, BLOCK):
                yield from islice(self.codes(shard, first // BLOCK), count - first)

    def packed_values(self) -> Iterator[tuple[int, int, Ints]]:
        """Yield runs of packed values, each with its shard and the place there of its first."""
        for shard, (values, gaps) in enumerate(self._sections):
            count = len(self._layout.places(shard))
            words = self._files.read(shard)[values:gaps]
            for first, run in cells.unpack(words, self._layout.value_bits):
                yield shard, first, run[: count - first].view(np.int64)


class GapsSolution(PackedSolution[P]):
    """A solution that is read from such a table."""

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

    def _position(self, shard: int, first: int, index: int) -> P:
        block, place = divmod(first + index, BLOCK)
        position: P = self._layout.codec.decode(
            next(islice(self._reader.codes(shard, block), place, None))
        )
        return position

    def value_runs(self) -> Iterator[tuple[Ints, Callable[[int], P]]]:
        for shard, first, values in self._reader.packed_values():
            yield values, partial(self._position, shard, first)

    def stored_positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        endings, decode = list(endings_of(outcome)), self._layout.codec.decode
        for shard, first, values in self._reader.packed_values():
            block, codes = -1, []
            for place in (first + np.flatnonzero(np.isin(values & ENDING, endings))).tolist():
                if place // BLOCK != block:
                    block = place // BLOCK
                    codes = list(self._reader.codes(shard, block))
                yield decode(codes[place % BLOCK])
