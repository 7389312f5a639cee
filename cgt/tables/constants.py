"""Digests of the constants that a plugin's rules read, which belong to a table's identity.

No source file shows a constant that comes from a data file or from the environment, and no sample
game need meet it. Saved tables hold these digests, so they must never be computed in another way.
"""

import dataclasses
import dis
import functools
import hashlib
import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from enum import Enum
from numbers import Number
from types import ModuleType, SimpleNamespace

from cgt.model.reads import Reads, codes_of, function_in, is_cached, is_users
from cgt.protocol import Game, P

DEEPEST = 20
DIGITS = 16  # of a digest that are kept
MUTATORS = frozenset({"add", "append", "clear", "extend", "pop", "setdefault", "update"})


def digests(game: Game[P]) -> dict[str, str]:
    """By name. What the rules themselves change, such as a memo, is no constant."""
    reads, texts = Reads(type(game)), defaultdict(set)
    changed = set(_changed_names(reads))
    fields = {field.name for field in dataclasses.fields(game) if field.init}
    attributes = [(name, value) for name, value in vars(game).items() if name in reads.names]
    for name, value in [*reads.values, *attributes]:
        if (
            name.startswith("__")
            or name in changed
            or (name in fields and value is getattr(game, name))
        ):
            continue
        if text := _text(_evaluated(game, name, value), DEEPEST):
            texts[name].add(text)
    return {
        name: hashlib.sha256(str(sorted(found)).encode(errors="replace")).hexdigest()[:DIGITS]
        for name, found in sorted(texts.items())
    }


def _evaluated(game: Game[P], name: str, value: object) -> object:
    """A property, or a cached function of nothing, stands for its result."""
    function = function_in(value)
    try:
        if isinstance(value, property | functools.cached_property):
            return (
                getattr(game, name)
                if inspect.getattr_static(type(game), name, None) is value
                else None
            )
        if function and is_cached(value) and not inspect.signature(function).parameters:
            return value()  # type: ignore[operator]
    except Exception:  # the rules may never ask for it
        return None
    return (
        value.args + tuple(value.keywords.items())
        if isinstance(value, functools.partial)
        else value
    )


def _text(value: object, depth: int) -> str:
    """The same for equal values in every run, or nothing for what is not data."""
    if isinstance(value, Enum):
        return _text(value.value, depth)
    if isinstance(value, int):
        return hex(value)
    if isinstance(value, Number | str | bytes | range):
        return str(value) if isinstance(value, Number) else repr(value)
    if depth == 0 or value is None or callable(value) or isinstance(value, ModuleType):
        return ""
    if hasattr(value, "tolist"):  # an array
        return _text(value.tolist(), depth)
    if hasattr(value, "adj") and hasattr(value, "nodes"):  # a graph
        value = [dict(value.nodes), dict(value.adj)]
    elif isinstance(value, SimpleNamespace) or (
        is_users(type(value)) and hasattr(value, "__dict__")
    ):
        value = {name: each for name, each in vars(value).items() if not name.startswith("_")}
    if isinstance(value, Mapping):
        value = {_text(pair, depth - 1) for pair in value.items()}
    if isinstance(value, Set):
        return str(sorted(_text(entry, depth - 1) for entry in value)).replace("\\", "")
    if isinstance(value, Sequence):
        return f"[{','.join(_text(entry, depth - 1) for entry in value)}]"
    return ""


def _changed_names(reads: Reads) -> Iterator[str]:
    """The globals and attributes that the rules assign to, store into, or call a mutator on."""
    for function in reads.functions:
        if function.__name__ in ("__init__", "__post_init__"):
            continue
        for code in codes_of(function):
            last_loaded: dict[object, str] = {}  # the last name in the expression at each place
            for step in dis.get_instructions(code):
                place = step.positions and (step.positions.lineno, step.positions.col_offset)
                stores = step.opname == "STORE_SUBSCR" or (
                    step.opname.startswith(("LOAD_METHOD", "LOAD_ATTR")) and step.argval in MUTATORS
                )
                if step.opname in ("STORE_GLOBAL", "STORE_ATTR", "STORE_DEREF"):
                    if step.argval not in code.co_cellvars:
                        yield step.argval
                elif stores and place in last_loaded:
                    yield last_loaded[place]
                elif step.opname.startswith(
                    ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_DEREF", "LOAD_FAST")
                ):
                    last_loaded[place] = str(step.argval)
