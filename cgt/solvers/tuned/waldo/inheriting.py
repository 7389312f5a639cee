"""The first kernel of the compiled sweep: mark the wins by a move out of the box."""

from typing import NamedTuple

from cgt.solvers.tuned.jit.kernel import inline, kernel
from cgt.solvers.tuned.jit.vectors import (
    BYTES,
    WORDS,
    load,
    load_word,
    repeated,
    store,
    store_word,
)
from cgt.solvers.tuned.waldo.ranks import Ints
from cgt.solvers.tuned.waldo.walking import Scratch, Stacks, Stretch, next_run, seek, words_for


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
