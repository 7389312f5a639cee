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


def slot_in(position: object) -> Slot | None:
    """Find the `Pieces` of a position. Return None unless it has exactly one."""
    if isinstance(position, Pieces):
        return Whole()
    slots: Iterable[Slot] = ()
    if isinstance(position, tuple):
        slots = (Entry(index) for index, entry in enumerate(position) if type(entry) is Pieces)
    elif dataclasses.is_dataclass(position):
        slots = (Field(field.name) for field in dataclasses.fields(position) if field.init)
    found = [slot for slot in slots if isinstance(slot.get(position), Pieces)]
    return found[0] if len(found) == 1 else None
