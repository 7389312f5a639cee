"""A table of a family: its cells, in order, as they are solved."""

from collections.abc import Iterable, Iterator, Mapping

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.protocol import Position, start_parameters
from cgt.runtime.limits import Limits
from cgt.runtime.notes import note
from cgt.runtime.units import format_count
from cgt.solving.catalogue import find_solver
from cgt.solving.entry import new_job
from cgt.study.tabulate.cells import Cell, TableSpec, read_question
from cgt.study.tabulate.family import Family
from cgt.study.tabulate.notes import OrderedNotes
from cgt.study.tabulate.schedule import Schedule

HINTED_FROM = 100  # cells, in a table of a plugin that shares no solve
HINT = (
    "Each setting is solved by itself. If only start() reads a parameter, one solve can serve all "
    "its values: declare it as in `heap: int = cgt.start_parameter(30)`."
)


class Tabulation:
    """Yields the cells of a table in order. Bad input is refused at once, before any is solved.

    The limits are for each cell. `source` names the game as on the command line, so that a worker
    can load it; if it is empty, no worker is used. `options` are further fields of each `Job`.
    """

    def __init__(
        self,
        family: Family,
        ask: str | Iterable[str] | None,
        limits: Limits,
        source: str,
        solver: str = "auto",
        threads: int | None = None,
        **options: object,
    ) -> None:
        self.family, self._limits, self._source = family, limits, source
        find_solver(solver)
        with limits.clock():
            example = _first_valid(family, threads, options)
        self.question = read_question(ask, example, either_play="misere" in family.ranges)
        self._spec = TableSpec(family, self.question, solver, options)
        self._threads = example.threads
        self.varying = [self._spec.column(name) for name in family.ranges]

    def __iter__(self) -> Iterator[Cell]:
        """Yield the cells, with those that are invalid or pass a limit. Raise any other error."""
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
        notes = OrderedNotes()
        schedule = Schedule(self._spec, self._limits, self._threads, self._source, notes)
        early: dict[int, Cell] = {}
        due, total = 0, len(self.family)
        if total >= HINTED_FROM and self._could_declare():
            note(HINT)
        for done, cell in enumerate(schedule, 1):
            self._limits.status = f"{format_count(done)} of {format_count(total)} settings"
            if self._limits.progress:
                self._limits.progress(done, total)
            early[cell.number] = cell
            while due in early:
                yield early.pop(due)
                due += 1
                notes.advance_to(due)

    def _could_declare(self) -> bool:
        """Whether the game is a plugin that has no start parameter, and might gain by one."""
        kind = self.family.kind
        if start_parameters.has_built_in_rules(kind) or start_parameters.declared(kind):
            return False
        return self._spec.may_share and bool(self.family.ranges.keys() - {"misere"})


def _first_valid(
    family: Family, threads: int | None, options: Mapping[str, object]
) -> Job[Position]:
    """Return the job of the first valid cell. If there is none, raise the first one's error."""
    first_error = None
    for number in range(len(family)):
        try:
            game = family.game(family.setting(number))
            rules_of(game).start()
        except InputError as error:
            first_error = first_error or error
        else:
            return new_job(game, None, threads=threads, roots=None, **options)
    assert first_error
    raise first_error


def _located(cell: Cell) -> Exception:
    """Return a cell's error, with its setting put before the message."""
    assert cell.error
    if cell.setting:
        setting = ", ".join(f"{name} {value}" for name, value in cell.setting.items())
        cell.error.args = (f"At {setting}: {cell.error}",)
    return cell.error
