"""CPython's `hash`, as a 64-bit build works it out. It decides where a set keeps an item."""

import dataclasses
from collections.abc import Collection
from typing import Any

from cgt.compiler.library.intrinsics import (
    any_order,
    dispatch,
    fields,
    is_known,
    size,
    to_python,
    trap,
    wrapping,
)
from cgt.compiler.library.marks import compile_time, recursive
from cgt.protocol.boards import Pieces

MODULUS = (1 << 61) - 1  # of a number's hash

# Tuples are hashed by xxHash. Its primes are written as signed words.
PRIME_1 = 11400714785074694791 - (1 << 64)
PRIME_2 = 14029467366897019727 - (1 << 64)
PRIME_5 = 2870177450012600261


def hash_of(item: object) -> int:
    return dispatch(_hash_of, item)


@recursive
def _hash_of(item: Any) -> int:
    if is_known(item):
        return _hash_of_constant(item)
    item = to_python(item)  # NumPy hashes its numbers as Python does
    if _is_hashed_as(type(item), int):
        return _hash_of_int(int(item))
    if _is_hashed_as(type(item), float) and item == int(item):
        return _hash_of_int(int(item))
    if _is_hashed_as(type(item), tuple):
        return _hash_of_tuple(item)
    if _is_hashed_by_fields(type(item)):
        return _hash_of_tuple(fields(item))
    if type(item) is frozenset:
        return _hash_of_frozenset(item)
    if type(item) is Pieces:
        return _hash_of_tuple((item.masks, item.turn))
    # Python draws these afresh for each run, so any hash is as good as its own.
    if type(item) is str:
        return _hash_of_tuple([ord(character) for character in item])
    if type(item) is bytes:
        return _hash_of_tuple(item)
    return trap()


@compile_time
def _hash_of_constant(item: object) -> int:
    return hash(item)


@compile_time
def _is_hashed_as(cls: type, base: type) -> bool:
    return bool(cls.__hash__ is base.__hash__)


@compile_time
def _is_hashed_by_fields(cls: type) -> bool:
    """Say whether `dataclass` generated this very class's `__hash__`, over all its fields."""
    code = getattr(vars(cls).get("__hash__"), "__code__", None)
    if code is None or code.co_filename != "<string>" or not dataclasses.is_dataclass(cls):
        return False
    return all(each.compare and each.hash is None for each in dataclasses.fields(cls))


def _hash_of_int(number: int) -> int:
    if not -MODULUS < number < MODULUS:
        number = number % MODULUS if number > 0 else -(-number % MODULUS)
    return -2 if number == -1 else number


def _hash_of_tuple(items: Collection[object]) -> int:
    total = PRIME_5
    for item in items:
        total = wrapping("add", total, wrapping("mul", hash_of(item), PRIME_2))
        rotated = wrapping("shl", total, 31) | wrapping("lshr", total, 33)
        total = wrapping("mul", rotated, PRIME_1)
    total = wrapping("add", total, size(items) ^ PRIME_5 ^ 3527539)
    return 1546275796 if total == -1 else total


def _hash_of_frozenset(items: Collection[object]) -> int:
    total = 0
    for item in any_order(items):
        hashed = hash_of(item)
        total ^= wrapping("mul", hashed ^ 89869747 ^ wrapping("shl", hashed, 16), 3644798167)
    total ^= wrapping("mul", size(items) + 1, 1927868237)
    total ^= wrapping("lshr", total, 11) ^ wrapping("lshr", total, 25)
    total = wrapping("add", wrapping("mul", total, 69069), 907133923)
    return 590923713 if total == -1 else total
