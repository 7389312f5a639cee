"""Grundy values, worked out only as far as they are needed: is a part's value just its goal?

The value is the least number that no option has, so a node looks for an option of value 0, then for
one of value 1, and stops past its goal. An option's value is the XOR of its parts'. All but its
largest part are valued exactly, which leaves the same kind of question about that one (Lemoine and
Viennot, "Nimbers are inevitable").

The buffer has the parts of each option, with LAST on the largest. LOW is the value that is looked
for, and SO_FAR the XOR of the parts before the cursor.
"""

from typing import Any

from cgt.model.flags import LAST
from cgt.solvers.proof.frames import (
    AT,
    CURSOR,
    END,
    FIRST,
    GOAL,
    HIGH,
    LOW,
    NO_OPTION,
    SO_FAR,
    STAGE,
    Nodes,
)

# The stages of the search for one value. Options that other threads have are left to a second pass.
NONE_SKIPPED, SOME_SKIPPED, SECOND_PASS = range(3)
SEEN = 62  # values that one look at the table can rule out


class Nimbers:
    option_flag = LAST  # which one record of each option has
    learns = False

    @staticmethod
    def is_settled(low: int, high: int, goal: int) -> bool:
        return low > goal or low == high

    @staticmethod
    def open(nodes: Nodes, frames: Any, frame: int, has_bare: int) -> None:
        """An option with no parts has the value 0."""
        low, _ = nodes.bounds(frames[frame + AT])
        frames[frame + HIGH] = nodes.infinite
        _look_for(nodes, frames, frame, max(low, has_bare))

    @staticmethod
    def choose(nodes: Nodes, frames: Any, frame: int) -> tuple[int, int]:
        """The next part to search, and its goal."""
        while not Nimbers.is_settled(
            frames[frame + LOW], frames[frame + HIGH], frames[frame + GOAL]
        ):
            at = frames[frame + CURSOR]
            if at == frames[frame + END]:
                if frames[frame + STAGE] == SOME_SKIPPED:
                    frames[frame + CURSOR] = frames[frame + FIRST]
                    frames[frame + STAGE] = SECOND_PASS
                else:
                    frames[frame + HIGH] = frames[frame + LOW]
                continue
            is_last = nodes.pending[at] & LAST
            wanted = frames[frame + LOW] ^ frames[frame + SO_FAR] if is_last else nodes.infinite
            low, high = nodes.bounds(at)
            if Nimbers.is_settled(low, high, wanted):
                Nimbers.take(nodes, frames, frame, low, high)
            elif is_last and frames[frame + STAGE] != SECOND_PASS and nodes.is_busy(at):
                frames[frame + CURSOR], frames[frame + SO_FAR] = at + nodes.words, 0
                frames[frame + STAGE] = SOME_SKIPPED
            else:
                return at, wanted
        return NO_OPTION, 0

    @staticmethod
    def take(nodes: Nodes, frames: Any, frame: int, low: int, high: int) -> None:
        """Take in the bounds of the part in hand."""
        at, total = frames[frame + CURSOR], frames[frame + SO_FAR] ^ low
        frames[frame + CURSOR] = at + nodes.words
        if not nodes.pending[at] & LAST:
            frames[frame + SO_FAR] = total
        elif low == high and total == frames[frame + LOW]:
            _look_for(nodes, frames, frame, total + 1)
        else:
            frames[frame + SO_FAR] = 0

    @staticmethod
    def learn(nodes: Nodes, frames: Any, frame: int, cost: int) -> None:
        pass


def _look_for(nodes: Nodes, frames: Any, frame: int, value: int) -> None:
    """Start on the least value, from this one up, that the table does not give some option."""
    seen, total, is_known = 0, 0, True
    for at in range(frames[frame + FIRST], frames[frame + END], nodes.words):
        low, high = nodes.bounds(at)
        is_known = is_known and low == high
        total ^= low
        if nodes.pending[at] & LAST:
            if is_known and 0 <= total - value < SEEN:
                seen |= 1 << total - value
            total, is_known = 0, True
    while seen & 1:
        seen, value = seen >> 1, value + 1
    frames[frame + LOW], frames[frame + CURSOR] = value, frames[frame + FIRST]
    frames[frame + SO_FAR], frames[frame + STAGE] = 0, NONE_SKIPPED
