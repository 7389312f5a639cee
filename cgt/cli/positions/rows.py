"""Make a table of positions: name its columns, and fill a row for each position."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from cgt.cli.positions.selection import Selection
from cgt.errors import InputError
from cgt.model.coordinates import coordinates, field_names, has_coordinates
from cgt.model.job import Job
from cgt.model.theories import Facts
from cgt.protocol import P
from cgt.solving.cache import solution_for, value_of
from cgt.solving.solution import Solution

Row: TypeAlias = tuple[list[object], list[object]]  # the position or its coordinates, and its facts


class Columns(NamedTuple):
    """The names of a table's columns. Without any `coordinates`, it starts with `position`."""

    coordinates: list[str]
    facts: list[str]

    @property
    def of_position(self) -> list[str]:
        return self.coordinates or ["position"]

    @property
    def header(self) -> list[str]:
        return [*self.of_position, *self.facts]

    def only(self, facts: Collection[str]) -> "Columns":
        """Return the columns without any other facts than these."""
        return self._replace(facts=[key for key in self.facts if key in facts])


def require_coordinates(job: Job[P]) -> None:
    if not (has_coordinates(job) or field_names(job.position)):
        raise InputError(
            "--coordinates needs positions that are numbers, or that have named fields, unlike "
            f"{job.rules.show(job.position)}."
        )


def columns_of(selection: Selection[P], by_coordinates: bool, grundy: bool) -> Columns:
    """Name the columns. A coordinate with the name of another column gets a trailing `_`."""
    job = selection.solution.job
    facts = list(_facts(selection.solution, job.position))
    if grundy and job.history.cyclic and "escapes" not in facts:
        facts.append("escapes")
    names = _coordinate_names(job, selection.positions()) if by_coordinates else ()
    taken = ["position", *facts]
    return Columns([f"{name}_" if name in taken else name for name in names], facts)


def _coordinate_names(job: Job[P], positions: Iterable[P]) -> tuple[str, ...]:
    """Return the names of a position's fields, or else x1, x2 and so on."""
    if names := field_names(job.position):
        return names
    # Outside a space, only a look at all the positions tells how long they get.
    seen = chain([job.position], () if job.spaced else positions)
    with job.limits.meter() as meter:
        longest = max(len(coordinates(each)) for each in meter.each(seen))
    return tuple(f"x{number}" for number in range(1, longest + 1))


def rows_of(
    solution: Solution[P], positions: Iterable[P], columns: Columns, outcome: str | None
) -> Iterator[Row]:
    """Yield a row for each position. If all have one `outcome`, that is not looked up again."""
    known = {"outcome": outcome} if outcome else {}
    needs_values = not known.keys() >= set(columns.facts)
    for position in positions:
        solution.job.limits.check_time()
        facts = _facts(solution, position) if needs_values else known
        cells: list[object]
        if columns.coordinates:
            cells = list(coordinates(position))
            cells += [None] * (len(columns.coordinates) - len(cells))
        else:
            cells = [solution.job.rules.format(position)]
        yield cells, [facts.get(key) for key in columns.facts]


def _facts(solution: Solution[P], position: P) -> Facts:
    facts: Facts = {}
    solution = solution_for(solution, position)  # which lacks the value, if that is too large
    for theory in solution.job.theories:
        facts |= theory.columns(value_of(solution, position, theory))
    return facts
