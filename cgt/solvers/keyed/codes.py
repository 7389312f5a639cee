"""Write a codec as JSON, for a manifest or a journal, and read it back."""

from collections.abc import Iterator
from enum import Enum, Flag
from fractions import Fraction
from typing import Any, Generic, TypeAlias

from cgt.errors import TableError
from cgt.model.codecs import Choice, Codec, Either, Fields, Marks, Number, Placement, Run
from cgt.model.job import Job
from cgt.model.walk import lines_of_play
from cgt.protocol import P
from cgt.protocol.boards.equipment import Equipment
from cgt.protocol.literals import classes_beside, classes_in, equipment_in
from cgt.tables.boards import board_digest, described_equipment, read_equipment

Description: TypeAlias = dict[str, Any]
"""The JSON object of a codec or a layout, as docs/tables.md specifies it."""

PLAIN_CLASSES = {cls.__name__: cls for cls in (tuple, str, bytes, frozenset)}


def described(codec: Codec) -> Description:
    """Return a codec as JSON. Numbers that may be large are strings, which stay exact."""
    match codec:
        case Number(least, size):
            return {"codec": "number", "least": str(least), "size": str(size)}
        case Choice(values):
            return {"codec": "choice", "values": list(map(_described_value, values))}
        case Fields(cls, fields):
            return {
                "codec": "fields",
                "class": cls.__name__,
                "fields": list(map(described, fields)),
            }
        case Run(cls, item, shortest, longest):
            lengths = {"shortest": shortest, "longest": longest}
            return {"codec": "run", "class": cls.__name__, "item": described(item), **lengths}
        case Marks(cls, item, bits, descends):
            shape = {"bits": bits, "descends": descends}
            return {"codec": "marks", "class": cls.__name__, "item": described(item), **shape}
        case Placement(equipment):
            return {"codec": "placement", **described_equipment(equipment)}
    assert isinstance(codec, Either)
    return {"codec": "either", "choices": list(map(described, codec.choices))}


def boards_of(codec: Codec) -> set[Equipment]:
    """Return the equipment of all the `Pieces` that a codec's values may hold."""
    match codec:
        case Fields(_, parts) | Either(parts):
            return set().union(*map(boards_of, parts))
        case Run(_, item) | Marks(_, item):
            return boards_of(item)
    return {codec.equipment} if isinstance(codec, Placement) else set()


def _described_value(value: object) -> object:
    if value is None or type(value) in (bool, str):
        return value
    if type(value) in (int, float, Fraction, complex):
        return {"number": type(value).__name__, "value": str(value)}
    if isinstance(value, Flag):  # a union, or the empty one, need have no name
        return {"enum": type(value).__name__, "bits": str(value.value)}
    if isinstance(value, Enum):
        return {"enum": type(value).__name__, "name": value.name}
    raise TableError(f"A table cannot record a position that holds {value!r}.")


def read_codec(job: Job[P], entry: Description) -> Codec:
    """Rebuild a codec from its JSON, with the classes of a job's game."""
    try:
        codec = _Reader(job, {}).codec(entry)
    except (KeyError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        reason = f"it has no key {error}" if isinstance(error, KeyError) else error
        raise TableError(
            f"The table's codec is malformed: {reason}. "
            "Restore its manifest, or solve into a new folder."
        ) from error
    redrawn = _redrawn(boards_of(codec), set(equipment_in(job.position)))
    return _Reader(job, redrawn).codec(entry) if redrawn else codec


def _redrawn(stored: set[Equipment], own: set[Equipment]) -> dict[Equipment, Equipment]:
    """Pair a table's board with the game's, if each has one and only their points' looks differ.

    So a table outlasts an accepted edit that renames a point, or draws it elsewhere.
    """
    if stored == own or not len(stored) == len(own) == 1:
        return {}
    (before,), (now,) = stored, own
    return {before: now} if board_digest(before) == board_digest(now) else {}


class _Reader(Generic[P]):
    """Reads codecs. It looks names up among the game's own classes, and imports nothing."""

    def __init__(self, job: Job[P], redrawn: dict[Equipment, Equipment]) -> None:
        self._job, self._redrawn = job, redrawn
        self._classes: dict[str, Any] = dict(PLAIN_CLASSES)

    def _known_classes(self) -> Iterator[type]:
        yield from classes_in(self._job.position)
        yield from classes_beside(type(self._job.game))
        for position in lines_of_play(self._job, self._job.position):
            yield from classes_in(position)

    def _class(self, name: str) -> Any:
        if name not in self._classes:
            found = next((cls for cls in self._known_classes() if cls.__name__ == name), None)
            if found is None:
                raise TableError(f"The table's positions hold a {name}, which the game has not.")
            self._classes[name] = found
        return self._classes[name]

    def codec(self, entry: Description) -> Codec:
        match entry["codec"]:
            case "number":
                return Number(int(entry["least"]), int(entry["size"]))
            case "choice":
                return Choice(tuple(map(self._value, entry["values"])))
            case "fields":
                return Fields(self._class(entry["class"]), tuple(map(self.codec, entry["fields"])))
            case "run":
                item = self.codec(entry["item"])
                return Run(self._class(entry["class"]), item, entry["shortest"], entry["longest"])
            case "marks":
                item = self.codec(entry["item"])
                return Marks(self._class(entry["class"]), item, entry["bits"], entry["descends"])
            case "placement":
                stored = read_equipment(entry)
                return Placement(self._redrawn.get(stored, stored))
            case "either":
                return Either(tuple(map(self.codec, entry["choices"])))
        raise ValueError(f"{entry['codec']!r} is no kind of codec")

    def _value(self, entry: object) -> object:
        if not isinstance(entry, dict):
            return entry
        if "number" in entry:
            kinds = {"int": int, "float": float, "Fraction": Fraction, "complex": complex}
            return kinds[entry["number"]](entry["value"])
        kind = self._class(entry["enum"])
        try:
            return kind(int(entry["bits"])) if "bits" in entry else kind[entry["name"]]
        except (KeyError, ValueError):
            member = f"{entry['enum']} {entry.get('name') or entry['bits']}"
            raise TableError(f"The table's positions hold {member}, which is gone.") from None
