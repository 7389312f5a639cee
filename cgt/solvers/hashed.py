"""A hash table of packed positions, for the compiled solvers.

It holds records (model/keys.py), and probes linearly. A record's tag is 0 in an empty slot; what
else it means is up to the solver. The functions are in the part of Python that compiles.
"""

import mmap
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.primitives import entries_of, from_entries
from cgt.compiler.rules import CompilableRules, Compiler, Kernel, shape_fault
from cgt.compiler.source import NotCompiled
from cgt.model.keys import LEAST, MASK, SHIFT, WORD, Ints, Packing
from cgt.protocol import P, replace
from cgt.runtime.progress import Meter

T = TypeVar("T")
Entry = TypeVar("Entry", bound=np.generic)

# The mask of the tag, then `scale` and `shift`: there are scale * 2**(HASH_BITS - shift) slots.
Geometry: TypeAlias = tuple[int, int, int]

MIXER = -0x61C8864680B583EB  # 2**64 over the golden ratio
HASH_BITS, SCALE_BITS = 52, 10  # so that their product fits a word
LOAD = 0.68  # at which the table grows
LAST_LOAD = 0.92  # once there is no memory to grow into
SMALL, SMALL_LOAD = 1 << 27, 0.3  # up to so many bytes, spend memory on speed
FIRST_SLOTS = 1 << 12
SHARE_OF_ROOM = 0.95  # that an array takes of the last of the memory, leaving some to the others
LEAST_GROWTH = 0.02  # of an array, to be worth moving it
CHUNK = 1 << 18  # records at a time, where a whole table is gone through


class Shape:
    """What is fixed when the kernel is compiled."""

    def __init__(self, words: int, entries: int) -> None:
        self.words, self.zeros = words, (0,) * entries


def home(shape: Shape, records: Ints, at: int, geometry: Geometry) -> int:
    """Where probing for a record starts. The top bits of the hash keep their order on growth."""
    tag, scale, shift = geometry
    mixed: int = records[at] & ~tag
    for word in range(1, shape.words):
        mixed = (mixed ^ mixed >> 32) * MIXER + records[at + word]
    mixed = (mixed ^ mixed >> 32) * MIXER
    mixed = (mixed ^ mixed >> 29) * MIXER
    top_bits = mixed >> (64 - HASH_BITS) & (1 << HASH_BITS) - 1
    return (top_bits * scale >> shift) * shape.words


def find(shape: Shape, table: Ints, records: Ints, at: int, geometry: Geometry) -> int:
    """The slot that holds a record, or the empty one where it belongs."""
    tag, _, _ = geometry
    slot = home(shape, records, at, geometry)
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


def pack(shape: Shape, fields: Ints, position: Any, records: Ints, at: int, misfit: Ints) -> bool:
    """Write a position as a record with no tag. One that does not fit is left in `misfit`."""
    records[at] = word = excess = 0
    for index, entry in enumerate(entries_of(position)):
        stored = entry - fields[index, LEAST]
        excess |= stored & ~fields[index, MASK]
        if shape.words > 1:
            word = (word if fields[index, SHIFT] else 0) | stored << fields[index, SHIFT]
            records[at + fields[index, WORD]] = word
        else:
            word |= stored << fields[index, SHIFT]
    if shape.words == 1:
        records[at] = word
    if excess:
        for index, entry in enumerate(entries_of(position)):
            misfit[index] = entry
    return excess == 0


def store(
    shape: Shape, table: Ints, slot: int, records: Ints, at: int, tag: int, value: int
) -> None:
    """Copy a record into a slot, with `value` as its tag."""
    for word in range(shape.words):
        table[slot + word] = records[at + word]
    table[slot] = table[slot] & ~tag | value


def unpack(rules: CompilableRules, shape: Shape, fields: Ints, records: Ints, at: int) -> Any:
    entries = shape.zeros
    for index in range(len(entries)):
        stored = records[at + fields[index, WORD]] >> fields[index, SHIFT] & fields[index, MASK]
        entries = replace(entries, index, stored + fields[index, LEAST])
    return from_entries(rules.example, entries)


def rehash(shape: Shape, old: Ints, table: Ints, geometry: Geometry) -> None:
    tag, _, _ = geometry
    for at in range(0, len(old), shape.words):
        if old[at] & tag:
            store(shape, table, find(shape, table, old, at, geometry), old, at, tag, old[at] & tag)


class Misfit(Exception):
    """A position has outgrown the packing."""


def with_packing(compiler: Compiler[P], tag_bits: int, work: Callable[["HashTable[P]"], T]) -> T:
    """Do some work with a packing fitted to the sample, and start again if that proves narrow."""
    known = [entries_of(compiler.job.key(position)) for position in compiler.sample]
    while True:
        try:
            return work(HashTable(compiler, Packing.fitting(known, tag_bits)))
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
        self.tag = (1 << packing.tag_bits) - 1
        self.fields = packing.for_kernels()
        self.misfit = np.zeros(len(packing.fields), np.int64)
        self._allocate(FIRST_SLOTS)
        self.count_afresh()

    def _allocate(self, slots: int) -> None:
        """About so many slots, all empty."""
        doublings = slots.bit_length() - SCALE_BITS
        scale = slots >> doublings
        self.geometry: Geometry = (self.tag, scale, HASH_BITS - doublings)
        self.slots, self._pages = _zeros(self.packing.words * scale << doublings)
        self._fill_to(SMALL_LOAD if self._is_small(2) else LOAD)

    def _fill_to(self, load: float) -> None:
        self._load = load
        self.capacity = int(load * len(self.slots) / self.packing.words)

    def _is_small(self, times: int) -> bool:
        return times * self.slots.nbytes <= min(SMALL, (self.job.limits.memory or SMALL * 8) // 8)

    def compile(self, function: Callable[..., int], *examples: object, **fixed: object) -> Any:
        """Compile a kernel that takes the rules and the shape."""
        shape, slots = {"shape": Shape(self.packing.words, len(self.packing.fields))}, self.slots
        kernels: list[Kernel] = [
            (function, {"rules": self.compiler.rules, **shape, **fixed}, examples),
            (rehash, shape, (slots, slots, self.geometry)),
            (find, shape, (slots, slots, 0, self.geometry)),
        ]
        compiled, self._rehash, self._find = self.compiler.compile(*kernels)
        return compiled

    # Memory

    def count_afresh(self) -> None:
        """Start a piece of work, which may take what the limits then allow."""
        self._taken = 0
        self._allowed: int | None = None

    def _room(self, wanted: int) -> int:
        """So many more bytes or, if there are not that many, nearly all that there are."""
        if self.job.limits.is_negligible(self._taken + wanted):
            return wanted
        if self._allowed is None:
            self._allowed = self.job.limits.allowance()
        left = self._allowed - self._taken
        return wanted if wanted <= left else int(SHARE_OF_ROOM * left)

    def take(self, more: int, meter: Meter) -> None:
        if self._room(more) < more:
            raise meter.out_of_memory(self._allowed or 0)
        self._taken += more

    def enlarged(self, array: NDArray[Entry], meter: Meter) -> NDArray[Entry]:
        """A copy with twice the rows, or as many as fit while both stand."""
        row_bytes = array.nbytes // len(array)
        rows = (self._room(2 * array.nbytes) - array.nbytes) // row_bytes
        rows -= rows % self.packing.words
        if rows < LEAST_GROWTH * len(array):
            raise meter.out_of_memory(self._allowed or 0)
        self._taken += rows * row_bytes
        return np.pad(array, [(0, rows)] + [(0, 0)] * (array.ndim - 1))

    def grow(self, meter: Meter) -> None:
        """Raise the capacity: by more slots while there is memory, and then by a higher load."""
        old, pages = self.slots, self._pages
        more = self._room(old.nbytes * (3 if self._is_small(4) else 1))
        if more < LEAST_GROWTH * old.nbytes:
            if self._load == LAST_LOAD:
                raise meter.out_of_memory(self._allowed or 0)
            self._fill_to(LAST_LOAD)
            return
        held = self.capacity
        self._allocate((old.nbytes + more) // (8 * self.packing.words))
        self._taken += self.slots.nbytes - old.nbytes
        if self.capacity <= held:
            self._fill_to(LAST_LOAD)
        # The new table fills from the front as the old one empties, so both never stand whole.
        step = CHUNK * self.packing.words
        for at in range(0, len(old), step):
            self._rehash(old[at : at + step], self.slots, self.geometry)
            with suppress(AttributeError):
                pages.madvise(mmap.MADV_DONTNEED, 8 * at, 8 * step)
            self.job.limits.check_time()

    # Records

    def record(self, key: P) -> Ints:
        if fault := shape_fault(key, self.job.position):
            raise NotCompiled(fault)
        if (words := self.packing.pack(entries_of(key))) is None:
            raise Misfit(entries_of(key))
        return np.array(words, np.uint64).view(np.int64)

    def insert(self, record: Ints, tag: int) -> None:
        slot = self._find(self.slots, record, 0, self.geometry)
        self.slots[slot : slot + len(record)] = record
        self.slots[slot] |= tag

    def tag_of(self, key: P) -> int:
        try:
            slot = self._find(self.slots, self.record(key), 0, self.geometry)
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
