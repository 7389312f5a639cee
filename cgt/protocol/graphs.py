"""Help for games that are played on a graph."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any, Protocol, TypeVar

Node = TypeVar("Node", bound=Hashable)


class Neighbours(Protocol):
    """A dict, a list or a networkx graph: indexed by a node, it lists that node's neighbours."""

    def __getitem__(self, node: Any, /) -> Iterable[Any]: ...


def components(nodes: Iterable[Node], neighbours: Neighbours) -> list[frozenset[Node]]:
    """List the connected parts of a set of nodes. Neighbours outside the set join nothing.

    `neighbours[node]` lists a node's neighbours, so a dict, a list or a networkx graph will do. The
    parts come in the order of their first nodes. A set of ints, of strings or of tuples of ints is
    taken in rising order.

    >>> cgt.components([0, 1, 3], [[1], [0, 2], [1, 3], [2]])
    [frozenset({0, 1}), frozenset({3})]
    """
    # Only sets, lists and loops, as this is compiled with the rules that call it.
    listed = _listed(nodes) if isinstance(nodes, (set, frozenset)) else list(nodes)
    unseen = set(listed)
    parts = []
    for first in listed:
        if first in unseen:
            unseen.remove(first)
            part = {first}
            waiting = [first]
            while waiting:
                node = waiting.pop()
                for neighbour in neighbours[node]:
                    if neighbour in unseen:
                        unseen.remove(neighbour)
                        part.add(neighbour)
                        waiting.append(neighbour)
            parts.append(frozenset(part))
    return parts


def _listed(nodes: Collection[Any]) -> list[Any]:
    """Sort a set's nodes, type by type, so that the result does not depend on the set's order."""
    ints = sorted(node for node in nodes if isinstance(node, int))
    strings = sorted(node for node in nodes if isinstance(node, str))
    tuples = sorted(node for node in nodes if _is_tuple_of_ints(node))
    rest = [node for node in nodes if not (isinstance(node, (int, str)) or _is_tuple_of_ints(node))]
    return [*ints, *strings, *tuples, *rest]


def _is_tuple_of_ints(node: object) -> bool:
    return isinstance(node, tuple) and all(isinstance(entry, int) for entry in node)
