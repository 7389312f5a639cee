"""The positions of a board game: a `Pieces`, alone or beside other fields."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from cgt.protocol.boards.pieces import Pieces


class Slot:
    """Where a game's positions keep their `Pieces`. Its methods are compiled with the rules."""

    def get(self, position: Any) -> Pieces:
        raise NotImplementedError

    def put(self, position: Any, pieces: Pieces) -> Any:
        """Return a position with other pieces, and all else as it was."""
        raise NotImplementedError


class Whole(Slot):
    def get(self, position: Pieces) -> Pieces:
        return position

    def put(self, position: Pieces, pieces: Pieces) -> Pieces:
        return pieces


class Entry(Slot):
    """An entry of a tuple, named or not."""

    def __init__(self, index: int) -> None:
        self.index = index

    def get(self, position: Any) -> Any:
        return position[self.index]

    def put(self, position: Any, pieces: Pieces) -> Any:
        entries = position[: self.index] + (pieces,) + position[self.index + 1 :]  # noqa: RUF005
        return entries if type(position) is tuple else position._make(entries)


class Field(Slot):
    """A field of a dataclass."""

    def __init__(self, name: str) -> None:
        self.name = name

    def get(self, position: Any) -> Any:
        return getattr(position, self.name)

    def put(self, position: Any, pieces: Pieces) -> Any:
        return dataclasses.replace(position, **{self.name: pieces})


class InFirst(Slot):
    """A slot within the first entry of a pair."""

    def __init__(self, inner: Slot) -> None:
        self.inner = inner

    def get(self, position: Any) -> Pieces:
        return self.inner.get(position[0])

    def put(self, position: Any, pieces: Pieces) -> Any:
        return self.inner.put(position[0], pieces), position[1]


def slot_in(position: object) -> Slot | None:
    """Find the `Pieces` of a position. Return None unless it has exactly one."""
    found = slots_in(position)
    return found[0] if len(found) == 1 else None


def slots_in(position: object) -> list[Slot]:
    """Find all the `Pieces` that a position is, or has for fields."""
    if isinstance(position, Pieces):
        return [Whole()]
    slots: Iterable[Slot] = ()
    if isinstance(position, tuple):
        slots = (Entry(index) for index, entry in enumerate(position) if type(entry) is Pieces)
    elif dataclasses.is_dataclass(position):
        slots = (Field(field.name) for field in dataclasses.fields(position) if field.init)
    return [slot for slot in slots if isinstance(slot.get(position), Pieces)]


def path_to_pieces(position: object) -> str:
    """Write what follows a position in Python to get its `Pieces`, such as `.men` or `[0]`."""
    slot = slot_in(position)
    if isinstance(slot, Entry):
        names = getattr(position, "_fields", None)
        return f".{names[slot.index]}" if names else f"[{slot.index}]"
    return f".{slot.name}" if isinstance(slot, Field) else ""


def require_form(position: Any, start: Any) -> None:
    """Raise ValueError unless a position has the form and the equipment of a board game's start."""
    slot = slot_in(start)
    assert slot is not None
    how = "Make one from text by game.parse(text), or from the layout's pieces(text)"
    is_alike = isinstance(position, type(start))
    if is_alike and isinstance(start, tuple):
        is_alike = len(position) == len(start)
    if not (is_alike and isinstance(slot.get(position), Pieces)):
        raise ValueError(f"it must have the form of the start, {start!r}. {how}")
    given, wanted = slot.get(position).equipment, slot.get(start).equipment
    if given is not wanted:
        other = "another " if repr(given) == repr(wanted) else ""
        raise ValueError(f"its pieces are on {given}, but the game's are on {other}{wanted}. {how}")
