"""Digests of the constants that a plugin's rules read, which belong to a table's identity.

No source file shows a constant that comes from a data file or from the environment, and no sample
game need meet it. Saved tables hold these digests, so they must never be computed in another way.
"""

import dataclasses
import functools
import hashlib
import inspect
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from enum import Enum
from numbers import Number
from types import ModuleType, SimpleNamespace
from typing import Any

from cgt.model.reads import Reads, attributes, function_in, is_cached, is_users
from cgt.protocol import Game, P

DEEPEST = 8
DIGITS = 16  # of a digest that are kept
INPUT = frozenset({"environ", "getenv", "load", "loadtxt", "open", "read_bytes", "read_text"})


def reads_input(game: Game[P]) -> bool:
    """Whether the rules may read a file or the environment as they run, which no digest shows."""
    return not INPUT.isdisjoint(Reads(type(game)).names)


def digests(game: Game[P]) -> dict[str, str]:
    """By name."""
    reads, texts = Reads(type(game)), defaultdict(set)
    parameters = {field.name for field in dataclasses.fields(game) if field.init}
    own = [pair for pair in vars(game).items() if pair[0] in reads.names - parameters]
    for name, value in (*reads.values, *own):
        if not name.startswith("__") and (text := _text(_evaluated(game, name, value), ())):
            texts[name].add(text)
    return {
        name: hashlib.sha256(str(sorted(found)).encode(errors="replace")).hexdigest()[:DIGITS]
        for name, found in sorted(texts.items())
    }


def _evaluated(game: Game[P], name: str, value: object) -> object:
    """A property, or a cached function of nothing but the game, stands for its result."""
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


def _text(value: object, within: tuple[int, ...]) -> str:
    """The same for equal values in every run, or nothing. `within` has the ids of what holds it."""
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, int):
        return hex(value)
    if value is None or isinstance(value, Number | str | bytes | range):
        return repr(value) if isinstance(value, str) else str(value)
    if len(within) == DEEPEST or id(value) in within or isinstance(value, ModuleType | Game):
        return ""
    within = (*within, id(value))
    if isinstance(value, functools.partial):
        value = [value.func, value.args, value.keywords]
    elif isinstance(value, type) or function_in(value) or inspect.isbuiltin(value):
        return _function_text(value)
    elif hasattr(value, "tolist"):  # an array
        return _text(value.tolist(), within)
    elif hasattr(value, "adj") and hasattr(value, "nodes"):  # a graph
        value = [dict(value.nodes), dict(value.adj)]
    elif not isinstance(value, Mapping | Set | Sequence):
        is_data = isinstance(value, SimpleNamespace) or is_users(type(value))
        value = attributes(value) if is_data else None
    if isinstance(value, Mapping):
        entries = (f"{_text(key, within)}:{_text(each, within)}" for key, each in value.items())
        return f"{{{','.join(sorted(entries))}}}"
    if isinstance(value, Set):
        return f"{{{','.join(sorted(_text(entry, within) for entry in value))}}}"
    if isinstance(value, Sequence):
        return f"[{','.join(_text(entry, within) for entry in value)}]"
    return ""


def _function_text(value: object) -> str:
    """One may have been chosen in place of another. Lambdas differ only in where they stand."""
    function = function_in(value)
    if function and function.__name__ == "<lambda>":
        return f"lambda at {function.__code__.co_firstlineno}"
    return str(getattr(function or value, "__name__", ""))
