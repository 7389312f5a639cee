"""A game's `symmetries`: read from the game, and applied to its positions."""

import inspect
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from cgt.errors import RulesError
from cgt.protocol.boards.positions import Slot, slot_in
from cgt.protocol.boards.symmetries import Group, Symmetry

if TYPE_CHECKING:
    from cgt.protocol.game import Game

P = TypeVar("P")

EXAMPLE = "symmetries = (*grid.symmetries, cgt.SWAP)"


class DeclaredSymmetries(Generic[P]):
    """The group that a game has declared. It acts on a position's `Pieces`, and on nothing else."""

    def __init__(self, slot: Slot, group: Group) -> None:
        self.slot, self.group = slot, group

    def least(self, position: P) -> P:
        """Return the image that stands for all of a position's."""
        twin: P = self.slot.put(position, self.group.least(self.slot.get(position)))
        return twin

    def image(self, symmetry: Symmetry, position: P) -> P:
        twin: P = self.slot.put(position, symmetry(self.slot.get(position)))
        return twin


def declared_symmetries(game: "Game[Any]", may_swap: bool) -> DeclaredSymmetries[Any] | None:
    """Make the group of a board game's `symmetries`. Return None if it would merge nothing.

    Unless `may_swap`, only the products that leave the sides alone are kept.
    """
    if inspect.getattr_static(game, "symmetries", None) is None:
        return None
    start = game.start()
    slot = slot_in(start)
    if slot is None:  # then the name is the game's own to use
        return None
    name, equipment = type(game).__name__, slot.get(start).equipment
    try:
        group = Group(equipment, _listed(getattr(game, "symmetries")))  # noqa: B009
    except ValueError as error:
        raise RulesError(f"Cannot use {name}.symmetries: {error}.") from error
    if not may_swap:
        group = Group(equipment, group.coset(swaps=False))
    return DeclaredSymmetries(slot, group) if group.generators else None


def _listed(declared: object) -> list[Symmetry]:
    if declared is None:
        return []
    if callable(declared) and not isinstance(declared, Symmetry):
        raise ValueError("it is a method; put @property above it")
    listed: list[Any] = list(declared) if isinstance(declared, Iterable) else [declared]
    for each in listed:
        if not isinstance(each, Symmetry):
            raise ValueError(f"it holds a {type(each).__name__}. Write it as in `{EXAMPLE}`")
    return listed
