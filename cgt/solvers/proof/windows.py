"""Alpha-beta with a null window: is a position worth at least its goal?

The recurrence is that of `Scores`, applied to bounds. Outcomes are searched as scores too, with no
points: a win is 1, a draw 0 and a loss -1.

The successor buffer starts with the *floor*: the best that a move which ends the game gives. Each
other option follows, with a *note* of its points, and room for its merit:

    | floor | option | note | option | note ...

SO_FAR is the most that any option before the cursor can give.
"""

from typing import Any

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
)

after_move, before_move = Scores.after_move, Scores.before_move

MERIT_BITS = 32  # of a note, below its points
MERITS = (1 << MERIT_BITS) - 1
MIDDLE = MERITS // 2
PUT_OFF = 0  # the merit of an option that another thread was searching
AS_A_REPLY = 8  # times as much is learnt of a move in its setting as by itself
WINDOW = 64  # options among which the next is chosen


class Windows:
    option_flag = NUMBER  # which one record of each option has
    learns = True

    @staticmethod
    def is_settled(low: int, high: int, goal: int) -> bool:
        return low >= goal or high < goal

    @staticmethod
    def open(nodes: Nodes, frames: Any, frame: int, has_floor: int) -> None:
        """Look every option up, as one may settle the node. Rate those that may yet do so."""
        pending, pair, goal = nodes.pending, 2 * nodes.words, frames[frame + GOAL]
        first, end = frames[frame + FIRST] + nodes.words, frames[frame + END]
        low = most = pending[first - nodes.words] >> FLAG_BITS if has_floor else -nodes.infinite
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
                        _swap(pending, at, cursor, pair)
        if low < goal and cursor + pair < end:
            for at in range(cursor, end, pair):
                side = -1 if pending[at] & PASSES else 1
                pending[at + nodes.words] |= nodes.merit(at, side, _points(nodes, at)) << FLAG_BITS
        frames[frame + LOW] = low
        frames[frame + HIGH] = most if first == end else nodes.infinite
        frames[frame + CURSOR], frames[frame + SO_FAR], frames[frame + STAGE] = cursor, most, 0

    @staticmethod
    def choose(nodes: Nodes, frames: Any, frame: int) -> tuple[int, int]:
        """The next option to search, and its goal. STAGE counts those that have been tried."""
        pending, goal = nodes.pending, frames[frame + GOAL]
        while not Windows.is_settled(frames[frame + LOW], frames[frame + HIGH], goal):
            at, end = frames[frame + CURSOR], frames[frame + END]
            if at == end:
                frames[frame + HIGH] = frames[frame + SO_FAR]
                break
            _bring_forward(nodes, frames, frame)
            # Where the turn passes, the move reaches the goal if its option falls short of its own.
            passes_turn = pending[at] & PASSES == PASSES
            wanted = before_move(goal, _points(nodes, at), passes_turn) + passes_turn
            if frames[frame + STAGE]:  # the first has just been looked up, and all threads share it
                low, high = nodes.bounds(at)
                if Windows.is_settled(low, high, wanted):
                    Windows.take(nodes, frames, frame, low, high)
                    continue
                if _merit(nodes, at) != PUT_OFF and nodes.is_busy(at):
                    pending[at + nodes.words] &= ~(MERITS << FLAG_BITS)
                    continue
            return at, wanted
        return NO_OPTION, 0

    @staticmethod
    def take(nodes: Nodes, frames: Any, frame: int, low: int, high: int) -> None:
        """Take in the bounds of the option in hand."""
        at = frames[frame + CURSOR]
        lower, upper = _for_mover(nodes, at, low, high)
        frames[frame + LOW] = max(frames[frame + LOW], lower)
        frames[frame + SO_FAR] = max(frames[frame + SO_FAR], upper)
        frames[frame + CURSOR] = at + 2 * nodes.words
        frames[frame + STAGE] += 1

    @staticmethod
    def learn(nodes: Nodes, frames: Any, frame: int, cost: int) -> None:
        """Credit the move that has settled a node, at the expense of those before it."""
        if frames[frame + STAGE] and frames[frame + LOW] >= frames[frame + GOAL]:
            pair, credit = 2 * nodes.words, cost.bit_length() ** 2
            last = frames[frame + CURSOR] - pair
            for at in range(frames[frame + FIRST] + nodes.words, last + 1, pair):
                move, reply = _places_in_history(nodes, frames, frame, at)
                nodes.history[move] += credit if at == last else -credit
                nodes.history[reply] += AS_A_REPLY * (credit if at == last else -credit)


def _places_in_history(nodes: Nodes, frames: Any, frame: int, at: int) -> tuple[int, int]:
    """That of a move by itself, and as a reply to the last one.

    Only the second means anything in a game whose positions swap the players at each move.
    """
    before = frames[max(0, frame - FRAME) + AT]
    return 2 * nodes.change(frames[frame + AT], at), 2 * nodes.change(before, at) + 1


def _points(nodes: Nodes, at: int) -> int:
    return int(nodes.pending[at + nodes.words] >> FLAG_BITS + MERIT_BITS)


def _merit(nodes: Nodes, at: int) -> int:
    return int(nodes.pending[at + nodes.words] >> FLAG_BITS & MERITS)


def _for_mover(nodes: Nodes, at: int, low: int, high: int) -> tuple[int, int]:
    """The bounds on what a move gives, from those on its option."""
    points = _points(nodes, at)
    if nodes.pending[at] & PASSES:
        return after_move(high, points, True), after_move(low, points, True)
    return after_move(low, points, False), after_move(high, points, False)


def _bring_forward(nodes: Nodes, frames: Any, frame: int) -> None:
    """Put at the cursor the option of most merit; and of those, the one with the best history."""
    pending, pair, first = nodes.pending, 2 * nodes.words, frames[frame + CURSOR]
    best, most = first, _merit(nodes, first)
    for at in range(first + pair, min(frames[frame + END], first + WINDOW * pair), pair):
        merit = _merit(nodes, at)
        is_tied = merit == most
        if merit > most or (
            is_tied and _credit(nodes, frames, frame, at) > _credit(nodes, frames, frame, best)
        ):
            best, most = at, merit
    _swap(pending, first, best, pair)


def _credit(nodes: Nodes, frames: Any, frame: int, at: int) -> int:
    move, reply = _places_in_history(nodes, frames, frame, at)
    return int(nodes.history[move] + nodes.history[reply])


def _swap(pending: Any, one: int, other: int, words: int) -> None:
    for word in range(words):
        pending[one + word], pending[other + word] = pending[other + word], pending[one + word]
