"""Tarjan's search for strongly connected components, in the Python that compiles.

His stack is the stack of rows. So a component's moves lie together on top when it is found, and
the rules are run only once for each position. Components are moved from there to a *batch*, which
can be settled while the search fills another.
"""

from typing import NamedTuple

from cgt.compiler.library.intrinsics import prefetch
from cgt.model.arrays import Numbers
from cgt.model.flags import FLAG_BITS, NUMBER, PASSES
from cgt.solvers.iteration.component import (
    BOUND,
    CHANCES,
    HEADER,
    LAST_OF_THROW,
    LENGTH,
    POSITION,
    SETTLED,
    nearest_float,
)

# A lowlink is one of these, or ON_STACK more than the lowest row that a position is known to reach.
UNSEEN, POPPED, ON_STACK = range(3)

ROW, NEXT_MOVE, CHANCES_BEFORE, FRAME = range(4)  # the words of a frame, and how many those are

# The state of a search: how much of each array is used, and the rest.
COUNT, ROWS_TOP, CHANCES_TOP, PATH_TOP, BATCH_CUTS, BATCH_CHANCES = range(6)
ROOTS, NEXT_ROOT, VISITING, REPLY, STATE_WORDS = range(6, 11)

NOTHING, NO_ROOM, EXHAUSTED = -1, -2, -3  # what `step` returns, in place of a position to visit


class Batch(NamedTuple):
    """Some components, in the order that they were found.

    It has room for a chance with every word of its rows, and for a cut with every row.
    """

    rows: Numbers
    chances: Numbers
    cuts: Numbers  # where the rows of each start, and those of the last end

    @property
    def words(self) -> int:
        """The length of all the rows between its cuts."""
        return int(self.cuts[-1] - self.cuts[0])


class Stack(NamedTuple):
    """The arrays of a search. Its positions are numbered from 0 as they are met, roots first."""

    rows: Numbers
    chances: Numbers
    path: Numbers  # a frame for each position whose options are being visited
    lowlinks: Numbers
    levels: Numbers  # with `bounds`, as in a `ChanceComponent`
    bounds: Numbers
    state: Numbers
    batch: Batch

    def has_room(self, links: int) -> bool:
        """Return whether a position can be pushed that has so many links, all to new positions."""
        state = self.state
        count = state[COUNT] + links
        return bool(
            count <= min(len(self.levels), len(self.lowlinks))
            and 2 * count <= len(self.bounds)
            and state[ROWS_TOP] + HEADER + links <= len(self.rows)
            and state[CHANCES_TOP] + links <= len(self.chances)
            and state[PATH_TOP] + FRAME <= len(self.path)
        )

    def push(self, number: int, links: Numbers, count: int, bits: int) -> None:
        """Visit a position, given its successor buffer with a number in place of each code."""
        state, rows, lowlinks = self.state, self.rows, self.lowlinks
        if not count:  # the game is over
            self.bounds[2 * number] = bits / 2
            self.bounds[2 * number + 1] = 1 - bits / 2
            self.levels[number], lowlinks[number] = SETTLED, POPPED
            return
        row, frame = state[ROWS_TOP], state[PATH_TOP]
        top = row + HEADER
        for at in range(count):
            if not links[at] & NUMBER:
                is_last = at + 1 == count or links[at + 1] & NUMBER != 0
                move = (links[at] >> FLAG_BITS) << 1 | (links[at] & PASSES)
                rows[top] = move | LAST_OF_THROW * is_last
                prefetch(lowlinks, move >> 1)
                top += 1
        self.path[frame + ROW], self.path[frame + NEXT_MOVE] = row, row + HEADER
        self.path[frame + CHANCES_BEFORE] = state[CHANCES_TOP]
        rows[row + POSITION], rows[row + LENGTH] = number, top - row
        rows[row + CHANCES] = self._push_chances(links, count)
        lowlinks[number], state[ROWS_TOP], state[PATH_TOP] = ON_STACK + row, top, frame + FRAME

    def _push_chances(self, links: Numbers, count: int) -> int:
        """Return where a position's chances start. They share any equal ones that are on top."""
        chances, top = self.chances, self.state[CHANCES_TOP]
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

        At NO_ROOM, a component is on top of the stack, and does not fit in the batch.
        """
        state, rows, lowlinks = self.state, self.rows, self.lowlinks
        if not state[PATH_TOP]:
            return self._next_root()
        frame = state[PATH_TOP] - FRAME
        row = self.path[frame + ROW]
        number = rows[row + POSITION]
        for at in range(self.path[frame + NEXT_MOVE], row + rows[row + LENGTH]):
            option: int = (rows[at] & BOUND) >> 1
            if lowlinks[option] == UNSEEN:
                self.path[frame + NEXT_MOVE] = at  # to take its lowlink afterwards
                return option
            if lowlinks[option] != POPPED:
                lowlinks[number] = min(lowlinks[number], lowlinks[option])
        if lowlinks[number] != ON_STACK + row:
            state[PATH_TOP] = frame
        elif self._copy_to_batch(row):
            self.pop()
        else:
            return NO_ROOM
        return NOTHING

    def _next_root(self) -> int:
        root: int = self.state[NEXT_ROOT]
        if root == self.state[ROOTS]:
            return EXHAUSTED
        self.state[NEXT_ROOT] += 1
        return root if self.lowlinks[root] == UNSEEN else NOTHING

    def _copy_to_batch(self, start: int) -> bool:
        """Add the rows from `start` to the batch, with their chances, if they fit."""
        state, rows, batch, stop = self.state, self.rows, self.batch, self.state[ROWS_TOP]
        top, first = batch.cuts[state[BATCH_CUTS]], state[CHANCES_TOP]
        if top + stop - start > len(batch.rows):
            return False
        row = start
        while row < stop:
            first = min(first, rows[row + CHANCES])
            row += rows[row + LENGTH]
        shift = state[BATCH_CHANCES] - first
        for at in range(first, state[CHANCES_TOP]):
            batch.chances[at + shift] = self.chances[at]
        for at in range(stop - start):
            batch.rows[top + at] = rows[start + at]
        row, top = top, top + stop - start
        while row < top:
            batch.rows[row + CHANCES] += shift
            row += batch.rows[row + LENGTH]
        state[BATCH_CHANCES] = state[CHANCES_TOP] + shift
        state[BATCH_CUTS] += 1
        batch.cuts[state[BATCH_CUTS]] = top
        return True

    def pop(self) -> None:
        """Drop the component that is on top. Its rows stay as they are until the next push."""
        state, frame = self.state, self.state[PATH_TOP] - FRAME
        start = row = self.path[frame + ROW]
        while row < state[ROWS_TOP]:
            self.lowlinks[self.rows[row + POSITION]] = POPPED
            row += self.rows[row + LENGTH]
        state[ROWS_TOP], state[PATH_TOP] = start, frame
        state[CHANCES_TOP] = self.path[frame + CHANCES_BEFORE]
