"""Write positions in each format of `cgt positions`."""

import codecs
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout

from cgt.cli.out_file import OutFile
from cgt.cli.positions.rows import Columns, Row
from cgt.cli.positions.selection import Selection
from cgt.protocol import P
from cgt.runtime.units import plural
from cgt.views import latex
from cgt.views.spreadsheet import CsvWriter
from cgt.views.text import words

IN_TEXT = ("remoteness", "grundy", "escapes")  # plain text has only the facts that were asked for


def save_arrays(selection: Selection[P], moves: bool, file: OutFile) -> None:
    """Save the positions as NumPy's arrays, and print what was saved."""
    import numpy as np

    from cgt.solving.bulk.arrays import arrays_labelled, arrays_of

    if selection.held is None:
        arrays = arrays_labelled(selection.solution, selection.outcome, moves)
    else:
        arrays = arrays_of(selection.solution, selection.held, moves)
    with file.opened() as opened:
        np.savez(opened, **arrays)  # type: ignore[arg-type]
    count = plural(len(arrays["features"]), "position")
    print(f"Wrote {count} to {file.path.name}: {', '.join(arrays)}.")


@contextmanager
def printing_to(file: OutFile | None) -> Iterator[None]:
    """Send standard output to a file, if one is given."""
    if file is None:
        yield
        return
    with file.opened() as opened, redirect_stdout(codecs.getwriter("utf-8")(opened)):  # type: ignore[type-var]
        yield


def _write_text(columns: Columns, rows: Iterable[Row]) -> None:
    if columns.header != ["position"]:
        print(*columns.header, sep="\t")
    for position, facts in rows:
        cells = [*map(words, position), *map(_in_text, columns.facts, facts)]
        sys.stdout.write("\t".join(cells) + "\n")


def _in_text(key: str, fact: object) -> str:
    if key == "grundy" and fact is None:
        return "∞"
    return words(fact) if key == "escapes" else str(fact)


def _write_csv(columns: Columns, rows: Iterable[Row]) -> None:
    table = CsvWriter(sys.stdout, columns.header)
    for position, facts in rows:
        table.write([*position, *facts])


def _write_jsonl(columns: Columns, rows: Iterable[Row]) -> None:
    header = columns.header
    for position, facts in rows:
        print(json.dumps(dict(zip(header, [*position, *facts], strict=True)), default=str))


def _write_latex(columns: Columns, rows: Iterable[Row]) -> None:
    header = list(map(latex.escape, columns.header))
    # A coordinate is no value, whatever it is called.
    kinds = [""] * len(columns.of_position) + columns.facts
    cells = (list(map(latex.fact, kinds, map(words, position + facts))) for position, facts in rows)
    for line in latex.tabular("c" * len(header), header, cells):
        print(line)


WRITERS = {"text": _write_text, "csv": _write_csv, "jsonl": _write_jsonl, "latex": _write_latex}
