"""The shadow sweep of misère Chomp. The same functions run as plain Python and compiled.

Fix the rows above a row. Let L(n) be the tails that make a loss when that row has length n, and
S(n) its shadow. A bite that leaves n squares in the row also cuts the tail down to width n, so

    S(0)           = nothing
    S(n + 1)[tail] = (S(n) | L(n))[tail, cut to width n]

Visit the shapes in rank order, depth first. A shape is a loss if it is in no row's shadow.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from cgt.solvers.tuned.jit import Buffer

FULL = 2**64 - 1  # Numba takes it as unsigned, so all words are made from it rather than 0 or 1
NATURAL = 2**63 - 1  # masking an index with this spares Numba's sign test: 20% of the time


class Walk(NamedTuple):
    """A walk down the rows. All that has one entry a row is indexed by level."""

    bits: Buffer  # every shadow and shade, each followed by a spare word
    shadow: Buffer  # the word at which each row's shadow starts
    shade: Buffer  # the same for its shade; the first row's shade is its shadow
    length: Buffer  # of each row
    rank: Buffer  # of the shape with these lengths down to each row, and no tail
    tails: Buffer  # at [level, length], how many tails such a row has
    triples: Buffer  # the rows of each tail at level 3, up to width 63
    struck: Buffer  # 64 words of scratch
    losses: Buffer  # the ranks found by the latest call of `settle`


def settle(walk: Walk, top: int, length: int, longest: int, rank: int) -> int:
    """Settle all tails as the row at level `top` grows from `length` to `longest`.

    `rank` is that of the first such shape. Return the number of losses.
    """
    level, limit, found = top, longest, 0
    while level < top or length <= limit:
        if length > limit:
            level += 1
            length = walk.length[level] + 1
            limit = longest if level == top else walk.length[level + 1]
            continue
        tails = walk.tails[level & NATURAL, length & NATURAL]
        if cast(walk, level, length, rank, 0, tails):
            if level == 1:
                found = settle_last_row(walk, length, rank, found)
            elif level == 3 and length < 64:
                found = settle_last_three_rows(walk, length, rank, found)
            else:
                level, length, limit = level - 1, 0, length
                continue
        length, rank = length + 1, rank + tails
    return found


def settle_last_row(walk: Walk, limit: int, rank: int, found: int) -> int:
    """Settle the last row, and return the new number of losses.

    The shortest length out of the shade is a loss, and any longer one can be bitten to it.
    """
    for word in range(limit // 64 + 1):
        lit = FULL ^ walk.bits[walk.shade[1] + word]
        if lit:
            last = 64 * word + lowest_bit(lit)
            return record(walk, 1, rank + last, found) if last <= limit else found
    return found


def settle_last_three_rows(walk: Walk, limit: int, rank: int, found: int) -> int:
    """Settle the last three rows, where the time goes, under a row of fewer than 64 squares.

    Few tails (a, b, c) are out of the shade by now, and most of those are losses. So test them one
    by one: bit c of by_a[b] or of by_b is set if a bite in that row leaves a loss.
    """
    tails, by_a = walk.tails[3, limit & NATURAL], walk.struck
    for b in range(limit + 1):
        by_a[b] = 0
    by_b, lost_a, lost_b = no_bits(), -1, -1  # as of the latest loss
    for word in range((tails + 63) >> 6):
        lit = FULL ^ walk.bits[(walk.shade[3] + word) & NATURAL]
        while lit:
            tail = (64 * word + lowest_bit(lit)) & NATURAL
            lit &= lit - bit(0)
            if tail >= tails:
                break
            a, b, c = walk.triples[tail, 0], walk.triples[tail, 1], walk.triples[tail, 2]
            if a != lost_a:
                by_b, lost_b = no_bits(), -1
            if b == lost_b or (by_a[b] | by_b) & bit(c):  # a bite in row c, a or b
                continue
            found, lost_a, lost_b = record(walk, 3, rank + tail, found), a, b
            # A row as long as the bitten one may have been any longer before the bite.
            by_b |= lengths_cut_to(c, b)
            for before in range(b, (limit if b == a else b) + 1):
                by_a[before] |= lengths_cut_to(c, a)
    return found


def lengths_cut_to(length: int, width: int) -> int:
    """Set a bit for each length of row that becomes `length` when it is cut down to `width`."""
    return (FULL << length) & FULL if length == width else bit(length)


def record(walk: Walk, lowest: int, rank: int, found: int) -> int:
    """List a loss, and add it to the shadows from level `lowest` up: S(n) | L(n)."""
    for level in range(lowest, len(walk.rank)):
        tail = rank - walk.rank[level]
        walk.bits[(walk.shadow[level] + (tail >> 6)) & NATURAL] |= bit(tail & 63)
    walk.losses[found] = rank
    return found + 1


def cast(walk: Walk, level: int, length: int, rank: int, first: int, last: int) -> bool:
    """Grow a row to `length`, and shade its tails from `first`, a multiple of 64, up to `last`.

    Return whether any of them may be a loss.
    """
    level &= NATURAL
    walk.length[level], walk.rank[level] = length, rank
    widen(walk, level, length, first, last)
    return level == len(walk.rank) - 1 or merge(walk, level, rank, first, last)


def widen(walk: Walk, level: int, length: int, first: int, last: int) -> None:
    """Extend a row's shadow to the tails that its new length allows.

    The new tails come last, in runs by how many of their rows have the new length. Cutting a run
    with k such rows gives the old tails that start with k full rows: the last ones.
    """
    if length == 0:
        walk.bits[walk.shadow[level] & NATURAL] = 0
        return
    origin, narrower = 64 * walk.shadow[level], (length - 1) & NATURAL
    old = start = walk.tails[level, narrower]
    for free in range(level - 1, -1, -1):
        end = start + walk.tails[free & NATURAL, narrower]
        low, high = max(start, first), min(end, last)
        if low < high:
            append(walk.bits, origin + low, origin + old - (end - low), high - low)
        start = end


def merge(walk: Walk, level: int, rank: int, first: int, last: int) -> bool:
    """Make a row's shade from its shadow and the shade above. Return whether it has a gap."""
    bits, shadow, shade = walk.bits, walk.shadow[level], walk.shade[level]
    above = 64 * walk.shade[level + 1] + rank - walk.rank[level + 1]
    common = merged = FULL
    for word in range(first >> 6, (last + 63) >> 6):
        common &= merged
        merged = bits[(shadow + word) & NATURAL] | read(bits, above + 64 * word)
        bits[(shade + word) & NATURAL] = merged
    return bool(common != FULL or (FULL ^ merged) & (FULL >> (-last & 63)))


def append(bits: Buffer, to: int, source: int, count: int) -> None:
    """Copy earlier bits to `to`, leaving rubbish in the rest of the last word."""
    word, kept = (to & NATURAL) >> 6, to & 63
    old, new = bits[word] & (bit(kept) - bit(0)), read(bits, source) << kept
    bits[word] = (old | new) & FULL
    for more in range(1, (kept + count + 63) >> 6):
        bits[word + more] = read(bits, source - kept + 64 * more)


def read(bits: Buffer, at: int) -> int:
    """Return the 64 bits from bit `at` on."""
    word, shift = (at & NATURAL) >> 6, at & 63
    return (bits[word] >> shift | bits[word + 1] << 1 << (63 - shift)) & FULL


def no_bits() -> int:
    return FULL ^ FULL


def bit(index: int) -> int:
    return FULL >> 63 << index


def lowest_bit(word: int) -> int:
    return (word & -word).bit_length() - 1


@cache
def compiled() -> tuple[Callable[..., int], Callable[..., bool]]:
    """Compile `settle` and `cast`, for a walk made of arrays."""
    from numba.extending import overload

    from cgt.solvers.tuned.jit.bits import ctz
    from cgt.solvers.tuned.jit.kernel import inline, lean_kernel

    overload(lowest_bit, strict=False)(lambda word: lambda word: ctz(word))
    for helper in (settle_last_row, settle_last_three_rows, record, cast, widen, merge):
        inline(helper)
    for operation in (lengths_cut_to, append, read, no_bits, bit):
        inline(operation)
    return lean_kernel(settle), lean_kernel(cast)
