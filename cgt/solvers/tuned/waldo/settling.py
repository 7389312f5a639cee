"""The second kernel of the compiled sweep: try the moves within the boxes, in lanes."""

import numpy as np

from cgt.solvers.tuned.jit.kernel import inline, kernel
from cgt.solvers.tuned.jit.vectors import (
    BYTES,
    blend,
    load,
    repeated,
    store,
)
from cgt.solvers.tuned.waldo.ranks import Ints
from cgt.solvers.tuned.waldo.transposing import into_boxes, into_lanes, pitch_for
from cgt.solvers.tuned.waldo.walking import Scratch, Stacks, Stretch, next_run, words_for


@inline
def try_moves(start: int, size: int, distances: Ints, moves: range, are_last: bool) -> None:
    """Add to `size` bytes of wins those by some moves. After the last, the rest are losses."""
    flip = repeated(-1 if are_last else 0)
    for at in range(start, start + size, BYTES):
        before = won = load(at)
        for move in moves:
            won |= load(at + distances[np.uint64(move)])  # unsigned, so no test for wrapping
        store(at, blend(min(BYTES, start + size - at), won ^ flip, before))


@inline
def settle_first_run(lanes: int, pitch: int, tokens: int, distances: Ints) -> None:
    """Only here do moves stay within a run: each way leads to all before it."""
    for rank in range(tokens + 1):
        try_moves(lanes + rank * pitch, pitch, distances, range(rank), True)
        distances[rank] = -(rank + 1) * pitch


@inline
def settle_lanes(box: Stacks, lanes: int, pitch: int, scratch: Scratch) -> None:
    """Go through the runs in order. Taking k tokens from the top onto stack j goes the distance

        D(j, k) = D(j + 1, k) + terms[j, totals[j] + k] − terms[j, totals[j]],    D(top, k) = 0

    which is kept, in bytes, at distances[j * on_top + k − 1]. It depends only on the totals from j
    up. So a step to the next run changes it only for j up to `changed`, and for j ≥ 2 it holds
    over all the ways that share those totals.
    """
    totals, distances, terms, tokens = scratch.totals, scratch.distances, box.terms, box.tokens
    settle_first_run(lanes, pitch, tokens, distances)
    totals[:] = tokens
    rank, top, on_top = tokens + 1, 1, 0
    while True:
        changed = next_run(totals)
        if changed == len(box.spans) - 1:
            return
        if changed + 1 >= box.inner:  # a new block
            rank = 64 * words_for(rank)
        if changed + 1 >= top:  # the top has gained a token, or moved up
            top, on_top = changed + 1, tokens - totals[changed]
            for taken in range(on_top):
                distances[top * on_top + taken] = 0
        for onto in range(changed, -1, -1):
            total = totals[onto]
            for taken in range(on_top):
                move = onto * on_top + taken
                change = terms[onto, total + taken + 1] - terms[onto, total]
                distances[move] = distances[move + on_top] + change * pitch
        start = lanes + rank * pitch
        if changed >= 2:
            higher = range(2 * on_top, top * on_top)
            try_moves(start, box.spans[2, totals[2]] * pitch, distances, higher, False)
        try_moves(start, (totals[0] + 1) * pitch, distances, range(2 * on_top), True)
        rank += totals[0] + 1


@kernel
def settle(box: Stacks, stretch: Stretch, scratch: Scratch) -> None:
    """Turn boxes from the wins that they have inherited into their losses."""
    box_words, lanes = words_for(box.spans[-1, box.tokens]), scratch.buffer
    for done in range(0, stretch.boxes, stretch.batch):
        count, boxes = (
            min(stretch.batch, stretch.boxes - done),
            stretch.address + 8 * box_words * done,
        )
        into_lanes(boxes, count, box_words, lanes, scratch.squares)
        settle_lanes(box, lanes, pitch_for(count), scratch)
        into_boxes(boxes, count, box_words, lanes, scratch.squares)
