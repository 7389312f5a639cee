"""What a move does on the board, told from the pieces before and after it.

Two boards do not always show which piece went where. The choice made here decides only how a move
is named and clicked: every changed cell is accounted for, whichever way it falls.
"""

import math
from typing import NamedTuple

from cgt.protocol.boards.cells import cells_in
from cgt.protocol.boards.equipment import EMPTY
from cgt.protocol.boards.pieces import Pieces


class Step(NamedTuple):
    origin: int
    target: int


class Change(NamedTuple):
    """The cells that a move changes, by what happens on them.

    Where the boards do not show what the player did, all the cells count as `replaced`.
    """

    steps: list[Step]  # pieces that move
    placed: list[int]  # cells that were empty, and to which no piece moves
    removed: list[int]  # cells that are emptied, and from which no piece moves
    pushed: list[Step]  # pieces that move because another takes their cell
    replaced: list[int]  # other cells with a new symbol: a flipped disc, or a mark left behind


def changed_cells(before: Pieces, after: Pieces) -> list[int]:
    differences = 0
    for old, new in zip(before.masks, after.masks, strict=True):
        differences |= old ^ new
    return list(cells_in(differences))


def change_between(before: Pieces, after: Pieces) -> Change:
    """Describe a move. Both positions have the same equipment."""
    cells = changed_cells(before, after)
    lost = {cell: before[cell] for cell in cells if before[cell] != EMPTY}
    gained = {cell: after[cell] for cell in cells if after[cell] != EMPTY}
    steps, arrivals = [], len(gained)
    if lost and gained:
        sides = (before.mover, before.opponent)
        # A piece keeps its symbol if it can. Failing that, it is promoted within its side.
        for symbols in (*sides[0], *sides[1], *before.equipment.neutral, *sides):
            origins = [cell for cell, symbol in lost.items() if symbol in symbols]
            targets = [cell for cell, symbol in gained.items() if symbol in symbols]
            for step in _paired(origins, targets, before, after):
                steps.append(step)
                del lost[step.origin], gained[step.target]
    led, pushed = _led_and_pushed(steps)
    if pushed and len(cells) == 2:
        # Two pieces change places, so the step of the side to move stands for both.
        led, pushed = pushed[:1], pushed[1:]
    elif (pushed and not led) or (arrivals > 1 and _is_led_by_the_opponent(led, before, after)):
        return Change(steps=[], placed=[], removed=[], pushed=[], replaced=cells)
    return Change(
        steps=led,
        placed=[cell for cell in gained if before[cell] == EMPTY],
        removed=[cell for cell in lost if after[cell] == EMPTY],
        pushed=pushed,
        replaced=[cell for cell in gained if before[cell] != EMPTY],
    )


def _is_led_by_the_opponent(led: list[Step], before: Pieces, after: Pieces) -> bool:
    """Whether a piece would seem to be played that is not the player's."""
    symbols = {before[step.origin] for step in led}
    if symbols.isdisjoint(before.opponent):
        return False
    # If the turn stays, as in a partizan game, either side may be playing, but not both.
    return before.turn != after.turn or not symbols.isdisjoint(before.mover)


def _paired(origins: list[int], targets: list[int], before: Pieces, after: Pieces) -> list[Step]:
    """Pair cells that lose a piece with cells that gain one like it."""
    if not origins or not targets:
        return []
    layout = before.layout
    # Of several pieces that leave for one cell, the farthest has jumped over the others.
    sign = -1 if len(targets) == 1 else 1

    def unlikeliness(step: Step) -> tuple[bool, bool, float]:
        ends = (layout.points[layout.names[cell]] for cell in step)
        return after[step.origin] != EMPTY, before[step.target] != EMPTY, sign * math.dist(*ends)

    steps: list[Step] = []
    left, reached = set(), set()
    possible = [Step(origin, to) for origin in origins for to in targets if origin != to]
    for step in sorted(possible, key=unlikeliness):
        if step.origin not in left and step.target not in reached:
            steps.append(step)
            left.add(step.origin)
            reached.add(step.target)
    return sorted(steps)


def _led_and_pushed(steps: list[Step]) -> tuple[list[Step], list[Step]]:
    """Part the steps that a player chooses from those of pieces that make way for another."""
    targets = {step.target for step in steps}
    led = [step for step in steps if step.origin not in targets]
    return led, [step for step in steps if step.origin in targets]
