"""`cgt.tabulate`: solve a game for every setting of some of its parameters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from cgt.errors import InputError
from cgt.protocol import Game, parameters
from cgt.protocol.graph_notation import is_graph
from cgt.protocol.notation import parse_ints
from cgt.protocol.overrides import is_built_in
from cgt.protocol.scalars import plain_numbers
from cgt.runtime.limits import Limits
from cgt.solving.catalogue import suggestion
from cgt.study.tabulate.family import MOST_CELLS, Family, require_few

LIMIT_OPTIONS = ("memory", "time_limit", "progress")
SOLVE_OPTIONS = ("solver", "threads", "symmetry", "shortcuts", "compile", "tolerance")


def tabulate(
    game: type[Game[Any]], /, ask: str | Iterable[str] | None = None, **ranges: Any
) -> Iterator[dict[str, Any]]:
    """Solve a game for every setting of some parameters, and yield a dict for each setting.

    `game` is a class, and the keywords are its parameters. A dict has those that vary, and then
    the answers.

    A parameter varies if it is given a range, a list or an iterator. `ask` names keys of
    `cgt solve --json`; the default suits the game. The keywords `solver`, `threads`, `symmetry`,
    `shortcuts`, `compile`, `tolerance`, `memory` and `time_limit` are those of `solve`, for each
    setting. A row that passes a limit, or whose setting is invalid, has None for its answers, and
    an "error".

    >>> from cgt.games import Cram
    >>> for row in cgt.tabulate(Cram, ask="grundy", rows=2, columns=range(1, 3)):
    ...     print(row)
    {'columns': 1, 'grundy': 1}
    {'columns': 2, 'grundy': 0}
    """
    from cgt.solving.saved.provenance import source_of
    from cgt.study.tabulate.table import Tabulation  # these would slow every start of cgt

    if not (isinstance(game, type) and issubclass(game, Game)):
        hint = f", such as {type(game).__name__}" if isinstance(game, Game) else ""
        raise InputError(f"Expected a subclass of cgt.Game{hint}, not {game!r}.")
    fields = parameters.fields(game)
    options = {name: ranges.pop(name) for name in ranges.keys() - fields.keys()}
    if unknown := options.keys() - {*LIMIT_OPTIONS, *SOLVE_OPTIONS}:
        name = min(unknown)
        raise InputError(f"{game.__name__} has no parameter {name}.{suggestion(name, fields)}")
    limits = Limits(**{name: options.pop(name) for name in LIMIT_OPTIONS if name in options})
    for name, value in ranges.items():
        is_of_ints = isinstance(value, list | set) and all(type(entry) is int for entry in value)
        if is_of_ints and value and parameters.reader(fields[name]) is parse_ints:
            ranges[name] = tuple(value)  # one value of a tuple, and no range
    varying = {
        name: _listed(name, values)
        for name, values in ranges.items()
        if _varies(values, parameters.reader(fields[name]))
    }
    fixed = {name: plain_numbers(ranges[name]) for name in ranges if name not in varying}
    # Loading a user's file again in another process might not give the class that is here.
    source = source_of(game) if is_built_in(game) else ""
    table = Tabulation(Family(game, fixed, varying), ask, limits, source, **options)
    return (cell.row for cell in table)


def _varies(value: object, reader: object) -> bool:
    """Return whether an argument is a range, and not one value. `reader` parses the parameter."""
    if isinstance(value, tuple):
        return reader not in (None, parse_ints)  # only where a tuple cannot be the value itself
    if isinstance(value, str | bytes | frozenset | Mapping) or is_graph(value):
        return False
    return isinstance(value, Iterable)


def _listed(name: str, values: Iterable[object]) -> Sequence[object]:
    listed = list(islice(values, MOST_CELLS + 1))
    require_few(len(listed), f"The range of {name} gives")
    return [plain_numbers(value) for value in listed]
