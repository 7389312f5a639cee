"""The form of a board game's positions: which fields stand beside the `Pieces`."""

import dataclasses
import keyword
from enum import Enum
from typing import Any

from cgt.protocol.boards.pieces import Pieces
from cgt.protocol.boards.positions import slot_in


class Form:
    """The class and the fields of a game's start, which has exactly one `Pieces`.

    A field's *key* is its name, or its index in a plain tuple.
    """

    def __init__(self, start: Any) -> None:
        self.start = start
        fields = _fields_of(start)
        self.board_key = next(key for key, value in fields.items() if isinstance(value, Pieces))
        self.equipment = fields[self.board_key].equipment
        self.keys = list(fields)
        self.examples = {key: fields[key] for key in fields if key != self.board_key}

    def fits(self, position: object) -> bool:
        """Whether a position has this form."""
        if type(position) is not type(self.start):
            return False
        fields = _fields_of(position)
        return list(fields) == self.keys and isinstance(fields[self.board_key], Pieces)

    def pieces(self, position: object) -> Pieces:
        pieces: Pieces = _fields_of(position)[self.board_key]
        return pieces

    def others(self, position: object) -> dict[str | int, Any]:
        """Return the fields beside the board, by their keys."""
        fields = _fields_of(position)
        return {key: fields[key] for key in self.examples}

    def make(self, pieces: Pieces, others: dict[str | int, Any]) -> Any:
        """Return the position that has some pieces and other fields."""
        fields = {self.board_key: pieces, **others}
        if isinstance(self.start, Pieces):
            return pieces
        if type(self.start) is tuple:
            return tuple(fields[key] for key in self.keys)
        if isinstance(self.start, tuple):
            return self.start._make(fields[key] for key in self.keys)  # type: ignore[attr-defined]
        return type(self.start)(**{str(key): value for key, value in fields.items()})

    def write(self, key: str | int, value: object) -> str:
        """Write a field as `name=value`, or as its value if it has no name."""
        text = _steady_repr(value)
        if isinstance(value, Enum) and value.name and _is_a_word(value.name):
            is_expected = type(value) is type(self.examples[key])
            text = value.name if is_expected else f"{type(value).__name__}.{value.name}"
        return f"{key}={text}" if isinstance(key, str) else text

    def write_others(self, position: object) -> list[str]:
        return [self.write(key, value) for key, value in self.others(position).items()]


def _steady_repr(value: object) -> str:
    """Write a value as `repr` does, but each set in one order, so that equal values read alike."""
    if type(value) is frozenset and value:
        members = sorted(map(_steady_repr, value), key=lambda text: (len(text), text))
        return f"frozenset({{{', '.join(members)}}})"
    if type(value) is tuple and len(value) == 1:
        return f"({_steady_repr(value[0])},)"
    if type(value) is tuple:
        return f"({', '.join(map(_steady_repr, value))})"
    return repr(value)


def has_form(start: object) -> bool:
    """Whether a start has one `Pieces`, and is of a class that can be made from its fields."""
    if isinstance(start, tuple) and type(start) is not tuple and not hasattr(start, "_fields"):
        return False
    pieces = _fields_of(start).values() if slot_in(start) else ()
    return any(isinstance(each, Pieces) for each in pieces)


def _fields_of(position: Any) -> dict[str | int, Any]:
    if isinstance(position, Pieces):
        return {0: position}
    if isinstance(position, tuple):
        return dict(zip(getattr(position, "_fields", range(len(position))), position, strict=True))
    fields = filter(_is_written, dataclasses.fields(position))
    return {field.name: getattr(position, field.name) for field in fields}


def defaults_of(position: Any) -> dict[str | int, Any]:
    """Return the defaults that a position's class declares for its fields."""
    if not dataclasses.is_dataclass(position):
        return dict(getattr(position, "_field_defaults", {}))
    defaults: dict[str | int, Any] = {}
    for field in dataclasses.fields(position):
        if field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            defaults[field.name] = field.default
    return defaults


def _is_written(field: dataclasses.Field[Any]) -> bool:
    """Whether a field is needed to make an equal position."""
    is_required = field.default is field.default_factory is dataclasses.MISSING
    return field.init and (field.compare or is_required)


def _is_a_word(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)
