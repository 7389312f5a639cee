"""Bit vectors inside kernels."""

import numpy as np

from cgt.solvers.tuned.jit.bits import pext, popcount
from cgt.solvers.tuned.jit.kernel import inline
from cgt.solvers.tuned.waldo import packing
from cgt.tables.shards import Words

ZERO, ONE = np.uint64(0), np.uint64(1)
ONES = ~ZERO

words_for = inline(packing.words_for)


@inline
def low_bits(count: int) -> np.uint64:
    """A word whose lowest `count` bits are set, for a count from 1 to 64."""
    return ONES >> np.uint64(64 - count)


@inline
def carry(word: np.uint64, shift: int) -> np.uint64:
    """The bits that `word << shift` loses. Two steps, as a shift by 64 is undefined."""
    return word >> ONE >> np.uint64(63 - shift)


@inline
def clear(words: Words) -> None:
    for i in range(len(words)):
        words[i] = ZERO


@inline
def invert(words: Words, bits: int) -> None:
    """Invert a vector of `bits` bits, and zero the rest of its last word."""
    for i in range(words_for(bits)):
        words[i] = ~words[i]
    words[(bits - 1) >> 6] &= low_bits(((bits - 1) & 63) + 1)


@inline
def or_words(target: Words, source: Words) -> None:
    """OR the start of `source` into all of `target`."""
    for i in range(len(target)):
        target[i] |= source[i]


@inline
def or_bits(target: Words, start: int, source: Words, bits: int) -> None:
    """OR the first `bits` bits of `source` into `target`, from bit `start` on."""
    target, shift = target[start >> 6 :], start & 63
    last = (bits - 1) >> 6
    tail = source[last] & low_bits(bits - 64 * last)
    if last:
        target[0] |= source[0] << np.uint64(shift)
        for i in range(last - 1):
            target[i + 1] |= source[i + 1] << np.uint64(shift) | carry(source[i], shift)
        target[last] |= carry(source[last - 1], shift)
    target[last] |= tail << np.uint64(shift)
    if carry(tail, shift):
        target[last + 1] |= carry(tail, shift)


@inline
def copy_bits(target: Words, source: Words, start: int) -> None:
    """Fill `target` from bit `start` of `source` on, with zeros past its end."""
    source, shift = source[start >> 6 :], start & 63
    for i in range(len(target)):
        following = source[i + 1] if i + 1 < len(source) else ZERO
        target[i] = source[i] >> np.uint64(shift) | following << ONE << np.uint64(63 - shift)


@inline
def compress_union(run: Words, other: Words, mask: Words) -> None:
    """Replace `run` with the bits of `run | other` under `mask`, over the length of `other`."""
    pending, length = ZERO, 0
    for i in range(len(other)):
        kept = pext(run[i] | other[i], mask[i])
        shift = length & 63
        pending |= kept << np.uint64(shift)
        run[np.uint64(length) >> np.uint64(6)] = pending  # unsigned, so no test for wrapping
        added = popcount(mask[i])
        pending = carry(kept, shift) if shift + added >= 64 else pending
        length += added
    run[length >> 6] = pending
