"""The closed lists of what a fingerprint covers outside a plugin's own code.

A library's function is listed if its result depends on its arguments alone. A type is listed if all
its state can be read off. Whatever is not listed leaves a gap in the fingerprint.
"""

import array
import builtins
import functools
import operator
import re
import sys
import typing
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from fractions import Fraction
from types import (
    GenericAlias,
    MappingProxyType,
    MethodDescriptorType,
    NoneType,
    SimpleNamespace,
    UnionType,
    WrapperDescriptorType,
)
from typing import Any

PURE_BUILTINS = """
    abs all any ascii bin bool bytearray bytes callable chr complex dict divmod enumerate filter
    float format frozenset hex int isinstance issubclass iter len list map max min next object oct
    ord pow print range repr reversed round set slice sorted str sum super tuple type zip
    classmethod property staticmethod NotImplemented
""".split()  # noqa: SIM905
EXCEPTIONS = [name for name in vars(builtins) if name.endswith(("Error", "Exception", "Iteration"))]

# Modules with only pure members, but for those that look attributes up by a name in a string.
PURE_MODULES = """
    abc array bisect cmath collections collections.abc copy dataclasses enum fractions functools
    heapq itertools math numbers operator re typing cgt.errors cgt.games cgt.protocol cgt.spaces
""".split()  # noqa: SIM905
REFLECTIVE = frozenset({"attrgetter", "methodcaller", "get_type_hints"})

PURE_MEMBERS = {
    "builtins": {*PURE_BUILTINS, *EXCEPTIONS},
    "cgt": {"Grid", "HexGrid", "Layout", "Pieces", "Symmetry"},
    "contextlib": {"suppress"},
    "types": {"MappingProxyType", "SimpleNamespace"},
    "networkx": set(
        """
        DiGraph Graph ancestors connected_components descendants has_path is_connected isolates
        node_connected_component number_connected_components shortest_path_length
        """.split()  # noqa: SIM905
    ),
    "numpy": set(
        """
        all any arange argmax argmin argwhere array array_equal asarray concatenate copy
        count_nonzero cumsum diag diagonal diff dot flatnonzero flip fliplr flipud full max min
        ndarray nonzero ones prod reshape roll rot90 sort sum trace transpose unique where zeros
        bool bool_ float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64
        """.split()  # noqa: SIM905
    ),
}

# Special attributes that rules may name. The others, such as `__dict__`, are reflection.
SPECIAL_ATTRIBUTES = frozenset(
    f"__{name}__"
    for name in """
        class name init new post_init setattr call contains getitem iter len eq ne lt le gt ge
    """.split()  # noqa: SIM905
)

ATOMS = frozenset({NoneType, bool, int, float, complex, str, bytes, type(Ellipsis)})

# For each type, the values that make up an instance's state.
STATES: dict[type, Callable[[Any], Iterable[object]]] = {
    object: lambda _: (),
    SimpleNamespace: lambda _: (),  # it has only attributes
    int: lambda number: [int.__int__(number)],
    float: lambda number: [float.hex(number)],
    str: lambda text: [str.__str__(text)],
    tuple: tuple.__iter__,
    list: list.__iter__,
    set: set.__iter__,
    frozenset: frozenset.__iter__,
    bytearray: lambda data: [bytes(data)],
    deque: lambda queue: [queue.maxlen, *deque.__iter__(queue)],
    dict: lambda mapping: [*dict.keys(mapping), *dict.values(mapping)],
    Counter: lambda mapping: STATES[dict](mapping),
    defaultdict: lambda mapping: [mapping.default_factory, *STATES[dict](mapping)],
    OrderedDict: OrderedDict.items,
    MappingProxyType: lambda proxy: [proxy.copy()],
    range: operator.attrgetter("start", "stop", "step"),
    slice: operator.attrgetter("start", "stop", "step"),
    Fraction: operator.attrgetter("numerator", "denominator"),
    array.array: lambda items: [items.typecode, *items],
    re.Pattern: operator.attrgetter("pattern", "flags"),
    operator.itemgetter: lambda getter: getter.__reduce__()[1],
    functools.partial: operator.attrgetter("func", "args", "keywords"),
    property: operator.attrgetter("fget", "fset", "fdel"),
    functools.cached_property: lambda member: [member.func],
    staticmethod: lambda member: [member.__func__],
    classmethod: lambda member: [member.__func__],
}


def pure_name(value: object) -> str | None:
    """Return the full name of a listed function or class, or None for any other value."""
    if value is NotImplemented:
        return "NotImplemented"
    if isinstance(value, MethodDescriptorType | WrapperDescriptorType):  # such as `str.upper`
        owner = pure_name(value.__objclass__)
        return owner and f"{owner}.{value.__name__}"
    name = getattr(value, "__name__", None)
    if not isinstance(name, str) or name in REFLECTIVE:
        return None
    for module in (*PURE_MEMBERS, *PURE_MODULES):
        members = vars(sys.modules[module]) if module in sys.modules else {}
        if module in PURE_MEMBERS:
            is_listed = name in PURE_MEMBERS[module] or type(value).__name__ == "ufunc"
        else:
            is_listed = name in members.get("__all__", members)
        if is_listed and members.get(name) is value:
            return f"{module}.{name}"
    return None


def library_state(value: Any) -> list[object] | None:
    """Return the state of an array, a graph or a type hint, or None for any other value."""
    kind = type(value)
    if kind in (GenericAlias, UnionType) or kind.__module__ == "typing":
        origin = typing.get_origin(value)
        return ["hint", origin if isinstance(origin, type) else None, *typing.get_args(value)]
    numpy, networkx = sys.modules.get("numpy"), sys.modules.get("networkx")
    if numpy and (kind is numpy.ndarray or isinstance(value, numpy.generic)):
        entries = value.tolist() if value.dtype.hasobject else value.tobytes()
        return [kind.__name__, str(value.dtype), value.shape, entries]
    if networkx and kind in (networkx.Graph, networkx.DiGraph):
        edges = {node: dict(neighbours) for node, neighbours in value.adj.items()}
        return [kind.__name__, value.graph, dict(value.nodes), edges]
    return None
