"""The search, in the part of Python that compiles. It is translated together with the rules.

In `table` (solvers/hashed.py) a record's tag is ON_STACK, or its worth plus STORED. `pending` holds
what each position on the stack waits for, as records, and `frames` has a row for each level:

    pending   | start | its options ... | options of one of those ... |
                          ^ AT          ^ END

The loop is the same in every theory. A *fold*, which is fixed when the kernel is compiled, says
what a position waits for and how those worths make its own.
"""

from typing import Any, TypeAlias

from cgt.compiler.primitives import prefetch, shaped_like
from cgt.compiler.rules import CompilableRules
from cgt.model.grades import NO_MOVE, after_move, finished, improve
from cgt.model.keys import Ints
from cgt.solvers.hashed import Geometry, Shape, find, home, pack, store, unpack

ON_STACK, STORED = 1, 2
PAUSED, DONE, TABLE_FULL, STACK_FULL, NO_FIT, CYCLE = range(6)
AT, END, SO_FAR, SLOT = range(4)  # the columns of a frame; the state starts with the first three
DEPTH, COUNT = 3, 4  # and goes on with these
MOVED = -1  # in place of a slot, once the table has grown

PREFETCHED = 16  # records of each position

Arrays: TypeAlias = tuple[Ints, Ints, Ints, Ints, Ints, Ints]


def search(
    rules: CompilableRules,
    fold: "Grades | Mex",
    shape: Shape,
    arrays: Arrays,
    geometry: Geometry,
    capacity: int,
    settings: Any,
    work: int,
) -> int:
    """Go on with the search for about `work` records, and say why it stopped."""
    fields, table, pending, frames, state, _ = arrays
    tag, _, _ = geometry
    at, end, so_far = state[AT], state[END], state[SO_FAR]
    depth, count = state[DEPTH], state[COUNT]
    status = PAUSED
    while work > 0 and status == PAUSED:
        work -= 1
        # The start has all its options settled, since its best moves will be asked for.
        if at == end or (fold.is_enough(so_far, settings) and depth > 1):
            if depth == 0:
                status = DONE
                break
            depth -= 1
            at, first, slot = frames[depth, AT], frames[depth, END], frames[depth, SLOT]
            worth = fold.close(rules, shape, arrays, at, first, end, so_far, tag, settings)
            assert worth + STORED <= tag
            if slot == MOVED:
                slot = find(shape, table, pending, at, geometry)
            table[slot] += worth + STORED - ON_STACK
            so_far = fold.take(frames[depth, SO_FAR], worth, pending, at, settings)
            at, end = at + shape.words, first
            continue
        slot = find(shape, table, pending, at, geometry)
        if table[slot] & tag >= STORED:
            so_far = fold.take(so_far, (table[slot] & tag) - STORED, pending, at, settings)
            at += shape.words
        elif table[slot] & tag == ON_STACK:
            status = CYCLE
        elif count == capacity:
            status = TABLE_FULL
        elif depth == len(frames):
            status = STACK_FULL
        else:
            position = unpack(rules, shape, fields, pending, at)
            status, top, at_first = fold.expand(rules, shape, arrays, position, end, geometry)
            if status == PAUSED:
                store(shape, table, slot, pending, at, tag, ON_STACK)
                frames[depth, AT], frames[depth, END] = at, end
                frames[depth, SO_FAR], frames[depth, SLOT] = so_far, slot
                work -= top - end
                at, end, so_far = end, top, at_first
                depth, count = depth + 1, count + 1
    state[AT], state[END], state[SO_FAR] = at, end, so_far
    state[DEPTH], state[COUNT] = depth, count
    return status


def push(shape: Shape, arrays: Arrays, key: Any, first: int, top: int, geometry: Geometry) -> int:
    """Write a key at `top` of `pending`, where its position's records start at `first`."""
    fields, table, pending, _, _, misfit = arrays
    if top + shape.words > len(pending):
        return STACK_FULL
    if not pack(shape, fields, key, pending, top, misfit):
        return NO_FIT
    if top - first < PREFETCHED * shape.words:
        prefetch(table, home(shape, pending, top, geometry))
    return PAUSED


class Grades:
    """grade = the best that a move offers.

    A position waits for its options, whose tags say whether the turn passes. `so_far` is the best
    grade. The settings are what a move adds to a grade, and the grade at which to stop looking.
    """

    def expand(
        self,
        rules: CompilableRules,
        shape: Shape,
        arrays: Arrays,
        position: Any,
        first: int,
        geometry: Geometry,
    ) -> tuple[int, int, int]:
        """Push what a position waits for. Returns a status, the new end, and the first `so_far`."""
        _, _, pending, _, _, _ = arrays
        top = first
        for found in rules.game.options(position):
            option = shaped_like(rules.example, found)
            status = push(shape, arrays, rules.key(option), first, top, geometry)
            if status != PAUSED:
                return status, top, NO_MOVE
            pending[top] |= rules.passes_turn(position, option)
            top += shape.words
        return PAUSED, top, NO_MOVE

    def take(self, so_far: int, grade: int, pending: Ints, at: int, settings: Any) -> int:
        """Take in the worth of the record `at`."""
        step, _ = settings
        return improve(so_far, after_move(grade, pending[at] & 1 == 1, step))

    def is_enough(self, so_far: int, settings: Any) -> bool:
        _, enough = settings
        return bool(so_far == enough)

    def close(
        self,
        rules: CompilableRules,
        shape: Shape,
        arrays: Arrays,
        at: int,
        first: int,
        end: int,
        so_far: int,
        tag: int,
        settings: Any,
    ) -> int:
        """The worth of the record `at`, which has waited for those from `first` up to `end`."""
        fields, _, pending, _, _, _ = arrays
        if so_far == NO_MOVE:
            return finished(rules.result(unpack(rules, shape, fields, pending, at)))
        return so_far


class Mex:
    """Grundy value = the least number that is not the XOR of some option's parts.

    A position waits for the parts of its options. Bit 0 of a tag is set on an option's last part,
    and the other bits come to hold the part's value. `so_far` is 1 if some option has no parts.
    The setting is an array of scratch.
    """

    def expand(
        self,
        rules: CompilableRules,
        shape: Shape,
        arrays: Arrays,
        position: Any,
        first: int,
        geometry: Geometry,
    ) -> tuple[int, int, int]:
        _, _, pending, _, _, _ = arrays
        top, has_bare = first, 0
        for option in rules.game.options(position):
            before = top
            for part in rules.parts(shaped_like(rules.example, option)):
                key = rules.key(shaped_like(rules.example, part))
                status = push(shape, arrays, key, first, top, geometry)
                if status != PAUSED:
                    return status, top, has_bare
                top += shape.words
            if top == before:
                has_bare = 1
            else:
                pending[top - shape.words] |= 1
        return PAUSED, top, has_bare

    def take(self, so_far: int, value: int, pending: Ints, at: int, seen: Any) -> int:
        pending[at] |= value << 1
        return so_far

    def is_enough(self, so_far: int, seen: Any) -> bool:
        return False

    def close(
        self,
        rules: CompilableRules,
        shape: Shape,
        arrays: Arrays,
        at: int,
        first: int,
        end: int,
        has_bare: int,
        tag: int,
        seen: Any,
    ) -> int:
        _, _, pending, _, _, _ = arrays
        most = min((end - first) // shape.words + 1, len(seen) - 1)
        seen[: most + 1] = 0
        seen[0], total = has_bare, 0
        for part in range(first, end, shape.words):
            total ^= (pending[part] & tag) >> 1
            if pending[part] & 1:
                if total < most:
                    seen[total] = 1
                total = 0
        value = 0
        while seen[value]:
            value += 1
        assert value <= tag >> 1
        return value
