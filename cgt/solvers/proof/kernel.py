"""The loop of a proof. The same code runs in Python and compiled.

Threads all start at the root, and share a table of bounds. Each marks the nodes that it has been in
for a while, and the others leave those till last (Weill's ABDADA). No answer rests on a mark, or on
the table's keeping anything: a node hands its bounds straight to its parent.

A repeated position is searched again like any other, so every proof is a finite tree of real moves.
Where that leads round and round, the stack grows, and its owner notices.
"""

from typing import Any

from cgt.model.flags import UNWRITTEN, bits_of, top_of
from cgt.solvers.proof.frames import (
    AT,
    BEFORE,
    DEPTH,
    DONE,
    END,
    FIRST,
    FRAME,
    GOAL,
    HIGH,
    LOW,
    MARKED,
    NO_OPTION,
    NODES,
    PAUSED,
    REPLY,
    STACK_FULL,
    TRAPPED,
    Nodes,
)
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.windows import Windows

LOOK = 256  # nodes between looks at what other threads have found
MOST_MARKED = 128  # levels


def begin(frames: Any, frame: int, at: int, first: int, goal: int, count: int) -> None:
    frames[frame + AT], frames[frame + FIRST], frames[frame + END] = at, first, UNWRITTEN
    frames[frame + GOAL], frames[frame + BEFORE] = goal, count


def search(
    method: type[Windows | Nimbers], nodes: Nodes, frames: Any, state: Any, work: int
) -> int:
    """Go on for about `work` nodes, and say why it stopped. Once done, frame 0 has the bounds."""
    depth, count, answer, marked = state[DEPTH], state[NODES], state[REPLY], state[MARKED]
    last, status = count + work, PAUSED
    while True:
        frame = FRAME * depth
        if frames[frame + END] == UNWRITTEN:
            if answer == UNWRITTEN:
                answer = nodes.expand(frames[frame + AT], frames[frame + FIRST])
            if answer < 0:
                status = TRAPPED
                break
            if top_of(answer) > len(nodes.pending) or frame + 2 * FRAME > len(frames):
                status = STACK_FULL
                break
            frames[frame + END] = top_of(answer)
            method.open(nodes, frames, frame, bits_of(answer))
            count, answer = count + 1, UNWRITTEN
            if count % LOOK == 0:
                depth, marked = _look_around(method, nodes, frames, depth, marked)
                frame = FRAME * depth
            if count >= last or nodes.is_stopped():
                break
        option, goal = method.choose(nodes, frames, frame)
        if option != NO_OPTION:
            begin(frames, frame + FRAME, option, frames[frame + END], goal, count)
            depth += 1
            continue
        low, high, cost = frames[frame + LOW], frames[frame + HIGH], count - frames[frame + BEFORE]
        method.learn(nodes, frames, frame, cost)
        # What one look at the rules settles is not worth a place, unless it is a first move.
        if frames[frame + END] > frames[frame + FIRST] + nodes.words or depth <= 1:
            nodes.store(frames[frame + AT], low, high, cost)
        if depth < marked:
            nodes.mark(frames[frame + AT], False)
            marked = depth
        if depth == 0:
            status = DONE
            break
        depth -= 1
        method.take(nodes, frames, frame - FRAME, low, high)
    state[DEPTH], state[NODES], state[REPLY], state[MARKED] = depth, count, answer, marked
    return status


def _look_around(
    method: type[Windows | Nimbers], nodes: Nodes, frames: Any, depth: int, marked: int
) -> tuple[int, int]:
    """Mark the path, and go back to any node on it that another thread has settled.

    Gives the new depth, and how many levels are marked.
    """
    levels = min(depth, MOST_MARKED)
    for level in range(levels):
        frame = FRAME * level
        low, high = nodes.bounds(frames[frame + AT])
        if method.is_settled(low, high, frames[frame + GOAL]):
            frames[frame + LOW], frames[frame + HIGH] = low, high
            for left in range(level, marked):
                nodes.mark(frames[FRAME * left + AT], False)
            return level, level
        nodes.mark(frames[frame + AT], True)
    return depth, levels
