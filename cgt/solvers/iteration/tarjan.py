"""Tarjan's search for strongly connected components, in the Python that compiles.

His stack is the stack of rows. So a component's moves lie together on top when it is found, and
the rules are run only once for each position. While a position is on the stack, its mark is its
lowlink: ON_STACK more than the start of the lowest row that it is known to reach.
"""

from typing import NamedTuple

from cgt.compiler.library.intrinsics import prefetch
from cgt.model.flags import FLAG_BITS, NUMBER, PASSES
from cgt.solvers.iteration.component import (
    BOUND,
    CHANCES,
    HEADER,
    LAST_OF_THROW,
    LENGTH,
    POSITION,
    POSITIONS,
    SETTLED,
    UNSEEN,
    Component,
    nearest_float,
)
from cgt.solvers.numbered import Numbers

ON_STACK = SETTLED + 1

ROW, NEXT_MOVE, CHANCES_BEFORE, FRAME = range(4)  # the words of a frame, and how many those are

# The state of a search: how much of each array is used, and the rest.
COUNT, ROWS_TOP, CHANCES_TOP, PATH_TOP, NEXT_ROOT, FOUND_STOP, VISITING, REPLY = range(8)
STATE_WORDS = 8

NOTHING, FOUND, EXHAUSTED = -1, -2, -3  # what `step` returns, in place of a position to visit


class Stack(NamedTuple):
    """The arrays of a search. Its positions are numbered from 0 as they are met."""

    component: Component
    path: Numbers  # a frame for each position whose options are being visited
    state: Numbers
    tally: Numbers

    def has_room(self, links: int) -> bool:
        """Return whether a position can be pushed that has so many links, all to new positions."""
        state, component = self.state, self.component
        count = state[COUNT] + links
        return bool(
            count <= len(component.marks)
            and 2 * count <= len(component.bounds)
            and state[ROWS_TOP] + HEADER + links <= len(component.rows)
            and state[CHANCES_TOP] + links <= len(component.chances)
            and state[PATH_TOP] + FRAME <= len(self.path)
        )

    def push(self, number: int, links: Numbers, count: int, bits: int) -> None:
        """Visit a position, given its successor buffer with a number in place of each code."""
        state, rows, marks = self.state, self.component.rows, self.component.marks
        if not count:  # the game is over
            self.component.bounds[2 * number] = bits / 2
            self.component.bounds[2 * number + 1] = 1 - bits / 2
            marks[number] = SETTLED
            return
        row, frame = state[ROWS_TOP], state[PATH_TOP]
        top = row + HEADER
        for at in range(count):
            if not links[at] & NUMBER:
                is_last = at + 1 == count or links[at + 1] & NUMBER != 0
                move = (links[at] >> FLAG_BITS) << 1 | (links[at] & PASSES)
                rows[top] = move | LAST_OF_THROW * is_last
                prefetch(marks, move >> 1)
                top += 1
        self.path[frame + ROW], self.path[frame + NEXT_MOVE] = row, row + HEADER
        self.path[frame + CHANCES_BEFORE] = state[CHANCES_TOP]
        rows[row + POSITION], rows[row + LENGTH] = number, top - row
        rows[row + CHANCES] = self._push_chances(links, count)
        marks[number], state[ROWS_TOP], state[PATH_TOP] = ON_STACK + row, top, frame + FRAME

    def _push_chances(self, links: Numbers, count: int) -> int:
        """Return where a position's chances start. They share any equal ones that are on top."""
        chances, top = self.component.chances, self.state[CHANCES_TOP]
        throws = total = 0
        for at in range(count):
            if links[at] & NUMBER:
                chances[top + throws] = nearest_float(links[at] >> FLAG_BITS)
                total += links[at] >> FLAG_BITS
                throws += 1
        is_shared = throws <= top
        for at in range(top, top + throws):
            chances[at] /= nearest_float(total)
            is_shared = is_shared and chances[at] == chances[at - throws]
        if is_shared:
            return int(top - throws)
        self.state[CHANCES_TOP] += throws
        return int(top)

    def step(self) -> int:
        """Return the next position to visit, or else leave one whose options have all been visited.

        At FOUND, a component has been popped, and must be settled before the next push. Its rows
        are those from ROWS_TOP to FOUND_STOP.
        """
        state, rows, marks = self.state, self.component.rows, self.component.marks
        if not state[PATH_TOP]:
            return self._next_root()
        frame = state[PATH_TOP] - FRAME
        row = self.path[frame + ROW]
        number, stop = rows[row + POSITION], row + rows[row + LENGTH]
        for at in range(self.path[frame + NEXT_MOVE], stop):
            option: int = (rows[at] & BOUND) >> 1
            if marks[option] == UNSEEN:
                self.path[frame + NEXT_MOVE] = at  # to take its lowlink afterwards
                return option
            if marks[option] != SETTLED:
                marks[number] = min(marks[number], marks[option])
        state[PATH_TOP] = frame
        if marks[number] != ON_STACK + row:
            return NOTHING
        state[FOUND_STOP], state[ROWS_TOP] = state[ROWS_TOP], row
        state[CHANCES_TOP] = self.path[frame + CHANCES_BEFORE]
        if state[FOUND_STOP] != stop or self._has_loop(row):
            return FOUND
        bounds = self.component.bounds
        bounds[2 * number], bounds[2 * number + 1] = self.component.evaluate(row)
        marks[number] = SETTLED
        self.tally[POSITIONS] += 1
        return NOTHING

    def _next_root(self) -> int:
        root: int = self.state[NEXT_ROOT]
        if root == self.state[COUNT]:
            return EXHAUSTED
        self.state[NEXT_ROOT] += 1
        return root if self.component.marks[root] == UNSEEN else NOTHING

    def _has_loop(self, row: int) -> bool:
        rows, has_loop = self.component.rows, False
        for at in range(row + HEADER, row + rows[row + LENGTH]):
            has_loop |= (rows[at] & BOUND) >> 1 == rows[row + POSITION]
        return has_loop
