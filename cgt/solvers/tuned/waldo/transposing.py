"""Turn a batch of boxes into lanes, and back. For use inside kernels only.

As boxes, a batch is a matrix of bits with a row for each box. In lanes it has a row of `pitch`
bytes for each position. It is turned a strip at a time: one vector of every box.
Each 64 boxes of a strip are eight squares of 64 by 64 bits, one in each word of 64 vectors.
"""

import numpy as np

from cgt.solvers.tuned.jit.kernel import inline
from cgt.solvers.tuned.jit.vectors import (
    BYTES,
    WORDS,
    Vector,
    load,
    load_word,
    repeated,
    store,
    store_word,
)

ONES = ~np.uint64(0)


@inline
def pitch_for(boxes: int) -> int:
    return (boxes + 7) // 8


@inline
def exchange(upper: Vector, lower: Vector, gap: int) -> tuple[Vector, Vector]:
    """In two rows `gap` apart, swap the corners of each square of side 2 * gap."""
    low_halves = repeated(int(ONES // np.uint64((1 << gap) + 1)))
    differ = (upper >> repeated(gap) ^ lower) & low_halves
    return upper ^ differ << repeated(gap), lower ^ differ


@inline
def exchange_eight(first: int, gap: int) -> None:
    """Do three rounds of exchanges on eight rows `gap` apart, which stay in registers meanwhile."""
    step = gap * BYTES
    middle = first + 4 * step
    a, b, c, d = load(first), load(first + step), load(first + 2 * step), load(first + 3 * step)
    e, f, g, h = load(middle), load(middle + step), load(middle + 2 * step), load(middle + 3 * step)
    a, e = exchange(a, e, 4 * gap)
    b, f = exchange(b, f, 4 * gap)
    c, g = exchange(c, g, 4 * gap)
    d, h = exchange(d, h, 4 * gap)
    a, c = exchange(a, c, 2 * gap)
    b, d = exchange(b, d, 2 * gap)
    e, g = exchange(e, g, 2 * gap)
    f, h = exchange(f, h, 2 * gap)
    a, b = exchange(a, b, gap)
    c, d = exchange(c, d, gap)
    e, f = exchange(e, f, gap)
    g, h = exchange(g, h, gap)
    for index, row in enumerate((a, b, c, d, e, f, g, h)):
        store(first + index * step, row)


@inline
def transpose(squares: int) -> None:
    for row in range(8):
        exchange_eight(squares + row * BYTES, 8)
    for row in range(0, 64, 8):
        exchange_eight(squares + row * BYTES, 1)


@inline
def copy_words(target: int, source: int, words: int) -> None:
    """Copy some words, at most a vector of them."""
    if words == WORDS:
        store(target, load(source))
    else:
        for offset in range(0, 8 * words, 8):
            store_word(target + offset, load_word(source + offset))


@inline
def into_lanes(boxes: int, count: int, box_words: int, lanes: int, squares: int) -> None:
    """Transpose boxes into lanes. It may write up to a word past the end of the lanes."""
    pitch = pitch_for(count)
    for strip in range(0, box_words, WORDS):
        words = min(WORDS, box_words - strip)
        # The last word of a row may spill into the next row, so it is written before the others.
        for first in range((count - 1) // 64 * 64, -1, -64):
            for row in range(min(64, count - first)):
                source = boxes + 8 * ((first + row) * box_words + strip)
                copy_words(squares + row * BYTES, source, words)
            transpose(squares)
            for word in range(words):
                target = lanes + 64 * (strip + word) * pitch + first // 8
                for row in range(64):
                    store_word(target + row * pitch, load_word(squares + row * BYTES + 8 * word))


@inline
def into_boxes(boxes: int, count: int, box_words: int, lanes: int, squares: int) -> None:
    pitch = pitch_for(count)
    for strip in range(0, box_words, WORDS):
        words = min(WORDS, box_words - strip)
        for first in range(0, count, 64):
            for word in range(words):
                source = lanes + 64 * (strip + word) * pitch + first // 8
                for row in range(64):
                    store_word(squares + row * BYTES + 8 * word, load_word(source + row * pitch))
            transpose(squares)
            for row in range(min(64, count - first)):
                target = boxes + 8 * ((first + row) * box_words + strip)
                copy_words(target, squares + row * BYTES, words)
