"""A model of CPython's hash table for a set. Python iterates over a set in the order of slots.

The table holds no items. The set stores those in a sequence, in the order of their slots, so an
item's index is the *rank* of its slot: the number of slots before it that hold an item.

    words    MASK | FILL | FINGER | VERSION | HELD | USED | HELD | USED ...

Each pair of words has a bit for each of 32 slots. A slot that is used but not held is a *dummy*:
its item was removed. The names, and the probing, are those of CPython's `Objects/setobject.c`.
"""

import ctypes
import sys

from cgt.compiler.library.intrinsics import new_words, popcount, wrapping
from cgt.compiler.library.marks import noinline
from cgt.compiler.library.protocols import IntArray

# Whether this is a version of Python whose sets the tests compare with this model.
IS_PYTHON_KNOWN = (
    sys.implementation.name == "cpython"
    and sys.hash_info.width == 64
    and sys.version_info < (3, 16)
    and "t" not in getattr(sys, "abiflags", "")  # free threading
)

MASK = 0  # one less than the number of slots
FILL = 1  # how many slots are used
FINGER = 2  # where `pop` looks first
VERSION = 3  # counts the changes
HELD, USED = 4, 5

LEAST_SLOTS = 8
LINEAR_PROBES, PERTURB_SHIFT = 9, 5
LINEAR_WINDOW = (2 << LINEAR_PROBES) - 1  # a bit for the first slot, and for each of those
NO_SLOT = -1


def new_table(slots: int) -> IntArray:
    """Make an empty table. The number of slots is a power of two."""
    table = new_words(_words_for(slots))
    table[MASK] = slots - 1
    table[FILL] = table[FINGER] = table[VERSION] = table[HELD] = table[USED] = 0
    for word in range(USED + 1, _words_for(slots)):
        table[word] = 0
    return table


def copy_slots(target: IntArray, source: IntArray) -> None:
    """Give a table the contents of another of its size."""
    target[FILL] = source[FILL]
    for word in range(HELD, _words_for(source[MASK] + 1)):
        target[word] = source[word]


def _words_for(slots: int) -> int:
    return HELD + 2 * (slots + 31 >> 5)


def _pair(slot: int) -> int:
    return slot >> 5 << 1


def _bit(slot: int) -> int:
    return wrapping("shl", 1, slot & 31)


def is_used(table: IntArray, slot: int) -> bool:
    return bool(table[USED + _pair(slot)] & _bit(slot))


def claim(table: IntArray, hashed: int) -> int:
    """Take the slot in which Python would put a new item with this hash, and return it."""
    slot = hashed & table[MASK]
    if is_used(table, slot):
        slot = _probe(table, hashed)
    if not is_used(table, slot):
        table[FILL] += 1
    table[USED + _pair(slot)] |= _bit(slot)
    table[HELD + _pair(slot)] |= _bit(slot)
    table[VERSION] += 1
    return slot


@noinline
def claim_all(table: IntArray, hashes: IntArray, count: int) -> None:
    """Fill an empty table, and replace each of `count` hashes by the rank of its slot."""
    if table[MASK] < 32:
        _claim_all_in_one_word(table, hashes, count)
        return
    for index in range(count):
        hashes[index] = claim(table, hashes[index])
    for index in range(count):
        hashes[index] = rank(table, hashes[index])


def _claim_all_in_one_word(table: IntArray, hashes: IntArray, count: int) -> None:
    mask, used = table[MASK], 0
    for index in range(count):
        perturb = hashes[index]
        first = perturb & mask
        while True:
            probed = LINEAR_WINDOW if first <= mask - LINEAR_PROBES else 1
            if unused := wrapping("shl", probed, first) & ~used:
                break
            perturb = wrapping("lshr", perturb, PERTURB_SHIFT)
            first = _next_probe(first, perturb) & mask
        hashes[index] = lowest = unused & wrapping("sub", 0, unused)
        used |= lowest
    for index in range(count):
        hashes[index] = popcount(used & wrapping("sub", hashes[index], 1))
    table[HELD] = table[USED] = used
    table[FILL] = count


def _next_probe(slot: int, perturb: int) -> int:
    return wrapping("add", wrapping("mul", slot, 5), perturb + 1)


@noinline
def _probe(table: IntArray, hashed: int) -> int:
    """Find the first unused slot for a hash; or the last dummy on the way there, if any."""
    mask, perturb, dummy = table[MASK], hashed, NO_SLOT
    first = hashed & mask
    while True:
        last = first + LINEAR_PROBES if first + LINEAR_PROBES <= mask else first
        for slot in range(first, last + 1):
            if not is_used(table, slot):
                return slot if dummy == NO_SLOT else dummy
            if not table[HELD + _pair(slot)] & _bit(slot):
                dummy = slot
        perturb = wrapping("lshr", perturb, PERTURB_SHIFT)
        first = _next_probe(first, perturb) & mask


def vacate(table: IntArray, index: int) -> int:
    """Leave a dummy in the slot of the item at an index, and return that slot."""
    pair = 0
    while index >= popcount(table[HELD + pair]):
        index -= popcount(table[HELD + pair])
        pair += 2
    later = table[HELD + pair]
    for _ in range(index):
        later &= later - 1
    bit = later & -later
    table[HELD + pair] ^= bit
    table[VERSION] += 1
    return (pair >> 1 << 5) + popcount(bit - 1)


def rank(table: IntArray, slot: int) -> int:
    """Count the slots before this one that hold an item."""
    count = popcount(table[HELD + _pair(slot)] & _bit(slot) - 1)
    for earlier in range(slot >> 5):
        count += popcount(table[HELD + 2 * earlier])
    return count


def resize_threshold(slots: int) -> int:
    """Return the number of used slots at which Python resizes a table."""
    return ((slots - 1) * 3 + 4) // 5


def needs_resize(table: IntArray, more: int) -> bool:
    """Say whether Python would resize a table once `more` further slots were used."""
    return (table[FILL] + more) * 5 >= table[MASK] * 3


class _Entry(ctypes.Structure):
    _fields_ = (("key", ctypes.c_void_p), ("hash", ctypes.c_ssize_t))


class _SetFields(ctypes.Structure):
    """The start of `PySetObject`, in CPython's `setobject.h`, after what every object has."""

    _fields_ = (
        ("fill", ctypes.c_ssize_t),
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("table", ctypes.POINTER(_Entry)),
    )


def table_of_constant(items: object) -> list[int]:
    """Read the hash table of one of Python's own sets or frozensets, at compile time."""
    real = _SetFields.from_address(id(items) + object.__basicsize__)
    table = [0] * _words_for(real.mask + 1)
    table[MASK], table[FILL] = real.mask, real.fill
    for slot, entry in enumerate(real.table[: real.mask + 1]):
        if entry.key:
            table[USED + _pair(slot)] |= 1 << slot % 32
            if entry.hash != -1:  # which marks a dummy
                table[HELD + _pair(slot)] |= 1 << slot % 32
    return table
