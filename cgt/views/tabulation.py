"""Lay out the rows of `cgt tabulate`: one range gives a list, and two give a matrix."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple, TypeAlias

from cgt.model.theories import Facts
from cgt.study.tabulate.periods import apparent_period
from cgt.views import latex
from cgt.views.text import words

FormatCell: TypeAlias = Callable[[str, str], str]  # from a key and its fact as text

UNKNOWN, ABSENT = "?", "-"


class Axis(NamedTuple):
    """One range of a table."""

    name: str
    labels: Sequence[Any]
    values: Sequence[object] = ()  # where a label is only part of one, as 3 is of the heaps 1,3

    @property
    def headings(self) -> Iterator[str]:
        return map(words, self.values or self.labels)


def _text(row: Facts, key: str) -> str:
    if "error" in row and row[key] is None:
        return UNKNOWN
    if key == "win_probability":
        return f"~{row[key]:.2f}" if row.get("exact") is False else f"{row[key]:.5f}"
    return words(row[key]) or ABSENT


class Layout(NamedTuple):
    """The headings of a table, and where each answer goes under them."""

    varying: Sequence[str]  # the parameters
    keys: Sequence[str]
    axes: Sequence[Axis]

    @property
    def is_matrix(self) -> bool:
        return len(self.axes) == 2

    def header(self, format_cell: FormatCell) -> list[str]:
        if not self.is_matrix:
            return [format_cell("", name) for name in (*self.varying, *self.keys)]
        down, across = self.axes
        corner = format_cell("", f"{down.name} \\ {across.name}")
        return [corner, *(format_cell("", heading) for heading in across.headings)]

    def lines(self, rows: Iterable[Facts], format_cell: FormatCell) -> Iterator[list[str]]:
        if not self.is_matrix:
            for row in rows:
                setting = [format_cell("", words(row[name])) for name in self.varying]
                yield [*setting, *self._answers(row, format_cell)]
            return
        down, across = self.axes
        remaining = iter(rows)
        for heading in down.headings:
            cells = [self._cell(row, format_cell) for row in islice(remaining, len(across.labels))]
            yield [format_cell("", heading), *cells]
        next(remaining, None)  # so that the generator of rows runs to its end

    def _answers(self, row: Facts, format_cell: FormatCell) -> list[str]:
        return [format_cell(key, _text(row, key)) for key in self.keys]

    def _cell(self, row: Facts, format_cell: FormatCell) -> str:
        return UNKNOWN if "error" in row else " / ".join(self._answers(row, format_cell))

    def as_latex(self, rows: Iterable[Facts]) -> Iterator[str]:
        header = self.header(latex.fact)
        labels = 1 if self.is_matrix else len(self.varying)
        rule = "|" if labels else ""
        columns = "r" * labels + rule + "c" * (len(header) - labels)
        return latex.tabular(columns, header, self.lines(rows, latex.fact))


def as_it_is(key: str, text: str) -> str:
    """Format a cell of plain text."""
    return text


def period_in_words(axis: Axis, key: str, values: Sequence[object]) -> str | None:
    """Describe a column's apparent period, if it has one along evenly spaced numbers."""
    labels = [label for label in axis.labels if isinstance(label, int)]
    if len(labels) < len(axis.labels) or None in values:
        return None
    if key in latex.VALUES and all(re.fullmatch(r"-?[0-9]+", str(value)) for value in values):
        values = [int(str(value)) for value in values]
    gaps = {b - a for a, b in pairwise(labels)}
    if len(gaps) != 1 or min(gaps) < 1 or not (period := apparent_period(values)):
        return None
    growth = f", adding {period.step} each time," if period.step else ""
    return (
        f"Apparent period of {key}: {period.length * min(gaps)}{growth} "
        f"from {axis.name} {axis.labels[period.start]} on. This is unproven."
    )
