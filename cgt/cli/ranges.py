"""Parameters that range: `1..8`, `2,4`, `1..5,3` for a tuple, `grid:3x1..16`, or a graph6 file."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any

from cgt.cli.graph_files import is_file, read_digraph, read_digraphs, read_graph, read_graphs
from cgt.cli.words import Parameters, flag, reading
from cgt.errors import InputError
from cgt.protocol import Game, parameters
from cgt.protocol.graph_notation import Graph, format_graph, parse_graph
from cgt.protocol.notation import parse_int, parse_ints, split_list
from cgt.runtime.lazy import Mapped
from cgt.study.tabulate.family import Family, require_few
from cgt.views.tabulation import Axis

MOST_DIGITS = 300  # in either end of a range, since every number between them is listed

DOTS = r"(?:\.{2,3}|…)"
NUMBER = r"-?\d+(?:_\d+)*"
RANGE = re.compile(rf"(?<!\d)(?<!\d_)({NUMBER}){DOTS}({NUMBER})")


class Ranges(Parameters):
    """Parameters that may be given ranges. Each range is an axis, in the order typed."""

    def __init__(self, kind: type[Game[Any]], options: Collection[str]) -> None:
        super().__init__(kind, options)
        self._ranges: dict[str, Sequence[object]] = {}
        self._axes: dict[str, list[Axis]] = {}

    def family(self) -> Family:
        if twice := self.values.keys() & self._ranges.keys():
            raise InputError(f"{flag(min(twice))} is given twice.")
        return Family(self.kind, self.values, self._ranges)

    def axes(self) -> list[Axis]:
        return [axis for axes in self._axes.values() for axis in axes]

    def has_misere_play(self) -> bool:
        """Tell whether any setting is in misère play."""
        fixed = self.values.get("misere", parameters.default(self.fields["misere"]))
        return any(self._ranges.get("misere", [fixed]))

    def take_flags(self, words: list[str]) -> list[str]:
        """Join what the shell has split, such as `1, 2, 3` and `1 .. 8`, and set the flags."""
        joined: list[str] = []
        for word in words:
            last = joined[-1] if joined else "--"
            is_split = last.endswith((",", "..")) or (word[:2] == ".." and last[-1:].isdecimal())
            are_numbers = re.search(r"\d", last) and re.match(r"\.*-?\d|\.\.+$", word)
            if is_split and are_numbers:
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


def _read(
    name: str, text: str, read: Callable[[str], object]
) -> tuple[Sequence[object], list[Axis]]:
    """Read a parameter's values, and the axes that they run along: none for a single value."""
    if read is parse_ints:
        return _tuples(name, text)
    if read is read_graph:
        return _graphs(name, text)
    if read is read_digraph:
        return _listed_graphs(name, read_digraphs(text))
    if read is parse_int:
        values: Sequence[object] = _numbers(text)
        varies = len(values) > 1 or ".." in _entries(text)[0]
    else:
        values = [read(entry.strip()) for entry in text.split(",")] if "," in text else [read(text)]
        varies = len(values) > 1
    return values, [Axis(name, values)] if varies else []


def _without_spaces(text: str) -> str:
    """Spell each range in some text as `1..8`, without spaces."""
    return "..".join(piece.strip() for piece in re.split(DOTS, text))


def _entries(text: str) -> list[str]:
    return split_list(_without_spaces(text))


def _number_or_span(entry: str) -> int | range:
    if found := RANGE.fullmatch(entry):
        return _span(found)
    if ".." in entry or re.fullmatch(r"\d+[-:]\d+", entry):
        raise ValueError("write a range as FIRST..LAST, such as 1..8")
    return parse_int(entry)


def _span(found: re.Match[str]) -> range:
    if max(map(len, found.groups())) > MOST_DIGITS:
        raise ValueError(f"the ends of a range may have at most {MOST_DIGITS} digits")
    first, last = map(parse_int, found.groups())
    if first > last:
        raise ValueError(f"the range runs backwards; write {last}..{first}")
    require_few(last - first + 1, f"The range {found[0]} gives")
    return range(first, last + 1)


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for entry in map(_number_or_span, _entries(text)):
        numbers += entry if isinstance(entry, range) else [entry]
        require_few(len(numbers), "The list gives")
    if not numbers:
        raise ValueError("the list is empty")
    return numbers


def _tuples(name: str, text: str) -> tuple[Sequence[object], list[Axis]]:
    entries = _entries(text)
    return _expand(name, ",".join(entries), [*map(_number_or_span, entries)], tuple)


def _named_graphs(name: str, text: str) -> tuple[Sequence[object], list[Axis]]:
    text = _without_spaces(text)
    pieces: list[str | range] = []
    done = 0
    for found in RANGE.finditer(text):
        pieces += [text[done : found.start()], _span(found)]
        done = found.end()
    return _expand(name, text, [*pieces, text[done:]], _graph_named)


def _graph_named(pieces: list[object]) -> Graph:
    return parse_graph("".join(map(str, pieces)))


def _nth_value(
    pieces: Sequence[object], make: Callable[[list[object]], object], index: int
) -> object:
    """Make the `index`th value, by picking a number from each range. The last varies fastest."""
    filled: list[object] = []
    for piece in reversed(pieces):
        if isinstance(piece, range):
            index, place = divmod(index, len(piece))
            filled.append(piece[place])
        else:
            filled.append(piece)
    return make(filled[::-1])


def _expand(
    name: str, text: str, pieces: Sequence[object], make: Callable[[list[object]], object]
) -> tuple[Sequence[object], list[Axis]]:
    """List the values that a pattern such as `1..5,3` stands for, with an axis for each range."""
    spans = [piece for piece in pieces if isinstance(piece, range)]
    count = math.prod(map(len, spans))
    require_few(count, "Together the ranges give")
    values = Mapped(partial(_nth_value, pieces, make), range(count))
    _ = values[0], values[-1]  # a value that is out of bounds is refused now
    if len(spans) == 1:
        return values, [Axis(name, spans[0], Mapped(parameters.shown, values))]
    # Only a matrix shows these names, as in "heaps m,n,5: m \ n".
    pattern = RANGE.sub("n", RANGE.sub("m", text, count=1)).replace("mxn", "m×n")
    names = chain([f"{name} {pattern}: m"], repeat("n"))
    return values, list(map(Axis, names, spans))


def _listed_graphs(name: str, graphs: Sequence[Graph]) -> tuple[Sequence[object], list[Axis]]:
    require_few(len(graphs), "The file gives")
    is_graph6 = format_graph(graphs[0]).startswith(("g6:", "d6:"))  # however few lines it has
    is_range = is_graph6 or len(graphs) > 1
    return graphs, [Axis(name, Mapped(parameters.shown, graphs))] if is_range else []


def _graphs(name: str, text: str) -> tuple[Sequence[object], list[Axis]]:
    if is_file(text.partition(",")[0]):
        return _listed_graphs(name, read_graphs(text))
    if "," not in text:
        return _named_graphs(name, text)
    family, _, sizes = text.partition(":")
    if re.fullmatch(r"[\d\s,.…]+", sizes):  # as in path:3,5..7
        numbers = _numbers(sizes)
        specs = [f"{family}:{size}" for size in numbers]
        return list(map(parse_graph, specs)), [Axis(name, numbers, specs)]
    listed = [graph for entry in text.split(",") for graph in _named_graphs(name, entry)[0]]
    return listed, [Axis(name, Mapped(parameters.shown, listed))]
