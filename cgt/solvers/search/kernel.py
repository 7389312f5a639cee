"""The search, in the Python that compiles. It calls the rules by their address.

In the table (packed/probing.py) a record's tag is ON_STACK, or its value plus STORED. `pending`
holds the stream of each position on the stack, and `frames` has four words for each level:

    pending   | start | its options ... | options of one of those ... |
                          ^ AT          ^ END

The loop is the same in every theory. `Grades`, `Leads` or `Mex`, fixed when the kernel is compiled,
says how the values in a position's stream make its own.
"""

from typing import Any

from cgt.compiler.library.intrinsics import call_entry, prefetch
from cgt.model.flags import FLAG_BITS, LAST, NUMBER, PASSES, UNWRITTEN, bits_of, top_of
from cgt.model.grades import NO_MOVE, after_move, finished, grade_of_score, improve, score_of
from cgt.model.keys import Ints
from cgt.solvers.packed.probing import Shape, Table

ON_STACK, STORED = 1, 2
PAUSED, DONE, TABLE_FULL, STACK_FULL, TRAPPED, CYCLE = range(6)
FRAME = 4  # words
AT, END, SO_FAR, SLOT = range(FRAME)  # those of a frame; the state starts with the first three
DEPTH, COUNT, STREAM = 3, 4, 5  # and goes on with these
MOVED = -1  # in place of a slot, once the table has grown

NO_SCORE = -1 << 62
PREFETCHED = 16  # records of each position


def search(
    shape: Shape,
    values: "type[Grades | Leads | Mex]",
    slots: Ints,
    scale: int,
    shift: int,
    pending: Ints,
    frames: Ints,
    state: Ints,
    settings: Any,
    capacity: int,
    rules: int,
    context: int,
    work: int,
) -> int:
    """Go on with the search for about `work` records, and say why it stopped."""
    table, (words, _, tag) = Table(shape, slots, scale, shift), shape
    at, end, so_far = state[AT], state[END], state[SO_FAR]
    depth, count, stream = state[DEPTH], state[COUNT], state[STREAM]
    status = PAUSED
    while work > 0 and status == PAUSED:
        work -= 1
        # The start has all its options settled, since its best moves will be asked for.
        if at == end or (values.is_enough(so_far, settings) and depth > 1):
            if depth == 0:
                status = DONE
                break
            depth -= 1
            frame = FRAME * depth
            at, first, slot = frames[frame + AT], frames[frame + END], frames[frame + SLOT]
            value = values.close(shape, pending, first, end, so_far, settings)
            assert value + STORED <= tag
            if slot == MOVED:
                slot = table.find(pending, at)
            slots[slot] += value + STORED - ON_STACK
            so_far = values.take(frames[frame + SO_FAR], value, pending, at, settings)
            at, end = at + words, first
            continue
        if values.has_numbers and pending[at] & NUMBER:
            at += words
            continue
        slot = table.find(pending, at)
        if slots[slot] & tag >= STORED:
            so_far = values.take(so_far, (slots[slot] & tag) - STORED, pending, at, settings)
            at += words
        elif slots[slot] & tag == ON_STACK:
            status = CYCLE
        elif count == capacity:
            status = TABLE_FULL
        else:
            if stream == UNWRITTEN:
                stream = call_entry(rules, context, pending, at, pending, end)
            top, frame = top_of(stream), FRAME * depth
            if stream < 0:
                status = TRAPPED
            elif top > len(pending) or frame + FRAME > len(frames):
                status = STACK_FULL
            else:
                for option in range(end, min(top, end + PREFETCHED * words), words):
                    prefetch(slots, table.home(pending, option))
                table.store(slot, pending, at, ON_STACK)
                frames[frame + AT], frames[frame + END] = at, end
                frames[frame + SO_FAR], frames[frame + SLOT] = so_far, slot
                at, end, so_far = end, top, values.begin(top == end, bits_of(stream))
                depth, count, stream = depth + 1, count + 1, UNWRITTEN
    state[AT], state[END], state[SO_FAR] = at, end, so_far
    state[DEPTH], state[COUNT], state[STREAM] = depth, count, stream
    return status


class Grades:
    """grade = the best that a move offers.

    `so_far` is the best grade. The settings are what a move adds to a grade, and the grade at which
    to stop looking.
    """

    has_numbers = False

    @staticmethod
    def begin(is_empty: bool, bits: int) -> int:
        """The first `so_far`, given the two bits of a stream."""
        return finished(bits - 1) if is_empty else NO_MOVE

    @staticmethod
    def take(so_far: int, grade: int, pending: Ints, at: int, settings: Any) -> int:
        """Take in the value of the record `at`."""
        return improve(so_far, after_move(grade, pending[at] & PASSES == PASSES, settings[0]))

    @staticmethod
    def is_enough(so_far: int, settings: Any) -> bool:
        return bool(so_far == settings[1])

    @staticmethod
    def close(shape: Shape, pending: Ints, first: int, end: int, so_far: int, settings: Any) -> int:
        """The value of the position whose stream runs from `first` up to `end`."""
        return so_far


class Leads:
    """score = the most that a move gains, with its option's score added or taken away.

    `so_far` is the best score, and the table holds it as a grade. The one setting is the words of a
    record, since the points of a move follow its option.
    """

    has_numbers = True

    @staticmethod
    def begin(is_empty: bool, bits: int) -> int:
        return NO_SCORE

    @staticmethod
    def take(so_far: int, grade: int, pending: Ints, at: int, settings: Any) -> int:
        points, score = pending[at + settings[0]] >> FLAG_BITS, score_of(grade)
        return int(max(so_far, points - score if pending[at] & PASSES else points + score))

    @staticmethod
    def is_enough(so_far: int, settings: Any) -> bool:
        return False

    @staticmethod
    def close(shape: Shape, pending: Ints, first: int, end: int, so_far: int, settings: Any) -> int:
        return grade_of_score(pending[first] >> FLAG_BITS if so_far == NO_SCORE else so_far)


class Mex:
    """Grundy value = the least number that is not the XOR of some option's parts.

    The tag of a part comes to hold its value, above the flag LAST. `so_far` is 1 if some option has
    no parts. The settings are scratch.
    """

    has_numbers = False

    @staticmethod
    def begin(is_empty: bool, bits: int) -> int:
        return bits

    @staticmethod
    def take(so_far: int, value: int, pending: Ints, at: int, seen: Any) -> int:
        pending[at] |= value << 1
        return so_far

    @staticmethod
    def is_enough(so_far: int, seen: Any) -> bool:
        return False

    @staticmethod
    def close(shape: Shape, pending: Ints, first: int, end: int, has_bare: int, seen: Any) -> int:
        most = min((end - first) // shape.words + 1, len(seen) - 1)
        for value in range(most + 1):
            seen[value] = 0
        seen[0], total = has_bare, 0
        for part in range(first, end, shape.words):
            total ^= (pending[part] & shape.tag) >> 1
            if pending[part] & LAST:
                if total < most:
                    seen[total] = 1
                total = 0
        value = 0
        while seen[value]:
            value += 1
        assert value <= shape.tag >> 1
        return value
