"""A hash table of packed positions, for the compiled solvers.

It holds records (tables/records.py), and probes linearly. A record's tag is 0 in an empty slot;
what else it means is up to the solver. The functions are in the part of Python that compiles.
"""

import mmap
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Generic, TypeVar

import numpy as np

from cgt.compiler.primitives import entries_of, from_entries
from cgt.compiler.rules import Compiler, Kernel, shape_fault
from cgt.compiler.source import NotCompiled
from cgt.model.keys import Ints, Packing
from cgt.protocol import P, replace
from cgt.runtime.limits import NEGLIGIBLE, Meter

T = TypeVar("T")

MIXER = -0x61C8864680B583EB  # 2**64 over the golden ratio
LOAD = 0.68  # at which the table doubles
SMALL, SMALL_LOAD = 1 << 27, 0.3  # up to so many bytes, spend memory on speed
FIRST_SLOT_BITS = 12
CHUNK = 1 << 18  # records at a time, where a whole table is gone through


class Shape:
    """What is fixed when the kernel is compiled."""

    def __init__(self, words: int, entries: int) -> None:
        self.words, self.zeros = words, (0,) * entries


def home(shape: Any, records: Any, at: int, tag: int, slot_bits: int) -> int:
    """Where probing for a record starts. The top bits of the hash keep their order on growth."""
    mixed = records[at] & ~tag
    for word in range(1, shape.words):
        mixed = (mixed ^ mixed >> 32) * MIXER + records[at + word]
    mixed = (mixed ^ mixed >> 32) * MIXER
    mixed = (mixed ^ mixed >> 29) * MIXER
    return int(mixed >> (64 - slot_bits) & (1 << slot_bits) - 1) * shape.words  # type: ignore[no-any-return]


def find(shape: Any, table: Any, records: Any, at: int, tag: int, slot_bits: int) -> int:
    """The slot that holds a record, or the empty one where it belongs."""
    slot = home(shape, records, at, tag, slot_bits)
    while table[slot] & tag:
        differs = (table[slot] ^ records[at]) & ~tag
        for word in range(1, shape.words):
            differs |= table[slot + word] ^ records[at + word]
        if not differs:
            break
        slot += shape.words
        if slot == len(table):
            slot = 0
    return slot


def pack(shape: Any, fields: Any, position: Any, records: Any, at: int, misfit: Any) -> bool:
    """Write a position as a record with no tag. One that does not fit is left in `misfit`."""
    records[at] = word = excess = 0
    for index, entry in enumerate(entries_of(position)):
        stored = entry - fields[index, 3]
        excess |= stored & ~fields[index, 2]
        if shape.words > 1:
            word = (word if fields[index, 1] else 0) | stored << fields[index, 1]
            records[at + fields[index, 0]] = word
        else:
            word |= stored << fields[index, 1]
    if shape.words == 1:
        records[at] = word
    if excess:
        for index, entry in enumerate(entries_of(position)):
            misfit[index] = entry
    return excess == 0


def store(shape: Any, table: Any, slot: int, records: Any, at: int, tag: int, value: int) -> None:
    """Copy a record into a slot, with `value` as its tag."""
    for word in range(shape.words):
        table[slot + word] = records[at + word]
    table[slot] = table[slot] & ~tag | value


def unpack(rules: Any, shape: Any, fields: Any, records: Any, at: int) -> Any:
    entries = shape.zeros
    for index in range(len(entries)):
        stored = records[at + fields[index, 0]] >> fields[index, 1] & fields[index, 2]
        entries = replace(entries, index, stored + fields[index, 3])
    return from_entries(rules.example, entries)


def rehash(shape: Any, old: Any, table: Any, tag: int, slot_bits: int) -> None:
    for at in range(0, len(old), shape.words):
        if old[at] & tag:
            slot = find(shape, table, old, at, tag, slot_bits)
            store(shape, table, slot, old, at, tag, old[at] & tag)


class Misfit(Exception):
    """A position has outgrown the packing."""


def with_packing(compiler: Compiler[P], tag_bits: int, work: Callable[[Packing], T]) -> T:
    """Do some work with a packing fitted to the sample, and start again if that proves narrow."""
    known = [entries_of(compiler.job.key(position)) for position in compiler.sample]
    while True:
        try:
            return work(Packing.fitting(known, tag_bits))
        except Misfit as misfit:
            # Leave room, so that a number that keeps growing costs few new starts.
            columns = zip(misfit.args[0], *known, strict=True)
            known.append([e if min(c) <= e <= max(c) else _beyond(e) for e, *c in columns])


def _beyond(entry: int) -> int:
    return max(-(2**63), min(4 * entry, 2**63 - 1))


def _zeros(words: int) -> tuple[Ints, mmap.mmap]:
    """An array whose pages can be given back one by one."""
    flags = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        pages = mmap.mmap(-1, 8 * words, **flags)
    except OSError:
        raise MemoryError from None
    with suppress(AttributeError, OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, np.int64), pages


class HashTable(Generic[P]):
    """Owns the table's memory, and accounts for the solver's other arrays."""

    def __init__(self, compiler: Compiler[P], packing: Packing) -> None:
        self.compiler, self.job, self.packing = compiler, compiler.job, packing
        self.tag, self.slot_bits = (1 << packing.tag_bits) - 1, FIRST_SLOT_BITS
        self.slots, self._pages = _zeros(packing.words << self.slot_bits)
        self.fields = packing.for_kernels()
        self.misfit = np.zeros(len(packing.fields), np.int64)
        self._taken, self._allowed = self.slots.nbytes, 0

    def compile(self, function: Callable[..., Any], *examples: Any) -> Any:
        """Compile a kernel whose first arguments are the rules and the shape."""
        shape, slots = {"shape": Shape(self.packing.words, len(self.packing.fields))}, self.slots
        kernels: list[Kernel] = [
            (function, {"rules": self.compiler.rules, **shape}, examples),
            (rehash, shape, (slots, slots, 0, 0)),
            (find, shape, (slots, slots, 0, 0, 0)),
        ]
        compiled, self._rehash, self._find = self.compiler.compile(*kernels)
        return compiled

    @property
    def settings(self) -> tuple[int, int, int]:
        """The mask of the tag, the bits of a slot's number, and how many records there may be."""
        load = SMALL_LOAD if self._is_small(2) else LOAD
        return self.tag, self.slot_bits, int(load * 2**self.slot_bits)

    def _is_small(self, times: int) -> bool:
        return times * self.slots.nbytes <= min(SMALL, (self.job.limits.memory or SMALL * 8) // 8)

    def take(self, more: int, meter: Meter, briefly: int = 0) -> None:
        self._taken += more
        if self._taken + briefly > min(NEGLIGIBLE, self.job.limits.memory or NEGLIGIBLE):
            self._allowed = self._allowed or self.job.limits.allowance()
            if self._taken + briefly > self._allowed:
                raise meter.out_of_memory(self._allowed)

    def doubled(self, array: Any, meter: Meter) -> Any:
        self.take(array.nbytes, meter, briefly=array.nbytes)
        return np.pad(array, [(0, len(array))] + [(0, 0)] * (array.ndim - 1))

    def grow(self, meter: Meter) -> None:
        """The new table fills from the front as the old one empties, so both never stand whole."""
        doublings = 2 if self._is_small(4) else 1
        self.take(self.slots.nbytes * (2**doublings - 1), meter)
        old, pages, step = self.slots, self._pages, CHUNK * self.packing.words
        slots, self._pages = _zeros(len(old) << doublings)
        self.slots, self.slot_bits = slots, self.slot_bits + doublings
        for at in range(0, len(old), step):
            self._rehash(old[at : at + step], slots, self.tag, self.slot_bits)
            with suppress(AttributeError):
                pages.madvise(mmap.MADV_DONTNEED, 8 * at, 8 * step)
            self.job.limits.check_time()

    def record(self, key: P) -> Ints:
        if fault := shape_fault(key, self.job.position):
            raise NotCompiled(fault)
        if (words := self.packing.pack(entries_of(key))) is None:
            raise Misfit(entries_of(key))
        return np.array(words, np.uint64).view(np.int64)

    def insert(self, record: Ints, tag: int) -> None:
        slot = self._find(self.slots, record, 0, self.tag, self.slot_bits)
        self.slots[slot : slot + len(record)] = record
        self.slots[slot] |= tag

    def tag_of(self, key: P) -> int:
        try:
            slot = self._find(self.slots, self.record(key), 0, self.tag, self.slot_bits)
        except (Misfit, NotCompiled):
            return 0
        return int(self.slots[slot]) & self.tag

    def records(self, least_tag: int) -> Iterator[tuple[Ints, Ints]]:
        """Runs of the records with at least this tag, and by how much their tags exceed it."""
        rows = self.slots.reshape(-1, self.packing.words)
        for at in range(0, len(rows), CHUNK):
            excess = (rows[at : at + CHUNK, 0] & self.tag) - least_tag
            found = np.flatnonzero(excess >= 0)
            yield rows[at : at + CHUNK][found], excess[found]

    def positions(self, records: Ints) -> list[P]:
        rows = self.packing.unpack(records.reshape(-1, self.packing.words).view(np.uint64))
        return [from_entries(self.job.position, entries) for entries in rows.tolist()]
