"""Indexes for searching constant containers, which are built at compile time."""

import dataclasses
from collections.abc import Iterable, Mapping, Set
from typing import Any

from cgt.compiler.library import numpy_scalars
from cgt.compiler.library.intrinsics import at, may_hold, size, trap
from cgt.compiler.library.marks import compile_time, recursive

ABSENT = -1
FEW = 4  # up to this many keys are searched one by one, and not hashed
DENSE = 4096  # slots that a direct index may have, beyond a few for each key
MASK = (1 << 30) - 1
SCATTER = 40_503
# `fingerprint` agrees with the `==` of these. It does not with a float's, as 1.0 equals 1.
FINGERPRINTED = (int, str, tuple, frozenset, set, list, bytes, type(None), object)


def is_among(item: object, items: Iterable[object]) -> bool:
    for each in items:
        if each == item:
            return True
    return False


def index_by_hash(container: Any, slots: tuple[int, ...], key: object) -> int:
    """Find a key in a constant container, by linear probing in the slots of its index."""
    if may_hold(key, numpy_scalars.INTEGERS) and not isinstance(container, Mapping | Set):
        trap()  # Python would compare it with every item, and to NumPy 1 equals (1,)
    slot = fingerprint(key) * SCATTER >> 8 & size(slots) - 1
    while (index := at(slots, slot)) != ABSENT:
        item = at(container, index)
        if (item[0] if isinstance(container, Mapping) else item) == key:
            break
        slot = slot + 1 & size(slots) - 1
    return int(index)


class ConstantIndex:
    """Maps each key of a constant container to its index there.

    `by` says what selects a key's slot: its value (`int`), its code point (`str`) or its
    fingerprint (`hash`). If `by` is None, the container must be searched item by item.
    """

    def __init__(self, container: Iterable[Any]) -> None:
        self.container, keys = container, list(container)
        self.by: object = None
        self.least = 0
        self.slots: tuple[int, ...] = ()
        if keys and all(type(key) is int for key in keys):
            self._number(int, keys)
        elif keys and all(type(key) is str and len(key) == 1 for key in keys):
            self._number(str, list(map(ord, keys)))
        if self.by is None and len(keys) > FEW and all(map(_has_fingerprint, keys)):
            self._hash(keys)

    def _number(self, by: type, numbers: list[int]) -> None:
        least, span = min(numbers), max(numbers) - min(numbers) + 1
        if span <= DENSE + 4 * len(numbers) and abs(least) < MASK:
            slots = [ABSENT] * (span + 1)
            for index, number in reversed(list(enumerate(numbers))):
                slots[number - least] = index
            self.by, self.least, self.slots = by, least, tuple(slots)

    def _hash(self, keys: list[object]) -> None:
        slots = [ABSENT] * (4 << len(keys).bit_length())
        for index, key in enumerate(keys):
            slot = fingerprint(key) * SCATTER >> 8 & len(slots) - 1
            while slots[slot] != ABSENT:
                slot = slot + 1 & len(slots) - 1
            slots[slot] = index
        self.by, self.slots = hash, tuple(slots)


def _has_fingerprint(key: object) -> bool:
    parts = key if isinstance(key, tuple | frozenset | set) else ()
    return _has_plain_equality(type(key)) and all(map(_has_fingerprint, parts))


@compile_time
def _has_plain_equality(cls: Any) -> bool:
    """Say whether a class has the `==` of one in FINGERPRINTED, or one that `dataclass` wrote."""
    if dataclasses.is_dataclass(cls) and hasattr(cls.__eq__, "__code__"):
        return bool(cls.__eq__.__code__.co_filename == "<string>")
    return any(cls.__eq__ is each.__eq__ for each in FINGERPRINTED)


@recursive
def fingerprint(key: object) -> int:
    """Hash a key, with the same result in Python and in compiled code."""
    if isinstance(key, numpy_scalars.INTEGERS):
        return fingerprint(key.item())
    if not _has_plain_equality(type(key)):
        trap()
    if isinstance(key, int):
        number = int(key)
        return (number ^ number >> 30 ^ number >> 60) & MASK
    total = 0
    if isinstance(key, str):
        for character in key:
            total = total * 131 + ord(character) & MASK
    elif isinstance(key, tuple):
        for item in key:
            total = total * 1_009 + fingerprint(item) + 1 & MASK
    elif isinstance(key, frozenset | set):
        for item in key:
            total = total + (fingerprint(item) + 7) ** 2 % 1_000_003 & MASK
    return total
