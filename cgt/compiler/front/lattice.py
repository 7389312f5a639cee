"""The type lattice. `join(a, b)` is a type that holds every value of both."""

from collections.abc import Hashable, Iterable
from typing import Any

from cgt.compiler.front import Obstacle, classes
from cgt.compiler.front.types import (
    CHAR,
    INT,
    NEVER,
    PAIR,
    SCALARS,
    STR,
    TEMPLATE,
    WIDEST_MASK,
    Known,
    Mask,
    PiecesType,
    RecursiveType,
    Reference,
    Struct,
    Type,
    Union,
    Vector,
    class_of,
    place_of_constant,
)
from cgt.protocol.boards import Pieces

LONGEST_STRUCT = 4  # a longer tuple of like items is kept in memory
LONGEST_MIXED_STRUCT = 12
DEEPEST = 40  # levels of containers in a value
MOST_MEMBERS = 300  # of a union
TOO_DEEP = "values that nest without limit compile only as tuples or frozensets"


def type_of(value: Any, depth: int = 0) -> Type:
    """Infer the run-time type of a constant. None and an enum's members have none: stay Known."""
    cls = type(value)
    if cls in SCALARS:
        return SCALARS[cls]
    if cls is str:
        return CHAR if len(value) == 1 else STR
    if depth > DEEPEST:
        raise Obstacle(TOO_DEEP)
    if cls is tuple:
        return _tuple_of([type_of(item, depth + 1) for item in value])
    if cls is Pieces:
        return PiecesType(value.equipment)
    if cls in classes.CONTAINERS or (classes.is_array(cls) and value.ndim):
        item = join_all(type_of(each, depth + 1) for each in classes.items_of(value))
        is_mask = cls in classes.SETS and item in (INT, PAIR) and all(map(_has_place, value))
        return Mask(cls, item) if is_mask else Vector(cls, item)
    if classes.is_struct(value):
        names = classes.field_names(cls) or ()
        return Struct(cls, tuple(type_of(getattr(value, name), depth + 1) for name in names))
    return Known(value)


def _has_place(item: object) -> bool:
    return place_of_constant(item, WIDEST_MASK) is not None


def _tuple_of(items: list[Type]) -> Type:
    if len(items) > LONGEST_STRUCT:
        item = join_all(items)
        is_mixed = isinstance(item, Union) and sum(bool(each.layout) for each in item.members) > 1
        if not is_mixed or len(items) > LONGEST_MIXED_STRUCT:
            return Vector(tuple, item)
    return Struct(tuple, tuple(items))


def widen(type_: Type) -> Type:
    """Replace each constant in a type by its run-time type: `Known(3)` becomes `INT`."""
    if isinstance(type_, Known):
        if type_.widened is None:
            type_.widened = type_of(type_.value)
        return type_.widened
    if isinstance(type_, Struct):
        if type_.cls is TEMPLATE:
            return STR
        return Struct(type_.cls, tuple(map(widen, type_.fields)))
    if isinstance(type_, Union):
        return join_all(map(widen, type_.members))
    return type_


def family(type_: Type) -> Hashable:
    """Return the key by which a union groups types. Two types of one family join into one."""
    if isinstance(type_, Known):
        type_ = widen(type_)
        if isinstance(type_, Known):
            return type_
    if isinstance(type_, Reference):
        return Reference, type_.cls, type_.setting
    if isinstance(type_, PiecesType):
        return type_
    cls: Hashable = str if type_.cls is TEMPLATE else type_.cls
    return cls


def members(type_: Type) -> tuple[Type, ...]:
    return type_.members if isinstance(type_, Union) else (type_,)


def join(first: Type, second: Type) -> Type:
    if first is second or second is NEVER or first == second:
        return first
    if first is NEVER:
        return second
    found = {family(member): member for member in members(first)}
    for member in members(second):
        key = family(member)
        found[key] = _join_in_family(found[key], member) if key in found else member
    if len(found) == 1:
        return next(iter(found.values()))
    if len(found) > MOST_MEMBERS:
        raise Obstacle(f"a value may be any of more than {MOST_MEMBERS} different objects")
    return Union(tuple(found.values()))


def join_all(types: Iterable[Type]) -> Type:
    joined: Type = NEVER
    for type_ in types:
        joined = join(joined, type_)
    return joined


def _join_in_family(first: Type, second: Type) -> Type:
    """Join two types of the same family."""
    if first == second:
        return first
    if isinstance(first, Reference) and isinstance(second, Reference):
        first.cell.unite(second.cell)
        return first
    if isinstance(first, Known) or first.cls is TEMPLATE:
        first = widen(first)
    if isinstance(second, Known) or second.cls is TEMPLATE:
        second = widen(second)
    if first == second:
        return first
    if first.cls is str:
        return STR
    for one, other in ((first, second), (second, first)):
        if isinstance(one, RecursiveType):
            return collapsed(other, one)
        if isinstance(one, Mask) and other == Vector(one.cls, NEVER):
            return one
    are_structs = isinstance(first, Struct) and isinstance(second, Struct)
    if are_structs and len(first.parts) == len(second.parts):
        return Struct(first.cls, tuple(map(join, first.parts, second.parts)))
    return Vector(first.cls, join_all(map(widen, (*first.parts, *second.parts))))


def nesting(type_: Type, cls: type | None = None) -> int:
    """Measure how deeply a type nests, counting only the levels of `cls` if that is given."""
    below = max((nesting(part, cls) for part in type_.parts), default=0)
    return below + (cls in (None, type_.cls))


def collapsed(type_: Type, tree: RecursiveType) -> Type:
    """Replace each container of the tree's class, within a type, by that recursive type."""
    if isinstance(type_, Known) and type_.cls is tree.cls:
        type_ = widen(type_)
    if isinstance(type_, RecursiveType) or not nesting(type_, tree.cls):
        return type_
    if type_.cls is tree.cls:
        for part in type_.parts:
            tree.cell.admit(collapsed(widen(part), tree))
        return tree
    parts = [collapsed(part, tree) for part in type_.parts]
    if isinstance(type_, Vector | Mask):
        return Vector(type_.cls, *parts)
    return Struct(type_.cls, tuple(parts)) if isinstance(type_, Struct) else join_all(parts)


def may_hold(type_: Type, wanted: type | tuple[type, ...]) -> bool:
    """Say whether a type may contain, at any depth, an instance of one of the wanted classes."""
    within = [widen(type_)]
    for each in within:
        parts = [each.cell.read()] if isinstance(each, Reference | RecursiveType) else each.parts
        within += [part for part in parts if part not in within]
    return any(each.cls is not None and issubclass(class_of(each), wanted) for each in within)
