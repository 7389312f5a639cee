"""Coordinates: the entries of a position that is a number, a tuple or a dataclass."""

import dataclasses
from typing import Any

from cgt.model.job import Job
from cgt.protocol import P
from cgt.protocol.notation import is_flat, parse_ints


def coordinates(position: object) -> tuple[Any, ...]:
    """Return a position's entries: a tuple's own, a dataclass's fields, or else itself alone."""
    if dataclasses.is_dataclass(position):
        return tuple(getattr(position, name) for name in field_names(position))
    return position if isinstance(position, tuple) else (position,)


def field_names(position: object) -> tuple[str, ...]:
    """Name the fields of a named tuple or a dataclass. Any other position has none."""
    if dataclasses.is_dataclass(position):
        return tuple(field.name for field in dataclasses.fields(position))
    return getattr(position, "_fields", ())


def has_coordinates(job: Job[P]) -> bool:
    """Return whether positions are written as their numbers, and not as what those encode."""
    entries = coordinates(job.position)
    if not (entries and is_flat(entries)) or dataclasses.is_dataclass(job.position):
        return False
    try:
        written = parse_ints(job.rules.format(job.position))
    except ValueError:
        return False
    return written == entries[: len(written)]  # padding need not be written
