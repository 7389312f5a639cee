"""The search, in the part of Python that compiles. It is translated together with the rules.

`table` is a hash table of records (tables/records.py) with linear probing. A record's tag is 0 in
an empty slot, ON_STACK, or its score plus SCORED. `pending` holds the options of every position on
the stack, as records whose tag says whether the move passes the turn:

    pending   | start | its options ... | options of one of those ... |
    frames      for each level: the option in hand, the end of the options, the best score so
                far, and the slot of the option in hand
"""

from typing import Any

from cgt.game import replace
from cgt.jit.primitives import entries_of, from_entries, like, prefetch
from cgt.solvers.scores import NO_MOVE, finished, improve

ON_STACK, SCORED = 1, 2
PAUSED, DONE, TABLE_FULL, STACK_FULL, NO_FIT, CYCLE = range(6)
DEPTH, AT, END, BEST, COUNT = range(5)  # the state kept between calls
MOVED = -1  # in place of a slot, once the table has grown

MIXER = -0x61C8864680B583EB  # 2**64 over the golden ratio
PREFETCHED = 16  # options of each position


class Shape:
    """What is fixed when the kernel is compiled."""

    def __init__(self, words: int, entries: int) -> None:
        self.words, self.zeros = words, (0,) * entries


def home(shape: Any, records: Any, at: int, tag: int, slot_bits: int) -> int:
    """Where probing for a record starts. The top bits of the hash keep their order on growth."""
    mixed = records[at] & ~tag
    for word in range(1, shape.words):
        mixed = (mixed ^ mixed >> 32) * MIXER + records[at + word]
    mixed = (mixed ^ mixed >> 32) * MIXER
    mixed = (mixed ^ mixed >> 29) * MIXER
    return int(mixed >> (64 - slot_bits) & (1 << slot_bits) - 1) * shape.words  # type: ignore[no-any-return]


def find(shape: Any, table: Any, records: Any, at: int, tag: int, slot_bits: int) -> int:
    """The slot that holds a record, or the empty one where it belongs."""
    slot = home(shape, records, at, tag, slot_bits)
    while table[slot] & tag:
        differs = (table[slot] ^ records[at]) & ~tag
        for word in range(1, shape.words):
            differs |= table[slot + word] ^ records[at + word]
        if not differs:
            break
        slot += shape.words
        if slot == len(table):
            slot = 0
    return slot


def pack(shape: Any, fields: Any, position: Any, records: Any, at: int) -> bool:
    records[at] = word = excess = 0
    for index, entry in enumerate(entries_of(position)):
        stored = entry - fields[index, 3]
        excess |= stored & ~fields[index, 2]
        if shape.words > 1:
            word = (word if fields[index, 1] else 0) | stored << fields[index, 1]
            records[at + fields[index, 0]] = word
        else:
            word |= stored << fields[index, 1]
    if shape.words == 1:
        records[at] = word
    return excess == 0


def unpack(rules: Any, shape: Any, fields: Any, records: Any, at: int) -> Any:
    entries = shape.zeros
    for index in range(len(entries)):
        stored = records[at + fields[index, 0]] >> fields[index, 1] & fields[index, 2]
        entries = replace(entries, index, stored + fields[index, 3])
    return from_entries(rules.example, entries)


def search(
    rules: Any,
    shape: Any,
    arrays: Any,
    settings: tuple[int, int, int, int, int],
    work: int,
) -> int:
    """Go on with the search for about `work` options, and say why it stopped."""
    fields, table, pending, frames, state, _ = arrays
    tag, slot_bits, capacity, step, enough = settings
    depth, at, end, best, count = state[DEPTH], state[AT], state[END], state[BEST], state[COUNT]
    status = PAUSED
    while work > 0 and status == PAUSED:
        work -= 1
        # The start has all its options settled, since its best moves will be asked for.
        if at == end or (best == enough and depth > 1):
            if depth == 0:
                status = DONE
                break
            depth -= 1
            score = best
            at, end, best = frames[depth, 0], frames[depth, 1], frames[depth, 2]
            if score == NO_MOVE:
                score = finished(rules.result(unpack(rules, shape, fields, pending, at)))
            assert score + SCORED <= tag
            slot = frames[depth, 3]
            if slot == MOVED:
                slot = find(shape, table, pending, at, tag, slot_bits)
            table[slot] += score + SCORED - ON_STACK
            best = improve(best, score, pending[at] & 1 == 1, step)
            at += shape.words
            continue
        slot = find(shape, table, pending, at, tag, slot_bits)
        if table[slot] & tag >= SCORED:
            best = improve(best, (table[slot] & tag) - SCORED, pending[at] & 1 == 1, step)
            at += shape.words
        elif table[slot] & tag == ON_STACK:
            status = CYCLE
        elif count == capacity:
            status = TABLE_FULL
        elif depth == len(frames):
            status = STACK_FULL
        else:
            status, top = expand(rules, shape, arrays, at, end, tag, slot_bits)
            if status == PAUSED:
                for word in range(shape.words):
                    table[slot + word] = pending[at + word]
                table[slot] = table[slot] & ~tag | ON_STACK
                frames[depth, 0], frames[depth, 1], frames[depth, 2] = at, end, best
                frames[depth, 3] = slot
                work -= top - end
                depth, at, end, best, count = depth + 1, end, top, NO_MOVE, count + 1
    state[DEPTH], state[AT], state[END], state[BEST], state[COUNT] = depth, at, end, best, count
    return status


def expand(
    rules: Any, shape: Any, arrays: Any, at: int, end: int, tag: int, slot_bits: int
) -> tuple[int, int]:
    """Write the options of the record `at` from `end` on. Returns a status and the new end."""
    fields, table, pending, _, _, misfit = arrays
    position, top = unpack(rules, shape, fields, pending, at), end
    for found in rules.game.options(position):
        if top + shape.words > len(pending):
            return STACK_FULL, top
        option = like(rules.example, found)
        key = rules.key(option)
        if not pack(shape, fields, key, pending, top):
            for index, entry in enumerate(entries_of(key)):
                misfit[index] = entry
            return NO_FIT, top
        pending[top] |= rules.passes_turn(position, option)
        if top - end < PREFETCHED * shape.words:
            prefetch(table, home(shape, pending, top, tag, slot_bits))
        top += shape.words
    return PAUSED, top


def rehash(shape: Any, old: Any, table: Any, tag: int, slot_bits: int) -> None:
    for at in range(0, len(old), shape.words):
        if old[at] & tag:
            slot = find(shape, table, old, at, tag, slot_bits)
            for word in range(shape.words):
                table[slot + word] = old[at + word]
