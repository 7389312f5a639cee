"""Any value, loopy or not. A `Form` or a stopper stands for itself, and the rest are `Sided`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from cgt.errors import InputError
from cgt.values import arithmetic, operations
from cgt.values.forms import ZERO, Form, Simple, simple
from cgt.values.loopy import onsides
from cgt.values.loopy.components import components, has_alternating_cycle
from cgt.values.loopy.nodes import K, Node, Onside, is_stopper, substituted
from cgt.values.loopy.order import Order
from cgt.values.operations import LEFT, RIGHT, OutcomeClass

LOOPFREE = frozenset({Form, Simple})


@dataclass(frozen=True)
class Sided:
    """A value that is no stopper: its onside, and that of its negative."""

    onside: Onside
    opposite: Onside


AnyValue: TypeAlias = Form | Node | Sided


def sided(onside: Onside, opposite: Onside) -> AnyValue:
    if is_stopper(onside) and is_stopper(opposite) and onsides.negate(onside) is opposite:
        return onside
    return Sided(onside, opposite)


def onside_of(value: AnyValue) -> Onside:
    return value.onside if isinstance(value, Sided) else value


def opposite_of(value: AnyValue) -> Onside:
    """Return the onside of a value's negative, which is the negative of its offside."""
    return value.opposite if isinstance(value, Sided) else onsides.negate(value)


def as_value(onside: Onside) -> AnyValue:
    """Return the value of the game that has an onside's graph."""
    if isinstance(onside, Form) or onside.is_stopper:
        return onside
    return Sided(onside, onsides.of_mirror(onside))


def joined(on: AnyValue, off: AnyValue) -> AnyValue:
    """Return `on & off`, which has the onside of the first and the offside of the second."""
    onside, opposite = onside_of(on), opposite_of(off)
    if not Order().at_most(ZERO, onsides.add(onside, opposite)):
        raise InputError("In s & t, the onside s must be at least the offside t.")
    return sided(onside, opposite)


def require_loopfree(value: AnyValue, what: str) -> Form:
    if not isinstance(value, Form):
        raise InputError(f"{what} is defined only for a loopfree value, and this one is loopy.")
    return value


def options(value: AnyValue, player: int) -> tuple[Onside, ...]:
    """Return a player's options in a canonical form."""
    if isinstance(value, Sided):
        raise InputError(
            "This is no stopper, so it has no canonical options. Its sides may be stoppers."
        )
    return value.options[player] if isinstance(value, Node) else operations.options(value, player)


# Arithmetic


def build(left: Collection[AnyValue], right: Collection[AnyValue]) -> AnyValue:
    """Return the value of {left | right}."""
    classes = {*map(type, left), *map(type, right)}
    if classes <= LOOPFREE:
        return arithmetic.build(left, right)  # type: ignore[arg-type]
    onside = onsides.build(map(onside_of, left), map(onside_of, right))
    if Sided not in classes:
        return onside
    return sided(onside, onsides.build(map(opposite_of, right), map(opposite_of, left)))


def add(g: AnyValue, h: AnyValue) -> AnyValue:
    if isinstance(g, Form) and isinstance(h, Form):
        return arithmetic.add(g, h)
    onside = onsides.add(onside_of(g), onside_of(h))
    if Sided not in (type(g), type(h)) and (isinstance(g, Form) or isinstance(h, Form)):
        return onside  # a stopper plus a loopfree game is a stopper
    return sided(onside, onsides.add(opposite_of(g), opposite_of(h)))


def negate(g: AnyValue) -> AnyValue:
    return Sided(g.opposite, g.onside) if isinstance(g, Sided) else onsides.negate(g)


def at_most(g: AnyValue, h: AnyValue) -> bool:
    if isinstance(g, Form) and isinstance(h, Form):
        return arithmetic.at_most(g, h)
    order = Order()
    if not order.at_most(onside_of(g), onside_of(h)):
        return False
    return Sided not in (type(g), type(h)) or order.at_most(opposite_of(h), opposite_of(g))


def multiple(g: AnyValue, count: int) -> AnyValue:
    """Return the sum of so many copies."""
    if isinstance(g, Form):
        return operations.multiple(g, count)
    total = operations.by_doubling(g, abs(count), ZERO, add)
    return negate(total) if count < 0 else total


def ordinal_sum(left: Sequence[AnyValue], right: Sequence[AnyValue], branch: AnyValue) -> AnyValue:
    """Return {left | right}:H."""
    if isinstance(branch, Form) and LOOPFREE.issuperset(map(type, (*left, *right))):
        return operations.ordinal_sum_of_options(left, right, branch)  # type: ignore[arg-type]
    onside = [*map(onside_of, left)], [*map(onside_of, right)], onside_of(branch)
    opposite = [*map(opposite_of, right)], [*map(opposite_of, left)], opposite_of(branch)
    return sided(onsides.ordinal_sum(*onside), onsides.ordinal_sum(*opposite))


def ordinal_sum_of_canonical(base: AnyValue, branch: AnyValue) -> AnyValue:
    """Return G:H, for G in canonical form."""
    if isinstance(base, Form) and isinstance(branch, Form):
        return operations.ordinal_sum(base, branch)
    return ordinal_sum(options(base, LEFT), options(base, RIGHT), branch)


def upsum(g: AnyValue, h: AnyValue) -> AnyValue:
    return as_value(onsides.add(onside_of(g), onside_of(h)))


def downsum(g: AnyValue, h: AnyValue) -> AnyValue:
    return negate(upsum(negate(g), negate(h)))


def onside(g: AnyValue) -> AnyValue:
    return as_value(onside_of(g))


def offside(g: AnyValue) -> AnyValue:
    return negate(as_value(opposite_of(g)))


def degree(g: AnyValue) -> AnyValue:
    """Return how far a stopper is from cancelling its negative."""
    if isinstance(g, Sided):
        raise InputError("This is no stopper, so it has no degree. Its sides may be stoppers.")
    return upsum(g, negate(g))


def outcomes(g: AnyValue) -> tuple[int, int]:
    """Return how Left fares moving first, and how Right does: 1 for a win, 0 or -1."""
    order, sides = Order(), (onside_of(g), opposite_of(g))
    left, right = (
        -1 if order.at_most(own, ZERO) else int(not order.at_most(ZERO, other))
        for own, other in (sides, sides[::-1])
    )
    return left, right


def outcome_class(g: AnyValue) -> OutcomeClass | None:
    """Return who wins, or None if play is drawn when one of the players starts."""
    if isinstance(g, Form):
        return operations.outcome_class(g)
    left, right = outcomes(g)
    return operations.class_by_winners(left > 0, right > 0) if left and right else None


# Graphs

Options: TypeAlias = tuple[Sequence[K | AnyValue], Sequence[K | AnyValue]]
"""Left's options and Right's. Each is a value, or else the key of another position."""


def of_component(graph: Mapping[K, Options[K]]) -> Mapping[K, AnyValue]:
    """Return the value of each position of a graph, in which all lead to one another."""

    def each(moves: Sequence[Any], side_of: Callable[[AnyValue], Onside]) -> list[Any]:
        return [to if to in graph else side_of(to) for to in moves]

    ons = onsides.of_component(
        {
            key: (each(left, onside_of), each(right, onside_of))
            for key, (left, right) in graph.items()
        }
    )
    reached = (to for both in graph.values() for moves in both for to in moves)
    if Sided not in map(type, reached) and not has_alternating_cycle(graph):
        return ons
    opposites = onsides.of_component(
        {
            key: (each(right, opposite_of), each(left, opposite_of))
            for key, (left, right) in graph.items()
        }
    )
    return {key: sided(ons[key], opposites[key]) for key in graph}


def of_graph(root: K, graph: Mapping[K, Options[K]]) -> AnyValue:
    """Return the value of a position of any graph."""
    found: dict[Any, AnyValue] = {}

    def keys_after(key: K) -> list[Any]:
        return [to for moves in graph[key] for to in moves if to in graph]

    for keys in components([root], keys_after, onsides.MOST_IN_COMPONENT):
        found |= of_component({key: substituted(graph[key], found) for key in keys})
    return found[root]


# Those that have names

STAR = simple(0, 0, 1)


@cache
def named(name: str) -> AnyValue:
    """Return `on`, `over`, `upon` or `uponth`, the negative of one of the first two, or `dud`."""
    if name in ("off", "under"):
        return negate(named("on" if name == "off" else "over"))
    if name == "uponth":
        return build([ZERO], [add(STAR, negate(named("upon")))])
    by_name: dict[str, Options[str]] = {
        "on": ([name], []),
        "over": ([ZERO], [name]),
        "upon": ([name], [STAR]),
        "dud": ([name], [name]),
    }
    return of_graph(name, {name: by_name[name]})
