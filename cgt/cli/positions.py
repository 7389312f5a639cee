"""cgt positions"""

import json
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import Annotated, Any, Literal, TypeAlias

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Grundy, Remoteness, Request, Roots, add_game_command
from cgt.errors import InputError
from cgt.model.coordinates import coordinates as coordinates_of
from cgt.model.coordinates import field_names, has_coordinates
from cgt.model.job import Job
from cgt.model.theories import Facts
from cgt.protocol import P
from cgt.protocol.notation import is_flat
from cgt.solving import census
from cgt.solving.cache import solution_for, value_of
from cgt.solving.solution import Solution
from cgt.views import latex
from cgt.views.spreadsheet import CsvWriter
from cgt.views.text import words

Row: TypeAlias = tuple[list[object], list[object]]  # the position or its coordinates, and its facts


def positions(
    request: Request,
    outcome: Annotated[
        Literal["win", "loss", "draw", "left", "right", "first", "second"] | None,
        Option(
            case_sensitive=False, help="Only those with this outcome, or partizan outcome class."
        ),
    ] = None,
    format: Annotated[
        Literal["text", "csv", "jsonl", "latex"],
        Option(case_sensitive=False, help="text is the bare position; the others add its outcome."),
    ] = "text",
    remoteness: Remoteness = False,
    grundy: Grundy = False,
    roots: Roots = None,
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
    sort: Annotated[
        bool, Option("--sort", help="In the order of their coordinates, or else of their text.")
    ] = False,
    coordinates: Annotated[
        bool, Option("--coordinates", help="Give each coordinate a column of its own.")
    ] = False,
) -> None:
    """List positions, one a line."""
    request.read_roots(roots)
    format = "jsonl" if as_json else format
    if coordinates:
        _require_coordinates(request.job())
    with terminal.working(request.limits):
        solution = request.solve(all=True, remoteness=remoteness, grundy=grundy)
        listed: Iterable[Any] = census.positions_labelled(solution, outcome)
        keys = list(_columns(solution, solution.job.position))
        if sort:
            listed = _in_order(solution.job, listed)
        names = None
        if coordinates:
            # Outside a space, only a look at all positions tells how long they get.
            listed = listed if solution.job.spaced else list(listed)
            lengths = [] if solution.job.spaced else listed
            names = _coordinate_names(solution.job, lengths, taken=["position", *keys])
    if format == "text":
        keys = [key for key in keys if key in ("remoteness", "grundy")]
    with request.limits.clock():
        rows = _rows(solution, listed, names, keys, outcome)
        WRITERS[format](names or ["position"], keys, rows)


def _rows(
    solution: Solution[P],
    listed: Iterable[P],
    names: list[str] | None,
    keys: list[str],
    outcome: str | None,
) -> Iterator[Row]:
    known = {"outcome": outcome} if outcome else {}
    needs_values = not known.keys() >= set(keys)
    for position in listed:
        solution.job.limits.check_time()
        facts = _columns(solution, position) if needs_values else known
        place: list[object] = (
            list(coordinates_of(position)) if names else [solution.job.rules.format(position)]
        )
        if names:
            place += [None] * (len(names) - len(place))
        yield place, [facts.get(key) for key in keys]


def _write_text(names: list[str], keys: list[str], rows: Iterable[Row]) -> None:
    if [*names, *keys] != ["position"]:
        print(*names, *keys, sep="\t")
    for place, facts in rows:
        sys.stdout.write("\t".join([*map(words, place), *map(str, facts)]) + "\n")


def _write_csv(names: list[str], keys: list[str], rows: Iterable[Row]) -> None:
    table = CsvWriter(sys.stdout, [*names, *keys])
    for place, facts in rows:
        table.write([*place, *facts])


def _write_jsonl(names: list[str], keys: list[str], rows: Iterable[Row]) -> None:
    for place, facts in rows:
        record = dict(zip([*names, *keys], [*place, *facts], strict=True))
        print(json.dumps(record, default=str))


def _write_latex(names: list[str], keys: list[str], rows: Iterable[Row]) -> None:
    header = list(map(latex.escape, [*names, *keys]))
    kinds = [""] * len(names) + keys  # a coordinate is no value, whatever it is called
    cells = (list(map(latex.fact, kinds, map(words, place + facts))) for place, facts in rows)
    for line in latex.tabular("c" * len(header), header, cells):
        print(line)


WRITERS = {"text": _write_text, "csv": _write_csv, "jsonl": _write_jsonl, "latex": _write_latex}


def _columns(solution: Solution[P], position: P) -> Facts:
    columns: Facts = {}
    solution = solution_for(solution, position)  # which lacks the value, if that is too large
    for theory in solution.job.theories:
        columns |= theory.columns(value_of(solution, position, theory))
    return columns


def _in_order(job: Job[P], positions: Iterable[P]) -> list[P]:
    """Sort positions by their coordinates, or else by their text, in which 9 comes before 10."""
    with job.limits.meter() as meter:
        listed = list(meter.each(positions))
    if has_coordinates(job) and all(is_flat(coordinates_of(each)) for each in listed):
        return sorted(listed, key=coordinates_of)
    return sorted(listed, key=lambda position: _natural(job.rules.format(position)))


def _natural(text: str) -> list[int | str]:
    pieces = re.split(r"([0-9]+)", text)  # the numbers are at the odd indexes
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _require_coordinates(job: Job[P]) -> None:
    if not (has_coordinates(job) or field_names(job.position)):
        raise InputError(
            "--coordinates needs positions that are numbers, or that have named fields, unlike "
            f"{job.rules.show(job.position)}."
        )


def _coordinate_names(job: Job[P], positions: Iterable[P], taken: Collection[str]) -> list[str]:
    """Name the columns of coordinates: by the fields, or x1, x2 and so on.

    A name that is `taken` by another column gets a trailing `_`.
    """
    names = field_names(job.position)
    if not names:
        longest = max(len(coordinates_of(each)) for each in (job.position, *positions))
        names = tuple(f"x{number}" for number in range(1, longest + 1))
    return [f"{name}_" if name in taken else name for name in names]


def register(app: typer.Typer) -> None:
    add_game_command(app, positions)
