"""A game's `symmetries`: read from the game, and applied to its positions."""

import inspect
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from cgt.errors import RulesError
from cgt.protocol.boards.equipment import Equipment
from cgt.protocol.boards.layouts import Grid, Layout
from cgt.protocol.boards.positions import Slot, slots_in
from cgt.protocol.boards.symmetries import Group, Symmetry

if TYPE_CHECKING:
    from cgt.protocol.game import Game

P = TypeVar("P")

EXAMPLE = "symmetries = (*grid.symmetries, cgt.SWAP)"


class DeclaredSymmetries(Generic[P]):
    """The group that a game has declared. It acts on a position's `Pieces`, and on nothing else."""

    def __init__(self, slot: Slot, group: Group, listed: Sequence[Symmetry]) -> None:
        self.slot, self.group, self.listed = slot, group, tuple(listed)

    def least(self, position: P) -> P:
        """Return the image that stands for all of a position's."""
        if not self._acts_on(position):
            return position
        twin: P = self.slot.put(position, self.group.least(self.slot.get(position)))
        return twin

    def image(self, symmetry: Symmetry, position: P) -> P:
        if not self._acts_on(position):
            return position
        twin: P = self.slot.put(position, symmetry.image_of_pieces(self.slot.get(position)))
        return twin

    def images(self, position: P) -> list[P]:
        """List a position and all its images."""
        return [self.image(symmetry, position) for symmetry in self.group.elements]

    def _acts_on(self, position: P) -> bool:
        """Whether a position is on the start's board. One on another is its own only image."""
        return self.slot.get(position).equipment is self.group.equipment

    def name(self, symmetry: Symmetry) -> str:
        """Name a symmetry of the group as its author would know it."""
        return _name(symmetry, self.listed, self.group.equipment.layout)


def _name(symmetry: Symmetry, listed: Sequence[Symmetry], layout: Layout) -> str:
    name = _names(layout).get(symmetry.images)
    if name is not None:
        name = " @ ".join(filter(None, [name, "SWAP" if symmetry.swaps else ""]))
    if symmetry not in listed:
        return f"{name or symmetry}, a product of those listed,"
    return name or f"symmetries[{listed.index(symmetry)}]"


def _names(layout: Layout) -> dict[tuple[int, ...], str]:
    """Name the permutations that a layout has names for. One that moves no cell needs none."""
    named: dict[str, Symmetry] = {}
    if isinstance(layout, Grid):
        named = {"mirror": layout.mirror, "flip": layout.flip, "half_turn": layout.half_turn}
        if layout.rows == layout.columns:
            turned = {f"{name} @ transpose": named[name] @ layout.transpose for name in named}
            named |= {"transpose": layout.transpose} | turned
    names = {symmetry.images: name for name, symmetry in reversed(named.items())}
    return names | {(): "", tuple(range(len(layout.names))): ""}


def declared_symmetries(game: "Game[Any]", may_swap: bool) -> DeclaredSymmetries[Any] | None:
    """Make the group of a board game's `symmetries`. Return None if it would merge nothing.

    Unless `may_swap`, only the products that leave the sides alone are kept.
    """
    if inspect.getattr_static(game, "symmetries", None) is None:
        return None
    try:
        start = game.start()
    except Exception:
        if _is_for_own_use(game):  # and the game may have no use for its start
            return None
        raise
    slots = slots_in(start)
    if not slots:  # then the name is the game's own to use
        return None
    name, equipment = type(game).__name__, slots[0].get(start).equipment
    listed = _read(game)  # outside the `try`, so that a mistake of its own keeps its traceback
    try:
        _require_symmetries(listed)
        if listed and len(slots) > 1:
            raise ValueError(
                f"they act on one Pieces, but the start has {len(slots)}. Keep all the pieces in "
                "one, with a symbol for each sort"
            )
        _require_fit(listed, equipment)
        group = Group(equipment, listed)
    except ValueError as error:
        raise RulesError(f"Cannot use {name}.symmetries: {error}.") from error
    if not may_swap:
        group = Group(equipment, group.coset(swaps=False))
    return DeclaredSymmetries(slots[0], group, listed) if group.generators else None


def _require_fit(listed: list[Symmetry], equipment: Equipment) -> None:
    for symmetry in listed:
        try:
            symmetry.require_fit(equipment)
        except ValueError as error:
            name = _name(symmetry, listed, equipment.layout)
            raise ValueError(f"{name} does not fit the board: {error}") from error


def _read(game: "Game[Any]") -> list[Any]:
    declared = getattr(game, "symmetries")  # noqa: B009
    if declared is None:
        return []
    return list(declared) if isinstance(declared, Iterable) else [declared]


def _is_for_own_use(game: "Game[Any]") -> bool:
    """Whether a game's member `symmetries` can be read, and holds no Symmetry."""
    with suppress(Exception):
        return not any(isinstance(each, Symmetry) for each in _read(game))
    return False


def _require_symmetries(listed: list[Any]) -> None:
    for each in listed:
        if inspect.ismethod(each):
            raise ValueError("it is a method; put @property above it")
        if not isinstance(each, Symmetry):
            raise ValueError(f"it holds a {type(each).__name__}. Write it as in `{EXAMPLE}`")
