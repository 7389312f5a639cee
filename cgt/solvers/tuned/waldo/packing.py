"""Bits in words, the lowest first."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from cgt.solvers.tuned.waldo.ranks import Bools, Ints
from cgt.tables.shards import Words

Count = TypeVar("Count", int, Ints)


def words_for(bits: Count) -> Count:
    """The words that hold a number of bits, or each of an array of numbers."""
    return (bits + 63) >> 6


def find_bits(words: Words, value: bool, most: int) -> Iterator[Ints]:
    """The indices of the bits with a value, at most `most` at a time."""
    step = 4096
    for start in range(0, len(words), step):
        found = 64 * start + np.flatnonzero(unpack(words[start : start + step]) == value)
        for first in range(0, len(found), most):
            yield found[first : first + most]


def unpack(words: Words) -> Bools:
    octets = words.astype("<u8", copy=False).view(np.uint8)
    return np.unpackbits(octets, bitorder="little").view(np.bool_)


def pack(bits: Bools) -> Words:
    octets = np.packbits(bits, bitorder="little")
    return np.pad(octets, (0, -len(octets) % 8)).view("<u8")
