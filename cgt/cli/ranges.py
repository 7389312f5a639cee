"""Parameters that range: `1..8`, `2,4`, `1..5,3` for a tuple, `grid:3x1..16`, or a graph6 file."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from itertools import chain, product, repeat
from typing import Any

from cgt.cli.graph_files import is_file, read_graph, read_graphs
from cgt.cli.words import Parameters, flag, reading
from cgt.errors import InputError
from cgt.protocol import Game, parameters
from cgt.protocol.graph_notation import parse_graph
from cgt.protocol.notation import parse_int, parse_ints, plain, split_list
from cgt.runtime.lazy import Mapped
from cgt.study.tabulate.family import Family, require_few
from cgt.views.tabulation import Axis

DOTS = r"\s*(?:\.{2,3}|…)\s*"
RANGE = re.compile(rf"(-?\d+){DOTS}(-?\d+)")


class Ranges(Parameters):
    """Each axis of the table is one range, in the order in which they are typed."""

    def __init__(self, kind: type[Game[Any]], taken: Collection[str]) -> None:
        super().__init__(kind, taken)
        self._ranges: dict[str, Sequence[Any]] = {}
        self._axes: dict[str, list[Axis]] = {}

    def family(self) -> Family:
        if twice := self.values.keys() & self._ranges.keys():
            raise InputError(f"{flag(min(twice))} is given twice.")
        return Family(self.kind, self.values, self._ranges)

    def axes(self) -> list[Axis]:
        return [axis for axes in self._axes.values() for axis in axes]

    def take_flags(self, words: list[str]) -> list[str]:
        """The shell splits `1, 2, 3` and `1 .. 8`, which are put together again."""
        joined: list[str] = []
        for word in words:
            last = joined[-1] if joined else "--"
            goes_on = last.endswith((",", "..")) or (word[:2] == ".." and last[-1:].isdecimal())
            if goes_on and re.match(r"\.*-?\d|\.\.+$", word) and re.search(r"\d", last):
                joined[-1] += word
            else:
                joined.append(word)
        return super().take_flags(joined)

    def _spells_bool(self, word: str) -> bool:
        return all(map(super()._spells_bool, word.split(",")))

    def set(self, name: str, value: str) -> None:
        read, key = self._reader(name), self._key(name)
        if key in self._ranges:
            raise InputError(f"{flag(name)} is given twice.")
        with reading(name, value):
            values, axes = _read(key, value, read)
        if axes:
            self._ranges[key], self._axes[key] = values, axes
        else:
            self.values[key] = values[0]


def _read(name: str, text: str, read: Callable[[str], Any]) -> tuple[Sequence[Any], list[Axis]]:
    """The values, and the axes that they run along. A single value has none."""
    if read is parse_ints:
        return _filled_in(name, text, read)
    if read is read_graph:
        return _graphs(name, text)
    if read is parse_int:
        values: list[Any] = _numbers(text)
    else:
        values = [read(entry.strip()) for entry in text.split(",")] if "," in text else [read(text)]
    varies = len(values) > 1 or (read is parse_int and RANGE.search(text))
    return values, [Axis(name, values)] if varies else []


def _span(found: re.Match[str]) -> range:
    first, last = map(parse_int, found.groups())
    if first > last:
        raise ValueError(f"the range runs backwards; write {last}..{first}")
    require_few(last - first + 1, f"The range {found[0]} gives")
    return range(first, last + 1)


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for entry in split_list(re.sub(DOTS, "..", plain(text))):
        if found := RANGE.fullmatch(entry):
            numbers += _span(found)
            require_few(len(numbers), "The list gives")
        elif ".." in entry or re.fullmatch(r"\d+[-:]\d+", entry):
            raise ValueError("write a range as FIRST..LAST, such as 1..8")
        else:
            numbers.append(parse_int(entry))
    return numbers


def _filled_in(
    name: str, text: str, read: Callable[[str], Any]
) -> tuple[Sequence[Any], list[Axis]]:
    """Each range within one value is an axis."""
    spans = [_span(found) for found in RANGE.finditer(text)]
    require_few(math.prod(map(len, spans)), "Together the ranges give")
    template = RANGE.sub("\0", text).replace("%", "%%").replace("\0", "%d")
    values = Mapped(read, [template % numbers for numbers in product(*spans)])
    _ = values[0], values[-1]  # a value that is out of bounds is refused now
    if len(spans) == 1:
        return values, [Axis(name, spans[0], Mapped(parameters.shown, values))]
    # Only a matrix shows these names, as in "heaps m,n,5: m \ n".
    pattern = RANGE.sub("n", RANGE.sub("m", text, count=1)).replace("mxn", "m×n")
    names = chain([f"{name} {pattern}: m"], repeat("n"))
    return values, list(map(Axis, names, spans))


def _graphs(name: str, text: str) -> tuple[Sequence[Any], list[Axis]]:
    if is_file(text.partition(",")[0]):
        graphs = read_graphs(text)
        require_few(len(graphs), "The file gives")
        is_range = parameters.shown(graphs[0]).startswith("g6:")  # however few lines it has
        return graphs, [Axis(name, Mapped(parameters.shown, graphs))] if is_range else []
    if "," not in text:
        return _filled_in(name, text, parse_graph)
    family, _, sizes = text.partition(":")
    if re.fullmatch(r"[\d\s,.…]+", sizes):  # as in path:3,5..7
        numbers = _numbers(sizes)
        specs = [f"{family}:{size}" for size in numbers]
        return list(map(parse_graph, specs)), [Axis(name, numbers, specs)]
    listed = [
        graph for entry in text.split(",") for graph in _filled_in(name, entry, parse_graph)[0]
    ]
    return listed, [Axis(name, Mapped(parameters.shown, listed))]
