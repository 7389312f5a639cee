"""Find the header of a batch, and in it the columns that hold the position."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cgt.cli.cells import delimiter_in, split_cells
from cgt.errors import InputError
from cgt.model.rules import shorten

MOST_LISTED = 20  # of a header's columns, in an error


@dataclass(frozen=True)
class Header:
    headings: list[str]
    delimiter: str

    @classmethod
    def of(cls, line: str) -> "Header":
        """Split a line into headings. If it has no delimiter, spaces part them: `Nr heap 1`."""
        try:
            if delimiter := delimiter_in(line):
                headings = split_cells(line, delimiter)
                while headings and not headings[-1]:
                    headings.pop()
                return cls(headings, delimiter)
            if '"' in line:
                return cls(split_cells(line.strip(), " "), " ")
        except InputError:  # the line is named later, when it is read as a position
            return cls([line], ",")
        return cls(re.split(r" (?!\d)", " ".join(line.split())), " ")

    def named(self, names: Sequence[str]) -> list[int] | None:
        """Find the columns of these names, in that order, or None if one is missing."""
        headings, wanted = list(map(_folded, self.headings)), list(map(_folded, names))
        if not set(wanted) <= set(headings):
            return None
        for name in wanted:
            if headings.count(name) > 1:
                raise InputError(f"The header has more than one column {shorten(name)!r}.")
        return list(map(headings.index, wanted))

    def series(self) -> list[int] | None:
        """Find the columns of the one numbered series, such as `heap 1,heap 2`, in its order."""
        if self.is_numbered and not self.headings[0]:  # as pandas heads columns without names
            return list(range(1, len(self.headings)))
        folded = list(map(_folded, self.headings))
        numbered: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for column, heading in enumerate(folded):
            found = re.fullmatch(r"([^\W\d]\D*)(\d{1,6})(\D*)", heading)
            # pandas numbers the repeats of a heading, and the columns that have none.
            if found and found[1] not in (*folded, "unnamed:"):
                numbered[f"{found[1]} {found[3]}"].append((int(found[2]), column))
        series = [sorted(members) for members in numbered.values() if len(members) > 1]
        if len(series) != 1:
            return None
        numbers, columns = zip(*series[0], strict=True)
        is_whole = numbers[0] <= 1 and numbers == tuple(
            range(numbers[0], numbers[0] + len(numbers))
        )
        return list(columns) if is_whole else None

    @property
    def is_numbered(self) -> bool:
        """Whether the headings after the first are 0, 1... or, after a word, 1, 2..."""
        first, *others = self.headings or [""]
        numbers = [str(number) for number in range(len(others) + 1)]
        return bool(others) and (others == numbers[:-1] or (first != "" and others == numbers[1:]))

    def listed(self, columns: Sequence[int] | None = None) -> str:
        """List some headings, by default all, for a message."""
        headings = self.headings if columns is None else [self.headings[n] for n in columns]
        shown = [repr(shorten(heading)) for heading in headings if heading]
        return ", ".join(shown[:MOST_LISTED]) + (", ..." if shown[MOST_LISTED:] else "")


def _folded(heading: str) -> str:
    """Reduce `Heap 1`, `heap_1` and R's `heap.1` to one spelling."""
    return re.sub(r"[\s_.]", "", heading).casefold()
