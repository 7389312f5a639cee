"""Find an item. What is made at run time is small, and searched; a constant gets a directory."""

import dataclasses
from collections.abc import Iterable, Mapping
from enum import Enum
from fractions import Fraction
from typing import Any

from cgt.compiler.library.marks import early
from cgt.compiler.library.primitives import (
    at,
    each_case,
    give_up,
    is_char,
    is_known,
    may_hold,
    size,
    spend,
)

ABSENT = -1
FEW = 4  # constants, which need no directory unless it is by number
DENSE = 4096  # numbers that a directory may span, beyond a few for each key
MASK = (1 << 30) - 1
UNHASHABLE = (list, set, dict)


def is_among(item: Any, items: Iterable[Any]) -> bool:
    for each in items:
        if each == item:
            return True
    return False


def index_of(container: Any, key: Any) -> int:
    """Where an item first stands, or a dict's key; or ABSENT."""
    if not is_known(container):
        return _search(container, key)
    found: int = each_case(_in_constant, key, container)
    return found


def index_of_key(container: Any, key: Any) -> int:
    """The same in a set or a dict, which raises for what has no hash."""
    if may_hold(key, UNHASHABLE) and not isinstance(key, set):
        give_up()
    return index_of(container, key)


def _key_at(container: Any, index: int) -> Any:
    return at(container, index)[0] if isinstance(container, Mapping) else at(container, index)


def _search(container: Any, key: Any) -> int:
    for index in range(size(container)):
        if _key_at(container, index) == key:
            return index
    return ABSENT


def _in_constant(key: Any, container: Any) -> int:
    directory = directory_of(container)
    if directory.by is int and isinstance(key, int):
        return _by_number(directory, key)
    if directory.by is str and is_char(key):
        return _by_number(directory, ord(key))
    if directory.by is not hash:
        return _search(container, key)
    slot = _fingerprint(key) * 40_503 >> 8 & size(directory.slots) - 1
    while (index := at(directory.slots, slot)) != ABSENT:
        if _key_at(container, index) == key:
            break
        slot = slot + 1 & size(directory.slots) - 1
    return int(index)


def _by_number(directory: "Directory", number: int) -> int:
    if directory.least <= number < directory.least + size(directory.slots):
        return int(at(directory.slots, number - directory.least))
    return ABSENT


class Directory:
    """Holds the index of each key: `by` its number, its character or its hash, or not at all."""

    def __init__(self, keys: list[Any]) -> None:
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
        if span <= DENSE + 4 * len(numbers):
            slots = [ABSENT] * max(span, 8)
            for index, number in reversed(list(enumerate(numbers))):
                slots[number - least] = index
            self.by, self.least, self.slots = by, least, tuple(slots)

    def _hash(self, keys: list[Any]) -> None:
        slots = [ABSENT] * (4 << len(keys).bit_length())
        for index, key in enumerate(keys):
            slot = fingerprint(key) * 40_503 >> 8 & len(slots) - 1
            while slots[slot] != ABSENT:
                slot = slot + 1 & len(slots) - 1
            slots[slot] = index
        self.by, self.slots = hash, tuple(slots)


@early
def directory_of(container: Iterable[Any]) -> Directory:
    return Directory(list(container))


def _has_fingerprint(key: Any) -> bool:
    if isinstance(key, tuple | frozenset):
        return all(map(_has_fingerprint, key))
    return isinstance(key, int | str) or _equals_only_its_kind(type(key))


@early
def _equals_only_its_kind(cls: type) -> bool:
    return (
        cls is type(None)
        or issubclass(cls, Enum)
        or cls.__eq__ is object.__eq__
        or (dataclasses.is_dataclass(cls))
    )


def fingerprint(key: Any) -> int:
    """A hash that is the same in Python and compiled, for equal keys."""
    if isinstance(key, int):
        return (key ^ key >> 30 ^ key >> 60) & MASK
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


def _fingerprint(key: Any) -> int:
    if may_hold(key, (float, complex, Fraction)):  # which may equal an int
        give_up()
    spend(1)
    return fingerprint(key)
