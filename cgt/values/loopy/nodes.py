"""The graph of an onside. Where a position has no cycle below it, it is a `Form`."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias, TypeVar

from cgt.values import dyadic, operations
from cgt.values.forms import Form
from cgt.values.loopy.components import components, has_alternating_cycle
from cgt.values.operations import LEFT, RIGHT

INFINITY = 4 * dyadic.ONE << dyadic.BITS  # the stops of `on`


class Node:
    """A position, with Left's options and Right's. It is a *draft* until it `is_final`."""

    __slots__ = ("__weakref__", "is_final", "is_stopper", "options", "stops")

    def __init__(self, left: Iterable["Onside"] = (), right: Iterable["Onside"] = ()) -> None:
        self.options = tuple(left), tuple(right)
        self.is_final = self.is_stopper = False
        # Only a final stopper has these. They are numbers, so `over` has those of 0.
        self.stops: tuple[int, int] | None = None


Onside: TypeAlias = Form | Node

K = TypeVar("K", bound=Hashable)

Options: TypeAlias = tuple[Sequence[K | Onside], Sequence[K | Onside]]
"""Left's options and Right's. Each is an onside, or else the key of another position."""


def substituted(both: Options[K], found: Mapping[Any, object]) -> tuple[list[Any], list[Any]]:
    """Put what has been found of some positions in the place of their keys."""
    left, right = both
    return [found.get(to, to) for to in left], [found.get(to, to) for to in right]


def drafts_of(graph: Mapping[K, Options[K]]) -> dict[K, Node]:
    """Make a new draft for each position of a graph."""
    drafts = {key: Node() for key in graph}
    for key, draft in drafts.items():
        left, right = substituted(graph[key], drafts)
        draft.options = tuple(dict.fromkeys(left)), tuple(dict.fromkeys(right))
    return drafts


def options(onside: Onside, player: int) -> tuple[Onside, ...]:
    if isinstance(onside, Node):
        return onside.options[player]
    return operations.options(onside, player)


def is_stopper(onside: Onside) -> bool:
    return not isinstance(onside, Node) or onside.is_stopper


def is_final(onside: Onside) -> bool:
    return not isinstance(onside, Node) or onside.is_final


def nodes_after(node: Node) -> Iterator[Node]:
    """Yield those of either player's options that are nodes."""
    return (to for moves in node.options for to in moves if isinstance(to, Node))


def drafts_after(node: Node) -> Iterator[Node]:
    return (to for to in nodes_after(node) if not to.is_final)


def followers(roots: Iterable[Node]) -> list[Node]:
    """List some nodes, and then all the nodes that they reach."""
    found = dict.fromkeys(roots)
    waiting = list(found)
    for node in waiting:
        for to in nodes_after(node):
            if to not in found:
                found[to] = None
                waiting.append(to)
    return waiting


def are_stoppers(component: Collection[Node]) -> bool:
    """Say whether the nodes of a component are stoppers. That must be known of all below it."""
    graph = {node: node.options for node in component}
    below = (to for node in graph for to in nodes_after(node) if to not in graph)
    return all(to.is_stopper for to in below) and not has_alternating_cycle(graph)


def mark_stoppers(drafts: Iterable[Node]) -> None:
    """Set `is_stopper` on some drafts, and on all the drafts that they reach."""
    for component in components(drafts, drafts_after):
        is_each = are_stoppers(component)
        for node in component:
            node.is_stopper = is_each


def find_stops(stoppers: Sequence[Node]) -> None:
    """Set the stops of some stoppers in canonical form, whose other options have theirs."""
    found: dict[tuple[Onside, int], int] = {}  # by position and the player who starts

    def unknown_after(turn: tuple[Onside, int]) -> list[tuple[Onside, int]]:
        onside, player = turn
        return [(to, 1 - player) for to in options(onside, player) if to.stops is None]

    turns: Iterable[tuple[Onside, int]] = product(stoppers, (LEFT, RIGHT))
    for [(onside, player)] in components(turns, unknown_after):
        other, after = 1 - player, options(onside, player)
        reached = [to.stops[other] if to.stops else found[to, other] for to in after]
        if player == LEFT:
            found[onside, player] = max(reached, default=-INFINITY)
        else:
            found[onside, player] = min(reached, default=INFINITY)
    for node in stoppers:
        node.stops = found[node, LEFT], found[node, RIGHT]
