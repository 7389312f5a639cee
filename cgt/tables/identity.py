"""What makes a game the same game: its parameters, and a fingerprint of its rules."""

import dataclasses
import hashlib
import linecache
import sys
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

from cgt.errors import TableError
from cgt.model.job import Job
from cgt.protocol import Game, P, parameters, sources
from cgt.protocol.boards import Pieces
from cgt.protocol.graph_notation import Graph, is_graph
from cgt.protocol.overrides import is_built_in
from cgt.tables.boards import BOARD_TYPES, described_value, read_value
from cgt.tables.reflection import classes_in
from cgt.tables.source_text import (
    follow_imports,
    hashed_text,
    imports_in,
    module_files,
    without_declarations,
)


def stored_parameters(game: Game[P]) -> dict[str, object]:
    """Return a game's parameters as a manifest records them, in JSON's types."""
    return {name: recorded(name, value) for name, value in parameters.values(game).items()}


def has_board_parameter(game: Game[P]) -> bool:
    """Tell whether a parameter of a game holds a layout, pieces or a symmetry."""
    return any(cls in BOARD_TYPES for cls in classes_in(list(parameters.values(game).values())))


def recorded(name: str, value: Any) -> object:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [recorded(name, entry) for entry in value]
    if is_graph(value) and not value.is_multigraph():
        return _plain_graph(name, value)
    if type(value) in BOARD_TYPES:
        return described_value(value)
    raise TableError(
        f"A table cannot record the parameter {name}, a {type(value).__name__}. "
        "Use numbers, strings, graphs, layouts, pieces, symmetries and tuples of them."
    )


def _plain_graph(name: str, graph: Graph) -> dict[str, object]:
    """Record a graph but for its name. Its nodes keep their order, which positions may rely on."""

    def pairs(attributes: dict[str, object]) -> list[tuple[str, object]]:
        return list(attributes.items())

    about = {key: value for key, value in graph.graph.items() if key != "name" and value != {}}
    return {
        "directed": graph.is_directed(),
        "attributes": recorded(name, pairs(about)),
        "nodes": recorded(name, [(node, pairs(data)) for node, data in graph.nodes(data=True)]),
        "edges": recorded(name, [(u, v, pairs(data)) for u, v, data in graph.edges(data=True)]),
    }


def restored(value: Any) -> Any:
    """Return a parameter's value, from what a manifest records of it."""
    if isinstance(value, dict) and "type" in value:
        return read_value(value)
    if isinstance(value, dict):
        import networkx as nx

        graph: Graph = nx.DiGraph() if value["directed"] else nx.Graph()
        graph.graph.update(restored(value["attributes"]))
        graph.add_nodes_from((node, dict(data)) for node, data in restored(value["nodes"]))
        graph.add_edges_from((u, v, dict(data)) for u, v, data in restored(value["edges"]))
        return graph
    return tuple(map(restored, value)) if isinstance(value, list) else value


def fingerprint(kind: type) -> str:
    """Return a manifest's `fingerprint`: a digest of a plugin's source, or a version of the rules.

    A built-in game has only the version, so that its tables outlast an upgrade of cgt.
    """
    version = f"version {getattr(kind, '_rules_version', 0)}"
    if is_built_in(kind):
        return version
    files = source_files(kind)
    for path in files:
        if sources.defined_at(kind) < path.stat().st_mtime_ns <= time.time_ns():
            raise TableError(f"{path.name} has been edited since it was loaded. Load it again.")
    texts = [version, *sorted(map(hashed_text, files))]
    for base in kind.__mro__:
        if not (is_built_in(base) or file_of(base) or base.__module__ in ("builtins", "typing")):
            texts += _cells(base)
    text = "\0".join(texts).replace("\r\n", "\n")
    return f"source 1 {hashlib.sha256(text.encode()).hexdigest()}"


def sample_digest(job: Job[P]) -> str:
    """Digest what the rules do in a few games, to catch changes that no source file shows.

    Saved tables hold it, so it must never be computed in another way.
    """
    rules = job.rules
    space = job.space
    digest = hashlib.sha256()
    position, moves = job.position, 0

    def name(each: P) -> str:
        if space is not None:
            return str(space.rank(each))
        return stable_text(each if isinstance(each, tuple) else (each,))

    while moves < 3000:
        options = rules.some_options(position, 1001)
        if len(options) > 1000:  # which ones came first would depend on their order
            break
        options.sort(key=name)
        facts: list[object] = [name(job.key(position)), rules.has_turns and rules.turn(position)]
        facts += [name(option) for option in options] or [int(rules.result(position))]
        if rules.has_points:
            facts += [rules.points(position, to) for to in options] or [rules.score(position)]
        digest.update(str(facts).encode())
        moves += len(options) + 1
        position = options[int(digest.hexdigest(), 16) % len(options)] if options else job.position
    return digest.hexdigest()


def stable_text(value: object) -> str:
    """Return a text that is the same for equal values, in every process."""
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, Pieces):
        return f"<{''.join(value)} {value.turn}>"
    if isinstance(value, frozenset):
        return "{" + ", ".join(sorted(map(stable_text, value))) + "}"
    if dataclasses.is_dataclass(value):
        value = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    if isinstance(value, tuple):
        return "[" + ", ".join(map(stable_text, value)) + "]"
    return repr(value)


def file_of(kind: type) -> Path | None:
    """Return the file that defines a class; None for a notebook's or the standard library's."""
    name = getattr(sys.modules.get(kind.__module__), "__file__", None)
    standard = kind.__module__.partition(".")[0] in sys.stdlib_module_names - {"__main__"}
    return Path(name).resolve() if name and not standard and Path(name).is_file() else None


def source_files(kind: type) -> list[Path]:
    """List the files of a plugin's classes, and all that they import from beside them."""
    found: dict[Path, None] = {}
    for base in kind.__mro__:
        if not is_built_in(base) and (path := file_of(base)):
            depth = base.__module__.count(".") + (path.stem == "__init__")
            found |= dict.fromkeys(with_imports(path, path.parents[depth]))
    return list(found)


def with_imports(path: Path, top: Path) -> list[Path]:
    """List a file, and all that it imports from the folder `top`, directly or not."""
    return follow_imports([path], partial(_imports_from, top))


def _imports_from(top: Path, file: Path) -> Iterator[Path]:
    # Not `is_editable`: an installed plugin's own files are hashed too, and tables hold the result.
    is_installed = "site-packages" in top.parts  # there, the neighbours are other projects
    for folder, parts in imports_in(file):
        folder = folder or top
        is_foreign = is_installed and not file.is_relative_to(folder / parts[0])
        if folder != top or not (is_foreign or parts[0] == "cgt"):
            yield from module_files(folder, parts)


def _cells(kind: type) -> Iterator[str]:
    """Yield the text of a class that has no file: its notebook cells, and its helpers'."""
    functions = [value for value in vars(kind).values() if isinstance(value, FunctionType)]
    functions = [function for function in functions if not function.__name__.startswith("__")]
    yield repr(_scalars(value for name, value in vars(kind).items() if name[0] != "_"))
    for function in functions:
        text = without_declarations("".join(linecache.getlines(function.__code__.co_filename)))
        yield text or repr((function.__code__.co_code, _scalars(function.__code__.co_consts)))
        for name in function.__code__.co_names:
            used = function.__globals__.get(name)
            if (
                isinstance(used, FunctionType)
                and used.__module__ == kind.__module__
                and used not in functions
            ):
                functions.append(used)
            yield repr(_scalars([used]))


def _scalars(values: Iterable[object]) -> list[object]:
    return [value for value in values if isinstance(value, int | float | str | tuple | list | dict)]
