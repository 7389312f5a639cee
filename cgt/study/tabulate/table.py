"""A table of a family: its cells, in order, as they are solved."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from time import monotonic
from typing import Any

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import start_parameters
from cgt.runtime.limits import Limits
from cgt.runtime.notes import note
from cgt.runtime.units import format_count
from cgt.solving.catalogue import find_solver
from cgt.solving.entry import new_job
from cgt.study.tabulate.asking import question
from cgt.study.tabulate.cells import Cell, Work
from cgt.study.tabulate.family import Family
from cgt.study.tabulate.schedule import Schedule

SPREAD = 1000  # cells that are tried first, in search of one whose setting is valid
SLOW = 3.0  # seconds, after which a plugin that shares nothing hears how it could
HINT = (
    "Each setting is solved by itself. If only start() reads a parameter, one solve can serve all "
    "its values: declare it as in `heap: int = cgt.start_parameter(30)`."
)


class Tabulation:
    """Bad input is refused when this is made; nothing is solved until it is iterated.

    The limits are for each cell. `source` finds the game's class in another process, if any does.
    """

    def __init__(
        self,
        family: Family,
        ask: str | Iterable[str] | None,
        limits: Limits,
        source: str,
        solver: str = "auto",
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.family, self._limits, self._source = family, limits, source
        find_solver(solver)
        with limits.clock():
            example = _first_valid(family, threads=threads, **options)
        self.question = question(ask, example, either_play="misere" in family.ranges)
        self._work = Work(family, self.question, solver, options)
        self._threads = example.threads
        self.varying = [self._work.column(name) for name in family.ranges]

    def __iter__(self) -> Iterator[Cell]:
        """A cell that is invalid or passes a limit is marked. A fault in the rules is raised."""
        invalid: list[Cell] = []  # held back, since if all are so, one error says it better
        is_holding = True
        for cell in self._in_order():
            if cell.error and not (cell.is_invalid or isinstance(cell.error, LimitError)):
                yield from invalid
                raise _located(cell)
            if is_holding and cell.is_invalid:
                invalid.append(cell)
                continue
            yield from invalid
            invalid, is_holding = [], False
            yield cell
        if invalid and invalid[0].error:
            raise invalid[0].error

    def _in_order(self) -> Iterator[Cell]:
        schedule = Schedule(self._work, self._limits, self._threads, self._source)
        early: dict[int, Cell] = {}
        due, total = 0, len(self.family)
        hint_at = monotonic() + SLOW if self._could_declare() else math.inf
        for done, cell in enumerate(schedule, 1):
            if monotonic() >= hint_at and done < total:
                note(HINT)
                hint_at = math.inf
            self._limits.status = f"{format_count(done)} of {format_count(total)} settings"
            if self._limits.progress:
                self._limits.progress(done, total)
            early[cell.number] = cell
            while due in early:
                yield early.pop(due)
                due += 1

    def _could_declare(self) -> bool:
        """Whether the game is a plugin that has no start parameter, and might gain by one."""
        kind = self.family.kind
        if start_parameters.has_built_in_rules(kind) or start_parameters.declared(kind):
            return False
        return self._work.may_share and bool(self.family.ranges.keys() - {"misere"})


def _first_valid(family: Family, **options: Any) -> Job[Any]:
    """Find a valid cell, and return its job. If there is none, raise the first one's error."""
    numbers = range(len(family))
    first_error = None
    for number in chain(numbers[:: 1 + len(numbers) // SPREAD], numbers):
        try:
            game = family.game(family.setting(number))
            rules_of(game).start()
        except InputError as error:
            first_error = first_error or error
        else:
            return new_job(game, None, **options)
    assert first_error
    raise first_error


def _located(cell: Cell) -> Exception:
    assert cell.error
    if cell.setting:
        setting = ", ".join(f"{name} {value}" for name, value in cell.setting.items())
        cell.error.args = (f"At {setting}: {cell.error}",)
    return cell.error
