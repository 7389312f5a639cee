"""Sweep the blocks of one pair of groups until their values settle, on several threads.

    value(p) = 1 - sum over throws t of chance(t) * reply(p, t)

where reply(p, t) is the least value, for the opponent, of the positions that t leads to, or that of
p's mirror if the turn is lost. Only a capture or a lost turn stays in the block, so the other moves
are looked up once, and those two are then iterated in cache.

Values are integers, in which the loops vectorise and every machine gets the same table.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np

from cgt.solvers.tuned.jit.bits import ctz, popcount
from cgt.solvers.tuned.jit.kernel import inline, lean_kernel
from cgt.solvers.tuned.senet import moves
from cgt.solvers.tuned.senet.layout import GUARD_BITS, ONE, TRACK, Group, Pair
from cgt.solvers.tuned.senet.moves import HALF, Array, Side, Track

RUN = 1 << 15  # about so many positions go to a thread at once
MOST_LEADING = 14  # squares by which runs are told apart

NO_MOVE = ONE + 1
GATE, REBIRTH = TRACK - 1, 14  # the bits of squares 26 and 15
MOST_ROUNDS = 1000  # in case rounding never comes to rest
WAYS = (4, 6, 4, 1)  # in 16, of throwing 1 to 4
# The piece-th from the start becomes the place-th, in that block.
MOVE = np.dtype([(name, np.int32) for name in ("throw", "piece", "place", "block")], align=True)

u = np.uint64  # an index that cannot be negative is not tested for it


class Sweep:
    """The values of a pair of groups, and how far each block is from settled."""

    def __init__(self, pair: Pair, values: Array, read: Callable[[Group], Array]) -> None:
        self.values = values  # by side, block and colouring
        self.track, self.sides = moves.track(pair[0].on_track), moves.sides(pair, read)
        self.moved = np.zeros(values.shape[1], np.int32)
        self.owed = np.full(values.shape[1], ONE, np.int32)
        self.waves = _waves(self.track.squares, (values.size // RUN).bit_length())

    @property
    def change(self) -> float:
        """The largest change of a value in the latest sweep."""
        return int(self.moved.max()) / ONE

    def once(self, pool: Executor, slack: float, fresh: bool) -> Iterator[int]:
        """Sweep every block, yielding the number of positions in each run as it ends."""
        settle = partial(self.settle, int(slack * ONE), fresh)
        for wave in self.waves:
            yield from pool.map(settle, wave) if len(wave) > 1 else map(settle, wave)

    def settle(self, slack: int, fresh: bool, run: range) -> int:
        sides, _, colourings = self.values.shape
        state, room = (self.values, self.moved, self.owed), scratch(colourings)
        sweep(*state, self.track, self.sides, run.start, run.stop, slack, fresh, room)
        return int(sides * len(run) * colourings)


def compile_kernel() -> None:
    """Compile or load the kernel, by a call that settles no block."""
    group = Group(0, 0, 1, 2)
    values = np.zeros((2, *group.shape), np.int32)
    Sweep((group, group.mirror), values, lambda _: values).settle(0, False, range(0))


def _waves(squares: Array, leading: int) -> list[list[range]]:
    """Cut the blocks into runs that agree on so many of the last squares, most advanced first.

    A move from one run to another changes the sum of those squares. So runs with equal sums, a
    *wave*, never read each other, and the values do not depend on the number of threads.
    """
    leading = min(leading, MOST_LEADING)
    firsts = np.arange((1 << leading) + 1, dtype=np.int32) << TRACK - leading
    bounds = np.searchsorted(squares, firsts).tolist()
    waves = defaultdict(list)
    for pattern in range(1 << leading):
        if run := range(bounds[pattern], bounds[pattern + 1]):
            waves[sum(bit + 1 for bit in range(leading) if pattern >> bit & 1)].append(run)
    return [sorted(waves[total], key=len, reverse=True) for total in sorted(waves, reverse=True)]


# The kernel


def scratch(colourings: int) -> tuple[Array, ...]:
    """Allocate room for a block's steps, swaps, outer replies, replies, one update, and values."""
    shapes = (2, 4, colourings), (4, colourings), (colourings,), (2, colourings)
    return *np.empty((2, 4 * TRACK), MOVE), *(np.empty(shape, np.int32) for shape in shapes)


@lean_kernel
def sweep(
    values: Array,
    moved: Array,
    owed: Array,
    track: Track,
    sides: tuple[Side, Side],
    first: int,
    end: int,
    slack: int,
    fresh: bool,
    room: tuple[Array, ...],
) -> None:
    """Settle `values[side, first:end]` to within `slack`, from the most advanced block down.

    `moved` is how far each block changed in its latest sweep. `owed` bounds how far what it reads
    has changed since it was last settled; while that is within the slack, it is skipped.
    A `fresh` block has no values yet, and starts from those of its neighbour.
    """
    steps, swaps, outer, _, _, settled = room
    count = len(values)
    for block in range(end - 1, first - 1, -1):
        stepping, swapping = _list_moves(track, block, steps, swaps)
        owed[block] += _most_moved(moved, steps[:stepping])
        moved[block] = 0
        if owed[block] <= slack:
            continue
        guess = block + 1 if fresh and block + 1 < end else block
        for side in range(count):
            _reply_by_steps(outer[side], sides[side], values[count - 1 - side], steps[:stepping])
            _reply_in_haven(outer[side], sides[side], block, track)
            _copy(settled[side], values[side, guess])
        owed[block] = _settle(settled[:count], sides, swaps[:swapping], slack, room)
        for side in range(count):
            moved[block] = max(moved[block], _replace(values[side, block], settled[side]))


@inline
def _list_moves(track: Track, block: int, steps: Array, swaps: Array) -> tuple[int, int]:
    """List and count the moves along the track, whoever owns the pieces."""
    squares = left = int(track.squares[block])
    stepping = swapping = piece = 0
    while left:
        source = ctz(u(left))
        for throw in range(1, 2 if source == GATE else min(4, GATE - source) + 1):
            target = REBIRTH if source == GATE else source + throw
            after = squares ^ 1 << source | 1 << target
            if not squares >> target & 1:
                _note(steps, stepping, throw, piece, _place(after, target), _block(track, after))
                stepping += 1
            elif source != GATE:
                _note(swaps, swapping, throw, piece, _place(squares, target), block)
                swapping += 1
        left &= left - 1
        piece += 1
    return stepping, swapping


@inline
def _note(moves: Array, at: int, throw: int, piece: int, place: int, block: int) -> None:
    move = moves[u(at)]
    move["throw"], move["piece"], move["place"], move["block"] = throw, piece, place, block


@inline
def _place(squares: int, square: int) -> int:
    return popcount(u(squares & (1 << square) - 1))


@inline
def _block(track: Track, squares: int) -> int:
    return int(track.low[u(squares & (1 << HALF) - 1)] + track.high[u(squares >> HALF)])


@inline
def _most_moved(moved: Array, steps: Array) -> int:
    most = 0
    for step in steps:
        most = max(most, moved[u(step["block"])])
    return most


@inline
def _reply_by_steps(replies: Array, side: Side, theirs: Array, steps: Array) -> None:
    for at in range(replies.size):
        replies.flat[u(at)] = NO_MOVE
    for step in steps:
        links = side.steps[u(step["piece"]), u(step["place"])]
        _follow(replies[u(step["throw"] - 1)], links, theirs[u(step["block"])])


@inline
def _reply_in_haven(replies: Array, side: Side, block: int, track: Track) -> None:
    # The blocks with a piece on the gate come last, in the order of their other pieces.
    without_gate = block - track.high[1 << GATE - HALF]
    for throw in range(len(WAYS)):
        if len(side.entered[throw]) and without_gate >= 0:
            _follow_stored(replies[throw], side.entered[throw][without_gate])
        if len(side.borne[throw]):
            _follow_stored(replies[throw], side.borne[throw][block])


@inline
def _settle(
    values: Array, sides: tuple[Side, Side], swaps: Array, slack: int, room: tuple[Array, ...]
) -> int:
    """Update each side in turn until one stays within the slack, and return its change."""
    _, _, outer, replies, update, _ = room
    side, change = 0, ONE
    for turn in range(MOST_ROUNDS):
        other = len(values) - 1 - side
        _copy(replies, outer[side])
        for swap in swaps:
            links = sides[side].swaps[u(swap["piece"]), u(swap["place"])]
            _follow(replies[u(swap["throw"] - 1)], links, values[other])
        _average(update, replies, values[other])
        change = _replace(values[side], update)
        if turn and change <= slack:
            break
        side = other
    return change


@inline
def _average(values: Array, replies: Array, mirrors: Array) -> None:
    for at in range(len(values)):
        lost = mirrors[u(len(values) - 1 - at)]
        sixteenths = lost + 8  # a throw of 0, and a half for rounding
        for throw, ways in enumerate(WAYS):
            reply = replies[throw, u(at)]
            sixteenths += ways * (lost if reply == NO_MOVE else reply)
        values[u(at)] = ONE - (np.int32(sixteenths) >> 4)


@inline
def _follow(replies: Array, links: Array, values: Array) -> None:
    for link in range(len(links)):
        before, after = links[u(link), 0], links[u(link), 1]
        replies[before] = min(replies[before], values[after])


@inline
def _follow_stored(replies: Array, stored: Array) -> None:
    """Lower the replies by a move that leaves the group, whose values are stored already.

    The colourings that can make such a move come last, and its mirror reverses them.
    """
    for after in range(len(stored)):
        before = u(len(replies) - 1 - after)
        replies[before] = min(replies[before], np.int32(stored[u(after)] << GUARD_BITS))


@inline
def _copy(target: Array, source: Array) -> None:
    for at in range(target.size):
        target.flat[u(at)] = source.flat[u(at)]


@inline
def _replace(target: Array, source: Array) -> int:
    """Copy, and return the largest change."""
    change = np.int32(0)
    for at in range(len(target)):
        change = max(change, np.int32(abs(np.int32(target[u(at)] - source[u(at)]))))
        target[u(at)] = source[u(at)]
    return int(change)
