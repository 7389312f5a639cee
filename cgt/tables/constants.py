"""What older tables record of a plugin's constants, and whether that covers its rules whole.

New tables hold the fingerprint of dependencies.py instead. Old ones hold these digests, so they
must never be computed in another way.
"""

import ast
import builtins
import dataclasses
import functools
import hashlib
import inspect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from enum import Enum
from numbers import Number
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from cgt.model.reads import Reads, attributes, function_in, is_cached, is_users
from cgt.protocol import Game, P
from cgt.runtime.loading import read_source
from cgt.tables import known
from cgt.tables.identity import file_of, source_files
from cgt.tables.source_text import first_line, imports_in, nodes_of

DEEPEST = 8
DIGITS = 16  # of a digest that are kept
HARMLESS_IMPORTS = frozenset({*known.PURE_MODULES, "__future__", "cgt", "string"})
HARMLESS_BUILTINS = frozenset({*known.PURE_MEMBERS["builtins"], "__name__"})


def digests(game: Game[P]) -> dict[str, str]:
    """Return a digest of each constant that has one, by its name."""
    texts = defaultdict(set)
    for name, value in _constants(game):
        if text := _text(value, (), []):
            texts[name].add(text)
    return {
        name: hashlib.sha256(str(sorted(found)).encode(errors="replace")).hexdigest()[:DIGITS]
        for name, found in sorted(texts.items())
    }


def unrecorded(game: Game[P], recorded: Collection[str], files: Iterable[Path]) -> Iterator[str]:
    """Name what an old table does not fully record, given its constants and the rules' files.

    A digest leaves things out, such as the order of a dict. It is enough only where the hashed
    source makes the value out of nothing else.
    """
    hashed = source_files(type(game))
    yield from (path.name for path in files if path not in hashed)
    if not file_of(type(game)):
        yield "the notebook"
    for path in hashed:
        yield from (f"what {path.name} takes from {name}" for name in _inputs(path, hashed))
    for name, value in _constants(game):
        left_out: list[object] = []
        text = _text(value, (), left_out)
        if not isinstance(value, ModuleType) and (left_out or (text and name not in recorded)):
            yield name


def _inputs(path: Path, hashed: list[Path]) -> Iterator[str]:
    """Name the modules and built-in functions by which a file might read anything outside it."""
    neighbours = {each.parent.name if each.stem == "__init__" else each.stem for each in hashed}
    for folder, (module, *_) in imports_in(path):
        if not (folder or module in HARMLESS_IMPORTS or module in neighbours):
            yield module
    for node in nodes_of(read_source(path), ast.Name):
        assert isinstance(node, ast.Name)
        if node.id in vars(builtins) and node.id not in HARMLESS_BUILTINS:
            yield f"{node.id}()"


def _constants(game: Game[P]) -> Iterator[tuple[str, object]]:
    reads = Reads(type(game))
    parameters = {field.name for field in dataclasses.fields(game) if field.init}
    own = [pair for pair in vars(game).items() if pair[0] in reads.names - parameters]
    for name, value in (*reads.values, *own):
        if not name.startswith("__"):
            yield name, _evaluated(game, name, value)


def _evaluated(game: Game[P], name: str, value: object) -> object:
    """Return the result of a property or of a cached function with no arguments; else the value."""
    is_member = inspect.getattr_static(type(game), name, None) is value
    try:
        if is_member and isinstance(value, property | functools.cached_property):
            return getattr(game, name)
        if is_cached(value):
            call: Any = getattr(game, name) if is_member else value
            return value if inspect.signature(call).parameters else call()
    except Exception:  # the rules may never ask for it
        return None
    return value


def _text(value: object, within: tuple[int, ...], left_out: list[object]) -> str:
    """Return the same text for equal values in every run.

    `within` has the ids of what holds the value. What has no text is added to `left_out`.
    """
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, int):
        return hex(value)
    if value is None or isinstance(value, Number | str | bytes | range):
        return repr(value) if isinstance(value, str) else str(value)
    if len(within) == DEEPEST or id(value) in within or isinstance(value, ModuleType | Game):
        left_out.append(value)
        return ""
    inner = functools.partial(_text, within=(*within, id(value)), left_out=left_out)
    if isinstance(value, functools.partial):
        value = [value.func, value.args, value.keywords]
    elif isinstance(value, type) or function_in(value) or inspect.isbuiltin(value):
        return _function_text(value)
    elif hasattr(value, "tolist"):  # an array
        return inner(value.tolist())
    elif hasattr(value, "adj") and hasattr(value, "nodes"):  # a graph
        value = [dict(value.nodes), dict(value.adj)]
    elif isinstance(value, Mapping | Set | Sequence):
        pass
    elif isinstance(value, SimpleNamespace) or is_users(type(value)):
        value = attributes(value)
    if isinstance(value, Mapping):
        entries = (f"{inner(key)}:{inner(each)}" for key, each in value.items())
        return f"{{{','.join(sorted(entries))}}}"
    if isinstance(value, Set):
        return f"{{{','.join(sorted(map(inner, value)))}}}"
    if isinstance(value, Sequence):
        return f"[{','.join(map(inner, value))}]"
    if type(value).__name__ != "_tuplegetter":  # a named tuple's field, which holds nothing
        left_out.append(value)
    return ""


def _function_text(value: object) -> str:
    """Name a function, as a constant may hold one of several. A lambda is named by its line."""
    function = function_in(value)
    if function and function.__name__ == "<lambda>":
        return f"lambda at {first_line(function.__code__)}"
    return str(getattr(function or value, "__name__", ""))
