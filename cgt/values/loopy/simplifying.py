"""Simplify the onsides of one strongly connected component, whose other options are stored.

Options are simplified as in a loopfree game, but for all the nodes at once, and by the order of
the graph as it was given:

1. Each reversible option of Right's is bypassed. One that reverses for ever is dropped.
2. The same is done for Left, on the graph that leaves.
3. Dominated options are dropped.

If a node equals a stopper, the result is that stopper's canonical form: the proof that such a form
is unique shows that its options are found so. If it equals none, steps 2 and 3 may go too far, as a
player may need an option that looks no better, to keep play going or to end it. So unless the graph
was a stopper to begin with, each result is compared with the node that it came from.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from cgt.values.loopy.nodes import (
    Node,
    Onside,
    Options,
    are_stoppers,
    drafts_of,
    is_final,
    mark_stoppers,
    options,
    substituted,
)
from cgt.values.loopy.order import Order
from cgt.values.loopy.store import stored
from cgt.values.operations import LEFT, RIGHT


def simplified(component: Sequence[Node]) -> dict[Node, Onside]:
    """Return the stored onside of each draft of a component."""
    is_stopper = are_stoppers(component)
    for node in component:
        node.is_stopper = is_stopper
    order = Order()
    simplest = _simplest_options(component, order)
    copies = _copied(simplest, {})
    if is_stopper:
        return _stored(copies)
    exact = {node for node in component if order.are_equal(node, copies[node])}
    if len(exact) == len(component):
        return _stored(copies)
    stoppers = _stored({node: copies[node] for node in exact if copies[node].is_stopper})
    others = [node for node in component if node not in stoppers]
    return stoppers | _stored(_cautiously(others, simplest, stoppers))


def _stored(copies: Mapping[Node, Node]) -> dict[Node, Onside]:
    found = stored(copies.values())
    return {node: found[copy] for node, copy in copies.items()}


def _copied(
    graph: Mapping[Node, Options[Node]], outside: Mapping[Node, Onside]
) -> dict[Node, Node]:
    """Make a new draft for each node, with the options given. Some of those are now `outside`."""
    copies = drafts_of({node: substituted(both, outside) for node, both in graph.items()})
    mark_stoppers(copies.values())
    return copies


def _simplest_options(component: Sequence[Node], order: Order) -> dict[Node, Options[Node]]:
    def at_least(g: Onside, h: Onside) -> bool:
        return order.at_most(h, g)

    rights: dict[Onside, Sequence[Onside]] = {
        node: _irreversible(node, RIGHT, options, at_least) for node in component
    }

    def after_step_1(onside: Onside, player: int) -> Sequence[Onside]:
        return rights[onside] if player == RIGHT and onside in rights else options(onside, player)

    return {
        node: (
            _undominated(_irreversible(node, LEFT, after_step_1, order.at_most), order.at_most),
            _undominated(rights[node], at_least),
        )
        for node in component
    }


def _irreversible(
    node: Node,
    player: int,
    options_of: Callable[[Onside, int], Sequence[Onside]],
    is_no_better: Callable[[Onside, Onside], bool],
) -> list[Onside]:
    """Return a player's options, with each reversible one bypassed through all that reverse it."""
    met, kept = dict.fromkeys(options_of(node, player)), []
    waiting = list(met)
    for option in waiting:
        reversing = [reply for reply in options_of(option, 1 - player) if is_no_better(reply, node)]
        if not reversing:
            kept.append(option)
        for reply in reversing:
            waiting += [to for to in options_of(reply, player) if to not in met]
            met |= dict.fromkeys(options_of(reply, player))
    return kept


def _undominated(
    onsides: Iterable[Onside], is_no_better: Callable[[Onside, Onside], bool]
) -> list[Onside]:
    """Keep the best of some options. Of equal ones, keep one that is stored if there is any."""
    kept: list[Onside] = []
    for onside in sorted(onsides, key=is_final, reverse=True):
        if not any(is_no_better(onside, rival) for rival in kept):
            kept = [rival for rival in kept if not is_no_better(rival, onside)] + [onside]
    return kept


def _cautiously(
    nodes: list[Node], simplest: Mapping[Node, Options[Node]], stoppers: Mapping[Node, Onside]
) -> dict[Node, Node]:
    """Simplify one player's options at one node at a time, wherever that keeps its onside."""
    graph: dict[Node, Options[Node]] = {node: node.options for node in nodes}
    for node in nodes:
        for player in (RIGHT, LEFT):
            left, right = graph[node]
            simpler = simplest[node][player]
            trial = graph | {node: (simpler, right) if player == LEFT else (left, simpler)}
            if trial != graph and Order().are_equal(node, _copied(trial, stoppers)[node]):
                graph = trial
    return _copied(graph, stoppers)
