"""The recurrence of the compiled sweep.

Fix the top stack of a box, and its upper stacks below the top. Let P(m) be the losses with m
tokens on the top, and Rj(m) the positions among those that win by a move onto inner stack j.
Adding a token to a stack keeps positions in order, so with Rj(0) empty:

    Rj(m) = compress(P(m − 1) | Rj(m − 1), by the mask "stack j holds a token")
    P(m)  = ~(R0(m) | R1(m) | … | the wins by a move onto any other stack)

A move onto any other stack leaves the inner stacks alone, so those wins are plain ORs of losses.
A box starts as zeros and collects its wins; each block is inverted when it has them all.
"""

from typing import NamedTuple

from cgt.solvers.tuned.jit.kernel import inline, lean_kernel
from cgt.solvers.tuned.waldo.ranks import Ints
from cgt.solvers.tuned.waldo.vectors import (
    clear,
    compress_union,
    copy_bits,
    invert,
    or_bits,
    or_words,
    words_for,
)
from cgt.tables.shards import Words


class Masks(NamedTuple):
    """From words[j, starts[s]] on: the positions of a block of s tokens with one on stack j."""

    words: Words
    starts: Ints


@lean_kernel
def fill_masks(masks: Masks, spans: Ints, ones: Words) -> None:
    """The positions with a given top repeat those of one token fewer, with one more on the top."""
    inner = len(masks.words)
    for stack in range(inner):
        for tokens in range(1, spans.shape[1]):
            mask = masks.words[stack][masks.starts[tokens] :]
            fewer = masks.words[stack][masks.starts[tokens - 1] :]
            for top in range(stack, inner):
                bits = spans[top, tokens - 1]
                or_bits(mask, spans[top, tokens] - bits, ones if top == stack else fewer, bits)


@lean_kernel
def inherit(
    boxes: Words, tokens: int, targets: Ints, others: Words, left: int, sources: Ints, spans: Ints
) -> None:
    """Mark the wins by a move onto the prefix, from boxes[targets[i]] to others[sources[i]].

    For each top, those with enough tokens on it come last, and lead to the first of the other box.
    """
    for i in range(len(targets)):
        for top in range(len(spans)):
            bits = spans[top, left]
            or_bits(boxes[targets[i]], spans[top, tokens] - bits, others[sources[i]], bits)


@inline
def clear_runs(runs: Words, stacks: int, bits: int) -> None:
    for stack in range(stacks):
        clear(runs[stack][: words_for(bits)])


@inline
def step_run(runs: Words, stack: int, lost: Words, masks: Masks, tokens: int) -> None:
    """Step Rj from m − 1 to m, where `lost` is P(m − 1) and has `tokens` on the inner stacks."""
    compress_union(runs[stack], lost, masks.words[stack][masks.starts[tokens] :])


@lean_kernel
def settle_first_blocks(boxes: Words, tokens: int, spans: Ints, masks: Masks, runs: Words) -> None:
    """Solve the positions whose top is an inner stack. Here P(m) can start at any bit."""
    inner = len(masks.words)
    for i in range(len(boxes)):
        box = boxes[i]
        for top in range(1, inner):
            clear_runs(runs, top, spans[top - 1, tokens])
            start = 0
            for below in range(tokens, 0, -1):
                bits = spans[top - 1, below]
                lost = runs[inner][: words_for(bits)]
                copy_bits(lost, box, start)
                invert(lost, bits)
                start += bits
                for stack in range(top):
                    step_run(runs, stack, lost, masks, below)
                    or_bits(box, start, runs[stack], spans[top - 1, below - 1])
        invert(box, spans[inner - 1, tokens])


@inline
def block_start(spans: Ints, inner: int, chain: Ints, on_top: int, onto: int, moved: int) -> int:
    """The first word of a chain's block, after `moved` of `on_top` go onto upper stack `onto`."""
    start, below = 0, chain[0] - on_top
    for upper in range(1, len(chain)):
        total = chain[upper] - on_top + (moved if upper > onto else 0)
        start += spans[inner + upper - 1, total] - spans[inner + upper - 1, below]
        below = total
    top = inner + len(chain) - 1
    return int(start + spans[top, chain[-1]] - spans[top, below]) >> 6


@lean_kernel
def settle_chains(boxes: Words, chains: Ints, spans: Ints, masks: Masks, runs: Words) -> None:
    """Solve chains of blocks, each P(1), P(2), … for one filling of the upper stacks below the top.

    A chain lists the tokens below each upper stack, up to the top, in its P(0).
    """
    inner = len(masks.words)
    for i in range(len(boxes)):
        box = boxes[i]
        for n in range(len(chains)):
            chain = chains[n]
            bits = spans[inner - 1, chain[0]]
            lost = box[block_start(spans, inner, chain, 0, 0, 0) :][: words_for(bits)]
            clear_runs(runs, inner, bits)
            for on_top in range(1, chain[0] + 1):
                bits = spans[inner - 1, chain[0] - on_top]
                block = box[block_start(spans, inner, chain, on_top, 0, 0) :][: words_for(bits)]
                for stack in range(inner):
                    step_run(runs, stack, lost, masks, chain[0] - on_top + 1)
                    or_words(block, runs[stack])
                for onto in range(len(chain) - 1):
                    for moved in range(1, on_top + 1):
                        or_words(
                            block, box[block_start(spans, inner, chain, on_top, onto, moved) :]
                        )
                invert(block, bits)
                lost = block
