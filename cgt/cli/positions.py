"""cgt positions"""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, TypeAlias

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Grundy, Remoteness, Request, Roots, add_game_command
from cgt.model.coordinates import coordinates as coordinates_of
from cgt.model.theories import Facts
from cgt.protocol import P
from cgt.solving import census
from cgt.solving.cache import value_of
from cgt.solving.solution import Solution
from cgt.views import latex, listing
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
        listing.require_coordinates(request.job())
    with terminal.working(request.limits):
        solution = request.solve(all=True, remoteness=remoteness, grundy=grundy)
        listed: Iterable[Any] = census.positions_labelled(solution, outcome)
        keys = list(_columns(solution, solution.job.position))
        if sort:
            listed = listing.in_order(solution.job, listed)
        names = None
        if coordinates:
            # Outside a space, only a look at all positions tells how long they get.
            listed = listed if solution.job.spaced else list(listed)
            lengths = [] if solution.job.spaced else listed
            names = listing.coordinate_names(solution.job, lengths, taken=["position", *keys])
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
        yield place, [facts[key] for key in keys]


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
    for theory in solution.job.theories:
        columns |= theory.columns(value_of(solution, position, theory))
    return columns


def register(app: typer.Typer) -> None:
    add_game_command(app, positions)
