"""Narrow the bounds of one strongly connected component, in the Python that compiles.

Position n has two bounds. At 2n is the least chance that its mover can have, and at 2n + 1 the
least that the other player can have. Both start at 0 and rise. As play must end, their sum comes
to 1; so what it lacks, the *gap*, bounds the error.

A position's moves are in its *row* of 32-bit words:

    | its number | where its chances start | the row's length | a move | a move | ...
    a move:   | the last for its throw | the option's number | the turn passes |

A position's *level* is how many lucky throws it takes to force play out of the component. A sweep
updates one level after another, lowest first, and each of them all at once. So no result depends
on how the positions are numbered, nor on how a level is shared among threads.
"""

from typing import NamedTuple, Protocol

from cgt.compiler.library.intrinsics import prefetch
from cgt.model.arrays import Numbers

POSITION, CHANCES, LENGTH, HEADER = range(4)  # the words of a row, and how many those are
LAST_SHIFT = 31
LAST_OF_THROW = 1 << LAST_SHIFT
BOUND = LAST_OF_THROW - 1  # masks a move down to the index of the bound for its maker

# What `levels` holds for a position: 0 at first, and its level as so much more than SETTLED.
SETTLED, NO_LEVEL = 1, (1 << 32) - 1

WHOLE = float(1 << 60)  # a gap is passed as so many parts of this
MARGIN = 1e-9  # by which a move must be worse to be dropped, so that rounding cannot matter
ROWS_AHEAD, OPTIONS_AHEAD = 16, 6  # rows, by which memory is prefetched
TYPICAL_ROW, WORDS_AHEAD = 12, 64  # words

DONE, PAUSED, NEED_NOT_END, STALLED, LARGE = range(5)  # what `ChanceComponent.settle_each` returns
NEXT, SWEEPS, MOST_SWEEPS, UPDATES, POSITIONS = range(5)  # the indices of its tally


def nearest_float(number: int) -> float:
    """Return `float(number)`. Compiled, that would trap where it has to round."""
    return float(number >> 32) * (1 << 32) + float(number & 0xFFFFFFFF)


def report(gap: int, has_changed: int) -> int:
    """Make one int of a sweep's widest gap, and of whether it has changed any bound."""
    return gap << 1 | has_changed


def joined(one: int, other: int) -> int:
    """Return the report on two parts of a sweep."""
    return max(one, other) | ((one | other) & 1)


def is_last(report: int, goal: int) -> bool:
    return report >> 1 <= goal or not report & 1


def goal_for(inherited: int, widest: int) -> int:
    """Return the gap to narrow a component to, given the widest among the positions it leads to.

    It cannot be sure to do better than that. So it takes some of the *slack*, the share of `widest`
    that is left. A fixed part of that would leave too little for floats after some dozens of
    components. Taking slack³/4 leaves about √(2/n) after a chain of n, as 1/slack² grows by about
    a half with each.
    """
    slack = max(0.0, 1 - nearest_float(inherited) / nearest_float(widest))
    return inherited + int(nearest_float(widest) * slack * slack * slack / 4)


class Narrowable(Protocol):
    """A `ChanceComponent`, or a large one that shares out calls of the same methods."""

    def gather(self, start: int, stop: int) -> int: ...
    def inherited_gap(self, first: int, last: int) -> int: ...
    def lower_levels(self, is_backward: int, first: int, last: int) -> int: ...
    def sort_by_level(self, start: int, size: int) -> int: ...
    def sweep(self, lowest: int, highest: int) -> int: ...
    def between_sweeps(self, report: int, goal: int) -> None: ...
    def mark_settled(self, first: int, last: int) -> int: ...


def narrow(
    component: Narrowable, tally: Numbers, start: int, stop: int, widest: int, until: int
) -> int:
    """Settle the component whose rows lie between two words, or pause at `until` UPDATES."""
    size = component.gather(start, stop)
    goal, is_backward = goal_for(component.inherited_gap(0, size), widest), 1
    while component.lower_levels(is_backward, 0, size):
        is_backward ^= 1
    if not (highest := component.sort_by_level(start, size)):
        return NEED_NOT_END
    while tally[UPDATES] < until:
        found = component.sweep(1, highest)
        tally[UPDATES] += size
        tally[SWEEPS] += 1
        tally[MOST_SWEEPS] = max(tally[MOST_SWEEPS], tally[SWEEPS])
        if is_last(found, goal):
            if found >> 1 > widest:
                return STALLED
            component.mark_settled(0, size)
            tally[SWEEPS] = 0
            tally[POSITIONS] += size
            return DONE
        component.between_sweeps(found, goal)
    return PAUSED


class ChanceComponent(NamedTuple):
    """The arrays for work on a component. A method's `first` and `last` are places in `order`."""

    rows: Numbers
    chances: Numbers
    levels: Numbers
    bounds: Numbers
    order: Numbers  # where each of its rows starts
    ends: Numbers  # by level, the place in `order` at which that ends
    fresh: Numbers  # the new bounds of one level

    def gather(self, start: int, stop: int) -> int:
        """Take the rows between two words for the component. Return how many they are."""
        size, row = 0, start
        while row < stop:
            self.order[size], self.levels[self.rows[row + POSITION]] = row, NO_LEVEL
            row += self.rows[row + LENGTH]
            size += 1
        return size

    def _bound_near(self, at: int) -> int:
        """Read any word of the rows as a move. That is good enough for a prefetch."""
        return int(self.rows[max(0, min(at, len(self.rows) - 1))] & BOUND)

    def inherited_gap(self, first: int, last: int) -> int:
        """Return the widest gap of a settled position to which some of its own lead."""
        rows, bounds, least = self.rows, self.bounds, 1.0
        for place in range(first, last):
            row = self.order[place]
            for at in range(row + HEADER, row + rows[row + LENGTH]):
                ahead = self._bound_near(at + WORDS_AHEAD)
                prefetch(self.levels, ahead >> 1)
                prefetch(bounds, ahead)
                bound = rows[at] & BOUND
                if self.levels[bound >> 1] == SETTLED:
                    least = min(least, bounds[bound] + bounds[bound ^ 1])
        return int((1 - least) * WHOLE)

    # Levels

    def lower_levels(self, is_backward: int, first: int, last: int) -> int:
        """Lower each level to what its options' allow, and return 1 if any has changed.

        Repeated, this comes to the same levels in any order, even if threads race.
        """
        rows, levels, has_changed = self.rows, self.levels, 0
        ahead = -WORDS_AHEAD if is_backward else WORDS_AHEAD
        for step in range(last - first):
            row = self.order[last - 1 - step if is_backward else first + step]
            lowest, highest = NO_LEVEL, 0
            for at in range(row + HEADER, row + rows[row + LENGTH]):
                prefetch(levels, self._bound_near(at + ahead) >> 1)
                highest = max(highest, levels[(rows[at] & BOUND) >> 1])
                within_throw = (rows[at] >> LAST_SHIFT) - 1  # a mask, to spare a branch
                lowest = min(lowest, highest | (within_throw & NO_LEVEL))
                highest &= within_throw
            if lowest + 1 < levels[rows[row + POSITION]]:
                levels[rows[row + POSITION]], has_changed = lowest + 1, 1
        return has_changed

    def sort_by_level(self, start: int, size: int) -> int:
        """Fill `order` and `ends`. Return the number of levels, or 0 if some position has none."""
        rows, levels, ends, highest = self.rows, self.levels, self.ends, 0
        for place in range(size):
            if (held := levels[rows[self.order[place] + POSITION]]) == NO_LEVEL:
                return 0
            while highest < held - SETTLED:
                highest += 1
                ends[highest] = 0
            ends[held - SETTLED] += 1
        ends[0] = before = 0
        for level in range(1, highest + 1):
            ends[level], before = before, before + ends[level]
        row = start
        for _ in range(size):
            level = levels[rows[row + POSITION]] - SETTLED
            self.order[ends[level]] = row
            ends[level] += 1
            row += rows[row + LENGTH]
        return highest

    # Sweeps

    def evaluate(self, row: int) -> tuple[float, float]:
        """Return the bounds that follow from those of a position's options.

        Each is the mean, over the throws, of the bound after the mover's best move. To pass the
        turn exchanges the two bounds, and a move's lowest bit does just that.
        """
        rows, bounds = self.rows, self.bounds
        at, stop, throw = row + HEADER, row + rows[row + LENGTH], rows[row + CHANCES]
        mine = theirs = 0.0
        while at < stop:
            most, least = bounds[rows[at] & BOUND], bounds[(rows[at] & BOUND) ^ 1]
            while rows[at] < LAST_OF_THROW:
                at += 1
                most = max(most, bounds[rows[at] & BOUND])
                least = min(least, bounds[(rows[at] & BOUND) ^ 1])
            mine += self.chances[throw] * most
            theirs += self.chances[throw] * least
            at += 1
            throw += 1
        return mine, theirs

    def _prefetch(self, place: int, last: int) -> None:
        """Fetch a row that is some way ahead, and the bounds that a nearer one will need."""
        if place + ROWS_AHEAD < last:
            rows, far, near = (
                self.rows,
                self.order[place + ROWS_AHEAD],
                self.order[place + OPTIONS_AHEAD],
            )
            prefetch(rows, far)
            prefetch(rows, far + TYPICAL_ROW)
            for at in range(near + HEADER, near + rows[near + LENGTH]):
                prefetch(self.bounds, rows[at] & BOUND)

    def update(self, base: int, first: int, last: int) -> int:
        """Work out the fresh bounds for part of the level that starts at `base`."""
        for place in range(first, last):
            self._prefetch(place, last)
            at = 2 * (place - base)
            self.fresh[at], self.fresh[at + 1] = self.evaluate(self.order[place])
        return 0

    def commit(self, base: int, first: int, last: int) -> int:
        """Store the bounds that `update` has worked out, and return the `report` on them."""
        bounds, least, has_changed = self.bounds, 1.0, 0
        for place in range(first, last):
            if place + ROWS_AHEAD < last:
                prefetch(self.rows, self.order[place + ROWS_AHEAD])
                prefetch(bounds, 2 * self.rows[self.order[place + OPTIONS_AHEAD] + POSITION])
            at = 2 * self.rows[self.order[place] + POSITION]
            mine, theirs = self.fresh[2 * (place - base)], self.fresh[2 * (place - base) + 1]
            has_changed |= (mine != bounds[at]) | (theirs != bounds[at + 1])
            bounds[at], bounds[at + 1], least = mine, theirs, min(least, mine + theirs)
        return report(int((1 - least) * WHOLE), has_changed)

    def sweep(self, lowest: int, highest: int) -> int:
        """Update some levels in turn, and return the `report` on them."""
        found = 0
        for level in range(lowest, highest + 1):
            first, last = self.ends[level - 1], self.ends[level]
            self.update(first, first, last)
            found = joined(found, self.commit(first, first, last))
        return found

    def between_sweeps(self, report: int, goal: int) -> None:
        """A small component has nothing to do."""

    def prune(self, first: int, last: int) -> int:
        """Drop each move proven worse than another for its throw. That changes no bound.

        It leaves gaps between the rows, which can then be found only by `order`.
        """
        rows, bounds = self.rows, self.bounds
        for place in range(first, last):
            self._prefetch(place, last)
            row = self.order[place]
            begin = kept = row + HEADER
            most = 0.0
            for end in range(row + HEADER, row + rows[row + LENGTH]):
                most = max(most, bounds[rows[end] & BOUND])
                if rows[end] < LAST_OF_THROW:
                    continue
                for at in range(begin, end + 1):
                    bound = rows[kept] = rows[at] & BOUND
                    is_best = bounds[bound] == most
                    kept += is_best | (1 - bounds[bound ^ 1] + MARGIN >= most)
                rows[kept - 1] |= LAST_OF_THROW
                begin, most = end + 1, 0.0
            rows[row + LENGTH] = kept - row
        return 0

    def mark_settled(self, first: int, last: int) -> int:
        for place in range(first, last):
            self.levels[self.rows[self.order[place] + POSITION]] = SETTLED
        return 0

    # Small components

    def settle_each(self, tally: Numbers, cuts: Numbers, small: int, widest: int, work: int) -> int:
        """Settle the components whose rows lie between `cuts`, from the tally's NEXT.

        Pause after about `work` updates, and stop at one that has more than `small` words.
        """
        rows, until = self.rows, tally[UPDATES] + work
        while tally[NEXT] + 1 < len(cuts):
            start, stop = cuts[tally[NEXT]], cuts[tally[NEXT] + 1]
            if tally[UPDATES] >= until:
                return PAUSED
            if stop - start == rows[start + LENGTH] and not self._has_loop(start):
                number = rows[start + POSITION]
                mine, theirs = self.evaluate(start)
                if int((1 - (mine + theirs)) * WHOLE) > widest:  # by rounding
                    return STALLED
                self.bounds[2 * number], self.bounds[2 * number + 1] = mine, theirs
                self.levels[number] = SETTLED
                tally[UPDATES] += 1
                tally[POSITIONS] += 1
            elif stop - start > small:
                return LARGE
            elif (status := narrow(self, tally, start, stop, widest, until)) != DONE:
                return status
            tally[NEXT] += 1
        return DONE

    def _has_loop(self, row: int) -> bool:
        rows, has_loop = self.rows, False
        for at in range(row + HEADER, row + rows[row + LENGTH]):
            has_loop |= (rows[at] & BOUND) >> 1 == rows[row + POSITION]
        return has_loop
