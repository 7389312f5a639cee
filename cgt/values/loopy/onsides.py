"""Onsides that are made from others: of any graph, of a sum, and of a negative."""

import copyreg
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cgt.values import arithmetic, memo
from cgt.values.forms import ZERO, Form, Simple, simple
from cgt.values.loopy.components import components, has_alternating_cycle
from cgt.values.loopy.nodes import (
    K,
    Node,
    Onside,
    Options,
    drafts_of,
    followers,
    options,
    substituted,
)
from cgt.values.loopy.order import Order
from cgt.values.loopy.simplifying import simplified
from cgt.values.loopy.store import stored
from cgt.values.operations import LEFT, RIGHT

MOST_IN_COMPONENT = 100_000  # positions
# These only choose the quicker method. Simplifying may compare each position with each, and more
# than once unless they are stoppers, so a larger component is sidled first.
MOST_SIMPLIFIED, MOST_STOPPERS_SIMPLIFIED = 6, 100
MOST_CHANGES = 8  # of one position's bound, after which sidling leaves it

_BUILT: dict[tuple[frozenset[Onside], frozenset[Onside]], Onside] = {}
_SUMS: dict[tuple[Onside, Onside], Onside] = {}
_NEGATIVES: dict[Node, Onside] = {}


def build(left: Iterable[Onside], right: Iterable[Onside]) -> Onside:
    """Return the onside of {left | right}."""
    key = frozenset(left), frozenset(right)
    if not any(isinstance(option, Node) for moves in key for option in moves):
        return arithmetic.build(*key)  # type: ignore[arg-type]
    if known := _BUILT.get(key):
        return known
    draft = Node(*key)
    return memo.remember(_BUILT, key, simplified([draft])[draft])


def of_component(graph: Mapping[K, Options[K]]) -> dict[K, Onside]:
    """Return the onside of each position of a graph, in which all lead to one another."""
    most = MOST_SIMPLIFIED if has_alternating_cycle(graph) else MOST_STOPPERS_SIMPLIFIED
    if len(graph) <= most:
        return _simplified(graph)
    bounds, are_exact = _sidled(graph)
    if are_exact:
        return bounds
    # A bound is at least the onside, so it is exact if it is also at most that. The positions
    # with exact bounds are taken out, which leaves smaller components.
    drafts, order = drafts_of(graph), Order()
    exact = {key: bound for key, bound in bounds.items() if order.at_most(bound, drafts[key])}
    if not exact:
        return _simplified(graph)
    rest = [key for key in graph if key not in exact]
    return exact | of_graph(rest, lambda key: substituted(graph[key], exact))


def _simplified(graph: Mapping[K, Options[K]]) -> dict[K, Onside]:
    drafts = drafts_of(graph)
    found = simplified(list(drafts.values()))
    return {key: found[draft] for key, draft in drafts.items()}


def _sidled(graph: Mapping[K, Options[K]]) -> tuple[dict[K, Onside], bool]:
    """Return an upper bound on each onside, and whether all are exact.

    This is *sidling*: every position starts at `on`, and is valued again from its options until
    none changes. That may never end, as `over` is approached by 1, 1/2, 1/4 and so on.
    """
    bounds: dict[K, Onside] = dict.fromkeys(graph, restore([[[0], []]]))
    sources: dict[Any, list[K]] = {key: [] for key in graph}
    for key, (left, right) in graph.items():
        for to in filter(graph.__contains__, (*left, *right)):
            sources[to].append(key)
    changes, stale = Counter[K](), dict.fromkeys(reversed(list(graph)))
    while due := [key for key in stale if changes[key] < MOST_CHANGES]:
        for key in due:
            memo.count_step()
            del stale[key]
            if (bound := build(*substituted(graph[key], bounds))) is not bounds[key]:
                bounds[key] = bound
                changes[key] += 1
                stale |= dict.fromkeys(sources[key])
    return bounds, not stale


def of_graph(roots: Iterable[K], options_of: Callable[[K], Options[K]]) -> dict[K, Onside]:
    """Return the onside of each position that some roots reach, a component at a time."""
    graph: dict[K, Options[K]] = {}
    found: dict[K, Onside] = {}

    def keys_after(key: K) -> list[K]:
        memo.count_step()
        graph[key] = options_of(key)
        return [to for moves in graph[key] for to in moves if not isinstance(to, Form | Node)]

    for keys in components(roots, keys_after, MOST_IN_COMPONENT):
        inner = {key: substituted(graph.pop(key), found) for key in keys}
        left, right = inner[keys[0]]
        if len(keys) == 1 and keys[0] not in (*left, *right):
            found[keys[0]] = build(left, right)
        else:
            found |= of_component(inner)
    return found


def add(g: Onside, h: Onside) -> Onside:
    """Return the onside of a sum, which is called the upsum."""
    if known := _known_sum(g, h):
        return known
    if isinstance(g, Simple):
        g, h = h, g
    if isinstance(g, Node) and isinstance(h, Simple) and (quick := _plus_simple(g, h)):
        return memo.remember(_SUMS, (g, h), quick)
    found = of_graph([(g, h)], _options_of_sum)
    for pair, onside in found.items():
        memo.remember(_SUMS, pair, onside)
    return found[g, h]


def _plus_simple(g: Node, h: Simple) -> Onside | None:
    """Return a sum with a number, ups and a nimber, where their options need not be listed."""
    if h.number and g.is_stopper:
        return add(_translated(g, simple(h.number)), simple(0, h.ups, h.nimber))
    # What absorbs ^^ absorbs all its multiples, and so the ups and nimbers between those.
    if (h.nimber > 2 or abs(h.ups) > 2) and add(g, simple(0, 2)) is g:
        return add(g, simple(h.number))
    return None


def _translated(stopper: Node, number: Form) -> Onside:
    """Add a number wherever play leaves the cycles, which keeps a form canonical."""

    def moved(moves: Sequence[Onside]) -> list[Onside]:
        return [to if isinstance(to, Node) else arithmetic.add(to, number) for to in moves]

    nodes = followers([stopper])
    graph = {node: (moved(node.options[LEFT]), moved(node.options[RIGHT])) for node in nodes}
    copies = drafts_of(graph)
    for copy in copies.values():
        copy.is_stopper = True
    return stored([copies[stopper]])[copies[stopper]]


def _known_sum(g: Onside, h: Onside) -> Onside | None:
    if isinstance(g, Form) and isinstance(h, Form):
        return arithmetic.add(g, h)
    if g is ZERO or h is ZERO:
        return h if g is ZERO else g
    return _SUMS.get((g, h)) or _SUMS.get((h, g))


def _options_of_sum(pair: tuple[Onside, Onside]) -> Options[tuple[Onside, Onside]]:
    g, h = pair

    def moves(onside: Onside, player: int) -> Sequence[Onside]:
        is_number = isinstance(onside, Form) and onside.is_number
        return () if is_number else options(onside, player)  # by the number avoidance theorem

    def after(player: int) -> list[tuple[Onside, Onside] | Onside]:
        pairs = [(to, h) for to in moves(g, player)] + [(g, to) for to in moves(h, player)]
        return [_known_sum(*each) or each for each in pairs]

    return after(LEFT), after(RIGHT)


def negate(stopper: Onside) -> Onside:
    """Return the negative of a stopper."""
    if isinstance(stopper, Form):
        return arithmetic.negate(stopper)
    if known := _NEGATIVES.get(stopper):
        return known
    return memo.remember(_NEGATIVES, stopper, of_mirror(stopper))


def of_mirror(onside: Node) -> Onside:
    """Return the onside of the game whose graph is a node's, with the players changed over."""

    def mirrored(to: Onside) -> tuple[Node] | Onside:
        return (to,) if isinstance(to, Node) and to not in _NEGATIVES else negate(to)

    def options_of(key: tuple[Node]) -> Options[tuple[Node]]:
        left, right = key[0].options
        return [*map(mirrored, right)], [*map(mirrored, left)]

    return of_graph([(onside,)], options_of)[onside,]


def ordinal_sum(left: Sequence[Onside], right: Sequence[Onside], branch: Onside) -> Onside:
    """Return the onside of {left | right}:H."""

    def options_of(key: tuple[Onside]) -> Options[tuple[Onside]]:
        lefts, rights = ([(to,) for to in options(key[0], player)] for player in (LEFT, RIGHT))
        return [*left, *lefts], [*right, *rights]

    return of_graph([(branch,)], options_of)[branch,]


def restore(graph: Sequence[Sequence[Sequence[int | Form]]]) -> Onside:
    """Return the onside of the first of some numbered positions. Pickles name this function."""
    return of_graph([0], lambda number: (graph[number][LEFT], graph[number][RIGHT]))[0]


def _reduced(node: Node) -> tuple[Callable[..., Onside], tuple[object, ...]]:
    nodes = followers([node])
    numbers: dict[Onside, int] = {each: number for number, each in enumerate(nodes)}
    graph = [[[numbers.get(to, to) for to in moves] for moves in each.options] for each in nodes]
    return restore, (graph,)


copyreg.pickle(Node, _reduced)  # type: ignore[arg-type]
