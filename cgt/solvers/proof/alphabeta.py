"""Fail-soft alpha-beta with a null window: is a node's value at least its goal?

The recurrence is that of `Scores`, applied to bounds. Outcomes are searched as scores too, with no
points: a win is 1, a draw 0 and a loss -1. Every option is looked up in the transposition table
before any is searched (enhanced transposition cutoffs). The rest are searched by their static
priority, from ordering.py, with ties broken by the history heuristic.

A node's successor buffer starts with its *floor*, the best value among the moves that the lookahead
has settled. Each other move follows as two records, its option and a *note*:

    buffer   | floor | option | note | option | note | ...

    note     | the move's points | its priority  | flags     |    (high bits first)
               the rest            PRIORITY_BITS   FLAG_BITS

The options before the frame's CURSOR are done with. SO_FAR is the most that any of those can give,
and STAGE counts the ones that have been tried.
"""

from cgt.model.flags import FLAG_BITS, NUMBER, PASSES
from cgt.model.theories import Scores
from cgt.solvers.proof.frames import (
    AT,
    CURSOR,
    END,
    FIRST,
    FRAME,
    GOAL,
    HIGH,
    LOW,
    NO_OPTION,
    SO_FAR,
    STAGE,
    Nodes,
    Words,
)

after_move, before_move = Scores.after_move, Scores.before_move

PRIORITY_BITS = 32  # of a note, below its points
PRIORITY_MASK = (1 << PRIORITY_BITS) - 1
NEUTRAL = PRIORITY_MASK // 2  # the priority of a move about which nothing is known
DEFERRED = 0  # the priority of an option that another thread was searching
REPLY_WEIGHT = 8  # of a move's history as a reply to the last move, against its plain history
MOST_COMPARED = 64  # options among which the next is chosen


class AlphaBeta:
    """The steps of the search, for the loop in kernel.py. `frame` is an index into `frames`."""

    option_flag = NUMBER  # a flag that exactly one record of each option has
    has_history = True  # so a restart orders the first moves better

    @staticmethod
    def is_settled(low: int, high: int, goal: int) -> bool:
        """Return whether the bounds fail high or fail low."""
        return low >= goal or high < goal

    @staticmethod
    def open(nodes: Nodes, frames: Words, frame: int, has_floor: int) -> None:
        """Start a node: look its options up, and give priorities to those that could cut off."""
        buffers, pair, goal = nodes.buffers, 2 * nodes.words, frames[frame + GOAL]
        first, end = frames[frame + FIRST] + nodes.words, frames[frame + END]
        floor = buffers[first - nodes.words] >> FLAG_BITS if has_floor else -nodes.infinite
        low = most = floor
        cursor = end
        if low < goal:
            for at in range(end - pair, first - 1, -pair):
                option_low, option_high = nodes.bounds(at)
                lower, upper = _for_mover(nodes, at, option_low, option_high)
                low = max(low, lower)
                if upper < goal:
                    most = max(most, upper)
                else:
                    cursor -= pair
                    if cursor != at:
                        _swap(buffers, at, cursor, pair)
        if low < goal and cursor + pair < end:
            for at in range(cursor, end, pair):
                side = -1 if buffers[at] & PASSES else 1
                priority = nodes.priority(at, side, _points(nodes, at))
                buffers[at + nodes.words] |= priority << FLAG_BITS
        frames[frame + LOW] = low
        frames[frame + HIGH] = most if first == end else nodes.infinite
        frames[frame + CURSOR], frames[frame + SO_FAR], frames[frame + STAGE] = cursor, most, 0

    @staticmethod
    def choose(nodes: Nodes, frames: Words, frame: int) -> tuple[int, int]:
        """Return the next option to search and its goal, or NO_OPTION if the node is settled."""
        buffers, goal = nodes.buffers, frames[frame + GOAL]
        while not AlphaBeta.is_settled(frames[frame + LOW], frames[frame + HIGH], goal):
            at, end = frames[frame + CURSOR], frames[frame + END]
            if at == end:
                frames[frame + HIGH] = frames[frame + SO_FAR]
                break
            _select_next(nodes, frames, frame)
            # Where the turn passes, the move reaches the goal if its option falls short of its own.
            passes_turn = (buffers[at] & PASSES) == PASSES
            wanted = before_move(goal, _points(nodes, at), passes_turn) + passes_turn
            if frames[frame + STAGE]:  # the first has just been looked up, and all threads share it
                low, high = nodes.bounds(at)
                if AlphaBeta.is_settled(low, high, wanted):
                    AlphaBeta.back_up(nodes, frames, frame, low, high)
                    continue
                if _priority(nodes, at) != DEFERRED and nodes.is_busy(at):
                    buffers[at + nodes.words] &= ~(PRIORITY_MASK << FLAG_BITS)  # to DEFERRED
                    continue
            return at, wanted
        return NO_OPTION, 0

    @staticmethod
    def back_up(nodes: Nodes, frames: Words, frame: int, low: int, high: int) -> None:
        """Apply the bounds of the option at the cursor to its node, and move the cursor on."""
        at = frames[frame + CURSOR]
        lower, upper = _for_mover(nodes, at, low, high)
        frames[frame + LOW] = max(frames[frame + LOW], lower)
        frames[frame + SO_FAR] = max(frames[frame + SO_FAR], upper)
        frames[frame + CURSOR] = at + 2 * nodes.words
        frames[frame + STAGE] += 1

    @staticmethod
    def update_history(nodes: Nodes, frames: Words, frame: int, cost: int) -> None:
        """Reward the move that has caused a cutoff, and penalise those tried before it."""
        if frames[frame + STAGE] and frames[frame + LOW] >= frames[frame + GOAL]:
            pair, credit = 2 * nodes.words, cost.bit_length() ** 2
            last = frames[frame + CURSOR] - pair
            for at in range(frames[frame + FIRST] + nodes.words, last + 1, pair):
                move, reply = _history_indices(nodes, frames, frame, at)
                nodes.history[move] += credit if at == last else -credit
                nodes.history[reply] += REPLY_WEIGHT * (credit if at == last else -credit)


def _history_indices(nodes: Nodes, frames: Words, frame: int, at: int) -> tuple[int, int]:
    """Return a move's two places in the history: by itself, and as a reply to the last move.

    Only the second means anything in a game whose positions swap the players at each move.
    """
    before = frames[max(0, frame - FRAME) + AT]
    return 2 * nodes.move_hash(frames[frame + AT], at), 2 * nodes.move_hash(before, at) + 1


def _points(nodes: Nodes, at: int) -> int:
    return int(nodes.buffers[at + nodes.words] >> (FLAG_BITS + PRIORITY_BITS))


def _priority(nodes: Nodes, at: int) -> int:
    return int((nodes.buffers[at + nodes.words] >> FLAG_BITS) & PRIORITY_MASK)


def _for_mover(nodes: Nodes, at: int, low: int, high: int) -> tuple[int, int]:
    """Turn the bounds on an option into bounds on what the move to it gives the mover."""
    points = _points(nodes, at)
    if nodes.buffers[at] & PASSES:
        return after_move(high, points, True), after_move(low, points, True)
    return after_move(low, points, False), after_move(high, points, False)


def _select_next(nodes: Nodes, frames: Words, frame: int) -> None:
    """Swap to the cursor the option of highest priority, breaking ties by history."""
    buffers, pair, first = nodes.buffers, 2 * nodes.words, frames[frame + CURSOR]
    best, most = first, _priority(nodes, first)
    for at in range(first + pair, min(frames[frame + END], first + MOST_COMPARED * pair), pair):
        priority = _priority(nodes, at)
        is_tied = priority == most
        if priority > most or (
            is_tied
            and _history_score(nodes, frames, frame, at)
            > _history_score(nodes, frames, frame, best)
        ):
            best, most = at, priority
    _swap(buffers, first, best, pair)


def _history_score(nodes: Nodes, frames: Words, frame: int, at: int) -> int:
    move, reply = _history_indices(nodes, frames, frame, at)
    return int(nodes.history[move] + nodes.history[reply])


def _swap(buffers: Words, one: int, other: int, words: int) -> None:
    for word in range(words):
        buffers[one + word], buffers[other + word] = buffers[other + word], buffers[one + word]
