"""Help for games that are played on a graph."""

from collections.abc import Hashable, Iterable
from typing import Any, Protocol, TypeVar

Node = TypeVar("Node", bound=Hashable)


class Neighbours(Protocol):
    """A dict, a list or a networkx graph: indexed by a node, it lists that node's neighbours."""

    def __getitem__(self, node: Any, /) -> Iterable[Any]: ...


def components(nodes: Iterable[Node], neighbours: Neighbours) -> list[frozenset[Node]]:
    """The connected parts of a set of nodes. Neighbours outside the set join nothing.

    >>> components([0, 1, 3], [[1], [0, 2], [1, 3], [2]])
    [frozenset({0, 1}), frozenset({3})]
    """
    # Only sets, lists and loops, as this is compiled with the rules that call it.
    listed = list(nodes)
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
