"""The two kernels of the compiled sweep, and the walk through the ways that they share.

`inherit` marks the wins by a move out of the box. `settle` then tries the moves within the boxes.

A way is held as `totals`: the tokens on stacks 0 to i. By `ranks.terms`, a rank is a sum with one
term for each total. A move adds to the totals from the stack that it lands on up to the one below
the top, so only their terms change. The term of stack 0 is linear, so one move goes the same
distance from all the ways of a run.

The kernels work on bare addresses, and check none. In the shards they keep to the exact words. In
their own buffer they may go a word before the start, and a vector past the end.
"""

from typing import NamedTuple

import numpy as np

from cgt.solvers.tuned.jit.kernel import inline, kernel
from cgt.solvers.tuned.jit.vectors import (
    BYTES,
    WORDS,
    blend,
    load,
    load_word,
    repeated,
    store,
    store_word,
)
from cgt.solvers.tuned.waldo import layout
from cgt.solvers.tuned.waldo.ranks import Ints
from cgt.solvers.tuned.waldo.transposing import into_boxes, into_lanes, pitch_for

words_for = inline(layout.words_for)


class Stacks(NamedTuple):
    """How the ways to fill the prefix, or a box, are ranked."""

    spans: Ints
    terms: Ints
    inner: int
    tokens: int


class Stretch(NamedTuple):
    """Boxes of one level with consecutive prefixes, and where they lie."""

    first: int
    boxes: int
    address: int
    batch: int  # how many of them go into lanes at a time


class Scratch(NamedTuple):
    """One thread's working memory. An int is an address, apart from the first."""

    union_bytes: int  # how much of a union is made at a time, unless one box is more
    buffer: int  # for a union of boxes, or for lanes
    squares: int
    totals: Ints
    distances: Ints  # that each move goes, from the current run
    sources: Ints  # for each stack of the prefix, the address that a move onto it leads to
    ends: Ints  # the first box after the shard that holds it
    origins: Ints  # where box 0 would be, if that shard began with it


@inline
def seek(totals: Ints, stacks: Stacks, rank: int) -> None:
    """Set the totals to the way with that rank."""
    spans = stacks.spans
    totals[len(spans) - 1] = stacks.tokens
    for top in range(len(spans) - 1, 0, -1):
        from_end, below = spans[top, totals[top]] - rank, 0
        while spans[top, below] < from_end:
            below += 1
        totals[top - 1], rank = below, spans[top, below] - from_end


@inline
def next_run(totals: Ints) -> int:
    """Step to the first way of the next run, if any. Return the highest total that changed."""
    changed = 1
    while not totals[changed]:
        changed += 1
    total = totals[changed] - 1
    for stack in range(changed + 1):
        totals[stack] = total
    return changed


# Moves out of the box


class Rows(NamedTuple):
    """Boxes in memory, `step` bytes apart."""

    address: int
    step: int


class Sources(NamedTuple):
    """Where the shards are that some moves reach: those that leave so many tokens in the box."""

    fewest: int
    most: int
    addresses: Ints  # by shard
    first_shards: Ints  # by tokens
    boxes_a_shard: Ints  # likewise


@inline
def or_all(target: int, sources: Ints, count: int, size: int) -> None:
    """Write the union of `size` bytes from each source. It reads no further: they may be files."""
    in_vectors = size - size % BYTES
    for offset in range(0, in_vectors, BYTES):
        vector = repeated(0)
        for index in range(count):
            vector |= load(sources[index] + offset)
        store(target + offset, vector)
    for offset in range(in_vectors, size, 8):
        word = 0
        for index in range(count):
            word |= load_word(sources[index] + offset)
        store_word(target + offset, word)


@inline
def unite(
    prefix: Stacks,
    ranks: range,
    left: int,
    moved: int,
    sources: Sources,
    union: Rows,
    scratch: Scratch,
) -> None:
    """For each prefix, OR the boxes that putting `moved` tokens on one of its stacks leads to."""
    totals, distances, terms = scratch.totals, scratch.distances, prefix.terms
    last, rank = len(prefix.spans) - 1, ranks.start
    distances[last] = prefix.spans[last, prefix.tokens + moved] - prefix.spans[last, prefix.tokens]
    seek(totals, prefix, rank)
    changed, ends, origins = last - 1, scratch.ends, scratch.origins
    ends[: last + 1] = 0
    first_shard, boxes_a_shard = sources.first_shards[left], sources.boxes_a_shard[left]
    while True:
        for onto in range(changed, -1, -1):
            change = terms[onto, totals[onto] + moved] - terms[onto, totals[onto]]
            distances[onto] = distances[onto + 1] + change
        boxes = min(totals[0] + 1, ranks.stop - rank)
        for onto in range(last + 1):
            reached = rank + distances[onto]
            if reached >= ends[onto]:
                shard = reached // boxes_a_shard
                ends[onto] = (shard + 1) * boxes_a_shard
                address = sources.addresses[first_shard + shard]
                origins[onto] = address - shard * boxes_a_shard * union.step
            scratch.sources[onto] = origins[onto] + reached * union.step
            boxes = min(boxes, ends[onto] - reached)
        target = union.address + (rank - ranks.start) * union.step
        or_all(target, scratch.sources, last + 1, boxes * union.step)
        rank += boxes
        if rank == ranks.stop:
            return
        totals[0] -= boxes
        changed = next_run(totals) if totals[0] < 0 else 0


@inline
def or_bits(targets: Rows, start: int, sources: Rows, bits: int, count: int) -> None:
    """OR the first `bits` bits at each source address into its target, from bit `start` on.

    Most boxes are small, so the inner loops go over the boxes.
    """
    first, last, shift = start >> 6, (start + bits - 1) >> 6, start & 63
    at = first
    while at <= last:
        target, source = targets.address + 8 * at, sources.address + 8 * (at - first)
        if first < at <= last - WORDS:
            for _ in range(count):
                # The bits from the word before, in two steps as a shift by 64 is undefined.
                carried = load(source - 8) >> repeated(1) >> repeated(63 - shift)
                store(target, load(target) | load(source) << repeated(shift) | carried)
                target, source = target + targets.step, source + sources.step
            at += WORDS
        else:
            mask = -1 << shift if at == first else -1
            if at == last:
                mask &= ~(-2 << ((start + bits - 1) & 63))
            for _ in range(count):
                below = (load_word(source - 8) >> 1 >> (63 - shift)) & ~(-1 << shift)
                moved = (load_word(source) << shift) | below
                store_word(target, load_word(target) | (moved & mask))
                target, source = target + targets.step, source + sources.step
            at += 1


@kernel
def inherit(
    prefix: Stacks, box: Stacks, stretch: Stretch, sources: Sources, scratch: Scratch
) -> None:
    """Mark the wins by a move onto the prefix.

    For each top, those with enough tokens on it come last, and lead to the first of the other box.
    """
    spans, tokens = box.spans, box.tokens
    box_bytes = 8 * words_for(spans[-1, tokens])
    for left in range(sources.fewest, sources.most + 1):
        union = Rows(scratch.buffer, 8 * words_for(spans[-1, left]))
        step = max(1, scratch.union_bytes // union.step)
        for done in range(0, stretch.boxes, step):
            count, first = min(step, stretch.boxes - done), stretch.first + done
            unite(prefix, range(first, first + count), left, tokens - left, sources, union, scratch)
            targets = Rows(stretch.address + done * box_bytes, box_bytes)
            for top in range(len(spans)):
                bits = spans[top, left]
                or_bits(targets, spans[top, tokens] - bits, union, bits, count)


# Moves within the boxes, in lanes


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
    """Settle the first run. Only there do moves stay within a run: each way leads to all before."""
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
        count = min(stretch.batch, stretch.boxes - done)
        boxes = stretch.address + 8 * box_words * done
        into_lanes(boxes, count, box_words, lanes, scratch.squares)
        settle_lanes(box, lanes, pitch_for(count), scratch)
        into_boxes(boxes, count, box_words, lanes, scratch.squares)
