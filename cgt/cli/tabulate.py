"""cgt tabulate"""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Annotated, Literal

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.columns import print_aligned
from cgt.cli.command import TABLE_OPTIONS
from cgt.cli.ranges import Ranges
from cgt.cli.request import NAMING, Shared, add_game_command, read_parameters
from cgt.cli.words import Parameters, flag
from cgt.errors import InputError
from cgt.model.theories import Facts
from cgt.runtime.limits import Limits
from cgt.runtime.notes import note
from cgt.runtime.units import plural
from cgt.study.tabulate.cells import Cell
from cgt.study.tabulate.table import Tabulation
from cgt.views.spreadsheet import CsvWriter
from cgt.views.tabulation import Axis, Layout, as_it_is, period_in_words
from cgt.views.text import words

MOST_EXPLAINED = 5  # how many of the cells without an answer get their reason shown
WHOLE_NUMBERS = ("grundy", "remoteness", "score", "positions")  # which a b-file can hold
OF_MISERE_PLAY = ("genus", "misere_form")


class FamilyRequest:
    """A game with ranges of parameters, and how to solve each setting."""

    def __init__(self, shared: Shared, parameters: Parameters) -> None:
        assert shared.words
        self.shared, self.source = shared, shared.words[0]
        self.limits = Limits(shared.memory, shared.time_limit)
        self.ranges = Ranges(parameters.kind, parameters.options)
        if stray := read_parameters(shared, self.ranges):
            raise InputError(
                f"tabulate solves each start, and takes no position such as {' '.join(stray)!r}. "
                "Give a parameter a range, as in --rows 1..8 or --rows 2,4."
            )

    def table(self, ask: list[str] | None) -> Tabulation:
        table = Tabulation(
            self.ranges.family(),
            ",".join(ask) if ask else None,
            self.limits,
            self.source,
            solver=self.shared.solver,
            threads=self.shared.threads,
            shortcuts=not self.shared.no_shortcuts,
            symmetry=not self.shared.no_symmetry,
            compile=self.shared.compile,
            tolerance=self.shared.tolerance,
        )
        for key in table.question.keys:
            if key in OF_MISERE_PLAY and not self.ranges.has_misere_play():
                raise InputError(f"Only misère play has a {key}. Give --misere too.")
        return table


def tabulate(
    request: FamilyRequest,
    ask: Annotated[
        list[str] | None,
        Option(
            metavar="KEYS",
            help="What to show: keys of `cgt solve --json`, such as outcome,grundy. "
            "Default: one that suits the game.",
        ),
    ] = None,
    format: Annotated[
        Literal["text", "csv", "jsonl", "latex", "b-file"],
        Option(case_sensitive=False, help="A b-file is a sequence as the OEIS takes it."),
    ] = "text",
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Solve a game over ranges of its parameters.

    A range is FIRST..LAST or a list: --rows 1..8 --columns 2,4. It may stand within a tuple or a
    graph: --heaps 1..9,5 or --graph grid:3x1..16. A file of graph6 is a range too. One range gives
    a list, and two give a matrix. The limits of time and memory are for each setting.
    """
    format = "jsonl" if as_json else format
    table = request.table(ask)
    layout = Layout(table.varying, table.question.keys, request.ranges.axes())
    if format == "b-file":
        _require_sequence(layout)
    summary = Summary(layout)
    with terminal.progress(request.limits, beside_output=True):
        rows = summary.rows(table)
        rows = chain([next(rows)], rows)  # nothing is printed if there is only an error to give
        WRITERS[format](layout, rows)
    for sentence in summary.periods():
        if format == "text":
            print(f"\n{sentence}")
        else:
            note(sentence)
    sys.stdout.flush()
    summary.finish()


class Summary:
    """Gathers the periods and the errors of a table's cells, to report them at the end."""

    def __init__(self, layout: Layout) -> None:
        self._axes = layout.axes
        self._columns: dict[str, list[object]] = {key: [] for key in layout.keys}
        self._failed: list[Cell] = []

    def rows(self, cells: Iterable[Cell]) -> Iterator[Facts]:
        for cell in cells:
            if cell.error:
                self._failed.append(cell)
            if len(self._axes) == 1:
                for key, column in self._columns.items():
                    column.append(cell.answer[key])
            yield cell.row

    def periods(self) -> Iterator[str]:
        for key, column in self._columns.items():
            is_of_the_game = key not in ("solver", "compiled", "seconds", "exact", "tolerance")
            if column and is_of_the_game and (found := period_in_words(self._axes[0], key, column)):
                yield found

    def finish(self) -> None:
        if not self._failed:
            return
        terminal.say(f"Error: There is no answer for {plural(len(self._failed), 'setting')}.")
        for cell in self._failed[:MOST_EXPLAINED]:
            setting = ", ".join(f"{name} {words(value)}" for name, value in cell.setting.items())
            terminal.say(f"  {setting or 'the start'}: {cell.error}")
        if self._failed[MOST_EXPLAINED:]:
            terminal.say(f"  and {len(self._failed) - MOST_EXPLAINED:,} more")
        all_invalid = all(cell.is_invalid for cell in self._failed)
        raise typer.Exit(terminal.BAD_INPUT if all_invalid else terminal.LIMIT)


def _write_text(layout: Layout, rows: Iterable[Facts]) -> None:
    if layout.is_matrix:
        print(" / ".join(layout.keys))
    print_aligned(layout.header(as_it_is), layout.lines(rows, as_it_is))


def _write_csv(layout: Layout, rows: Iterable[Facts]) -> None:
    """Write CSV, with an empty cell for no answer, and `exact` beside a chance of winning."""
    names = [*layout.varying, *layout.keys]
    if "win_probability" in names and "exact" not in names:
        names.append("exact")
    table = CsvWriter(sys.stdout, names)
    for row in rows:
        facts = {"exact": None if "error" in row else True} | row
        table.write(facts[name] for name in names)
        sys.stdout.flush()


def _write_jsonl(layout: Layout, rows: Iterable[Facts]) -> None:
    for row in rows:
        print(json.dumps(row), flush=True)


def _write_latex(layout: Layout, rows: Iterable[Facts]) -> None:
    for line in layout.as_latex(rows):
        print(line, flush=True)


def _require_sequence(layout: Layout) -> None:
    if len(layout.axes) != 1 or len(layout.keys) != 1 or layout.keys[0] not in WHOLE_NUMBERS:
        raise InputError(
            "A b-file is one sequence of whole numbers. Give one range, and --ask for one of "
            f"{', '.join(WHOLE_NUMBERS)}."
        )
    (axis,) = layout.axes
    for index, following in pairwise(_indices(axis)):
        if following != index + 1:
            raise InputError(
                f"The indices of a b-file go up by 1, but {flag(axis.name)} has {following} after "
                f"{index}. Give one range FIRST..LAST, or use --format csv."
            )


def _indices(axis: Axis) -> Sequence[int]:
    """Return the numbers of a range or, if it is not of numbers, 1, 2, 3 and so on."""
    return axis.labels if type(axis.labels[0]) is int else range(1, len(axis.labels) + 1)


def _write_b_file(layout: Layout, rows: Iterable[Facts]) -> None:
    """Write a b-file. It may have no gap, so a missing term and all after it are comments."""
    (axis,), (key,) = layout.axes, layout.keys
    indices = _indices(axis)
    if indices is not axis.labels:
        note(f"The terms are numbered from 1, in the order of {flag(axis.name)}.")
    has_begun = has_gap = False
    for row, index in zip(rows, indices, strict=True):
        if row[key] is None:
            has_gap = has_begun
            print(f"# {index} ?", flush=True)
        else:
            has_begun = True
            print(f"{'# ' if has_gap else ''}{index} {row[key]}", flush=True)


WRITERS = {
    "text": _write_text,
    "csv": _write_csv,
    "jsonl": _write_jsonl,
    "latex": _write_latex,
    "b-file": _write_b_file,
}


def register(app: typer.Typer) -> None:
    usage = ("GAME", f"{NAMING} Any VALUE may be a range.")
    add_game_command(app, tabulate, without=TABLE_OPTIONS, request=FamilyRequest, arguments=usage)
