"""Positions in a list: their order, and their coordinates as columns."""

import re
from collections.abc import Collection, Iterable

from cgt.errors import InputError
from cgt.model.coordinates import coordinates, field_names, has_coordinates
from cgt.model.job import Job
from cgt.protocol import P
from cgt.protocol.notation import is_flat


def in_order(job: Job[P], positions: Iterable[P]) -> list[P]:
    """Sort positions by their coordinates, or else by their text, in which 9 comes before 10."""
    with job.limits.meter() as meter:
        listed = list(meter.each(positions))
    if has_coordinates(job) and all(is_flat(coordinates(each)) for each in listed):
        return sorted(listed, key=coordinates)
    return sorted(listed, key=lambda position: _natural(job.rules.format(position)))


def _natural(text: str) -> list[int | str]:
    pieces = re.split(r"([0-9]+)", text)  # the numbers are at the odd indexes
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def require_coordinates(job: Job[P]) -> None:
    if not (has_coordinates(job) or field_names(job.position)):
        raise InputError(
            "--coordinates needs positions that are numbers, or that have named fields, unlike "
            f"{job.rules.show(job.position)}."
        )


def coordinate_names(job: Job[P], positions: Iterable[P], taken: Collection[str]) -> list[str]:
    """Name the columns of coordinates: by the fields, or x1, x2 and so on.

    A name that is `taken` by another column gets a trailing `_`.
    """
    names = field_names(job.position)
    if not names:
        longest = max(len(coordinates(each)) for each in (job.position, *positions))
        names = tuple(f"x{number}" for number in range(1, longest + 1))
    return [f"{name}_" if name in taken else name for name in names]
