"""The search, in the part of Python that compiles. It is translated together with the rules.

In `table` (solvers/hashed.py) a record's tag is ON_STACK, or its score plus SCORED. `pending` holds
the options of every position on the stack, as records whose tag says whether the turn passes:

    pending   | start | its options ... | options of one of those ... |
    frames      for each level: the option in hand, the end of the options, the best score so
                far, and the slot of the option in hand
"""

from typing import Any

from cgt.compiler.primitives import like, prefetch
from cgt.solvers.hashed import find, home, pack, store, unpack
from cgt.solvers.scores import NO_MOVE, finished, improve

ON_STACK, SCORED = 1, 2
PAUSED, DONE, TABLE_FULL, STACK_FULL, NO_FIT, CYCLE = range(6)
DEPTH, AT, END, BEST, COUNT = range(5)  # the state kept between calls
MOVED = -1  # in place of a slot, once the table has grown

PREFETCHED = 16  # options of each position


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
                store(shape, table, slot, pending, at, tag, ON_STACK)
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
        if not pack(shape, fields, rules.key(option), pending, top, misfit):
            return NO_FIT, top
        pending[top] |= rules.passes_turn(position, option)
        if top - end < PREFETCHED * shape.words:
            prefetch(table, home(shape, pending, top, tag, slot_bits))
        top += shape.words
    return PAUSED, top
