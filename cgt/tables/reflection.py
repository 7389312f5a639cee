"""Read what Python knows of a plugin's classes and objects, for the walk in dependencies.py."""

import abc
import dataclasses
import inspect
import re
from abc import ABCMeta
from collections.abc import Iterator
from dataclasses import MISSING
from enum import Enum
from functools import cached_property, partial
from types import BuiltinMethodType, MemberDescriptorType

from cgt.model.reads import function_in, is_users
from cgt.protocol.graph_notation import is_graph
from cgt.protocol.overrides import is_built_in
from cgt.tables import known

# The modules that write methods for the classes that they make.
GENERATORS = ("collections", "dataclasses", "enum", "functools", "namedtuple", "typing")


def attributes_formatted_by(template: str) -> set[str]:
    """Name the attributes that `str.format` would read, as in `{0.size}`."""
    fields = re.findall(r"{[^{}]*", template)
    return {name for field in fields for name in re.findall(r"\.(\w+)", field)}


def has_virtual_subclasses(cls: ABCMeta) -> bool:
    registry, *_ = vars(abc)["_get_dump"](cls)  # there is no public way to list them
    return bool(registry)


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_plugin_class(cls: type) -> bool:
    """Tell whether a class is a plugin's. On a worker, `__main__` may be a library's file."""
    return cls.__module__ == "__main__" or is_users(cls)


def is_bound_to_data(method: BuiltinMethodType) -> bool:
    owner = method.__self__
    return owner is not None and type(owner) in {*known.ATOMS, *known.STATES, type}


def is_generated(cls: type, name: str, member: object) -> bool:
    """Tell whether Python made a member from the class's declaration, as for a dataclass."""
    if isinstance(member, MemberDescriptorType) or type(member).__name__ == "_tuplegetter":
        return True
    if issubclass(cls, Enum) and (name in cls.__members__ or known.pure_name(member)):
        return is_special(name) or name in cls.__members__
    if isinstance(member, partial) or not (function := function_in(member)):
        return False
    function = inspect.unwrap(function)
    if function.__code__.co_qualname.startswith("__create_fn__"):
        return True
    module = str(function.__globals__.get("__name__")).partition("_")[0]
    return module in GENERATORS and name.startswith("_")


def declaration_of(cls: type) -> list[object]:
    """List what a dataclass, a named tuple or an enum is declared with."""
    if issubclass(cls, Enum):
        return [*cls.__members__.items()]
    shape: list[object] = [vars(cls).get(name) for name in ("_fields", "_field_defaults")]
    if dataclasses.is_dataclass(cls) and (options := vars(cls).get("__dataclass_params__")):
        shape += [options.eq, options.order]
        for field in dataclasses.fields(cls):
            defaults = field.default, field.default_factory
            shape += [field.name, field.init, field.compare, field.kw_only]
            # Not by `is`: a class that is sent to a worker has a copy of MISSING.
            shape += [[] if type(each) is type(MISSING) else [each] for each in defaults]
    return shape


def own_attributes(value: object) -> dict[str, object]:
    """Return an object's own attributes, but for those that Python or cgt keeps for itself."""
    kind = type(value)
    found = dict(getattr(value, "__dict__", {}))
    for cls in kind.__mro__:
        for name, member in vars(cls).items():
            is_slot = isinstance(member, MemberDescriptorType) and cls not in known.STATES
            if is_slot and hasattr(value, name):
                found[name] = getattr(value, name)
            elif isinstance(member, cached_property) and is_built_in(cls):
                found.pop(name, None)
    if isinstance(value, Enum):
        found = {name: each for name, each in found.items() if not _is_reserved_by_enum(name)}
        found |= {"name": value.name, "value": value.value}
    return dict(sorted(found.items()))


def _is_reserved_by_enum(name: str) -> bool:
    return name.startswith("_") and name.endswith("_")


def classes_in(value: object) -> Iterator[type]:
    """Yield the classes of a parameter and of all that it holds."""
    yield type(value)
    if is_graph(value):
        value = list(value)
    if isinstance(value, tuple | list):
        for entry in value:
            yield from classes_in(entry)
