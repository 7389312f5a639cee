"""The search, in the Python that compiles. It calls the rules by their address.

In the table (packed/probing.py) a record's tag is ON_STACK, or its value plus STORED. `pending`
holds the successors of each position on the stack, and `frames` has four words for each level:

    pending   | start | its options ... | options of one of those ... |
                          ^ AT          ^ END

The loop is the same in every theory. Its evaluator, `Folding` or `Mex`, is fixed when the kernel is
compiled, and says how the values of a position's successors make its own.
"""

from dataclasses import dataclass
from typing import TypeAlias

from cgt.compiler.library.intrinsics import call_entry, prefetch
from cgt.model.arrays import Ints
from cgt.model.flags import FLAG_BITS, KNOWN, LAST, NUMBER, PASSES, UNWRITTEN, bits_of, top_of
from cgt.model.packed_values import NO_MOVE
from cgt.model.theories import PackedFold
from cgt.solvers.packed.probing import Shape, Slots

ON_STACK, STORED = 1, 2
PAUSED, DONE, TABLE_FULL, STACK_FULL, TRAPPED, CYCLE = range(6)
FRAME = 4  # words
AT, END, SO_FAR, SLOT = range(FRAME)  # those of a frame; the state starts with the first three
DEPTH, COUNT, REPLY = 3, 4, 5  # and goes on with these
MOVED = -1  # in place of a slot, once the table has grown

PREFETCHED = 16  # records of each position


def search(
    shape: Shape,
    evaluator: "Evaluator",
    slots: Ints,
    scale: int,
    shift: int,
    pending: Ints,
    frames: Ints,
    state: Ints,
    settings: Ints,
    capacity: int,
    rules: int,
    context: int,
    work: int,
) -> int:
    """Go on with the search for about `work` records, and say why it stopped."""
    table, (words, _, tag) = Slots(shape, slots, scale, shift), shape
    at, end, so_far = state[AT], state[END], state[SO_FAR]
    depth, count, answer = state[DEPTH], state[COUNT], state[REPLY]
    status = PAUSED
    while work > 0 and status == PAUSED:
        work -= 1
        # The start has all its options settled, since its best moves will be asked for.
        if at == end or (evaluator.is_enough(so_far, settings) and depth > 1):
            if depth == 0:
                status = DONE
                break
            depth -= 1
            frame = FRAME * depth
            at, first, slot = frames[frame + AT], frames[frame + END], frames[frame + SLOT]
            value = evaluator.close(shape, pending, first, end, so_far, settings)
            assert value + STORED <= tag
            if slot == MOVED:
                slot = table.find(pending, at)
            slots[slot] += value + STORED - ON_STACK
            if depth:  # or else it is a start, which no move leads to
                so_far = evaluator.take(frames[frame + SO_FAR], value, pending, at, settings)
            at, end = at + words, first
            continue
        if evaluator.has_numbers and pending[at] & NUMBER:
            at += words
            continue
        slot = table.find(pending, at)
        if slots[slot] & tag >= STORED:
            if depth:
                so_far = evaluator.take(so_far, (slots[slot] & tag) - STORED, pending, at, settings)
            at += words
        elif slots[slot] & tag == ON_STACK:
            status = CYCLE
        elif count == capacity:
            status = TABLE_FULL
        else:
            if answer == UNWRITTEN:
                answer = call_entry(rules, context, pending, at, pending, end)
            top, frame = top_of(answer), FRAME * depth
            if answer < 0:
                status = TRAPPED
            elif top > len(pending) or frame + FRAME > len(frames):
                status = STACK_FULL
            elif bits_of(answer) == KNOWN:  # it is found in the table, next time round
                value = pending[end] >> FLAG_BITS
                assert value + STORED <= tag
                table.store(slot, pending, at, value + STORED)
                count += 1
                answer = UNWRITTEN
            else:
                for option in range(end, min(top, end + PREFETCHED * words), words):
                    prefetch(slots, table.home(pending, option))
                table.store(slot, pending, at, ON_STACK)
                frames[frame + AT], frames[frame + END] = at, end
                frames[frame + SO_FAR], frames[frame + SLOT] = so_far, slot
                at, end, so_far = end, top, evaluator.begin(bits_of(answer))
                depth += 1
                count += 1
                answer = UNWRITTEN
    state[AT], state[END], state[SO_FAR] = at, end, so_far
    state[DEPTH], state[COUNT], state[REPLY] = depth, count, answer
    return status


@dataclass(frozen=True)
class Folding:
    """The evaluator of any theory that has a fold: a position's value is that of its best move.

    `so_far` is the best packed value, or a negative number before the first move. The one setting
    is the packed value at which to stop looking.
    """

    fold: PackedFold
    words: int  # of a record

    @property
    def has_numbers(self) -> bool:
        return self.fold.reads_points

    def begin(self, bits: int) -> int:
        """Return the first `so_far`. It keeps the two bits, for a position that has no moves."""
        return NO_MOVE - bits

    def take(self, so_far: int, packed: int, pending: Ints, at: int, settings: Ints) -> int:
        """Take in the value of the record `at`. If the move has points, they follow it."""
        points = pending[at + self.words] >> FLAG_BITS if self.fold.reads_points else 0
        move_value = self.fold.after_move(packed, points, pending[at] & PASSES == PASSES)
        return move_value if so_far < 0 else self.fold.better(so_far, move_value)

    def is_enough(self, so_far: int, settings: Ints) -> bool:
        return bool(so_far == settings[0])

    def close(
        self, shape: Shape, pending: Ints, first: int, end: int, so_far: int, settings: Ints
    ) -> int:
        """Return the value of the position whose successors run from `first` up to `end`."""
        if so_far >= 0:
            return so_far
        if self.fold.reads_points:
            return self.fold.finished(pending[first] >> FLAG_BITS)
        bits = NO_MOVE - so_far
        return self.fold.finished(bits - 1)


@dataclass(frozen=True)
class Mex:
    """Grundy value = the least number that is not the XOR of some option's parts.

    The tag of a part comes to hold its value, above the flag LAST. `so_far` is 1 if some option has
    no parts. The settings are scratch, in which `close` marks the values that it has seen.

        a part in `pending`:   | its code | its Grundy value | LAST |
    """

    has_numbers = False

    @staticmethod
    def begin(bits: int) -> int:
        return bits

    @staticmethod
    def take(so_far: int, value: int, pending: Ints, at: int, seen: Ints) -> int:
        pending[at] |= value << 1
        return so_far

    @staticmethod
    def is_enough(so_far: int, seen: Ints) -> bool:
        return False

    @staticmethod
    def close(shape: Shape, pending: Ints, first: int, end: int, has_bare: int, seen: Ints) -> int:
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


Evaluator: TypeAlias = Folding | Mex
