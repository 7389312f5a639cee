"""A game's parameters are its dataclass fields. This declares them and reads them from text."""

import dataclasses
import inspect
import re
import sys
from collections.abc import Callable, Collection
from typing import Any

from cgt.errors import RulesError
from cgt.protocol.graph_notation import format_graph, is_graph, parse_graph
from cgt.protocol.notation import parse_int, parse_ints
from cgt.protocol.scalars import plain_numbers

TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True)
TRUTHS |= dict.fromkeys(("false", "no", "off", "0"), False)


def declare(cls: type, reserved: Collection[str]) -> None:
    """Make a new game class ready for the decorator, which has not run yet and may never."""
    if "__dataclass_fields__" in vars(cls):  # slots=True builds the class a second time
        return
    name = cls.__name__
    if "__init__" in vars(cls):
        raise RulesError(
            f"{name} has its own __init__. Declare its parameters as fields "
            "under @dataclass(frozen=True), and check them in __post_init__."
        )
    annotations = _annotations(cls)
    own = [key for key, kind in annotations.items() if "ClassVar" not in str(kind)]
    for key in own:
        if key in reserved:
            raise RulesError(f"{name} has a field named like the method {key}(). Rename the field.")
    cls._needs_decorator = [key for key in own if key != "misere"]  # type: ignore[attr-defined]

    # A dataclass would silently ignore a new default that has no annotation.
    for inherited in dataclasses.fields(cls):
        if inherited.name in vars(cls):
            annotations.setdefault(inherited.name, inherited.type)
    if "misere" in annotations:
        misere = getattr(cls, "misere")  # noqa: B009
        if not isinstance(misere, dataclasses.Field):
            misere = dataclasses.field(default=misere)
        misere.kw_only = True
        cls.misere = misere  # type: ignore[attr-defined]
    cls.__annotations__ = annotations


def _annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        # They may name the class itself, which does not exist yet.
        return dict(annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF))
    return dict(inspect.get_annotations(cls))


def fields(cls: type) -> dict[str, dataclasses.Field[Any]]:
    """The parameters of a game class, with `misere` last."""
    for base in reversed(cls.__mro__):
        if "_needs_decorator" in vars(base) and "__dataclass_fields__" not in vars(base):
            if declared := vars(base)["_needs_decorator"]:
                raise RulesError(
                    f"{base.__name__} has fields ({', '.join(declared)}) but no decorator. "
                    "Put @dataclass(frozen=True) above the class."
                )
            dataclasses.dataclass(frozen=True)(base)
    ordered = sorted(dataclasses.fields(cls), key=lambda field: field.name == "misere")
    return {field.name: field for field in ordered if field.init}


def values(game: object) -> dict[str, Any]:
    return {name: getattr(game, name) for name in fields(type(game))}


def shown(value: Any) -> Any:
    """A parameter's value as reports give it."""
    return format_graph(value) if is_graph(value) else value


def shown_values(game: object) -> dict[str, Any]:
    return {name: shown(value) for name, value in values(game).items()}


def default(field: dataclasses.Field[Any]) -> Any:
    """The value of a parameter that is not given, or None if it has none."""
    value = field.default_factory() if callable(field.default_factory) else field.default
    return None if value is dataclasses.MISSING else value


def from_numpy(game: object) -> dict[str, Any]:
    """Plain values for those parameters that hold NumPy's numbers."""
    plain = {name: plain_numbers(value) for name, value in values(game).items()}
    return {name: value for name, value in plain.items() if value is not getattr(game, name)}


def parse_bool(text: str) -> bool:
    if text.strip().lower() not in TRUTHS:
        raise ValueError(f"{text!r} is neither true nor false")
    return TRUTHS[text.strip().lower()]


def reader(field: dataclasses.Field[Any]) -> Callable[[str], Any] | None:
    """How to read this parameter from text, or None if only Python can set it."""
    # Going by the spelling also serves `from __future__ import annotations`.
    kind = str(field.type)
    if type(field.type) is type:
        kind = field.type.__name__
        if kind == "Graph":  # a plugin may have a class of that name
            kind = f"{field.type.__module__}.Graph"
    kind = re.sub(r"typing\.|\s|\|\s*None", "", kind)
    kind = re.sub(r"^Optional\[(.*)]$", r"\1", kind)
    if re.fullmatch(r"[tT]uple(\[int(,int|,\.\.\.)*])?", kind):
        return parse_ints
    if re.fullmatch(r"(nx|networkx[\w.]*)\.Graph(\[.*])?", kind):
        return parse_graph
    readers: dict[str, Callable[[str], Any]] = {"int": parse_int, "bool": parse_bool, "str": str}
    return readers.get(kind)
