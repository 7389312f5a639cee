"""Turn the roomy records of a search into the tight ones of a table."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import restart
from cgt.compiler.packing import pack, unpack
from cgt.compiler.program import Program, compiled
from cgt.compiler.source import NotCompiled
from cgt.model.arrays import Ints
from cgt.model.codecs import Codec, Misfit
from cgt.model.fitting import tightest
from cgt.model.keys import Packing
from cgt.runtime.limits import Limits
from cgt.runtime.units import format_count

Records: TypeAlias = NDArray[np.uint64]
Tagged: TypeAlias = tuple[NDArray[np.integer], NDArray[np.integer]]  # records, and a tag for each

CHUNK = 1 << 16  # records
MISFITS_OF_CHUNK, MOST_MISFITS = 8, 200  # that are reported
SAMPLED = 2000  # positions to which a first codec is fitted
COPIES_TO_SORT = 4  # of records that have several words
FEW, MANY = 5000, 10**7  # records: not worth compiling for, and worth a thorough optimiser


class Misfits(Exception):
    """Some records, each as one number, whose positions a codec does not hold."""


def recode(
    source: Packing, target: Packing, records: Ints, tags: Ints, out: Ints, reached: Ints
) -> int:
    """Recode the rows from `reached[0]`, which is kept up to date in case one of them traps."""
    for row in range(reached[0], len(tags)):
        reached[0] = row
        restart()
        pack(
            target, unpack(source, records, row * source.words), tags[row], out, row * target.words
        )
    return 0


class Recoder:
    """Recodes records, compiled if their `count` makes that pay. Threads may share it."""

    def __init__(self, limits: Limits, source: Packing, target: Packing, count: int) -> None:
        self.source, self.target = source, target
        self._program: Program | None = None
        if count > FEW:
            with suppress(NotCompiled):
                self._program = compiled(limits, [Entry(recode, (source, target), "aaaa")])
        if self._program and count > MANY:
            self._program.improve(limits)

    def each(self, runs: Iterable[Tagged], pause: Callable[[], None]) -> Iterator[Ints]:
        """Recode runs of records, with their tags. At the end, raise any Misfits from all over."""
        context, misfits = Context(), []
        for records, tags in runs:
            out = np.empty((len(tags), self.target.words), np.int64)
            for at in range(0, len(tags), CHUNK):
                rows = slice(at, at + CHUNK)
                chunk = np.ascontiguousarray(records[rows, : self.source.words], np.int64)
                misfits += self._fill(out[rows], chunk, tags[rows].astype(np.int64), context)
                pause()
            if not misfits:
                yield out
        if misfits:
            raise Misfits(misfits[:: 1 + len(misfits) // MOST_MISFITS])

    def untagged(self, records: NDArray[np.integer], pause: Callable[[], None]) -> Ints:
        """Recode one run of records, with tags of 0. Raise Misfits if some do not fit."""
        (recoded,) = self.each([(records, np.zeros(len(records), np.int64))], pause)
        return recoded

    def _fill(self, out: Ints, records: Ints, tags: Ints, context: Context) -> list[int]:
        """Recode one chunk into `out`, and return some of its misfits.

        Python does each row at which the machine code traps, and the last again as a test.
        """
        misfits: list[int] = []
        reached = np.zeros(1, np.int64)
        while reached[0] < len(tags) and len(misfits) < MISFITS_OF_CHUNK:
            arrays = records, tags, out, reached
            if self._program and self._program.call("recode", context, *arrays) == 0:
                assert misfits or (out[-1] == self._in_python(records[-1], tags[-1])).all()
                break
            row = reached[0]
            try:
                out[row] = self._in_python(records[row], tags[row])
            except Misfit:
                misfits += self.source.numbers_of(records[row])
            reached[0] += 1
        return misfits

    def _in_python(self, record: Ints, tag: int) -> Ints:
        return self.target.pack(self.source.unpack(record), [int(tag)]).ravel()


class CodecSample:
    """Some of the positions of a search, to which the codec of its table is fitted."""

    def __init__(self, source: Packing, records: NDArray[np.integer]) -> None:
        self._source = source
        self._positions: list[object] = source.unpack(
            records[:: 1 + len(records) // SAMPLED, : source.words]
        )

    def add(self, misfits: Iterable[int]) -> None:
        self._positions += self._source.unpack(self._source.rows_of(misfits))

    def codec(self) -> Codec:
        return tightest(self._positions)


def tightened(
    limits: Limits,
    source: Packing,
    runs: Callable[[], Iterable[Tagged]],
    count: int,
    tag_bits: int,
    bytes_kept: int,
) -> tuple[Packing, Records]:
    """Return the tightest packing of `count` records, and all of them in that, unsorted."""
    sample = np.concatenate([records[:: 1 + count // SAMPLED].copy() for records, _ in runs()])
    fitting = CodecSample(source, sample)
    while True:
        recoder = Recoder(limits, source, Packing(fitting.codec(), tag_bits), count)
        recoded, words = recoder.each(runs(), limits.check_time), recoder.target.words
        try:
            return recoder.target, gathered(limits, recoded, count, words, bytes_kept)
        except Misfits as misfits:
            fitting.add(*misfits.args)


def gathered(
    limits: Limits, runs: Iterable[NDArray[np.integer]], count: int, words: int, bytes_kept: int
) -> Records:
    """Join runs of records into one array, if there is memory to sort that beside what is kept."""
    needed = 8 * words * count * (1 if words == 1 else COPIES_TO_SORT)
    limits.require(bytes_kept + needed, f"Sorting {format_count(count)} positions")
    records, at = np.empty((count, words), np.uint64), 0
    for run in runs:
        records[at : at + len(run)] = run.view(np.uint64)
        at += len(run)
        limits.check_time()
    return records


def in_order(records: Records) -> Records:
    """Sort records by their codes, in place if they have one word."""
    if records.shape[1] == 1:
        records.ravel().sort()
        return records
    return records[np.lexsort(records.T)]
