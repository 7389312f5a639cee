"""Keep one copy of each onside, so that equal ones are the same object.

Every position that a stored stopper reaches is stored too. So a component is stored whole or not at
all, even if the work is stopped.
"""

import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar
from weakref import WeakSet, WeakValueDictionary

from cgt.values import memo
from cgt.values.arithmetic import build
from cgt.values.dyadic import ONE
from cgt.values.forms import ZERO, Form, simple
from cgt.values.loopy.components import components
from cgt.values.loopy.nodes import Node, Onside, drafts_after, find_stops
from cgt.values.loopy.order import Order

T = TypeVar("T")

# An onside that is no stopper is hashed by how it compares with these.
TEST_VALUES = (ZERO, simple(0, 0, 1), simple(ONE), simple(-ONE), simple(0, 2), simple(0, -2))

_BY_OPTIONS: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()  # every stopper
_BUCKETS: dict[Hashable, WeakSet[Node]] = defaultdict(WeakSet)  # the others, and those on cycles
_STORING = threading.RLock()


def stored(drafts: Iterable[Node]) -> dict[Node, Onside]:
    """Return the stored copy of each of some drafts, and of those that they reach.

    The stoppers among them must be marked, and have no dominated or reversible option.
    """
    found: dict[Node, Onside] = {}
    with _STORING:
        for component in components(drafts, drafts_after):
            nodes = _merged(component, found)
            first = nodes[component[0]]
            if first.is_stopper and not any(drafts_after(first)):
                found[component[0]] = _acyclic(first)
            else:
                copies = _copies(list(dict.fromkeys(nodes.values())))
                found |= {draft: copies[node] for draft, node in nodes.items()}
    return found


def _merged(component: list[Node], below: Mapping[Node, Onside]) -> dict[Node, Node]:
    """Copy a component, with one node for all of those whose options are alike all the way."""
    colours = dict.fromkeys(component, 0)
    while True:
        memo.count_step()
        known: dict[Hashable, int] = {}
        finer = {
            node: known.setdefault((colour, *_renamed(node, colours, below)), len(known))
            for node, colour in colours.items()
        }
        if finer == colours:
            break
        colours = finer
    by_colour = [Node() for _ in known]
    copies = {node: by_colour[colour] for node, colour in colours.items()}
    for node, copy in copies.items():
        left, right = _renamed(node, copies, below)
        copy.options, copy.is_stopper = (tuple(left), tuple(right)), node.is_stopper
    return copies


def _renamed(
    node: Node, inside: Mapping[Any, T], below: Mapping[Any, Onside]
) -> list[frozenset[T | Onside]]:
    return [
        frozenset(inside[to] if to in inside else below.get(to, to) for to in moves)
        for moves in node.options
    ]


def _key(node: Node) -> Hashable:
    """Name a stopper by its options' addresses, as a key that held them would keep a cycle."""
    return tuple(frozenset(map(id, moves)) for moves in node.options)


def _acyclic(node: Node) -> Onside:
    """Return the stored copy of a stopper whose options are all stored."""
    left, right = ([to for to in moves if isinstance(to, Form)] for moves in node.options)
    if len(left) + len(right) == sum(map(len, node.options)):
        return build(left, right)
    _finish([node])
    return _BY_OPTIONS.setdefault(_key(node), node)


def _finish(nodes: Sequence[Node]) -> None:
    find_stops([node for node in nodes if node.is_stopper])
    for node in nodes:
        node.is_final = True


def _copies(nodes: list[Node]) -> dict[Node, Node]:
    """Return for each node of a component the stored one that equals it, storing any new one."""
    _finish(nodes)
    order, copies = Order(), {}
    new: dict[Hashable, list[Node]] = defaultdict(list)
    for node in nodes:
        digest = _stopper_digest(node, 2) if node.is_stopper else _order_digest(node, order)
        rivals = [*_BUCKETS[digest], *new[digest]]
        copies[node] = next((other for other in rivals if order.are_equal(node, other)), node)
        if copies[node] is node:
            new[digest].append(node)
    _store_all([(digest, node) for digest, bucket in new.items() for node in bucket])
    return copies


def _store_all(entries: list[tuple[Hashable, Node]]) -> None:
    def store() -> None:
        for digest, node in entries:
            _BUCKETS[digest].add(node)
            if node.is_stopper:
                _BY_OPTIONS[_key(node)] = node

    try:
        store()
    except KeyboardInterrupt:
        store()
        raise


def _stopper_digest(onside: Onside, depth: int) -> Hashable:
    """Return what equal stoppers have in common, as far as some moves ahead."""
    if isinstance(onside, Form) or not depth:
        return id(onside) if isinstance(onside, Form) else hash(onside.stops)
    return hash(
        tuple(frozenset(_stopper_digest(to, depth - 1) for to in each) for each in onside.options)
    )


def _order_digest(node: Node, order: Order) -> Hashable:
    """Return what equal onsides have in common, whatever their graphs."""
    return tuple((order.at_most(node, each), order.at_most(each, node)) for each in TEST_VALUES)
